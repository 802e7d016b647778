"""From a batch of operations to what a person approves: the writes, their findings, the invoices before and after."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from aira_chat.deals.account import Account, Holdings
from aira_chat.deals.changes import deal_changes, invoice_changes
from aira_chat.deals.diff import diff_deal, diff_extras
from aira_chat.deals.rules import Review
from aira_chat.deals.timeline import fold
from aira_chat.messages import language, money, month, number, say
from aira_chat.operations import risks
from aira_chat.operations.batch import Batch, Origin
from aira_chat.operations.sentences import sentence
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.compact import LONG, Compactor, lean
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.history import Step
from aira_chat.schemas.operations import AddCharge, AnyOperation, CreatePlan, GrantCredit, StartDeal
from aira_chat.schemas.proposal import FileRef, InvoiceChange, Proposal, Write
from aira_chat.schemas.records import Contract, Extra, Plan

_MOST_CUSTOMERS_INVOICED = 25
_MOST_CUSTOMERS_COMPARED = 200  # past this, a search of the platform for each name would take minutes


@dataclass
class Changes:
    """What a batch comes to. `refusals` are the platform's, by the row that asked for the write.

    `leading` findings are shown before all others, whatever they cost. `after` is what each customer whose invoices
    were compared will hold.
    """

    batch: Batch
    writes: list[Write] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    leading: list[Finding] = field(default_factory=list)
    refusals: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    invoices: list[InvoiceChange] = field(default_factory=list)
    offers: list[AnyOperation] = field(default_factory=list)
    made_plans: set[str] = field(default_factory=set)
    after: dict[str, Holdings] = field(default_factory=dict)

    @cached_property
    def compact(self) -> Compactor:
        return Compactor(is_long=len(self.batch.operations) > LONG)

    def add(self, write: Write, origin: Origin) -> None:
        write.row = origin.row
        self.note(self.batch.book.platform.check(write), origin)
        self.writes.append(self.compact(write))

    def note(self, findings: list[Finding], origin: Origin) -> None:
        for finding in findings:
            if finding.severity == "error":
                self.refusals[origin.row].append(finding.message)
            else:
                self.findings.append(finding)


def changes_of(batch: Batch) -> Changes:
    """Customers come first, then plans, then each customer's contracts, so that every write finds what it needs."""
    changes = Changes(batch, findings=list(batch.findings))
    for model in (*batch.operations, *batch.customers.values()):
        changes.compact(model)
    for tax_id in batch.customers:
        _add_customer(changes, tax_id)
    for operation in batch.operations:
        if isinstance(operation, CreatePlan):
            _add_catalogue_plan(changes, operation.record, batch.origins[operation.id])
    for index, account in enumerate(batch.accounts.values()):
        _add_account(changes, account, with_invoices=index < _MOST_CUSTOMERS_INVOICED)
    if len(batch.accounts) > _MOST_CUSTOMERS_INVOICED and changes.invoices:
        changes.findings.append(Finding.of("info", "operations.some_invoices", most=_MOST_CUSTOMERS_INVOICED))
    if len(batch.customers) > _MOST_CUSTOMERS_COMPARED:
        changes.findings.append(Finding.of("info", "risks.not_compared", most=_MOST_CUSTOMERS_COMPARED))
    if any(write.action != "create" for write in changes.writes):
        changes.findings.append(Finding.of("warning", "risks.issued_invoices"))
    return changes


def proposal_of(changes: Changes, thread: str, revision: int, files: list[FileRef]) -> Proposal:
    batch = changes.batch
    context, findings = batch.book.context, changes.findings + unchanged(batch)
    for tax_id in batch.accounts if len(batch.accounts) <= _MOST_CUSTOMERS_COMPARED else []:
        findings += risks.pending_elsewhere(tax_id, thread, context.store.proposals)
    if not changes.writes:
        findings.append(Finding.of("info", "operations.no_invoice_changes"))
    for write in changes.writes:
        write.payloads = [*map(lean, context.platform.payloads(write))]
    platform, findings = context.platform.name, changes.leading + risks.by_cost(findings)
    proposal = Proposal.of(thread, revision, platform, changes.writes, findings, files, batch.operations)
    proposal.invoices, proposal.offers = changes.invoices, changes.offers
    for tax_id, account in batch.accounts.items():
        own = [step for step in account.new_steps if step.operation]
        for change in deal_changes(batch.book.account(tax_id), account):
            change.row = _origins(batch, [step for step in own if step.deal == change.deal] or own)[0].row
            proposal.deals.append(lean(change))
    proposal.evidence = {id: origin.evidence for id, origin in batch.origins.items() if id and origin.evidence}
    proposal.rows = {id: origin.row for id, origin in batch.origins.items() if id}
    named = [*batch.accounts, *(change.tax_id for change in changes.invoices)]
    proposal.names = {tax_id: batch.name_of(tax_id) for tax_id in dict.fromkeys(named)}
    proposal.steps = [step for account in batch.accounts.values() for step in account.new_steps]
    proposal.steps += [Step(tax_id="", operation=each) for each in batch.operations if isinstance(each, CreatePlan)]
    proposal.seen = {tax_id: account.approved for tax_id, account in batch.accounts.items()}
    return proposal


def unchanged(batch: Batch) -> list[Finding]:
    names = {each.customer: batch.name_of(each.customer) for each in batch.unchanged if each.customer}
    return [Finding.of("info", "operations.unchanged", what=sentence(each, names)) for each in batch.unchanged]


def _origins(batch: Batch, steps: list[Step]) -> list[Origin]:
    return [batch.origins[step.operation.id] for step in steps if step.operation]


def _add_customer(changes: Changes, tax_id: str) -> None:
    batch = changes.batch
    stored, after = batch.book.customer(tax_id), batch.customers[tax_id].record()
    steps = [step for step in batch.accounts[tax_id].new_steps if step.before or not step.deal]
    origin = _origins(batch, steps)[0]
    evidence = {path.rpartition(".")[2]: mark for path, mark in origin.evidence.items()}
    write = Write(action="create", kind="customer", after=after, evidence=evidence, checks=origin.checks)
    if stored:
        write.action, write.before, write.record_id = "update", stored.record.record(), stored.id
    elif len(batch.customers) <= _MOST_CUSTOMERS_COMPARED:
        if (key := f"{tax_id} {after.legal_name} {language()}") not in batch.lookalikes:
            batch.lookalikes[key] = list(risks.lookalikes(after, batch.book.platform))
        changes.findings += batch.lookalikes[key]
    if write.before != after:
        changes.add(write, origin)


def _add_catalogue_plan(changes: Changes, plan: Plan, origin: Origin) -> None:
    book = changes.batch.book
    changes.findings += [*risks.meters_used(plan, book.meters), *risks.unusual_prices(plan, book.catalogue)]
    changes.made_plans.add(plan_key(plan.name))
    shown = {"evidence": origin.evidence, "checks": origin.checks, "source_points": origin.source_points}
    changes.add(Write.model_validate({"action": "create", "kind": "plan", "after": plan} | shown), origin)


def _add_account(changes: Changes, account: Account, *, with_invoices: bool) -> None:
    batch, held = changes.batch, account.held
    steps = [step for step in account.new_steps if step.operation]
    origins, before = _origins(batch, steps), batch.book.account(account.tax_id)
    wanted = {deal: held.wanted(timeline) for deal, timeline in account.timelines.items()}
    first_write = len(changes.writes)
    for deal in dict.fromkeys([*held.deals, *wanted]):
        writes = diff_deal(held.deals.get(deal, {}), wanted.get(deal, []), held.rules, batch.book.platform.unkept)
        own = [step for step in steps if step.deal == deal]
        _add_deal(changes, writes, own, _origins(batch, own) or origins)
        if writes and any(step.starting_point and step.deal == deal for step in account.new_steps):
            changes.findings.append(Finding.of("info", "operations.starting_point", name=batch.name_of(held.tax_id)))
    if account.unfinished:
        changes.findings.append(Finding.of("warning", "operations.unfinished", name=batch.name_of(held.tax_id)))
    old, new = before.extras, account.extras
    others = [new, *(held.rules.extras(steps, fold(steps)) for steps in account.attempts)]
    keys = list(dict.fromkeys(key for other in others for key in {**old, **other} if old.get(key) != other.get(key)))
    for write in diff_extras(held.extras, new, keys, held.rules):
        write.editable = False
        if write.action == "create" and isinstance(write.after, Extra):
            write.due = held.rules.due(write.after, wanted)
        changes.add(write, batch.origins.get(getattr(write.after, "key", "").partition("/")[0], origins[-1]))
    if writes := changes.writes[first_write:]:
        _add_review(changes, held.tax_id, held.rules.review(writes, wanted), origins[-1])
    if with_invoices:
        kept = {extra.key: extra for extra in held.extras.values() if extra.key not in keys}
        deals = {deal: {str(index): each for index, each in enumerate(own)} for deal, own in wanted.items() if own}
        after = Holdings(held.tax_id, deals, kept | {key: new[key] for key in keys if key in new}, held.rules)
        changes.after[held.tax_id] = after
        changes.invoices += (months := invoice_changes(held, after, changes.writes[first_write:]))
        if held.deals and any(step.deal in held.deals and not step.currency for step in steps or account.new_steps):
            _offer_to_settle(changes, months)


def _add_deal(changes: Changes, writes: list[Write], steps: list[Step], origins: list[Origin]) -> None:
    """The deal's new plans, then its contracts."""
    book, origin = changes.batch.book, origins[-1]
    evidence = {path: mark for each in origins for path, mark in each.evidence.items()}
    is_plain = len(steps) == 1 and len([each for each in writes if each.action != "end"]) == 1
    for plan in (write.plans[0] for write in writes if write.action != "void"):
        if plan_key(plan.name) not in changes.made_plans and not book.plan(plan.name):
            changes.made_plans.add(plan_key(plan.name))
            marks = {path.removeprefix("prices."): mark for path, mark in evidence.items() if "prices." in path}
            can_edit = is_plain and getattr(steps[0].operation, "prices", None) is not None
            changes.add(Write(action="create", kind="plan", after=plan, evidence=marks, editable=can_edit), origin)
    offset = len(changes.writes)
    for write in writes:
        assert isinstance(write.after, Contract)
        write.follows = None if write.follows is None else write.follows + offset
        write.editable = is_plain and write.action != "end" and write.action != "void"
        if write.action in ("create", "update"):
            write.evidence = {"start_date" if path == "from" else path: mark for path, mark in evidence.items()}
        if write.action == "create" and not any(isinstance(step.operation, StartDeal) for step in steps):
            changes.findings += risks.mid_period(write.plans[-1], write.after.start_date)
        changes.add(write, origin)


def _add_review(changes: Changes, tax_id: str, review: Review, origin: Origin) -> None:
    """Service that the platform will not invoice is offered as a charge."""
    book = changes.batch.book
    changes.leading += review.leading
    changes.note(review.findings, origin)
    changes.findings += [Finding.of("warning", "platform.trouble", cause=remark) for remark in book.remarks[tax_id]]
    for currency in sorted({line.currency for line in review.unbilled}):
        if (total := sum(line.amount for line in review.unbilled if line.currency == currency)) > 0:
            charge = {"op": "add_charge", "customer": tax_id, "amount": total, "currency": currency}
            charge |= {"description": say("invoices.unbilled"), "month": f"{book.context.today():%Y-%m}"}
            changes.offers.append(AddCharge.model_validate(charge))


def _offer_to_settle(changes: Changes, months: list[InvoiceChange]) -> None:
    """Invoices already issued never change, so a back-dated change leaves a difference to charge or to credit."""
    batch, this_month = changes.batch, changes.batch.book.context.today().replace(day=1)
    past: dict[tuple[str, str], list[InvoiceChange]] = defaultdict(list)
    for change in months:
        if change.month < f"{this_month:%Y-%m}":
            past[change.tax_id, change.currency].append(change)
    for (tax_id, currency), own in past.items():
        total, name = sum((each.after - each.before for each in own), Decimal(0)), batch.name_of(tax_id)
        if any(each.after_at_usage - each.before_at_usage != each.after - each.before for each in own):
            changes.findings.append(Finding.of("warning", "operations.back_dated_usage", name=name))
        if not total:
            continue
        if any(each.customer == tax_id and isinstance(each, AddCharge | GrantCredit) for each in batch.operations):
            owed = {"name": name, "months": number(len(own)), "amount": money(total, currency)}
            changes.findings.append(
                Finding.of("warning", "operations.back_dated", cost=abs(total), evidence=None, **owed)
            )
            continue
        shared = {"customer": tax_id, "amount": abs(total), "currency": currency}
        if total > 0:
            charge = {"op": "add_charge", "description": say("operations.difference"), "month": f"{this_month:%Y-%m}"}
            changes.offers.append(AddCharge.model_validate(shared | charge))
        else:
            changes.offers.append(
                GrantCredit.model_validate(shared | {"op": "grant_credit", "from": this_month, "price": 0})
            )
        values = {
            "name": name,
            "months": number(len(own)),
            "amount": money(abs(total), currency),
            "on": month(f"{this_month:%Y-%m}"),
        }
        key = "operations.back_dated_charge" if total > 0 else "operations.back_dated_credit"
        changes.findings.append(Finding.of("warning", key, cost=abs(total), evidence=None, **values))
