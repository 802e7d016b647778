"""Text as search terms: stems without accents, and the lexicon's topics, which are the same in both languages."""

import hashlib
import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from aira_chat.language.sentences import sentences
from aira_chat.language.stems import root
from aira_chat.language.words import fold
from aira_chat.messages import Language

SOURCE = Path(__file__).with_name("lexicon.toml")
TOPIC = "#"  # marks a topic among a passage's terms
_WORD = re.compile(r"\d{1,15}(?:[.,]\d{1,6}){0,5}|[a-z]{1,40}")
# Operators often type no accents, and Snowball needs them to see these endings. Plurals that it misses are here too.
_ENDINGS = {
    "coes": "ção", "cao": "ção", "oes": "ão", "ao": "ão", "encias": "ência", "encia": "ência", "ancia": "ância",
    "aveis": "ável", "avel": "ável", "iveis": "ível", "ivel": "ível", "ais": "al", "ens": "em",
    "arao": "ar", "erao": "er", "irao": "ir",
}  # fmt: skip
_ENDING = re.compile(rf"(?<=...)(?:{'|'.join(_ENDINGS)})$")


@dataclass(frozen=True)
class Word:
    text: str
    stem: str
    start: int
    end: int


@dataclass(frozen=True)
class Phrase:
    """A run of words that the lexicon knows, or one word that it does not. With no `topics`, a known one is filler."""

    words: tuple[Word, ...]
    topics: frozenset[str]
    known: bool


@dataclass
class Topic:
    broad: bool = False
    figure: bool = False
    also: list[str] = field(default_factory=list)
    means: list[str] = field(default_factory=list)
    beside: dict[str, str] = field(default_factory=dict)
    shape: re.Pattern[str] | None = None


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(SOURCE.read_text("utf-8"))


def _items(listing: str) -> list[str]:
    return [item.strip() for item in listing.split(",") if item.strip()]


@cache
def version() -> str:
    """Changes with the lexicon, so that an index built on an older one can be told."""
    return hashlib.sha256(repr(_data()).encode()).hexdigest()[:12]


@cache
def word_list(language: Language, name: str) -> frozenset[str]:
    return frozenset(_items(_data()["words"][language][name]))


@cache
def pointer(name: str) -> re.Pattern[str]:
    return re.compile(_data()["pointers"][name])


@cache
def topics() -> dict[str, Topic]:
    return {
        name: Topic(
            entry.get("broad", False),
            entry.get("figure", False),
            entry.get("also", []),
            entry.get("means", []),
            entry.get("beside", {}),
            re.compile(entry["shape"]) if "shape" in entry else None,
        )
        for name, entry in _data()["topics"].items()
    }


@lru_cache(maxsize=100_000)
def stem(word: str, language: Language) -> str:
    if word[0].isdigit():
        return re.sub(r"[.,]", "", re.sub(r"[.,]00$", "", word)).lstrip("0") or "0"
    for form in (word, word.removesuffix("s"), word.removesuffix("es"), re.sub(r"(?<=or)as?$", "", word)):
        if form in word_list(language, "whole"):
            return f"{form}="
    if language == "pt":
        word = _ENDING.sub(lambda ending: _ENDINGS[ending[0]], word)
    return root(word, language)


def split(text: str, language: Language) -> list[Word]:
    glue = word_list(language, "glue")
    found = _WORD.finditer(fold(text))
    return [Word(word[0], stem(word[0], language), *word.span()) for word in found if word[0] not in glue]


@cache
def _phrases(language: Language) -> dict[tuple[str, ...], frozenset[str]]:
    known: dict[tuple[str, ...], frozenset[str]] = {}
    listings = [(frozenset[str](), _data()["words"][language]["filler"])]
    listings += [(frozenset({name}), entry.get(language, "")) for name, entry in _data()["topics"].items()]
    for names, listing in listings:
        for item in _items(listing):
            key = tuple(word.stem for word in split(item, language))
            known[key] = known.get(key, frozenset()) | names
    return known


def phrases(text: str, language: Language) -> Iterator[Phrase]:
    known, words = _phrases(language), split(text, language)
    stems = tuple(word.stem for word in words)
    at = 0
    while at < len(words):
        size = next((size for size in (4, 3, 2) if stems[at : at + size] in known), 1)
        key = stems[at : at + size]
        yield Phrase(tuple(words[at : at + size]), known.get(key, frozenset()), key in known)
        at += size


@cache
def vocabulary(language: Language) -> frozenset[str]:
    listings = [
        *_data()["words"][language].values(),
        *(entry.get(language, "") for entry in _data()["topics"].values()),
    ]
    return frozenset(_WORD.findall(" ".join(listings)))


def knows(word: str, language: Language) -> bool:
    return (stem(word, language),) in _phrases(language)


def language_of(text: str, default: Language = "pt") -> Language:
    lead = sum((word in vocabulary("pt")) - (word in vocabulary("en")) for word in _WORD.findall(fold(text[:5_000])))
    return default if lead == 0 else "pt" if lead > 0 else "en"


def meaning(topic: str, company: Collection[str]) -> list[str]:
    """What a topic's words say in a sentence that holds these others."""
    names = topics()[topic].means or [topic]
    return [next((then for when, then in topics()[name].beside.items() if when in company), name) for name in names]


def topics_in(found: Collection[Phrase]) -> set[str]:
    return {name for phrase in found for topic in phrase.topics for name in meaning(topic, ())}


def topics_of(text: str) -> set[str]:
    return topics_in([*phrases(text, language_of(text))])


def terms(text: str, language: Language) -> Counter[str]:
    """What a passage is found by: the stems of its words, less filler, and each topic that it speaks of."""
    found: Counter[str] = Counter()
    spoken: list[str] = []
    for start, end in sentences(text):
        telling = [phrase for phrase in phrases(text[start:end], language) if phrase.topics or not phrase.known]
        found.update(word.stem for phrase in telling for word in phrase.words)
        company = topics_in(telling)
        spoken += [name for phrase in telling for topic in phrase.topics for name in meaning(topic, company)]
    spoken = [name for name in spoken if not topics()[name].figure]
    folded = " ".join(fold(text).split())
    spoken += [name for name, topic in topics().items() if topic.shape and topic.shape.search(folded)]
    found.update(TOPIC + name for topic in spoken for name in (topic, *topics()[topic].also))
    return found
