"""A question as a set of aspects: the lexicon's topics in it, the names, and its other telling words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from typing import Literal

from aira_chat.knowledge import lexicon
from aira_chat.knowledge.lexicon import TOPIC, Phrase, Word, pointer, topics, word_list
from aira_chat.knowledge.names import SOMEONE, Mentions, is_verb
from aira_chat.language.sentences import sentences
from aira_chat.language.words import blanked, fold
from aira_chat.messages import Language

_FULL, _LIGHT, _FAINT = 1.0, 0.35, 0.15
_OF_THE_TERM = {"term", "start", "end"}
_SHORTEST_SLIP = 5

# Whose documents are searched: those that this question names, those of an earlier one, or anyone's.
Subject = Literal["stated", "carried", "open"]


@dataclass(frozen=True)
class Aspect:
    """Covered by any one of `terms`. `stems` are the question's very words, which tell equal passages apart."""

    written: str
    kind: Literal["topic", "name", "word"]
    terms: frozenset[str]
    stems: frozenset[str]
    weight: float
    vital: bool = False
    is_figure: bool = False

    @property
    def is_specific(self) -> bool:
        return self.weight >= _FULL and self.kind != "name"


def aspects_of(question: str, subject: Subject) -> list[Aspect]:
    """While the subject is open, a name must stand in the very passage.

    When a sentence of its own asks something specific, only what may be a name is taken from the talk around it.
    """
    language = lexicon.language_of(question)
    for name in ("policy", "original", "amendment"):
        for found in pointer(name).finditer(fold(question)):
            question = blanked(question, *found.span())
    asked: list[Aspect] = []
    around: list[Aspect] = []
    for sentence in (line[start:end] for line in question.split("\n") for start, end in sentences(line)):
        (asked if "?" in sentence else around).extend(_aspects(sentence, language, subject))
    if any(aspect.is_specific for aspect in asked):
        around = [
            aspect
            for aspect in around
            if aspect.kind == "name" or (aspect.kind == "word" and aspect.vital and subject != "stated")
        ]
    return list({aspect.terms: aspect for aspect in around + asked}.values())


def parts_of(question: str, subject: Subject) -> list[list[Aspect]]:
    """Each of several things asked at once. A name, or what may be one, holds for them all."""
    cuts = [0, *(found.end() for found in pointer("conjunction").finditer(fold(question))), len(question)]
    parts = [aspects_of(question[start:end], subject) for start, end in pairwise(cuts)]
    shared = [aspect for aspect in aspects_of(question, subject) if aspect.vital and aspect.kind != "topic"]
    return [list(dict.fromkeys(part + shared)) for part in parts if any(aspect.is_specific for aspect in part)]


def _aspects(sentence: str, language: Language, subject: Subject) -> Iterator[Aspect]:
    phrases = list(lexicon.phrases(sentence, language))
    mentions, company = Mentions(sentence, phrases), lexicon.topics_in(phrases)
    others = [name for name in company - _OF_THE_TERM if not topics()[name].broad]
    for phrase in phrases:
        word = phrase.words[0]
        written = sentence[word.start : phrase.words[-1].end]
        if word.text in word_list("pt", "trades") and sentence[word.end :].startswith(f" {SOMEONE}"):
            continue  # "Seguradora Alfa" asks nothing of insurance
        if phrase.topics & _OF_THE_TERM and pointer("how_long").search(fold(written)) and others:
            # "Até quando vale o desconto?" asks of the discount, and not of the contract's term.
            yield Aspect(written, "topic", frozenset({f"{TOPIC}when", f"{TOPIC}duration"}), frozenset(), _LIGHT)
        elif phrase.topics:
            yield from _topical(written, phrase, company)
        elif phrase.known:
            continue
        elif mentions.is_capitalised(word):
            yield Aspect(
                written, "name", _stems(word), _stems(word), 3 * _FULL if subject == "open" else _LIGHT, vital=True
            )
        else:
            yield Aspect(written, "word", _stems(word), _stems(word), *_weigh(sentence, word, language, subject))


def _topical(written: str, phrase: Phrase, company: set[str]) -> Iterator[Aspect]:
    """A phrase with several senses is covered by any. One that means several topics together needs each."""
    senses = [lexicon.meaning(topic, company) for topic in sorted(phrase.topics)]
    stems = frozenset(word.stem for word in phrase.words)
    is_vague = all(topics()[name].broad for name in company)
    for names in zip(*senses, strict=False):
        broad = any(topics()[name].broad for name in names)
        figure = topics()[names[0]].figure
        # "O imposto está no preço?" speaks of a price without asking for one, so the very word will do.
        terms = frozenset(TOPIC + name for name in names) | (stems if figure and not is_vague else frozenset())
        vital = not broad and not (len(phrase.words) == 1 and is_verb(phrase.words[0].text))
        yield Aspect(written, "topic", terms, stems, _LIGHT if broad else _FULL, vital, figure)


def _stems(word: Word) -> frozenset[str]:
    return frozenset({lexicon.stem(word.text, "pt"), lexicon.stem(word.text, "en")})


def _weigh(sentence: str, word: Word, language: Language, subject: Subject) -> tuple[float, bool]:
    """How much a word outside the lexicon says, and whether it is vital, by its part of speech.

    While no customer has been named, any noun may be a customer's name typed in lower case.
    """
    before = ["", *re.findall(rf"[a-z]+|,|{SOMEONE}", fold(sentence[: word.start]))][-1]
    possessive = sentence[word.end :].startswith(("'s", "’s"))
    owned = possessive or before in word_list(language, "owning")
    is_noun = possessive or before in word_list(language, "articles")
    follows_subject = not owned and before in {SOMEONE, ",", *word_list(language, "subjects")}
    if word.text[0].isdigit() or len(word.text) == 1 or (not is_noun and (follows_subject or is_verb(word.text))):
        return _FAINT, False
    return _FULL, owned or subject != "stated"


def search_weights(aspects: Sequence[Aspect]) -> dict[str, float]:
    weights = {stem: aspect.weight / 2 for aspect in aspects for stem in aspect.stems}
    return weights | {term: aspect.weight for aspect in aspects for term in aspect.terms}


def respelled(question: str) -> str:
    """The question with each slip of the keyboard put right, where a word of the lexicon is very near."""
    language = lexicon.language_of(question)
    phrases = list(lexicon.phrases(question, language))
    mentions = Mentions(question, phrases)
    for word in (phrase.words[0] for phrase in reversed(phrases) if not phrase.known):
        if len(word.text) >= _SHORTEST_SLIP and not mentions.is_capitalised(word):
            alike = sorted(
                one for one in lexicon.vocabulary(language) if one[0] == word.text[0] and lexicon.knows(one, language)
            )
            for near in get_close_matches(word.text, alike, 1, cutoff=0.86):
                question = question[: word.start] + near + question[word.end :]
    return question
