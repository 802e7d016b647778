"""Words with boxes, from a PDF or from OCR, to text in reading order with tables as tab-separated lines."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from aira_chat.documents.columns import blocks

# Distances are in line heights.
_COLUMN_GAP = 0.85
_PARAGRAPH_GAP = 0.9
_WORDS_OF_PROSE = 4


class Word(NamedTuple):
    """Measured from the page's top left corner."""

    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass
class Run:
    """Words that are read one after another: a line of prose, or a cell."""

    words: list[Word]
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of(cls, word: Word) -> "Run":
        return cls([word], word.left, word.top, word.right, word.bottom)

    @property
    def height(self) -> float:
        return self.words[0].bottom - self.words[0].top

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    def extend(self, other: "Run") -> None:
        self.words += other.words
        self.right, self.bottom = max(self.right, other.right), max(self.bottom, other.bottom)


Row = list[Run | None]


@dataclass(frozen=True)
class Layout:
    """`places` holds each word with its offset in `text`. `confidence` is the share that OCR was sure of."""

    text: str
    places: list[tuple[int, Word]]
    confidence: float = 1

    def reworded(self, text: str) -> "Layout":
        """The same page once some words have been changed or taken out."""
        if text == self.text:
            return self
        old = [(piece, word) for _, word in self.places for piece in word.text.split()]
        new = list(re.finditer(r"\S+", text))
        matcher = SequenceMatcher(None, [piece for piece, _ in old], [piece[0] for piece in new], autojunk=False)
        places = [
            (piece.start(), word._replace(text=piece[0]))
            for _, start, end, new_start, new_end in matcher.get_opcodes()
            for (_, word), piece in zip(old[start:end], new[new_start:new_end], strict=False)
        ]
        return Layout(text, places)


def runs_of(words: list[Word]) -> list[Run]:
    """Joins the words that follow each other closely on a line."""
    runs: list[Run] = []
    for word in words:
        if runs and _level(last := runs[-1], word) and _adjoins(last, word):
            last.words.append(word)
            last.right, last.bottom = max(last.right, word.right), max(last.bottom, word.bottom)
        else:
            runs.append(Run.of(word))
    return runs


def lay_out(runs: list[Run], *, margins: list[Run] | None = None, extras: list[Run] | None = None) -> Layout:
    """`runs` come in the order drawn. `margins` are put first, apart; `extras` are set where they stand."""
    sections = _sections(runs)
    for extra in extras or []:
        min(sections, key=lambda section: _distance(section, extra)).append(extra)
    rows: list[Row] = []
    for section in [margins or [], *sections]:
        for block in blocks(_lines(section)):
            rows += _prose_columns(block) or _unwrapped(block)
    return _written(rows)


def _level(one: Run, other: Run | Word) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared > 0.55 * min(one.height, other.height)


def _adjoins(one: Run, other: Run | Word) -> bool:
    return other.left > one.left and -one.height < other.left - one.right < _COLUMN_GAP * max(one.height, other.height)


def _distance(section: list[Run], extra: Run) -> float:
    return min((abs(run.top - extra.top) + abs(run.right - extra.left) / 10 for run in section), default=0)


def _is_prose(runs: list[Run]) -> bool:
    return len(runs) > 4 and median(run.text.count(" ") + 1 for run in runs) >= _WORDS_OF_PROSE


def _sections(runs: list[Run]) -> list[list[Run]]:
    """Prose that jumps back up the page has begun a new column. Anything else is sorted out by position."""
    stretches: list[list[Run]] = [[]]
    for run in runs:
        if stretches[-1] and stretches[-1][-1].top - run.top > 6 * run.height:
            stretches.append([])
        stretches[-1].append(run)
    sections = [list(stretches[0])]
    for before, stretch in pairwise(stretches):
        if _is_prose(before) and _is_prose(stretch) and stretch[0].left > before[-1].right:
            sections.append(list(stretch))
        else:
            sections[-1] += stretch
    return sections


def _lines(runs: list[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        if lines and _level(lines[-1][0], run):
            lines[-1].append(run)
        else:
            lines.append([run])
    return [_joined(sorted(line, key=lambda run: run.left)) for line in lines]


def _joined(line: list[Run]) -> list[Run]:
    """Mends a line that was drawn in parts, stretched to the margin, or opened by a bullet."""
    gaps = [after.left - before.right for before, after in pairwise(line)]
    justified = len(gaps) > 3 and max(gaps) - min(gaps) < 0.1 * line[0].height and max(gaps) < 3 * line[0].height
    joined = line[:1]
    for index, run in enumerate(line[1:]):
        bullet = index == 0 and len(line) == 2 and len(line[0].text) < 8 and _opens_item(line[0].text, run.text)
        currency = joined[-1].text in ("R$", "US$", "$")
        if justified or bullet or currency or run.left < joined[-1].right or _adjoins(joined[-1], run):
            joined[-1].extend(run)
        else:
            joined.append(run)
    return joined


def _opens_item(mark: str, rest: str) -> bool:
    return (not mark[-1].isalnum() and mark[-1] not in "%:+") or (mark[0].isdigit() and "." in mark and len(rest) > 40)


def _prose_columns(block: list[Row]) -> list[Row]:
    """Columns of running text one after the other, or nothing when the block is a true table."""
    columns = [[run for run in column if run] for column in zip(*block, strict=True)]
    if len(block) < 6 or not all(map(_is_prose, columns)):
        return []
    if any(sum(run.text[0].islower() for run in column) < len(column) / 3 for column in columns):
        return []
    return [[run] for column in columns for run in column]


def _unwrapped(block: list[Row]) -> list[Row]:
    """Joins the lines of a wrapped cell, which sit closer together than rows do and leave other cells empty."""
    gaps = [_gap(above, below) for above, below in pairwise(block)]
    if len(gaps) < 2:
        return block
    tight = min(0.3, max(gaps) - 0.2)
    rows = block[:1]
    for gap, (above, below) in zip(gaps, pairwise(block), strict=True):
        if gap < tight and not (all(above) and all(below)) and not _both_hold_numbers(rows[-1], below):
            rows[-1] = [_stacked(upper, lower) for upper, lower in zip(rows[-1], below, strict=True)]
        else:
            rows.append(below)
    return rows


def _both_hold_numbers(above: Row, below: Row) -> bool:
    pairs = zip(above, below, strict=True)
    return any(upper and lower and upper.text[-1].isdigit() and "$" in lower.text[:3] for upper, lower in pairs)


def _stacked(upper: Run | None, lower: Run | None) -> Run | None:
    if upper and lower:
        upper.extend(lower)
    return upper or lower


def _gap(above: Row, below: Row) -> float:
    upper, lower = [run for run in above if run], [run for run in below if run]
    return (min(run.top for run in lower) - max(run.bottom for run in upper)) / max(upper[0].height, 1e-6)


def _break(above: Row, row: Row) -> str:
    gap = _gap(above, row)
    same_table = len(row) == len(above) > 1 and gap < 3
    return "\n\n" if gap > _PARAGRAPH_GAP and not same_table else "\n"


def _written(rows: list[Row]) -> Layout:
    text, places = "", []
    for index, row in enumerate(rows):
        text += _break(rows[index - 1], row) if index else ""
        for column, run in enumerate(row):
            text += "\t" * bool(column)
            offset = len(text)
            for word in run.words if run else ():
                places.append((offset, word))
                offset += len(word.text) + 1
            text += run.text if run else ""
    return Layout(text, places)
