"""One reading of some pages: their parties, and the draft or the question that follows."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from aira_chat.documents.document import Document, Page
from aira_chat.language.brazil import format_cnpj
from aira_chat.language.names import distinctive
from aira_chat.readers.parties.choice import choose, weigh
from aira_chat.readers.parties.emails import emails_of
from aira_chat.readers.parties.flow import Excerpt, Flow
from aira_chat.readers.parties.grouping import group
from aira_chat.readers.parties.mentions import Mention, Text
from aira_chat.readers.parties.names import institutions
from aira_chat.readers.parties.ownership import may_be_anothers
from aira_chat.readers.parties.party import Party
from aira_chat.readers.parties.scan import scan
from aira_chat.readers.parties.seat import address_of
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Evidence

PARTY_DATA = re.compile(r"@|C\.?N\.?P\.?J|cnpj|CEP|/\d{4}-\d\d|L[Tt][Dd][Aa]|\d{14}")
_OPENING_CHARACTERS = 15_000
_MOST_CHARACTERS = 120_000
_AROUND = 700
_MOST_OPTIONS = 8


@dataclass
class Reading:
    pages: list[Page]
    flow: Flow
    text: Text
    parties: list[Party]
    customer: Party | None

    @classmethod
    def of(cls, document: Document, pages: list[Page], own_cnpj: Collection[str]) -> "Reading":
        flow = Flow(document, list(_excerpts(pages)))
        text = Text(flow.text, typed=document.name is None, scanned=any(page.ocr for page in pages))
        mentions = scan(text)
        parties = group(text, mentions, flow.margins)
        weigh(text, parties, own_cnpj)
        customer = choose(text, parties, mentions)
        if customer and may_be_anothers(text, customer, parties):
            customer.doubt_cnpj()
        return cls(pages, flow, text, parties, customer)

    @property
    def settled(self) -> bool:
        return bool(self.customer and self.customer.tax_id and self.customer.score > 1)

    @property
    def companies(self) -> list[Party]:
        """Those that the operator may pick from."""
        ours = [party.tax_id for party in self.parties if "own" in party.signs]
        return [party for party in self.parties if party.tax_id and party.tax_id not in ours]

    def evidence(self, mention: Mention) -> Evidence:
        evidence = self.flow.evidence(mention.start, mention.end)
        return evidence.model_copy(update={"origin": "inferred"}) if mention.inferred else evidence

    def edits(self, party: Party) -> list[Edit]:
        """The party's values, each with its evidence."""
        name = party.name or self._only_institution()
        found = {"tax_id": party.cnpj if party.tax_id else None, "legal_name": name, "trade_name": party.trade_name}
        found |= address_of(self.text, party, self.parties)
        edits = [
            Edit(path=path, value=at.value, evidence=self.evidence(at)) for path, at in found.items() if at and at.value
        ]
        if emails := emails_of(self.text, party, self.parties):
            edits.append(Edit(path="emails", value=[at.value for at in emails], evidence=self.evidence(emails[0])))
        return edits

    def _only_institution(self) -> Mention | None:
        names = institutions(self.text) if sum(party.identified for party in self.parties) == 1 else []
        return names[0] if len({name.value.lower() for name in names}) == 1 else None

    def draft(self) -> CustomerDraft:
        party = self.customer
        if party is None and self.text.typed and len(self.parties) == 1 and not self.companies:
            party = self.parties[0] if self.parties[0].score >= 0 else None
        edits = self.edits(party) if party else []
        values: dict[str, Any] = {edit.path: edit.value for edit in edits}
        evidence = {edit.path: edit.evidence for edit in edits}
        return CustomerDraft(**values, evidence=evidence, questions=list(self._questions(party)))

    def _questions(self, party: Party | None) -> Iterator[Question]:
        if party and party.cnpj and not party.tax_id:
            yield Question.of(
                "parties.bad_cnpj", path="tax_id", evidence=self.evidence(party.cnpj), cnpj=party.cnpj.value
            )
        elif party and party.doubted:
            cnpj = format_cnpj(party.doubted.value) if party.doubted.kind == "tax_id" else party.doubted.value
            yield Question.of("parties.whose_cnpj", path="tax_id", evidence=self.evidence(party.doubted), cnpj=cnpj)
        elif party and party.blank and party.blank.weight and not party.cnpj:
            yield Question.of("parties.blank_cnpj", path="tax_id", evidence=self.evidence(party.blank))
        elif not party and any(company.score > -4 for company in self.companies):
            yield which_company([self.option(company) for company in self.companies[:_MOST_OPTIONS]])
        elif not party and any(each.tax_id for each in self.parties):
            yield Question.of("parties.only_the_provider", path="tax_id")

    def option(self, party: Party) -> Option:
        cnpj, name = party.tax_id or "", party.name.value if party.name else ""
        taken = {
            word
            for other in self.companies
            if other is not party and other.name
            for word in distinctive(other.name.value)
        }
        words = [cnpj, format_cnpj(cnpj), *(word for word in distinctive(name) if word not in taken)]
        label = f"{name}, CNPJ {format_cnpj(cnpj)}".removeprefix(", ")
        return Option(label=label, words=words, edits=self.edits(party))


def which_company(options: list[Option]) -> Question:
    key = "parties.which_company" if len(options) > 1 else "parties.is_it_this_company"
    return Question.of(key, path="tax_id", options=options)


def _excerpts(pages: list[Page]) -> Iterator[Excerpt]:
    """Each page's opening, and in a very long one the lines around later party data."""
    budget = _MOST_CHARACTERS
    for page in pages:
        start, end = 0, min(len(page.text), _OPENING_CHARACTERS)
        for at in PARTY_DATA.finditer(page.text, end):
            if end - start > budget:
                break
            if at.start() - _AROUND > end:
                yield page, start, end
                budget -= end - start
                start = page.text.rfind(" ", end, at.start() - _AROUND) + 1 or end
            end = min(len(page.text), at.end() + _AROUND)
        if budget > 0:
            yield page, start, end
        budget -= end - start
