"""From an item to the operations that it stands for, with what the rest of its row supplies."""

from collections.abc import Iterator
from datetime import date
from itertools import takewhile
from typing import Any

from aira_chat.deals.prices import priced
from aira_chat.deals.steps import DAY
from aira_chat.deals.timeline import Stretch, Timeline
from aira_chat.drafting.items import Item
from aira_chat.drafting.listed import deal_differences, discount_differences, same_deal
from aira_chat.drafting.reviews import Review
from aira_chat.drafting.task import customer_of, start_of
from aira_chat.language.dates import months_after
from aira_chat.messages import listed
from aira_chat.operations.batch import Batch
from aira_chat.operations.plans import bills_alike, free_name
from aira_chat.operations.prices import checked_prices
from aira_chat.operations.problems import Invalid, Missing, parse_as, parse_operation
from aira_chat.schemas.drafts import ContractDraft, Phase
from aira_chat.schemas.operations import (
    OPERATIONS,
    AnyOperation,
    ChangePrices,
    Dated,
    GiveDiscount,
    OnCustomer,
    OnDeal,
    StartDeal,
)
from aira_chat.schemas.records import Plan

Json = dict[str, Any]
CORRECT_PLAN = "correct_plan"  # no operation of its own: a new plan, and a move to it of every deal on the wrong one
DEAL_START = "start"  # as `from`: the deal's own first day, which makes a change a correction


def operations_of(item: Item, row: list[Item], reviews: dict[str, Review], batch: Batch) -> Iterator[AnyOperation]:
    """Each is made only when the one before it is in the batch. Raises a `Problem`."""
    if item.op == CORRECT_PLAN:
        yield from map(parse_operation, _plan_correction(item, batch))
        return
    if (review := reviews.get(item.id)) and review.existing:
        return
    is_listed = item.place and item.op in ("start_deal", "give_discount")
    if is_listed and (changes := _of_a_known_deal(item, row, reviews, batch)) is not None:
        yield from map(parse_operation, changes)
        return
    fields = fields_of(item, row, reviews)
    if item.listed:
        fields.pop("deal", None)
    if item.op != "start_deal" and (item.unread or item.source) and not review:
        # Its words are read once its customer and its deal are known, so those are what must be asked.
        _find_its_deal(fields, batch)
    if fields.get("from") == DEAL_START:
        fields["from"] = _find_its_deal(fields, batch).start
    if issubclass(OPERATIONS[item.op], OnDeal) and "customer" not in item.fields:
        fields = _of_the_new_deal(item.row, batch) | fields
    yield parse_operation(with_length(fields))
    fields = _of_the_new_deal(item.row, batch) | fields
    plans = [other.plan for other in row if other.plan and (other is item or other.op == "create_plan")]
    if item.op in ("start_deal", "change_prices"):
        yield from map(parse_operation, _opening_discounts([each for plan in plans for each in plan.phases], fields))


def _of_a_known_deal(item: Item, row: list[Item], reviews: dict[str, Review], batch: Batch) -> list[Json] | None:
    """What a list's row changes in a deal that the platform has, or None for a new one. Its deal's item says it all."""
    if not (own := next((each for each in row if each.listed), None)) or not own.listed:
        return None
    fields = fields_of(own, row, reviews)
    named, wanted = fields.pop("deal", None), parse_operation(fields)
    assert isinstance(wanted, StartDeal)
    if not (deal := same_deal(wanted, own.listed, named, batch)):
        return None
    if item is not own:
        return []
    stated = (fields_of(each, row, reviews) for each in row if each.place and each.op == "give_discount")
    discounts = [parse_as(GiveDiscount, with_length(each)) for each in stated]
    changes = list(deal_differences(wanted, own.listed, deal, batch))
    return changes + list(discount_differences(discounts, wanted, own.listed, deal))


def _of_the_new_deal(row: int, batch: Batch) -> Json:
    """What follows a new deal in its row is about that deal, whatever others the customer has."""
    own = takewhile(lambda each: batch.origins[each.id].row == row, reversed(batch.operations))
    return next(({"deal": each.id} for each in own if each.op == "start_deal"), {})


def fields_of(item: Item, row: list[Item], reviews: dict[str, Review]) -> Json:
    fields: Json = {"op": item.op} | (_terms(item.terms) if item.terms else {}) | item.fields
    if (review := reviews.get(item.id)) and review.record:
        fields["record"] = review.record
    model = OPERATIONS.get(item.op, object)
    if issubclass(model, OnCustomer) and (customer := fields.get("customer") or customer_of(row)):
        fields["customer"] = customer
    if issubclass(model, Dated) and "from" not in fields and (start := start_of(row)):
        fields["from"] = start
    if item.op == "change_prices" and "from" not in fields:  # prices negotiated on a move share its days
        move = next((other.fields for other in row if other.op == "change_plan"), {})
        fields |= {name: move[name] for name in ("from", "until", "months") if name in move}
    if item.op in ("start_deal", "change_plan") and "plan" not in fields:
        made = (reviews.get(other.id, Review()) for other in row if other.op == "create_plan")
        if isinstance(plan := next((each.existing or each.record for each in made), None), Plan):
            fields["plan"] = plan.name
    return fields


def _terms(terms: ContractDraft) -> Json:
    """A deal that renews by itself has no end; it keeps the day on which it renews."""
    last = terms.end_date
    if not last and terms.start_date and terms.term_months:
        last = months_after(terms.start_date, terms.term_months) - DAY
    ending = {"renews_on": last and last + DAY} if terms.auto_renews else {"end_date": last}
    stated = terms.model_dump(include={"start_date", "due_day", "due_days", "adjustment_index"}) | ending
    return {name: value for name, value in stated.items() if value is not None}


def with_length(fields: Json) -> Json:
    """`months` says for how long, so that the end moves when the start is corrected."""
    if "months" not in fields:
        return fields
    fields, last = dict(fields), "expires" if fields["op"] == "grant_credit" else "until"
    months = str(fields.pop("months"))
    if not (months.isdecimal() and 1 <= int(months) <= 600):
        raise Invalid("months", "common.bad_value")
    try:
        return fields | {last: months_after(date.fromisoformat(str(fields["from"])), int(months)) - DAY}
    except (KeyError, ValueError):
        return fields  # validation names the missing or bad start


def _find_its_deal(fields: Json, batch: Batch) -> Timeline:
    if not fields.get("customer"):
        raise Missing("customer", "operations.required")
    return batch.deal_named(str(fields["customer"]), fields.get("deal"))


def _opening_discounts(phases: list[Phase], fields: Json) -> Iterator[Json]:
    start, months = date.fromisoformat(str(fields.get("start_date") or fields["from"])), 0
    for phase in phases:
        since, months = months_after(start, months), months + phase.months
        span = {"from": since, "until": months_after(start, months) - DAY}
        discount = {"percent": phase.percent_off, "on": "fee" if phase.only_fixed_fee else "all"}
        if phase.percent_off:
            yield {"op": "give_discount", "customer": fields["customer"], "deal": fields.get("deal")} | span | discount


def _plan_correction(item: Item, batch: Batch) -> Iterator[Json]:
    if not (name := item.text("plan")):
        raise Missing("plan", "operations.required")
    wrong = batch.plan(name)
    if not item.fields.get("prices"):
        raise Missing("prices", "operations.required")
    typed = parse_operation(
        {"op": "change_prices", "customer": "-", "from": "2000-01-01", "prices": item.fields["prices"]}
    )
    assert isinstance(typed, ChangePrices)
    right = priced(wrong, checked_prices(typed.prices, wrong))
    if not (made := next((each for each in batch.book.catalogue if bills_alike(each, right)), None)):
        made = right.model_copy(update={"name": free_name(wrong.name, batch.book.catalogue)})
        yield {"op": "create_plan", "record": made}
    batch.note("info", "contract.old_plan_stays", name=wrong.name)
    negotiated = []
    for account in batch.book.accounts:
        for timeline in account.timelines.values():
            own = [each for each in timeline.stretches if each.source.catalogue_name == wrong.name]
            negotiated += [batch.name_of(account.tax_id)] * any(each.listed != wrong for each in own)
            for first, last in _runs([each for each in own if each.listed == wrong]):
                moved = {"customer": account.tax_id, "deal": timeline.deal, "plan": made.name, "from": first}
                yield {"op": "change_plan"} | moved | {"until": None if last == timeline.end else last}
    if negotiated:
        batch.note("warning", "contract.negotiated_stay", names=listed(dict.fromkeys(negotiated)))


def _runs(stretches: list[Stretch]) -> list[tuple[date, date | None]]:
    runs: list[tuple[date, date | None]] = []
    for stretch in stretches:
        if runs and runs[-1][1] == stretch.start - DAY:
            runs[-1] = (runs[-1][0], stretch.end)
        else:
            runs.append((stretch.start, stretch.end))
    return runs
