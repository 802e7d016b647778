"""Sums, extremes and counts over many values, with or without criteria."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise

from aira_chat.pricing.budget import spend
from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.algebra import choose, in_pairs, larger, smaller, total, varies
from aira_chat.pricing.forms.curves import is_linear
from aira_chat.pricing.forms.terms import ONE, ZERO
from aira_chat.pricing.formula.book import Refusal
from aira_chat.pricing.formula.functions.arithmetic import divided, times
from aira_chat.pricing.formula.functions.lookups import matches
from aira_chat.pricing.formula.functions.table import EVERY, FUNCTIONS, Context, function
from aira_chat.pricing.formula.values import (
    BAD_NUMBER,
    BAD_VALUE,
    RELATIONS,
    Array,
    Error,
    Joined,
    Range,
    Scalar,
    Value,
    cases,
    each,
    fixed,
    is_number,
    number_in,
    to_number,
    to_text,
    together,
)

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
    return reduce(partial(times, context), _numbers(context, arguments, ONE), ONE)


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
            return _in_order(
                context, [source], lambda xs: xs[::direction][int(k) - 1] if 1 <= k <= len(xs) else BAD_NUMBER
            )

        return fixed([to_number(rank)], nth)


_ranked("SMALL MENOR", 1)
_ranked("LARGE MAIOR", -1)


def _counter(names: str, counts: Callable[[Scalar], bool]) -> None:
    @function(names, whole=EVERY)
    def work(context: Context, *arguments: Value) -> Scalar:
        items = (item for argument in arguments for item in context.array(argument))
        return total(cases(item, lambda value: Fraction(counts(value))) for item in items)


_counter("COUNT CONT.NUM", is_number)
_counter("COUNTA CONT.VALORES", lambda value: value is not None)
_counter("COUNTBLANK CONTAR.VAZIO", lambda value: value is None or value == "")


@function("FREQUENCY FREQUENCIA", whole=EVERY, tables=[1])
def _frequency(context: Context, data: Value, bins: Value) -> Value:
    numbers, bounds = _numbers(context, [data]), _numbers(context, [context.array(bins)])
    if not all(isinstance(bound, Fraction) for bound in bounds) or bounds != sorted(bounds):
        raise Refusal("formula.arguments", context.at, name="FREQUENCY")
    spend(len(numbers) * len(bounds))
    up_to = [ZERO, *(total(matches("<=", n, bound) for n in numbers) for bound in bounds), Fraction(len(numbers))]
    return Array([[algebra.subtract(more, fewer)] for fewer, more in pairwise(up_to)])


@function("AVERAGE MEDIA", whole=EVERY)
def _average(context: Context, *arguments: Value) -> Scalar:
    return divided(context, _sum(context, *arguments), context.call("COUNT", arguments))


def _by_code(context: Context, code: Scalar, arguments: Sequence[Value]) -> Value:
    name = _BY_CODE.get(int(code) % 100) if isinstance(code, Fraction) else None
    if name is None or not FUNCTIONS[name].takes(len(arguments)):
        raise Refusal("formula.arguments", context.at, name="SUBTOTAL/AGGREGATE")
    return context.call(name, arguments)


@function("SUBTOTAL", whole=EVERY[1:])
def _subtotal(context: Context, code: Scalar, *arguments: Value) -> Value:
    """Other subtotals in the range are left out."""

    def own(cells: Range) -> Array:
        rows = context.book.rows(cells)
        return Array(
            [
                [None if "SUBTOTAL(" in (context.book.cell(at).formula or "") else context.cell(at) for at in row]
                for row in rows
            ]
        )

    return _by_code(
        context, code, [own(argument) if isinstance(argument, Range) else argument for argument in arguments]
    )


@function("AGGREGATE AGREGAR", whole=EVERY[2:])
def _aggregate(context: Context, code: Scalar, options: Scalar, source: Value, *others: Value) -> Value:
    if options in (2, 3, 6, 7):  # these skip errors
        rows = context.array(source).rows
        source = Array([[each(x, lambda leaf: None if isinstance(leaf, Error) else leaf) for x in row] for row in rows])
    return _by_code(context, code, [source, *others])


def _meets(item: Scalar, criterion: Scalar) -> Scalar:
    relation, key = "=", ZERO if criterion is None else criterion
    if isinstance(criterion, str | Joined):
        text = criterion.prefix if isinstance(criterion, Joined) else criterion
        sign = next((sign for sign in RELATIONS if text.startswith(sign)), "")
        relation, key = sign or "=", text.removeprefix(sign)
        if isinstance(criterion, Joined):
            key = to_text(criterion) if key else criterion.number
        elif key.replace(".", "", 1).isdecimal():
            key = Fraction(key[:30])
        elif not isinstance(number_in(key), Error):
            key = number_in(key)
    if key == "":
        return cases(item, lambda value: Fraction((value is None or value == "") == (relation == "=")))
    return algebra.subtract(ONE, matches("=", item, key)) if relation == "<>" else matches(relation, item, key)


def _selected(context: Context, source: Value, conditions: Sequence[Value]) -> Value:
    """The items of `source` whose rows meet every criterion, and blanks in place of the others."""
    if not conditions or len(conditions) % 2:
        return BAD_VALUE
    if isinstance(source, Range) and isinstance(conditions[0], Range):
        source = source.part(0, 0, *conditions[0].shape)
    items = list(context.array(source))
    for cells, criterion in zip(conditions[::2], conditions[1::2], strict=True):
        spend(len(items))
        tests = [cases(criterion, partial(_meets, item)) for item in context.array(cells)]
        items = [choose(test, lambda item=item: item, lambda: None) for test, item in zip(tests, items, strict=False)]  # type: ignore[misc]
    return Array([items])


def _conditional(name: str, single: str, several: str) -> None:
    @function(several, whole=[0, *EVERY[1::2]])
    def with_criteria(context: Context, source: Value, *conditions: Value) -> Value:
        return context.call(name, [_selected(context, source, conditions)])

    def with_criterion(context: Context, cells: Value, criterion: Scalar, source: Value = None) -> Value:
        return with_criteria(context, cells if source is None else source, cells, criterion)

    if single:
        function(single, whole=[0, 2])(with_criterion)


_conditional("SUM", "SUMIF SOMASE", "SUMIFS SOMASES")
_conditional("AVERAGE", "AVERAGEIF MEDIASE", "AVERAGEIFS MEDIASES")
_conditional("MAX", "", "MAXIFS MAXIMOSES")
_conditional("MIN", "", "MINIFS MINIMOSES")


@function("COUNTIFS CONT.SES COUNTIF CONT.SE", whole=EVERY[::2])
def _count_ifs(context: Context, cells: Value, *conditions: Value) -> Scalar:
    ones = Array([[ONE for _ in context.array(cells)]])
    return _sum(context, _selected(context, ones, [cells, *conditions]))
