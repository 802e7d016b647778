"""One turn as it passes through the graph. Nothing here is checkpointed."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aira_chat.context import Context
from aira_chat.documents.document import Document
from aira_chat.drafting.resolving import Resolution
from aira_chat.drafting.reviews import Reading, Review, Subject
from aira_chat.drafting.task import Task
from aira_chat.messages import say
from aira_chat.operations.book import Book
from aira_chat.schemas.proposal import FileRef, Proposal
from aira_chat.supervisor.state import Conversation, Turn
from aira_chat.supervisor.upgrade import open_conversation

if TYPE_CHECKING:
    from aira_chat.supervisor.agent.session import Session


@dataclass
class Work:
    """`changed` asks for the task to be prepared again, after any `readings`. `displaced` is the task that a new one
    took the place of. `beside` are words to apply once the files are read, and `question` is one for the archive.
    """

    context: Context
    saved: dict[str, Any]
    conversation: Conversation
    turn: Turn
    documents: list[Document] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    reviews: dict[str, Review] = field(default_factory=dict)
    resolution: Resolution | None = None
    changed: bool = False
    is_new_task: bool = False
    displaced: Task | None = None
    beside: str | None = None
    question: str | None = None
    agent: "Session | None" = None
    proposal: Proposal | None = None

    @cached_property
    def book(self) -> Book:
        return Book(self.context)

    @property
    def task(self) -> Task:
        """The task in hand, begun if there is none."""
        return self.conversation.task or self.start_task()

    def start_task(self, task: Task | None = None) -> Task:
        if not self.is_new_task:
            self.displaced = self.conversation.task
        self.conversation.task, self.is_new_task = task or Task(), True
        return self.conversation.task

    def read(self, document: Document, subject: Subject, **more: Any) -> None:
        reading, task = Reading(document, subject, **more), self.task
        if reading.file and reading.file not in task.files:
            task.files.append(reading.file)
        elif not reading.file:
            task.texts.append(document.pages[0].text)
        self.readings.append(reading)
        self.changed = True

    def waiting(self) -> Proposal | None:
        id = self.conversation.proposal
        if not id or (self.proposal and self.proposal.id == id):
            return self.proposal if id else None
        saved = self.context.store.proposals.get(id)
        self.proposal = saved.proposal if saved else None
        return self.proposal

    def tell(self, key: str, /, **values: object) -> None:
        self.turn.said.append(say(key, **values))

    def tell_owner(self, sentence: str) -> None:
        """In an approver's turn, it waits for the owner's next one."""
        (self.conversation.news if self.turn.owner else self.turn.said).append(sentence)

    def tell_both(self, key: str, /, **values: object) -> None:
        """What an approver did, which the owner was not there to see."""
        if self.turn.owner:
            self.tell(key, actor=self.turn.actor, **values)
            self.tell_owner(self.turn.said[-1])

    def offer_download(self, name: str, data: bytes) -> FileRef:
        self.turn.downloads.append(file := self.context.store.files.put(name, data, self.turn.thread))
        return file

    def restore(self) -> None:
        """Takes back whatever this turn did to the task."""
        before = open_conversation(self.saved)
        self.conversation.task, self.conversation.parked = before.task, before.parked
        self.readings, self.reviews, self.resolution = [], {}, None
        self.changed = self.is_new_task = False
        self.displaced = self.beside = self.question = None
