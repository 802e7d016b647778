"""Looks phrases up in `lexicon.toml`."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from aira_chat.language.words import guess_language, words
from aira_chat.messages import Language, language

WORD = re.compile(r"[a-z][a-z0-9]*(?:-[a-z]+){0,3}|[0-9]+|\S")
_CHOICE = re.compile(r"\(([^()]*)\)")


class Meaning(NamedTuple):
    tag: str
    note: str = ""


def _spellings(phrase: str) -> set[str]:
    if not (choice := _CHOICE.search(phrase)):
        return {phrase}
    before, after = phrase[: choice.start()], phrase[choice.end() :]
    return {spelling for option in choice[1].split("|") for spelling in _spellings(before + option + after)}


@cache
def _entries() -> list[tuple[Meaning, dict[str, str]]]:
    tables: dict[str, Any] = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))
    entries = []
    for tag, table in tables.items():
        notes = {"": table} if "pt" in table or "en" in table else table
        entries += [(Meaning(tag, note), phrases) for note, phrases in notes.items()]
    return entries


def spellings_in(code: str) -> Iterator[tuple[tuple[str, ...], Meaning]]:
    for meaning, phrases in _entries():
        for phrase in phrases.get(code, "").split(","):
            yield from ((tuple(WORD.findall(spelling)), meaning) for spelling in _spellings(phrase) if spelling.strip())


@cache
def _phrases_in(code: str) -> dict[tuple[str, ...], Meaning]:
    return dict(spellings_in(code))


class Lexicon:
    """Both languages at once, since people mix them. Where they clash ("no", "a"), the given one wins."""

    def __init__(self, preferred: Language) -> None:
        self._meanings = _phrases_in("en" if preferred == "pt" else "pt") | _phrases_in(preferred)
        self._openings = {phrase[:size] for phrase in self._meanings for size in range(1, len(phrase) + 1)}

    def _matches(self, said: Sequence[str], start: int) -> Iterator[tuple[Meaning, int]]:
        for end in range(start + 1, len(said) + 1):
            if (phrase := tuple(said[start:end])) not in self._openings:
                return
            if phrase in self._meanings:
                yield self._meanings[phrase], end

    def longest(self, said: Sequence[str], start: int) -> tuple[Meaning, int] | None:
        """The meaning of the longest phrase at `start`, and where it ends."""
        return max(self._matches(said, start), key=lambda match: match[1], default=None)


lexicon = cache(Lexicon)


def language_of(text: str) -> Language:
    """By its common words; failing those, by its words of price; failing those, the operator's."""
    if guessed := guess_language(text):
        return guessed
    said = [(word,) for word in words(text[:5000])]
    portuguese, english = (sum(word in _phrases_in(code) for word in said) for code in ("pt", "en"))
    return language() if portuguese == english else "pt" if portuguese > english else "en"


def is_measure(noun: str) -> bool:
    return any(lexicon("pt").longest([word], 0) == (("unit", "measure"), 1) for word in words(noun))
