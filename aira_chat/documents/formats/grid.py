"""Tables of any format, as text."""

from collections.abc import Iterable

from aira_chat import limits
from aira_chat.documents.document import Page, Table
from aira_chat.documents.plain import cell
from aira_chat.documents.source import Source
from aira_chat.schemas.workbook import Position

Merge = tuple[int, int, int]  # the first row, the last row and the first column


def table_text(rows: Iterable[list[str]]) -> str:
    """Tab-separated lines. A table that only frames paragraphs, or other tables, gives them one after another."""
    lines = []
    for row in rows:
        filled = [text.strip() for text in row if text.strip()]
        if any("\t" in text for text in filled) or (len(filled) == 1 and "\n" in filled[0]):
            lines += filled
        elif filled:
            lines.append("\t".join(map(cell, row)))
    return "\n".join(["", *lines, ""])


def sheet_page(
    source: Source, number: int, name: str | None, cells: dict[Position, str], merges: Iterable[Merge] = ()
) -> Page:
    """A merged cell repeats down its rows. Empty columns go, and so do all but one of each run of empty rows."""
    cells = {position: text for position, written in cells.items() if (text := cell(written))}
    numbers = sorted({row for row, _ in cells})
    columns = sorted({column for _, column in cells})
    source.within(len(numbers) * len(columns) // 10, limits.CELLS, "documents.too_many_cells")
    filled, repeated = set(numbers), 0
    for first, last, column in merges:
        if (first, column) in cells:
            repeated += (last := min(last, numbers[-1])) - first
            source.within(repeated, limits.CELLS, "documents.too_many_cells")
            cells.update({(row, column): cells[first, column] for row in range(first, last + 1) if row in filled})
    numbers = sorted(filled | {row + 1 for row in numbers[:-1]})
    rows = [[cells.get((row, column), "") for column in columns] for row in numbers]
    text = "\n".join("\t".join(row) for row in rows)
    return Page(number, text, [Table(rows, 0, len(text), numbers)] if rows else [], sheet=name)
