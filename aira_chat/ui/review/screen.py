"""The review: the proposal on the left, its source on the right, and the decision always in sight."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aira_chat.messages import listed, number, say
from aira_chat.schemas.proposal import Proposal, Write
from aira_chat.ui.browser import reveal
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.chat.transcript import NEWEST, show_downloads, show_transcript
from aira_chat.ui.review.bulk import choose_row, is_bulk, show_rows
from aira_chat.ui.review.decision import show_decision
from aira_chat.ui.review.effects import show_invoices, show_not_applied, show_totals
from aira_chat.ui.review.findings import show_findings
from aira_chat.ui.review.lists import show_mappings, show_problems
from aira_chat.ui.review.operations import show_operations
from aira_chat.ui.review.payloads import show_payloads
from aira_chat.ui.review.state import Review
from aira_chat.ui.review.writes import show_other_writes, show_write
from aira_chat.ui.source.viewer import show_sources
from aira_chat.ui.text import PANE, show
from aira_chat.ui.translation import restated

_MOST_WRITES_SHOWN, _MOST_PHASES_SHOWN = 12, 2


def show_review(conversation: Conversation, proposal: Proposal, actions: DeltaGenerator) -> bool:
    """Tells whether the operator has changes that are not saved."""
    review, bulk = Review(conversation, proposal), is_bulk(proposal)
    left, right = st.columns([5, 3] if bulk else [11, 10], gap="medium")
    # A pane for each proposal, so that a new one opens at its findings and not where the last was scrolled to.
    with left, st.container(key=f"proposal-{proposal.id}", height=PANE, border=False, gap="small"):
        said = next((entry for entry in reversed(conversation.entries) if entry["proposal"] == proposal.id), None)
        if conversation.as_approver:
            show(say("ui.proposed_by", authors=listed(proposal.authors)), "muted")
        show_not_applied(review)
        for note in said["notes"] if said else []:
            show(restated(note), "note info")
        show_totals(proposal)
        if not bulk:
            show_invoices(proposal, None)
        show_findings(review)
        row, table_changed = None, _show_list(review)
        if said:
            show_downloads(conversation, said, "review download")
        if bulk:
            show_invoices(proposal, row := choose_row(review))
        show_operations(review, row, locked=table_changed)
        writes = {index: write for index, write in enumerate(proposal.writes) if not bulk or write.row == row}
        _show_writes(review, writes, locked=table_changed)
        if not _has_digressed(conversation):  # on a phone it is the page that scrolls, and it stays where it was
            reveal("[class*=st-key-proposal-]", proposal.id)
    unsaved = table_changed or review.editing is not None
    if not conversation.busy:
        with actions:
            show_decision(review, unsaved)
    with right:  # last, since a scanned page is slow to draw
        _side(review, list(writes.values())[:_MOST_WRITES_SHOWN], row)
    return unsaved


def _show_list(review: Review) -> bool:
    """Tells whether its table has changes that are not saved."""
    above, table_changed = st.container(gap="xsmall"), is_bulk(review.proposal) and show_rows(review)
    with above:
        show_mappings(review, table_changed)
        show_problems(review, table_changed)
    return table_changed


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


def _has_digressed(conversation: Conversation) -> bool:
    """Whether the last reply is about something other than a new proposal or an edit."""
    last = conversation.entries[-1] if conversation.entries else None
    return bool(last and not last["proposal"] and not last["asked"].get("editing"))


def _side(review: Review, writes: list[Write], row: int | None) -> None:
    conversation, proposal = review.conversation, review.proposal
    sides = ["source", "chat", "payloads"] if proposal.files else ["chat", "payloads"]
    if conversation.as_approver and not conversation.entries:
        sides.remove("chat")
    st.session_state.setdefault(review.side_key, "chat" if _has_digressed(conversation) else sides[0])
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
            asked = (own for id, own in proposal.evidence.items() if row in (None, proposal.rows.get(id)))
            marks += [mark for own in asked for mark in own.values()]
            show_sources(conversation.visit, proposal.files, marks, review.focus)
        elif side == "chat":
            show_transcript(conversation)
            reveal(NEWEST, conversation.version, in_pane=not _has_digressed(conversation))
        else:
            show_payloads(proposal, writes)
