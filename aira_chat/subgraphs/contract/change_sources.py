"""Reading a change: whose contract, which one, from when, and what it changes."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal

from aira_chat.api_client.platform import Stored
from aira_chat.documents.document import Document
from aira_chat.language.amounts import find_amounts
from aira_chat.language.words import fold
from aira_chat.pricing.build import build_plan
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.prices import significant_spans, unheld_clauses
from aira_chat.schemas.drafts import CustomerDraft, PlanDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import FileRef
from aira_chat.schemas.records import Contract, Plan
from aira_chat.subgraphs.contract.repricing import adjustment_in
from aira_chat.subgraphs.contract.succession import plan_before
from aira_chat.subgraphs.contract.term import DAY, FROM_THEN, dates_of_change
from aira_chat.subgraphs.mentions import find_mentioned, plan_named
from aira_chat.subgraphs.plan import bills_alike
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Goal, Row, Task
from aira_chat.subgraphs.verdict import Mention, Work

_CUSTOMER_DATA = re.compile(r"\S@\S|\b(?:endereco|razao social|address)\b")


def read_change(work: Work, services: Services) -> None:
    task, sources, mention = work["task"], work["sources"], work["mention"]
    for document in sources:
        task.goal = task.goal if document.name else _goal_of(task.goal, document)
        for row in [_row_of(document, task, services)] if document.name else task.rows or _first_row(task):
            _read(document, task.goal, row, services)
    named = plan_named(mention.plan, services.platform) if task.goal in ("amendment", "correction") else None
    for row in task.rows or _first_row(task):
        if named and not row.plan:
            row.plan_name = named.name
        if sources and not row.customer.tax_id:
            # A plan that is itself corrected is everyone's on it, not the last customer's alone.
            whose = replace(mention, recent=None) if row.files or (named and task.goal == "correction") else mention
            row.customer = _mentioned(row.customer, whose, services)
        if row.customer.tax_id:
            _find_contract(task, row, services)
        elif named and not row.plan and task.goal == "correction":
            row.plan = _amended(named, task, row, services)


def _first_row(task: Task) -> list[Row]:
    task.rows = [Row()]
    return task.rows


def _goal_of(goal: Goal, message: Document) -> Goal:
    """A percentage that is no adjustment, or a price "corrected" from a date, is an amendment."""
    text = message.pages[0].text
    amounts = {span.kind for span in significant_spans(text)} & {"money", "percent", "number"}
    if goal == "adjustment" and amounts & {"money", "percent"} and not adjustment_in(message, Row(), True).edits:
        return "amendment"
    return "amendment" if goal == "correction" and amounts and FROM_THEN.search(fold(text)) else goal


def _row_of(document: Document, task: Task, services: Services) -> Row:
    """Each amendment has a row of its own. A file that names no customer is an annex of the one before."""
    customer = services.reader.customers(document)[0]
    if not task.rows or (customer.tax_id and task.rows[-1].customer.tax_id and task.rows[-1].files):
        task.rows.append(Row())
    row = task.rows[-1]
    row.customer = row.customer if row.customer.tax_id and not customer.tax_id else customer
    row.files.append(FileRef(id=document.id, name=document.name or ""))
    row.findings += unheld_clauses(document)
    row.drafted_from = None
    return row


def _read(document: Document, goal: Goal, row: Row, services: Services) -> None:
    row.terms = row.terms.changed(dates_of_change(goal, document, services))
    if goal in ("adjustment", "amendment"):
        adjusted = row.edited(adjustment_in(document, row, goal == "adjustment").edits)
        row.percent, row.adjusts = adjusted.percent, adjusted.adjusts
    if not document.name and _CUSTOMER_DATA.search(fold(document.pages[0].text)):
        row.findings.append(Finding.of("warning", "contract.customer_stays"))


def _mentioned(read: CustomerDraft, mention: Mention, services: Services) -> CustomerDraft:
    """An amendment that gives no CNPJ may still give the customer's name."""
    if read.legal_name and (found := find_mentioned(Mention(read.legal_name), services.platform)).tax_id:
        return found
    found = find_mentioned(mention, services.platform)
    return read if read.questions and not found.tax_id and read.evidence else found


def day_of_change(goal: Goal, row: Row) -> date | None:
    """A correction has none: it holds from the contract's start."""
    return None if goal == "correction" else row.terms.end_date if goal == "ending" else row.terms.start_date


def candidates(goal: Goal, row: Row, services: Services) -> list[Stored[Contract]]:
    """The contracts that the change may be about."""
    held = services.platform.contracts(row.customer.tax_id).items
    if not (on := day_of_change(goal, row)):
        return [stored for stored in held if (stored.record.end_date or date.max) >= services.today()] or held
    # A renewal starts the day after its contract ends.
    just_ended = [stored for stored in held if goal != "ending" and stored.record.end_date == on - DAY]
    return [stored for stored in held if stored.record.in_force(on)] or just_ended


def _find_contract(task: Task, row: Row, services: Services) -> None:
    """Also drafts its new prices, from its own plan or the one named, whenever that starting point changes."""
    found = candidates(task.goal, row, services)
    chosen = found[0] if len(found) == 1 else next((stored for stored in found if stored.id == row.contract_id), None)
    if not chosen:
        row.contract_id = row.contract = None
        return
    if chosen.id != row.contract_id or not row.contract:
        row.contract_id, row.contract = chosen.id, chosen.record
    base = services.platform.find_plan(row.plan_name or chosen.record.plan)
    if not base or base.record.name == row.drafted_from or task.goal not in ("amendment", "correction") or row.percent:
        return
    row.plan, row.drafted_from = _amended(base.record, task, row, services), base.record.name
    # A relative change ("double the allowance") that was already made must not be made twice.
    if not row.plan_name and (earlier := plan_before(chosen.record, row.terms.start_date, services)):
        again = _amended(earlier, task, row, services)
        if not plan_questions(again) and bills_alike(build_plan(again), base.record):
            row.plan = PlanDraft.of(base.record)


def _amended(plan: Plan, task: Task, row: Row, services: Services) -> PlanDraft:
    """A successor does not bill the setup fee again; a correction stands in for the first plan, and does."""
    draft = PlanDraft.of(plan)
    if task.goal == "amendment":
        draft.setup_fee = Decimal(0)
    # Beside a file, words with no number only introduce it: "mudaram a franquia, segue o aditivo".
    texts = [text for text in task.texts if not row.files or find_amounts(text)]
    for document in [*map(services.open_file, row.files), *map(Document.typed, texts)]:
        draft = draft.changed(services.reader.plan_changes(document, draft, None))
    return draft
