"""A proposal's remarks are stored as sentences. After a switch of language, each is said again from the catalogue."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache, lru_cache
from string import Formatter
from typing import get_args

from aira_chat.messages import CATALOGUE, Language, area_of, day, language, say

_OUR_OWN_WORDS = {"cause", "reason", "field", "fields", "operation"}  # any other value may be the user's
_LEAST_LETTERS = 8  # a shorter frame, such as "de {start} a {end}", would match lines that are not it
_LONGEST = 2_000
_QUOTE_OR_DAY = re.compile(r"“[^”]*”|\b\d\d/\d\d/\d{4}\b")


def restated(text: str) -> str:
    """Names, quotes and amounts stay as they were written, and so does a line that the catalogue does not have."""
    return "\n".join(_restated(line, language()) for line in text.split("\n"))


def with_months_named(finding: str) -> str:
    """Our own days in a finding, as the page writes them. Quoted words are left alone."""

    def spelled(found: re.Match[str]) -> str:
        with suppress(ValueError):
            return day(datetime.strptime(found[0], "%d/%m/%Y").date())
        return found[0]

    return _QUOTE_OR_DAY.sub(spelled, finding)


@lru_cache(4096)
def _restated(line: str, into: Language) -> str:
    if len(line) > _LONGEST:
        return line
    for key, written_in, longest_words, pattern in _sentences():
        if longest_words in line and (found := re.fullmatch(pattern, line)):
            if written_in == into:
                return line
            values = found.groupdict()
            return say(key, **values | {name: _restated(values[name], into) for name in values.keys() & _OUR_OWN_WORDS})
    return line


@cache
def _sentences() -> list[tuple[str, Language, str, str]]:
    """Those with the most words of their own come first, so that the closest one matches."""
    found = []
    for area in sorted(path.stem for path in CATALOGUE.glob("*.toml") if path.stem != "ui"):
        for name, wordings in area_of(area).items():
            for written_in in get_args(Language):
                parts = [(words, value) for words, value, _, _ in Formatter().parse(wordings[written_in])]
                own = [words for words, _ in parts]
                letters = sum(map(str.isalpha, "".join(own)))
                if letters >= _LEAST_LETTERS or own == [wordings[written_in]]:
                    found.append((letters, (f"{area}.{name}", written_in, max(own, key=len), _pattern(parts))))
    return [sentence for _, sentence in sorted(found, key=lambda pair: -pair[0])]


def _pattern(parts: list[tuple[str, str | None]]) -> str:
    pattern, seen = "", set()
    for words, name in parts:
        pattern += re.escape(words) + ("" if not name else f"(?P={name})" if name in seen else f"(?P<{name}>.*?)")
        seen.add(name)
    return pattern
