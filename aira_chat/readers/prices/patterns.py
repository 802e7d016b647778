"""Regular expressions over tokens: each lower-case name in a pattern stands for one token with that tag."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import TypeVar

from aira_chat.readers.prices.tokens import Token

_UNUSED = count(0xE000)  # Unicode's private use area


class _Letters(dict[str, str]):
    def __missing__(self, tag: str) -> str:
        return self.setdefault(tag, chr(next(_UNUSED)))


_LETTERS = _Letters()


class Match:
    def __init__(self, tokens: Sequence[Token], found: re.Match[str]) -> None:
        self._tokens, self._found = tokens, found
        self.tokens = list(tokens[found.start() : found.end()])

    def __getitem__(self, group: str) -> list[Token]:
        """The tokens of a named group; none when the pattern lacks it or it took no part."""
        return list(self._tokens[slice(*self._found.span(group))]) if group in self._found.re.groupindex else []


Build = Callable[[Match], list[Token] | None]  # None leaves the match as it is
T = TypeVar("T")


class Pattern:
    """`<Name: ...>` is a named group."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        source = re.sub(r"<([A-Z]\w*):([^<>]*)>", r"(?P<\1>\2)", self._source)
        return re.compile(re.sub(r"\b[a-z]+\b", lambda name: _LETTERS[name[0]], source), re.VERBOSE)

    def replace(self, tokens: list[Token], letters: str, build: Build) -> list[Token]:
        """Each match gives way to the tokens built from it. The very same list comes back when nothing does."""
        result: list[Token] = []
        done, found = 0, self._regex.search(letters)
        while found:
            if (built := build(Match(tokens, found))) is not None:
                result += [*tokens[done : found.start()], *built]
                done = found.end()
            found = self._regex.search(letters, max(done, found.start() + 1))
        return [*result, *tokens[done:]] if done else tokens


def rules(*pairs: tuple[str, T]) -> list[tuple[Pattern, T]]:
    return [(Pattern(source), action) for source, action in pairs]


def rewrite(tokens: Sequence[Token], in_order: Iterable[tuple[Pattern, Build]]) -> list[Token]:
    """Applies each rule to what the ones before it left."""
    current, letters = list(tokens), _spelled(tokens)
    for pattern, build in in_order:
        if (rewritten := pattern.replace(current, letters, build)) is not current:
            current, letters = rewritten, _spelled(rewritten)
    return current


def _spelled(tokens: Sequence[Token]) -> str:
    return "".join([_LETTERS[token.tag] for token in tokens])
