"""A plan draft's price rule as plain values, by the paths that edits use."""

from collections.abc import Iterator
from typing import Any

from aira_chat.language.words import slug
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Changes, Edit
from aira_chat.schemas.evidence import Evidence

# The only parts of a draft that a model is shown or may change: never its checks, questions or evidence.
_RULE = ("name", "currency", "interval", "fixed_fee", "setup_fee", "charges", "limits", "discounts", "phases")


def rule_of(draft: PlanDraft, *, exclude_none: bool = False) -> dict[str, Any]:
    return draft.model_dump(mode="json", include=set(_RULE), exclude_none=exclude_none)


def values_of(draft: PlanDraft) -> dict[str, Any]:
    """Each value of the rule by its path, holes included."""
    return dict(_flattened(rule_of(draft)))


def with_dismissals(changes: Changes, draft: PlanDraft) -> Changes:
    """An answer that closes a question about a passage, and puts nothing new in the plan, has dismissed it."""
    if not (changes.edits and any(question.dismissal for question in draft.questions)):
        return changes
    changed, before = draft.edited(changes.edits), values_of(draft)
    if any(value not in (None, "0", before.get(path)) for path, value in values_of(changed).items()):
        return changes
    closed = [question for question in draft.questions if question not in changed.questions]
    return changes.model_copy(update={"edits": changes.edits + [edit for each in closed for edit in each.dismissal]})


def metric_edits(draft: PlanDraft, index: int, field: str, value: str, evidence: Evidence) -> list[Edit]:
    """Sets a field of a charge. All but the mode are shared by the charges on its metric.

    A new name is followed by limits, discounts and examples, and by a meter that was only made from the old name.
    """
    old = draft.charges[index].metric
    same = [index] if field == "mode" else [at for at, charge in enumerate(draft.charges) if charge.metric == old]
    values: dict[str, Any] = {f"charges.{at}.{field}": value for at in same}
    meters = []
    if field == "metric":
        for name in ("limits", "discounts"):
            for at, holder in enumerate(getattr(draft, name)):
                if old in holder.covers:
                    values[f"{name}.{at}.covers"] = [value if metric == old else metric for metric in holder.covers]
        for at, point in enumerate(draft.source_points):
            values[f"source_points.{at}.usage"] = {value if m == old else m: str(n) for m, n in point.usage.items()}
        meters = [f"charges.{at}.meter" for at in same if _meter_is_derived(draft, at)]
    edits = [Edit(path=path, value=new, evidence=evidence) for path, new in values.items()]
    return edits + [Edit(path=path, value=slug(value), evidence=Evidence(origin="inferred")) for path in meters]


def _meter_is_derived(draft: PlanDraft, index: int) -> bool:
    mark, charge = draft.evidence.get(f"charges.{index}.meter"), draft.charges[index]
    return charge.meter == slug(charge.metric) and (mark is None or mark.origin == "inferred")


def _flattened(data: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict | list) and not path.endswith("covers"):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _flattened(value, f"{path}.{key}".lstrip("."))
    elif not path.endswith(("meter", "step")):
        yield path, data
