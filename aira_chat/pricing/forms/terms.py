"""One piece of a price: a constant, a slope and package stairs, as a function of a whole number `n`.

`n` counts grid steps of usage. Working in whole numbers settles `<` against `<=`, and makes stairs exact.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from aira_chat.pricing.budget import spend

ZERO, ONE = Fraction(0), Fraction(1)
MOST_JUMPS = 2_000  # how many package boundaries may be listed one by one

Reason = Literal[
    "product", "coupled", "curve", "pattern", "rounding", "negative", "text_number", "made_text", "criterion"
]


class NoForm(Exception):
    """The value is no sum of pieces, so no plan bills it."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class Stair(NamedTuple):
    """`(rise * n + shift) // run`, in lowest terms, with `0 <= shift < run`."""

    rise: int
    shift: int
    run: int

    def at(self, n: int) -> int:
        return (self.rise * n + self.shift) // self.run


@dataclass(frozen=True, slots=True)
class Term:
    """Never constant: arithmetic gives a plain Fraction instead."""

    constant: Fraction
    slope: Fraction
    stairs: tuple[tuple[Stair, Fraction], ...] = ()

    def __add__(self, other: "Linear") -> "Linear":
        if not isinstance(other, Term):
            return Term(self.constant + other, self.slope, self.stairs)
        return term(self.constant + other.constant, self.slope + other.slope, self.stairs + other.stairs)

    def __mul__(self, factor: Fraction) -> "Linear":
        return term(self.constant * factor, self.slope * factor, [(s, height * factor) for s, height in self.stairs])

    def __neg__(self) -> "Term":
        return Term(-self.constant, -self.slope, tuple((stair, -height) for stair, height in self.stairs))

    def __sub__(self, other: "Linear") -> "Linear":
        return self + -other

    def __rsub__(self, other: Fraction) -> "Linear":
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


Linear = Fraction | Term
Pieces = list[tuple[int, Linear]]  # the last n of each piece, and its value


def term(constant: Fraction, slope: Fraction, stairs: Iterable[tuple[Stair, Fraction]] = ()) -> Linear:
    heights: dict[Stair, Fraction] = {}
    for stair, height in stairs:
        heights[stair] = heights.get(stair, ZERO) + height
    kept = tuple(sorted(pair for pair in heights.items() if pair[1])) if heights else ()
    return Term(constant, slope, kept) if slope or kept else constant


def as_term(value: Linear) -> Term:
    """For reading the parts of a value that may be constant."""
    return value if isinstance(value, Term) else Term(value, ZERO)


def at(value: Linear, n: int) -> Fraction:
    if not isinstance(value, Term):
        return value
    return sum((height * stair.at(n) for stair, height in value.stairs), value.constant + value.slope * n)


def trend(value: Linear) -> Fraction:
    """The average rise for each step of `n`."""
    parts = as_term(value)
    return sum((height * stair.rise / stair.run for stair, height in parts.stairs), parts.slope)


def period(*values: Linear) -> int:
    return math.lcm(*(stair.run for value in values for stair, _ in as_term(value).stairs))


def band(value: Linear) -> tuple[Fraction, Fraction]:
    """The least and the most that `value - trend * n` can be."""
    low = high = as_term(value).constant
    for stair, height in as_term(value).stairs:
        ends = height * stair.shift / stair.run, height * (stair.shift - stair.run + 1) / stair.run
        low, high = low + min(ends), high + max(ends)
    return low, high


def treads(start: int, end: int, *values: Linear) -> Iterator[tuple[int, int]]:
    """The ranges from `start` to `end` in which no stair jumps."""
    stairs = {stair for value in values for stair, _ in as_term(value).stairs}
    if sum(min(stair.at(end) - stair.at(start), end - start) for stair in stairs) > MOST_JUMPS:
        raise NoForm("pattern")
    while start <= end:
        spend(3 * len(stairs))
        last = min([end, *(((s.at(start) + 1) * s.run - s.shift - 1) // s.rise for s in stairs)])
        yield start, last
        start = last + 1


def unstaired(value: Linear, start: int, end: int) -> Pieces:
    slope = as_term(value).slope
    return [(last, term(at(value, first) - slope * first, slope)) for first, last in treads(start, end, value)]


def zero_until(value: Linear, start: int, end: int) -> int:
    """The last n of the run of zeros from `start`, or `start - 1`. Zero over one whole period is zero for ever."""
    if at(value, start):
        return start - 1
    try:
        for first, last in treads(start, min(end, start + period(value)), value):
            if at(value, first) or at(value, last):
                return first - 1 if at(value, first) else first
    except NoForm:
        return start
    return end


def floor(value: Linear, start: int, end: int) -> Pieces:
    if not isinstance(value, Term):
        return [(end, Fraction(math.floor(value)))]
    whole = term(ZERO, ZERO, (pair for pair in value.stairs if pair[1].denominator == 1))
    broken = [pair for pair in value.stairs if pair[1].denominator != 1]
    if not broken:
        return [(end, whole + _floor_of_line(value.constant, value.slope))]
    stair, height = broken[0]
    if len(broken) == 1 and not value.slope and abs(height.numerator) == 1:
        # Packages of packages: floor((floor(x) + k) / m) is floor((x + k) / m), and -floor(x) is a floor too.
        inner = Fraction(stair.shift if height > 0 else stair.shift - stair.run + 1, stair.run)
        constant = Fraction(math.floor(value.constant * height.denominator), height.denominator) + height * inner
        return [(end, whole + _floor_of_line(constant, height * stair.rise / stair.run))]
    return [(last, floor(line, last, last)[0][1]) for last, line in unstaired(value, start, end)]


def _floor_of_line(constant: Fraction, slope: Fraction) -> Linear:
    rise, run = slope.numerator, slope.denominator
    shift = math.floor(constant * run)
    if run == 1:
        return term(Fraction(shift), slope)
    sign = ONE if rise > 0 else -ONE
    whole, shift = divmod(shift if rise > 0 else run - 1 - shift, run)
    return Term(sign * whole, ZERO, ((Stair(abs(rise), shift, run), sign),))


def positive(value: Linear, start: int, end: int) -> Pieces:
    """One where the value is above zero, and zero elsewhere. A remainder gives stairs that repeat."""
    if not isinstance(value, Term):
        return [(end, ONE if value > 0 else ZERO)]
    slope = trend(value)
    if not slope:
        return [(end, _repeating(_positive_by_tread(value, 0, period(value) - 1)))]
    before, after = (ZERO, ONE) if slope > 0 else (ONE, ZERO)
    if not value.stairs:
        root = -value.constant / slope
        last = math.floor(root) if slope > 0 else math.ceil(root) - 1
        return [(end, after)] if last < start else [(end, before)] if last >= end else [(last, before), (end, after)]
    roots = sorted(-edge / slope for edge in band(value))
    first, last = max(start, math.floor(roots[0])), min(end, math.ceil(roots[1]))
    pieces: Pieces = [(min(first - 1, end), before)] if first > start else []
    pieces += _positive_by_tread(value, first, last) if first <= last else []
    return pieces + [(end, after)] * (last < end)


def _positive_by_tread(value: Term, start: int, end: int) -> Pieces:
    pieces: Pieces = []
    for last, line in unstaired(value, start, end):
        pieces += positive(line, pieces[-1][0] + 1 if pieces else start, last)
    return pieces


def _repeating(cycle: Pieces) -> Linear:
    """Constant pieces from zero, repeated for ever."""
    run, total, first = cycle[-1][0] + 1, term(ZERO, ZERO), 0
    for last, value in cycle:
        opens, closes = (_floor_of_line(Fraction(-edge, run), Fraction(1, run)) for edge in (first, last + 1))
        total, first = total + (opens - closes) * at(value, first), last + 1
    return total


def product(one: Linear, other: Linear, start: int, end: int) -> Pieces:
    if not isinstance(one, Term):
        return [(end, other * one)]
    if not isinstance(other, Term):
        return [(end, one * other)]
    repeats = not trend(one) and not trend(other)
    pieces: Pieces = []
    try:
        for first, last in treads(*((0, period(one, other) - 1) if repeats else (start, end)), one, other):
            if one.slope and other.slope and first < last:
                raise NoForm("curve")
            slope = one.slope * at(other, first) + other.slope * at(one, first) if first < last else ZERO
            pieces.append((last, term(at(one, first) * at(other, first) - slope * first, slope)))
    except NoForm:
        raise NoForm("curve") from None
    if repeats and any(isinstance(value, Term) for _, value in pieces):
        raise NoForm("pattern")
    return [(end, _repeating(pieces))] if repeats else pieces
