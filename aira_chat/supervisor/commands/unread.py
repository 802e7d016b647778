"""Hands words to the built-in readers of prices and of customers, and accounts for what those did not take."""

import json
from typing import Any

from aira_chat.documents.document import Document
from aira_chat.drafting.grounding import numbers_in
from aira_chat.drafting.items import Item
from aira_chat.drafting.repricing import PRICED, base_plan, close_prices, open_prices
from aira_chat.drafting.resolving import GO_ON
from aira_chat.drafting.task import customer_of
from aira_chat.errors import Unsupported
from aira_chat.language.words import fold, guess_language
from aira_chat.messages import listed, say
from aira_chat.operations.names import find_customer
from aira_chat.operations.problems import Problem
from aira_chat.pricing.metric_words import stems
from aira_chat.readers.parties import read_customer_changes
from aira_chat.readers.prices import read_plan_changes
from aira_chat.readers.prices.tokens import tokenise
from aira_chat.schemas.drafts import CustomerDraft, PlanDraft
from aira_chat.schemas.edits import Changes, Option, Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Plan
from aira_chat.supervisor.commands.words import Words
from aira_chat.supervisor.work import Work

LABELS = frozenset(
    """
    cliente empresa razao social nome fantasia cnpj cpf mail email emails endereco rua logradouro numero n no bairro
    cidade estado uf cep complemento cadastro dados financeiro cobranca errado errada customer address number street
    city zip code name
    """.split()
)


def doubt(work: Work, item: Item, quotes: list[str]) -> None:
    """Lists words that were not understood. Where they could change a deal or a list, it asks about them too."""
    task = work.task
    for quote in quotes:
        task.leave(quote, say("chat.not_understood"))
    if quotes and (task.is_list or not task.of_kind("register_customer", "create_plan")):
        values: dict[str, Any] = {
            "words": listed(f"“{quote[:200]}”" for quote in quotes),
            "help": how_to_say(work, item.op),
        }
        item.questions.append(Question.of(GO_ON, options=[Option(label=say("chat.without_it"))], **values))


def how_to_say(work: Work, op: str | None) -> str:
    example = [say("chat.nearest_command", example=say(f"ops.{op}_example"))] if op else []
    return " ".join([*example, say("chat.other_ways" if work.context.models else "chat.connect_a_model")])


def read_what_waits(work: Work) -> None:
    """Words and amendments wait on their item until the customer or the plan that they change is known."""
    waiting = [
        item for item in work.task.of_kind("update_customer", *PRICED) if item.unread or item.source or item.plan
    ]
    rows = work.task.rows() if waiting else {}
    for item in waiting:
        if item.op == "update_customer":
            _read_update(work, item, rows[item.row])
        elif base := item.base or base_plan(item, rows[item.row], work.book):
            _read_prices(work, item, rows[item.row], base)


def _read_update(work: Work, item: Item, row: list[Item]) -> None:
    try:
        customer = find_customer(work.book, item.text("customer") or customer_of(row) or "")
    except Problem:
        return
    texts, item.unread = item.unread, []
    for text in texts:
        words = Words(text, work.context.today())
        changes = take_customer(words, customer, None)
        if left := words.left(LABELS) if changes.edits else []:
            # Values after words that were not understood may be another customer's.
            head, unread, tail = words.text.partition(left[0])
            if (before := take_customer(Words(head, work.context.today()), customer, None)).edits:
                changes, left = before, [unread + tail]
        item.apply(edit.model_copy(update={"path": f"fields.set.{edit.path}"}) for edit in changes.edits)
        doubt(work, item, left)


def _read_prices(work: Work, item: Item, row: list[Item], base: Plan) -> None:
    if item.plan and item.plan.has_prices:
        item.base = item.base or base
    if item.source or item.unread:
        phases = item.plan.phases if item.plan else []
        open_prices(item, base)
        assert item.plan
        item.plan.phases = phases
    try:
        if item.source and item.plan:
            document, item.source = work.context.open_file(item.source), None
            item.change("plan", read_plan_changes(document, item.plan, None))
        while item.unread and item.plan:
            words = Words(item.unread.pop(0), work.context.today())
            item.change("plan", take_prices(words, item.plan, None))
            doubt(work, item, words.left())
    except Unsupported as refusal:
        item.findings.append(Finding(severity="error", code="unsupported", message=str(refusal)))
    if item.plan and not (item.plan.evidence or item.plan.questions or item.plan.phases or item.fields.get("prices")):
        _drop_the_prices(work, item, row)
    close_prices(item)


def _drop_the_prices(work: Work, item: Item, row: list[Item]) -> None:
    """Nothing was said of prices. The item goes too, unless it is all that the row has to ask about."""
    item.findings += item.plan.findings if item.plan else []
    item.plan = item.base = None
    if item.op == "change_prices" and (other := next((each for each in row if each is not item), None)):
        other.questions, other.findings = other.questions + item.questions, other.findings + item.findings
        work.task.remove(item)


def take_customer(words: Words, draft: CustomerDraft, asked: Question | None) -> Changes:
    changes = read_customer_changes(Document.typed(words.rest()), draft, asked)
    consume_quotes(words, [edit.evidence.quote for edit in changes.edits])
    while any(edit.path.startswith("emails") for edit in changes.edits) and words.take(r"\S+@\S+"):
        pass
    return changes


def consume_quotes(words: Words, quotes: list[str]) -> None:
    for quote in sorted(filter(None, quotes), key=len, reverse=True):
        if (at := fold(words.rest()).find(fold(quote))) >= 0:
            words.consume(at, at + len(quote))


def take_prices(words: Words, draft: PlanDraft, asked: Question | None) -> Changes:
    """Consumes the reader's own words, the plan's metrics, and the numbers that it used or replaced.

    What the reader asks about is consumed too, since the question accounts for it.
    """
    if words.find("(?:<amount:more>|<percent:share>) a (?:mais|menos)"):
        return Changes()  # a difference, which the reader would take for a price
    text = words.rest()
    changes = read_plan_changes(Document.typed(text), draft, asked)
    if changes.questions:
        words.consume(0, len(text))
    elif changes.edits:
        values = json.dumps(
            [[edit.value for edit in changes.edits], draft.model_dump(mode="json", include=set(draft.prices))],
            ensure_ascii=False,
        )
        numbers, names = numbers_in(values), stems(values)
        for token in tokenise(text, guess_language(text) or "pt"):
            is_used = token.value is not None and bool({token.value, token.value / 100, token.value - 1} & numbers)
            is_known = (
                token.value is None and token.tag != "date" and (token.tag != "word" or stems(token.text) <= names)
            )
            if is_used or is_known:
                words.consume(token.start, token.end)
    return changes
