"""Two numbers under one name, as in "Banhos | 12 | 45": one is the quantity and the other its price."""

from collections import defaultdict
from collections.abc import Sequence

from aira_chat.pricing.formula.values import Address
from aira_chat.readers.sheets.candidates import Candidate, is_shown_as_money, sample
from aira_chat.readers.sheets.labels import Labels
from aira_chat.readers.sheets.words import PARAMETER, tags

_ROWS_AROUND = 8


def twin_sides(labels: Labels, cells: Sequence[Address], candidates: Sequence[Candidate]) -> list[list[Address]]:
    """The first cell of each pair, and the second of each; none when no two multiplied numbers share a name."""
    multiplied = {each.cell for each in candidates if each.score >= 0 and "multiplied" in each.roles}
    names = {labels[at].text for at in multiplied} - {""}
    named = defaultdict(list)
    for at in cells:
        if labels[at].text in names and not labels[at].tags & PARAMETER:
            named[labels[at].row if "generic" in tags(labels[at].text) else labels[at].text].append(at)
    pairs = [pair for pair in named.values() if len(pair) == 2]
    return [list(side) for side in zip(*pairs, strict=True)]


def holds_prices(labels: Labels, side: Sequence[Address], other: Sequence[Address]) -> bool:
    """By a heading, or by cents or a currency in these cells. When the sides are columns, the cells below count too."""
    headings = [_section(labels, side[0])] if side[0].row != other[0].row else []
    if side[0].sheet != other[0].sheet:
        headings.append(labels.book.sheets[side[0].sheet].name)
    if any("price" in tags(heading) for heading in headings):
        return True
    near = list(side)
    if side[0].row == other[0].row:
        near += (side[-1]._replace(row=side[-1].row + step) for step in range(1, _ROWS_AROUND))
    return any(_is_written_as_money(labels, at) for at in near)


def _is_written_as_money(labels: Labels, at: Address) -> bool:
    cell = labels.book.cell(at)
    if cell.formula or not (value := sample(labels.book, at)):
        return False
    return is_shown_as_money(cell) or (value.denominator > 1 and "measure" not in labels[at].tags)


def _section(labels: Labels, at: Address) -> str:
    """The heading above the block of names that the cell's row belongs to, such as "Preços"."""
    name = labels.row_name(at) or at
    for row in range(at.row - 1, max(0, at.row - _ROWS_AROUND), -1):
        if labels.book.cell(at._replace(row=row)).value is None:
            heading = labels.text(name._replace(row=row))
            return "" if "title" in tags(heading) else heading
    return ""
