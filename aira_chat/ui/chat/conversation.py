"""The conversation on screen, and what its buttons do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self
from uuid import uuid4

import streamlit as st
from pydantic import JsonValue

from aira_chat.assistant import Reply
from aira_chat.drafting.unfinished import Unfinished
from aira_chat.messages import choosing
from aira_chat.supervisor.short_answers import is_plain_yes
from aira_chat.ui.turns import Heard, Running
from aira_chat.ui.visit import PROPOSAL, THREAD, Visit

Entry = dict[str, Any]  # one turn of the transcript
Files = Sequence[tuple[str, bytes]]

_TURNS_AT_A_TIME = 12
_LONGEST_ID = 200


@dataclass(frozen=True)
class Conversation:
    """`version` is when it last changed. `current` is what it waits for, and `entries` are its last turns.

    Someone who is here `as_approver` sees its proposal and their own turns, and nothing else of it.
    """

    visit: Visit
    thread: str
    version: datetime | None
    current: Reply
    unfinished: Unfinished | None
    entries: list[Entry]
    has_earlier: bool
    running: Running | None
    as_approver: bool

    @classmethod
    def open(cls, visit: Visit) -> Self:
        """The one that the URL names, or a new one. Raises `AiraError` for another's, unless to its approver."""
        thread, state = st.query_params.get(THREAD, "")[:_LONGEST_ID] or _unused_id(visit), st.session_state
        running = state.get(f"turn {thread}") or visit.backend.turns.running(thread, visit.actor)
        found, named = visit.context.store.threads.get(thread), st.query_params.get(PROPOSAL, "")
        version, as_approver = found.updated_at if found else None, bool(named and found and found.owner != visit.actor)
        # Every click runs the page again, and a proposal of thousands of rows is slow to load.
        if state.get("loaded", [None])[0] != (stamp := (thread, version, as_approver)):
            state["loaded"] = stamp, *_load(visit, thread, named if as_approver else None)
        _, current, unfinished = state["loaded"]
        shown = state.get(f"shown {thread}", _TURNS_AT_A_TIME)
        entries = visit.context.store.threads.entries(thread, shown + 1) if version else []
        entries = [entry for entry in entries if not as_approver or entry["asked"].get("actor") == visit.actor]
        has_earlier = len(entries) > shown
        return cls(visit, thread, version, current, unfinished, entries[-shown:], has_earlier, running, as_approver)

    @property
    def busy(self) -> bool:
        return self.running is not None

    @property
    def started(self) -> Running | None:
        """The turn that this tab began, even in this very run."""
        return st.session_state.get(f"turn {self.thread}")

    @property
    def open_draft(self) -> Unfinished | None:
        """The draft whose form is on screen: a price that could not be read, unless the operator chose otherwise."""
        if not (draft := self.unfinished):
            return None
        return draft if st.session_state.get(self._form_key, draft.is_unread) else None

    def set_form_open(self, is_open: bool) -> None:
        st.session_state[self._form_key] = is_open

    @property
    def _form_key(self) -> str:
        return f"form open {self.thread} {self.unfinished and self.unfinished.item.id}"

    def show_earlier(self) -> None:
        st.session_state[f"shown {self.thread}"] = len(self.entries) + 2 * _TURNS_AT_A_TIME

    def finish_turn(self) -> None:
        st.session_state.pop(f"turn {self.thread}", None)
        st.session_state.pop("loaded", None)

    def press(self, text: str, files: Files = ()) -> None:
        """A button's message answers what was on the screen, and is dropped if that has changed."""
        self._send(text, files, whatever_changed=False)

    def send(self, text: str, files: Files) -> bool:
        """Tells whether it was taken. A typed yes is like a button: it must not approve what was never shown."""
        return self._send(text, files, whatever_changed=not is_plain_yes(text))

    def _send(self, text: str, files: Files, whatever_changed: bool) -> bool:
        visit = self.visit
        return self._start(
            {"text": text, "files": [name for name, _ in files]},
            lambda heard: visit.assistant.send(
                self.thread, text, files, actor=visit.actor, on_progress=heard.steps.append, on_text=heard.text.append
            ),
            whatever_changed,
        )

    def propose(self, operations: Sequence[Mapping[str, Any]], add: bool = False) -> None:
        assistant, actor = self.visit.assistant, self.visit.actor
        self._start(
            {"operations": len(operations)},
            lambda heard: assistant.propose(
                self.thread, operations, actor=actor, add=add, on_progress=heard.steps.append
            ),
        )

    def complete(self, values: Mapping[str, JsonValue]) -> None:
        assistant, actor = self.visit.assistant, self.visit.actor
        self._start({"operations": 1}, lambda _: assistant.complete(self.thread, values, actor=actor))

    def approve(self, proposal: str) -> None:
        assistant, actor = self.visit.assistant, self.visit.actor
        self._start(
            {"approve": proposal},
            lambda heard: assistant.approve(self.thread, proposal, actor=actor, on_progress=heard.steps.append),
        )

    def reject(self, proposal: str, reason: str = "") -> None:
        assistant, actor = self.visit.assistant, self.visit.actor
        self._start({"reject": proposal}, lambda _: assistant.reject(self.thread, proposal, actor=actor, reason=reason))

    def edit(self, proposal: str, rows: Mapping[int, Mapping[str, JsonValue]]) -> None:
        assistant, actor = self.visit.assistant, self.visit.actor
        self._start({"editing": proposal}, lambda _: assistant.edit(self.thread, proposal, rows, actor=actor))

    def check_unchanged(self) -> None:
        """For a button that acts in the next run, which will not draw it if the conversation has moved on."""
        if _version(self.visit, self.thread) != self.version:
            self._say_it_changed()

    def _say_it_changed(self) -> None:
        """Unless this tab changed it itself, as between the two clicks of a double click."""
        if st.session_state.get("answered") != (self.thread, self.version):
            st.session_state["not done"] = "ui.not_done"

    def _start(self, asked: Entry, work: Callable[[Heard], Reply], whatever_changed: bool = False) -> bool:
        visit, state = self.visit, st.session_state

        def in_language(heard: Heard) -> Reply:
            with choosing(visit.language):
                return work(heard)

        def still_wanted() -> bool:
            return whatever_changed or _version(visit, self.thread) == self.version

        if st.query_params.get(THREAD) != self.thread:
            st.query_params[THREAD] = self.thread
        if visit.signed_out:
            return False
        turn = visit.backend.turns.start(self.thread, visit.actor, asked, in_language, still_wanted)
        if turn:
            state[f"turn {self.thread}"], state["answered"] = turn, (self.thread, self.version)
        else:
            self._say_it_changed()
        return turn is not None


def _load(visit: Visit, thread: str, to_approve: str | None) -> tuple[Reply, Unfinished | None]:
    if to_approve:
        return visit.assistant.review(thread, to_approve, actor=visit.actor), None
    current = visit.assistant.current(thread, actor=visit.actor)
    return current, None if current.proposal else visit.assistant.unfinished(thread, actor=visit.actor)


def _version(visit: Visit, thread: str) -> datetime | None:
    found = visit.context.store.threads.get(thread)
    return found.updated_at if found else None


def _unused_id(visit: Visit) -> str:
    """Steady until it is used, so that both clicks of a double click mean the same conversation."""
    thread: str | None = st.session_state.get("unused id")
    if not thread or _version(visit, thread) or visit.backend.turns.running(thread, visit.actor):
        thread = st.session_state["unused id"] = uuid4().hex[:16]
    return thread
