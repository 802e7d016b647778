"""A spreadsheet's values, and Excel's coercions between them. Each works on normal forms too."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from fractions import Fraction
from typing import Any, NamedTuple

from aira_chat.language.words import fold
from aira_chat.pricing.budget import spend
from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.algebra import varies
from aira_chat.pricing.forms.curves import Curve, is_linear
from aira_chat.pricing.forms.terms import ONE, ZERO, NoForm, Term
from aira_chat.schemas.fields import plain, to_decimal
from aira_chat.schemas.workbook import DAY_ZERO, Area

Scalar = Any  # a Fraction, text, a truth value, None for a blank, an Error, a Joined, or a form of these
Value = Any  # a Scalar, an Array or a Range

TRUTHS = {"TRUE": True, "FALSE": False, "VERDADEIRO": True, "FALSO": False}
_MONTH = r"(?:jan|fe[vb]|mar|a[bp]r|ma[iy]|ju[nl]|a[gu][og]|se[tp]|o[uc]t|nov|de[zc])[a-z]{0,6}"
_NUMBER_LIKE = re.compile(rf"(?:[\d\s.,:/%()$€£+-]|r\$|(?<=\d)[et](?=[\d+-])|\bde\b|[ap]m\b|{_MONTH})++")


class Address(NamedTuple):
    sheet: int
    row: int
    column: int


@dataclass(frozen=True, slots=True)
class Error:
    code: str


NOT_FOUND, BAD_VALUE, BAD_REFERENCE = Error("#N/A"), Error("#VALUE!"), Error("#REF!")
DIVISION_BY_ZERO, BAD_NUMBER, BAD_NAME = Error("#DIV/0!"), Error("#NUM!"), Error("#NAME?")


@dataclass(frozen=True, slots=True)
class Range:
    sheet: int
    area: Area

    @property
    def shape(self) -> tuple[int, int]:
        return self.area[2] - self.area[0] + 1, self.area[3] - self.area[1] + 1

    @property
    def corner(self) -> Address:
        return Address(self.sheet, self.area[0], self.area[1])

    def part(self, down: int, across: int, height: int, width: int) -> "Range":
        top, left = self.area[0] + down, self.area[1] + across
        return Range(self.sheet, (top, left, top + height - 1, left + width - 1))


@dataclass(frozen=True, slots=True, eq=False)
class Array:
    rows: Sequence[Sequence[Scalar]]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def __iter__(self) -> Iterator[Scalar]:
        return (item for row in self.rows for item in row)

    def part(self, down: int, across: int, height: int, width: int) -> "Array":
        return Array([row[across : across + width] for row in self.rows[down : down + height]])

    def stretched(self, row: int, column: int) -> Scalar:
        """A single row or column repeats to fit a larger array."""
        height, width = self.shape
        row, column = row if height > 1 else 0, column if width > 1 else 0
        return self.rows[row][column] if row < height and column < width else NOT_FOUND


@dataclass(frozen=True, slots=True)
class Joined:
    """Text that ends in a number that depends on usage, such as the criterion `"<=" & B1`."""

    prefix: str
    number: Scalar


def serial(day: date) -> Fraction:
    """A date as the number of days that a spreadsheet holds."""
    since = (day if isinstance(day, datetime) else datetime.combine(day, time())) - DAY_ZERO
    return Fraction(round(since.total_seconds()), 86400)


def number_of(digits: str | float) -> Scalar:
    """To the fifteen digits that a spreadsheet keeps."""
    value = float(digits)
    return Fraction(f"{value:.15g}") if math.isfinite(value) else BAD_NUMBER


def bounded(value: Scalar) -> Scalar:
    """Keeps repeated multiplication from growing a number without end."""
    if type(value) is Fraction and value.numerator.bit_length() + value.denominator.bit_length() > 1200:
        return BAD_NUMBER if abs(value) > 10**308 else number_of(float(value))
    return value


def each(value: Scalar, change: Callable[[Scalar], Scalar]) -> Scalar:
    """Changes whatever is not a number."""
    if type(value) is Curve:
        if all(map(is_linear, value.leaves)):
            return value
        return algebra.folded(value.map(lambda leaf: leaf if is_linear(leaf) else change(leaf)))
    return value if is_number(value) else change(value)


def is_number(value: Scalar) -> bool:
    """For a form, holds inside `cases`."""
    return type(value) is Fraction or varies(value)


def cases(value: Scalar, result: Callable[[Scalar], Value]) -> Value:
    """Calls `result` once for all the usages at which the value is a number, and once for each other thing it is."""
    if type(value) is not Curve or all(map(is_linear, value.leaves)):
        return result(value)
    numbers = each(value, lambda _: next(filter(is_linear, value.leaves), ZERO))
    kinds = algebra.folded(value.map(lambda leaf: ONE if is_linear(leaf) else leaf))
    return algebra.branch(kinds, lambda kind: result(numbers if is_linear(kind) else kind))


def fixed(values: Sequence[Scalar], result: Callable[..., Value]) -> Value:
    """Calls `result` with constants alone, once for each combination that some usage gives. Errors pass through."""

    def given(constants: Sequence[Scalar]) -> Value:
        return next((value for value in constants if type(value) is Error), None) or result(*constants)

    return together(values, given)


def together(values: Sequence[Scalar], result: Callable[[Sequence[Scalar]], Value]) -> Value:
    spend(len(values) / 10)
    curves = [algebra.as_curve(value) for value in values if varies(value)]
    if not curves:
        return result(values)
    if any(isinstance(leaf, Term) and leaf.slope for curve in curves for leaf in curve.leaves):
        raise NoForm("curve")
    variable = curves[0].variable
    values = [algebra.stepwise(value) if varies(value) else value for value in values]
    mine = {i for i, value in enumerate(values) if varies(value) and value.variable == variable}
    ends = sorted({end for i in mine for end in values[i].ends})
    return algebra.branch(
        Curve(variable, tuple(ends), tuple(ends)),
        lambda end: together([value.at(end) if i in mine else value for i, value in enumerate(values)], result),
    )


def number_in(text: str) -> Scalar:
    """A number kept as text. One that reads differently in Brazil and abroad, such as 1.500, is not guessed at."""
    match = re.fullmatch(r"(?:R?\$)? ?([-+]?[0-9][0-9.,]{0,30}) ?(%?)", text.strip())
    if not match or re.fullmatch(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}", digits := match[1]):
        return BAD_VALUE
    if re.fullmatch(r"[-+]?[0-9]{1,3}(\.[0-9]{3})+,[0-9]+|[-+]?[0-9]{1,3}(,[0-9]{3})+\.[0-9]+", digits):
        digits = re.sub(r"[.,](?=.*[.,])", "", digits)
    try:
        return Fraction(digits.replace(",", ".")) / (100 if match[2] else 1)
    except ValueError:
        return BAD_VALUE


def may_be_a_number(text: str) -> bool:
    """Whether some spreadsheet, in some country, would take the text for a number, a date or a time."""
    return bool(_NUMBER_LIKE.fullmatch(fold(text[:60]))) and any(map(str.isdigit, text))


def _number(leaf: Scalar) -> Scalar:
    if leaf is None or type(leaf) is bool:
        return ONE if leaf else ZERO
    if type(leaf) is Joined:
        if leaf.prefix:
            raise NoForm("made_text")
        return leaf.number
    number = number_in(leaf) if isinstance(leaf, str) else leaf if isinstance(leaf, Error) else BAD_VALUE
    if isinstance(leaf, str) and type(number) is Error and may_be_a_number(leaf):
        raise NoForm("text_number")
    return number


def to_number(value: Scalar) -> Scalar:
    if type(value) is Joined and not value.prefix:
        return value.number
    return value if type(value) is Fraction else each(value, _number)


def to_text(value: Scalar) -> str:
    if isinstance(value, Fraction):
        return plain(to_decimal(value))
    if isinstance(value, Joined):
        raise NoForm("made_text")
    return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)


def _truth_in(leaf: Scalar) -> Scalar:
    if type(leaf) is Joined or (isinstance(leaf, str) and (leaf.upper() in TRUTHS or may_be_a_number(leaf))):
        raise NoForm("text_number")
    return BAD_VALUE if isinstance(leaf, str) else leaf


def to_test(value: Scalar) -> Scalar:
    """One where the value counts as true, zero where it counts as false."""
    number = to_number(each(value, _truth_in))
    if not varies(number):
        return (ONE if number else ZERO) if type(number) is Fraction else number
    return algebra.add(algebra.positive(number), algebra.positive(algebra.scaled(number, -ONE)))


def to_truth(test: Scalar) -> Scalar:
    if type(test) is Curve:
        return algebra.folded(test.map(lambda leaf: bool(leaf) if type(leaf) is Fraction else leaf))
    return bool(test) if type(test) is Fraction else test


RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


def kind_of(value: Scalar) -> int:
    """Any number sorts before any text, and any text before FALSE. Blanks and errors have no place."""
    return 1 if is_number(value) else 2 if isinstance(value, str | Joined) else 3 if type(value) is bool else 0


def compared(relation: str, one: Scalar, other: Scalar) -> Scalar:
    if type(one) is Fraction and type(other) is Fraction:
        return RELATIONS[relation](one, other)
    spend(1)
    return cases(one, lambda left: cases(other, lambda right: _compared(relation, left, right)))


def _compared(relation: str, one: Scalar, other: Scalar) -> Scalar:
    holds = RELATIONS[relation]
    if type(one) is Error or type(other) is Error:
        return one if type(one) is Error else other
    blank = (ZERO, ZERO, "", False)[kind_of(one) or kind_of(other)]
    one, other = (blank if side is None else side for side in (one, other))
    if kind_of(one) != kind_of(other):
        return holds(kind_of(one), kind_of(other))
    if kind_of(one) == 2:
        # Text that is made from a number is never empty, whatever else it is.
        texts = [("0" if type(side) is Joined and "" in (one, other) else to_text(side)) for side in (one, other)]
        return holds(*((fold(text), text.casefold()) for text in texts))
    if not (varies(one) or varies(other)):
        return holds(one, other)
    above = algebra.subtract(one, other)
    sides = [above] * (holds(1, 0) != holds(0, 0)) + [algebra.scaled(above, -ONE)] * (holds(-1, 0) != holds(0, 0))
    unlike_a_tie = algebra.total(map(algebra.positive, sides))
    return to_truth(algebra.subtract(ONE, unlike_a_tie) if holds(0, 0) else unlike_a_tie)
