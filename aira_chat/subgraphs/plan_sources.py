"""Getting plan drafts from files and messages."""

from aira_chat.documents.document import Document
from aira_chat.drafting.items import Item
from aira_chat.errors import Unsupported
from aira_chat.messages import say
from aira_chat.readers.intake.reader import Reader
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Finding


def plans_in(document: Document, reader: Reader, hints: dict[str, str]) -> list[PlanDraft]:
    """A draft for each plan that the document states, or one that carries the refusal."""
    try:
        drafts = reader.plans(document, hints)
    except Unsupported as refusal:
        drafts = [PlanDraft(findings=[Finding(severity="error", code="unsupported", message=str(refusal))])]
    return [draft.model_copy(update={"hints": hints}) for draft in drafts]


def take_plan(item: Item, found: list[PlanDraft]) -> None:
    """Gives the item the one plan found. Between several, or beside one that it has, the operator picks."""
    had = item.plan
    stated = [each for each in (had, *found) if each and (each.prices or each.questions or each.refusals)]
    if had and had.refusals and found:
        stated.remove(had)  # the next try takes the place of a rule that was refused
    drafts = list({str(draft.prices): draft for draft in stated}.values()) or found
    if refused := next((draft for draft in drafts if draft.refusals), None):
        drafts = [refused]
    if len(drafts) == 1:
        item.plan = drafts[0].model_copy(update={"name": drafts[0].name or (had and had.name) or None})
    elif drafts:
        options = [_picking(draft.name or _source_of(draft), draft) for draft in drafts]
        if len(drafts) == 2 and (both := _together(*drafts)):
            options.append(_picking(say("plan.both"), both))
        item.plan = PlanDraft(questions=[Question.of("plan.which_prices", options=options)])
    item.read_with = item.plan.hints if item.plan else {}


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
