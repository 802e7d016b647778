"""The functions that take a criterion, such as ">=10" or "Pro*"."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from functools import partial

from aira_chat.pricing.budget import spend
from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.algebra import choose
from aira_chat.pricing.forms.terms import ONE, ZERO, NoForm
from aira_chat.pricing.formula.functions.lookups import LIKE, matches
from aira_chat.pricing.formula.functions.references import grid_of
from aira_chat.pricing.formula.functions.table import EVERY, Context, function, refusal
from aira_chat.pricing.formula.values import (
    BAD_VALUE,
    RELATIONS,
    TRUTHS,
    Array,
    Error,
    Joined,
    Range,
    Scalar,
    Value,
    cases,
    is_number,
    may_be_a_number,
    number_in,
    serial,
    to_text,
)


def _number_in(text: str) -> Scalar:
    """As a criterion reads it, where a dot is the decimal mark; an error when it is no plain number or ISO date."""
    with suppress(ValueError):
        return serial(datetime.strptime(text, "%Y-%m-%d"))
    return Fraction(text[:30]) if text.replace(".", "", 1).isdecimal() else number_in(text)


def _meets(item: Scalar, criterion: Scalar) -> Scalar:
    if type(criterion) is Error or (isinstance(criterion, str) and criterion.lstrip("<=>").startswith("#")):
        raise NoForm("criterion")
    sign, key = "", ZERO if criterion is None else criterion
    if isinstance(criterion, str | Joined):
        text = criterion.prefix if isinstance(criterion, Joined) else criterion
        sign = next((sign for sign in RELATIONS if text.startswith(sign)), "")
        key = text.removeprefix(sign)
        if isinstance(criterion, Joined):
            key = to_text(criterion) if key else criterion.number
    if key == "":  # "=" and "<>" ask for a cell with nothing in it, and "" takes an empty text as well
        if sign not in ("", "=", "<>"):
            raise NoForm("criterion")
        return cases(item, lambda x: Fraction((x is None or (x == "" and not sign)) != (sign == "<>")))
    return cases(item, partial(_compared, sign or "=", key))


def _compared(relation: str, written: Scalar, item: Scalar) -> Scalar:
    """A code such as "001" is both text and a number. Where spreadsheets differ on it, nothing is guessed."""
    key = TRUTHS.get(written.upper(), _number_in(written)) if isinstance(written, str) else written
    is_equality = relation in ("=", "<>")
    if type(key) is Error:
        key = written
        if may_be_a_number(key) and (is_number(item) or not is_equality):  # a date, in one country's order or another's
            raise NoForm("criterion")
    elif isinstance(item, str) and is_equality and _may_equal(item, key):
        if relation == "<>" or item != written:
            raise NoForm("criterion")
        return ONE
    if relation == "<>":
        return algebra.subtract(ONE, matches(LIKE, item, key))
    return matches(LIKE if is_equality else relation, item, key)


def _may_equal(text: str, key: Scalar) -> bool:
    number = _number_in(text)
    return is_number(key) and (may_be_a_number(text) if type(number) is Error else algebra.varies(key) or number == key)


def _selected(context: Context, source: Value, conditions: Sequence[Value], *, counts: bool = False) -> Value:
    """The items of `source` whose rows meet every criterion, and blanks in place of the others."""
    if not conditions or len(conditions) % 2:
        raise refusal(context, "SUMIFS/COUNTIFS")
    if len({grid_of(context, cells).shape for cells in (source, *conditions[::2])}) > 1:
        return BAD_VALUE
    items = [ONE if counts else item for item in context.array(source)]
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
        if isinstance(source, Range) and isinstance(cells, Range):
            source = source.part(0, 0, *cells.shape)
        return with_criteria(context, cells if source is None else source, cells, criterion)

    if single:
        function(single, whole=[0, 2])(with_criterion)


_conditional("SUM", "SUMIF SOMASE", "SUMIFS SOMASES")
_conditional("AVERAGE", "AVERAGEIF MEDIASE", "AVERAGEIFS MEDIASES")
_conditional("MAX", "", "MAXIFS MAXIMOSES")
_conditional("MIN", "", "MINIFS MINIMOSES")


@function("COUNTIFS CONT.SES COUNTIF CONT.SE", whole=EVERY[::2])
def _count_ifs(context: Context, cells: Value, *conditions: Value) -> Scalar:
    is_cut = isinstance(cells, Range) and context.book.used(cells) != cells
    if is_cut and all(cases(criterion, partial(_meets, None)) != ZERO for criterion in conditions[::2]):
        raise refusal(context, "COUNTIF")  # it would count the blanks down to the sheet's last row
    return context.call("SUM", [_selected(context, cells, [cells, *conditions], counts=True)])
