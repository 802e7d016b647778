"""What a person approves, and what became of it."""

import hashlib
import json
from datetime import date
from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, JsonValue

from aira_chat.schemas.book import ColumnMapping, DealChange
from aira_chat.schemas.drafts import Check, CustomerDraft, SourcePoint
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.fields import Amount, Kind, Schema
from aira_chat.schemas.history import Step
from aira_chat.schemas.operations import Operation
from aira_chat.schemas.records import Plan, Record

Takeover = Literal["upgrade", "downgrade"]


class FileRef(Schema):
    """A stored file. Its id is the SHA-256 of its bytes."""

    id: str
    name: str


class Payload(Schema):
    """One request as the platform will get it. Ids that an earlier request will be given stand as placeholders."""

    method: str
    path: str
    body: JsonValue


class Write(Schema):
    """One change to the platform.

    `record_id` names the record that an update, an end or a void changes. `follows` is the index of an earlier
    write in the proposal, whose id becomes this contract's `replaces`. `row` is the draft that it came from.
    `plans` are, for a contract, its plan and then the one that it had before, so that both can be shown.
    A write that is computed from others, such as a discounted phase, is not `editable` field by field.
    `reference` is the id that a new record is to have, where the platform lets us choose. A new record with a `due`
    day is sent on that day, and a void with one withdraws such a record before it is sent.
    A contract that `takes_over` ends the one before it, which `hands_over` and so gets no end on the platform.
    """

    action: Literal["create", "update", "end", "void"]
    kind: Kind
    before: Record | None = None
    after: Record
    record_id: str | None = None
    follows: int | None = None
    reference: str | None = None
    due: date | None = None
    takes_over: Takeover | None = None
    hands_over: bool = False
    row: int | None = None
    editable: bool = True
    plans: list[Plan] = []
    payloads: list[Payload] = []
    evidence: dict[str, Evidence] = {}
    checks: list[Check] = []
    source_points: list[SourcePoint] = []


class LeftOut(Schema):
    """A row of a list that will not be written, and why. `unticked` when that was the operator's own choice."""

    row: int
    name: str
    place: str
    reason: str
    unticked: bool = False
    customer: CustomerDraft
    cells: dict[str, str] = {}  # by heading, when it came from a list that has them


class NotApplied(Schema):
    """Words of the request, or of its source, that nothing carries out."""

    quote: str
    reason: str
    evidence: Evidence | None = None


class InvoiceChange(Schema):
    """One month's total before and after: at no usage, and at a middling `usage`."""

    tax_id: str
    month: str
    currency: str
    before: Decimal
    after: Decimal
    usage: dict[str, Amount] = {}
    before_at_usage: Decimal
    after_at_usage: Decimal


class Proposal(Schema):
    """`evidence` and `rows` are by an operation's id, and `names` by tax id. `offers` could follow this proposal.
    `selections` say in words how the deals of a bulk change were chosen, and `mappings` how a list was read.

    `steps` go into the customers' histories once it is written, and `seen` is how long each history was.
    `authors` are the conversation's owner, and then each approver who edited it.
    """

    id: str
    thread: str
    platform: str
    writes: list[Write]
    findings: list[Finding] = []
    files: list[FileRef] = []
    left_out: list[LeftOut] = []
    operations: list[Operation] = []
    not_applied: list[NotApplied] = []
    invoices: list[InvoiceChange] = []
    offers: list[Operation] = []
    evidence: dict[str, dict[str, Evidence]] = {}
    rows: dict[str, int] = {}
    names: dict[str, str] = {}
    authors: list[str] = []
    deals: list[DealChange] = []
    selections: list[str] = []
    mappings: list[ColumnMapping] = []
    steps: list[Step] = Field([], exclude=True)
    seen: dict[str, int] = Field({}, exclude=True)

    @classmethod
    def of(
        cls,
        thread: str,
        revision: int,
        platform: str,
        writes: list[Write],
        findings: list[Finding] | None = None,
        files: list[FileRef] | None = None,
        operations: list[Operation] | None = None,
    ) -> Self:
        """The id covers the thread, the revision, the platform and the content: what is approved is what is written."""
        written = {"action", "kind", "before", "after", "record_id", "follows"}
        digest = hashlib.sha256(json.dumps([thread, revision, platform]).encode())
        for write in writes:
            digest.update(write.model_dump_json(include=written).encode())
        for operation in operations or []:
            digest.update(operation.model_dump_json().encode())
        return cls(
            id=digest.hexdigest()[:16],
            thread=thread,
            platform=platform,
            writes=writes,
            findings=findings or [],
            files=files or [],
            operations=operations or [],
        )


class Outcome(Schema):
    """What became of the write at `index`.

    `detail` says why it failed, or how it differed when read back. `manual` marks a write that the platform
    takes only through its own form: `detail` then holds the values to type. A `scheduled` one waits in the
    ledger for its day, which `detail` gives.
    """

    index: int
    kind: Kind
    id: str | None = None
    outcome: Literal["written", "scheduled", "failed", "unknown"]
    detail: str = ""
    manual: bool = False

    @property
    def done(self) -> bool:
        """Nothing more is asked of the person who approved it."""
        return self.outcome in ("written", "scheduled")
