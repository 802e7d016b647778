"""What the parent graph remembers. It is checkpointed as plain JSON, with references in place of files."""

from typing import Any, Literal

from langchain_core.runnables import RunnableConfig
from pydantic import JsonValue

from aira_chat.drafting.task import Task
from aira_chat.messages import Language
from aira_chat.schemas.book import Query
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.proposal import FileRef, NotApplied, Outcome


class Conversation(Schema):
    """What lasts from turn to turn.

    `proposal` is the id of the one that waits, `unsettled` its writes that need the operator's word, and `approved`
    the last one written. `parked` are tasks that were set aside or discarded. `recent` and `recent_plan` are the
    customer and the plan last spoken of. `news` is what an approver did since the owner's last turn.
    """

    version: Literal[2] = 2
    language: Language | None = None
    turns: int = 0
    revision: int = 0
    task: Task | None = None
    parked: list[Task] = []
    proposal: str | None = None
    unsettled: list[int] = []
    approved: str | None = None
    recent: str | None = None
    recent_plan: str | None = None
    last_files: list[FileRef] = []
    unindexed: list[FileRef] = []
    questions: list[str] = []
    news: list[str] = []
    query: Query | None = None  # the last question about the book, which the turn after `query_turn` may follow up
    query_turn: int = 0

    def follow_up_on(self, query: Query) -> None:
        self.query, self.query_turn = query, self.turns


class Turn(Schema):
    """One request, and what the graph has to say to it.

    `operations` come typed, and join the task in hand if `adding`. `rows` are edits to the proposal `editing`, and
    `values` are for the item that the open question is about. `owner` is set when the actor is an approver, in someone
    else's conversation.
    """

    thread: str = "default"
    actor: str = "local"
    owner: str | None = None
    text: str = ""
    files: list[FileRef] = []
    operations: list[Any] | None = None
    adding: bool = False
    approve: str | None = None
    reject: str | None = None
    reason: str = ""
    editing: str | None = None
    rows: dict[int, dict[str, JsonValue]] = {}
    values: dict[str, JsonValue] | None = None
    language: Language | None = None

    decided_by: Literal["code", "commands", "agent"] = "code"
    said: list[str] = []
    proposed: bool = False
    not_applied: list[NotApplied] = []
    form: str | None = None
    outcomes: list[Outcome] = []
    sources: list[Evidence] = []
    downloads: list[FileRef] = []


def config_of(thread: str) -> RunnableConfig:
    """Also for subgraphs: a config that names its thread inherits nothing from the parent's run."""
    return {"configurable": {"thread_id": thread}, "recursion_limit": 100}


def as_json(conversation: Conversation) -> dict[str, Any]:
    return conversation.model_dump(mode="json", exclude_defaults=True) | {"version": conversation.version}
