"""The operations that would make the platform bill what was signed. They are offered only once they are seen to."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from pydantic import JsonValue

from aira_chat.deals.lowering import lower, lower_extras
from aira_chat.deals.prices import difference
from aira_chat.deals.steps import DAY
from aira_chat.deals.timeline import TERMS, Timeline
from aira_chat.operations.batch import Batch
from aira_chat.operations.problems import Problem, parse_operation
from aira_chat.reconciliation.differences import Found, content, differences
from aira_chat.reconciliation.expected import Expected
from aira_chat.reconciliation.prices import with_value_of
from aira_chat.schemas.operations import AdjustPrices, AnyOperation, GiveDiscount, Pause, Prices

Json = dict[str, Any]
_ON_TOP_OF_PRICES = (GiveDiscount, Pause, AdjustPrices)


def mending(expected: Expected, found: list[Found]) -> list[dict[str, JsonValue]]:
    """Each step sees what the earlier ones left. Empty when a difference would remain."""
    held, batch = expected.held, Batch(expected.batch.book)
    operations: list[dict[str, JsonValue]] = []
    for step in (_dates, _discounts, _plans, _prices, _terms, _extras):
        wanted = list(step(expected, batch.account(held.tax_id).timelines[held.deal], found))
        try:
            for fields in wanted:
                whose = {} if fields["op"] == "create_plan" else {"customer": held.tax_id, "deal": held.deal}
                batch.add(operation := parse_operation(fields | whose))
                operations.append(operation.as_json())
        except Problem:
            return []
        account = batch.account(held.tax_id)
        if not (phases := lower(account.timelines[held.deal])):
            return []
        if wanted:
            extras = [*account.held.extras.values(), *lower_extras(account.steps, account.timelines).values()]
            found = differences(expected, phases, extras)
    return [] if found else operations


def _dates(expected: Expected, _: Timeline, found: list[Found]) -> Iterator[Json]:
    values: Json = {each.gap.field: each.gap.document for each in found if each.gap.field in ("start_date", "end_date")}
    if "end_date" in values and expected.timeline.renews_on:
        values["renews_on"] = expected.timeline.renews_on
    if values:
        yield {"op": "change_terms", "set": values}


def _discounts(expected: Expected, held: Timeline, found: list[Found]) -> Iterator[Json]:
    """Where prices differ, the discounts, pauses and adjustments become the documents' own."""
    spans = [(each.start, each.until or date.max) for each in found if each.gap.is_a_price]
    ours, theirs = (
        [
            each
            for each in timeline.operations
            if isinstance(each.operation, _ON_TOP_OF_PRICES)
            and any((each.start or first) <= last and first <= (each.until or last) for first, last in spans)
        ]
        for timeline in (expected.timeline, held)
    )
    for each in theirs:
        if content(each.operation) not in [content(other.operation) for other in ours]:
            yield {"op": "cancel", "operation": each.operation.id, "from": max(each.start or date.min, expected.since)}
    for each in ours:
        if content(each.operation) not in [content(other.operation) for other in theirs]:
            yield _again(each.operation)


def _plans(expected: Expected, held: Timeline, found: list[Found]) -> Iterator[Json]:
    """A document's own prices need a plan of their own only for another currency or period."""
    moves = []
    for each in found:
        if each.gap.is_a_price and each.operation.op in ("start_deal", "change_plan"):
            plan, theirs = expected.timeline.nearest(each.start).source, held.nearest(each.start).source
            is_new = plan in expected.batch.plans.values()
            if each.gap.field in ("currency", "interval") or (not is_new and plan.name != theirs.catalogue_name):
                moves += [{"op": "create_plan", "record": plan}] * is_new
                moves.append({"op": "change_plan", "plan": plan.name} | _span(each.start, each.until, held))
    yield from (move for at, move in enumerate(moves) if move not in moves[:at])


def _prices(expected: Expected, held: Timeline, found: list[Found]) -> Iterator[Json]:
    spans: dict[tuple[date, date | None], list[Found]] = {}
    for each in sorted(found, key=lambda each: each.start):
        if each.gap.metric or each.gap.field in ("fixed_fee", "limits"):
            spans.setdefault((each.start, each.until), []).append(each)
    changes: list[tuple[date, date | None, Prices]] = []
    for (start, until), own in spans.items():
        listed = wanted = held.nearest(start).listed
        for each in own:
            wanted = with_value_of(expected.timeline.nearest(start).listed, wanted, each.gap)
        prices = difference(listed, wanted)
        if changes and changes[-1][1:] == (start - DAY, prices):
            start = changes.pop()[0]
        changes.append((start, until, prices))
    for start, until, prices in changes:
        yield {"op": "change_prices", "prices": prices} | _span(start, until, held)
    for setup in {each.gap.document for each in found if each.gap.field == "setup_fee"}:
        yield {"op": "change_prices", "prices": {"setup_fee": setup}, "from": held.start}


def _terms(expected: Expected, _: Timeline, found: list[Found]) -> Iterator[Json]:
    """A change of terms has no end, so every later value that the documents give is set again after it."""
    for name in TERMS:
        if starts := [each.start for each in found if each.gap.field == name]:
            last: object = ...
            for stretch in expected.timeline.between(min(starts), None):
                if stretch.terms[name] != last:
                    last = stretch.terms[name]
                    yield {"op": "change_terms", "set": {name: last}, "from": max(stretch.start, min(starts))}


def _extras(_: Expected, __: Timeline, found: list[Found]) -> Iterator[Json]:
    """One that the platform has in another form is left to a person, since adding it could bill it twice."""
    for each in found:
        if each.gap.field in ("charge", "credit", "commitment") and each.gap.platform is None:
            yield _again(each.operation)


def _again(operation: AnyOperation) -> Json:
    return operation.as_json() | {"id": None}


def _span(start: date, until: date | None, held: Timeline) -> Json:
    return {"from": start, "until": None if until == held.end else until}
