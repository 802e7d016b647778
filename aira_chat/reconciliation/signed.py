"""Reads one signed document, with the same readers that would register it."""

from dataclasses import dataclass, field
from datetime import date
from functools import cache

from aira_chat.documents.document import Document
from aira_chat.drafting.items import Item
from aira_chat.drafting.reviews import Reading, Review
from aira_chat.drafting.task import Task, start_of
from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.operations import risks
from aira_chat.operations.book import Book
from aira_chat.operations.names import find_customer
from aira_chat.operations.problems import Problem
from aira_chat.readers.intake.builtin import BuiltinReader
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.operations import AnyOperation
from aira_chat.subgraphs import plan
from aira_chat.subgraphs.deal import build_deal_graph
from aira_chat.subgraphs.deal_terms import is_an_amendment

NAMES_A_PLAN = "contract.names_a_plan"  # settled against the catalogue, where the chat would ask
_PART_IS_MISSING = ("documents.unread_page", "documents.attachment_unread", "prices.missing_price_annex")
_deal_graph = cache(build_deal_graph)


class Doubt(AiraError):
    """Something that a person must settle before the document can be compared."""


class NotRegistered(AiraError):
    """The platform has nothing to compare the document with."""


@dataclass(eq=False)
class Signed:
    """`doubt` keeps the document from being compared. `unchecked` passages only keep it from matching.

    `operations` are what its `items` come to, once the deal is known.
    """

    source: str
    file_id: str
    tax_id: str
    legal_name: str | None
    document: Document | None = None
    items: list[Item] = field(default_factory=list)
    reviews: dict[str, Review] = field(default_factory=dict)
    doubt: str | None = None
    unchecked: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    operations: list[AnyOperation] = field(default_factory=list)

    @property
    def contract(self) -> Item | None:
        """The item that starts a deal. An amendment has none."""
        return next((item for item in self.items if item.op == "start_deal"), None)

    @property
    def start(self) -> date | None:
        days = [start_of(self.items)] if self.contract else [item.text("from") for item in self.items]
        return min((date.fromisoformat(day) for day in days if day and day[0].isdigit()), default=None)


def read_signed(source: str, document: Document, book: Book) -> Signed:
    """Raises `Doubt` or `NotRegistered` when it is about no one customer of the platform."""
    party = customer_in(document, book)
    assert party.tax_id
    signed = Signed(source, document.id, party.tax_id, party.legal_name)
    if stored := book.customer(party.tax_id, party.legal_name):
        signed.legal_name = stored.record.legal_name
        _read_deal(signed, party, document, book)
    return signed


def customer_in(document: Document, book: Book) -> CustomerDraft:
    context = book.context
    found = BuiltinReader(context.settings.own_cnpj).customers(document)
    if context.models and not found[0].tax_id:
        found = context.reader.customers(document)
    party = found[0]
    if len(found) > 1:
        raise Doubt(say("reconcile.several_customers"))
    if party.tax_id:
        return party
    if party.questions or not party.legal_name:
        raise Doubt(party.questions[0].text if party.questions else say("reconcile.no_customer"))
    try:
        return find_customer(book, party.legal_name)
    except Problem as problem:
        raise Doubt(str(problem)) from None


def _read_deal(signed: Signed, party: CustomerDraft, document: Document, book: Book) -> None:
    task = Task()
    holder = task.add("register_customer", customer=party.model_copy(update={"questions": []}))
    reading = Reading(document, "amendment" if is_an_amendment(document) else "deal", rows=[holder.row])
    _deal_graph().invoke({"book": book, "task": task, "reading": reading})
    if reading.has_own_prices:
        # Not the whole plan subgraph: its last steps search the catalogue for a plan to reuse.
        state = plan.PlanState(book=book, task=task, readings=[reading])
        signed.reviews = plan.format_record(state | plan.read(state))["reviews"]
    signed.items = [item for item in task.items if item.op != "register_customer"]
    signed.unchecked = [say("reconcile.unchecked", quote=each.quote, reason=each.reason) for each in task.not_applied]
    drafts = [draft for item in signed.items for draft in item.drafts]
    findings = [
        *document.findings,
        *(each for draft in drafts for each in (*draft.findings, *risks.read_by_ocr(draft))),
    ]
    worth_telling = (each for each in findings if each.severity == "warning" or each.code == "prices.missing_annex")
    signed.notes = list(dict.fromkeys(each.message for each in worth_telling))
    signed.doubt = next((each.message for each in findings if each.code in _PART_IS_MISSING), None) or _doubt(signed)
    # Its prices are read against the deal's, or beside a plan of the catalogue. Other files need not stay open.
    signed.document = document if not signed.contract or signed.contract.questions else None


def _doubt(signed: Signed) -> str | None:
    if len({item.row for item in signed.items}) > 1 or sum(item.op == "start_deal" for item in signed.items) > 1:
        return say("reconcile.several_customers")
    for item in signed.items:
        review = signed.reviews.get(item.id, Review())
        refusals = [each.message for draft in item.drafts for each in draft.refusals]
        questions = [*item.questions, *(item.terms.questions if item.terms else []), *review.questions]
        if doubts := refusals + [each.text for each in questions if each.code != NAMES_A_PLAN]:
            return doubts[0]
    return None
