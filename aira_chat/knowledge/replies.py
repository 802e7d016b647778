"""The reply to a question: what is quoted, from where, and what the operator should know beside it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from textwrap import shorten

from aira_chat.knowledge.aspects import Aspect
from aira_chat.knowledge.consult import Cited
from aira_chat.knowledge.entries import Entry, Hit
from aira_chat.knowledge.grading import Graded, best_words, grade
from aira_chat.knowledge.in_force import History
from aira_chat.knowledge.lexicon import TOPIC
from aira_chat.knowledge.scope import Scope
from aira_chat.knowledge.web import WebResult
from aira_chat.messages import listed, say
from aira_chat.schemas.evidence import Evidence

LONGEST = 1_200
_MOST_CUSTOMERS = 3
_MOST_REMARKS = 3
_SHORTEST_QUOTE = 100
_NEAR_MISS = 0.4
_AS_GOOD = 0.25  # of coverage: an amendment is terser than the clause that it replaces

Quotes = list[tuple[str, Cited]]  # each with the catalogue's key for the sentence around it


@dataclass(frozen=True)
class Part:
    """One thing that was asked, the passages in order of merit, and the one that answers."""

    aspects: list[Aspect]
    graded: list[Graded]
    cited: Cited | None

    @classmethod
    def of(cls, question: str, aspects: list[Aspect], hits: Sequence[Hit]) -> "Part":
        graded = grade(question, aspects, hits)
        return cls(aspects, graded, Cited(graded[0].hit) if graded and graded[0].answers else None)


def answer(
    scope: Scope, parts: Sequence[Part], room: int, history_of: Callable[[Entry], History]
) -> tuple[str, list[Evidence]]:
    missing = [" ".join(a.written for a in part.aspects if a.is_specific) for part in parts if not part.cited]
    closing = [say("knowledge.not_this_part", part=_short(listed(missing)))] if missing else []
    chosen = [(_choose(part.cited, part, history_of), part.aspects) for part in parts if part.cited]
    remarks = [remark for (_, quotes), _ in chosen for remark in _remarks(scope, quotes, history_of)]
    closing += list(dict.fromkeys(remarks))[:_MOST_REMARKS]
    each = (room - sum(len(line) + 2 for line in closing)) // len(chosen) - 2
    told = dict(_quoted(opening, quotes, aspects, each) for (opening, quotes), aspects in chosen)
    return "\n\n".join([*told, *closing]), [source for sources in told.values() for source in sources]


def _choose(best: Cited, part: Part, history_of: Callable[[Entry], History]) -> tuple[str, Quotes]:
    """The best passage; or the later document that replaces it; or one each, when several customers' answer."""
    mark = next(one.coverage for one in part.graded if one.hit is best.hit)
    rivals = [one for one in part.graded if one.answers and one.hit is not best.hit]
    customers = [best.hit]
    for one in rivals:
        is_new = not one.hit.entry.general and not any(one.hit.entry.same_customer(hit.entry) for hit in customers)
        if is_new and one.coverage >= mark and not best.hit.entry.general:
            customers.append(one.hit)
    alike = [one.hit for one in rivals if one.coverage >= mark - _AS_GOOD]
    if len(customers) > 1:
        newest = [_versions(hit, alike, history_of(hit.entry))[0] for hit in customers[:_MOST_CUSTOMERS]]
        return say("knowledge.several"), [("knowledge.quoted", Cited(hit)) for hit in newest]
    history = history_of(best.hit.entry)
    latest, *earlier = _versions(best.hit, alike, history)
    if [aspect.terms for aspect in part.aspects if aspect.is_specific] == [{f"{TOPIC}start"}]:
        # Every amendment says from when it holds, and that is not when the contract began.
        latest, earlier = next((hit for hit in (latest, *earlier) if not hit.entry.amendment), latest), []
    first = best if latest is best.hit else Cited(latest)
    if not earlier:
        return first.answer, [("knowledge.quoted", first)]
    if not history.in_order(latest.entry, earlier[0].entry):
        return say("knowledge.undated"), [("knowledge.quoted", Cited(hit)) for hit in (latest, earlier[0])]
    key = "knowledge.amended" if latest.entry.amendment else "knowledge.latest"
    return first.answer, [(key, first), ("knowledge.before", Cited(earlier[0]))]


def _versions(hit: Hit, others: Sequence[Hit], history: History) -> list[Hit]:
    """The best passage of each of the customer's documents, latest first."""
    versions = {hit.entry.text_hash: hit}
    for other in others:
        if other.entry in history:
            versions.setdefault(other.entry.text_hash, other)
    return sorted(versions.values(), key=lambda one: history.rank(one.entry), reverse=True)


def _remarks(scope: Scope, quotes: Quotes, history_of: Callable[[Entry], History]) -> Iterator[str]:
    """An amendment may change a clause in words that the search does not know, so the operator is told of it too."""
    for entry in (cited.hit.entry for key, cited in quotes if key != "knowledge.before"):
        history = history_of(entry)
        yield from history.remarks(entry)
        searched = [] if isinstance(scope.within, str) or entry.amendment else scope.within
        if amendments := [each for each in history.amendments(entry) if each in searched]:
            yield say("knowledge.also_amended", files=_files(amendments))


def _quoted(opening: str, quotes: Quotes, aspects: Sequence[Aspect], room: int) -> tuple[str, list[Evidence]]:
    """Quotes with no room are left out."""
    frames = sum(len(say(key, place=_place(cited.hit), quote="")) + 2 for key, cited in quotes)
    each = (room - len(opening) - frames) // len(quotes)
    if each < _SHORTEST_QUOTE and len(quotes) > 1:
        return _quoted(opening, quotes[:-1], aspects, room)
    lines, sources = [opening] if opening else [], []
    for key, cited in quotes:
        sources.append(_excerpt(cited, aspects, max(each, _SHORTEST_QUOTE)))
        lines.append(say(key, place=_place(cited.hit), quote=_flowing(sources[-1].quote)))
    return "\n\n".join(lines), sources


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


def decline(scope: Scope, whole: Part) -> str:
    if not whole.aspects:
        return say("knowledge.ask_what")
    held = {term for one in whole.graded for term in one.hit.elsewhere}
    unseen = [aspect.written for aspect in whole.aspects if aspect.kind == "name" and not aspect.terms & held]
    if unseen and not scope.stated:
        return say("knowledge.unknown_name", name=_short(" ".join(unseen)))
    if isinstance(scope.within, str):
        return say("knowledge.not_in_archive")
    if not scope.within:
        return say("knowledge.no_documents")
    reply = say("knowledge.not_in_files", files=_files(scope.within))
    # A near miss is often the clause in other words. It is no source, and is never shown if the customer is in doubt.
    certain = scope.stated or all(aspect.kind == "topic" or not aspect.vital for aspect in whole.aspects)
    if certain and whole.graded and whole.graded[0].coverage >= _NEAR_MISS:
        return _quoted(reply, [("knowledge.nearest", Cited(whole.graded[0].hit))], whole.aspects, LONGEST // 2)[0]
    return reply


def _files(entries: Sequence[Entry]) -> str:
    names = list(dict.fromkeys(_short(entry.name) for entry in entries))
    return listed(names if len(names) <= 4 else [*names[:3], say("knowledge.more_files", count=len(names) - 3)])


def from_web(result: WebResult) -> str:
    content, title = shorten(result.content, 450, placeholder="…"), shorten(result.title, 100, placeholder="…")
    return say("knowledge.from_web", title=title, url=result.url[:200], content=content)
