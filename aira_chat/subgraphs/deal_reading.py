"""A model's reading of a document as operations, checked against the document."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from aira_chat.describe import plan_lines
from aira_chat.drafting.grounding import Grounds, Ungrounded
from aira_chat.drafting.items import Item
from aira_chat.drafting.operations import fields_of
from aira_chat.drafting.reference import operations_reference
from aira_chat.errors import InvalidEdit
from aira_chat.language.amounts import find_amounts
from aira_chat.llm.models import CHARACTERS_PER_TOKEN
from aira_chat.messages import say
from aira_chat.operations.book import Book
from aira_chat.operations.problems import Missing, Problem, parse_operation
from aira_chat.readers.model import passages
from aira_chat.readers.model.agent import tagged
from aira_chat.readers.model.source import Source, Span
from aira_chat.readers.prices import pricing_passages
from aira_chat.schemas.operations import OPERATIONS
from aira_chat.schemas.proposal import NotApplied

_NOT_FROM_A_FILE = ("register_customer", "create_plan", "cancel", "undo")
_BECOMES = re.compile(r"\s*(?:\(?[^()]{0,80}\)\s*)?(?:para|to)\s+")  # between an old price and its new one
_PLANS_WITH_PRICES = 15
_MOST_PLANS = 200


class Omitted(BaseModel):
    words: str
    reason: str


class DealReading(BaseModel):
    operations: list[dict[str, Any]]
    not_applied: list[Omitted] = []


@dataclass
class Checked:
    """The items that passed, and a sentence for the formatting agent on each operation that did not."""

    grounds: Grounds
    items: list[Item] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    not_applied: list[NotApplied] = field(default_factory=list)


def instructions() -> str:
    return Path(__file__).with_name("deal_prompt.md").read_text("utf-8") + operations_reference(*_NOT_FROM_A_FILE)


def catalogue_text(book: Book) -> str:
    plans = book.catalogue
    if len(plans) <= _PLANS_WITH_PRICES:
        return "\n".join(f"{plan.name}: {'; '.join(map(str.strip, plan_lines(plan)))}" for plan in plans) or "(none)"
    return ", ".join(plan.name for plan in plans[:_MOST_PLANS]) + ", ..." * (len(plans) > _MOST_PLANS)


def content(source: Source, book: Book) -> str:
    """A document that does not fit the model's context is cut down to its passages on prices and terms."""
    text = source.text
    if len(text) > book.context.settings.model_context * CHARACTERS_PER_TOKEN // 2:
        text = "\n[...]\n".join(each.text for each in (*passages.about_terms(source), *passages.about_prices(source)))
    return "\n".join(
        [f"Today is {book.context.today()}.", tagged("catalogue", catalogue_text(book)), tagged("document", text)]
    )


def repair_request(answer: str, faults: list[str]) -> str:
    note = "Your answer had these faults. Give the whole answer again, mended. List what cannot be in `not_applied`."
    return "\n".join([tagged("answer", answer), note, *(f"- {fault}" for fault in faults)])


def check(answer: DealReading, source: Source, book: Book) -> Checked:
    checked = Checked(Grounds([source], book.context.today(), known=catalogue_text(book)))
    for position, raw in enumerate(answer.operations, 1):
        values = {name: value for name, value in raw.items() if name not in ("op", "words")}
        try:
            if not isinstance(op := raw.get("op"), str) or op not in OPERATIONS or op in _NOT_FROM_A_FILE:
                raise Ungrounded("there is no such operation")
            item = Item(id="0", row=0, op=op)
            item.apply(checked.grounds.edits(values, raw.get("words")))
            item.evidence["words"] = checked.grounds.quote(raw.get("words")).evidence()
            check_form(item)
            checked.items.append(item)
        except (Ungrounded, InvalidEdit) as fault:
            checked.faults.append(f"operation {position} ({raw.get('op')}): {fault}")
            checked.not_applied += _quoted(raw.get("words"), say("chat.not_grounded"), checked.grounds)
    for omitted in answer.not_applied:
        checked.not_applied += _quoted(omitted.words, omitted.reason[:300], checked.grounds)
    return checked


def check_form(item: Item) -> None:
    """A hole is a question for the operator. A field that is wrong is the model's to mend."""
    fields = {name: value for name, value in fields_of(item, [item], {}).items() if name != "months"}
    try:
        parse_operation(fields | ({"from": "2000-01-01"} if fields.get("from") == "start" else {}))
    except Missing:
        return
    except Problem as problem:
        raise Ungrounded(f"{problem.field}: {problem}") from None


def _quoted(said: object, reason: str, grounds: Grounds) -> list[NotApplied]:
    try:
        quote = grounds.quote(said)
    except Ungrounded:
        return []
    return [NotApplied(quote=quote.text, reason=reason, evidence=quote.evidence())]


def unused_prices(source: Source, checked: Checked) -> Iterator[NotApplied]:
    """Each passage on prices with an amount that no operation took, whatever the model said of it."""
    taken = [quote.span for quote in checked.grounds.used]
    values = json.dumps([item.fields for item in checked.items])
    told = " ".join(each.quote for each in checked.not_applied)
    for passage in pricing_passages(source.document):
        index = next(
            at
            for at, leaf in enumerate(source.leaves)
            if (leaf.document, leaf.page.number) == (passage.document, passage.page)
        )
        offset = source.starts[index] + passage.start
        text = source[Span(offset, source.starts[index] + passage.end)]
        for amount in find_amounts(text, source.language):
            span = Span(offset + amount.start, offset + amount.end)
            is_used = (
                any(map(span.overlaps, taken)) or f'"{amount.value.normalize():f}"' in values or source[span] in told
            )
            is_replaced = any(_BECOMES.fullmatch(source[Span(span.end, new.start)]) for new in taken)
            if (amount.currency or amount.percent) and not (is_used or is_replaced):
                line = _line_around(source, span)
                yield NotApplied(quote=source[line], reason=say("chat.unused_passage"), evidence=source.evidence(line))


def _line_around(source: Source, span: Span) -> Span:
    end = source.text.find("\n", span.end)
    start = source.text.rfind("\n", 0, span.start) + 1
    return Span(max(start, span.start - 150), min(end if end >= 0 else len(source.text), span.end + 150))
