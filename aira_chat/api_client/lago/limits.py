"""What Lago cannot do with one write, on the day that it is sent."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from aira_chat.api_client.lago.coupons import is_coupon
from aira_chat.api_client.lago.extras import new_wallet
from aira_chat.api_client.lago.periods import closed_periods
from aira_chat.api_client.lago.plans import subunits
from aira_chat.deals.steps import DAY
from aira_chat.messages import day, money, month
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.history import Phase
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Commitment, Contract, Credit, Extra


def contract_limits(write: Write, contract: Contract, today: date) -> Iterator[Finding]:
    before = write.before if isinstance(write.before, Contract) else None
    if write.action == "void":
        return
    if contract.billed_to:
        yield Finding.of("error", "lago.billed_to")
    if before and (plan_key(before.plan), before.in_advance) != (plan_key(contract.plan), contract.in_advance):
        yield Finding.of("error", "abilities.lago_plan_fixed")
    if before and before.start_date != contract.start_date and before.start_date <= today:
        yield Finding.of("error", "abilities.lago_started")
    # Only an upgrade can end a subscription at once.
    is_over = (contract.end_date or date.max) < today - DAY * write.hands_over
    if is_over and not before:
        yield Finding.of("error", "lago.phase_is_over", end=day(contract.end_date or today))
    elif is_over and before and before.end_date != contract.end_date:
        yield Finding.of("error", "lago.back_dated", today=day(today), tomorrow=day(today + DAY))
    elif not before and write.plans:
        yield from _late_start(write, Phase(contract=contract, plan=write.plans[0]), today)


def _late_start(write: Write, phase: Phase, today: date) -> Iterator[Finding]:
    start, currency = phase.contract.start_date, phase.plan.currency
    if not write.takes_over:
        if lines := closed_periods(phase, today):
            total = sum((line.amount for line in lines), Decimal(0))
            yield Finding.of(
                "warning", "lago.closed_periods", cost=total, start=day(start), amount=money(total, currency)
            )
    elif write.takes_over == "downgrade" and start <= today:
        yield Finding.of("error", "lago.late_downgrade", start=day(start))


def extra_limits(write: Write, extra: Extra, today: date) -> Iterator[Finding]:
    if isinstance(extra, Commitment):
        yield Finding.of("error", "lago.commitment")
    elif write.action == "void":
        if extra.kind == "charge" and not write.due:
            yield Finding.of(
                "error", "lago.invoice_issued", what=extra.description, amount=money(extra.amount, extra.currency)
            )
    elif extra.amount * subunits(extra.currency) % 1:
        yield Finding.of("error", "abilities.lago_cents", amount=money(extra.amount, extra.currency))
    elif isinstance(extra, Credit):
        if is_coupon(extra):
            values = {"month": month(f"{extra.start_date:%Y-%m}"), "amount": money(extra.amount, extra.currency)}
            yield Finding.of("info", "lago.coupon", cost=None, evidence=None, **values)
        elif extra.price > extra.amount:
            yield Finding.of("error", "lago.credit_price")
        elif (new_wallet(extra, today).closes or date.max) <= today:
            yield Finding.of("error", "lago.credit_expired")
        elif extra.price and write.action == "create":
            yield Finding.of("warning", "lago.credit_once_paid", amount=money(extra.price, extra.currency))
    elif not write.due:
        yield Finding.of(
            "warning", "lago.issued_at_once", what=extra.description, amount=money(extra.amount, extra.currency)
        )
