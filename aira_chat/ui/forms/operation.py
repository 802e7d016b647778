"""An operation's form, made from its schema. A field's input follows from its type, or its name if it is a choice."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from hashlib import sha256
from typing import Annotated, Any, Literal, get_args, get_origin

import streamlit as st
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from aira_chat.deals.prices import difference, priced
from aira_chat.errors import InvalidEdit
from aira_chat.messages import language, say, sentences
from aira_chat.operations.problems import Invalid, Unclear, parse_operation
from aira_chat.schemas.drafts import PlanDraft, field_label
from aira_chat.schemas.fields import Month
from aira_chat.schemas.operations import OPERATIONS, AnyOperation, OnCustomer, Prices, Terms
from aira_chat.schemas.records import Customer, Plan
from aira_chat.ui.forms.boxes import Boxes
from aira_chat.ui.forms.choices import Choices
from aira_chat.ui.forms.plan import plan_inputs
from aira_chat.ui.forms.typed import emails
from aira_chat.ui.text import capital, show

Json = dict[str, Any]

_NOT_ASKED = {"op", "id", "rates"}
_RAW_NAME = re.compile(r"\b(?:percent|amount|index|due_days?)\b")


@dataclass
class OperationForm:
    """`given` are the fields that it opens with, as JSON, and `values` those it has now. `supplied` are not asked."""

    op: str
    given: Json
    choices: Choices
    boxes: Boxes
    supplied: Collection[str] = ()
    values: Json = field(default_factory=dict)

    def show(self) -> None:
        """The plain fields come first, since the prices and terms in force depend on them."""
        fields = dict(self._fields())
        parts = [name for name in fields if name in ("record", "set", "prices")]
        with self.boxes.grid():
            for name in (name for name in fields if name not in parts):
                self.values[name] = self._input(self.boxes, name, fields[name], self.given.get(name))
        for name in parts:
            self.values[name] = self._part(name, _bare(fields[name].annotation))

    def typed(self) -> Json:
        """What the boxes hold, as JSON, with null for an empty one. Raises `InvalidEdit` for one not understood."""
        self.boxes.check()
        return {name: _as_json(value) for name, value in self.values.items()}

    def operation(self) -> AnyOperation:
        """Checked against the platform. Raises `InvalidEdit`; a doubt is left for the conversation to ask."""
        try:
            operation = parse_operation({"op": self.op} | _filled(self.typed()))
            with suppress(Unclear):
                self.choices.batch.add(operation)
        except Invalid as problem:
            cause = _RAW_NAME.sub(lambda name: field_label(name[0]), str(problem))
            raise InvalidEdit(f"{self._label(problem.field)}: {cause}") from None
        if self.choices.batch.unchanged[-1:] and not self.choices.batch.operations[-1:] == [operation]:
            raise InvalidEdit(say("ui.changes_nothing"))
        return operation

    def _fields(self) -> Iterator[tuple[str, FieldInfo]]:
        model = OPERATIONS[self.op]
        has_customer = issubclass(model, OnCustomer) or "proposal" in model.model_fields
        names = sorted(model.model_fields, key=lambda name: name not in ("customer", "deal", "plan", "operation"))
        for name in names:
            if name not in (*_NOT_ASKED, *self.supplied) and (name != "customer" or has_customer):
                yield model.model_fields[name].alias or name, model.model_fields[name]

    def _label(self, path: str) -> str:
        return say("ui.any_tax_id") if path.endswith("tax_id") else capital(field_label(path))

    def _input(self, boxes: Boxes, name: str, info: FieldInfo, given: Any) -> Any:
        label, kind = self._label(name), _bare(info.annotation)
        initial = given if given is not None or info.is_required() else info.default
        hint = _hint(name) or ("" if info.is_required() else say("ui.optional"))
        if (options := self._options(name)) is not None:
            return self._pick(boxes, name, options, initial)
        if get_origin(kind) is Literal:
            return boxes.choice(
                name, label, {each: say(f"operations.{name}_{each}") for each in get_args(kind)}, initial
            )
        if kind is bool:
            return boxes.tick(name, label, bool(initial))
        if kind is date:
            return boxes.day(name, label, _valid(date, initial), "" if info.is_required() else hint)
        if kind is Decimal:
            return (boxes.percent if name == "percent" else boxes.amount)(name, label, _valid(Decimal, initial), hint)
        if kind is int:
            return boxes.whole_number(name, label, initial, hint)
        if name in ("month", "through"):
            return boxes.month(name, label, _valid(Month, initial))
        if name == "emails":
            return emails(boxes.text(name, label, ", ".join(_valid(list[str], initial) or []), hint))
        return boxes.text(name, label, initial, hint) or None

    def _options(self, name: str) -> dict[str, str] | None:
        choices, customer = self.choices, self.values.get("customer")
        if name in ("customer", "billed_to"):
            others = {key: label for key, label in choices.customers().items() if key != customer}
            return others if name == "customer" else {"": say("ui.the_customer_itself")} | others
        if name == "plan":
            return {plan: plan for plan in choices.plans()}
        own = {"deal": choices.deals, "operation": choices.cancellable, "proposal": choices.undoable}.get(name)
        return None if not own else own(customer) if customer else {}

    def _pick(self, boxes: Boxes, name: str, options: dict[str, str], initial: Any) -> str | None:
        if name == "deal" and (len(options) < 2 or self.op == "cancel"):
            return next(iter(options)) if len(options) == 1 else None
        initial = self.choices.value_of(name, initial) if initial else "" if name == "billed_to" else None
        with st.container(key=f"whole-line {boxes.key} {name}" if name not in ("plan", "billed_to") else None):
            return boxes.choice(name, self._label(name), options, initial) or None

    def _part(self, name: str, kind: Any) -> Any:
        given = self.given.get(name) or {}
        if kind is Plan:
            return plan_inputs(_valid(PlanDraft, _as_draft(given)) or PlanDraft(), self.boxes.inner(name)).plan
        if kind is Customer:
            return self._customer(self.boxes.inner(name), given | given.get("address", {}))
        if not (customer := self.values.get("customer")) and kind is not Prices:
            return None
        if kind is Prices:
            return self._prices(_valid(Prices, given) or Prices())
        return self._terms(given) if kind is Terms else self._customer_changes(str(customer), given)

    def _customer(self, boxes: Boxes, given: Json, skipped: str = "") -> Json:
        own = {name: info for name, info in Customer.model_fields.items() if name not in ("address", skipped)}
        address = _bare(Customer.model_fields["address"].annotation).model_fields
        with boxes.grid():
            values = {name: self._input(boxes, name, info, given.get(name)) for name, info in own.items()}
            in_order = sorted(address, key=lambda name: name == "country")
            values["address"] = {name: self._input(boxes, name, address[name], given.get(name)) for name in in_order}
        return values

    def _customer_changes(self, tax_id: str, given: Json) -> Json:
        """Only what differs from the record."""
        old = self.choices.batch.customer(tax_id).model_dump(mode="json")
        given = {path.removeprefix("address."): value for path, value in given.items()}
        new = self._customer(self.boxes.inner(tax_id), old | given, "tax_id")
        paths = {f"address.{name}": value for name, value in new.pop("address").items()} | new
        changed = {path: value for path, value in paths.items() if value != old[path.removeprefix("address.")]}
        self.boxes.problems.extend([say("ui.changes_nothing")] * (not changed))
        return changed

    def _terms(self, given: Json) -> Json | None:
        """Only what differs from the terms in force. An emptied box clears its term."""
        customer, deal = self.values["customer"], self.values.get("deal")
        if not (stretch := self.choices.stretch(customer, deal, self.values.get("from"))):
            return None
        timeline, boxes = self.choices.timelines(customer)[str(deal)], self.boxes.inner(deal)
        old = stretch.terms | {"start_date": timeline.start, "end_date": timeline.end, "renews_on": timeline.renews_on}
        boxes = boxes.inner(digest(repr(old)))
        with boxes.grid():
            new = {
                name: self._input(boxes, name, info, (old | given)[name]) for name, info in Terms.model_fields.items()
            }
        return {name: value for name, value in new.items() if value != old[name]}

    def _prices(self, given: Prices) -> Prices | None:
        """The plan editor on the prices in force, of which only the changes are sent."""
        if self.op == "start_deal":
            base = self.choices.plans().get(self.values.get("plan") or "")
            if not base or not self.boxes.tick("negotiated", say("ui.negotiated"), given != Prices()):
                return None
        elif stretch := self.choices.stretch(*map(self.values.get, ("customer", "deal", "from"))):
            base = stretch.listed
        else:
            return None
        show(say("ui.prices_how", plan=base.catalogue_name), "muted")
        boxes = self.boxes.inner(digest(base.model_dump_json()))
        typed = plan_inputs(PlanDraft.of(priced(base, given)), boxes, only_prices=True).plan
        return difference(base, typed) if typed else None


def _bare(annotation: Any) -> Any:
    """The type under `Annotated` and `| None`."""
    inner = get_args(annotation)
    if get_origin(annotation) is Annotated or type(None) in inner:
        return _bare(inner[0])
    return annotation


def _valid(kind: Any, value: object) -> Any:
    """None for a value that is no such thing, as an unfinished draft's may be."""
    with suppress(ValidationError):
        return TypeAdapter(kind).validate_python(value)
    return None


def _as_draft(plan: Json) -> Json:
    charges = [{"bounds": "billable", "mode": "graduated"} | charge for charge in plan.get("charges", [])]
    return {name: value for name, value in plan.items() if name != "based_on"} | {"charges": charges}


def _filled(values: Json) -> Json:
    """Without the empty boxes. Inside `set` an empty box is a value."""
    return {
        name: _filled(value) if name in ("record", "address") else value
        for name, value in values.items()
        if value is not None
    }


def _as_json(value: object) -> Any:
    return (
        value.model_dump(mode="json", exclude_defaults=True)
        if isinstance(value, BaseModel)
        else to_jsonable_python(value)
    )


def _hint(name: str) -> str:
    return sentences(f"ui.hint_{name}").get(language(), "")


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]
