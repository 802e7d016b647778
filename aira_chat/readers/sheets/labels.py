"""The words around a cell: at the start of its row, above its column, and in its defined name."""

import re
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import cached_property

from aira_chat.language.words import fold
from aira_chat.pricing.budget import spend
from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.syntax import Reference
from aira_chat.pricing.formula.values import Address, number_in
from aira_chat.readers.sheets.words import PARAMETER, tags
from aira_chat.schemas.workbook import holds

_FARTHEST_LEFT, _FARTHEST_UP = 30, 2_000
_COUNTS = {"count", "used"}
_PER = re.compile(r"%|(?:/ ?|por |per )(?!mes|month)")
_UNIT = re.compile(r"\W*(?:R\$|US\$|x|un|unid)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Label:
    """`in_record` says that the row holds other numbers too, as a table's rows do and a form's do not."""

    row: str = ""
    header: str = ""
    defined: str = ""
    unit: str = ""
    in_record: bool = False

    @cached_property
    def tags(self) -> frozenset[str]:
        row, header = tags(self.row), tags(self.header)
        names_a_price = bool(row & PARAMETER) and len(self.row.split()) <= 2 and "generic" not in header
        names_a_price |= "clamp" in row and bool(header & _COUNTS)  # a floor typed under the quantities
        if self.in_record and header & (PARAMETER | _COUNTS) and not names_a_price:
            return header  # "Taxa de emissão" under "Quantidade" is a count
        if self.row and not self.in_record:  # on a form, the header is of the whole column and says little
            header &= {"currency", "price"} | (set() if row & {"worth", "currency"} else _COUNTS)
        unit = tags(self.unit) & {"measure", "currency"} | ({"price"} if _PER.match(fold(self.unit)) else set())
        return row | header | tags(self.defined) | unit

    @property
    def text(self) -> str:
        """The one label that best says what the cell is."""
        telling = self.header and "generic" not in tags(self.header)
        return (self.header if telling and self.in_record else self.row) or self.header or self.defined


class Labels:
    def __init__(self, book: Book, inputs: set[Address]) -> None:
        """`inputs` are the cells that formulas read on their own: text in one is a choice, not a header."""
        self.book, self.inputs = book, inputs
        self._known: dict[Address, Label] = {}
        self._tops: dict[Address, tuple[str, int]] = {}
        self._defined = {at: name for (scope, name), text in book.names.items() if (at := self._named(scope, text))}

    def _named(self, scope: int | None, definition: str) -> Address | None:
        origin = Address(scope or 0, 1, 1)
        try:
            tree = self.book.tree(definition, origin)
        except Refusal:
            return None
        cells = self.book.range(tree, origin) if isinstance(tree, Reference) else None
        return cells.corner if getattr(cells, "shape", None) == (1, 1) else None  # type: ignore[union-attr]

    def __getitem__(self, at: Address) -> Label:
        if at not in self._known:
            spend(5)
            row, header = self._row(at), self._header(at)
            beside = [at._replace(column=at.column + step) for step in (-2, -1, 1, 2)]
            unit = self.text(beside[2]) if not self._filled(beside[3]) else ""
            defined = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", self._defined.get(at, ""))
            in_record = any(map(self._is_number, beside[1:3])) or bool(
                header and self._is_number(beside[3]) and self._filled(beside[2])
            )
            self._known[at] = Label(row, header, defined, unit if len(unit) < 20 else "", in_record)
        return self._known[at]

    def text(self, at: Address) -> str:
        """The words typed in the cell. A number kept as text has none."""
        cell = self.book.cell(at)
        if cell.formula or not isinstance(cell.value, str) or isinstance(number_in(cell.value), Fraction):
            return ""
        return " ".join(cell.value.split()).rstrip(":=?> ")

    def _filled(self, at: Address) -> bool:
        return at[1:] in self.book.sheets[at.sheet].cells

    def _is_number(self, at: Address) -> bool:
        return self._filled(at) and not self.text(at)

    def row_name(self, at: Address) -> Address | None:
        """The cell that names the row. A blank under no header, then a number, mean that another block is reached."""
        gap = False
        for column in range(at.column - 1, max(0, at.column - _FARTHEST_LEFT), -1):
            here = at._replace(column=column)
            if (text := self.text(here)) and not _UNIT.fullmatch(text):
                return here
            if gap and self._is_number(here):
                break
            gap = gap or not (self._filled(here) or self._is_headed(here))
        return None

    def _is_headed(self, at: Address) -> bool:
        header, gaps = self._column_top(at)
        return bool(header) and not gaps

    def _row(self, at: Address) -> str:
        name = self.row_name(at) or self._name_after(at)
        return self.text(name) if name and name not in self.inputs else ""

    def _name_after(self, at: Address) -> Address | None:
        """On an invoice the quantity comes first, then what it counts, then a price."""
        name, price = (at._replace(column=at.column + step) for step in (1, 2))
        is_a_line = self.text(name) and not _UNIT.fullmatch(self.text(name)) and self._is_number(price)
        return name if is_a_line and "count" in tags(self._column_top(at)[0]) else None

    def _header(self, at: Address) -> str:
        """The text atop the column. A cell with a name in its row takes none from beyond a blank row."""
        header, gaps = self._column_top(at)
        return header if not gaps or not self.row_name(at) else ""

    def _column_top(self, at: Address) -> tuple[str, int]:
        """Remembered for each cell passed, so that a long column is climbed once."""
        passed, found, gaps = [], ("", 0), 0
        while at.row > 1 and gaps < 2:
            if at in self._tops:
                found = self._tops[at]
                break
            passed.append((at, gaps))
            at = at._replace(row=at.row - 1)
            if (text := self.text(at)) and at not in self.inputs and not self._is_entry(at):
                found = text, int(self._is_title(at))  # a title is set apart, as if by a blank row
                break
            gaps += not any(self._filled(at._replace(column=at.column + step)) for step in (-1, 0, 1))
        spend(len(passed))
        gaps += found[1]
        self._tops |= {cell: (found[0], gaps) for cell, below in passed if not below}
        return found[0] if gaps < 2 else "", gaps

    def _is_title(self, at: Address) -> bool:
        alone = not any(self._filled(at._replace(column=at.column + step)) for step in (-2, -1, 1, 2))
        return alone and "title" in tags(self.text(at))

    def _is_entry(self, at: Address) -> bool:
        """Text that is a value, not a header: "em diante" in a column of bounds, or the customer's name on a form."""
        left, right, above = (
            at._replace(column=at.column - 1),
            at._replace(column=at.column + 1),
            at._replace(row=at.row - 1),
        )
        on_a_form = str(self.book.cell(left).value).endswith(":") and not self._filled(right)
        return on_a_form or (self._is_number(above) and (self._is_number(left) or self._is_number(right)))

    def about_row(self, at: Address) -> frozenset[str]:
        """Whether the row is a `when`, a `who` or an `item`, by its first cell and the header above that."""
        first = self.row_name(at) or at
        while first.column > 1 and self._filled(left := first._replace(column=first.column - 1)):
            first = left
        if isinstance(self.book.cell(first).value, date):
            return frozenset({"when"})
        own = tags(self.text(first)) & {"when"}
        top = first
        while top.row > max(1, first.row - _FARTHEST_UP) and self._filled(above := top._replace(row=top.row - 1)):
            top = above
            if found := tags(self.text(top)) & {"when", "who", "item"}:
                return found | own
        return own

    def choices(self, at: Address) -> str | None:
        return next((source for area, source in self.book.sheets[at.sheet].choices if holds(area, at[1:])), None)
