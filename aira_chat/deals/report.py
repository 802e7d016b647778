"""Each deal of an account on one day: its plan, its status and its monthly recurring revenue."""

from datetime import date
from decimal import Decimal

from pydantic import JsonValue

from aira_chat.deals.account import Account
from aira_chat.deals.steps import live, not_undone
from aira_chat.language.dates import months_after
from aira_chat.pricing.rating import rate, to_cents
from aira_chat.schemas.book import Status
from aira_chat.schemas.fields import MONTHS, Schema
from aira_chat.schemas.history import Phase
from aira_chat.schemas.operations import OnDeal
from aira_chat.schemas.records import Plan


class DealReport(Schema):
    """One line of `report --json`. Each of the `operations` also has the `proposal` that approved it."""

    deal: str
    tax_id: str
    legal_name: str | None
    plan: str
    status: Status
    currency: str
    mrr: Decimal
    start_date: date
    end_date: date | None
    adjusts_on: date | None
    renews_on: date | None
    adjustment_index: str | None
    due_day: int | None
    due_days: int | None
    billed_to: str | None
    operations: list[dict[str, JsonValue]]


def report(account: Account, legal_name: str | None, on: date) -> list[DealReport]:
    return [_line(account, deal, legal_name, on) for deal in account.held.deals]


def _line(account: Account, deal: str, legal_name: str | None, on: date) -> DealReport:
    phases = account.held.phases(deal)
    phase = next((each for each in phases if on <= (each.contract.end_date or date.max)), phases[-1])
    first, last, status = phases[0].contract, phases[-1].contract, _status(phases, phase, on)
    anniversary = account.timelines[deal].anniversary if deal in account.timelines else first.start_date
    return DealReport(
        deal=deal,
        tax_id=account.tax_id,
        legal_name=legal_name,
        plan=phase.plan.catalogue_name,
        status=status,
        currency=phase.plan.currency,
        mrr=monthly_revenue(phase.plan) if status == "active" else Decimal("0.00"),
        start_date=first.start_date,
        adjusts_on=months_after(anniversary, 12) if last.adjustment_index else None,
        operations=_operations(account, deal),
        **last.model_dump(include={"end_date", "renews_on", "adjustment_index"}),
        **phase.contract.model_dump(include={"due_day", "due_days", "billed_to"}),
    )


def monthly_revenue(plan: Plan) -> Decimal:
    """What the plan bills in a month at no usage."""
    return to_cents(rate(plan, {}).exact / MONTHS[plan.interval])


def _status(phases: list[Phase], nearest: Phase, on: date) -> Status:
    if on < phases[0].contract.start_date:
        return "future"
    if on > (phases[-1].contract.end_date or date.max):
        return "ended"
    return "active" if nearest.contract.in_force(on) and not nearest.contract.paused else "paused"


def _operations(account: Account, deal: str) -> list[dict[str, JsonValue]]:
    """The deal's own, and the customer's charges and credits that belong to no deal."""
    return [
        each.operation.as_json() | {"proposal": each.step.proposal}
        for each in live(not_undone(account.steps))
        if each.step.deal == deal or (each.step.deal is None and isinstance(each.operation, OnDeal))
    ]
