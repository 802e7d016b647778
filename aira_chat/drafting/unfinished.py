"""A staged operation that a question or a refusal holds up, so that a form can finish it in one step."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from pydantic import JsonValue, ValidationError
from pydantic_core import to_jsonable_python

from aira_chat.drafting.items import Item
from aira_chat.drafting.operations import fields_of, with_length
from aira_chat.drafting.task import Task
from aira_chat.operations.problems import Problem
from aira_chat.pricing.build import build_charge
from aira_chat.schemas.drafts import ChargeDraft, PlanDraft
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.operations import OPERATIONS
from aira_chat.schemas.records import Charge, Plan

_TYPED = Evidence(origin="typed")
_PLAIN_VALUES = ("name", "currency", "interval", "fixed_fee", "setup_fee", "limits")


@dataclass(frozen=True)
class Unfinished:
    task: Task
    item: Item

    @classmethod
    def of(cls, task: Task | None) -> Self | None:
        """Of a refused task, its new plan, which can be typed anew."""
        if not task:
            return None
        item = task.item_asked_about
        if task.refused:
            row = next((each.row for each in task.items if each.id == task.asked_item), None)
            item = next(iter(task.of_kind("create_plan", row=row)), None)
        return cls(task, item) if item and (item.op in OPERATIONS or item.base) else None

    @property
    def plan(self) -> PlanDraft | None:
        """The prices as far as they were read, when it is they that are unfinished."""
        if self.item.op == "create_plan" and not self.item.plan:
            record = self.item.fields.get("record")
            return PlanDraft.of(Plan.model_validate(record)) if record else PlanDraft()
        return self.item.plan if self.item.op == "create_plan" or self.item.base else None

    @property
    def is_unread(self) -> bool:
        """Whether it is a price that was refused, or a passage that no answer on offer would settle."""
        asked = self.task.asked
        answers = [each for each in asked.options if each.edits != asked.dismissal] if asked else []
        is_in_doubt = self.task.refused or bool(self.passages)
        return self.plan is not None and self.task.interview is None and is_in_doubt and not answers

    @property
    def passages(self) -> list[Evidence]:
        """The words in doubt, the open question's first."""
        doubts = [self.task.asked, *(self.plan.questions + self.plan.refusals if self.plan else [])]
        marks = [each.evidence for each in doubts if each and each.evidence and each.evidence.quote]
        return list({(mark.file_id, mark.quote): mark for mark in marks}.values())

    @property
    def fields(self) -> dict[str, Any]:
        """The operation as far as it is known, as JSON."""
        fields = fields_of(self.item, self.task.rows()[self.item.row], {})
        with suppress(Problem):
            fields = with_length(fields)
        if self.item.customer:
            fields["record"] = self.item.customer.as_json()
        return {name: to_jsonable_python(value) for name, value in fields.items()}

    @property
    def supplied(self) -> set[str]:
        """The fields that the rest of the draft gives, and that a form must leave alone."""
        item, row = self.item, {each.op for each in self.task.rows()[self.item.row]}
        given = {
            "customer": "register_customer" in row and "customer" not in item.fields,
            "plan": "create_plan" in row and "plan" not in item.fields,
            "prices": bool(item.unread or item.source),
        }
        return {name for name, is_given in given.items() if is_given}

    def with_fields(self, typed: Mapping[str, Any]) -> dict[str, JsonValue]:
        """The values for `Assistant.complete`: only what differs, so that the rest keeps its evidence."""
        old, new = _by_path(self.fields), _by_path(typed)
        return {path: value for path, value in new.items() if value != old.get(path)}

    def with_plan(self, plan: Plan, kept: Iterable[int]) -> dict[str, JsonValue]:
        """The values for `Assistant.complete`. The plan's first charges are the draft's with the `kept` indexes."""
        old, new = self.plan or PlanDraft(), PlanDraft.of(plan)
        marks: dict[str, Evidence] = {}
        for name in _PLAIN_VALUES:
            is_same = (getattr(old, name) or None) == (getattr(new, name) or None)
            marks |= _moved(old.evidence, name, name) if is_same else {name: _TYPED}
        origins, renamed = dict(enumerate(kept)), {}
        for index, charge in enumerate(plan.charges):
            path, read = f"charges.{index}", old.charges[origins[index]] if index in origins else None
            is_same = read is not None and _is_as_read(charge, read)
            marks |= _moved(old.evidence, f"charges.{origins[index]}", path) if is_same else {path: _TYPED}
            marks.setdefault(f"{path}.aggregation", _TYPED)
            if read:
                new.charges[index].minimum_units, renamed[read.metric] = read.minimum_units, charge.metric
        new.discounts = [
            each.model_copy(update={"covers": [renamed[metric] for metric in each.covers if metric in renamed]})
            for each in old.discounts
        ]
        is_changed = len(origins) < len(old.charges) or any(
            marks.get(path) is _TYPED for path in ("fixed_fee", "setup_fee", "limits", *_charge_paths(plan))
        )
        new.evidence = marks | _moved(old.evidence, "phases", "phases") | _moved(old.evidence, "discounts", "discounts")
        new.findings = [each for each in old.findings if each.severity != "error"] + self._notes(old, is_changed)
        carried = {name: getattr(old, name) for name in ("phases", "hints", "formula_plan", "source_points")}
        return {"plan": new.model_copy(update=carried).model_dump(mode="json")}

    def _notes(self, old: PlanDraft, is_changed: bool) -> list[Finding]:
        """No passage goes in silence: it is listed as not applied, or else is to be compared with what was typed."""
        refused = [Finding.of("warning", "plan.typed_instead", cause=each.message) for each in old.refusals]
        if not is_changed:
            return refused + [Finding.dismissed(passage) for passage in self.passages]
        return refused + [
            Finding.of("warning", "plan.typed_from", evidence=passage, quote=" ".join(passage.quote.split()))
            for passage in self.passages
        ]


def _by_path(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A customer's country comes first, since the other fields are checked by it."""
    record = dict(fields.get("record") or {})
    parts = record.pop("address", {}) | record
    flat = {f"record.{name}": parts[name] for name in sorted(parts, key=lambda name: name != "country")}
    return flat | {name: value for name, value in fields.items() if name != "record"}


def _charge_paths(plan: Plan) -> list[str]:
    return [f"charges.{index}" for index in range(len(plan.charges))]


def _moved(marks: Mapping[str, Evidence], old: str, new: str) -> dict[str, Evidence]:
    return {new + path.removeprefix(old): mark for path, mark in marks.items() if f"{path}.".startswith(f"{old}.")}


def _is_as_read(charge: Charge, read: ChargeDraft) -> bool:
    with suppress(ValidationError):
        return build_charge(read) == charge
    return False
