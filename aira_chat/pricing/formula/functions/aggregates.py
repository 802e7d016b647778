"""Sums, extremes and counts over many values."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise

from aira_chat.pricing.budget import spend
from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.algebra import in_pairs, larger, smaller, total, varies
from aira_chat.pricing.forms.curves import is_linear
from aira_chat.pricing.forms.terms import ONE, ZERO
from aira_chat.pricing.formula.functions.arithmetic import divided, times
from aira_chat.pricing.formula.functions.lookups import matches
from aira_chat.pricing.formula.functions.table import EVERY, FUNCTIONS, Context, function, refusal
from aira_chat.pricing.formula.values import (
    BAD_NUMBER,
    BAD_VALUE,
    Address,
    Array,
    Error,
    Range,
    Scalar,
    Value,
    cases,
    each,
    fixed,
    is_number,
    to_number,
    together,
)

_SUBTOTAL = re.compile(r"\b(?:SUBTOTAL|AGGREGATE)\(", re.IGNORECASE)
_BY_CODE = {1: "AVERAGE", 2: "COUNT", 3: "COUNTA", 4: "MAX", 5: "MIN", 6: "PRODUCT", 9: "SUM", 14: "LARGE", 15: "SMALL"}


def _numbers(context: Context, arguments: Sequence[Value], otherwise: Scalar = None) -> list[Scalar]:
    """In a range or an array only numbers count, and the rest become `otherwise`; a lone value is coerced."""
    found: list[Scalar] = []
    for argument in arguments:
        if isinstance(argument, Range | Array):
            found += (
                each(x, lambda leaf: leaf if isinstance(leaf, Error) else otherwise) for x in context.array(argument)
            )
        else:
            found.append(to_number(argument))
    spend(len(found) // 2)
    return [number for number in found if number is not None]


@function("SUM SOMA", whole=EVERY)
def _sum(context: Context, *arguments: Value) -> Scalar:
    return total(_numbers(context, arguments, ZERO))


@function("PRODUCT MULT", whole=EVERY)
def _product(context: Context, *arguments: Value) -> Scalar:
    product = reduce(partial(times, context), _numbers(context, arguments, ONE), ONE)
    count = context.call("COUNT", arguments)
    return times(context, product, algebra.positive(count))  # the product of no numbers is zero


@function("SUMPRODUCT SOMARPRODUTO", whole=EVERY)
def _sumproduct(context: Context, *arguments: Value) -> Scalar:
    arrays = [context.array(argument) for argument in arguments]
    if len({array.shape for array in arrays}) != 1:
        return BAD_VALUE
    factors = zip(*(_numbers(context, [array], ZERO) for array in arrays), strict=True)
    return total(reduce(partial(times, context), row) for row in factors)


@function("MMULT MATRIZ.MULT", whole=EVERY)
def _mmult(context: Context, one: Value, other: Value) -> Value:
    rows, columns = context.array(one).rows, list(zip(*context.array(other).rows, strict=True))
    if len(rows[0]) != len(columns[0]) or not all(is_number(item) for line in (*rows, *columns) for item in line):
        return BAD_VALUE
    return Array([[_sumproduct(context, Array([row]), Array([column])) for column in columns] for row in rows])


def _extreme(names: str, pick: Callable[[Scalar, Scalar], Scalar]) -> None:
    def better(one: Scalar, other: Scalar) -> Scalar:
        return cases(one, lambda a: cases(other, lambda b: b if a is None else a if b is None else pick(a, b)))

    @function(names, whole=EVERY)
    def work(context: Context, *arguments: Value) -> Scalar:
        return to_number(in_pairs(_noting_bounds(context, _numbers(context, arguments)), better, None))


_extreme("MAX MAXIMO", larger)
_extreme("MIN MINIMO", smaller)


def _noting_bounds(context: Context, numbers: list[Scalar]) -> list[Scalar]:
    if any(map(varies, numbers)):
        context.notes.bounds |= {number for number in numbers if isinstance(number, Fraction)}
    return numbers


def _in_order(context: Context, arguments: Sequence[Value], pick: Callable[[list[Scalar]], Scalar]) -> Scalar:
    """Gives `pick` the numbers from least to greatest."""

    def picked(numbers: Sequence[Scalar]) -> Scalar:
        if error := next((number for number in numbers if isinstance(number, Error)), None):
            return error
        ordered: list[Scalar] = sorted(number for number in numbers if isinstance(number, Fraction))
        for number in filter(varies, numbers):
            spend(20 * len(ordered))
            capped = [*(smaller(item, number) for item in ordered), number]
            ordered = [capped[0], *map(larger, ordered, capped[1:])]
        return pick(ordered) if ordered else BAD_NUMBER

    numbers = _noting_bounds(context, _numbers(context, arguments))
    leaves = [leaf for number in numbers for part in algebra.parts_of(number) for leaf in part.leaves]
    return together(numbers, picked) if None in leaves or not any(map(is_linear, leaves)) else picked(numbers)


@function("MEDIAN MED", whole=EVERY)
def _median(context: Context, *arguments: Value) -> Scalar:
    def middle(ordered: list[Scalar]) -> Scalar:
        half, odd = divmod(len(ordered), 2)
        return ordered[half] if odd else algebra.scaled(total(ordered[half - 1 : half + 1]), Fraction(1, 2))

    return _in_order(context, arguments, middle)


def _ranked(names: str, direction: int) -> None:
    @function(names, whole=[0])
    def work(context: Context, source: Value, rank: Scalar) -> Scalar:
        def nth(k: Fraction) -> Scalar:
            if k.denominator > 1:
                raise refusal(context, names.split()[0])
            return _in_order(
                context, [source], lambda xs: xs[::direction][int(k) - 1] if 1 <= k <= len(xs) else BAD_NUMBER
            )

        return fixed([to_number(rank)], nth)


_ranked("SMALL MENOR", 1)
_ranked("LARGE MAIOR", -1)


def _counter(names: str, counts: Callable[[Scalar], bool], typed: Callable[[Scalar], Scalar] = lambda x: x) -> None:
    """`typed` turns a value that is given by itself, not in a range, into what is counted."""

    @function(names, whole=EVERY)
    def work(context: Context, *arguments: Value) -> Scalar:
        given = (each if isinstance(each, Range | Array) else typed(each) for each in arguments)
        items = (item for argument in given for item in context.array(argument))
        return total(cases(item, lambda value: Fraction(counts(value))) for item in items)


_counter("COUNT CONT.NUM", is_number, typed=to_number)
_counter("COUNTA CONT.VALORES", lambda value: value is not None)
_counter("COUNTBLANK CONTAR.VAZIO", lambda value: value is None or value == "")


@function("FREQUENCY FREQUENCIA", whole=EVERY, tables=[1])
def _frequency(context: Context, data: Value, bins: Value) -> Value:
    numbers, bounds = _numbers(context, [data]), _numbers(context, [context.array(bins)])
    if not all(isinstance(bound, Fraction) for bound in bounds) or bounds != sorted(bounds):
        raise refusal(context, "FREQUENCY")
    spend(len(numbers) * len(bounds))
    up_to = [ZERO, *(total(matches("<=", n, bound) for n in numbers) for bound in bounds), Fraction(len(numbers))]
    return Array([[algebra.subtract(more, fewer)] for fewer, more in pairwise(up_to)])


@function("AVERAGE MEDIA", whole=EVERY)
def _average(context: Context, *arguments: Value) -> Scalar:
    return divided(context, _sum(context, *arguments), context.call("COUNT", arguments))


def _by_code(context: Context, code: Scalar, arguments: Sequence[Value]) -> Value:
    name = _BY_CODE.get(int(code) % 100) if isinstance(code, Fraction) else None
    if name is None or not FUNCTIONS[name].takes(len(arguments)):
        raise refusal(context, "SUBTOTAL/AGGREGATE")
    return context.call(name, arguments)


def _showing(context: Context, source: Value, *, skips_subtotals: bool, skips_hidden: bool | None) -> Value:
    """`skips_hidden` is None for a sum that leaves out the rows that a filter hides, but not those hidden by hand."""
    if not isinstance(source, Range):
        return source
    sheet = context.book.sheets[source.sheet]

    def item(at: Address) -> Scalar:
        if at.row in sheet.hidden_rows and (skips_hidden or (skips_hidden is None and sheet.filtered)):
            if skips_hidden is None and not any(top < at.row <= bottom for top, _, bottom, _ in sheet.filtered):
                raise refusal(context, "SUBTOTAL/AGGREGATE")
            return None
        is_a_subtotal = _SUBTOTAL.search(context.book.cell(at).formula or "")
        return None if skips_subtotals and is_a_subtotal else context.cell(at)

    return Array([[item(at) for at in row] for row in context.book.rows(source)])


@function("SUBTOTAL", whole=EVERY[1:])
def _subtotal(context: Context, code: Scalar, *arguments: Value) -> Value:
    if not isinstance(code, Fraction) or int(code) % 100 > 11 or code > 111:
        raise refusal(context, "SUBTOTAL")
    hidden = True if code > 100 else None
    return _by_code(
        context, code, [_showing(context, each, skips_subtotals=True, skips_hidden=hidden) for each in arguments]
    )


@function("AGGREGATE AGREGAR", whole=EVERY[2:])
def _aggregate(context: Context, code: Scalar, options: Scalar, *arguments: Value) -> Value:
    """The options are bits: 1 skips hidden rows, 2 skips errors, and 4 keeps other subtotals."""
    if not isinstance(code, Fraction) or code > 19 or (options := to_number(options)) not in range(8):
        raise refusal(context, "AGGREGATE")
    bits, count = int(options), 1 if code >= 14 else len(arguments)
    # Told to keep hidden rows, Excel keeps the filtered ones too, and LibreOffice does not.
    sheets = [context.book.sheets[each.sheet] for each in arguments if isinstance(each, Range)]
    if not bits & 1 and any(sheet.filtered and sheet.hidden_rows for sheet in sheets):
        raise refusal(context, "AGGREGATE")

    def kept(source: Value) -> Array:
        rows = context.array(_showing(context, source, skips_subtotals=not bits & 4, skips_hidden=bool(bits & 1))).rows
        return Array(
            [[each(x, lambda leaf: None if bits & 2 and type(leaf) is Error else leaf) for x in row] for row in rows]
        )

    return _by_code(context, code, [*map(kept, arguments[:count]), *arguments[count:]])
