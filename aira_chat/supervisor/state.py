"""What the parent graph remembers. It is checkpointed as plain JSON, with references in place of files."""

from typing import Any, Literal, TypedDict

from langchain_core.runnables import RunnableConfig

from aira_chat.interpreter.intent import Intent
from aira_chat.messages import Language
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.proposal import FileRef, Outcome
from aira_chat.subgraphs.task import RowChange, Task


class Conversation(Schema):
    """What lasts from turn to turn.

    `proposal` is the id of the one that waits, and `unsettled` its writes that need the operator's word.
    `parked` are tasks that new requests set aside. `recent` and `recent_plan` are what was last spoken of.
    """

    version: Literal[1] = 1
    language: Language | None = None
    turns: int = 0
    revision: int = 0
    task: Task | None = None
    parked: list[Task] = []
    proposal: str | None = None
    unsettled: list[int] = []
    recent: str | None = None
    recent_plan: str | None = None
    last_files: list[FileRef] = []
    unindexed: list[FileRef] = []
    questions: list[str] = []


class Turn(Schema):
    """One request, and what the graph has to say to it. `editing` is the proposal that `changes` were made on."""

    thread: str
    actor: str
    text: str = ""
    files: list[FileRef] = []
    approve: str | None = None
    reject: str | None = None
    editing: str | None = None
    changes: list[RowChange] = []
    language: Language | None = None

    intent: Intent | None = None
    said: list[str] = []
    proposed: bool = False
    outcomes: list[Outcome] = []
    sources: list[Evidence] = []
    downloads: list[FileRef] = []


class State(TypedDict, total=False):
    conversation: dict[str, Any]
    turn: dict[str, Any]


def config_of(thread: str) -> RunnableConfig:
    """Also for subgraphs: a config that names its thread inherits nothing from the parent's run."""
    return {"configurable": {"thread_id": thread}, "recursion_limit": 20}


def as_json(model: Schema) -> dict[str, Any]:
    stamp = model.model_dump(include={"version"})
    return model.model_dump(mode="json", exclude_defaults=True) | stamp
