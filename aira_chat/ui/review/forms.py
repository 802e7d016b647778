"""Editing a write, or an operation, in place."""

from collections.abc import Callable
from datetime import date
from functools import partial

from pydantic import JsonValue

from aira_chat.messages import say
from aira_chat.schemas.drafts import CustomerDraft, PlanDraft, field_label
from aira_chat.schemas.operations import AnyOperation
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Customer, Extra, Plan
from aira_chat.ui.forms.boxes import Boxes
from aira_chat.ui.forms.choices import Choices
from aira_chat.ui.forms.editor import editor, show_foot
from aira_chat.ui.forms.operation import OperationForm
from aira_chat.ui.forms.plan import plan_inputs
from aira_chat.ui.review.edits import Edits, contract_edits, customer_edits, customer_texts, plan_edits, terms_of
from aira_chat.ui.review.state import Review
from aira_chat.ui.text import capital


def show_form(review: Review, write: Write) -> None:
    record, boxes = write.after, Boxes(review.form_key)
    assert not isinstance(record, Extra), "these are changed by their operation"
    with editor("write"):
        if isinstance(record, Plan):
            edits = _plan_inputs(record, boxes)
        else:
            edits = _customer_inputs(record, boxes) if isinstance(record, Customer) else _contract_inputs(record, boxes)
        show_save(review, write.row or 0, boxes, edits)


def show_operation_form(review: Review, operation: AnyOperation) -> None:
    proposal, given = review.proposal, operation.as_json()
    before = proposal.operations[: proposal.operations.index(operation)]
    form = OperationForm(operation.op, given, Choices(review.conversation.visit.book, before), Boxes(review.form_key))

    def edits() -> Edits:
        typed: dict[str, JsonValue] = form.operation().as_json()
        names = [
            name for name in {**given, **typed} if name not in ("id", "rates") and typed.get(name) != given.get(name)
        ]
        return {f"operations.{operation.id}.{name}": typed.get(name) for name in names}

    with editor("operation"):
        form.show()
        show_save(review, proposal.rows.get(operation.id or "", 0), form.boxes, edits)


def show_save(review: Review, row: int, boxes: Boxes, edits: Callable[[], Edits]) -> None:
    def save() -> None:
        boxes.check()
        review.save({row: edits()})

    show_foot(say("ui.save"), save, partial(review.open_form, None), review.conversation.busy)


def _plan_inputs(plan: Plan, boxes: Boxes) -> Callable[[], Edits]:
    typed = plan_inputs(PlanDraft.of(plan), boxes)
    first_removed = next((index for index in range(len(plan.charges)) if index not in typed.kept), None)
    return lambda: plan_edits(plan, typed.plan or plan, first_removed)


def _customer_inputs(customer: Customer, boxes: Boxes) -> Callable[[], Edits]:
    draft = CustomerDraft.of(customer)
    with boxes.grid():
        typed = {
            name: boxes.text(name, capital(field_label(name)), text) for name, text in customer_texts(draft).items()
        }
    return lambda: customer_edits(draft, typed)


def _contract_inputs(contract: Contract, boxes: Boxes) -> Callable[[], Edits]:
    terms = terms_of(contract)
    typed: dict[str, str | date | bool | None] = {}
    with boxes.grid():
        for name in ("start_date", "end_date"):
            typed[name] = boxes.day(name, capital(field_label(name)), getattr(terms, name))
        typed["auto_renews"] = boxes.tick("renews", capital(field_label("auto_renews")), terms.auto_renews)
        for name in ("due_day", "due_days", "adjustment_index"):
            typed[name] = boxes.text(name, capital(field_label(name)), getattr(terms, name))
    return lambda: contract_edits(contract, typed)
