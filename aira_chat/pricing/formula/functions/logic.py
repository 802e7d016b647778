"""Tests and branches."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.algebra import choose, varies
from aira_chat.pricing.forms.curves import Curve
from aira_chat.pricing.forms.terms import ONE, ZERO
from aira_chat.pricing.formula.functions.references import position_in
from aira_chat.pricing.formula.functions.table import EVERY, Context, function, refusal
from aira_chat.pricing.formula.functions.text import as_a_test
from aira_chat.pricing.formula.syntax import Constant, Name, Node
from aira_chat.pricing.formula.values import (
    BAD_VALUE,
    NOT_FOUND,
    Array,
    Error,
    Range,
    Scalar,
    Value,
    cases,
    each,
    is_number,
    kind_of,
    to_number,
    to_test,
    to_truth,
)

Later = Callable[[], Value]


def _later(context: Context, node: Node) -> Later:
    """A branch's value, worked out on demand. One cell is read at once; a range stays one, for a lookup to use."""

    def value() -> Value:
        result = ZERO if node == Constant(None) else context.evaluate(node)
        return context.read(result) if isinstance(result, Range) and result.shape == (1, 1) else result

    return value


def _branch(context: Context, condition: Value, yes: Later, no: Later) -> Value:
    condition = context.read(condition)
    if isinstance(condition, Array):
        return context.spread([condition, yes(), no()], lambda c, y, n: choose(to_test(c), lambda: y, lambda: n))
    test, outer = to_test(condition), context.reached
    if not _is_switch(test):
        return choose(test, yes, no)
    before = outer if isinstance(outer, Curve) and outer.variable == test.variable else ONE

    def within(side: Curve, later: Later) -> Value:
        context.reached = algebra.multiply(before, side) if outer != ZERO else ZERO
        value = later()
        if side is test and context.reached == ZERO and outer != ZERO:
            context.notes.dead_tests.append((context.at, test, value))
        context.reached = outer
        return value

    return choose(test, lambda: within(test, yes), lambda: within(algebra.subtract(ONE, test), no))


def _is_switch(test: Scalar) -> bool:
    return isinstance(test, Curve) and all(type(leaf) is Fraction for leaf in test.leaves)


@function("IF SE", lazy=True)
def _if(context: Context, condition: Node, yes: Node, no: Node = Constant(False)) -> Value:  # noqa: B008
    return _branch(context, context.evaluate(as_a_test(condition)), _later(context, yes), _later(context, no))


def _first_true(context: Context, pairs: Sequence[Node], test: Callable[[Value], Value]) -> Value:
    if len(pairs) < 2:
        return _later(context, pairs[0])() if pairs else NOT_FOUND
    condition = test(context.evaluate(pairs[0]))
    return _branch(context, condition, _later(context, pairs[1]), lambda: _first_true(context, pairs[2:], test))


@function("IFS SES", lazy=True)
def _ifs(context: Context, *pairs: Node) -> Value:
    if len(pairs) % 2:
        raise refusal(context, "IFS")
    return _first_true(context, pairs, lambda condition: condition)


@function("SWITCH PARAMETRO", lazy=True)
def _switch(context: Context, subject: Node, *pairs: Node) -> Value:
    value = context.evaluate(subject)
    return _first_true(context, pairs, lambda candidate: context.call("=", [value, candidate]))


@function("CHOOSE ESCOLHER", lazy=True)
def _choose(context: Context, index: Node, *options: Node) -> Value:
    def option(position: int) -> Value:
        return _later(context, options[position - 1])() if 1 <= position <= len(options) else BAD_VALUE

    chosen = context.read(context.evaluate(index))
    if not isinstance(chosen, Array):
        return position_in(chosen, len(options), option)
    every = [BAD_VALUE, *map(option, range(1, len(options) + 2))]
    return context.spread(
        [chosen, *every], lambda at, *values: position_in(at, len(options), lambda n: values[max(n, 0)])
    )


def _rescue(names: str, caught: Callable[[Error], bool]) -> None:
    @function(names, lazy=True)
    def work(context: Context, attempt: Node, otherwise: Node) -> Value:
        def rescued(value: Scalar) -> Value:
            return _later(context, otherwise)() if isinstance(value, Error) and caught(value) else value

        return context.spread([context.evaluate(attempt)], lambda value: cases(value, rescued))


_rescue("IFERROR SEERRO", lambda _: True)
_rescue("IFNA SENAODISP SE.NAO.DISP", lambda error: error == NOT_FOUND)


@function("LET", lazy=True)
def _let(context: Context, *parts: Node) -> Value:
    if len(parts) % 2 == 0 or not all(isinstance(name, Name) for name in parts[:-1:2]):
        raise refusal(context, "LET")
    outer = context.variables
    for name, definition in zip(parts[:-1:2], parts[1::2], strict=True):
        context.variables = context.variables | {name.text.casefold(): context.evaluate(definition)}  # type: ignore[union-attr]
    value = context.evaluate(parts[-1])
    context.variables = outer
    return value


def _count_true(context: Context, arguments: Sequence[Value], *, opposite: bool = False) -> Scalar:
    """Text and blanks count as neither true nor false."""

    def test(item: Scalar) -> Scalar:
        value = to_test(each(item, lambda leaf: opposite if kind_of(leaf) == 2 or leaf is None else leaf))
        return algebra.subtract(ONE, value) if opposite else value

    if any(kind_of(argument) == 2 for argument in arguments):
        raise refusal(context, "AND/OR")
    items = [item for argument in arguments for item in context.array(argument)]
    return BAD_VALUE if all(kind_of(item) == 2 or item is None for item in items) else algebra.total(map(test, items))


@function("AND E", whole=EVERY)
def _and(context: Context, *conditions: Value) -> Scalar:
    return to_truth(algebra.subtract(ONE, algebra.positive(_count_true(context, conditions, opposite=True))))


@function("OR OU", whole=EVERY)
def _or(context: Context, *conditions: Value) -> Scalar:
    return to_truth(algebra.positive(_count_true(context, conditions)))


@function("XOR OUEXCL", whole=EVERY)
def _xor(context: Context, *conditions: Value) -> Value:
    return context.call("ISODD", [_count_true(context, conditions)])


@function("NOT NAO")
def _not(_: Context, condition: Scalar) -> Scalar:
    return to_truth(algebra.subtract(ONE, to_test(condition)))


@function("N")
def _n(_: Context, value: Scalar) -> Scalar:
    return to_number(each(value, lambda leaf: ZERO if kind_of(leaf) == 2 else leaf))


def _check(names: str, holds: Callable[[Scalar], bool]) -> None:
    function(names)(lambda _, value: cases(value, holds))


_check("ISNUMBER ENUM", is_number)
_check("ISTEXT ETEXTO", lambda value: kind_of(value) == 2)
_check("ISNONTEXT E.NAO.TEXTO", lambda value: kind_of(value) != 2)
_check("ISLOGICAL ELOGICO", lambda value: kind_of(value) == 3)
_check("ISBLANK ECEL.VAZIA", lambda value: value is None)
_check("ISERROR EERROS", lambda value: isinstance(value, Error))
_check("ISERR EERRO", lambda value: isinstance(value, Error) and value != NOT_FOUND)
_check("ISNA E.NAO.DISP", lambda value: not varies(value) and value == NOT_FOUND)

function("TRUE VERDADEIRO")(lambda _: True)
function("FALSE FALSO")(lambda _: False)
function("NA NAO.DISP")(lambda _: NOT_FOUND)
