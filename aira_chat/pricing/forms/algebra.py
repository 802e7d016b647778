"""Arithmetic on normal forms. Whatever does not depend on usage is a plain value.

A form is a constant, a `Curve` of one variable, or a `Sum` of curves. Testing a sum against a threshold makes it a
variable of its own, a `Subtotal`, so that every way of writing a minimum or a cap comes to the same form.
A leaf that is no number, such as an error, passes through arithmetic unchanged.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from aira_chat.pricing.forms import terms
from aira_chat.pricing.forms.curves import END, Curve, Leaf, Metric, Subtotal, Variable, is_linear
from aira_chat.pricing.forms.terms import ONE, ZERO, NoForm, Term

Form = Any  # a Curve, a Sum or a constant leaf
_FINER = 1000  # a subtotal's grid is finer than its values, so that a close minimum and cap stay apart


@dataclass(frozen=True)
class Sum:
    """Each metric's curve is zero at no usage, and each subtotal's on its first piece: constants go to one place."""

    constant: Fraction
    parts: tuple[Curve, ...]
    slack: Fraction = ZERO


def varies(value: Form) -> bool:
    return type(value) is Curve or type(value) is Sum


def slack_of(value: Form) -> Fraction:
    return value.slack if varies(value) else ZERO


def with_slack(value: Form, slack: Fraction) -> Form:
    return replace(value, slack=slack) if varies(value) and slack != value.slack else value


def folded(curve: Curve) -> Form:
    return curve.leaves[0] if len(curve.leaves) == 1 and type(curve.leaves[0]) is not Term else curve


def parts_of(value: Form) -> tuple[Curve, ...]:
    return value.parts if isinstance(value, Sum) else (value,) if isinstance(value, Curve) else ()


def metric_curves(value: Form) -> Iterator[Curve]:
    """Every curve of a single metric, including those inside subtotals."""
    for part in parts_of(value):
        if isinstance(part.variable, Metric):
            yield part
        else:
            yield from metric_curves(_expanded(part.variable))


def value_at(value: Form, usage: dict[str, Fraction]) -> Leaf:
    if isinstance(value, Sum):
        return value.constant + sum(value_at(part, usage) for part in value.parts)
    if not isinstance(value, Curve):
        return value
    if isinstance(value.variable, Metric):
        return value.at(usage.get(value.variable.name, ZERO) // value.variable.step)
    return value.at(int(value_at(_expanded(value.variable), usage)))


def _add_leaves(one: Leaf, other: Leaf) -> Leaf:
    return one if not is_linear(one) else other if not is_linear(other) else one + other


def add(one: Form, other: Form) -> Form:
    if not varies(other):
        if not varies(one):
            return _add_leaves(one, other)
        one, other = other, one
    if not varies(one):
        if not isinstance(one, Fraction):
            return one
        if isinstance(other, Sum):
            return replace(other, constant=other.constant + one)
        return other.map(lambda leaf: _add_leaves(leaf, one)) if one else other
    if isinstance(one, Curve) and isinstance(other, Curve) and one.variable == other.variable:
        pieces = ((end, _add_leaves(mine, theirs)) for _, end, mine, theirs in one.beside(other))
        return folded(Curve.of(one.variable, pieces, one.slack + other.slack))
    return summed(one, other)


def in_pairs(values: Iterable[Form], combine: Callable[[Form, Form], Form], empty: Form) -> Form:
    """Combines neighbours, in order, so that a thousand tiers take a thousand times the work and not a million."""
    level = list(values) or [empty]
    while len(level) > 1:
        level = [combine(*level[i : i + 2]) if i + 1 < len(level) else level[i] for i in range(0, len(level), 2)]
    return level[0]


def total(values: Iterable[Form]) -> Form:
    return in_pairs(values, add, ZERO)


def scaled(value: Form, factor: Fraction) -> Form:
    if isinstance(value, Sum):
        parts = tuple(scaled(part, factor) for part in value.parts)
        return Sum(value.constant * factor, parts, value.slack * abs(factor)) if factor else ZERO
    if isinstance(value, Curve):
        return folded(value.map(lambda leaf: leaf * factor if is_linear(leaf) else leaf, value.slack * abs(factor)))
    return value * factor if is_linear(value) else value


def subtract(one: Form, other: Form) -> Form:
    if type(one) is Fraction and type(other) is Fraction:
        return one - other
    return add(one, scaled(other, -ONE))


def multiply(one: Form, other: Form) -> Form:
    if not varies(one):
        return scaled(other, one) if is_linear(one) else one  # type: ignore[arg-type]
    if not varies(other):
        return multiply(other, one)
    if isinstance(one, Curve) and isinstance(other, Curve) and one.variable == other.variable:
        pieces: list[tuple[int, Leaf]] = []
        for start, end, mine, theirs in one.beside(other):
            numeric = is_linear(mine) and is_linear(theirs)
            pieces += terms.product(mine, theirs, start, end) if numeric else [(end, _add_leaves(mine, theirs))]
        return folded(Curve.of(one.variable, pieces, _product_slack(one, other) + _product_slack(other, one)))
    for steps, rest in ((one, other), (other, one)):
        if isinstance(steps, Curve) and not any(isinstance(leaf, Term) for leaf in steps.leaves):
            return branch(steps, lambda leaf, rest=rest: multiply(leaf, rest))  # type: ignore[misc]
    raise NoForm("product")


def _product_slack(rounded: Curve, factor: Curve) -> Fraction:
    if not rounded.slack:
        return ZERO
    if factor.slack or any(isinstance(leaf, Term) for leaf in factor.leaves):
        raise NoForm("rounding")
    return rounded.slack * max((abs(leaf) for leaf in factor.leaves if isinstance(leaf, Fraction)), default=ZERO)


def summed(*values: Form) -> Form:
    """The sum of the values, in the one form that equal sums share."""
    constant, slack = ZERO, sum(map(slack_of, values), ZERO)
    waiting: dict[Variable, list[Curve]] = defaultdict(list)

    def take(value: Form) -> None:
        nonlocal constant
        constant += value.constant if isinstance(value, Sum) else ZERO if varies(value) else value
        for part in parts_of(value):
            waiting[part.variable].append(part.variable.mend(part) if isinstance(part.variable, Metric) else part)

    for value in values:
        take(value)
    parts = []
    while waiting:
        variable = max(waiting, key=lambda each: each.order)
        curve = total(waiting.pop(variable))
        if isinstance(curve, Curve):
            if not all(map(is_linear, curve.leaves)):
                raise NoForm("coupled")
            curve = curve.tidy
            first = terms.as_term(curve.leaves[0])
            base = curve.at(0) if isinstance(variable, Metric) else terms.term(first.constant, first.slope)
            if isinstance(variable, Subtotal):
                take(scaled(_expanded(variable), first.slope))
            constant += terms.at(base, 0)
            curve = folded(curve.map(lambda leaf, base=base: leaf - base) if base else curve)  # type: ignore[misc]
        if isinstance(curve, Curve):
            parts.append(with_slack(curve, ZERO))
        else:
            constant += curve
    if len(parts) > 1:
        return Sum(constant, tuple(reversed(parts)), slack)
    return with_slack(add(constant, parts[0]), slack) if parts else constant


def _expanded(subtotal: Subtotal) -> Sum:
    return Sum(ZERO, tuple(sorted(subtotal.parts, key=lambda part: part.variable.order)))


def identity(variable: Variable) -> Curve:
    return Curve(variable, (END,), (Term(ZERO, ONE),))


def coefficients(curve: Curve) -> Iterator[Fraction]:
    for leaf in map(terms.as_term, filter(is_linear, curve.leaves)):
        yield from filter(None, (leaf.slope, *(height for _, height in leaf.stairs), leaf.constant))


def _as_curve_of(variable: Variable, value: Form) -> Form | None:
    """The value as a function of that variable alone, if it is one."""
    others = {part.variable: part for part in parts_of(value) if part.variable != variable}
    if not others:
        return value
    if isinstance(variable, Metric):
        return None
    whole = _expanded(variable)
    others = {part.variable: part for part in parts_of(summed(value))}
    if (match := others.get(whole.parts[0].variable)) is None:
        return None
    n = next((n for start, end, _ in whole.parts[0] for n in (start, end) if whole.parts[0].at(n)), 0)
    if not whole.parts[0].at(n):
        return None
    factor = (match.at(n) - match.at(match.variable.lowest)) / whole.parts[0].at(n)
    rest = subtract(value, scaled(whole, factor))
    if any(part.variable != variable for part in parts_of(rest)):
        return None
    return add(rest, scaled(identity(variable), factor))


def as_curve(value: Curve | Sum) -> Curve:
    """A sum becomes a curve of a subtotal: one that it already holds, or else itself."""
    if isinstance(value, Curve):
        return value
    for part in value.parts:
        if isinstance(curve := _as_curve_of(part.variable, value), Curve):
            return curve
    numbers = [number for part in value.parts for number in coefficients(part)]
    unit = Fraction(math.gcd(*(x.numerator for x in numbers)), math.lcm(*(x.denominator for x in numbers)) * _FINER)
    unit *= 1 if numbers[0] > 0 else -1
    parts = [scaled(part, 1 / unit) for part in value.parts]
    lowest = max(-END, math.floor(sum(map(least, parts))))
    return Curve(Subtotal(frozenset(parts), lowest), (END,), (Term(value.constant, unit),), value.slack)


def least(curve: Curve) -> Fraction:
    """A lower bound, exact for a curve whose pieces each run one way."""

    def bound(start: int, end: int, leaf: Term) -> Fraction:
        rates = [leaf.slope, *(height for _, height in leaf.stairs)]
        if min(rates) >= 0 or max(rates) <= 0:
            return min(terms.at(leaf, start), terms.at(leaf, end))
        return terms.band(leaf)[0] + min(terms.trend(leaf) * start, terms.trend(leaf) * end)

    return min(bound(start, end, terms.as_term(leaf)) for start, end, leaf in curve)


def floor(value: Form) -> Form:
    if not varies(value):
        return Fraction(math.floor(value)) if isinstance(value, Fraction) else value
    if value.slack:
        raise NoForm("rounding")
    return folded(as_curve(value).split(terms.floor))


def ceiling(value: Form) -> Form:
    return scaled(floor(scaled(value, -ONE)), -ONE)


def positive(value: Form) -> Form:
    """One where the value is above zero, and zero elsewhere."""
    if not varies(value):
        return (ONE if value > 0 else ZERO) if isinstance(value, Fraction) else value
    return folded(as_curve(value).split(terms.positive))


def _constants(leaf: terms.Linear, start: int, end: int) -> terms.Pieces:
    if not terms.as_term(leaf).slope:
        return terms.unstaired(leaf, start, end)
    if end - start > terms.MOST_JUMPS:
        raise NoForm("curve")
    return [(n, terms.at(leaf, n)) for n in range(start, end + 1)]


def stepwise(value: Curve | Sum) -> Curve:
    """The same value, with one piece for each constant that it takes."""
    curve = as_curve(value)
    if not any(isinstance(leaf, Term) for leaf in curve.leaves):
        return curve
    if curve.slack:
        raise NoForm("rounding")
    try:
        return curve.split(_constants)
    except NoForm:
        raise NoForm("curve") from None


def branch(value: Form, result: Callable[[Leaf], Form]) -> Form:
    """Applies any function to a value that takes only so many constants, and joins the results."""
    if not varies(value):
        return result(value)
    curve = stepwise(value)
    results = {key: result(key[1]) for key in dict.fromkeys((type(leaf), leaf) for leaf in curve.leaves)}
    return _joined(curve, [results[type(leaf), leaf] for leaf in curve.leaves])


def _joined(curve: Curve, results: list[Form]) -> Form:
    """One result for each piece. They may differ only by a function of the curve's own variable."""
    variable, slack, common = curve.variable, max(map(slack_of, results)), ZERO
    own = [_as_curve_of(variable, result) for result in results] if any(map(varies, results)) else results
    foreign = [result for result, mine in zip(results, own, strict=True) if mine is None and varies(result)]
    if foreign:
        common = total(part for part in parts_of(foreign[0]) if part.variable != variable)
        numeric = [varies(result) or is_linear(result) for result in results]
        rests = [subtract(result, common) if real else result for result, real in zip(results, numeric, strict=True)]
        own = [_as_curve_of(variable, rest) for rest in rests]
        if any(mine is None and real for mine, real in zip(own, numeric, strict=True)):
            raise NoForm("coupled")
    pieces: list[tuple[int, Leaf]] = []
    for (start, end, _), mine in zip(curve, own, strict=True):
        pieces += mine.within(start, end) if isinstance(mine, Curve) else [(end, mine)]
    joined = folded(Curve.of(variable, pieces))
    return with_slack(add(joined, common) if foreign else joined, slack)


def choose(test: Form, yes: Callable[[], Form], no: Callable[[], Form]) -> Form:
    """`test` is one or zero. Each side is worked out only if some usage reaches it."""
    if not (isinstance(test, Curve) and any(isinstance(leaf, Term) for leaf in test.leaves)):
        return branch(test, lambda leaf: leaf if not is_linear(leaf) else yes() if leaf else no())
    # A test that repeats, such as "is there a remainder?", has no last piece to branch on.
    one, other = (Fraction(side) if isinstance(side, bool) else side for side in (yes(), no()))
    try:
        return add(other, multiply(test, subtract(one, other)))
    except NoForm:
        return add(one, multiply(subtract(ONE, test), subtract(other, one)))


def larger(one: Form, other: Form) -> Form:
    return choose(positive(subtract(other, one)), lambda: other, lambda: one)


def smaller(one: Form, other: Form) -> Form:
    return choose(positive(subtract(one, other)), lambda: other, lambda: one)


def clamped(value: Form, minimum: Fraction | None, maximum: Fraction | None) -> Form:
    value = value if minimum is None else larger(value, minimum)
    return value if maximum is None else smaller(value, maximum)


def same(one: Form, other: Form) -> bool:
    """True only when both have the same value at every usage."""
    return bool(summed(one, scaled(other, -ONE)) == ZERO)
