"""What a deal's phases bill month by month, before credit, commitments and one-off charges."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import count

from aira_chat.deals.prices import metric_of
from aira_chat.deals.steps import DAY
from aira_chat.describe import rated_lines
from aira_chat.language.dates import months_after
from aira_chat.messages import day, say
from aira_chat.pricing.rating import to_cents
from aira_chat.schemas.fields import MONTHS
from aira_chat.schemas.history import Phase
from aira_chat.schemas.records import Plan

Usage = Mapping[str, Decimal]


@dataclass(frozen=True)
class Billed:
    """One line of the invoice that `payer` gets. `month` is the first day of the month of service.

    `issued` is the invoice's own day, where a platform's rules turn on it.
    """

    month: date
    currency: str
    payer: str
    description: str
    amount: Decimal
    issued: date | None = None


def months_between(first: date, last: date) -> Iterator[date]:
    """The first day of each month, from that of `first` to that of `last`."""
    for index in range(first.year * 12 + first.month - 1, last.year * 12 + last.month):
        yield date(index // 12, index % 12 + 1, 1)


def month_end(month: date) -> date:
    return months_after(month.replace(day=1), 1) - DAY


def recurring(phases: list[Phase], first: date, last: date, usage: Usage) -> list[Billed]:
    """The lines of the months from `first` to `last`, with the same usage in each."""
    shares: dict[tuple[date, str, str, str], Fraction] = defaultdict(Fraction)
    plans = {phase.plan.name: phase.plan for phase in phases}
    for phase, periods_from, is_last in zip(phases, _period_starts(phases), _ends_service(phases), strict=True):
        payer = phase.contract.billed_to or phase.contract.tax_id
        if phase.plan.interval == "month":
            parts = _monthly(phase, first, last)
        else:
            parts = _by_period(phase, periods_from, is_last, last)
        for month, note, share in parts:
            if first <= month <= last:
                shares[month, payer, phase.plan.name, note] += share
    rated = {name: rated_lines(plan, _usage_in_a_period(plan, usage)) for name, plan in plans.items()}
    return [
        Billed(month, plans[name].currency, payer, _description(plans[name], label, note, share, month), cents)
        for (month, payer, name, note), share in shares.items()
        for label, amount in rated[name]
        if (cents := to_cents(amount * share))
    ]


def _monthly(phase: Phase, first: date, last: date) -> Iterator[tuple[date, str, Fraction]]:
    start, end = phase.contract.start_date, phase.contract.end_date or date.max
    for month in months_between(max(start, first), min(end, last)):
        closes = month_end(month)
        yield month, "", Fraction((min(end, closes) - max(start, month)).days + 1, closes.day)


def _by_period(phase: Phase, periods_from: date, is_last: bool, last: date) -> Iterator[tuple[date, str, Fraction]]:
    """A period is billed in its first month. The days left when the phase ends are returned in the month of that."""
    start, end, length = phase.contract.start_date, phase.contract.end_date or date.max, MONTHS[phase.plan.interval]
    for index in count():
        opens, closes = (months_after(periods_from, length * each) for each in (index, index + 1))
        if opens > min(end, month_end(last)):
            return
        since, days = max(opens, start), (closes - opens).days
        if since >= closes:
            continue
        period = say("invoices.period", start=day(since), end=day(closes - DAY))
        yield since.replace(day=1), period, Fraction((closes - since).days, days)
        if end < closes - DAY:
            unused = say("invoices.returned", start=day(end + DAY), end=day(closes - DAY))
            yield (end if is_last else end + DAY).replace(day=1), unused, -Fraction((closes - end).days - 1, days)


def _period_starts(phases: list[Phase]) -> Iterator[date]:
    """Periods are counted from the day that a catalogue plan took effect, through any change of its prices."""
    plan, since = None, date.min
    for phase in phases:
        if plan != (plan := (phase.plan.catalogue_name, phase.plan.interval)):
            since = phase.contract.start_date
        yield since


def _ends_service(phases: list[Phase]) -> list[bool]:
    eves = {phase.contract.start_date - DAY for phase in phases}
    return [phase.contract.end_date not in eves for phase in phases]


def _usage_in_a_period(plan: Plan, usage: Usage) -> dict[str, Decimal]:
    """A flow adds up over a period's months. A level, such as seats, does not."""
    months = Counter({charge.metric: MONTHS[plan.interval] for charge in plan.charges if charge.aggregation == "sum"})
    named = ((metric_of(plan, name), quantity) for name, quantity in usage.items())
    return {metric: quantity * (months[metric] or 1) for metric, quantity in named if metric}


def _description(plan: Plan, label: str, note: str, share: Fraction, month: date) -> str:
    if not note and share != 1:
        days = month_end(month).day
        note = say("invoices.days", days=int(share * days), of=days)
    return f"{plan.catalogue_name}: {label}" + (f" ({note})" if note else "")
