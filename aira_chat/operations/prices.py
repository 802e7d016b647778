"""Changing what a deal bills: its plan, its prices, discounts, adjustments and pauses."""

from datetime import date

from pydantic import ValidationError

from aira_chat.deals.prices import fits, metric_of, priced
from aira_chat.deals.timeline import Timeline
from aira_chat.messages import day, listed, number, say
from aira_chat.operations import risks
from aira_chat.operations.batch import Batch, prepare
from aira_chat.operations.indices import fill_rate
from aira_chat.operations.problems import Invalid, Unclear, choice, problem_in
from aira_chat.pricing.metric_words import counts_money
from aira_chat.pricing.scaling import UNIT_PRICE_PLACES
from aira_chat.schemas.operations import AdjustPrices, ChangePlan, ChangePrices, GiveDiscount, Pause, Prices
from aira_chat.schemas.records import Plan


@prepare.register
def _change_plan(operation: ChangePlan, batch: Batch) -> None:
    timeline, plan = batch.open_deal_of(operation, operation.start), batch.plan(operation.plan)
    operation.plan = plan.name
    if batch.repeats(operation):
        return
    name, was = batch.name_of(timeline.tax_id), timeline.nearest(operation.start).listed
    if was.currency != plan.currency:
        batch.note("warning", "operations.other_currency", name=name, old=was.currency, new=plan.currency)
    replaced = timeline.between(operation.start, operation.until)
    if any(each.listed != each.source or each.source.based_on for each in replaced):
        batch.note("warning", "operations.negotiated_prices_go", name=name, plan=plan.name)
    batch.accept(operation, timeline.deal, plan=plan)


@prepare.register
def _change_prices(operation: ChangePrices, batch: Batch) -> None:
    timeline = batch.open_deal_of(operation, operation.start)
    first, *later = timeline.between(operation.start, operation.until) or [timeline.nearest(operation.start)]
    operation.prices = checked_prices(operation.prices, first.listed)
    if batch.repeats(operation):
        return
    batch.findings += risks.jumps(first.listed, priced(first.listed, operation.prices), batch.name_of(timeline.tax_id))
    note_moved_tiers(operation.prices, first.listed, batch)
    for stretch in later:
        for name, change in operation.prices.metrics.items():
            metric = metric_of(stretch.listed, name)
            if change and not (metric and fits(stretch.listed, metric, change)):
                values = {"metric": name, "plan": stretch.listed.catalogue_name, "start": day(stretch.start)}
                batch.note("warning", "operations.later_plan_stays", **values)
    if operation.prices.setup_fee is not None and operation.start > timeline.start:
        batch.note("warning", "operations.setup_is_billed_once", start=day(timeline.start))
    batch.accept(operation, timeline.deal)


def note_moved_tiers(prices: Prices, plan: Plan, batch: Batch) -> None:
    """Tiers are counted past the allowance, so a new allowance moves where each of them ends."""
    for charge in plan.charges:
        change, bound = prices.metrics.get(charge.metric), charge.tiers[0].up_to
        if bound and change and not change.tiers and change.included not in (None, charge.included):
            old, new = (number(bound + (included or 0)) for included in (charge.included, change.included))
            batch.note("warning", "operations.tiers_move", metric=charge.metric, old=old, new=new)


def checked_prices(prices: Prices, plan: Plan) -> Prices:
    """The same prices under the plan's own names for its metrics."""
    metrics = {}
    for name, change in prices.metrics.items():
        if not (metric := metric_of(plan, name)):
            known = listed(plan.metrics) or "—"
            raise Invalid(f"prices.metrics.{name}", "operations.no_metric", plan=plan.catalogue_name, metrics=known)
        if not fits(plan, metric, change):
            raise Invalid(f"prices.metrics.{name}.unit_price", "operations.has_tiers", metric=metric)
        metrics[metric] = change
    named = prices.model_copy(update={"metrics": metrics})
    result = priced(plan, named)
    try:
        Plan.model_validate(result.model_dump() | ({"limits": prices.limits} if prices.limits else {}))
    except ValidationError as error:
        raise Invalid("prices.limits", "operations.because", cause=problem_in(error)) from None
    return named


@prepare.register
def _discount(operation: GiveDiscount, batch: Batch) -> None:
    timeline = batch.open_deal_of(operation, operation.start)
    operation.on = "all" if operation.amount else operation.on  # an amount is always off the fee
    if batch.repeats(operation):
        return
    name, stretches = batch.name_of(timeline.tax_id), timeline.between(operation.start, operation.until)
    if any(each.billed != each.listed for each in stretches):
        batch.note("warning", "operations.discounts_add_up", name=name)
    if operation.amount and any(each.billed.fixed_fee < operation.amount for each in stretches):
        batch.note("warning", "operations.more_than_the_fee", name=name)
    batch.accept(operation, timeline.deal)


@prepare.register
def _pause(operation: Pause, batch: Batch) -> None:
    timeline = batch.open_deal_of(operation, operation.start)
    if not batch.repeats(operation):
        batch.accept(operation, timeline.deal)


@prepare.register
def _adjust(operation: AdjustPrices, batch: Batch) -> None:
    timeline = batch.open_deal_of(operation, operation.start)
    fill_rate(operation, timeline, batch)
    assert operation.percent is not None
    if batch.repeats(operation):
        return
    batch.note("info", "operations.rounding", percent=number(operation.percent), places=UNIT_PRICE_PLACES)
    for metric in _percentages(operation, timeline) if operation.on != "fee" else []:
        batch.note("info", "operations.rate_stays", metric=metric)
    if (last := _last_adjustment(timeline)) and abs((operation.start - last).days) < 365:
        batch.note("warning", "operations.adjusted_lately", name=batch.name_of(timeline.tax_id), on=day(last))
    batch.accept(operation, timeline.deal)


def _percentages(operation: AdjustPrices, timeline: Timeline) -> list[str]:
    """The metrics whose prices are percentages of money. Where a metric's name does not tell, the operator does."""
    found = []
    for charge in (each for stretch in timeline.between(operation.start, None) for each in stretch.listed.charges):
        if (is_rate := operation.rates.get(charge.metric, counts_money(charge))) is None:
            options = [
                choice(say(key), "rates", {**operation.rates, charge.metric: answer})
                for key, answer in (("operations.is_price", False), ("operations.is_rate", True))
            ]
            raise Unclear("rates", "operations.price_or_rate", options, metric=charge.metric)
        found += [charge.metric] * is_rate
    return found


def _last_adjustment(timeline: Timeline) -> date | None:
    made = (each.operation for each in timeline.operations)
    return max((each.start for each in made if isinstance(each, AdjustPrices)), default=None)
