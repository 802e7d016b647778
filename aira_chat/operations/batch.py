"""Operations that make one proposal. Each is prepared against the platform as the earlier ones will leave it."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import date
from functools import singledispatch
from typing import Any

from aira_chat.deals.account import Account
from aira_chat.deals.lowering import lower
from aira_chat.deals.steps import first_day, live, not_undone
from aira_chat.deals.timeline import Timeline
from aira_chat.describe import contract_terms
from aira_chat.messages import day
from aira_chat.operations.book import Book
from aira_chat.operations.names import find_customer, find_plan
from aira_chat.operations.problems import Invalid, Unclear, choice
from aira_chat.schemas.drafts import Check, CustomerDraft, SourcePoint
from aira_chat.schemas.edits import Option
from aira_chat.schemas.evidence import Evidence, Finding, Severity
from aira_chat.schemas.history import Step
from aira_chat.schemas.operations import (
    DATES_OF_A_DEAL,
    AnyOperation,
    BaseOperation,
    ChangePlan,
    ChangePrices,
    ChangeTerms,
    EndDeal,
    OnDeal,
    StartDeal,
)
from aira_chat.schemas.records import Plan


@dataclass(frozen=True)
class Origin:
    """Where an operation came from: its row of the draft, and what backs its values."""

    row: int = 0
    evidence: dict[str, Evidence] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    source_points: list[SourcePoint] = field(default_factory=list)


@singledispatch
def prepare(operation: BaseOperation, batch: "Batch") -> None:
    """Adds the operation's effect to the batch, or raises a `Problem`. Each family's module registers its own."""
    raise NotImplementedError(operation.op)


class Batch:
    """`customers`, `plans` and `accounts` are those that the operations change, as they will be.

    `unchanged` are the operations that ask for what is already so. `origins` are by an operation's id.
    `lookalikes` keeps each search for a new customer's namesakes, so that an edit of the draft need not repeat it.
    """

    def __init__(self, book: Book, lookalikes: dict[str, list[Finding]] | None = None) -> None:
        self.book = book
        self.lookalikes = {} if lookalikes is None else lookalikes
        self.customers: dict[str, CustomerDraft] = {}
        self.plans: dict[str, Plan] = {}
        self.accounts: dict[str, Account] = {}
        self.operations: list[AnyOperation] = []
        self.unchanged: list[AnyOperation] = []
        self.findings: list[Finding] = []
        self.origins: dict[str | None, Origin] = {}
        self._origin = Origin()

    def add(self, operation: AnyOperation, origin: Origin | None = None) -> None:
        self._origin = origin or Origin()
        if operation.id and operation.id in self.origins:
            raise Invalid("id", "operations.id_taken", id=operation.id)
        prepare(operation.model_copy(), self)

    def note(self, severity: Severity, key: str, /, **values: Any) -> None:
        self.findings.append(Finding.of(severity, key, **values))

    def customer(self, named: str, field: str = "customer") -> CustomerDraft:
        found = find_customer(self.book, named, self.customers, field)
        return self.customers.get(found.tax_id or "", found)

    def name_of(self, tax_id: str) -> str:
        return (tax_id in self.customers and self.customers[tax_id].legal_name) or self.book.name_of(tax_id)

    def plan(self, named: str) -> Plan:
        return find_plan(self.book, named, self.plans)

    def account(self, tax_id: str) -> Account:
        return self.accounts.get(tax_id) or self.book.account(tax_id)

    def account_of(self, operation: BaseOperation) -> Account:
        """Also puts the tax id in place of the customer's name."""
        operation.customer = self.customer(operation.customer or "").tax_id
        return self.account(operation.customer or "")

    def deal_of(self, operation: OnDeal, on: date | None) -> Timeline:
        """The deal named, or the customer's only one, or the only one that has not ended by that day."""
        account = self.account_of(operation)
        deals = [each for each in account.timelines.values() if each.stretches]
        if operation.deal:
            fitting = [each for each in deals if operation.deal in (each.deal, *_start_ids(each))]
        else:
            fitting = account.open_on(on or self.book.context.today()) or deals
        if len(fitting) == 1:
            operation.deal = fitting[0].deal
            return fitting[0]
        name, options = self.name_of(account.tax_id), [_deal_option(each) for each in fitting or deals]
        if not deals:
            raise Invalid("customer", "operations.no_deal", name=name)
        if operation.deal:
            raise Invalid("deal", "operations.unknown_deal", options, name=name, deal=operation.deal)
        raise Unclear("deal", "operations.several_deals", options, name=name)

    def deal_named(self, customer: str, deal: str | None = None, on: date | None = None) -> Timeline:
        return self.deal_of(OnDeal(op="", customer=customer, deal=deal), on)

    def open_deal_of(self, operation: OnDeal, on: date) -> Timeline:
        timeline = self.deal_of(operation, on)
        if timeline.end and timeline.end < on:
            name = self.name_of(timeline.tax_id)
            raise Invalid("from", "operations.deal_ended", name=name, end=day(timeline.end), start=day(on))
        return timeline

    def repeats(self, operation: AnyOperation) -> bool:
        """Whether the customer already has this operation, field for field. If so, it is set aside as unchanged."""
        account, wanted = self.account(operation.customer or ""), _content(operation)
        for each in reversed(live(not_undone(account.steps))):
            if _content(each.operation) == wanted and each.stop is None and _still_holds(each.step, account):
                self.unchanged.append(operation)
                return True
            if _overrides(each.operation, operation):
                break
        return False

    def accept(self, operation: AnyOperation, deal: str | None = None, **replay: Any) -> None:
        """Adds the operation to the proposal, and a step to its customer's history."""
        account = self.account(operation.customer or "")
        if operation.id and any(step.operation and step.operation.id == operation.id for step in account.steps):
            raise Invalid("id", "operations.id_taken", id=operation.id)
        self.include(operation, len(account.steps))
        self.accounts[account.tax_id] = account.then(
            Step(tax_id=account.tax_id, deal=deal, operation=operation, **replay)
        )

    def include(self, operation: AnyOperation, position: int = 0) -> None:
        """Adds it to the proposal alone. The same request on the same history always gets the same id."""
        digest = hashlib.sha256(json.dumps([position, _content(operation)], sort_keys=True).encode())
        operation.id = operation.id or f"op-{digest.hexdigest()[:8]}"
        self.operations.append(operation)
        self.origins[operation.id] = self._origin


def _content(operation: AnyOperation) -> dict[str, Any]:
    return operation.model_dump(mode="json", exclude={"id", "rates"}, exclude_defaults=True)


def _overrides(later: AnyOperation, operation: AnyOperation) -> bool:
    """Asking again for a price, a plan or an end that has since been replaced asks for it back."""
    if getattr(later, "deal", None) != getattr(operation, "deal", None):
        return False
    shared = _replaces(later) & _replaces(operation)
    since, first = first_day(later) or date.min, first_day(operation) or date.min
    return bool(shared & DATES_OF_A_DEAL or (shared and since <= first <= (getattr(later, "until", None) or date.max)))


def _replaces(operation: AnyOperation) -> set[str]:
    match operation:
        case EndDeal():
            return {"end_date"}
        case ChangeTerms(values=values):
            return {"due_day" if name == "due_days" else name for name in values.given}
        case ChangePrices(prices=prices):
            return {*prices.model_dump(exclude={"metrics"}, exclude_defaults=True), *prices.metrics}
    return {"plan"} if isinstance(operation, ChangePlan) else set()


def _still_holds(step: Step, account: Account) -> bool:
    """Not once its deal was voided, or taken afresh from the platform. Charges and credits outlive both."""
    if step.currency:
        return True
    timeline = account.timelines.get(step.deal or "")
    return bool(timeline and timeline.stretches and any(each.step is step for each in timeline.operations))


def _start_ids(timeline: Timeline) -> list[str | None]:
    return [each.operation.id for each in timeline.operations if isinstance(each.operation, StartDeal)]


def _deal_option(timeline: Timeline) -> Option:
    phases = lower(timeline)
    whole = phases[0].contract.model_copy(update={"end_date": timeline.end})
    return choice(phases[-1].plan.catalogue_name, "deal", timeline.deal, contract_terms(whole))
