"""A workbook's formulas as trees, and what their references and names point at."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from fractions import Fraction

from aira_chat import limits
from aira_chat.pricing.budget import spend
from aira_chat.pricing.formula.syntax import BadSyntax, Name, Node, Reference, TooDeep, parse
from aira_chat.pricing.formula.values import BAD_REFERENCE, Address, Error, Range, Scalar, serial
from aira_chat.schemas.workbook import Cell, NamedTable, Workbook, holds, reference_of

_BLANK = Cell()
_CHARACTERS_A_STEP = 4


class Refusal(Exception):
    """Why a cell gives no plan. `key` names the sentence in the catalogue, and `values` fill it."""

    def __init__(self, key: str, cell: Address | None = None, **values: object) -> None:
        self.key, self.cell, self.values = key, cell, values


class Book:
    def __init__(self, workbook: Workbook, trees: dict[str, Node] | None = None) -> None:
        """`trees` holds formulas that are parsed already, by their text."""
        self.sheets = [replace(sheet) for sheet in workbook.sheets]
        self._trees = trees or {}
        self._numbers = {sheet.name.casefold(): number for number, sheet in enumerate(self.sheets)}
        self._extents = [tuple(map(max, zip((1, 1), *sheet.cells, strict=True))) for sheet in self.sheets]
        self._tables = {t.name.casefold(): (n, t) for n, sheet in enumerate(self.sheets) for t in sheet.tables}
        scopes = [(None, workbook.names), *((number, sheet.names) for number, sheet in enumerate(self.sheets))]
        self.names = {(scope, name): text for scope, names in scopes for name, text in names.items()}
        self._definitions = {(scope, name.casefold()): text for (scope, name), text in self.names.items()}

    def cell(self, at: Address) -> Cell:
        return self.sheets[at.sheet].cells.get(at[1:], _BLANK)

    def type_in(self, at: Address, value: Fraction | str) -> None:
        """Replaces a cell in this copy of the workbook. Saved results no longer hold, so they are dropped."""
        for sheet in self.sheets:
            sheet.cells = {p: replace(cell, value=None) if cell.formula else cell for p, cell in sheet.cells.items()}
        self.sheets[at.sheet].cells[at[1:]] = Cell(value, None, self.cell(at).number_format)

    def cells(self) -> Iterator[tuple[Address, Cell]]:
        for number, sheet in enumerate(self.sheets):
            yield from ((Address(number, *position), cell) for position, cell in sheet.cells.items())

    def stored(self, at: Address) -> Scalar:
        """What was typed in the cell or, for a formula, its saved result."""
        value = self.cell(at).value
        if isinstance(value, date):
            return serial(value)
        return Error(value) if isinstance(value, str) and re.fullmatch(r"#(N/A|[A-Z/0]+[!?])", value) else value

    def place(self, at: Address) -> str:
        """As a person would type it: with the sheet only when there are several."""
        return self.full_place(at) if len(self.sheets) > 1 else reference_of(at[1:])

    def full_place(self, at: Address) -> str:
        return f"{self.sheets[at.sheet].name}!{reference_of(at[1:])}"

    def sheet_number(self, name: str) -> int | None:
        return self._numbers.get(name.casefold())

    def tree(self, formula: str, at: Address) -> Node:
        if formula not in self._trees:
            spend(len(formula) // _CHARACTERS_A_STEP)
            try:
                self._trees[formula] = parse(formula)
            except BadSyntax as error:
                raise Refusal("formula.syntax", at, near=error.near) from None
            except TooDeep:
                raise Refusal("formula.too_deep", at, limit=limits.FORMULA_DEPTH) from None
        return self._trees[formula]

    def used(self, cells: Range) -> Range:
        """A whole column or row, cut down to where the sheet has anything."""
        (top, left, bottom, right), (rows, columns) = cells.area, self._extents[cells.sheet]
        bottom = bottom if bottom - top < 10_000 else min(bottom, max(top, rows))
        right = right if right - left < 1_000 else min(right, max(left, columns))
        return Range(cells.sheet, (top, left, bottom, right))

    def rows(self, cells: Range) -> list[list[Address]]:
        top, left, bottom, right = self.used(cells).area
        spend((bottom - top + 1) * (right - left + 1) // 2)
        return [[Address(cells.sheet, r, c) for c in range(left, right + 1)] for r in range(top, bottom + 1)]

    def range(self, node: Reference, at: Address) -> Range | Error:
        sheet = at.sheet if node.sheet is None else self.sheet_number(node.sheet)
        return BAD_REFERENCE if sheet is None else Range(sheet, node.area)

    def meaning(self, name: Name, at: Address) -> Node | None:
        """What a defined name or a table reference stands for."""
        key = name.text.casefold()
        if name.brackets is None:
            scope = self.sheet_number(name.sheet) if name.sheet else at.sheet
            if text := self._definitions.get((scope, key)) or self._definitions.get((None, key)):
                return self.tree(text, at)
        around = ((at.sheet, table) for table in self.sheets[at.sheet].tables if holds(table.body, at[1:]))
        if not (found := self._tables.get(key) if key else next(around, None)):
            return None
        return _table_part(self.sheets[found[0]].name, found[1], name.brackets or "", at.row)


def _table_part(sheet: str, table: NamedTable, brackets: str, row: int) -> Node | None:
    top, left, bottom, right = table.body
    header, totals = (top - 1, top - 1), (bottom + 1, bottom + 1)
    spans = {"#headers": header, "#totals": totals, "#this row": (row, row), "#data": (top, bottom)}
    spans["#all"] = (top - 1, bottom)
    brackets = brackets.strip()
    rows = [row] if brackets.startswith("@") else []
    brackets = brackets.removeprefix("@")
    titles = {" ".join(re.sub("_x000a_", " ", title).casefold().split()): i for i, title in enumerate(table.columns)}
    columns = []
    for item in re.findall(r"\[((?:'.|[^\[\]'])*)\]", brackets) or filter(None, [brackets]):
        title = " ".join(re.sub("'(.)", r"\1", item).casefold().split())
        if item.casefold() in spans:
            rows += spans[item.casefold()]
        elif title in titles:
            columns.append(left + titles[title])
        else:
            return None
    rows, columns = rows or [top, bottom], columns or [left, right]
    return Reference(sheet, (min(rows), min(columns), max(rows), max(columns)))
