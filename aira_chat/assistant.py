"""The one facade that every front end calls."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, cast

from langsmith import tracing_context
from pydantic import JsonValue
from sqlalchemy.exc import OperationalError

from aira_chat import limits, progress
from aira_chat.context import Context, local_actor
from aira_chat.deals.invoices import Invoice
from aira_chat.deals.report import DealReport
from aira_chat.documents.open import open_document
from aira_chat.drafting.unfinished import Unfinished
from aira_chat.errors import AiraError, Unreadable
from aira_chat.language.words import storable
from aira_chat.messages import Language, chosen_language, say, speaking
from aira_chat.operations.approvers import is_listed, may_approve, who_approves
from aira_chat.operations.book import Book
from aira_chat.operations.sentences import sentence
from aira_chat.operations.statements import customer_invoices
from aira_chat.readers.intake.read import asking
from aira_chat.reading import file_bytes
from aira_chat.reconciliation.files import reconcile, sources_of
from aira_chat.reconciliation.results import Reconciliation
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.proposal import FileRef, NotApplied, Outcome, Proposal
from aira_chat.settings import Settings, load_settings
from aira_chat.store.measures import measure, measuring
from aira_chat.store.proposals import SavedProposal
from aira_chat.supervisor.checkpoints import open_checkpointer
from aira_chat.supervisor.graph import build_graph
from aira_chat.supervisor.replies import not_applied_lines, proposal_text, reminder
from aira_chat.supervisor.routing import tell_not_waiting
from aira_chat.supervisor.short_answers import with_something_else
from aira_chat.supervisor.state import Turn, config_of
from aira_chat.supervisor.upgrade import open_conversation
from aira_chat.supervisor.work import Work

Attachment = str | PathLike[str] | tuple[str, bytes]  # a path, or a name and its bytes

_TITLE_CHARACTERS = 60
_REASON_CHARACTERS = 2_000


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
    not_applied: list[NotApplied] = []
    form: str | None = None


@contextmanager
def _failing_clearly(thread: str) -> Iterator[None]:
    """A database that stopped is no bug, so it logs no traceback. The next request connects again."""
    try:
        yield
    except AiraError:
        raise
    except Exception as error:
        cause, is_a_bug = type(error).__name__, not isinstance(error, OperationalError)
        logging.getLogger(__name__).error("a turn of thread %s was not kept: %s", thread, cause, exc_info=is_a_bug)
        raise AiraError(say("chat.cannot_keep", cause=cause)) from error


class Assistant:
    """Conversations by thread id. They outlive the process, and each belongs to the actor who began it."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or load_settings()
        with ExitStack() as resources, speaking(self._settings.language):
            self.context = resources.enter_context(Context(self._settings))
            self._store = self.context.store
            _ = self.context.platform, self.context.reader  # a bad setting is told now, not in mid-conversation
            self._checkpointer = open_checkpointer(self._settings, self._store, resources)
            self._graph = build_graph(self.context, self._checkpointer)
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
        on_text: progress.Listener | None = None,
    ) -> Reply:
        """A message. `language` holds unless the message itself is plainly in the other one."""
        with progress.listening(on_progress, on_text):
            return self._turn(thread, actor, list(files), text=storable(text), language=language)

    def propose(
        self,
        thread: str,
        operations: Iterable[Mapping[str, Any]],
        *,
        actor: str | None = None,
        language: Language | None = None,
        add: bool = False,
        on_progress: progress.Listener | None = None,
    ) -> Reply:
        """One proposal for them all. They take the place of the draft in hand, which is set aside, unless `add`."""
        given = [dict(each) if isinstance(each, Mapping) else each for each in operations]
        with progress.listening(on_progress):
            return self._turn(thread, actor, [], operations=given, adding=add, language=language)

    def approve(
        self, thread: str, proposal: str, *, actor: str | None = None, on_progress: progress.Listener | None = None
    ) -> Reply:
        with progress.listening(on_progress):
            return self._turn(thread, actor, [], approve=storable(proposal))

    def reject(self, thread: str, proposal: str, *, actor: str | None = None, reason: str = "") -> Reply:
        """An approver's `reason` is told to the author."""
        reason = storable(" ".join(reason.split())[:_REASON_CHARACTERS])
        return self._turn(thread, actor, [], reject=storable(proposal), reason=reason)

    def to_approve(self, *, actor: str | None = None) -> list[SavedProposal]:
        """The proposals that wait for this person as their second approver, oldest first."""
        actor, approvers = actor or local_actor(), self._settings.approvers
        waiting = self._store.proposals.pending() if is_listed(actor, approvers) else []
        here = (each for each in waiting if each.proposal.platform == self.context.platform.name)
        return [each for each in here if may_approve(actor, each.proposal, approvers)]

    def review(self, thread: str, proposal: str, *, actor: str | None = None) -> Reply:
        """A proposal as its approver sees it, with nothing else of the conversation. Changes nothing."""
        turn = Turn(thread=thread, actor=actor or local_actor(), proposed=True)
        with speaking(self._settings.language):
            self._admit(turn, storable(proposal))
            work = self._as_saved(turn)
            if work.conversation.proposal != proposal:
                tell_not_waiting(work, storable(proposal))
            return self._reply(work)

    def edit(
        self, thread: str, proposal: str, rows: Mapping[int, Mapping[str, JsonValue]], *, actor: str | None = None
    ) -> Reply:
        """Sets values by a write's `row` and a path, as in `{0: {"customer.number": "250"}}`, for a new proposal."""
        return self._turn(thread, actor, [], editing=proposal, rows=rows)

    def unfinished(self, thread: str, *, actor: str | None = None) -> Unfinished | None:
        """The staged operation that the open question, or a refusal, is about."""
        self._check_owner(thread, actor := actor or local_actor())
        return Unfinished.of(self._as_saved(Turn(thread=thread, actor=actor)).conversation.task)

    def complete(self, thread: str, values: Mapping[str, JsonValue], *, actor: str | None = None) -> Reply:
        """Answers the open question with values for that operation, by its fields' names or a path under a part."""
        return self._turn(thread, actor, [], values=values)

    def invoices(
        self,
        customer: str,
        first: str | None = None,
        last: str | None = None,
        usage: Mapping[str, Decimal | int | str] | None = None,
    ) -> list[Invoice]:
        """What a customer is billed in the months from `first` to `last`, such as "2028-01", at that usage in each."""
        with speaking(self._settings.language):
            return customer_invoices(Book(self.context), customer, first, last, usage or {})

    def report(self, on: date | None = None) -> list[DealReport]:
        """Every deal on that day, or today."""
        with speaking(self._settings.language):
            return list(Book(self.context).report(on or self.context.today()))

    def reconcile(
        self,
        files: Iterable[Attachment],
        *,
        language: Language | None = None,
        on_progress: progress.Listener | None = None,
    ) -> list[Reconciliation]:
        """Signed documents, or folders of them, against what the platform bills. Nothing is written or kept."""
        with speaking(language or self._settings.language), progress.listening(on_progress):
            return reconcile(sources_of(files), Book(self.context))

    def overdue(self, *, language: Language | None = None) -> str | None:
        """A warning when scheduled writes have passed their day, which means that `send-due` is not running."""
        with speaking(language or self._settings.language):
            finding = self.context.schedule.overdue()
        return finding.message if finding else None

    def current(self, thread: str, *, actor: str | None = None) -> Reply:
        """What the conversation waits for. Changes nothing."""
        actor = actor or local_actor()
        with _failing_clearly(thread):
            self._check_owner(thread, actor)
            work = self._as_saved(Turn(thread=thread, actor=actor, proposed=True))
            work.turn.said += work.conversation.news
            return self._reply(work)

    def download(self, file: FileRef) -> bytes:
        return self._store.files.get(file.id)

    def delete(self, thread: str, *, actor: str | None = None) -> None:
        """Deletes a conversation with its files. The audit trail stays."""
        self._check_owner(thread, actor or local_actor())
        with self._store.lock(f"thread {thread}"):
            self.context.archive.forget_thread(thread)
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

    def _admit(self, turn: Turn, proposal: str | None) -> None:
        """An approver is let into another's conversation only for one of its proposals."""
        thread = self._store.threads.get(turn.thread)
        if thread and thread.owner != turn.actor:
            saved = proposal and is_listed(turn.actor, self._settings.approvers) and self._store.proposals.get(proposal)
            if not saved or saved.proposal.thread != thread.id:
                raise AiraError(say("chat.not_yours"))
            turn.owner = thread.owner

    def _turn(self, thread: str, actor: str | None, files: list[Attachment], **request: Any) -> Reply:
        turn = Turn(thread=storable(thread), actor=actor or local_actor(), **request)
        turn.language = turn.language or chosen_language()
        with speaking(turn.language or self._settings.language), _failing_clearly(turn.thread):
            return self._answer(turn, files)

    def _answer(self, turn: Turn, files: list[Attachment]) -> Reply:
        names = [storable(file[0] if isinstance(file, tuple) else Path(file).name) for file in files]
        title = " ".join((", ".join(names) or turn.text[:200] or say("chat.operations_title")).split())
        asked: dict[str, Any] = {"text": turn.text[: limits.MESSAGE_CHARACTERS], "files": names}
        asked |= turn.model_dump(include={"approve", "reject", "editing"})
        asked |= (
            {"operations": len(turn.operations or [turn.values])} if turn.operations or turn.values is not None else {}
        )
        started, store = time.perf_counter(), self._store
        with store.lock(f"thread {turn.thread}"), store.model_replies.asked_by(turn.thread), measuring() as measures:
            if store.threads.open(turn.thread, turn.actor, title[:_TITLE_CHARACTERS]).owner != turn.actor:
                self._admit(turn, turn.approve or turn.reject or turn.editing)
                asked["actor"] = turn.actor
            work = self._run(turn, list(zip(names, files, strict=True)))
            reply = self._reply(work)
            answered = reply.model_dump(mode="json", exclude={"state", "platform", "proposal", "outcomes"})
            proposed = work.conversation.proposal if work.turn.proposed else None
            if turn.operations and reply.proposal and work.conversation.turns == 1:  # they have no words to go by
                named = sentence(reply.proposal.operations[0], reply.proposal.names)
                store.threads.rename(turn.thread, named[:_TITLE_CHARACTERS])
            store.threads.append(turn.thread, {"asked": asked, "proposal": proposed, **answered})
            measure("turn", reply.state, time.perf_counter() - started, decided_by=work.turn.decided_by)
        store.telemetry.record(turn.thread, work.conversation.turns, *measures)
        return reply

    def _run(self, turn: Turn, files: list[tuple[str, Attachment]]) -> Work:
        self._keep_files(turn, files)
        if files and not turn.files:
            return self._as_saved(turn)
        try:
            # A new request takes the place of the wait for approval, so nothing need be resumed. The checkpoint is
            # written once, before this returns. A tracing key in the environment is not consent to send documents out.
            with tracing_context(enabled=False):
                state = self._graph.invoke({"request": dict(turn)}, config_of(turn.thread), durability="exit")
        except Exception as error:  # the last checkpoint still holds the draft, and the ledger whatever was sent
            logging.getLogger(__name__).exception("a turn of thread %s failed", turn.thread)
            turn.said.append(say("chat.fault", cause=type(error).__name__))
            return self._as_saved(turn)
        return cast("Work", state["work"])

    def _as_saved(self, turn: Turn) -> Work:
        saved = self._graph.get_state(config_of(turn.thread)).values.get("conversation", {})
        return Work(self.context, saved, open_conversation(saved), turn)

    def _keep_files(self, turn: Turn, files: list[tuple[str, Attachment]]) -> None:
        for name, file in files:
            try:
                data = file[1] if isinstance(file, tuple) else file_bytes(Path(file))
                if len(data) > limits.FILE_BYTES:
                    open_document(name, data)  # refuses it, naming the limit, before it fills the database
                turn.files.append(self._store.files.put(name, data, turn.thread))
            except Unreadable as error:
                turn.said.append(str(error))

    def _reply(self, work: Work) -> Reply:
        conversation, turn, proposal = work.conversation, work.turn, work.waiting()
        asked = conversation.task.asked if conversation.task and not (proposal or turn.owner) else None
        with speaking(conversation.language or self._settings.language):
            question = asked and with_something_else(asked)
            told = (*turn.said, say("chat.not_understood"), say("chat.not_answered"))
            explained = [it for it in turn.not_applied if it.quote != turn.text.strip() or it.reason not in told]
            standing = [*not_applied_lines(explained), *([asking(question)] if question else [])]
            approvers = self._settings.approvers
            needs_another = proposal and approvers and not may_approve(turn.actor, proposal, approvers)
            handover = who_approves(proposal, approvers) if proposal and needs_another else None
            if proposal and turn.proposed:
                standing = [proposal_text(proposal), handover or say("chat.confirm")]
            elif proposal and not conversation.unsettled and not turn.outcomes:
                standing.append(handover or reminder(proposal))
        return Reply(
            reply="\n\n".join([*turn.said, *standing]),
            state="confirm" if proposal else "question" if question else "idle",
            platform=self.context.platform.name,
            proposal=proposal,
            question=question,
            notes=turn.said,
            **{name: getattr(turn, name) for name in ("outcomes", "sources", "downloads", "not_applied", "form")},
        )
