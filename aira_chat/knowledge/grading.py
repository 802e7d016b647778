"""Whether a passage answers a question, judged with no model.

A question is a set of aspects: the lexicon's topics in it, and its other telling words. A passage answers when it
covers most of their weight, and its document is silent on none that is vital.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from aira_chat.knowledge import lexicon
from aira_chat.knowledge.entries import Hit
from aira_chat.knowledge.lexicon import TOPIC, Phrase, Word, pointer, topics
from aira_chat.knowledge.names import Mentions, is_verb
from aira_chat.knowledge.passages import sentences
from aira_chat.messages import Language
from aira_chat.text import fold

ENOUGH = 0.6
_FULL, _LIGHT, _FAINT = 1.0, 0.35, 0.15
_MEANING = 0.3  # what a cosine of 1 is worth in the order, beside a coverage of 1


@dataclass(frozen=True)
class Aspect:
    """Covered by any one of `terms`. `stems` are the question's very words, which tell equal passages apart."""

    written: str
    terms: frozenset[str]
    stems: frozenset[str]
    weight: float
    vital: bool = False
    is_name: bool = False

    @property
    def is_specific(self) -> bool:
        return self.weight >= _FULL


@dataclass(frozen=True)
class Graded:
    hit: Hit
    coverage: float
    merit: float
    answers: bool


def aspects_of(question: str, narrowed: bool) -> list[Aspect]:
    """Until the search is `narrowed` to someone's documents, a name must stand in the very passage."""
    language = lexicon.language_of(question)
    text = _without_pointers(question)
    phrases = list(lexicon.phrases(text, language))
    mentions = Mentions(text, phrases)
    found: dict[frozenset[str], Aspect] = {}
    for phrase in phrases:
        word = phrase.words[0]
        if phrase.topics:
            aspects = list(_topical(text, phrase))
        elif not phrase.known and (len(word.text) > 1 or word.text.isdigit()):
            aspects = [_unknown(text, word, language, mentions.is_capitalised(word), narrowed)]
        else:
            continue
        found |= {aspect.terms: aspect for aspect in aspects}
    return list(found.values())


def _without_pointers(question: str) -> str:
    for name in ("policy", "original", "amendment"):
        for found in pointer(name).finditer(fold(question)):
            question = question[: found.start()] + " " * len(found[0]) + question[found.end() :]
    return question


def _topical(text: str, phrase: Phrase) -> Iterator[Aspect]:
    written, stems = text[phrase.words[0].start : phrase.words[-1].end], frozenset(word.stem for word in phrase.words)
    meant = [name for topic in sorted(phrase.topics) for name in topics()[topic].means]
    for names in [[name] for name in meant] or [sorted(phrase.topics)]:
        broad = any(topics()[name].broad for name in names)
        yield Aspect(written, frozenset(TOPIC + name for name in names), stems, _LIGHT if broad else _FULL, not broad)


def _unknown(text: str, word: Word, language: Language, capitalised: bool, narrowed: bool) -> Aspect:
    written = text[word.start : word.end]
    stems = frozenset({lexicon.stem(word.text, "pt"), lexicon.stem(word.text, "en")})
    if word.text[0].isdigit():
        return Aspect(written, stems, stems, _FAINT)
    if capitalised:
        return Aspect(written, stems, stems, _LIGHT if narrowed else 3 * _FULL, vital=True, is_name=True)
    before = re.findall(r"[a-z]+", fold(text[: word.start]))[-1:]
    owned = not lexicon.word_list(language, "owning").isdisjoint(before) or text[word.end : word.end + 2] in (
        "'s",
        "’s",
    )
    if is_verb(word.text):
        return Aspect(written, stems, stems, _LIGHT)
    return Aspect(written, stems, stems, _FULL, vital=owned)


def search_weights(aspects: Sequence[Aspect]) -> dict[str, float]:
    weights = {stem: aspect.weight / 2 for aspect in aspects for stem in aspect.stems}
    return weights | {term: aspect.weight for aspect in aspects for term in aspect.terms}


def grade(aspects: Sequence[Aspect], hits: Sequence[Hit]) -> list[Graded]:
    """Best first: those that answer, by how much they cover, how tightly, and then by the search's own order."""
    graded = []
    for rank, hit in enumerate(hits):
        text = hit.passage.text
        language = lexicon.language_of(text, hit.entry.language)
        terms = set(lexicon.terms(text, language))
        coverage = _coverage(aspects, terms)
        tightest = max(_coverage(aspects, set(lexicon.terms(text[a:b], language))) for a, b in sentences(text))
        literal = sum(not aspect.stems.isdisjoint(terms) for aspect in aspects) / (len(aspects) or 1)
        merit = coverage + 0.1 * tightest + 0.05 * literal + 0.1 / (rank + 1) + _MEANING * hit.cosine
        silent = any(aspect.vital and aspect.terms.isdisjoint(hit.elsewhere) for aspect in aspects)
        graded.append(Graded(hit, coverage, merit, coverage >= ENOUGH and not silent))
    return sorted(graded, key=lambda one: (one.answers, one.merit), reverse=True)


def _coverage(aspects: Sequence[Aspect], terms: set[str]) -> float:
    covered = sum(aspect.weight for aspect in aspects if not aspect.terms.isdisjoint(terms))
    return covered / (sum(aspect.weight for aspect in aspects) or 1)


def best_words(aspects: Sequence[Aspect], hit: Hit, room: int) -> tuple[int, int]:
    """The run of whole sentences that covers most within `room` characters, as offsets into the passage's quote."""
    quote = hit.passage.evidence.quote
    language, spans = lexicon.language_of(quote, hit.entry.language), sentences(quote)
    runs = [(start, max([e for _, e in spans if start < e <= start + room] or [start + room])) for start, _ in spans]
    return max(runs, key=lambda run: _coverage(aspects, set(lexicon.terms(quote[run[0] : run[1]], language))))


def respelled(question: str) -> str:
    """The question with each slip of the keyboard put right, where a word of the lexicon is very near."""
    language = lexicon.language_of(question)
    phrases = list(lexicon.phrases(question, language))
    mentions = Mentions(question, phrases)
    for word in (phrase.words[0] for phrase in reversed(phrases) if not phrase.known):
        if len(word.text) > 4 and not mentions.is_capitalised(word):
            alike = sorted(one for one in lexicon.vocabulary(language) if one[0] == word.text[0])
            for near in get_close_matches(word.text, alike, 1, cutoff=0.86):
                question = question[: word.start] + near + question[word.end :]
    return question
