"""What the agent is shown: the history, the draft, the catalogue and the files, and later its tools' results."""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from aira_chat.book.outline import LIST_FIELDS, outline
from aira_chat.describe import customer_title
from aira_chat.documents.document import Document
from aira_chat.drafting.grounding import Grounds, numbers_in
from aira_chat.drafting.items import Item
from aira_chat.drafting.reference import operations_reference
from aira_chat.drafting.task import Import, Task
from aira_chat.language.amounts import find_amounts
from aira_chat.language.words import words
from aira_chat.llm.models import CHARACTERS_PER_TOKEN
from aira_chat.readers.lists import find_lists, is_a_list
from aira_chat.readers.model.agent import tagged
from aira_chat.readers.model.source import Source
from aira_chat.schemas.edits import Question
from aira_chat.schemas.plan_values import values_of
from aira_chat.schemas.proposal import NotApplied
from aira_chat.subgraphs.deal_reading import catalogue_text
from aira_chat.supervisor.commands.words import FILLER
from aira_chat.supervisor.work import Work

_TURNS = 8
_REPLY_CHARACTERS = 700
_MESSAGE_CHARACTERS = 6_000
_OUTLINE_CHARACTERS = 400
_MOST_ITEMS = 25
_SAMPLE_ROWS = 3


@dataclass
class Session:
    """One turn of the agent. `grounds` are the operator's own messages: a value from anywhere else is refused."""

    messages: list[BaseMessage]
    grounds: Grounds
    earlier_replies: str = ""
    calls: int = 0
    calls_for_files: int = 0  # reconciling reads each file, so its calls are not held against the turn
    is_over: bool = False
    has_staged: bool = False
    was_corrected: bool = False
    discards: bool = False
    question: Question | None = None
    left: list[NotApplied] = field(default_factory=list)
    unstaged: list[NotApplied] = field(default_factory=list)  # operations that failed, and that none has replaced

    def invented_figures(self, text: str) -> list[str]:
        """The amounts in the model's prose that no message and no tool gave."""
        shown = numbers_in(
            "\n".join(
                each.text
                for each in self.messages[1:]
                if isinstance(each, HumanMessage | ToolMessage) and not each.text.startswith("[check]")
            )
        )
        shown |= numbers_in(self.earlier_replies)
        shown |= {each.value for source in self.grounds.sources for each in find_amounts(source.text)}  # "11 mil"
        figures = (
            each
            for each in find_amounts(text)
            if each.currency or each.percent or re.search(r"\d[.,]\d", text[each.start : each.end])
        )
        return [
            written
            for each in figures
            if not ({each.value, *numbers_in(written := text[each.start : each.end])} & shown)
        ]

    @property
    def did_nothing(self) -> bool:
        """Whether the operator could believe, from the model's prose alone, that a request was carried out."""
        results = [each.text for each in self.messages if isinstance(each, ToolMessage)]
        message = self.grounds.sources[0].text
        is_a_request = "?" not in message and sum(word not in FILLER for word in words(message)) > 2
        failed = results[-1].startswith("Error") if results else is_a_request
        return failed and not (self.has_staged or self.question or self.left)

    def add_to_last_result(self, text: str) -> None:
        last = self.messages[-1]
        assert isinstance(last, ToolMessage)
        last.content = f"{last.content}\n{text}"
        self.grounds.known += f"\n{text}"

    def hear_from_documents(self, answer: str) -> None:
        """A document's words are not added to what is `known`, so no value can be staged from them."""
        last = self.messages[-1]
        last.content = f"{last.content}\n{tagged('document', answer)}\nThe operator has been shown this."


@cache
def instructions() -> str:
    return Path(__file__).with_name("prompt.md").read_text("utf-8") + operations_reference("create_plan")


def begin(work: Work) -> Session:
    """The fixed instructions go first, so that providers can cache them. Old turns go first when there is no room."""
    context, text = work.context, work.turn.text
    situation = _situation(work)
    room = context.settings.model_context * CHARACTERS_PER_TOKEN // 4
    history: list[BaseMessage] = []
    said = [text]
    for entry in reversed(context.store.threads.entries(work.turn.thread, _TURNS)):
        asked, reply = _asked(entry["asked"]), _cut(entry["reply"], _REPLY_CHARACTERS)
        if (room := room - len(asked) - len(reply)) < 0:
            break
        history[:0] = [HumanMessage(asked), AIMessage(reply or "-")]
        said.append(entry["asked"].get("text", ""))
    outlines = [_outline(document, work) for document in work.documents[:_MOST_ITEMS]]
    request = "\n".join([tagged("situation", situation), *outlines, tagged("message", _cut(text, _MESSAGE_CHARACTERS))])
    replies = "\n".join(each.text for each in history)
    sources = [Source(Document.typed(each)) for each in said if each.strip() or each is text]
    grounds = Grounds(sources, context.today(), known=situation)
    return Session([SystemMessage(instructions()), *history, HumanMessage(request)], grounds, replies)


def _asked(asked: dict[str, Any]) -> str:
    actions = [f"[{name} by button]" for name in ("approve", "reject", "editing", "operations") if asked.get(name)]
    files = [f"[attached: {', '.join(asked['files'][:10])}]"] if asked.get("files") else []
    return " ".join([_cut(asked.get("text", ""), _MESSAGE_CHARACTERS // 3), *files, *actions]).strip() or "-"


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most * 3 // 4]}\n[...]\n{text[-most // 4 :]}"


def _situation(work: Work) -> str:
    conversation, task = work.conversation, work.conversation.task
    lines = [
        f"Today: {work.context.today()}. Platform: {work.context.platform.name}.",
        f"Plans:\n{catalogue_text(work.book)}",
    ]
    if conversation.recent and (stored := work.book.customer(conversation.recent)):
        lines.append(f"Customer last spoken of: {customer_title(stored.record)}")
    if conversation.approved:
        lines.append(f"Proposal last approved in this conversation: {conversation.approved}")
    if conversation.last_files and not work.documents:
        lines.append(f"Earlier files: {', '.join(file.name for file in conversation.last_files[:10])}")
    if conversation.parked:
        lines.append("A draft was set aside, and can be resumed.")
    if task and task.items:
        state = (
            "refused" if task.refused else "its proposal waits for approval" if conversation.proposal else "unfinished"
        )
        lines.append(f"Draft ({state}):\n{draft_text(task)}")
    if task and task.imports and not work.documents:
        lines.append(LIST_FIELDS)
    if task and task.asked:
        lines.append(f"Open question: {task.asked.text}")
        lines += [f"{number}) {option.label}" for number, option in enumerate(task.asked.options, 1)]
    return "\n".join(lines)


def draft_text(task: Task) -> str:
    """A long list is cut: its rows never pass through the model."""
    groups = [_group_text(task, group) for group in task.selections if task.in_group(group)]
    groups += [_import_text(source) for source in task.imports]
    samples = {source.mappings[0].rows[0] + at for source in task.imports for at in range(_SAMPLE_ROWS)}
    own = [item for item in task.items if not item.group]
    items = [item for item in own if not item.place or item.row in samples or item.id == task.asked_item]
    more = len(own) - len(items[:_MOST_ITEMS])
    return "\n".join([*groups, *map(_item_text, items[:_MOST_ITEMS]), *[f"... and {more} more"] * (more > 0)])


def _import_text(source: Import) -> str:
    columns = {each.heading: each.field for mapping in source.mappings for each in mapping.columns}
    told = source.how.model_dump(exclude={"columns"}, exclude_defaults=True)
    read = json.dumps({"columns": columns} | told, ensure_ascii=False)
    return f"list {source.file.name if source.file else '(pasted)'}, read as {read}. A row's id may be its name."


def _group_text(task: Task, group: str) -> str:
    first, *others = items = task.in_group(group)
    shared = {name: value for name, value in first.fields.items() if all(it.fields.get(name) == value for it in others)}
    ticked = sum(not item.left_out for item in items)
    return (
        f"id {group}: {first.op} {json.dumps(shared, ensure_ascii=False)} for {ticked} rows (one row's id is its "
        f"customer's name): {task.selections[group]}"
    )


def _item_text(item: Item) -> str:
    fields: dict[str, Any] = dict(item.fields)
    if item.customer:
        fields["record"] = item.customer.model_dump(
            mode="json", exclude={"evidence", "questions", "findings", "checks"}, exclude_defaults=True
        )
    if item.plan:
        fields["record" if item.op == "create_plan" else "draft"] = {
            path: value for path, value in values_of(item.plan).items() if value is not None
        }
    if item.terms:
        fields |= item.terms.model_dump(
            mode="json", exclude={"evidence", "questions", "findings", "checks"}, exclude_defaults=True
        )
    mark, unticked = item.evidence.get("words"), " (unticked)" * item.left_out
    quoted = f' from the file: "{" ".join(mark.quote.split())[:160]}"' if mark and mark.file else ""
    return f"id {item.id}, row {item.row}: {item.op} {json.dumps(fields, ensure_ascii=False)}{quoted}{unticked}"


def _outline(document: Document, work: Work) -> str:
    if is_a_list(tables := find_lists(document)):
        return f"{tagged('file', f'{document.name}. {outline(document, tables, work.book)}')}\n{LIST_FIELDS}"
    pages = document.pages
    kind = f"{document.format}, {len(pages)} page(s) or sheet(s)" + ", has formulas or cells" * bool(document.workbook)
    return tagged(
        "file", f"{document.name} ({kind}). It begins:\n{pages[0].text[:_OUTLINE_CHARACTERS] if pages else ''}"
    )
