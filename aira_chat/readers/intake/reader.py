"""Documents to drafts. Callers cannot tell whether a model is behind it."""

from collections.abc import Mapping
from typing import Protocol

from aira_chat.documents.document import Document
from aira_chat.schemas.drafts import CustomerDraft, PlanDraft


class Reader(Protocol):
    def customers(self, document: Document) -> list[CustomerDraft]:
        """One draft for a contract or a message, however empty; one a row for a list of customers."""

    def plans(self, document: Document, hints: Mapping[str, str]) -> list[PlanDraft]:
        """No draft when the document states no price. Raises `Unsupported` for a rule that no plan can state."""
