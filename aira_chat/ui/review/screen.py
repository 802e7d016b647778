"""The review: the proposal on the left, its source on the right, and the decision always in sight."""

import time

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aira_chat.messages import number, say
from aira_chat.schemas.proposal import Proposal, Write
from aira_chat.ui.browser import reveal
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.chat.transcript import NEWEST, show_downloads, show_transcript
from aira_chat.ui.review.bulk import choose_row, is_bulk, show_rows
from aira_chat.ui.review.effects import show_invoices, show_not_applied
from aira_chat.ui.review.findings import show_findings
from aira_chat.ui.review.operations import show_operations
from aira_chat.ui.review.payloads import show_payloads
from aira_chat.ui.review.state import Review
from aira_chat.ui.review.writes import show_other_writes, show_write
from aira_chat.ui.source.viewer import show_sources
from aira_chat.ui.text import PANE, show

_MOST_WRITES_SHOWN, _MOST_PHASES_SHOWN = 12, 2
_TABLE_DELAY = 0.7  # seconds; the browser sends a table's changes a moment after they are made


def show_review(conversation: Conversation, proposal: Proposal, actions: DeltaGenerator) -> bool:
    """Tells whether the operator has changes that are not saved."""
    review, bulk = Review(conversation, proposal), is_bulk(proposal)
    left, right = st.columns([5, 3] if bulk else [11, 10], gap="medium")
    # A pane for each proposal, so that a new one opens at its findings and not where the last was scrolled to.
    with left, st.container(key=f"proposal-{proposal.id}", height=PANE, border=False, gap="small"):
        said = next((entry for entry in reversed(conversation.entries) if entry["proposal"] == proposal.id), None)
        show_not_applied(review)
        for note in said["notes"] if said else []:
            show(note, "note info")
        show_invoices(proposal)
        show_findings(review)
        table_changed = bulk and show_rows(review)
        if said:
            show_downloads(conversation, said, "review download")
        row = choose_row(review) if bulk else None
        show_operations(review, row, locked=table_changed)
        writes = {index: write for index, write in enumerate(proposal.writes) if not bulk or write.row == row}
        _show_writes(review, writes, locked=table_changed)
    unsaved = table_changed or review.editing is not None
    if not conversation.busy:
        with actions:
            _decision(review, unsaved)
    with right:  # last, since a scanned page is slow to draw
        _side(review, list(writes.values())[:_MOST_WRITES_SHOWN])
    return unsaved


def _show_writes(review: Review, writes: dict[int, Write], locked: bool) -> None:
    """The plans and contracts that a deal of many phases comes to are folded away: the invoices tell it better."""
    many_phases = sum(write.kind == "contract" for write in writes.values()) > _MOST_PHASES_SHOWN
    folded = {index: write for index, write in writes.items() if many_phases and not write.editable}
    _show_some(review, {index: write for index, write in writes.items() if index not in folded}, locked)
    if folded:
        label = say("ui.computed_writes", count=number(len(folded)))
        with (expander := st.expander(label, key=review.key("folded"), on_change="rerun")):
            if expander.open:
                _show_some(review, folded, locked)


def _show_some(review: Review, writes: dict[int, Write], locked: bool) -> None:
    for index, write in list(writes.items())[:_MOST_WRITES_SHOWN]:
        show_write(review, index, write, locked)
    if len(writes) > _MOST_WRITES_SHOWN:
        show_other_writes(list(writes.values())[_MOST_WRITES_SHOWN:])


def _side(review: Review, writes: list[Write]) -> None:
    conversation, proposal = review.conversation, review.proposal
    last = conversation.entries[-1] if conversation.entries else None
    digressed = last and not last["proposal"] and not last["asked"].get("editing")
    sides = ["source", "chat", "payloads"] if proposal.files else ["chat", "payloads"]
    st.session_state.setdefault(review.side_key, "chat" if digressed else sides[0])
    names = {side: say(f"ui.side_{side}") for side in sides}
    side = st.segmented_control(
        say("ui.side"),
        sides,
        required=True,
        format_func=names.__getitem__,
        key=review.side_key,
        label_visibility="collapsed",
    )
    with st.container(key=f"side-{side}", height=PANE, border=False, gap="xsmall"):
        if side == "source":
            if review.focus:
                st.button(
                    say("ui.mark_all"),
                    on_click=review.forget_focus,
                    type="tertiary",
                    size="small",
                    icon=":material/ink_highlighter:",
                )
            marks = [mark for write in writes for mark in write.evidence.values()]
            show_sources(conversation.visit, proposal.files, marks, review.focus)
        elif side == "chat":
            show_transcript(conversation)
            reveal(NEWEST, conversation.version)
        else:
            show_payloads(proposal, writes)


def _decision(review: Review, unsaved: bool) -> None:
    conversation, proposal = review.conversation, review.proposal
    last = conversation.entries[-1] if conversation.entries else None
    if last and last["asked"].get("editing") and not last["proposal"]:
        show("\n".join(last["notes"]), "note error")
    with st.container(horizontal=True, vertical_alignment="center", key="decision"):
        count = len(proposal.writes) - len(review.written)
        summary = say(
            "ui.one_write" if count == 1 else "ui.many_writes", count=number(count), platform=proposal.platform
        )
        show(say("ui.save_first") if unsaved else summary, "note warning" if unsaved else "muted")
        st.button(
            say("ui.reject"), review.key("reject"), on_click=conversation.reject, args=(proposal.id,), disabled=unsaved
        )
        approved = st.button(
            say("ui.approve"),
            review.key(f"approve {conversation.version}"),
            on_click=conversation.check_unchanged,
            type="primary",
            icon=":material/check:",
            disabled=unsaved,
        )
    # Not a callback: the click may come with a change to the table, which only this run has seen.
    if approved and not unsaved:
        if is_bulk(proposal):
            time.sleep(_TABLE_DELAY)
            st.empty()  # Streamlit stops the run here if a late change has come from the table
        conversation.approve(proposal.id)
        st.rerun()
