"""One signed contract, or one sentence, to a customer, a plan and the contract that joins them."""

from decimal import Decimal

from aira_chat.describe import describe
from aira_chat.documents.document import Document
from aira_chat.language.dates import months_after
from aira_chat.language.words import blanked
from aira_chat.messages import day, number, say
from aira_chat.pricing.scaling import scaled
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.prices import unheld_clauses
from aira_chat.schemas.drafts import Phase, PlanDraft
from aira_chat.schemas.edits import Changes, Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Plan
from aira_chat.subgraphs import risks
from aira_chat.subgraphs.contract.term import DAY, end_and_renewal, states_an_end, term_changes, with_terms_of
from aira_chat.subgraphs.customer import differences, new_customer, read_customers
from aira_chat.subgraphs.mentions import find_mentioned, plan_named, short_name, which_plan
from aira_chat.subgraphs.plan import on_known_meters, reusing_or_creating
from aira_chat.subgraphs.plan_sources import (
    apply_message,
    for_one_customer,
    hints_in,
    plan_rows,
    reread_with_new_hints,
    take_plan,
)
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Row, about
from aira_chat.subgraphs.verdict import Verdict, Work, proposing


def read_onboarding(work: Work, services: Services) -> None:
    task = work["task"]
    for document in work["sources"]:
        if document.name is None:
            _read_message(document, work, services)
        elif len(rows := read_customers(task, document, services)) == 1:
            take_plan(rows[0], plan_rows(document, services, hints_in(work["sources"])))
            rows[0].terms = with_terms_of(rows[0].terms, document, services)
            rows[0].findings += unheld_clauses(document)
    task.rows = task.rows or [Row()]
    reread_with_new_hints(task, services)


def _read_customer(message: Document, work: Work, services: Services) -> None:
    """A message may name a registered customer, give a new one's data, or add to what a file gave."""
    task = work["task"]
    if any(row.customer.evidence or row.customer.tax_id for row in task.rows):
        if task.files:
            read_customers(task, message, services)
        return
    row = task.rows[0] if task.rows else Row()
    named = find_mentioned(work["mention"], services.platform)
    typed = named if named.tax_id else services.reader.customers(message)[0]
    if typed.tax_id or typed.evidence.keys() - {"legal_name"} or (typed.legal_name and not named.questions[0].options):
        row.customer = services.complete_customer(typed) if typed is not named else named
    elif not task.files or not row.customer.questions:
        row.customer = named
    task.rows = task.rows or [row]


def _read_message(message: Document, work: Work, services: Services) -> None:
    task = work["task"]
    _read_customer(message, work, services)
    existing, terms = plan_named(work["mention"].plan, services.platform), term_changes(message, services)
    message = _without(message, terms)
    if existing:
        found = [Row(plan=for_one_customer(existing, message, services))]
    else:
        found = [] if any(row.plan for row in task.rows) else plan_rows(message, services)
    for row in task.rows:
        row.terms = row.terms.changed(terms)
        if row.plan:
            apply_message(row, message, services)
        elif existing and not found[0].plan:
            row.plan_name = existing.name
        else:
            take_plan(row, found)


def _without(message: Document, terms: Changes) -> Document:
    """The message with its term blanked out once that is read, so that no price reader asks about it."""
    text = message.pages[0].text
    dates = [edit.evidence for edit in terms.edits if edit.path in ("start_date", "end_date") and edit.value]
    for mark in dates if len(dates) == 2 else []:  # a lone date may be that of one price
        text = blanked(text, mark.start or 0, mark.end or 0)
    return Document.typed(text)


def judge_onboarding(row: Row, earlier: list[Write], work: Work, services: Services) -> Verdict:
    customer = _customer(row, work, services)
    existing = services.platform.find_plan(row.plan_name) if row.plan_name else None
    draft = PlanDraft.of(existing.record) if existing else row.plan
    questions = about("plan", plan_questions(draft)) if draft else [which_plan(services.platform)]
    verdict = customer + Verdict(findings=row.findings, questions=questions + _term_questions(row))
    if not (verdict.settled and draft and row.customer.tax_id and row.terms.start_date):
        return verdict
    plan = existing.record if existing else on_known_meters(draft, services)
    if not (draft.name or existing):
        plan.name = short_name(row.customer.legal_name or row.customer.tax_id)
    whole = Contract(
        tax_id=row.customer.tax_id,
        plan=plan.name,
        start_date=row.terms.start_date,
        **end_and_renewal(row.terms, row.terms.start_date),
        **row.terms.model_dump(include={"due_day", "due_days", "adjustment_index"}),
    )
    return _contracts(whole, plan, draft, row, verdict, earlier, services) + Verdict(
        findings=[*risks.pending_elsewhere(whole.tax_id, work["thread"], services), *_term_findings(row)]
    )


def _customer(row: Row, work: Work, services: Services) -> Verdict:
    if row.customer.tax_id and (
        stored := services.platform.find_customer(row.customer.tax_id, row.customer.legal_name)
    ):
        known = Finding.of("info", "contract.known_customer", name=stored.record.legal_name)
        row.customer.legal_name = row.customer.legal_name or stored.record.legal_name
        return Verdict(findings=[known, *differences(row.customer, stored.record)])
    if row.customer.questions and not row.customer.evidence:
        return Verdict(questions=about("customer", row.customer.questions))
    return new_customer(row, work, services)


def _term_questions(row: Row) -> list[Question]:
    terms = row.terms
    if terms.questions:
        return about("terms", terms.questions)
    if not terms.start_date:
        return [Question.of("contract.when_starts", path="terms.start_date")]
    if terms.end_date and terms.end_date < terms.start_date:
        return [
            Question.of(
                "contract.ends_first", path="terms.end_date", start=day(terms.start_date), end=day(terms.end_date)
            )
        ]
    return []


def _term_findings(row: Row) -> list[Finding]:
    findings = [*row.terms.findings, *risks.read_by_ocr(row.terms)]
    if not states_an_end(row.terms):
        findings.append(Finding.of("info", "contract.no_end"))
    if row.terms.due_day is None and row.terms.due_days is None:
        findings.append(Finding.of("info", "contract.no_due"))
    return findings


def _contracts(
    whole: Contract, plan: Plan, draft: PlanDraft, row: Row, verdict: Verdict, earlier: list[Write], services: Services
) -> Verdict:
    """One contract for each phase. Those that the platform already has are not made again."""
    held = services.platform.contracts(whole.tax_id).items
    previous_write: int | None = None
    previous_id: str | None = None
    for contract, priced in phases_of(whole, plan, draft.phases):
        if priced != plan or not row.plan_name:
            source = draft if priced == plan else draft.model_copy(update={"formula_plan": None, "source_points": []})
            priced, planned = reusing_or_creating(priced, source, earlier + verdict.writes, services)
            verdict += planned if source is draft else derived(planned)
        contract = contract.model_copy(update={"plan": priced.name, "replaces": previous_id})
        if same := next(
            (c for c in held if (c.record.plan, c.record.start_date) == (priced.name, contract.start_date)), None
        ):
            previous_write, previous_id = None, same.id
            continue
        write = Write(
            action="create",
            kind="contract",
            after=contract,
            follows=previous_write,
            evidence=row.terms.evidence,
            plans=[priced],
            editable=not draft.phases,
        )
        previous_write, previous_id = len(verdict.writes), None
        verdict += proposing(write, services.platform)
        verdict.findings += risks.starts_in_the_past(contract.start_date, priced, services.today())
        verdict.findings += risks.overlapping(contract, priced, [stored.record for stored in held])
    if not verdict.writes:
        return Verdict(closing="\n".join([say("contract.exists"), *(describe(stored.record) for stored in held)]))
    return verdict


def phases_of(whole: Contract, plan: Plan, phases: list[Phase]) -> list[tuple[Contract, Plan]]:
    """Consecutive contracts, each with its plan. Only the first bills the setup fee."""
    stretches: list[tuple[Contract, Plan]] = []
    start, months = whole.start_date, 0
    for phase in phases:
        months += phase.months
        following = months_after(whole.start_date, months)
        cheaper = scaled(plan, -phase.percent_off)
        if phase.only_fixed_fee:
            cheaper = plan.model_copy(update={"fixed_fee": cheaper.fixed_fee})
        cheaper.name = say("contract.phase_name", name=plan.name, percent=number(phase.percent_off))
        if not whole.in_force(following):
            plan = cheaper
            break
        stretches.append(
            (whole.model_copy(update={"start_date": start, "end_date": following - DAY, "renews_on": None}), cheaper)
        )
        start = following
    stretches.append((whole.model_copy(update={"start_date": start}), plan))
    if len(stretches) > 1 and plan.setup_fee:
        stretches[-1] = (
            stretches[-1][0],
            plan.model_copy(update={"name": say("contract.no_setup_name", name=plan.name)}),
        )
    return [stretches[0], *((contract, without_setup(later)) for contract, later in stretches[1:])]


def derived(verdict: Verdict) -> Verdict:
    for write in verdict.writes:
        write.editable = False
    return verdict


def without_setup(plan: Plan) -> Plan:
    return plan.model_copy(update={"setup_fee": Decimal(0)})
