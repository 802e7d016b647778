"""The work in hand: what the operator wants, and the drafts so far. It lives in the parent's state as plain JSON."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import groupby
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, JsonValue, PlainSerializer

from aira_chat.errors import InvalidEdit
from aira_chat.messages import say
from aira_chat.schemas.drafts import ContractDraft, CustomerDraft, Draft, PlanDraft
from aira_chat.schemas.edits import Changes, Edit, Question, overlaps
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.proposal import FileRef
from aira_chat.schemas.records import Contract

Goal = Literal["unclear", "customer", "update", "plan", "contract", "amendment", "adjustment", "correction", "ending"]
Part = Literal["customer", "plan", "terms"]

PARTS: tuple[Part, ...] = ("customer", "plan", "terms")
REGISTRABLE: tuple[Goal, ...] = ("customer", "plan", "contract")
CONTRACT_CHANGES: tuple[Goal, ...] = ("amendment", "adjustment", "correction", "ending")


class Row(Draft):
    """One customer, one plan, or one customer's contract.

    `customer_id`, `plan_name` and `contract_id` point at records that the platform has; `contract` is that
    contract as it was first found. A change to it comes from `files`, and its plan is `drafted_from` a registered
    one. An adjustment has a `percent` and what it `adjusts`; `rates` says, where the operator was asked, whether a
    metric's prices are percentages. `source` is the file that a new plan was read from, with the hints `read_with`.
    """

    customer: CustomerDraft = CustomerDraft()
    plan: PlanDraft | None = None
    terms: ContractDraft = ContractDraft()
    customer_id: str | None = None
    plan_name: str | None = None
    contract_id: str | None = None
    contract: Contract | None = None
    percent: Decimal | None = None
    adjusts: Literal["all", "fee", "usage"] | None = "all"
    rates: dict[str, bool] = {}
    files: list[FileRef] = []
    drafted_from: str | None = None
    source: FileRef | None = None
    read_with: dict[str, str] = {}
    lookalikes: dict[str, list[Finding]] = {}
    left_out: bool = False

    @property
    def names_customer(self) -> bool:
        return bool(self.customer.tax_id or self.customer.legal_name)

    @property
    def drafts(self) -> list[Draft]:
        return [self, self.customer, self.terms, *filter(None, [self.plan])]

    def was_read(self, path: str) -> bool:
        part, _, inner = path.partition(".")
        draft = getattr(self, part) if part in PARTS and inner else None
        return draft is not None and any(overlaps(inner, known) for known in draft.evidence)

    def edited(self, edits: Iterable[Edit]) -> Self:
        """Paths that start with a part's name, such as `plan.fixed_fee`, go to that part's draft."""
        row = self
        for head, group in groupby(edits, lambda edit: edit.path.partition(".")[0]):
            if head in PARTS:
                inner = [edit.model_copy(update={"path": edit.path.partition(".")[2]}) for edit in group]
                row = row.model_copy(update={head: (getattr(row, head) or PlanDraft()).edited(inner)})
            else:
                row = Draft.edited(row, group)
        return row


def _unpacked(rows: list[Row] | list[str]) -> list[Row]:
    return [Row.model_validate_json(row) if isinstance(row, str) else row for row in rows]


def _packed(rows: list[Row]) -> list[str]:
    return [row.model_dump_json(exclude_defaults=True) for row in rows]


# Each row is saved as text: as dictionaries, a long list takes ten times the memory in every checkpoint.
Rows = Annotated[list[Row], BeforeValidator(_unpacked), PlainSerializer(_packed, when_used="json")]


class RowChange(Schema):
    """Changes to one part of a row or, with no `part`, to the row itself."""

    row: int
    part: Part | None = None
    changes: Changes


class Task(Schema):
    """`asked` is the question waiting for an answer, about row `asked_row`. `questions` counts those asked, and
    `corrected` holds the paths that the operator changed after they were read. A `refused` task waits
    for nothing, and is kept only in case the next message changes what the platform could not bill.
    """

    goal: Goal
    rows: Rows = []
    texts: list[str] = []
    files: list[FileRef] = []
    told: list[str] = []
    asked: Question | None = None
    asked_row: int = 0
    refused: bool = False
    interview: dict[str, JsonValue] | None = None
    questions: int = 0
    corrected: list[str] = []

    @property
    def has_content(self) -> bool:
        return any(row.customer.tax_id or any(draft.evidence for draft in row.drafts) for row in self.rows)

    def row(self, index: int) -> Row:
        if not 0 <= index < len(self.rows):
            raise InvalidEdit(say("chat.no_such_row", row=index + 1))
        return self.rows[index]

    def apply(self, change: RowChange) -> list[str]:
        """Makes the change, and returns the paths at which it replaced a value that had been read."""
        before, part = self.row(change.row), change.part
        edits = within(part, change.changes.edits) if part else change.changes.edits
        row = self.rows[change.row] = before.edited(edits)
        if part:
            setattr(row, part, getattr(row, part).changed(change.changes.model_copy(update={"edits": []})))
        if row.customer.as_json() != before.customer.as_json():
            # A list's bad value left a hole, which is asked about if the edit did not fill it.
            row.customer.findings = [finding for finding in row.customer.findings if finding.severity != "error"]
        if row.plan and before.plan and row.plan.prices != before.plan.prices:
            row.plan.checks = [check for check in row.plan.checks if check not in ("agreed", "judged")]
        return [edit.path for edit in edits if before.was_read(edit.path)]

    def close_asked(self) -> None:
        if self.asked and self.rows:
            for draft in self.rows[self.asked_row].drafts:
                draft.questions = [question for question in draft.questions if question.text != self.asked.text]


def within(part: Part, edits: Iterable[Edit]) -> list[Edit]:
    return [edit.model_copy(update={"path": f"{part}.{edit.path}".rstrip(".")}) for edit in edits]


def about(part: Part, questions: Iterable[Question]) -> list[Question]:
    """A part's questions, with their paths and edits as the row sees them."""
    return [
        question.model_copy(
            update={
                "path": f"{part}.{question.path or ''}".rstrip("."),
                "options": [
                    option.model_copy(update={"edits": within(part, option.edits)}) for option in question.options
                ],
            }
        )
        for question in questions
    ]


def as_seen_by(part: Part, asked: Question | None) -> Question | None:
    """The question with the path that it had in its own draft, or None when it is about something else."""
    head, _, path = ((asked and asked.path) or "").partition(".")
    return asked.model_copy(update={"path": path or None}) if asked and head == part else None
