"""A plan saved as JSON: a line of `list plans --json` or of `read plan --json`."""

import json
import re

from pydantic import ValidationError

from aira_chat.documents.document import Document
from aira_chat.errors import Unreadable
from aira_chat.messages import say
from aira_chat.schemas.drafts import PlanDraft, cause_of
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.records import Plan


def read_saved_plans(document: Document) -> list[PlanDraft]:
    text = document.pages[0].text if document.pages else ""
    if not re.match(r'(?s)\s*(?:[{\[]|```|//).*"(?:charges|fixed_fee)"\s*:', text):
        return []
    try:  # copied from a chat, it has a code fence around it
        saved = json.loads(re.sub(r"(?m)^(?:```|//).*", "", text), parse_float=str)
    except (ValueError, RecursionError) as error:
        raise Unreadable(say("read.broken_json", file=document.name or say("common.message"), cause=error)) from None
    plans = saved.get("plans", [saved]) if isinstance(saved, dict) else saved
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
