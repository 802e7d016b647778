"""How a change shows on the invoices: each month whose total moves, before and after; and on the MRR."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from aira_chat.deals.account import Account, Holdings
from aira_chat.deals.invoices import billed
from aira_chat.deals.recurring import Usage
from aira_chat.deals.report import monthly_revenue
from aira_chat.deals.steps import DAY, Live
from aira_chat.deals.timeline import Timeline
from aira_chat.language.dates import months_after
from aira_chat.pricing.typical import typical_usages
from aira_chat.schemas.book import DealChange
from aira_chat.schemas.operations import EndDeal
from aira_chat.schemas.proposal import InvoiceChange, Write
from aira_chat.schemas.records import OneOffCharge

_MOST_MONTHS = 120


def invoice_changes(before: Holdings, after: Holdings, writes: list[Write]) -> list[InvoiceChange]:
    """From the first date that the writes name, to a year past the last: a change with no end goes on alike."""
    dates = [day for write in writes for record in (write.before, write.after) for day in _dates(record)]
    if not dates:
        return []
    first = min(dates).replace(day=1)
    last = min(months_after(max(dates), after.rules.months_shown - 1), months_after(first, _MOST_MONTHS))
    plans = [phase.plan for held in (after, before) for deal in held.deals for phase in held.phases(deal)]
    old, new = (_totals(held, first, last, {}) for held in (before, after))
    # A heavy usage reaches every tier. A lighter one shows what a cap or a volume price would hide.
    for usage in reversed(typical_usages(*plans)):
        old_used, new_used = (_totals(held, first, last, usage) for held in (before, after))
        if old_used != new_used:
            break
    return [
        InvoiceChange(
            month=f"{key[0]:%Y-%m}",
            currency=key[1],
            tax_id=key[2],
            before=old[key],
            after=new[key],
            usage=usage,
            before_at_usage=old_used[key],
            after_at_usage=new_used[key],
        )
        for key in sorted({*old, *new, *old_used, *new_used}, key=lambda key: key[::-1])
        if (old[key], old_used[key]) != (new[key], new_used[key])
    ]


def _dates(record: object) -> list[date]:
    if isinstance(record, OneOffCharge):
        return [date.fromisoformat(f"{record.month}-01")]
    return [day for name in ("start_date", "end_date", "expires") if (day := getattr(record, name, None))]


def _totals(held: Holdings, first: date, last: date, usage: Usage) -> dict[tuple[date, str, str], Decimal]:
    totals: dict[tuple[date, str, str], Decimal] = defaultdict(lambda: Decimal("0.00"))
    for line in billed(held, first, last, usage):
        totals[line.month, line.currency, line.payer] += line.amount
    return totals


def deal_changes(before: Account, after: Account) -> Iterator[DealChange]:
    """One for each deal that gains or loses an operation."""
    for deal in dict.fromkeys([*before.timelines, *after.timelines]):
        old, new = (account.timelines.get(deal) for account in (before, after))
        had, has = ({each.operation.id: each for each in own.operations} if own else {} for own in (old, new))
        shown = new if new and new.stretches else old
        if had.keys() == has.keys() or not (shown and shown.stretches):
            continue
        on = max(shown.start, min(_takes_effect((had | has)[id], shown) for id in had.keys() ^ has.keys()))
        plan = shown.nearest(on).listed
        yield DealChange(
            tax_id=after.tax_id,
            deal=deal,
            plan=plan.catalogue_name,
            currency=plan.currency,
            on=on,
            mrr_before=_mrr(old, on),
            mrr_after=_mrr(new, on),
        )


def _takes_effect(made: Live, timeline: Timeline) -> date:
    return made.operation.last_day + DAY if isinstance(made.operation, EndDeal) else made.start or timeline.start


def _mrr(timeline: Timeline | None, on: date) -> Decimal:
    billing = [each.billed for each in timeline.between(on, on) if not each.paused] if timeline else []
    return monthly_revenue(billing[0]) if billing else Decimal("0.00")
