"""Tables of any format, as text."""

from collections.abc import Iterable
from itertools import groupby

from aira_chat import limits
from aira_chat.documents.document import Page, Table
from aira_chat.documents.plain import cell
from aira_chat.documents.seen import as_seen, is_plain
from aira_chat.documents.source import Source
from aira_chat.schemas.workbook import Position, reference_of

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
    written = {row for row, _ in cells}
    cells = _seen_cells(source, number, name, cells)
    numbers = sorted({row for row, _ in cells})
    columns = sorted({column for _, column in cells})
    source.within(len(numbers) * len(columns) // 10, limits.CELLS, "documents.too_many_cells")
    filled, repeated = set(numbers), 0
    for first, last, column in merges:
        if (first, column) in cells:
            repeated += (last := min(last, numbers[-1])) - first
            source.within(repeated, limits.CELLS, "documents.too_many_cells")
            cells.update({(row, column): cells[first, column] for row in range(first, last + 1) if row in filled})
    numbers = sorted(filled | {row + 1 for row in numbers[:-1] if row + 1 not in written})
    rows = [[cells.get((row, column), "") for column in columns] for row in numbers]
    text = "\n".join("\t".join(row) for row in rows)
    return Page(number, text, [Table(rows, 0, len(text), numbers)] if rows else [], sheet=name)


def cell_place(sheet: str | None, position: Position) -> str:
    return f"{sheet}!{reference_of(position)}" if sheet else reference_of(position)


def _seen_cells(source: Source, number: int, name: str | None, cells: dict[Position, str]) -> dict[Position, str]:
    """A row is looked at as a whole, so that it is remarked on once."""
    unusual = {row for (row, _), text in cells.items() if not is_plain(text)}
    seen = {position: text for position, text in cells.items() if position[0] not in unusual}
    for _, group in groupby(sorted(at for at in cells if at[0] in unusual), lambda position: position[0]):
        positions = list(group)
        place = cell_place(name, next(at for at in positions if not is_plain(cells[at])))
        texts = as_seen("\t".join(cells[at] for at in positions), source.remarks, number, place).split("\t")
        seen |= {at: text.strip() for at, text in zip(positions, texts, strict=False) if text.strip()}
    return seen
