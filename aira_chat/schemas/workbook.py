"""A workbook's cells, as plain data: `documents` loads one and `pricing` evaluates it."""

from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction

Position = tuple[int, int]  # row and column, from 1
Value = Fraction | str | bool | date | None


@dataclass(frozen=True, slots=True)
class Cell:
    """With a `formula` (in the file's English form, from its "="), `value` is the saved result, if any."""

    value: Value = None
    formula: str | None = None
    number_format: str = "General"


@dataclass
class Sheet:
    name: str
    cells: dict[Position, Cell] = field(default_factory=dict)


@dataclass
class Workbook:
    sheets: list[Sheet]
    names: dict[str, str] = field(default_factory=dict)
