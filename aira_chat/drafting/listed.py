"""A list's row against the deal that the platform already has for it: only what differs becomes an operation.

A row may state the deal as it began or as it stands, so neither an old list nor a fresh export changes anything.
"""

from collections.abc import Iterator
from datetime import date
from typing import Any

from aira_chat.api_client.indices import index_key
from aira_chat.deals.prices import difference, metric_of, priced
from aira_chat.deals.steps import Live
from aira_chat.deals.timeline import TERMS, Stretch, Timeline
from aira_chat.messages import day, say
from aira_chat.operations.batch import Batch
from aira_chat.operations.prices import checked_prices
from aira_chat.operations.problems import Unclear, choice
from aira_chat.schemas.book import AsListed
from aira_chat.schemas.operations import (
    AdjustPrices,
    ChangePlan,
    ChangePrices,
    ChangeTerms,
    GiveDiscount,
    Prices,
    StartDeal,
)
from aira_chat.schemas.records import Plan

Json = dict[str, Any]
_ANOTHER_DEAL = "new"


def same_deal(wanted: StartDeal, listed: AsListed, named: str | None, batch: Batch) -> Timeline | None:
    """None when the row is a new deal. `named` is the operator's word on which it is."""
    account, plan = batch.book.account(batch.customer(wanted.customer).tax_id or ""), batch.plan(wanted.plan).name
    deals = [each for each in account.timelines.values() if each.stretches]
    if named:
        return next((each for each in deals if each.deal == named), None)
    on_the_plan = [each for each in deals if any(it.listed.catalogue_name == plan for it in each.stretches)]
    same_start = [each for each in deals if each.start == wanted.start_date]
    exact = [each for each in same_start if each in on_the_plan]
    if len(exact) > 1 or not listed.alone:
        exact = [each for each in exact if each.stretches[0].terms["purchase_order"] == wanted.purchase_order] or exact
    rivals = [
        each for each in (deals if listed.alone else on_the_plan) if each.between(wanted.start_date, wanted.end_date)
    ]
    if len(exact) == 1 or not rivals:
        return exact[0] if exact else None
    # Before a deal begins, its start or its plan is still being settled. After that, the row may be another deal.
    (first, *others) = rivals
    if listed.alone and not others and first.start > batch.book.context.today() and first in same_start + on_the_plan:
        return first
    options = [choice(say("importing.that_deal", **_title(each)), "deal", each.deal) for each in rivals[:5]]
    options.append(choice(say("importing.another_deal"), "deal", _ANOTHER_DEAL))
    raise Unclear("deal", "importing.which_deal", options, name=batch.name_of(account.tax_id), **_title(first))


def _title(deal: Timeline) -> dict[str, Any]:
    return {"plan": deal.stretches[-1].listed.catalogue_name, "start": day(deal.start)}


def deal_differences(wanted: StartDeal, listed: AsListed, deal: Timeline, batch: Batch) -> Iterator[Json]:
    whose, since = {"customer": deal.tax_id, "deal": deal.deal}, _since(wanted, listed)
    known = [deal.nearest(when) for when in ([since] if listed.changes_from else [deal.start, _today(batch), date.max])]
    if dates := _dates(wanted, listed, deal):
        yield {"op": "change_terms", "from": wanted.start_date, "set": dates} | whose
    if terms := _terms(wanted, listed, known, batch):
        yield {"op": "change_terms", "from": since, "set": terms} | whose
    plan = batch.plan(wanted.plan)
    full = priced(plan, checked_prices(wanted.prices or Prices(), plan))
    on_the_plan = [each.listed for each in known if each.listed.catalogue_name == plan.name]
    prices = [_prices(each, full, wanted, listed) for each in on_the_plan or [plan]]
    if on_the_plan and Prices() in prices:
        return
    if any(_reprices(each) and since < (each.start or since) for each in deal.operations):
        raise Unclear("prices", "importing.changed_since", name=batch.name_of(deal.tax_id))
    if not listed.changes_from and deal.start < _today(batch):
        batch.note("warning", "importing.from_the_start")
    if known[0].listed.catalogue_name != plan.name:
        yield {"op": "change_plan", "from": since, "plan": plan.name} | whose
    if prices[0] != Prices():
        yield {"op": "change_prices", "from": since, "prices": prices[0]} | whose


def _today(batch: Batch) -> date:
    return batch.book.context.today()


def _since(wanted: StartDeal, listed: AsListed) -> date:
    return max(wanted.start_date, listed.changes_from or date.min)


def _reprices(made: Live) -> bool:
    return isinstance(made.operation, ChangePlan | ChangePrices | AdjustPrices)


def _dates(wanted: StartDeal, listed: AsListed, deal: Timeline) -> Json:
    """A deal that was ended or renewed since is not put back by the end that it had from its first day."""
    at_first: Json = {}
    for each in deal.operations:
        if isinstance(each.operation, StartDeal):
            at_first |= each.operation.model_dump(include={"end_date", "renews_on"})
        elif isinstance(each.operation, ChangeTerms) and each.start and each.start <= deal.start:
            at_first |= each.operation.values.given
    now = {"start_date": deal.start, "end_date": deal.end, "renews_on": deal.renews_on}
    stated = {"start_date", *listed.stated, *["end_date"] * ("term_months" in listed.stated)}
    return {
        name: value
        for name, own in now.items()
        if ((value := getattr(wanted, name)) or name in stated) and value not in (own, at_first.get(name, own))
    }


def _terms(wanted: StartDeal, listed: AsListed, known: list[Stretch], batch: Batch) -> Json:
    values = wanted.model_dump(include=set(TERMS))
    values["billed_to"] = wanted.billed_to and batch.customer(wanted.billed_to, "billed_to").tax_id

    def is_known(name: str) -> bool:
        held = [each.terms[name] for each in known]
        return index_key(values[name]) in map(index_key, held) if name == "adjustment_index" else values[name] in held

    return {name: value for name, value in values.items() if (value or name in listed.stated) and not is_known(name)}


def _prices(held: Plan, full: Plan, wanted: StartDeal, listed: AsListed) -> Prices:
    """How the row's prices differ, among those that the list has a column for or that the operator typed."""
    typed = wanted.prices or Prices()
    fees = {name for name in ("fixed_fee", "setup_fee") if name in listed.stated or getattr(typed, name) is not None}
    stated = {(metric_of(full, metric), name) for name, _, metric in (each.partition(":") for each in listed.stated)}
    stated |= {(metric, name) for metric, own in typed.metrics.items() if own for name in own.model_fields_set}
    found = difference(held, full)
    metrics = {
        metric: kept
        for metric, change in found.metrics.items()
        if change
        and (kept := {name: value for name, value in change if value is not None and (metric, name) in stated})
    }
    return Prices.model_validate(found.model_dump(include=fees) | {"metrics": metrics})


def discount_differences(
    wanted: list[GiveDiscount], start: StartDeal, listed: AsListed, deal: Timeline
) -> Iterator[Json]:
    """The row's discounts take the place of those that the deal has on their first day. Later ones stay."""
    if not (
        wanted
        or {"discount", "discount_percent", "discount_amount"} & {each.partition(":")[0] for each in listed.stated}
    ):
        return
    whose, since = {"customer": deal.tax_id, "deal": deal.deal}, _since(start, listed)
    held = [each for each in deal.operations if isinstance(each.operation, GiveDiscount)]

    def is_same(old: Live, new: GiveDiscount) -> bool:
        fields = {"percent", "amount", "until", *["on"] * (not new.amount)}
        is_a_change = old.start != deal.start and "discount_from" not in listed.stated
        return old.operation.model_dump(include=fields) == new.model_dump(include=fields) and (
            old.start == new.start or is_a_change
        )

    new = [each for each in wanted if not any(is_same(old, each) for old in held)]
    if wanted and not new:
        return
    days = [max(since, deal.start), *(max(since, each.start) for each in new)]
    for old in (each for each in held if any(map(each.covers, days)) and not any(is_same(each, it) for it in wanted)):
        stop = max(since, old.start or since) if listed.changes_from else old.start
        yield {"op": "cancel", "operation": old.operation.id, "from": stop} | whose
    for each in new:
        if (first := max(each.start, listed.changes_from or date.min)) <= (each.until or date.max):
            yield each.as_json() | {"from": first} | whose
