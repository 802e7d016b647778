"""Getting a row's plan draft from files and messages."""

from aira_chat.documents.document import Document
from aira_chat.errors import Unsupported
from aira_chat.language.words import words
from aira_chat.messages import say
from aira_chat.readers.prices import read_plan_name
from aira_chat.readers.workbook import read_hints
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import FileRef
from aira_chat.schemas.records import Plan
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Row, Task


def plan_rows(document: Document, services: Services, hints: dict[str, str] | None = None) -> list[Row]:
    """A row for each plan that the document states, or one that carries the refusal."""
    source = FileRef(id=document.id, name=document.name) if document.name else None
    hints = hints or {}
    try:
        drafts = services.reader.plans(document, hints)
    except Unsupported as refusal:
        return [Row(source=source, findings=[Finding(severity="error", code="unsupported", message=str(refusal))])]
    return [Row(plan=draft.model_copy(update={"hints": hints}), source=source, read_with=hints) for draft in drafts]


def take_plan(row: Row, found: list[Row]) -> None:
    """Gives the row the one plan found. Between several, or beside one that it has, the operator picks."""
    row.findings += [refusal for other in found for refusal in other.refusals]
    drafts = [
        draft for draft in (row.plan, *(other.plan for other in found)) if draft and (draft.prices or draft.questions)
    ]
    drafts = list({str(draft.prices): draft for draft in drafts}.values()) or [
        other.plan for other in found if other.plan
    ]
    if len(drafts) == 1 and drafts[0] != row.plan:
        name = drafts[0].name or (row.plan and row.plan.name) or None
        row.plan, row.plan_name = drafts[0].model_copy(update={"name": name}), None
        row.source, row.read_with = found[0].source, found[0].read_with
    elif len(drafts) > 1:
        options = [_picking(draft.name or _source_of(draft), draft) for draft in drafts]
        if len(drafts) == 2 and (both := _together(*drafts)):
            options.append(_picking(say("plan.both"), both))
        row.plan = PlanDraft(questions=[Question.of("plan.which_prices", options=options)])


def _source_of(draft: PlanDraft) -> str:
    return next((mark.place for mark in draft.evidence.values() if mark.file), say("common.message"))


def _picking(label: str, draft: PlanDraft) -> Option:
    return Option(label=label, edits=[Edit(path="", value=draft.model_dump(mode="json"))])


def _together(first: PlanDraft, second: PlanDraft) -> PlanDraft | None:
    """One plan from a contract and its annex, when each prices what the other leaves out."""
    if first.prices.keys() & second.prices.keys() - {"currency", "interval"}:
        return None
    if any(len({getattr(first, name), getattr(second, name)} - {None}) > 1 for name in ("currency", "interval")):
        return None
    return first.filled_from(second).model_copy(update={"formula_plan": None, "source_points": []})


def hints_in(sources: list[Document]) -> dict[str, str]:
    typed = [document.pages[0].text for document in sources if document.name is None]
    named = [Edit(path="hints.plan", value=name) for name in map(read_plan_name, typed) if name]
    return PlanDraft().edited([*named, *(edit for text in typed for edit in read_hints(text))]).hints


def apply_message(row: Row, message: Document, services: Services) -> None:
    """The words that came with a file may name its plan or change it."""
    if row.plan:
        row.plan = row.plan.changed(services.reader.plan_changes(message, row.plan, None))
        name_plan(row, message)


def for_one_customer(plan: Plan, message: Document, services: Services) -> PlanDraft | None:
    """A copy of a registered plan with the message's changes, such as a grace period. None when it makes none."""
    draft = PlanDraft.of(plan)
    changes = services.reader.plan_changes(message, draft, None)
    changed = draft.changed(changes)
    return changed if changed.prices != draft.prices or changes.questions else None


def name_plan(row: Row, message: Document) -> None:
    if row.plan and (name := read_plan_name(message.pages[0].text)):
        row.plan = row.plan.edited([Edit(path="name", value=name)])


def named_in(message: Document, rows: list[Row]) -> list[Row]:
    said = f" {' '.join(words(message.pages[0].text))} "
    return [row for row in rows if row.plan and row.plan.name and f" {' '.join(words(row.plan.name))} " in said]


def reread_with_new_hints(task: Task, services: Services) -> None:
    for row in task.rows:
        if row.plan and row.plan.hints != row.read_with:
            document = services.open_file(row.source) if row.source else Document.typed("\n".join(task.texts))
            typed_name = row.plan.name if "name" in row.plan.evidence and not row.plan.evidence["name"].file else None
            again = Row(read_with=row.plan.hints)
            take_plan(again, plan_rows(document, services, row.plan.hints))
            row.plan, row.read_with, row.findings = again.plan, again.read_with, row.findings + again.findings
            if row.plan and typed_name:
                row.plan = row.plan.edited([Edit(path="name", value=typed_name)])
