"""The customer subgraph: extract the customer, check whether they exist, format the record, ask what is missing."""

import re
from typing import Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from aira_chat.book.importing import add_list
from aira_chat.context import Context
from aira_chat.documents.document import Document
from aira_chat.drafting.items import Item, under
from aira_chat.drafting.reviews import Reading, Review
from aira_chat.drafting.task import Task
from aira_chat.language.brazil import is_cpf
from aira_chat.language.names import has_form, name_words
from aira_chat.language.tax_ids import CPF
from aira_chat.language.words import blanked
from aira_chat.messages import say
from aira_chat.operations.book import Book
from aira_chat.progress import report
from aira_chat.readers.intake.builtin import BuiltinReader
from aira_chat.readers.intake.review import customer_questions
from aira_chat.readers.lists import find_lists, is_a_list
from aira_chat.schemas.book import HowToRead
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.edits import Edit, Question
from aira_chat.schemas.evidence import Evidence, Finding


class CustomerState(TypedDict, total=False):
    """The task and this turn's sources, never the conversation. `reviews` are by an item's id."""

    book: Book
    task: Task
    readings: list[Reading]
    reviews: dict[str, Review]


def build_customer_graph() -> CompiledStateGraph[CustomerState, None, CustomerState, CustomerState]:
    graph = StateGraph(CustomerState).add_sequence([extract, check_existence, format_record]).add_node(ask_missing)
    graph.add_conditional_edges(START, _first_node).add_conditional_edges("format_record", _after_formatting)
    graph.add_edge("ask_missing", END)
    return graph.compile(name="customer")


def _first_node(state: CustomerState) -> Literal["extract", "check_existence"]:
    return "extract" if state["readings"] else "check_existence"


def _after_formatting(state: CustomerState) -> Literal["ask_missing", "__end__"]:
    ours = state["book"].context.settings.own_cnpj
    in_doubt = (each.missing or each.questions or each.tax_id in ours for _, each in _new_customers(state["task"]))
    return "ask_missing" if any(in_doubt) else "__end__"


def _new_customers(task: Task) -> list[tuple[Item, CustomerDraft]]:
    return [(item, item.customer) for item in task.items if item.customer and not item.left_out]


def extract(state: CustomerState) -> CustomerState:
    task, context = state["task"], state["book"].context
    report(say("chat.working_on_customer"))
    for reading in state["readings"]:
        if reading.is_of_changes:
            reading.rows.append(task.add("register_customer", customer=CustomerDraft()).row)
        elif is_a_list(find_lists(reading.document)):
            add_list(task, reading.document, state["book"], HowToRead(customers_only=reading.only))
        else:
            reading.rows.append(_merged(task, _read(reading, context)[0], reading, context).row)
        task.is_list |= len({row for each in state["readings"] for row in each.rows}) > 1
    return {"task": task}


def _read(reading: Reading, context: Context) -> list[CustomerDraft]:
    document = reading.document
    if reading.subject != "customer":
        # Many messages about deals name no party at all, and those are not worth a model's reading.
        found = BuiltinReader(context.settings.own_cnpj).customers(document)
        has_a_party = found[0].tax_id or found[0].questions or (found[0].legal_name and found[0].street)
        if not has_a_party or context.models is None:
            return found
    drafts = context.reader.customers(document)
    text = document.pages[0].text if document.name is None else ""
    if drafts[0].questions and not drafts[0].tax_id and (request := re.match(r"[^\d:\n]*[:\n]", text)):
        # In "cadastra o cliente: de um lado Fulana, CONTRATADA...", the request is no label for the first company.
        pasted = context.reader.customers(Document.typed(blanked(text, *request.span())))
        return pasted if pasted[0].tax_id else drafts
    return [_with_cpf(drafts[0], text)] if len(drafts) == 1 else drafts


def _with_cpf(draft: CustomerDraft, typed: str) -> CustomerDraft:
    """Beside a company's name or a CNPJ, a CPF is its representative's. Otherwise the customer is that person."""
    cpfs = [each for each in CPF.findall(typed) if is_cpf(each)]
    if len(cpfs) != 1 or draft.tax_id or draft.questions or has_form(draft.legal_name or ""):
        return draft
    return draft.edited([Edit(path="tax_id", value=cpfs[0], evidence=Evidence(origin="typed", quote=cpfs[0]))])


def _merged(task: Task, draft: CustomerDraft, reading: Reading, context: Context) -> Item:
    """The item for this company: a new one, or the one that an earlier file or message began."""
    known = _new_customers(task)
    item = next((item for item, other in known if _same_company(other, draft, len(known))), None)
    if reading.subject == "amendment" and item and draft.tax_id:
        item = None  # each amendment has a row of its own; a file that names nobody is an annex of the one before
    item = item or task.add("register_customer")
    item.customer = (item.customer or CustomerDraft()).filled_from(draft)
    if context.settings.registries and reading.subject != "amendment":
        from aira_chat.api_client.registries import Registries

        item.customer = Registries().complete(item.customer)
    return item


def _same_company(one: CustomerDraft, other: CustomerDraft, count: int) -> bool:
    if one.tax_id and other.tax_id:
        return one.tax_id == other.tax_id
    if one.legal_name and other.legal_name:
        return name_words(one.legal_name) == name_words(other.legal_name)
    # A second contract whose parties are unclear is not a page of the first.
    return count == 1 and not (one.tax_id and other.questions and not other.tax_id)


def check_existence(state: CustomerState) -> CustomerState:
    reviews, book, customers = {}, state["book"], _new_customers(state["task"])
    seen: dict[str, CustomerDraft] = {}
    with_a_deal = {item.row for item in state["task"].items if item.listed}
    for index, (item, draft) in enumerate(customers):
        if index % 200 == 199:
            report(say("chat.checking_rows", done=index + 1, count=len(customers)))
        review = reviews[item.id] = Review(findings=draft.refusals, checks=draft.checks)
        if draft.refusals or not draft.tax_id:
            continue
        if stored := book.customer(draft.tax_id, draft.legal_name):
            review.existing = stored.record
        elif (first := seen.get(draft.tax_id)) and first.as_json() != draft.as_json():
            review.findings = [Finding.of("error", "chat.repeated_differently")]
        elif first and item.row not in with_a_deal:  # a customer has a row for each of their deals
            review.findings = [Finding.of("error", "chat.repeated")]
        elif not draft.missing:
            seen[draft.tax_id] = draft
    return {"reviews": reviews}


def format_record(state: CustomerState) -> CustomerState:
    """Each field of a draft was validated when it was set, so a draft with no hole is a valid record."""
    for item, draft in _new_customers(state["task"]):
        if not draft.missing:
            state["reviews"][item.id].record = draft.record()
    return {"reviews": state["reviews"]}


def ask_missing(state: CustomerState) -> CustomerState:
    own_cnpj = state["book"].context.settings.own_cnpj
    for item, draft in _new_customers(state["task"]):
        if not (review := state["reviews"][item.id]).existing:
            is_ours = draft.tax_id in own_cnpj
            questions = [Question.of("customer.own_company", path="tax_id")] if is_ours else customer_questions(draft)
            review.questions = under("customer", questions)
    return {"reviews": state["reviews"]}
