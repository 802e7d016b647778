"""A document and its attachments as one text, in which a model's quotes are looked up."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from aira_chat.documents.document import Document, Page
from aira_chat.language.words import fold, guess_language, words
from aira_chat.schemas.evidence import Evidence

PAGE_BREAK = "\n\n"
_LONGEST_QUOTE = 600
_MOST_PLACES = 200
_JUMPS = 3
_JUMP_CHARACTERS = 400
_BETWEEN = r"[^a-z0-9]{0,80}"


class Span(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def widened(self, reach: int) -> "Span":
        return Span(max(self.start - reach, 0), self.end + reach)


class Leaf(NamedTuple):
    document: Document
    page: Page


class Source:
    def __init__(self, document: Document, first_pages: int | None = None) -> None:
        self.document = document
        leaves = (Leaf(part, page) for part in document.walk() for page in part.pages)
        self.leaves = list(islice(leaves, first_pages))
        self.text = PAGE_BREAK.join(leaf.page.text for leaf in self.leaves)
        self.folded = fold(self.text)
        self.language = guess_language(self.text) or "pt"
        self.starts = [0, *accumulate(len(leaf.page.text) + len(PAGE_BREAK) for leaf in self.leaves[:-1])]

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def leaf_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def evidence(self, span: Span) -> Evidence:
        index = self.leaf_at(span.start)
        (document, page), start = self.leaves[index], self.starts[index]
        return document.evidence(page, span.start - start, min(span.end - start, len(page.text)))

    def search(self, pattern: re.Pattern[str]) -> Iterator[Span]:
        """Where a pattern matches the text, without its case and accents."""
        return (Span(*match.span()) for match in pattern.finditer(self.folded))

    def find(self, quote: str, *, skipping_words: bool = True) -> list[Span]:
        """Where the quote stands, whatever its spacing, punctuation, case and accents.

        Failing that, where its words stand in order with a few gaps, as when a page header or the next column
        comes between them. Without `skipping_words`, each gap must hold a line break.
        """
        parts = words(quote[:_LONGEST_QUOTE])
        if not parts:
            return []
        if whole := list(islice(self.search(_pattern("".join(parts))), _MOST_PLACES)):
            return whole
        first, *rest = map(_pattern, parts)
        found = (self._in_pieces(span, rest, skipping_words) for span in islice(self.search(first), _MOST_PLACES))
        return sorted((span for span in found if span), key=lambda span: span.end - span.start)[:1]

    def _in_pieces(self, first: Span, rest: list[re.Pattern[str]], skipping_words: bool) -> Span | None:
        end, jumps = first.end, 0
        for pattern in rest:
            if not (match := pattern.search(self.folded, end, end + _JUMP_CHARACTERS)):
                return None
            gap = self.folded[end : match.start()]
            if words(gap) and ((jumps := jumps + 1) > _JUMPS or not (skipping_words or "\n" in gap)):
                return None
            end = match.end()
        return Span(first.start, end)


def _pattern(characters: str) -> re.Pattern[str]:
    """It starts and ends on the edge of a word or a number, so that "250" is not found in "1250"."""
    before, after = ("[0-9]" if edge.isdigit() else "[a-z]" for edge in (characters[0], characters[-1]))
    return re.compile(f"(?<!{before}){_BETWEEN.join(characters)}(?!{after})")
