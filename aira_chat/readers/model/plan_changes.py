"""A model's reading of an answer, a correction or an amendment. It names the operation, and code computes."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pydantic_core import to_jsonable_python

from aira_chat.errors import InvalidEdit
from aira_chat.language.words import slug
from aira_chat.readers.model.agent import Task
from aira_chat.readers.model.charges import Parts
from aira_chat.readers.model.coverage import account_for, doubts, labels
from aira_chat.readers.model.forms import Step
from aira_chat.readers.model.grounding import Grounding, Sort
from aira_chat.readers.model.plan_forms import PlanChange, PlanChanges
from aira_chat.readers.model.plans import refusal_in
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Changes, Edit, Question
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.fields import plain
from aira_chat.schemas.plan_values import metric_edits, values_of

_COPIED = ("name", "metric")
_CHOSEN = ("currency", "interval", "mode", "aggregation", "bounds", "with_fixed_fee", "scales_limits", "only_fixed_fee")
_NEW_TIER = re.compile(r"(charges\.\d+\.tiers\.\d+)\.\w+")


def changes_task(draft: PlanDraft, asked: Question | None = None) -> Task[PlanChanges, Changes]:
    return Task("plan", ("amounts", "plan_changes"), PlanChanges, lambda answer, at: _changes(answer, draft, asked, at))


def _changes(answer: PlanChanges, draft: PlanDraft, asked: Question | None, grounding: Grounding) -> Changes:
    if answer.remarks.unsupported:
        refusal = refusal_in(answer.remarks.unsupported, grounding).refusal
        return Changes(findings=[Finding(severity="error", code="model.unsupported", message=refusal or "")])
    edits: list[Edit] = []
    for index, question in enumerate(draft.questions if asked and answer.leaves_out else []):
        if asked and question.text == asked.text and question.dismissal and grounding.quote(answer.leaves_out):
            edits = [Edit(path=f"questions.{index}", value=None), *question.dismissal]
    try:
        for change in sorted(answer.changes, key=_order):
            edits += _edits(change, draft.edited(edits), grounding)
        edits += _new_parts(answer, draft.edited(edits), grounding)
        changed = draft.edited(edits)
    except InvalidEdit as error:
        grounding.fail(f"the changes cannot be made: {error}")
        return Changes()
    questions = doubts(answer.remarks.doubts, changed, grounding)
    if edits:
        account_for(answer.remarks.leftovers, [draft, changed], grounding)
    findings = labels(answer.remarks.leftovers, grounding.excerpt.source)
    findings = [finding for finding in findings if edits or finding.code == "review.dismissed"]
    return Changes(edits=edits, questions=questions, findings=findings)


def _order(change: PlanChange) -> tuple[int, list[int]]:
    """Paths are those of the draft as it was shown, so removals go last, and from the end."""
    indexes = [int(index) for index in re.findall(r"[0-9]{1,6}", change.path)]
    return (1, [-index for index in indexes]) if change.operation == "remove" else (0, indexes)


def _edits(change: PlanChange, draft: PlanDraft, grounding: Grounding) -> list[Edit]:
    values, name, opening = values_of(draft), change.path.rpartition(".")[2], []
    if change.operation == "remove":
        return _removal(change, values, grounding)
    if change.path not in values and (tier := _NEW_TIER.fullmatch(change.path)):
        opening = [Edit(path=tier[1], value={})]
        values = values_of(draft.edited(opening))
    if change.path not in values or change.value is None or name == "covers":
        grounding.fail(f'"{change.path}" is not a value of the draft that can be set, or no value was given')
        return []
    if name in _COPIED + _CHOSEN:
        evidence = grounding.quote(change.value if name in _COPIED else change.quote)
        if evidence and name in ("metric", "aggregation"):
            return metric_edits(draft, int(change.path.split(".")[1]), name, change.value, evidence)
        return [Edit(path=change.path, value=change.value, evidence=evidence)] if evidence else []
    if not (made := _amount(change, values, grounding)):
        return []
    return [*opening, *made]


def _amount(change: PlanChange, values: dict[str, Any], grounding: Grounding) -> list[Edit]:
    if not re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,12})?", digits := change.value or ""):
        grounding.fail(f'"{digits}" is not in plain digits')
        return []
    tier, _, name = change.path.rpartition(".")
    if change.operation not in ("set", "remove"):
        step = Step(operation=change.operation, quote=change.quote, value=digits)
        if values[change.path] is None:
            grounding.fail(f'"{change.path}" has no value to work from')
        elif (value := grounding.apply(step, Decimal(str(values[change.path])))) is not None:
            return [Edit(path=change.path, value=plain(value), evidence=_last_quote(grounding))]
        return []
    sort: Sort = "any" if name == "unit_price" else "percent" if "percent" in name else "plain"
    if not (found := grounding.written(change.quote, digits, sort)):
        return []
    edits = [Edit(path=change.path, value=plain(found.value), evidence=found.evidence)]
    if name == "unit_price" and found.written.percent:
        edits.append(Edit(path=f"{tier}.per", value="100", evidence=found.evidence))
    return edits


def _last_quote(grounding: Grounding) -> Evidence:
    return grounding.excerpt.source.evidence(grounding.quoted[-1])


def _removal(change: PlanChange, values: dict[str, Any], grounding: Grounding) -> list[Edit]:
    if not (evidence := grounding.quote(change.quote)):
        return []
    if not any(f"{path}.".startswith(f"{change.path}.") for path in values):
        grounding.fail(f'"{change.path}" is not in the draft')
        return []
    name = change.path.rpartition(".")[2]
    empty: dict[str, Any] = {"included": "0", "per": "1", "charges": [], "limits": [], "discounts": [], "phases": []}
    return [Edit(path=change.path, value=empty.get(name), evidence=evidence)]


def _new_parts(answer: PlanChanges, draft: PlanDraft, grounding: Grounding) -> Iterator[Edit]:
    metrics = [charge.metric for charge in draft.charges]
    for charge in answer.charges:
        parts, known = Parts(grounding), [slug(metric) for metric in metrics]
        index = known.index(slug(charge.metric)) if slug(charge.metric) in known else len(metrics)
        data = parts.charge(charge, f"charges.{index}", is_new=index == len(metrics))
        if index < len(draft.charges):  # the platform goes on counting it the same way
            data |= draft.charges[index].model_dump(include={"metric", "meter", "aggregation", "step"})
        else:
            metrics.append(charge.metric)
        yield _edit(f"charges.{index}", data, parts)
    for index, limit in enumerate(answer.limits, len(draft.limits)):
        parts = Parts(grounding)
        yield _edit(f"limits.{index}", parts.limit(limit, metrics, "limit"), parts)
    for index, discount in enumerate(answer.discounts, len(draft.discounts)):
        parts = Parts(grounding)
        yield _edit(f"discounts.{index}", parts.discount(discount, metrics, "discount"), parts)
    for index, phase in enumerate(answer.phases, len(draft.phases)):
        parts = Parts(grounding)
        yield _edit(f"phases.{index}", parts.phase(phase, "phase"), parts)


def _edit(path: str, data: dict[str, Any], parts: Parts) -> Edit:
    evidence = next(iter(parts.evidence.values()), Evidence(origin="inferred"))
    return Edit(path=path, value=to_jsonable_python(data), evidence=evidence)
