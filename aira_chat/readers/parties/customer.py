"""From a document to a draft of its customer, reading no more pages than it takes."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.errors import Unreadable
from aira_chat.language.brazil import format_cep
from aira_chat.language.names import same_name
from aira_chat.language.places import state_of_cep
from aira_chat.language.words import fold
from aira_chat.readers.parties.addresses import ADDRESS_FIELDS
from aira_chat.readers.parties.emails import emails_of
from aira_chat.readers.parties.lexicon import SENT_BILLS
from aira_chat.readers.parties.party import Party
from aira_chat.readers.parties.reading import PARTY_DATA, Reading, which_company
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.edits import Edit
from aira_chat.schemas.evidence import Finding

_END_PAGES = 10  # at either end of a document
_MOST_LATER_PAGES = 25
_LOST_LETTER = re.compile(r"\ufffd|\w\?+\w|[a-zà-ú][ÃÂ]|[√├]")
_AT_SIGN = re.compile("@")
_FOR_BILLS = re.compile(rf"\b{SENT_BILLS}\b[^.;@]{{0,120}}\s(\S+@\S+\w)")


def read_customer(document: Document, own_cnpj: Collection[str] = ()) -> CustomerDraft:
    """`tax_id` is set only when the text leaves no doubt that this party is the customer."""
    readings = [_read(part, own_cnpj) for part in document.walk()]
    unread = [each.flow.document.unread(page) for each in readings for page in each.pages if page.problem]
    if unread and not any(page.text.strip() for reading in readings for page in reading.pages):
        raise Unreadable(unread[0].message)
    draft = _combined(readings)
    draft.findings += [*unread, *checks(draft)]
    return draft


def checks(draft: CustomerDraft) -> Iterator[Finding]:
    """What deserves a second look in a customer's values."""
    for field in ("legal_name", "trade_name", "street", "neighborhood", "city"):
        if _LOST_LETTER.search(value := getattr(draft, field) or ""):
            yield Finding.of("warning", "parties.garbled", evidence=draft.evidence.get(field), value=value)
    if draft.zip_code and draft.state and state_of_cep(draft.zip_code) != draft.state:
        cep, evidence = format_cep(draft.zip_code), draft.evidence.get("zip_code")
        yield Finding.of("warning", "parties.cep_of_another_state", evidence=evidence, cep=cep, state=draft.state)


def _read(document: Document, own_cnpj: Collection[str]) -> Reading:
    """The first page and the text pages that hold party data; then scans, only while the customer is unknown."""
    pages = {page.number: page for page in document.pages[:1]}

    def with_more(more: Iterable[Page]) -> Reading:
        pages.update({page.number: page for page in more})
        return Reading.of(document, [pages[number] for number in sorted(pages)], own_cnpj)

    reading = with_more(document.text_pages(PARTY_DATA, 1, _END_PAGES))
    closing = max(_END_PAGES, len(document.pages) - _END_PAGES)
    for start, stop in (closing, None), (_END_PAGES, closing):  # notices and signatures come last, so look there first
        missing = reading.draft().missing if reading.settled else ["tax_id"]
        wanted = _AT_SIGN if missing == ["emails"] else PARTY_DATA
        later = []
        for page in islice(document.text_pages(wanted, start, stop), _MOST_LATER_PAGES if missing else 0):
            later.append(page)
            # Any other address may yet be outranked, but not one that is given for the invoices.
            given = wanted is _AT_SIGN and _FOR_BILLS.search(fold(page.text))
            if given and given[1] in with_more(later).draft().emails:
                break
        reading = with_more(later) if later else reading
    for scan_page in () if reading.settled else document.scans(1):
        if (reading := with_more([scan_page])).settled or len(pages) > limits.OCR_PAGES + 3 * _MOST_LATER_PAGES:
            break
    return reading


def _combined(readings: list[Reading]) -> CustomerDraft:
    """An e-mail and its attachments: the surest reading leads, and the others fill its holes if they agree."""
    readings = sorted(
        readings, key=lambda each: (each.settled, bool(each.customer), bool(each.companies)), reverse=True
    )
    draft, *others = (reading.draft() for reading in readings)
    rivals = {each.customer.tax_id: each.option(each.customer) for each in readings if each.customer and each.settled}
    if len(rivals) > 1:
        return CustomerDraft(questions=[which_company(list(rivals.values()))])
    for other in others:
        named_alike = draft.legal_name and other.legal_name and same_name(draft.legal_name, other.legal_name)
        if (other.tax_id and other.tax_id == draft.tax_id) or (named_alike and not (other.tax_id and draft.tax_id)):
            paths = [path for path in other.evidence if not getattr(draft, path)]
            paths = [path for path in paths if path not in ADDRESS_FIELDS or draft.street in (None, other.street)]
            draft = draft.edited(
                Edit(path=path, value=getattr(other, path), evidence=other.evidence[path]) for path in paths
            )
    if draft.tax_id and not draft.emails and readings[0].customer:
        draft = draft.edited(islice(_emails_elsewhere(readings[0].customer, readings[1:]), 1))
    return draft


def _emails_elsewhere(customer: Party, readings: list[Reading]) -> Iterator[Edit]:
    """The message that a contract came with may say where the invoices go, and name no company."""
    stand_in = Party(0, name=customer.name, trade_name=customer.trade_name)
    for reading in readings:
        if emails := emails_of(reading.text, stand_in, [stand_in, *reading.parties]):
            yield Edit(path="emails", value=[email.value for email in emails], evidence=reading.evidence(emails[0]))
