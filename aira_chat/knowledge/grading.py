"""Whether a passage answers a question, judged with no model.

It answers when it covers most of the weight of the question's aspects, and its document is silent on no vital one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from aira_chat.knowledge import lexicon
from aira_chat.knowledge.aspects import Aspect
from aira_chat.knowledge.entries import Hit
from aira_chat.knowledge.lexicon import TOPIC, pointer, topics
from aira_chat.knowledge.names import cnpjs_in
from aira_chat.language.sentences import sentences
from aira_chat.language.words import fold
from aira_chat.messages import Language

_UNSURE = 0.5  # the most that a word outside the lexicon costs when it is missed
_ENOUGH, _ENOUGH_WHEN_VAGUE = 0.6, 0.65
_SPARED_WHEN_NEAR, _NEAR = 0.1, 0.55  # a passage whose meaning is this near needs less of the words
_OF_A_PARTY = {TOPIC + name for name in ("tax_id", "address", "postcode", "legal_name", "email", "phone", "signing")}
_FIGURE = re.compile(
    r"[%$@]|\d\)? ?(?:\([^)]{1,40}\) )?(?:dia|mes|ano|hora|day|month|year|hour|[mgt]b)|\bdia \d|\d/\d+/\d"
)


@dataclass(frozen=True)
class Graded:
    hit: Hit
    coverage: float
    merit: float
    answers: bool


def grade(question: str, aspects: Sequence[Aspect], hits: Sequence[Hit]) -> list[Graded]:
    """Best first. `hits` come in the search's order."""
    graded = []
    for rank, hit in enumerate(hits):
        coverage = _coverage(aspects, hit, hit.passage.text)
        silent = any(aspect.vital and aspect.terms.isdisjoint(hit.elsewhere) for aspect in aspects)
        enough = _ENOUGH if any(aspect.is_specific for aspect in aspects) else _ENOUGH_WHEN_VAGUE
        enough -= _SPARED_WHEN_NEAR if hit.cosine >= _NEAR else 0
        merit = coverage + 0.1 / (rank + 1) + 0.3 * hit.cosine + _aptness(question, aspects, hit)
        graded.append(Graded(hit, coverage, merit, coverage >= enough and not silent))
    # Asked of no one in particular, a policy that answers as well as a contract comes first.
    top = max((one.coverage for one in graded if one.answers), default=1)
    return sorted(graded, key=lambda g: (g.answers, g.hit.entry.general and g.coverage >= top, g.merit), reverse=True)


def _aptness(question: str, aspects: Sequence[Aspect], hit: Hit) -> float:
    """What tells the clause on a subject from one that mentions it in passing."""
    quote = hit.passage.evidence.quote
    tightest = max((quote[start:end] for start, end in sentences(quote)), key=lambda one: _coverage(aspects, hit, one))
    literal = sum(not aspect.stems.isdisjoint(_terms(hit, quote)) for aspect in aspects) / (len(aspects) or 1)
    states_a_figure = bool(_FIGURE.search(fold(tightest))) or f"{TOPIC}index" in _terms(hit, tightest)
    subjects = {term for term in _terms(hit, tightest) if term[0] == TOPIC and not topics()[term[1:]].broad}
    focus = sum(bool(aspect.terms & subjects) for aspect in aspects) / (len(subjects) or 1)
    of_a_party = any(aspect.terms & _OF_A_PARTY for aspect in aspects)
    return (
        0.1 * _coverage(aspects, hit, tightest)
        + 0.15 * _coverage(aspects, hit, hit.passage.heading)
        + 0.05 * literal
        + 0.15 * focus
        + 0.08 * states_a_figure
        + 0.25 * (of_a_party and _is_of_party_asked(question, hit))
    )


def _is_of_party_asked(question: str, hit: Hit) -> bool:
    """An address or a CNPJ is the customer's, unless the question asks for the supplier's."""
    text = fold(hit.passage.text)
    if pointer("supplier").search(fold(question)):
        return bool(pointer("supplier").search(text))
    return bool(pointer("customer").search(text)) or hit.entry.tax_id in cnpjs_in(text)


def _terms(hit: Hit, text: str) -> frozenset[str]:
    return _analysed(text, hit.entry.language)


@lru_cache(maxsize=2_000)
def _analysed(text: str, default: Language) -> frozenset[str]:
    return frozenset(lexicon.terms(text, lexicon.language_of(text, default)))


def _coverage(aspects: Sequence[Aspect], hit: Hit, text: str) -> float:
    """The share of the question that the text speaks of. With none of its specific aspects, that is nothing."""
    terms = _terms(hit, text)
    # The question's very words are there, even where their neighbours give them another topic.
    covered = [a for a in aspects if a.terms & terms or (a.is_specific and a.stems and a.stems <= terms)]
    if not covered or any(aspect.is_specific for aspect in aspects) > any(aspect.is_specific for aspect in covered):
        return 0.0
    weight = sum(aspect.weight for aspect in covered)
    missed = [aspect for aspect in aspects if aspect not in covered]
    on_subject = any(a.is_specific for a in covered) and not any(a.is_specific and a.kind == "topic" for a in missed)
    return weight / (weight + sum(_cost(aspect, terms, on_subject) for aspect in missed))


def _cost(missed: Aspect, terms: frozenset[str], on_subject: bool) -> float:
    """A figure that was asked for has no synonym. A word outside the lexicon may, and a broad one is often idle."""
    if missed.is_figure and f"{TOPIC}index" not in terms:  # "pelo IPCA" says how much, with no number
        return 2 * missed.weight
    if missed.kind == "word":
        return min(missed.weight, _UNSURE)
    return missed.weight / 2 if on_subject and missed.kind == "topic" else missed.weight


def best_words(aspects: Sequence[Aspect], hit: Hit, room: int) -> tuple[int, int]:
    """The run of whole sentences that covers most within `room` characters, as offsets into the passage's quote."""
    quote = hit.passage.evidence.quote
    spans = sentences(quote)
    runs = []
    for start, _ in spans:
        at_a_word = max(quote.rfind(" ", start, start + room), start + room // 2)
        runs.append((start, max((end for _, end in spans if start < end <= start + room), default=at_a_word)))
    return max(runs, key=lambda run: _coverage(aspects, hit, quote[run[0] : run[1]]))
