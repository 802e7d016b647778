"""Prices that are kept out of the draft until the operator restates them, so that going on never bills them."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import TypeVar

from aira_chat.readers.prices.notes import Notes
from aira_chat.readers.prices.statements import PRICED, Statement, of_kind
from aira_chat.readers.prices.tokens import tags_of
from aira_chat.schemas.fields import MONTHS

Read = TypeVar("Read")
_CONDITIONS = {"if", "only", "qualifier", "alarm.doubt"}
_SCALES = {"apiece", "each", "period", "opening", "duration", "once", "alarm.price"}  # what an amount is for
_UNIT_TAGS = {"currency": ("money", "currency"), "interval": ("period", "fee")}
WITH_UNITS = (*PRICED, "allowance", "least", "cue")


def read_without_doubts(
    statements: Sequence[Statement], read: Callable[[list[Statement]], tuple[Read, Notes]], *, is_whole_rule: bool
) -> tuple[Read, Notes]:
    """Reads the statements, and reads them again for as long as a value in the result is one that it doubts."""
    reasons = _left_out(statements, is_whole_rule)
    while True:
        # The question on a statement that is left out covers the words in it that were not understood.
        asked = {token for statement in reasons for token in statement.tokens}
        rest = [each for each in statements if each.kind != "leftover" or each.left_out or set(each.tokens) - asked]
        statements = [each.as_left_out(reasons[each]) if each in reasons else each for each in rest]
        result, notes = read(statements)
        doubted = notes.placed.intersection(notes.doubted, statements)
        if not (reasons := {each: notes.doubted[each] for each in doubted}):
            return result, notes


def units_in(statement: Statement, field: str) -> list[str]:
    """The currencies or the periods that it names."""
    return [
        token.note for token in statement.tokens if token.tag in _UNIT_TAGS[field] and token.note not in ("", "plain")
    ]


def _unbillable(statements: Sequence[Statement]) -> dict[Statement, str]:
    """A plan has one currency, the first named, and one period, the shortest. Its limits are on a period's total."""
    stated = of_kind(statements, *WITH_UNITS)
    currencies = [code for each in stated for code in units_in(each, "currency")]
    named = {period for each in stated for period in units_in(each, "interval")}
    periods = [period for period in MONTHS if period in named]
    reasons = {}
    for each in stated:
        if each.kind in ("minimum", "cap", "least") and each.tags & {"apiece", "each"}:
            reasons[each] = "unplaced" if each.anchor.text.isdigit() else "limit_on_each"  # bare: maybe no money
        elif others := set(units_in(each, "interval")) - set(periods[:1]):
            reasons[each] = "other_period" if "other" in others else "two_periods"
        elif set(units_in(each, "currency")) - set(currencies[:1]):
            reasons[each] = "two_currencies"
    return reasons


def _left_out(statements: Sequence[Statement], is_whole_rule: bool) -> dict[Statement, str]:
    """What cannot be billed, and values with unread words in their clause that say when or for what they are due."""
    unread = {token for each in of_kind(statements, "leftover") for token in each.tokens}
    prices, has_allowance = of_kind(statements, *PRICED, "phase"), bool(of_kind(statements, "allowance"))
    reasons = _unbillable(statements)
    for each, following in zip_longest(statements, statements[1:]):
        if each.kind not in (*PRICED, "phase", "allowance"):
            continue
        said = tags_of(token for token in each.tokens if token in unread)
        said -= {"duration"} if "period" in each.tags else set()  # "R$ 500 por mês, por 12 meses" gives a term
        is_restricted = following and following.kind == "remark" and following.tokens[0].tag == "qualifier"
        # An extra pack is often sold on request, so unknown words beside it may be what says so.
        is_an_offer = {"pack.package", "word"} <= each.tags and (has_allowance or "overage" in each.tags)
        is_all_there_is = is_whole_rule and prices == [each] and "overage" not in each.tags
        if (said & _CONDITIONS or is_restricted or is_an_offer) and not is_all_there_is:
            reasons[each] = "conditional"
        elif said & _SCALES:
            reasons.setdefault(each, "unplaced")
    return reasons
