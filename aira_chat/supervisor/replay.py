"""Past usage, rated with the plan in force and with the one proposed: a misread plan shows before it bills anyone."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal

from aira_chat.describe import indented
from aira_chat.errors import Unreadable
from aira_chat.messages import listed, money, say
from aira_chat.pricing.metric_words import metric_named
from aira_chat.pricing.rating import rate
from aira_chat.readers.usage import UsagePeriod
from aira_chat.schemas.records import Plan


def replay(periods: list[UsagePeriod], in_force: Callable[[date], Plan | None], proposed: Plan | None) -> str:
    """A line for each month. The difference is from what was billed or, failing that, from the plan in force."""
    lines, differences = [], []
    plans = [plan for plan in (proposed, *(in_force(period.month) for period in periods)) if plan]
    if not plans:
        return say("lookup.replay_needs_plan")
    currency = plans[0].currency
    for period in periods:
        totals = {
            "lookup.billed": period.billed,
            "lookup.in_force": _total(in_force(period.month), period),
            "lookup.proposed": _total(proposed, period),
        }
        known = {key: total for key, total in totals.items() if total is not None}
        parts = [say(key, amount=money(total, currency)) for key, total in known.items()] or [
            say("lookup.no_plan_then")
        ]
        if len(amounts := list(known.values())) > 1:
            differences.append(amounts[-1] - amounts[0])
            parts.append(say("lookup.difference", amount=_signed(differences[-1], currency)))
        lines.append(f"{period.month:%m/%Y}: {'; '.join(parts)}")
    notes = []
    if differences:
        differing = sum(map(bool, differences))
        total = _signed(sum(differences, Decimal(0)), currency)
        notes.append(say("lookup.replay_total", differing=differing, count=len(differences), amount=total))
    if any(plan.interval != "month" for plan in plans):
        notes.append(say("lookup.rows_are_periods"))
    used = {column for plan in plans for period in periods[:1] for column in _columns(plan, period).values()}
    if unused := [column for column in periods[0].usage if column not in used]:
        notes.append(say("lookup.unused_columns", columns=listed(unused)))
    return "\n".join([say("lookup.replay"), *indented(lines), *notes])


def _signed(amount: Decimal, currency: str) -> str:
    return ("+" if amount > 0 else "") + money(amount, currency)


def _columns(plan: Plan, period: UsagePeriod) -> dict[str, str]:
    """For each metric, the column that counts it."""
    if len(plan.metrics) == len(period.usage) == 1:
        return dict(zip(plan.metrics, period.usage, strict=True))
    columns: dict[str, str] = {}
    for metric in plan.metrics:
        column = metric_named(metric, period.usage)
        if column is None or column in columns.values():
            raise Unreadable(say("lookup.no_column", metric=metric, columns=listed(period.usage)))
        columns[metric] = column
    return columns


def _total(plan: Plan | None, period: UsagePeriod) -> Decimal | None:
    if plan is None:
        return None
    return rate(plan, {metric: period.usage[column] for metric, column in _columns(plan, period).items()}).total
