"""From a document to a draft of its customer, reading no more pages than it takes."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.errors import Unreadable
from aira_chat.readers.parties.addresses import ADDRESS_FIELDS
from aira_chat.readers.parties.choice import choose, weigh
from aira_chat.readers.parties.details import address_of, emails_of
from aira_chat.readers.parties.flow import Excerpt, Flow
from aira_chat.readers.parties.grouping import group
from aira_chat.readers.parties.mentions import Mention, Text
from aira_chat.readers.parties.names import distinctive, institutions, same_name
from aira_chat.readers.parties.party import Party
from aira_chat.readers.parties.places import state_of_cep
from aira_chat.readers.parties.scan import scan
from aira_chat.schemas.brazil import format_cep, format_cnpj
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Evidence, Finding

_END_PAGES = 10  # at either end of a document
_OPENING_CHARACTERS = 15_000
_MOST_CHARACTERS = 120_000
_MOST_LATER_PAGES = 25
_AROUND = 700
_MOST_OPTIONS = 8
_PARTY_DATA = re.compile(r"@|C\.?N\.?P\.?J|cnpj|CEP|/\d{4}-\d\d|L[Tt][Dd][Aa]|\d{14}")
_AT_SIGN = re.compile("@")


def read_customer(document: Document, own_cnpj: Collection[str] = ()) -> CustomerDraft:
    """`tax_id` is set only when the text leaves no doubt that this party is the customer."""
    readings = [_read(part, own_cnpj) for part in document.walk()]
    unread = [page for reading in readings for page in reading.pages if page.problem]
    if unread and not any(page.text.strip() for reading in readings for page in reading.pages):
        raise Unreadable(unread[0].problem)
    draft = _combined(readings)
    draft.findings += [Finding(severity="warning", code="documents.unread_page", message=page.problem or "") for page in unread]
    draft.findings += checks(draft)
    return draft


def checks(draft: CustomerDraft) -> Iterator[Finding]:
    """What deserves a second look in a customer's values."""
    if draft.zip_code and draft.state and state_of_cep(draft.zip_code) != draft.state:
        cep, evidence = format_cep(draft.zip_code), draft.evidence.get("zip_code")
        yield Finding.of("warning", "parties.cep_of_another_state", evidence=evidence, cep=cep, state=draft.state)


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
        return cls(pages, flow, text, parties, choose(text, parties, mentions))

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
        edits = [Edit(path=path, value=at.value, evidence=self.evidence(at)) for path, at in found.items() if at and at.value]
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
            yield Question.of("parties.bad_cnpj", path="tax_id", evidence=self.evidence(party.cnpj), cnpj=party.cnpj.value)
        elif party and party.blank and party.blank.weight and not party.cnpj:
            yield Question.of("parties.blank_cnpj", path="tax_id", evidence=self.evidence(party.blank))
        elif not party and any(company.score > -4 for company in self.companies):
            yield which_company([self.option(company) for company in self.companies[:_MOST_OPTIONS]])
        elif not party and any(each.tax_id for each in self.parties):
            yield Question.of("parties.only_the_provider", path="tax_id")

    def option(self, party: Party) -> Option:
        cnpj, name = party.tax_id or "", party.name.value if party.name else ""
        taken = {word for other in self.companies if other is not party and other.name for word in distinctive(other.name.value)}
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
        for at in _PARTY_DATA.finditer(page.text, end):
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


def _read(document: Document, own_cnpj: Collection[str]) -> Reading:
    """The first page and the text pages that hold party data; then scans, only for as long as the customer is unknown."""
    pages = {page.number: page for page in document.pages[:1]}

    def with_more(more: Iterable[Page]) -> Reading:
        pages.update({page.number: page for page in more})
        return Reading.of(document, [pages[number] for number in sorted(pages)], own_cnpj)

    reading = with_more(document.text_pages(_PARTY_DATA, 1, _END_PAGES))
    closing = max(_END_PAGES, len(document.pages) - _END_PAGES)
    for start, stop in ((closing, None), (_END_PAGES, closing)):  # notices and signatures come last, so look there first
        missing = reading.draft().missing if reading.settled else ["tax_id"]
        wanted = _AT_SIGN if missing == ["emails"] else _PARTY_DATA
        if missing and (later := list(islice(document.text_pages(wanted, start, stop), _MOST_LATER_PAGES))):
            reading = with_more(later)
    for scan_page in () if reading.settled else document.scans(1):
        if (reading := with_more([scan_page])).settled or len(pages) > limits.OCR_PAGES + 3 * _MOST_LATER_PAGES:
            break
    return reading


def _combined(readings: list[Reading]) -> CustomerDraft:
    """An e-mail and its attachments: the surest reading leads, and the others fill its holes if they agree."""
    readings = sorted(readings, key=lambda each: (each.settled, bool(each.customer), bool(each.companies)), reverse=True)
    draft, *others = (reading.draft() for reading in readings)
    rivals = {each.customer.tax_id: each.option(each.customer) for each in readings if each.customer and each.settled}
    if len(rivals) > 1:
        return CustomerDraft(questions=[which_company(list(rivals.values()))])
    for other in others:
        named_alike = draft.legal_name and other.legal_name and same_name(draft.legal_name, other.legal_name)
        if (other.tax_id and other.tax_id == draft.tax_id) or (named_alike and not (other.tax_id and draft.tax_id)):
            paths = [path for path in other.evidence if not getattr(draft, path)]
            paths = [path for path in paths if path not in ADDRESS_FIELDS or draft.street in (None, other.street)]
            draft = draft.edited(Edit(path=path, value=getattr(other, path), evidence=other.evidence[path]) for path in paths)
    if draft.tax_id and not draft.emails and readings[0].customer:
        draft = draft.edited(islice(_emails_elsewhere(readings[0].customer, readings[1:]), 1))
    return draft


def _emails_elsewhere(customer: Party, readings: list[Reading]) -> Iterator[Edit]:
    """The message that a contract came with may say where the invoices go, and name no company."""
    stand_in = Party(0, name=customer.name, trade_name=customer.trade_name)
    for reading in readings:
        if emails := emails_of(reading.text, stand_in, [stand_in, *reading.parties]):
            yield Edit(path="emails", value=[email.value for email in emails], evidence=reading.evidence(emails[0]))
