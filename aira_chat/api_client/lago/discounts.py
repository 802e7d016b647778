"""Discounts as Lago's coupons, where a coupon bills exactly the same and a plan of its own would not.

That is a discount on the fee alone, in a month that it covers only in part or that has already begun. A change of
plan would cut such a month in two, or come too late. So the month stays at list price, and a fixed coupon takes the
discount off its invoice. To the rest of the product that coupon is a courtesy credit.
"""

from dataclasses import replace
from datetime import date
from fractions import Fraction

from aira_chat.api_client.lago.coupons import KEY, credit_of
from aira_chat.api_client.lago.records import Records
from aira_chat.api_client.platform import Stored
from aira_chat.deals.lowering import named
from aira_chat.deals.prices import without_setup
from aira_chat.deals.recurring import month_end
from aira_chat.deals.steps import DAY
from aira_chat.deals.timeline import Stretch, Timeline
from aira_chat.pricing.rating import to_cents
from aira_chat.schemas.records import Contract, Credit


def with_coupons(timeline: Timeline, records: Records) -> tuple[Timeline, list[Credit]]:
    """The timeline at list price in the months that get a coupon, and those coupons."""
    held, today = records.credits, records.today
    own = [each for each in records.contracts if each.record.deal in (None, timeline.deal)]
    days = [today, *(day for each in timeline.stretches for day in (each.start, each.end) if day)]
    days += [date.fromisoformat(f"{match[1]}-01") for key in held if (match := KEY.fullmatch(key))]
    coupons = []
    for month in sorted({day.replace(day=1) for day in days}):
        key, parts = f"coupon_{timeline.deal}_{month:%Y-%m}", _within(timeline, month, month_end(month))
        running = [
            each
            for each in own
            if each.record.start_date <= month_end(month) and month <= (each.record.end_date or date.max)
        ]
        if parts and _is_exact(parts, running) and (key in held or _is_needed(parts, running, today)):
            off = sum(Fraction(each.listed.fixed_fee - each.billed.fixed_fee) * _days(each) for each in parts)
            if amount := to_cents(Fraction(off) / month_end(month).day):
                coupons.append(credit_of(timeline.tax_id, key, amount, parts[0].listed.currency))
                before, after = (
                    _within(timeline, date.min, month - DAY),
                    _within(timeline, month_end(month) + DAY, None),
                )
                timeline = replace(
                    timeline, stretches=[*before, *(replace(each, billed=each.listed) for each in parts), *after]
                )
    return timeline, coupons


def _within(timeline: Timeline, first: date, last: date | None) -> list[Stretch]:
    ends = ((each, min(filter(None, [each.end, last]), default=None)) for each in timeline.between(first, last))
    return [replace(each, start=max(each.start, first), end=end) for each, end in ends]


def _days(stretch: Stretch) -> int:
    return ((stretch.end or stretch.start) - stretch.start).days + 1


def _is_exact(parts: list[Stretch], running: list[Stored[Contract]]) -> bool:
    """The month is one calendar period, billed in arrears on one plan, of which only the fee is discounted."""
    plan = parts[0].listed
    names = {named(each, parts[0].source).name for each in (plan, without_setup(plan))}
    if plan.interval != "month" or any(limit.with_fixed_fee for limit in plan.limits):
        return False
    if any(each.record.plan not in names or not (each.due or each.facts.cycle.anchor.day == 1) for each in running):
        return False
    return all(
        each.listed == plan == each.billed.model_copy(update={"fixed_fee": plan.fixed_fee})
        and not (each.paused or each.terms["in_advance"])
        for each in parts
    )


def _is_needed(parts: list[Stretch], running: list[Stored[Contract]], today: date) -> bool:
    has_begun = parts[0].start <= today and any(not each.due for each in running)
    return today <= (parts[-1].end or today) and (has_begun or len({each.billed.fixed_fee for each in parts}) > 1)
