"""A plan draft's price rule as plain values, by the paths that edits use."""

from collections.abc import Iterator
from typing import Any

from aira_chat.schemas.drafts import PlanDraft

# The only parts of a draft that a model is shown or may change: never its checks, questions or evidence.
_RULE = ("name", "currency", "interval", "fixed_fee", "setup_fee", "charges", "limits", "discounts", "phases")


def rule_of(draft: PlanDraft, *, exclude_none: bool = False) -> dict[str, Any]:
    return draft.model_dump(mode="json", include=set(_RULE), exclude_none=exclude_none)


def values_of(draft: PlanDraft) -> dict[str, Any]:
    """Each value of the rule by its path, holes included."""
    return dict(_flattened(rule_of(draft)))


def _flattened(data: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict | list) and not path.endswith("covers"):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _flattened(value, f"{path}.{key}".lstrip("."))
    elif not path.endswith(("meter", "step")):
        yield path, data
