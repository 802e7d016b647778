"""Documents to drafts. Callers cannot tell whether a model is behind it."""

from collections.abc import Mapping
from typing import Protocol

from aira_chat.documents.document import Document
from aira_chat.schemas.drafts import ContractDraft, CustomerDraft, PlanDraft
from aira_chat.schemas.edits import Changes, Question


class Reader(Protocol):
    def customers(self, document: Document) -> list[CustomerDraft]:
        """One draft for a contract or a message, however empty; one a row for a list of customers."""

    def plans(self, document: Document, hints: Mapping[str, str]) -> list[PlanDraft]:
        """No draft when the document states no price. Raises `Unsupported` for a rule that no plan can state."""

    def terms(self, document: Document) -> ContractDraft: ...

    def customer_changes(self, document: Document, draft: CustomerDraft, asked: Question | None) -> Changes:
        """What an answer or a correction changes. Empty when it says nothing of the customer."""

    def plan_changes(self, document: Document, draft: PlanDraft, asked: Question | None) -> Changes:
        """What an answer, a correction or an amendment changes. Empty when it says nothing of prices."""
