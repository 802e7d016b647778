"""The reader used when a model is set. Whatever goes wrong, the built-in reading is still there, with a warning."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from aira_chat.documents.document import Document
from aira_chat.errors import Unsupported
from aira_chat.llm.models import Models
from aira_chat.readers.intake.builtin import exact_plans
from aira_chat.readers.intake.checks.customers import choose_customer
from aira_chat.readers.intake.checks.model_reader import ModelReader
from aira_chat.readers.intake.checks.plans import choose_prices
from aira_chat.readers.intake.factory import Precedents
from aira_chat.readers.intake.reader import Reader
from aira_chat.readers.model import passages
from aira_chat.readers.model.agent import tagged
from aira_chat.readers.model.plans import Prices
from aira_chat.readers.model.source import Source
from aira_chat.readers.prices import unread_pages, unsupported_clauses
from aira_chat.schemas.drafts import CustomerDraft, PlanDraft

_SCANNED_PAGES = 3  # OCR takes seconds a page, so a scan is not read further once its customer is known
_PRECEDENTS = 2
_PRECEDENT_CHARACTERS = 2_000


@dataclass(frozen=True)
class CheckedReader:
    """In "model" mode the built-in reading has no vote on prices or fields, and is only the fallback."""

    builtin: Reader
    models: Models
    mode: Literal["auto", "model"] = "auto"
    own_cnpj: Collection[str] = ()
    precedents: Precedents | None = None

    def customers(self, document: Document) -> list[CustomerDraft]:
        drafts = self.builtin.customers(document)
        if len(drafts) != 1:
            return drafts
        known_scan = drafts[0].tax_id and any(at.origin == "ocr" for at in drafts[0].evidence.values())
        last_page = max([_SCANNED_PAGES, *(at.page or 0 for at in drafts[0].evidence.values())])
        model = ModelReader(self.models, passages.about_parties(Source(document, last_page if known_scan else None)))
        return [
            choose_customer(
                model,
                drafts[0],
                builtin_votes=self.mode == "auto",
                own_cnpj=self.own_cnpj,
                examples=self._examples("customer", model),
            )
        ]

    def plans(self, document: Document, hints: Mapping[str, str]) -> list[PlanDraft]:
        if exact := exact_plans(document, hints):
            return exact
        source = Source(document)
        if not (excerpts := passages.about_prices(source)):
            return self.builtin.plans(document, hints)
        try:
            builtin = Prices(self.builtin.plans(document, hints))
        except Unsupported as refusal:
            builtin = Prices(refusal=str(refusal))
        model = ModelReader(self.models, excerpts)
        examples = self._examples("plan", model)
        settled = choose_prices(model, builtin, builtin_votes=self.mode == "auto", examples=examples)
        if settled.refusal:
            raise Unsupported(settled.refusal)
        if any(_limits_each_transaction(draft, builtin) for draft in settled.drafts):
            settled = builtin
        for draft in settled.drafts if settled is not builtin else []:
            draft.findings += unsupported_clauses(document)
            draft.questions[:0] = unread_pages(document)  # the model never saw them
            if len(settled.drafts) == len(builtin.drafts) == 1:
                draft.name = draft.name or builtin.drafts[0].name
        return settled.drafts

    def _examples(self, kind: Literal["customer", "plan"], model: ModelReader) -> list[str]:
        found = self.precedents(kind, model.excerpts[0].text) if self.precedents else []
        note = "An approved reading of another document. It shows the house's habits; take no value from it."
        return [tagged("precedent", f"{note}\n{text[:_PRECEDENT_CHARACTERS]}") for text in found[:_PRECEDENTS]]


def _limits_each_transaction(draft: PlanDraft, builtin: Prices) -> bool:
    """Whether a limit of the draft comes from words that the built-in reader takes as one on each transaction."""
    asked = [q.evidence for own in builtin.drafts for q in own.questions if q.code == "prices.limit_on_each"]
    limits = [at.quote for path, at in draft.evidence.items() if path.startswith("limits.")]
    return any(quote in passage.quote for quote in limits for passage in asked if passage)
