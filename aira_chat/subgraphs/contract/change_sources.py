"""Reading a change: whose contract, which one, from when, and what it changes."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal

from aira_chat.api_client.platform import Stored
from aira_chat.documents.document import Document
from aira_chat.intake.review import plan_questions
from aira_chat.messages import day
from aira_chat.pricing.build import build_plan
from aira_chat.readers.prices import unheld_clauses
from aira_chat.schemas.amounts import find_amounts
from aira_chat.schemas.dates import find_dates, months_after
from aira_chat.schemas.drafts import CustomerDraft, PlanDraft
from aira_chat.schemas.edits import Changes, Edit, Option, Question
from aira_chat.schemas.records import Contract, Plan
from aira_chat.subgraphs.contract.term import DAY, term_changes
from aira_chat.subgraphs.mentions import find_mentioned, plan_named
from aira_chat.subgraphs.plan import bills_alike
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Goal, Row, Task
from aira_chat.subgraphs.verdict import Mention, Work
from aira_chat.text import fold

_ADJUSTS = re.compile(r"reajust|adjust")
_LOWERS = re.compile(r"reduz|reduc|diminu|baix|desconto|lower|decreas|\bcut\b|(?:^|\s)-\s?\d[\d.,]{0,9}\s?%")
_STARTS = re.compile(r"a partir|a contar|\b(?:from|starting|as of)\b")
_NAMES_THE_END = re.compile(r"\b(?:fim|final|termino|ate|end(?: of| date)|until|through)\b")


def read_change(work: Work, services: Services) -> None:
    task = work["task"]
    task.rows = task.rows or [Row()]
    row = task.rows[0]
    for document in work["sources"]:
        if not row.customer.tax_id and document.name:
            row.customer = services.reader.customers(document)[0]
            row.findings += unheld_clauses(document)
        row.terms = row.terms.changed(dates_of_change(task.goal, document, services))
        if (percent := percent_of_change(task.goal, document)) is not None:
            row.percent = percent
    named = plan_named(work["mention"].plan, services.platform) if task.goal in ("amendment", "correction") else None
    if not row.customer.tax_id and work["sources"]:
        # A plan that is itself corrected is everyone's on it, not the last customer's alone.
        mention = replace(work["mention"], recent=None) if named and task.goal == "correction" else work["mention"]
        row.customer = _mentioned(row.customer, mention, services)
    if named and not row.plan:
        row.plan_name = named.name
    if row.customer.tax_id:
        _find_contract(task, row, services)
    elif named and not row.plan and task.goal == "correction":
        row.plan = _amended(named, task, services)


def _mentioned(read: CustomerDraft, mention: Mention, services: Services) -> CustomerDraft:
    """An amendment that gives no CNPJ may still give the customer's name."""
    if read.legal_name and (found := find_mentioned(Mention(customer=read.legal_name), services.platform)).tax_id:
        return found
    found = find_mentioned(mention, services.platform)
    return read if read.questions and not found.tax_id and read.evidence else found


def dates_of_change(goal: Goal, document: Document, services: Services) -> Changes:
    """A message that gives one bare date gives the date of the change."""
    changes = term_changes(document, services)
    text = document.pages[0].text if document.name is None else ""
    found = find_dates(text, services.today())
    dated = any(edit.path in ("start_date", "end_date") for edit in changes.edits)
    if len(found) != 1 or found[0].ambiguous or (dated and goal != "ending"):
        return changes
    when, evidence = found[0].value, document.evidence(document.pages[0], found[0].start, found[0].end)
    if goal != "ending":
        path = "end_date" if _NAMES_THE_END.search(fold(text)) else "start_date"
        return Changes(edits=[*changes.edits, Edit(path=path, value=str(when), evidence=evidence)])
    if _STARTS.search(fold(text)):
        when -= DAY
    elif not found[0].has_day:
        ends = (when - DAY, when := months_after(when, 1) - DAY)
        if not _NAMES_THE_END.search(fold(text)):
            options = [Option(label=day(end), edits=[Edit(path="end_date", value=str(end))]) for end in ends]
            return Changes(questions=[Question.of("contract.when_ends", path="end_date", options=options)])
    return Changes(edits=[Edit(path="end_date", value=str(when), evidence=evidence)])


def percent_of_change(goal: Goal, document: Document) -> Decimal | None:
    """The one percentage of a request to adjust, or of an amendment that adjusts and states no new price."""
    text = "\n".join(page.text for page in document.pages) if goal in ("adjustment", "amendment") else ""
    amounts = find_amounts(text)
    percents = {amount.value for amount in amounts if amount.percent}
    only_adjusts = _ADJUSTS.search(fold(text)) and not any(amount.currency for amount in amounts)
    if len(percents) != 1 or not (goal == "adjustment" or only_adjusts):
        return None
    return percents.pop() * (-1 if _LOWERS.search(fold(text)) else 1)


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


def plan_before(contract: Contract, on: date | None, services: Services) -> Plan | None:
    """When the contract itself came from a change on that day, the plan that it replaced."""
    if contract.start_date != on:
        return None
    earlier = [stored.record for stored in services.platform.contracts(contract.tax_id).items]
    replaced = next((other for other in earlier if other.end_date == contract.start_date - DAY), None)
    stored = replaced and services.platform.find_plan(replaced.plan)
    return stored.record if stored else None


def _find_contract(task: Task, row: Row, services: Services) -> None:
    found = candidates(task.goal, row, services)
    chosen = found[0] if len(found) == 1 else next((stored for stored in found if stored.id == row.contract_id), None)
    if chosen and chosen.id == row.contract_id and row.contract:
        return
    row.contract_id, row.contract, row.plan = (chosen.id, chosen.record, None) if chosen else (None, None, None)
    current = chosen and services.platform.find_plan(chosen.record.plan)
    if not chosen or not current or task.goal not in ("amendment", "correction") or row.percent is not None:
        return
    if row.plan_name in (None, current.record.name):
        row.plan, row.plan_name = _amended(current.record, task, services), None
        # A relative change ("double the allowance") that was already made must not be made twice.
        if earlier := plan_before(chosen.record, row.terms.start_date, services):
            again = _amended(earlier, task, services)
            if not plan_questions(again) and bills_alike(build_plan(again), current.record):
                row.plan = PlanDraft.of(current.record)


def _amended(plan: Plan, task: Task, services: Services) -> PlanDraft:
    """A successor does not bill the setup fee again; a correction stands in for the first plan, and does."""
    draft = PlanDraft.of(plan)
    if task.goal == "amendment":
        draft.setup_fee = Decimal(0)
    for document in services.all_sources(task):
        # Beside an amendment, words with no number only introduce it: "mudaram a franquia, segue o aditivo".
        if document.name or not task.files or find_amounts(document.pages[0].text):
            draft = draft.changed(services.reader.plan_changes(document, draft, None))
    return draft
