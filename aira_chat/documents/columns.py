"""Finds the columns in lines whose pieces have a left and a right edge, be they in points or in characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar

_MOST_COLUMNS = 60
_MOST_LONE_LINES = 3  # a table goes on across this many lines that fill only its first column


class Spanning(Protocol):
    @property
    def left(self) -> float: ...

    @property
    def right(self) -> float: ...


Piece = TypeVar("Piece", bound=Spanning)
Column = tuple[float, float]


def _widened(columns: list[Column], line: Sequence[Spanning]) -> list[Column] | None:
    """The columns with the line's pieces added, or None when the line does not keep to them."""
    if len(line) > _MOST_COLUMNS:
        return None
    widened, used = list(columns), set()
    added = []
    for piece in line:
        first = bisect_right(columns, piece.left, key=lambda column: column[1])
        past = bisect_left(columns, piece.right, key=lambda column: column[0])
        if past - first > 1 or (past > first and first in used):
            return None
        if past > first:
            used.add(first)
            widened[first] = (min(columns[first][0], piece.left), max(columns[first][1], piece.right))
        else:
            added.append((piece.left, piece.right))
    return sorted(widened + added) if used and len(widened) + len(added) <= _MOST_COLUMNS else None


def _table_at(lines: Sequence[Sequence[Spanning]], start: int) -> tuple[int, list[Column]]:
    """Where the table that opens at this line ends, and its columns."""
    columns = kept = [(piece.left, piece.right) for piece in lines[start]]
    end = start + 1
    for index in range(start + 1, len(lines)):
        if index - end > _MOST_LONE_LINES or not (widened := _widened(columns, lines[index])):
            break
        columns = widened
        if lines[index][-1].left >= columns[0][1]:
            end, kept = index + 1, columns
    return end, kept


def blocks(lines: Sequence[Sequence[Piece]]) -> Iterator[list[list[Piece | None]]]:
    """Each table as rows of equal length, with None in an empty cell; any other line as a block of one row."""
    start = 0
    while start < len(lines):
        end, columns = _table_at(lines, start) if len(lines[start]) > 1 else (start + 1, [])
        if end == start + 1:
            yield [list(lines[start])]
        else:
            yield [_placed(line, columns) for line in lines[start:end]]
        start = end


def _placed(line: Sequence[Piece], columns: list[Column]) -> list[Piece | None]:
    by_column = {bisect_right(columns, piece.left, key=lambda column: column[0]) - 1: piece for piece in line}
    return [by_column.get(index) for index in range(len(columns))]
