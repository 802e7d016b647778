"""Operators, rounding and packages."""

import math
from collections.abc import Callable
from fractions import Fraction

from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.algebra import add, ceiling, choose, floor, positive, scaled, subtract
from aira_chat.pricing.forms.terms import ONE, ZERO, NoForm, Term
from aira_chat.pricing.formula.functions.table import Context, function, refusal
from aira_chat.pricing.formula.syntax import NEGATE, PERCENT
from aira_chat.pricing.formula.values import (
    BAD_NUMBER,
    DIVISION_BY_ZERO,
    RELATIONS,
    Array,
    Scalar,
    Value,
    bounded,
    compared,
    fixed,
    number_of,
    to_number,
    to_truth,
)

Rounding = Callable[[Scalar], Scalar]
_HALF = Fraction(1, 2)
_LONGEST = 4000  # bits in a coefficient

for _relation in RELATIONS:
    function(_relation)(lambda _, one, other, relation=_relation: compared(relation, one, other))


@function("+")
def _plus(_: Context, one: Scalar, other: Scalar) -> Scalar:
    return bounded(add(to_number(one), to_number(other)))


@function(NEGATE)
def _minus(_: Context, *sides: Scalar) -> Scalar:
    return bounded(subtract(to_number(sides[0]) if sides[1:] else ZERO, to_number(sides[-1])))


@function("*")
def times(_: Context, one: Scalar, other: Scalar) -> Scalar:
    product = algebra.multiply(to_number(one), to_number(other))
    for part in algebra.parts_of(product):
        if any(x.numerator.bit_length() + x.denominator.bit_length() > _LONGEST for x in algebra.coefficients(part)):
            raise NoForm("curve")
    return bounded(product)


@function("/")
def divided(context: Context, one: Scalar, other: Scalar) -> Scalar:
    return fixed([to_number(other)], lambda divisor: times(context, one, 1 / divisor if divisor else DIVISION_BY_ZERO))


@function(PERCENT)
def _percent(_: Context, value: Scalar) -> Scalar:
    return scaled(to_number(value), Fraction(1, 100))


@function("^")
@function("POWER POTENCIA")
def _power(_: Context, base: Scalar, exponent: Scalar) -> Scalar:
    def power(x: Fraction, y: Fraction) -> Scalar:
        if not x and y <= 0:
            return DIVISION_BY_ZERO if y else BAD_NUMBER
        exact = x and y.denominator == 1 and abs(y) <= 400
        return bounded(x ** int(y)) if exact else _real(math.pow, x, y)

    return to_number(base) if exponent == ONE else fixed([to_number(base), to_number(exponent)], power)


def _real(work: Callable[..., float], *arguments: Fraction) -> Scalar:
    try:
        return number_of(work(*arguments))
    except (ArithmeticError, ValueError):
        return BAD_NUMBER


def _curved(names: str, work: Callable[[Fraction], float]) -> None:
    function(names)(lambda _, value: fixed([to_number(value)], lambda x: _real(work, x)))


_curved("SQRT RAIZ", math.sqrt)
_curved("EXP", math.exp)
_curved("LN", math.log)
_curved("LOG10", math.log10)


@function("LOG")
def _log(_: Context, value: Scalar, base: Scalar = Fraction(10)) -> Scalar:
    return fixed([to_number(value), to_number(base)], lambda x, b: _real(math.log, x, b))


@function("ABS")
def _abs(_: Context, value: Scalar) -> Scalar:
    return algebra.larger(to_number(value), scaled(to_number(value), -ONE))


@function("SIGN SINAL")
def _sign(_: Context, value: Scalar) -> Scalar:
    return subtract(positive(to_number(value)), positive(scaled(to_number(value), -ONE)))


@function("GESTEP DEGRAU")
def _at_least(_: Context, value: Scalar, step: Scalar = ZERO) -> Scalar:
    return to_number(compared(">=", to_number(value), to_number(step)))


def _nearest(value: Scalar) -> Scalar:
    return floor(add(value, _HALF))


def _mirrored(rounding: Rounding) -> Rounding:
    """Rounds a negative number as its opposite would be."""

    def mirrored(value: Scalar) -> Scalar:
        opposite = scaled(value, -ONE)
        return choose(positive(opposite), lambda: scaled(rounding(opposite), -ONE), lambda: rounding(value))

    return mirrored


_HALF_AWAY, _AWAY, _TOWARD_ZERO = _mirrored(_nearest), _mirrored(ceiling), _mirrored(floor)


def _to_multiple(context: Context, value: Scalar, unit: Scalar, rounding: Rounding) -> Scalar:
    number = to_number(value)

    def rounded(size: Fraction) -> Scalar:
        if not size:
            return scaled(number, ZERO)
        parts = algebra.parts_of(number)
        if abs(size) <= context.smooth and (parts[1:] or any(isinstance(x, Term) for p in parts for x in p.leaves)):
            return _smoothed(context, number, abs(size), abs(size) / (2 if rounding is _HALF_AWAY else 1))
        return scaled(rounding(scaled(number, 1 / size)), size)

    return fixed([to_number(unit)], rounded)


def _smoothed(context: Context, number: algebra.Form, size: Fraction, error: Fraction) -> Scalar:
    amounts = [
        getattr(number, "constant", ZERO),
        *(x for p in algebra.parts_of(number) for x in algebra.coefficients(p)),
    ]
    if not number.slack and not any(amount % size for amount in amounts):
        return number
    context.notes.roundings += 1
    return algebra.with_slack(number, number.slack + error)


def _to_digits(names: str, rounding: Rounding) -> None:
    @function(names)
    def work(context: Context, value: Scalar, digits: Scalar = ZERO) -> Scalar:
        unit = fixed([to_number(digits)], lambda places: Fraction(10) ** -max(-30, min(30, int(places))))
        return _to_multiple(context, value, unit, rounding)


_to_digits("ROUND ARRED", _HALF_AWAY)
_to_digits("ROUNDUP ARREDONDAR.PARA.CIMA", _AWAY)
_to_digits("ROUNDDOWN ARREDONDAR.PARA.BAIXO", _TOWARD_ZERO)
_to_digits("TRUNC TRUNCAR", _TOWARD_ZERO)


def _to_significance(names: str, rounding: Rounding, with_mode: Rounding) -> None:
    @function(names, whole=[1])  # so that a size left out can be told from a blank cell
    def work(context: Context, value: Scalar, size: Value = ONE, mode: Scalar = ZERO) -> Scalar:
        if isinstance(given := context.read(size), Array):
            return context.spread([given], lambda each: work(context, value, to_number(each), mode))
        unit = ONE if size is None else _abs(context, given)
        return fixed(
            [to_number(mode)], lambda away: _to_multiple(context, value, unit, with_mode if away else rounding)
        )


_to_significance("CEILING.MATH TETO.MAT CEILING.PRECISE TETO.PRECISO ISO.CEILING ISO.TETO", ceiling, _AWAY)
_to_significance("FLOOR.MATH ARREDMULTB.MAT FLOOR.PRECISE ARREDMULTB.PRECISO", floor, _TOWARD_ZERO)


def _to_size(names: str, rounding: Rounding) -> None:
    """Excel and LibreOffice disagree on a size below zero, and on FLOOR to a size of zero."""

    @function(names)
    def work(context: Context, value: Scalar, size: Scalar = ONE) -> Scalar:
        def rounded(unit: Fraction) -> Scalar:
            if unit < 0 or (not unit and rounding is floor):
                raise refusal(context, names.split()[0])
            result = _to_multiple(context, value, unit, rounding)
            is_below = positive(scaled(to_number(value), -unit)) if rounding is _HALF_AWAY else ZERO
            return choose(is_below, lambda: BAD_NUMBER, lambda: result)

        return fixed([to_number(size)], rounded)


_to_size("CEILING TETO", ceiling)
_to_size("FLOOR ARREDMULTB", floor)
_to_size("MROUND MARRED", _HALF_AWAY)


@function("INT")
def _int(context: Context, value: Scalar) -> Scalar:
    return _to_multiple(context, value, ONE, floor)


@function("EVEN PAR")
def _even(context: Context, value: Scalar) -> Scalar:
    return _to_multiple(context, value, Fraction(2), _AWAY)


@function("ODD IMPAR")
def _odd(_: Context, value: Scalar) -> Scalar:
    return _mirrored(lambda x: add(scaled(ceiling(scaled(add(x, -ONE), _HALF)), 1 / _HALF), ONE))(to_number(value))


@function("QUOTIENT QUOCIENTE")
def _quotient(context: Context, one: Scalar, other: Scalar) -> Scalar:
    return _TOWARD_ZERO(divided(context, one, other))


@function("MOD RESTO")
def _mod(context: Context, one: Scalar, other: Scalar) -> Scalar:
    return subtract(to_number(one), times(context, other, floor(divided(context, one, other))))


@function("ISODD EIMPAR")
def _is_odd(context: Context, value: Scalar) -> Scalar:
    return to_truth(_mod(context, _TOWARD_ZERO(to_number(value)), Fraction(2)))


@function("ISEVEN EPAR")
def _is_even(context: Context, value: Scalar) -> Scalar:
    return to_truth(subtract(ONE, to_number(_is_odd(context, value))))


@function("PMT PGTO")
def _instalment(
    _: Context, rate: Scalar, count: Scalar, now: Scalar, end: Scalar = ZERO, early: Scalar = ZERO
) -> Scalar:
    def instalment(r: Fraction, n: Fraction, present: Fraction, future: Fraction, in_advance: Fraction) -> float:
        if not r:
            return float(-(present + future) / n)
        growth = math.pow(1 + r, n)
        return float(-(present * growth + future) * r / ((1 + r * bool(in_advance)) * (growth - 1)))

    return fixed([*map(to_number, (rate, count, now, end, early))], lambda *given: _real(instalment, *given))
