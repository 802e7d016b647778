"""A plan saved as JSON: a line of `list plans --json` or of `read plan --json`."""

import json

from pydantic import ValidationError

from aira_chat.documents.document import Document
from aira_chat.errors import Unreadable
from aira_chat.messages import say
from aira_chat.schemas.drafts import PlanDraft, cause_of
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.records import Plan


def read_saved_plans(document: Document) -> list[PlanDraft]:
    if not document.pages or not document.pages[0].text.lstrip().startswith("{"):
        return []
    try:
        saved = json.loads(document.pages[0].text, parse_float=str)
    except (ValueError, RecursionError):
        return []
    plans = saved.get("plans", [saved] if "charges" in saved or "fixed_fee" in saved else [])
    source = Evidence(file=document.name, file_id=document.id, origin="read" if document.name else "typed")
    try:
        drafts = (
            [PlanDraft.of(Plan.model_validate(_without_id(plan))) for plan in plans] if isinstance(plans, list) else []
        )
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise Unreadable(say("read.bad_saved_plan", file=source.place, place=place, cause=cause_of(error))) from None
    return [draft.model_copy(update={"evidence": dict.fromkeys(Plan.model_fields, source)}) for draft in drafts]


def _without_id(plan: object) -> object:
    return {name: value for name, value in plan.items() if name != "id"} if isinstance(plan, dict) else plan
