"""The work in hand. It lives in the conversation's state as plain JSON."""

from collections import defaultdict
from typing import Annotated, Any

from pydantic import BeforeValidator, JsonValue, PlainSerializer

from aira_chat.drafting.items import Item
from aira_chat.errors import InvalidEdit
from aira_chat.messages import say
from aira_chat.schemas.book import ColumnMapping, HowToRead
from aira_chat.schemas.compact import LONG, Compactor
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.proposal import FileRef, NotApplied


def _unpacked(items: list[Item] | list[str]) -> list[Item]:
    compact = Compactor(is_long=len(items) > LONG)
    return [compact(Item.model_validate_json(item)) if isinstance(item, str) else item for item in items]


def _packed(items: list[Item]) -> list[str]:
    return [item.model_dump_json(exclude_defaults=True) for item in items]


# Each item is saved as text: as dictionaries, a long list takes ten times the memory in every checkpoint.
Items = Annotated[list[Item], BeforeValidator(_unpacked), PlainSerializer(_packed, when_used="json")]


class Import(Schema):
    """A list whose rows are in the task: a `file`, or pasted `text`. `mended` are cells, by row and heading.

    While its `question` is open, nothing is proposed.
    """

    file: FileRef | None = None
    text: str = ""
    how: HowToRead
    mended: dict[int, dict[str, str]] = {}
    mappings: list[ColumnMapping] = []
    not_applied: list[NotApplied] = []
    question: Question | None = None

    def mapping_of(self, row: int) -> ColumnMapping | None:
        return next((each for each in self.mappings if each.rows[0] <= row <= each.rows[1]), None)


class Task(Schema):
    """In a task that `is_list`, a row that is not ready is named and left out. In any other, it is asked about.

    `asked` is the question that waits, about the item `asked_item`. A `refused` task waits for nothing, and is kept
    in case the next message mends it. `questions` counts those asked, and `corrected` holds the paths that the
    operator changed after they were read. `made` has the ids of each item's operations in the last proposal.
    `reached` tells of writes that an approval made before the task was changed or dropped. `editors` are the
    approvers who changed it.
    """

    items: Items = []
    is_list: bool = False
    not_applied: list[NotApplied] = []
    texts: list[str] = []
    files: list[FileRef] = []
    asked: Question | None = None
    asked_item: str | None = None
    asked_too: list[str] = []  # the other items of its group that wait for the same answer
    imports: list[Import] = []
    selections: dict[str, str] = {}  # in words, by group
    interview: dict[str, JsonValue] | None = None
    refused: bool = False
    discarded: bool = False
    told: list[str] = []
    questions: int = 0
    corrected: list[str] = []
    made: dict[str, list[str]] = {}
    lookalikes: dict[str, list[Finding]] = {}
    was_sent: bool = False
    reached: list[str] = []
    editors: list[str] = []
    last_id: int = 0
    last_row: int = -1

    def add(self, op: str, row: int | None = None, **values: Any) -> Item:
        """A new item, in a new row unless one is given."""
        return self.append(Item(id="", row=self.last_row + 1 if row is None else row, op=op, **values))

    def append(self, item: Item) -> Item:
        self.last_id, self.last_row = self.last_id + 1, max(self.last_row, item.row)
        item.id = str(self.last_id)
        self.items.append(item)
        return item

    def item(self, id: str | None) -> Item:
        if not (found := next((item for item in self.items if item.id == id), None)):
            raise InvalidEdit(say("chat.no_such_item", id=id))
        return found

    def remove(self, *items: Item) -> None:
        gone = {item.id for item in items}
        self.items = [item for item in self.items if item.id not in gone]

    def rows(self) -> dict[int, list[Item]]:
        rows = defaultdict(list)
        for item in self.items:
            rows[item.row].append(item)
        return dict(rows)

    def in_group(self, group: str) -> list[Item]:
        return [item for item in self.items if group and item.group == group]

    def share_answer(self) -> None:
        """Gives what the item asked about was told to the others that wait for the same answer."""
        if not (self.asked_too and self.asked and (item := self.item_asked_about)):
            return
        paths = [self.asked.path or "", *(edit.path for option in self.asked.options for edit in option.edits)]
        names = {path.removeprefix("fields.").partition(".")[0] for path in paths}
        is_closed, waiting = self.asked not in item.questions, set(self.asked_too)
        for other in (each for each in self.items if each.id in waiting):
            other.fields = other.fields | {name: item.fields[name] for name in names & item.fields.keys()}
            other.evidence = other.evidence | {name: item.evidence[name] for name in names & item.evidence.keys()}
            other.terms = item.terms
            if is_closed:
                other.close(self.asked)

    def of_kind(self, *ops: str, row: int | None = None) -> list[Item]:
        return [item for item in self.items if item.op in ops and row in (None, item.row)]

    @property
    def item_asked_about(self) -> Item | None:
        return next((item for item in self.items if item.id == self.asked_item), None) if self.asked else None

    @property
    def has_content(self) -> bool:
        return any(item.fields or item.source or item.all_evidence for item in self.items)

    def leave(self, quote: str, reason: str, evidence: Evidence | None = None) -> None:
        """Lists words that nothing carries out. They stay listed for as long as the task lasts."""
        if (quote := " ".join(quote.split())) and all(quote != each.quote for each in self.not_applied):
            self.not_applied.append(NotApplied(quote=quote, reason=reason, evidence=evidence))


def customer_of(row: list[Item]) -> str | None:
    """The row's customer, as a tax id or a name. An item that names none is about this one."""
    for item in row:
        record = item.fields.get("record") if item.op == "register_customer" else None
        typed = record.get("tax_id") if isinstance(record, dict) else None
        if named := (item.customer and item.customer.tax_id) or typed or item.text("customer"):
            return str(named)
    return None


def start_of(row: list[Item]) -> str | None:
    """The day on which the row's new deal starts. A change in that row with no day of its own starts then too."""
    deal = next((item for item in row if item.op == "start_deal"), None)
    start = deal and deal.terms and deal.terms.start_date
    return str(start) if start else deal.text("start_date") if deal else None
