"""Finds the tables in a page's text: runs of lines split by tabs, pipes, semicolons or wide gaps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, zip_longest

from aira_chat.language.words import fold
from aira_chat.readers.prices.phrases import join_phrases
from aira_chat.readers.prices.sentences import Source
from aira_chat.readers.prices.tokens import Token, tags_of

_MOST_COLUMNS = 200
_RULE = re.compile(r"[\s|:+=-]*")
_SPLITTERS = {"tab": r"\t", "pipe": r"\|", "semicolon": r";", "gap": r"(?<=\S) {3,}(?=\S)"}


@dataclass(frozen=True)
class Cell:
    start: int
    end: int
    text: str
    words: list[Token]

    @cached_property
    def tags(self) -> set[str]:
        return tags_of(join_phrases(self.words))

    def mark(self, tag: str) -> Token:
        """A token that the table's layout implies, placed at this cell."""
        return Token(tag, self.start, self.start, self.text if tag == "alarm" else "")

    @property
    def shape(self) -> list[str]:
        return [word.tag for word in self.words]

    @property
    def key(self) -> str:
        return " ".join(fold(self.text).replace("*", "").split())

    @property
    def is_blank(self) -> bool:
        return self.key in ("", "-", "--", "n/a")

    @property
    def has_amount(self) -> bool:
        return bool(self.tags & {"money", "percent", "number", "ordinal", "quantity", "range"})


BLANK = Cell(0, 0, "", [])
Row = list[Cell]


def grids_in(source: Source) -> Iterator[tuple[int, int, list[Row]]]:
    """Each table's span and rows, all of one width. A blank row is an empty list."""
    lines = list(re.finditer(r"[^\n]+", source.page.text))
    for splitter, group in groupby(lines, key=lambda line: _splitter(line[0])):
        run = list(group)
        counts = {len(re.findall(_SPLITTERS[splitter], line[0])) for line in run} if splitter else set()
        if (
            splitter
            and len(run) > 1
            and max(counts) < _MOST_COLUMNS
            and (splitter in ("tab", "pipe") or len(counts) == 1)
        ):
            rows = [_cells(source, line, splitter) for line in run if splitter == "tab" or not _RULE.fullmatch(line[0])]
            yield run[0].start(), run[-1].end(), _without_blank_columns(rows)


def _splitter(line: str) -> str:
    is_prose = len(line) > 120 or "; " in line or line.rstrip().endswith((";", ".")) or line.lstrip()[:1] in "-*•"
    names = ("tab", "pipe") if is_prose else _SPLITTERS
    return next((name for name in names if re.search(_SPLITTERS[name], line)), "")


def _cells(source: Source, line: re.Match[str], splitter: str) -> Row:
    cuts = [cut.span() for cut in re.finditer(_SPLITTERS[splitter], line[0])]
    starts = [line.start(), *(line.start() + end for _, end in cuts)]
    ends = [*(line.start() + start for start, _ in cuts), line.end()]
    return [_cell(source, start, end) for start, end in zip(starts, ends, strict=True)]


def _cell(source: Source, start: int, end: int) -> Cell:
    raw = source.page.text[start:end]
    start += len(raw) - len(raw.lstrip())
    words = [word for word in source.between(start, end) if word.tag != "stop"]
    return Cell(start, start + len(raw.strip()), raw.strip(), words)


def _without_blank_columns(rows: list[Row]) -> list[Row]:
    columns = [column for column in zip_longest(*rows, fillvalue=BLANK) if any(cell.text for cell in column)]
    return [list(row) if any(cell.text for cell in row) else [] for row in zip(*columns, strict=True)]
