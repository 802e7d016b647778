"""The reply to a question: what is quoted, from where, and what the operator should know beside it."""

from collections.abc import Sequence
from textwrap import shorten

from aira_chat.knowledge.consult import Cited
from aira_chat.knowledge.entries import Entry, Hit
from aira_chat.knowledge.grading import Aspect, Graded, best_words
from aira_chat.knowledge.scope import Scope
from aira_chat.knowledge.web import WebResult
from aira_chat.messages import listed, say
from aira_chat.schemas.evidence import Evidence

LONGEST = 1_200
_MOST_CUSTOMERS = 3
_AS_GOOD = 0.15  # of coverage: an amendment is terser than the clause that it replaces


def cite(best: Cited, graded: Sequence[Graded], aspects: Sequence[Aspect], room: int) -> tuple[str, list[Evidence]]:
    """The best passage; or the amendment that replaces it; or one each, when several customers' documents answer."""
    mark = next(one.coverage for one in graded if one.hit is best.hit)
    rivals = [one for one in graded if one.answers and one.hit is not best.hit]
    customers = [best.hit]
    for one in rivals:
        is_new = not one.hit.entry.general and not any(one.hit.entry.same_customer(hit.entry) for hit in customers)
        if is_new and one.coverage >= mark and not best.hit.entry.general:
            customers.append(one.hit)
    alike = [one.hit for one in rivals if one.coverage >= mark - _AS_GOOD]
    if len(customers) > 1:
        cited = [Cited(_versions(hit, alike)[0]) for hit in customers[:_MOST_CUSTOMERS]]
        return _quoted([say("knowledge.several"), *["knowledge.quoted"] * len(cited)], cited, aspects, room)
    latest, *earlier = _versions(best.hit, alike)
    first = best if latest is best.hit else Cited(latest)
    if earlier:
        return _quoted(
            [first.answer, "knowledge.amended", "knowledge.before"], [first, Cited(earlier[0])], aspects, room
        )
    return _quoted([first.answer, "knowledge.quoted"], [first], aspects, room)


def _versions(hit: Hit, others: Sequence[Hit]) -> list[Hit]:
    """The best passage of a contract and of each of its amendments, latest first."""
    versions = {hit.entry.amendment and hit.entry.number: hit}
    for other in others:
        if other.entry.same_customer(hit.entry):
            versions.setdefault(other.entry.amendment and other.entry.number, other)
    return sorted(versions.values(), key=lambda one: (one.entry.amendment, one.entry.number), reverse=True)


def _quoted(outline: list[str], cited: list[Cited], aspects: Sequence[Aspect], room: int) -> tuple[str, list[Evidence]]:
    """`outline` is an opening sentence, then the catalogue's key for each quote."""
    opening, *keys = outline
    places = [_place(one.hit) for one in cited]
    frames = sum(len(say(key, place=place, quote="")) + 2 for key, place in zip(keys, places, strict=True))
    each = max(40, (room - len(opening) - frames) // len(cited))
    sources = [_excerpt(one, aspects, each) for one in cited]
    lines = [
        say(key, place=place, quote=_flowing(source.quote))
        for key, place, source in zip(keys, places, sources, strict=True)
    ]
    return "\n\n".join(filter(None, [opening, *lines])), sources


def _excerpt(cited: Cited, aspects: Sequence[Aspect], room: int) -> Evidence:
    whole = cited.hit.passage.evidence
    start, end = cited.span or (0, len(whole.quote))
    if end - start > room:
        start, end = best_words(aspects, cited.hit, room)
    origin = whole.start or 0
    return whole.model_copy(update={"start": origin + start, "end": origin + end, "quote": whole.quote[start:end]})


def _flowing(quote: str) -> str:
    """A page's line breaks mean nothing here, but a table's do."""
    return quote.replace("\t", "|") if "\t" in quote else " ".join(quote.split())


def _place(hit: Hit) -> str:
    evidence = hit.passage.evidence
    place = evidence.model_copy(update={"file": _short(evidence.file or hit.entry.name)}).place
    return f"{place} ({_short(hit.entry.legal_name)})" if hit.entry.legal_name else place


def _short(name: str) -> str:
    return name if len(name) <= 60 else f"{name[:45]}…{name[-14:]}"


def decline(scope: Scope, aspects: Sequence[Aspect], graded: Sequence[Graded]) -> str:
    if not aspects:
        return say("knowledge.ask_what")
    unseen = [a.written for a in aspects if a.is_name and all(a.terms.isdisjoint(one.hit.elsewhere) for one in graded)]
    if unseen and not scope.stated:
        return say("knowledge.unknown_name", name=_short(" ".join(unseen)))
    if isinstance(scope.within, str):
        return say("knowledge.not_in_archive")
    return say("knowledge.not_in_files", files=_files(scope.within)) if scope.within else say("knowledge.no_documents")


def _files(entries: Sequence[Entry]) -> str:
    names = list(dict.fromkeys(_short(entry.name) for entry in entries))
    return listed(names if len(names) <= 4 else [*names[:3], say("knowledge.more_files", count=len(names) - 3)])


def from_web(result: WebResult) -> str:
    content, title = shorten(result.content, 450, placeholder="…"), shorten(result.title, 100, placeholder="…")
    return say("knowledge.from_web", title=title, url=result.url[:200], content=content)
