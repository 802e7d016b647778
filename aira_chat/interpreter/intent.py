"""What a message asks for. Approval is not among the kinds: no interpreter can approve."""

from dataclasses import dataclass
from typing import Literal, Protocol

from aira_chat.schemas.fields import Schema
from aira_chat.subgraphs.task import PARTS, Goal, Part, RowChange

Lookup = Literal["simulate", "replay", "export", "plans", "customers", "status", "renewals"]
Kind = (
    Goal
    | Lookup
    | Literal["documents", "continue", "interview", "question", "cancel", "resume", "help", "thanks", "delete", "other"]
)


class Intent(Schema):
    """`customer` and `plan` are the message's own words for registered records.

    A `continue` carries `changes` to the drafts named in `parts`; with `is_source`, the message is instead
    read whole, for a draft that does not exist yet. `sure` means that a model would add nothing.
    """

    kind: Kind
    customer: str = ""
    plan: str = ""
    parts: list[Part] = list(PARTS)
    option: int | None = None
    changes: list[RowChange] = []
    is_source: bool = False
    sure: bool = False
    note: str | None = None


@dataclass(frozen=True)
class Situation:
    """All that a router is told of the conversation. It never sees a file's content."""

    goal: Goal | None = None
    question: str | None = None
    options: tuple[str, ...] = ()
    has_files: bool = False


class Router(Protocol):
    def route(self, text: str, situation: Situation) -> Intent: ...
