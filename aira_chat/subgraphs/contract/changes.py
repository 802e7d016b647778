"""Amending, adjusting, correcting and ending a contract: which one, and whether anything changes."""

from pydantic import ValidationError

from aira_chat.api_client.platform import Stored
from aira_chat.describe import contract_terms, customer_title, describe
from aira_chat.language.dates import months_after
from aira_chat.messages import day, say
from aira_chat.schemas.drafts import PlanDraft, cause_of
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract
from aira_chat.subgraphs import risks
from aira_chat.subgraphs.contract.change_sources import candidates, day_of_change
from aira_chat.subgraphs.contract.onboarding import derived, without_setup
from aira_chat.subgraphs.contract.plan_correction import correct_plan
from aira_chat.subgraphs.contract.repricing import new_prices
from aira_chat.subgraphs.contract.succession import Change, nothing_changes, with_terms
from aira_chat.subgraphs.contract.term import DAY, end_and_renewal, states_an_end
from aira_chat.subgraphs.customer import differences
from aira_chat.subgraphs.plan import bills_alike, on_known_meters
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Goal, Row, about
from aira_chat.subgraphs.verdict import Verdict, Work

_DUE = {"due_day", "due_days"}


def judge_change(row: Row, earlier: list[Write], work: Work, services: Services) -> Verdict:
    goal = work["task"].goal
    if not row.customer.tax_id:
        if row.plan and row.plan_name:
            return correct_plan(row.plan, row.plan_name, services)
        return Verdict(questions=about("customer", row.customer.questions or [Question.of("chat.which_customer")]))
    if row.terms.questions:
        return Verdict(questions=about("terms", row.terms.questions))
    held = services.platform.contracts(row.customer.tax_id)
    if not held.items:
        return Verdict(closing=f"{say('contract.none', name=customer_title(row.customer))} {held.caveat or ''}".strip())
    if not (target := next((stored for stored in held.items if stored.id == row.contract_id), None)):
        return Verdict(questions=[_which_contract(goal, row, held.items, services)])
    if not (current := services.platform.find_plan(target.record.plan)):
        return Verdict(closing=say("contract.plan_unknown", name=target.record.plan))
    change = Change(goal, row, target, current.record, earlier, services)
    try:
        verdict = _end(change) if goal == "ending" else _amend(change)
    except ValidationError as error:
        return Verdict(questions=[Question.of("review.does_not_fit", path="terms", cause=cause_of(error))])
    if row.percent is not None or (row.plan and row.plan.phases):
        verdict = derived(verdict)
    findings = [*row.findings, *row.terms.findings, Finding.of("warning", "risks.issued_invoices")]
    findings += [*_customer_changes(change), *risks.pending_elsewhere(target.record.tax_id, work["thread"], services)]
    findings += [
        Finding.of("warning", "contract.later_stays", cost=risks.typical_invoice(current.record), later=describe(other))
        for other in (stored.record for stored in held.items)
        if other.start_date > target.record.start_date
    ]
    return verdict + Verdict(findings=findings)


def _end(change: Change) -> Verdict:
    if not (last := change.row.terms.end_date):
        return Verdict(questions=[_date_question(change.goal)])
    return nothing_changes(change.old) if last == change.old.end_date else change.ending(last)


def _amend(change: Change) -> Verdict:
    terms, old, on = change.row.terms, change.old, day_of_change(change.goal, change.row)
    draft = new_prices(change)
    if isinstance(draft, Verdict):
        return draft
    if terms.term_months and not (terms.start_date or terms.end_date) and change.goal != "correction":
        return Verdict(questions=[_extension_question(old, terms.term_months)])
    plan, stated = on_known_meters(draft, change.services), _stated_terms(change)
    from_the_start = change.goal == "correction" or on == old.start_date
    if from_the_start and "setup_fee" not in draft.evidence and not change.row.plan_name:
        plan.setup_fee = change.plan.setup_fee
    repriced = bool(draft.phases) or not bills_alike(
        plan, change.plan if from_the_start else without_setup(change.plan)
    )
    if not repriced and with_terms(old, **stated) == old:
        return _no_change(change, draft, said_something=bool(stated) or on == old.start_date)
    if from_the_start or not (repriced or (on and stated.keys() & _DUE)):
        return change.updating(stated, plan if repriced else None, draft)
    return change.succeeding(on, stated, plan, draft) if on else Verdict(questions=[_date_question(change.goal)])


def _stated_terms(change: Change) -> dict[str, object]:
    terms = change.row.terms
    # "Reajusta pelo IPCA" says where the percentage came from, not that the contract's index changes.
    changeable = _DUE if change.goal == "adjustment" else {*_DUE, "adjustment_index"}
    stated: dict[str, object] = terms.model_dump(include=changeable & terms.evidence.keys())
    if states_an_end(terms):
        stated |= end_and_renewal(terms, terms.start_date or change.old.start_date)
    if change.goal == "correction" and terms.start_date:
        stated["start_date"] = terms.start_date
    return stated


def _no_change(change: Change, draft: PlanDraft, said_something: bool) -> Verdict:
    if said_something or draft.evidence or change.row.percent or change.row.plan_name:
        return nothing_changes(change.old)
    if elsewhere := _customer_changes(change):
        return Verdict(closing=elsewhere[0].message)
    return Verdict(questions=[Question.of("contract.what_changes", path="plan", shown=describe(change.old))])


def _customer_changes(change: Change) -> list[Finding]:
    """An amendment may also give a new name, address or e-mail."""
    read = change.row.customer
    stored = read.evidence and change.services.platform.find_customer(change.old.tax_id)
    return differences(read, stored.record) if stored else []


def _date_question(goal: Goal) -> Question:
    if goal == "ending":
        return Question.of("contract.when_ends", path="terms.end_date")
    return Question.of("contract.from_when", path="terms.start_date")


def _extension_question(old: Contract, months: int) -> Question:
    """Asked, not computed: counted from the current end, the same amendment twice would extend twice."""
    last = old.end_date and months_after(old.end_date + DAY, months) - DAY
    options = [Option(label=day(last), edits=[Edit(path="terms.end_date", value=str(last))])] if last else []
    return Question.of("contract.extend_to", path="terms.end_date", options=options, months=months, shown=describe(old))


def _which_contract(goal: Goal, row: Row, held: list[Stored[Contract]], services: Services) -> Question:
    on, found = day_of_change(goal, row), candidates(goal, row, services)
    if not on and goal != "correction":
        return _date_question(goal)
    if on and not found:
        shown = "\n".join(describe(stored.record) for stored in held)
        return Question.of("contract.none_then", path=_date_question(goal).path, on=day(on), contracts=shown)
    options = [
        Option(
            label=each.record.plan, detail=contract_terms(each.record), edits=[Edit(path="contract_id", value=each.id)]
        )
        for each in found
    ]
    return Question.of("contract.which", path="contract_id", options=options)
