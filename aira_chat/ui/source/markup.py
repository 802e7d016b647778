"""A page's text, or a sheet's cells, as HTML with the evidence highlighted."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from fractions import Fraction
from itertools import accumulate, groupby

from aira_chat.messages import day, number
from aira_chat.schemas.workbook import Cell, Position, Sheet, column_letters
from aira_chat.ui.text import Html, shortened, tag

Span = tuple[int, int]

_LINES_BEFORE, _LINES = 6, 150
_LONGEST_LINE = 5_000
_CONTEXT = 110
_ROWS, _COLUMNS = 60, 16


def _marked(text: str, start: int, end: int, spans: Sequence[Span]) -> Iterator[str]:
    for left, right in sorted(spans):
        left, right = max(left, start), min(right, end)
        if left < right:
            yield text[start:left]
            yield tag("mark", text[left:right])
            start = right
    yield text[start:end]


def excerpt(text: str, span: Span) -> Html:
    """The words with a little of what stands round them."""
    start, end = max(0, span[0] - _CONTEXT), min(len(text), span[1] + _CONTEXT, span[0] + _LONGEST_LINE)
    if start:  # at a whole word, since half of a number reads as another number
        start = max(start, text.find(" ", start, span[0]) + 1)
    if end < len(text) and (space := text.rfind(" ", span[1], end)) > 0:
        end = space
    return tag(
        "div", "…" * (start > 0), *_marked(text, start, end, [span]), "…" * (end < len(text)), kind="aira-excerpt"
    )


def page_text(text: str, spans: Sequence[Span]) -> Html:
    """Tab-separated lines become tables. Of a long page, the stretch that starts at the first highlight."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    first = max(0, bisect_right(starts, min(spans)[0]) - 1 - _LINES_BEFORE) if spans and len(lines) > _LINES else 0
    shown = range(first, min(len(lines), first + _LINES))
    blocks = [tag("p", "…")] * (first > 0)
    for tabbed, group in groupby(shown, lambda index: "\t" in lines[index]):
        if tabbed:
            rows = (_row(text, lines[index], starts[index], spans) for index in group)
            blocks.append(tag("div", tag("table", *rows), kind="aira-sheet"))
        else:
            blocks += [tag("p", *_marked(text, starts[index], starts[index + 1] - 1, spans)) for index in group]
    return tag("div", *blocks, tag("p", "…" * (shown.stop < len(lines))), kind="aira-page")


def _row(text: str, line: str, start: int, spans: Sequence[Span]) -> Html:
    cells = []
    for cell in line[:_LONGEST_LINE].split("\t"):
        cells.append(tag("td", *_marked(text, start, start + len(cell), spans)))
        start += len(cell) + 1
    return tag("tr", *cells)


def sheet_grid(sheet: Sheet, marked: Collection[Position]) -> Html:
    """The cells near the highlighted ones, with formulas as the file holds them."""
    rows = _window({row for row, _ in sheet.cells}, [row for row, _ in marked], _ROWS)
    columns = _window({column for _, column in sheet.cells}, [column for _, column in marked], _COLUMNS)
    lines = [tag("tr", tag("th"), *(tag("th", column_letters(column)) for column in columns))]
    for row in rows:
        cells = (_cell(sheet.cells.get((row, column)), (row, column) in marked) for column in columns)
        lines.append(tag("tr", tag("th", str(row)), *cells))
    return tag("div", tag("table", *lines), kind="aira-sheet")


def _window(used: set[int], marked: list[int], most: int) -> list[int]:
    """Those of the rows, or columns, in use that are nearest to a highlight."""
    return sorted(sorted(used, key=lambda each: min((abs(each - at) for at in marked), default=each))[:most])


def _cell(cell: Cell | None, marked: bool) -> Html:
    value = cell.value if cell else None
    if cell and cell.formula:
        shown: str = tag("code", shortened(cell.formula, 300))
    elif isinstance(value, Fraction):
        shown = number(value)
    else:
        shown = day(value) if isinstance(value, date) else shortened("" if value is None else str(value), 120)
    return tag("td", tag("mark", shown) if marked else shown)
