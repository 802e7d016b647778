"""Lago's billing periods, and what one subscription bills in each."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Self

from aira_chat.api_client.plan_shapes import minimums_of
from aira_chat.deals.prices import metric_of
from aira_chat.deals.recurring import Billed, Usage, month_end, months_between
from aira_chat.deals.steps import DAY
from aira_chat.language.dates import months_after
from aira_chat.messages import day, number, say
from aira_chat.pricing.rating import rate_charge, to_cents
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.fields import MONTHS
from aira_chat.schemas.history import Phase
from aira_chat.schemas.records import Charge, Plan


def billing_time(plan: Plan) -> str:
    """Our months are the calendar's. A longer period is counted from the day that the plan takes effect."""
    return "calendar" if plan.interval == "month" else "anniversary"


@dataclass(frozen=True)
class Cycle:
    """Periods of some `months`, one of which opens on `anchor`."""

    anchor: date
    months: int

    @classmethod
    def of(cls, months: int, since: date, time: str) -> Self:
        return cls(since.replace(month=1, day=1) if time == "calendar" else since, months)

    @classmethod
    def starting(cls, phase: Phase) -> Self:
        """That of a subscription which we make afresh."""
        return cls.of(MONTHS[phase.plan.interval], phase.contract.start_date, billing_time(phase.plan))

    def period(self, on: date) -> tuple[date, date]:
        """The first day of the period that holds this day, and that of the next."""
        index = ((on.year - self.anchor.year) * 12 + on.month - self.anchor.month) // self.months
        index -= months_after(self.anchor, index * self.months) > on
        return months_after(self.anchor, index * self.months), months_after(self.anchor, (index + 1) * self.months)

    def opens(self, on: date) -> bool:
        return self.period(on)[0] == on


@dataclass(frozen=True)
class Service:
    """One subscription's life. Lago issues no invoice dated before the day on which it is `created`.

    Usage counts until the day on which it `stops` begins. That day's fee is billed too, unless it opens a period
    or the subscription `hands_over` to its successor.
    """

    phase: Phase
    cycle: Cycle
    created: date
    stops: date | None
    hands_over: bool

    @property
    def bills_the_day_it_stops(self) -> bool:
        return bool(self.stops and not self.hands_over and not self.cycle.opens(self.stops))

    def lines(self, last: date, usage: Usage) -> Iterator[Billed]:
        """Through the month of `last`, whether Lago issues them or not.

        A fee in advance counts in the month in which its period opens, and all else in that in which it closes.
        """
        since, stops = self.phase.contract.start_date, self.stops or date.max
        while since <= month_end(last) and since < stops:
            opens, renews = self.cycle.period(since)
            yield from self._period(since, min(renews, stops), opens, renews, usage)
            since = renews

    def _period(self, since: date, closes: date, opens: date, renews: date, usage: Usage) -> Iterator[Billed]:
        plan, contract, length = self.phase.plan, self.phase.contract, (renews - opens).days
        days = (closes - since).days + (closes < renews and self.bills_the_day_it_stops)
        rows = _rated(plan, Fraction(days, length), _months_in(since, closes - DAY), usage)
        fee = field_label("fixed_fee").capitalize()

        def line(label: str, amount: Decimal, month: date, issued: date, last_day: date) -> Billed:
            is_whole_month = (since.day, last_day) == (1, month_end(since))
            period = "" if is_whole_month else f" ({say('invoices.period', start=day(since), end=day(last_day))})"
            description = f"{plan.catalogue_name}: {label}{period}"
            return Billed(month.replace(day=1), plan.currency, contract.tax_id, description, amount, issued)

        if not contract.in_advance:
            yield line(
                fee, _prorated(plan.fixed_fee, Fraction(days, length)), closes - DAY, closes, since + (days - 1) * DAY
            )
        else:
            paid = _prorated(plan.fixed_fee, Fraction((renews - since).days, length))
            yield line(fee, paid, since, since, renews - DAY)
            if since >= self.created:
                unused = _prorated(plan.fixed_fee, Fraction((renews - since).days - days, length))
                yield line(say("lago.unused_days"), -unused, closes - DAY, closes, renews - DAY)
        for label, amount in rows:
            yield line(label, amount, closes - DAY, closes, closes - DAY)


def _prorated(amount: Decimal, share: Fraction) -> Decimal:
    return to_cents(Fraction(amount) * share)


def _months_in(first: date, last: date) -> Fraction:
    """Usage is taken to be spread evenly over each month's days."""
    ends = ((month, month_end(month)) for month in months_between(first, last))
    return sum((Fraction((min(last, end) - max(first, month)).days + 1, end.day) for month, end in ends), Fraction(0))


def _rated(plan: Plan, share: Fraction, months: Fraction, usage: Usage) -> list[tuple[str, Decimal]]:
    """All but the fee. A short period prorates the minimums, and never tiers or allowances. Each is rounded alone."""
    quantities = {metric_of(plan, name): Fraction(quantity) for name, quantity in usage.items()}
    minimums, rows = minimums_of(plan), []
    for charge in plan.charges:
        quantity = quantities.get(charge.metric, Fraction(0)) * (months if charge.aggregation == "sum" else 1)
        rows.append((f"{charge.metric}: {number(round(quantity, 2))}", amount := _charged(charge, quantity)))
        floor = _prorated(minimums.on_metric.get(charge.metric, Decimal(0)), share)
        rows.append((say("describe.to_minimum", scope=charge.metric), max(floor - amount, Decimal(0))))
    total = _prorated(plan.fixed_fee, share) + sum(amount for _, amount in rows)
    commitment = _prorated(minimums.on_usage + plan.fixed_fee, share)
    return [*rows, (say("describe.to_minimum", scope=plan.catalogue_name), max(commitment - total, Decimal(0)))]


def _charged(charge: Charge, quantity: Fraction) -> Decimal:
    return to_cents(sum((line.amount for line in rate_charge(charge, quantity)), Fraction(0)))


def bills_idle_usage(plan: Plan) -> bool:
    """Whether even a moment with no usage is billed, as a first tier's flat fee is."""
    return any(_charged(charge, Fraction(0)) for charge in plan.charges)


def closed_periods(phase: Phase, today: date) -> list[Billed]:
    """What a subscription that is made today will never be invoiced for, at no usage."""
    cycle, end = Cycle.starting(phase), phase.contract.end_date
    lines = Service(phase, cycle, today, end and end + DAY, hands_over=True).lines(today, {})
    return [line for line in lines if line.issued and line.issued < today]
