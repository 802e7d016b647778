"""A workbook's cells, as plain data: `documents` loads one and `pricing` evaluates it."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime
from fractions import Fraction
from functools import cache

Position = tuple[int, int]  # row and column, from 1
Area = tuple[int, int, int, int]  # top, left, bottom and right, inclusive
Value = Fraction | str | bool | date | None

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
DAY_ZERO = datetime(1899, 12, 30)
PLAN_MARK = "aira_"  # starts the defined names by which an exported plan is read back


@dataclass(frozen=True, slots=True)
class Cell:
    """With a `formula` (in the file's English form, from its "="), `value` is the saved result, if any.

    Each cell that an array formula fills holds that formula, and its own place in the result, from 0, in `element`.
    `styled` is the text of a cell that has struck or raised parts, with those parts marked.
    """

    value: Value = None
    formula: str | None = None
    number_format: str = "General"
    element: Position | None = None
    struck: bool = False
    styled: str | None = None


@dataclass(frozen=True)
class NamedTable:
    """What a structured reference such as `Faixas[Preço]` points into. `body` leaves out the header and totals."""

    name: str
    columns: list[str]
    body: Area


@dataclass
class Sheet:
    """`choices` holds each drop-down list: where it applies, and the formula that gives its entries.

    `filtered` is the area under an active filter: a hidden row inside it was filtered out, not hidden by hand.
    """

    name: str
    cells: dict[Position, Cell] = field(default_factory=dict)
    hidden: bool = False
    merged: list[Area] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    tables: list[NamedTable] = field(default_factory=list)
    choices: list[tuple[Area, str]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    filtered: list[Area] = field(default_factory=list)
    comments: dict[Position, str] = field(default_factory=dict)


@dataclass
class Workbook:
    sheets: list[Sheet]
    names: dict[str, str] = field(default_factory=dict)


@cache
def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters.upper())))


def column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before > 0 else "") + chr(65 + last)


def position_of(reference: str) -> Position:
    """Raises ValueError for anything but a cell such as `D10`."""
    letters = reference.rstrip("0123456789")
    if not (letters.isalpha() and len(letters) <= 3):
        raise ValueError(reference)
    return int(reference[len(letters) :]), column_number(letters)


def reference_of(position: Position) -> str:
    return f"{column_letters(position[1])}{position[0]}"


def holds(area: Area, position: Position) -> bool:
    return area[0] <= position[0] <= area[2] and area[1] <= position[1] <= area[3]


_REFERENCE = re.compile(
    r""" "[^"]*" | '[^']*' | \[[^\[\]]*\]
    | (?<![\w.$]) (?: \$?[A-Z]{1,3}\$?\d{1,7} | \$?[A-Z]{1,3}:\$?[A-Z]{1,3} | \$?\d{1,7}:\$?\d{1,7} ) (?![\w.(!\[]) """,
    re.VERBOSE,
)


def dragged(formula: str, rows: int, columns: int) -> str:
    """The formula as it reads once copied that many rows down and columns to the right."""

    def move_part(part: re.Match[str]) -> str:
        if part[0].startswith("$"):
            return part[0]
        return str(int(part[0]) + rows) if part[0].isdigit() else column_letters(column_number(part[0]) + columns)

    def move(match: re.Match[str]) -> str:
        return match[0] if match[0][0] in "\"'[" else re.sub(r"\$?(?:[A-Z]+|\d+)", move_part, match[0])

    return _REFERENCE.sub(move, formula)
