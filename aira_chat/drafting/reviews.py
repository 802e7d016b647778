"""What the subgraphs are given to read, and what they find when they check an item."""

from dataclasses import dataclass, field
from typing import Literal

from aira_chat.documents.document import Document
from aira_chat.schemas.drafts import Check, CustomerDraft
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import FileRef
from aira_chat.schemas.records import Customer, Plan

Subject = Literal["customer", "plan", "deal", "amendment"]


@dataclass
class Reading:
    """A source, and what to take from it. `rows` are those that it turned out to be about."""

    document: Document
    subject: Subject
    hints: dict[str, str] = field(default_factory=dict)
    rows: list[int] = field(default_factory=list)
    has_own_prices: bool = False
    is_of_changes: bool = False  # a table that asks for changes to registered customers, and registers none
    only: bool = False  # the operator asked for that subject and nothing else

    @property
    def file(self) -> FileRef | None:
        return FileRef(id=self.document.id, name=self.document.name) if self.document.name else None


@dataclass
class Review:
    """`record` is the schema-valid customer or plan. `existing` is the platform's own, which needs no write.

    An error among the findings is a refusal.
    """

    record: Customer | Plan | None = None
    existing: CustomerDraft | Plan | None = None
    questions: list[Question] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    @property
    def refusals(self) -> list[str]:
        return [finding.message for finding in self.findings if finding.severity == "error"]
