"""The JSON-formatting agent: it is shown a reading with its validation errors, and gives it back mended."""

import json
from typing import Any

from pydantic import BaseModel, ValidationError

from aira_chat.drafting.grounding import numbers_in
from aira_chat.errors import InvalidEdit, ModelFailure
from aira_chat.llm.models import Models
from aira_chat.pricing.build import build_plan
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit
from aira_chat.schemas.evidence import Finding

_INSTRUCTIONS = """A price plan, as JSON, failed validation. Mend only its form, such as the order of its tiers or the
metric names that a limit covers. Add, drop and change no number.
If the form cannot be mended so, give it back as it is."""
_PARTS = {"charges", "limits"}


class MendedPlan(BaseModel):
    charges: list[dict[str, Any]]
    limits: list[dict[str, Any]]


def repaired(draft: PlanDraft, error: ValidationError, models: Models) -> PlanDraft | None:
    """None unless the answer is a valid plan with exactly the numbers that the draft had."""
    before = draft.model_dump_json(include=_PARTS, exclude_defaults=True)
    faults = "\n".join(f"- {'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
    try:
        answer = models.ask("formatter", _INSTRUCTIONS, f"{before}\n\n{faults}", MendedPlan, repairs=0)
        marks = {"evidence": draft.evidence, "findings": [*draft.findings, Finding.of("warning", "plan.reformatted")]}
        mended = draft.edited(Edit(path=name, value=getattr(answer, name)) for name in _PARTS).model_copy(update=marks)
        build_plan(mended)
    except (ModelFailure, InvalidEdit, ValidationError):
        return None
    after = json.dumps(mended.model_dump(mode="json", include=_PARTS, exclude_defaults=True))
    return mended if numbers_in(after) == numbers_in(before) else None
