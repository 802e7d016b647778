"""What was asked for, an operation to a line. Each can be changed in its form or taken out, and another added."""

from functools import partial

import streamlit as st

from aira_chat.messages import say
from aira_chat.operations.sentences import sentence, summary
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.operations import AnyOperation, CreatePlan, RegisterCustomer
from aira_chat.ui.forms.menu import show_menu
from aira_chat.ui.review.forms import show_operation_form
from aira_chat.ui.review.state import Review
from aira_chat.ui.text import shortened, show
from aira_chat.ui.visit import THREAD

_MOST_SHOWN = 30


def show_operations(review: Review, row: int | None, locked: bool) -> None:
    """Of a list, only those of the `row` that is open."""
    proposal, conversation = review.proposal, review.conversation
    own = [each for each in proposal.operations if row in (None, proposal.rows.get(each.id or ""))]
    locked = locked or review.editing is not None or conversation.busy
    with st.container(border=True, gap="xxsmall", key="write-operations"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(say("ui.operations"), anchor=False)
            customer = next((each.customer for each in reversed(own) if each.customer), None)
            params = {THREAD: conversation.thread} | ({"customer": customer} if customer else {})
            if not conversation.as_approver:
                show_menu(conversation.visit, say("ui.add_operation"), params, disabled=locked)
        for operation in own[:_MOST_SHOWN]:
            _show_line(review, operation, locked)
            if review.editing == operation.id:
                show_operation_form(review, operation)
        for index, offer in enumerate(proposal.offers[:_MOST_SHOWN]):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
                show(say("ui.offer", what=sentence(offer, proposal.names)), "note info")
                if not conversation.as_approver:
                    include = partial(conversation.propose, [offer.as_json()], add=True)
                    st.button(say("ui.include"), review.key(f"offer {index}"), on_click=include, disabled=locked)


def _show_line(review: Review, operation: AnyOperation, locked: bool) -> None:
    proposal, id = review.proposal, operation.id or ""
    is_record = isinstance(operation, RegisterCustomer | CreatePlan)  # it stands below, with its evidence and its form
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xxsmall", key=f"operation-{id}"):
        with st.container(gap=None):
            show(sentence(operation, proposal.names) if len(proposal.names) > 1 else summary(operation))
            if not is_record and (read := _model_readings(proposal.evidence.get(id, {}))):
                show(say("ui.read_from", quotes=" · ".join(read)), "muted")
        if not is_record:
            review.edit_button(say("ui.edit_operation"), id, locked)
        st.button(
            say("ui.remove_operation"),
            review.key(f"remove {id}"),
            on_click=review.conversation.edit,
            args=(proposal.id, {proposal.rows.get(id, 0): {f"operations.{id}": None}}),
            icon=":material/close:",
            type="tertiary",
            disabled=locked or len(proposal.operations) == 1,
        )


def _model_readings(marks: dict[str, Evidence]) -> list[str]:
    """The words behind the values that code could not check."""
    quotes = (mark.quote for mark in marks.values() if mark.origin == "inferred" and mark.quote)
    return [f"“{shortened(quote, 80)}”" for quote in dict.fromkeys(quotes)]
