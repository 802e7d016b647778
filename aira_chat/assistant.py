"""The one facade that every front end calls."""

import logging
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from langgraph.types import Command
from langsmith import tracing_context
from pydantic import JsonValue

from aira_chat import limits, progress
from aira_chat.context import Context, local_actor
from aira_chat.documents.open import open_document
from aira_chat.errors import AiraError, Unreadable
from aira_chat.language.words import storable
from aira_chat.messages import Language, say, speaking
from aira_chat.readers.intake.read import asking
from aira_chat.reading import file_bytes
from aira_chat.schemas.edits import Changes, Edit, Question
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.proposal import FileRef, Outcome, Proposal
from aira_chat.settings import Settings, load_settings
from aira_chat.store.measures import measure, measuring
from aira_chat.subgraphs.task import RowChange
from aira_chat.supervisor.checkpoints import open_checkpointer
from aira_chat.supervisor.factory import assemble
from aira_chat.supervisor.graph import build_graph
from aira_chat.supervisor.replies import proposal_text, reminder
from aira_chat.supervisor.state import Conversation, Turn, as_json, config_of

Attachment = str | PathLike[str] | tuple[str, bytes]  # a path, or a name and its bytes

_TITLE_CHARACTERS = 60


class Reply(Schema):
    """One line of `chat --json`. `reply` says everything in words; `notes` is the part that no other field holds."""

    reply: str
    state: Literal["question", "confirm", "idle"]
    platform: str
    proposal: Proposal | None = None
    question: Question | None = None
    outcomes: list[Outcome] = []
    sources: list[Evidence] = []
    downloads: list[FileRef] = []
    notes: list[str] = []


class Assistant:
    """Conversations by thread id. They outlive the process, and each belongs to the actor who began it."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or load_settings()
        with ExitStack() as resources, speaking(self._settings.language):
            self._parts = assemble(resources.enter_context(Context(self._settings)))
            self._store = self._parts.store
            self._checkpointer = open_checkpointer(self._settings, self._store, resources)
            self._graph = build_graph(self._parts, self._checkpointer)
            self._resources = resources.pop_all()

    def send(
        self,
        thread: str,
        text: str = "",
        files: Iterable[Attachment] = (),
        *,
        actor: str | None = None,
        language: Language | None = None,
        on_progress: progress.Listener | None = None,
    ) -> Reply:
        """A message. `language` holds unless the message itself is plainly in the other one."""
        with progress.listening(on_progress):
            return self._turn(thread, actor, list(files), text=storable(text), language=language)

    def approve(
        self, thread: str, proposal: str, *, actor: str | None = None, on_progress: progress.Listener | None = None
    ) -> Reply:
        with progress.listening(on_progress):
            return self._turn(thread, actor, [], approve=storable(proposal))

    def reject(self, thread: str, proposal: str, *, actor: str | None = None) -> Reply:
        return self._turn(thread, actor, [], reject=storable(proposal))

    def edit(
        self, thread: str, proposal: str, rows: Mapping[int, Mapping[str, JsonValue]], *, actor: str | None = None
    ) -> Reply:
        """Sets values by a write's `row` and a path, as in `{0: {"customer.number": "250"}}`, for a new proposal."""
        changes = [
            RowChange(row=row, changes=Changes(edits=[Edit(path=path, value=value) for path, value in values.items()]))
            for row, values in rows.items()
        ]
        return self._turn(thread, actor, [], editing=proposal, changes=changes)

    def current(self, thread: str, *, actor: str | None = None) -> Reply:
        """What the conversation waits for. Changes nothing."""
        actor = actor or local_actor()
        self._check_owner(thread, actor)
        return self._reply(self._conversation(thread), Turn(thread=thread, actor=actor, proposed=True))

    def download(self, file: FileRef) -> bytes:
        return self._store.files.get(file.id)

    def delete(self, thread: str, *, actor: str | None = None) -> None:
        """Deletes a conversation with its files. The audit trail stays."""
        self._check_owner(thread, actor or local_actor())
        with self._store.lock(f"thread {thread}"):
            self._parts.archive.forget_thread(thread)
            self._checkpointer.delete_thread(thread)
            self._store.threads.delete(thread)

    def purge(self, before: datetime) -> int:
        """Deletes everyone's conversations idle since then, and older telemetry and model replies."""
        threads = [
            found for thread in self._store.threads.older_than(before) if (found := self._store.threads.get(thread))
        ]
        for thread in threads:
            self.delete(thread.id, actor=thread.owner)
        self._store.telemetry.purge(before)
        self._store.cache.purge(before)
        return len(threads)

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_owner(self, thread: str, actor: str) -> None:
        if (found := self._store.threads.get(thread)) and found.owner != actor:
            raise AiraError(say("chat.not_yours"))

    def _turn(self, thread: str, actor: str | None, files: list[Attachment], **request: Any) -> Reply:
        turn = Turn(thread=storable(thread), actor=actor or local_actor(), **request)
        names = [storable(file[0] if isinstance(file, tuple) else Path(file).name) for file in files]
        title = " ".join((", ".join(names) or turn.text[:200]).split())[:_TITLE_CHARACTERS]
        started = time.perf_counter()
        with (
            self._store.lock(f"thread {turn.thread}"),
            self._store.model_replies.asked_by(turn.thread),
            measuring() as measures,
            speaking(turn.language or self._settings.language),
        ):
            if self._store.threads.open(turn.thread, turn.actor, title).owner != turn.actor:
                raise AiraError(say("chat.not_yours"))
            asked = {"text": turn.text[: limits.MESSAGE_CHARACTERS], "files": names} | turn.model_dump(
                include={"approve", "reject", "editing"}
            )
            conversation, turn = self._run(turn, list(zip(names, files, strict=True)))
            reply = self._reply(conversation, turn)
            answered = reply.model_dump(mode="json", include={"reply", "notes", "question", "sources", "downloads"})
            self._store.threads.append(
                turn.thread, {"asked": asked, "proposal": conversation.proposal if turn.proposed else None, **answered}
            )
            measure("turn", reply.state, time.perf_counter() - started, intent=turn.intent and turn.intent.kind)
        self._store.telemetry.record(turn.thread, conversation.turns, *measures)
        return reply

    def _run(self, turn: Turn, files: list[tuple[str, Attachment]]) -> tuple[Conversation, Turn]:
        config = config_of(turn.thread)
        self._keep_files(turn, files)
        if files and not turn.files:
            return self._conversation(turn.thread), turn
        waiting = self._graph.get_state(config).interrupts
        request: Any = Command(resume={waiting[0].id: as_json(turn)}) if waiting else {"turn": as_json(turn)}
        try:
            # A tracing key in the environment is not consent to send documents out.
            with tracing_context(enabled=False):
                state = self._graph.invoke(request, config, durability="sync")
        except Exception as error:  # the last checkpoint still holds the draft, and the ledger whatever was sent
            logging.getLogger(__name__).exception("a turn of thread %s failed", turn.thread)
            turn.said.append(say("chat.fault", cause=type(error).__name__))
            return self._conversation(turn.thread), turn
        return _without_rows(state["conversation"]), Turn.model_validate(state["turn"])

    def _conversation(self, thread: str) -> Conversation:
        return _without_rows(self._graph.get_state(config_of(thread)).values.get("conversation", {}))

    def _keep_files(self, turn: Turn, files: list[tuple[str, Attachment]]) -> None:
        for name, file in files:
            try:
                data = file[1] if isinstance(file, tuple) else file_bytes(Path(file))
                if len(data) > limits.FILE_BYTES:
                    open_document(name, data)  # refuses it, naming the limit, before it fills the database
                turn.files.append(self._store.files.put(name, data, turn.thread))
            except Unreadable as error:
                turn.said.append(str(error))

    def _reply(self, conversation: Conversation, turn: Turn) -> Reply:
        proposal = self._parts.waiting(conversation)
        question = conversation.task.asked if conversation.task and not proposal else None
        with speaking(conversation.language or self._settings.language):
            standing = [asking(question)] if question else []
            if proposal and turn.proposed:
                standing = [proposal_text(proposal), say("chat.confirm")]
            elif proposal and not conversation.unsettled and not turn.outcomes:
                standing = [reminder(proposal)]
        return Reply(
            reply="\n\n".join([*turn.said, *standing]),
            state="confirm" if proposal else "question" if question else "idle",
            platform=self._parts.services.platform.name,
            proposal=proposal,
            question=question,
            notes=turn.said,
            **turn.model_dump(include={"outcomes", "sources", "downloads"}),
        )


def _without_rows(saved: dict[str, Any]) -> Conversation:
    """A reply needs no draft, and a list's may be many thousands."""
    return Conversation.model_validate(
        saved | {"parked": [], "task": saved.get("task") and saved["task"] | {"rows": []}}
    )
