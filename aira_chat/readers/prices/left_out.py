"""Prices that are kept out of the draft until the operator restates them, so that going on never bills them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

from aira_chat.readers.prices.notes import Notes
from aira_chat.readers.prices.statements import PRICED, Statement, of_kind
from aira_chat.schemas.fields import MONTHS

Read = TypeVar("Read")
CONDITIONS = {"if", "only", "qualifier", "alarm.doubt"}
UNIT_TAGS = {"currency": ("money", "currency"), "interval": ("period", "fee")}
WITH_UNITS = (*PRICED, "allowance", "least", "cue")


def read_without_doubts(
    statements: Sequence[Statement], read: Callable[[list[Statement]], tuple[Read, Notes]], *, is_whole_rule: bool
) -> tuple[Read, Notes]:
    """Reads the statements, and reads them again for as long as a value in the result is one that it doubts."""
    reasons = _unbillable(statements) | _conditional(statements, is_whole_rule)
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
        token.note for token in statement.tokens if token.tag in UNIT_TAGS[field] and token.note not in ("", "plain")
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


def _conditional(statements: Sequence[Statement], is_whole_rule: bool) -> dict[Statement, str]:
    """Prices with a condition in their clause or just after it. A rule's only price stays, unless it is an extra."""
    prices = of_kind(statements, *PRICED, "phase")
    if is_whole_rule and len(prices) == 1 and "overage" not in prices[0].tags:
        prices = []
    unread = {token for each in of_kind(statements, "leftover") for token in each.tokens if token.names & CONDITIONS}
    found = [
        price
        for price in prices + of_kind(statements, "allowance")
        if unread.intersection(price.tokens) or _is_a_qualified_pack(price)
    ]
    for price, remark in pairwise(statements):
        if price in prices and remark.kind == "remark" and remark.tokens[0].tag == "qualifier":
            found.append(price)
    return dict.fromkeys(found, "conditional")


def _is_a_qualified_pack(price: Statement) -> bool:
    """An extra pack is often sold on request, so unknown words after its price may be what says so."""
    after = [token.tag for token in price.tokens if token.start > price.anchor.start]
    return {"pack.package", "overage.plain"} <= price.tags and "word" in after
