"""A proposal under review, and what the operator has open in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import streamlit as st
from pydantic import JsonValue

from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.proposal import Proposal
from aira_chat.ui.chat.conversation import Conversation


@dataclass(frozen=True)
class Review:
    conversation: Conversation
    proposal: Proposal

    def key(self, name: object) -> str:
        """A widget's state belongs to one proposal, so that the next one starts clean."""
        return f"{self.proposal.id} {name}"

    @cached_property
    def written(self) -> set[int]:
        """The indexes of the writes that an earlier approval of this proposal made."""
        outcomes = self.conversation.visit.context.writer.outcomes(self.proposal)
        return {outcome.index for outcome in outcomes if outcome.done}

    @property
    def side_key(self) -> str:
        """Of the choice of what stands beside the review. Each turn makes it anew."""
        return self.key(f"side {self.conversation.version} {self.conversation.visit.language}")

    @property
    def focus(self) -> Evidence | None:
        return cast("Evidence | None", st.session_state.get(self.key("focus")))

    def look_at(self, evidence: Evidence) -> None:
        st.session_state[self.key("focus")] = evidence
        st.session_state[self.side_key] = "source"

    def forget_focus(self) -> None:
        st.session_state.pop(self.key("focus"), None)

    @property
    def editing(self) -> int | str | None:
        """The index of the write, the id of the operation, or the part of a list, whose form is open."""
        return cast("int | str | None", st.session_state.get(self.key("editing")))

    @property
    def form_key(self) -> str:
        return self.key(f"form {st.session_state.get('forms opened')}")

    def open_form(self, part: int | str | None) -> None:
        """Each opening starts from the proposal's own values."""
        st.session_state[self.key("editing")] = part
        st.session_state["forms opened"] = st.session_state.get("forms opened", 0) + 1

    def edit_button(self, label: str, part: int | str, locked: bool) -> None:
        """One form is open at a time."""
        st.button(
            label,
            self.key(f"edit {part}"),
            on_click=self.open_form,
            args=(part,),
            icon=":material/edit:",
            type="tertiary",
            size="small",
            disabled=locked or self.editing is not None or self.conversation.busy,
        )

    def save(self, rows: Mapping[int, Mapping[str, JsonValue]]) -> None:
        """A form stays open until a new proposal replaces this one, so a refused value can be mended."""
        if any(rows.values()):
            self.conversation.edit(self.proposal.id, rows)
        else:
            self.open_form(None)
        st.rerun()
