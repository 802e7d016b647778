"""Approve and Reject, always in sight under the review."""

import time

import streamlit as st

from aira_chat.messages import number, say
from aira_chat.operations.approvers import may_approve, who_approves
from aira_chat.ui.review.bulk import is_bulk
from aira_chat.ui.review.state import Review
from aira_chat.ui.text import show
from aira_chat.ui.visit import guarded

_TABLE_DELAY = 0.7  # seconds; the browser sends a table's changes a moment after they are made


def show_decision(review: Review, unsaved: bool) -> None:
    conversation, proposal = review.conversation, review.proposal
    approvers = conversation.visit.settings.approvers
    needs_another = bool(approvers) and not may_approve(conversation.visit.actor, proposal, approvers)
    last = conversation.entries[-1] if conversation.entries else None
    if last and last["asked"].get("editing") and not last["proposal"]:
        show("\n".join(last["notes"]), "note error")
    with st.container(horizontal=True, vertical_alignment="center", key="decision"):
        if unsaved:
            show(say("ui.save_first"), "note warning")
        elif needs_another:
            show(who_approves(proposal, approvers), "note info")
        else:
            count = len(proposal.writes) - len(review.written)
            key = "ui.one_write" if count == 1 else "ui.many_writes" if count else "ui.no_write"
            show(say(key, count=number(count), platform=proposal.platform), "muted")
        _reject_button(review, unsaved)
        if not needs_another:
            _approve_button(review, unsaved)


def _approve_button(review: Review, unsaved: bool) -> None:
    conversation = review.conversation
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
        if is_bulk(review.proposal):
            time.sleep(_TABLE_DELAY)
            st.empty()  # Streamlit stops the run here if a late change has come from the table
        conversation.approve(review.proposal.id)
        st.rerun()


def _reject_button(review: Review, unsaved: bool) -> None:
    conversation, id, label = review.conversation, review.proposal.id, say("ui.reject")

    @st.dialog(label)
    def ask_why() -> None:
        with guarded(conversation.visit.language):
            reason = st.text_area(say("ui.reject_why"), key=review.key("reason"))
            if st.button(say("ui.reject_and_tell"), type="primary"):
                conversation.reject(id, reason)
                st.rerun()

    if not conversation.as_approver:
        st.button(label, review.key("reject"), on_click=conversation.reject, args=(id,), disabled=unsaved)
    elif st.button(label, review.key("reject"), disabled=unsaved):
        ask_why()
