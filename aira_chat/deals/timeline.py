"""Folds a deal's operations into a timeline: the stretches of days on which nothing changes."""

from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any

from aira_chat.deals.prices import priced
from aira_chat.deals.steps import DAY, Live, live, not_undone
from aira_chat.pricing.metric_words import counts_money
from aira_chat.pricing.scaling import scaled
from aira_chat.schemas.history import Phase, Step
from aira_chat.schemas.operations import (
    AdjustPrices,
    ChangePlan,
    ChangePrices,
    ChangeTerms,
    EndDeal,
    GiveDiscount,
    Pause,
    Prices,
    Scope,
    StartDeal,
)
from aira_chat.schemas.records import Contract, Plan

TERMS = ("due_day", "due_days", "adjustment_index", "billed_to", "in_advance", "purchase_order", "lock_in_until")


@dataclass(frozen=True)
class Stretch:
    """`source` is the plan on the platform that the prices start from. `billed` is `listed` with its discounts."""

    start: date
    end: date | None
    opening: Phase
    source: Plan
    listed: Plan
    billed: Plan
    terms: dict[str, Any]
    paused: bool


@dataclass(frozen=True)
class Timeline:
    """A voided deal has no stretches. `anniversary` is the day from which the next adjustment's year is counted."""

    deal: str
    tax_id: str
    start: date
    end: date | None
    renews_on: date | None
    anniversary: date
    operations: list[Live]
    stretches: list[Stretch] = field(default_factory=list)

    def between(self, first: date, last: date | None) -> list[Stretch]:
        return [each for each in self.stretches if each.start <= (last or date.max) and first <= (each.end or date.max)]

    def nearest(self, day: date) -> Stretch:
        return next((each for each in self.stretches if day <= (each.end or date.max)), self.stretches[-1])


def fold(steps: list[Step]) -> dict[str, Timeline]:
    """The timeline of each deal among one customer's steps, by the deal's id."""
    by_deal: dict[str, list[Step]] = {}
    for step in not_undone(steps):
        if step.deal and (step.starting_point or isinstance(step.operation, StartDeal)):
            by_deal[step.deal] = [step]
        elif step.deal in by_deal:
            by_deal[step.deal].append(step)
    return {deal: _fold_deal(deal, own) for deal, own in by_deal.items() if _openings(own[0])}


def _openings(first: Step) -> list[Phase]:
    """The phases that the deal has before any change: one at list price, or those found on the platform."""
    if first.starting_point:
        return first.starting_point.phases
    assert first.plan and first.operation
    terms = first.operation.model_dump(include={"start_date", "end_date", "renews_on", *TERMS})
    return [Phase(contract=Contract(tax_id=first.tax_id, plan=first.plan.name, **terms), plan=first.plan)]


def _fold_deal(deal: str, steps: list[Step]) -> Timeline:
    openings, operations = _openings(steps[0]), live(steps)
    last = openings[-1].contract
    dates: dict[str, Any] = {"start_date": openings[0].contract.start_date}
    dates |= {"end_date": last.end_date, "renews_on": last.renews_on}
    for each in operations:
        if isinstance(each.operation, EndDeal):
            dates |= {"end_date": each.operation.last_day, "renews_on": None}
        elif isinstance(each.operation, ChangeTerms):
            given = each.operation.values.given
            dates |= ({"renews_on": None} if given.get("end_date") else {}) | given
    start, end = dates["start_date"], dates["end_date"]
    adjusted = [each.start for each in operations if isinstance(each.operation, AdjustPrices)]
    adjusted.append(steps[0].starting_point.anniversary if steps[0].starting_point else None)
    anniversary = max([start, *filter(None, adjusted)])
    timeline = Timeline(deal, steps[0].tax_id, start, end, dates["renews_on"], anniversary, operations)
    stretches = (_stretch(first, until, openings, operations) for first, until in _spans(timeline, openings))
    return replace(timeline, stretches=[each for each in stretches if each])


def _spans(timeline: Timeline, openings: list[Phase]) -> list[tuple[date, date | None]]:
    """The deal's days, cut wherever something starts or ends."""
    bounds = [(each.start, each.until) for each in timeline.operations]
    bounds += [(phase.contract.start_date, phase.contract.end_date) for phase in openings]
    cuts = {timeline.start, *(day for first, last in bounds for day in (first, last and last + DAY) if day)}
    starts = sorted(day for day in cuts if timeline.start <= day <= (timeline.end or date.max))
    return list(zip(starts, [*(day - DAY for day in starts[1:]), timeline.end], strict=False))


def _opening_on(day: date, openings: list[Phase]) -> Phase | None:
    """The first and the last reach as far as the deal does. A gap that the platform has between two stays a gap."""
    phase = next((each for each in reversed(openings) if each.contract.start_date <= day), openings[0])
    return phase if phase is openings[-1] or day <= (phase.contract.end_date or date.max) else None


def _stretch(start: date, end: date | None, openings: list[Phase], operations: list[Live]) -> Stretch | None:
    if not (opening := _opening_on(start, openings)):
        return None
    source = listed = opening.plan
    terms = opening.contract.model_dump(include=set(TERMS))
    covering = [each for each in operations if each.covers(start)]
    for each in covering:
        match each.operation:
            case StartDeal(prices=Prices() as prices) | ChangePrices(prices=prices):
                listed = priced(listed, prices)
            case ChangePlan() if each.step.plan:
                source = listed = each.step.plan
            case AdjustPrices(percent=Decimal() as percent, on=on, rates=rates):
                percentages = [one.metric for one in listed.charges if rates.get(one.metric, counts_money(one))]
                listed = _scaled(listed, percent, on, percentages)
            case ChangeTerms(values=values):
                terms = _with_terms(terms, values.given)
    discounts = [each.operation for each in covering if isinstance(each.operation, GiveDiscount)]
    paused = opening.contract.paused or any(isinstance(each.operation, Pause) for each in covering)
    return Stretch(start, end, opening, source, listed, _discounted(listed, discounts), terms, paused)


def _with_terms(terms: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """An invoice falls due on a day of the month, or some days after it is issued, and never both."""
    if given.get("due_day") is not None or given.get("due_days") is not None:
        terms = terms | {"due_day": None, "due_days": None}
    return terms | {name: value for name, value in given.items() if name in TERMS}


def _scaled(plan: Plan, percent: Decimal, on: Scope, percentages: list[str]) -> Plan:
    changed = {"all": ("fixed_fee", "charges", "limits"), "fee": ("fixed_fee",), "usage": ("charges",)}[on]
    whole = scaled(plan, percent, percentages)
    return plan.model_copy(update={name: getattr(whole, name) for name in changed})


def _discounted(plan: Plan, discounts: list[GiveDiscount]) -> Plan:
    """Percentages multiply, and amounts come off the fee after them."""
    for discount in discounts:
        plan = _scaled(plan, -discount.percent, discount.on, []) if discount.percent else plan
    off = sum(discount.amount or 0 for discount in discounts)
    return plan.model_copy(update={"fixed_fee": max(Decimal(0), plan.fixed_fee - off)}) if off else plan
