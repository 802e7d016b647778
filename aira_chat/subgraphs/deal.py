"""The deal subgraph: a contract, an amendment or an e-mail to operations.

With a model it reads the document as operations, checks them against it, and has the formatting agent mend what
failed. With none, or when the model fails, the built-in readers take the terms, and later the prices.
"""

from typing import Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from aira_chat.drafting.items import Item
from aira_chat.drafting.reviews import Reading
from aira_chat.drafting.task import Task
from aira_chat.errors import ModelFailure
from aira_chat.language.brazil import bare_cnpj
from aira_chat.language.names import name_words
from aira_chat.llm.models import InvalidAnswer, Role
from aira_chat.messages import say
from aira_chat.operations.book import Book
from aira_chat.operations.names import every_word
from aira_chat.progress import report
from aira_chat.readers.model.source import Source
from aira_chat.readers.prices import unsupported_clauses
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.subgraphs import deal_reading
from aira_chat.subgraphs.deal_terms import add_amendment, add_contract

_REPAIRS = 2


class DealState(TypedDict, total=False):
    """One source and the task, never the conversation. `answer` is the model's last, with its `faults`."""

    book: Book
    task: Task
    reading: Reading
    answer: str
    faults: list[str]
    repairs: int
    checked: deal_reading.Checked
    failure: str


def build_deal_graph() -> CompiledStateGraph[DealState, None, DealState, DealState]:
    graph = StateGraph(DealState)
    for node in (read, format_operations, read_terms, stage):
        graph.add_node(node)
    graph.add_conditional_edges(START, _first_node)
    graph.add_conditional_edges("read", _after_an_answer).add_conditional_edges("format_operations", _after_an_answer)
    return graph.add_edge("read_terms", END).add_edge("stage", END).compile(name="deal")


def _first_node(state: DealState) -> Literal["read", "read_terms"]:
    context = state["book"].context
    return "read" if context.models and context.settings.reader != "builtin" else "read_terms"


def _after_an_answer(state: DealState) -> Literal["format_operations", "read_terms", "stage"]:
    if state.get("faults") and state["repairs"] < _REPAIRS and not state.get("failure"):
        return "format_operations"
    checked = state.get("checked")
    return "stage" if checked and (checked.items or not checked.faults) else "read_terms"


def read(state: DealState) -> DealState:
    report(say("chat.working_on_contract"))
    return _ask(state, "plan", "") | {"repairs": 0}


def format_operations(state: DealState) -> DealState:
    """The JSON-formatting agent sees the last answer and its errors, and none before them."""
    request = deal_reading.repair_request(state["answer"], state["faults"])
    return _ask(state, "formatter", f"\n{request}") | {"repairs": state["repairs"] + 1}


def _ask(state: DealState, role: Role, more: str) -> DealState:
    book, source = state["book"], Source(state["reading"].document)
    assert book.context.models
    content = deal_reading.content(source, book) + more
    try:
        answer = book.context.models.ask(
            role, deal_reading.instructions(), content, deal_reading.DealReading, repairs=0
        )
    except InvalidAnswer as invalid:
        return {"answer": invalid.text, "faults": [invalid.errors]}
    except ModelFailure as failure:
        return {"failure": str(failure)}
    checked = deal_reading.check(answer, source, book)
    return {"answer": answer.model_dump_json(), "faults": checked.faults, "checked": checked}


def read_terms(state: DealState) -> DealState:
    task, reading, book = state["task"], state["reading"], state["book"]
    (add_amendment if reading.subject == "amendment" else add_contract)(task, reading, book)
    findings = unsupported_clauses(reading.document)
    if "repairs" in state:
        findings.append(
            Finding.of("warning", "chat.read_without_model", cause=state.get("failure") or say("model.invalid"))
        )
    _finish(task, reading, findings)
    return {"task": task}


def stage(state: DealState) -> DealState:
    """An operation about the document's own customer goes in that customer's row. Any other gets a row by name.

    A contract binds its own party alone, so what it says of another customer is listed and not applied.
    """
    task, reading, checked = state["task"], state["reading"], state["checked"]
    rows: dict[str | None, int | None] = {None: reading.rows[0]}
    party = next((each.customer for each in task.items if each.row == reading.rows[0] and each.customer), None)
    is_a_contract = party and party.tax_id and reading.file and reading.document.format not in ("eml", "msg")
    for item in checked.items:
        if _is_the_party(item, party):
            del item.fields["customer"]
        if (whose := item.text("customer")) and is_a_contract:
            task.leave(item.evidence["words"].quote, say("chat.about_another_customer"), item.evidence["words"])
            continue
        rows[whose] = task.add(
            item.op, rows.get(whose), **{name: value for name, value in item if name not in ("id", "row", "op")}
        ).row
    reading.has_own_prices = any(item.op == "start_deal" and not item.text("plan") for item in checked.items)
    unused = [] if reading.has_own_prices else deal_reading.unused_prices(checked.grounds.sources[0], checked)
    for each in (*checked.not_applied, *unused):
        task.leave(each.quote, each.reason, each.evidence)
    warnings = [each for each in unsupported_clauses(reading.document) if each.severity == "warning"]
    _finish(
        task,
        reading,
        [Finding.of("info", "chat.read_once", file=reading.document.name or say("common.message")), *warnings],
    )
    return {"task": task}


def _is_the_party(item: Item, party: CustomerDraft | None) -> bool:
    if not (party and party.tax_id and (named := item.text("customer"))):
        return False
    return bare_cnpj(named) == party.tax_id or set() < set(name_words(named)) <= every_word(party)


def _finish(task: Task, reading: Reading, findings: list[Finding]) -> None:
    """Only a new deal registers its customer. A change is about one who exists, by tax id or else by name."""
    row = task.rows()[reading.rows[0]]
    party, others = next((item for item in row if item.customer), None), [item for item in row if not item.customer]
    if party and party.customer and not any(item.op == "start_deal" for item in others):
        named, is_in_doubt = party.customer.tax_id or party.customer.legal_name, bool(party.customer.questions)
        task.remove(party)
        for item in others:
            item.fields |= {"customer": named} if named and not is_in_doubt else {}
    elif party and party.customer and not party.customer.evidence and not party.customer.questions:
        task.remove(party)
    if holder := next((item for item in reversed(task.items) if not item.customer), None):
        holder.findings += findings
