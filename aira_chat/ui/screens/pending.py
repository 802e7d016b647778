"""The operator's proposals that wait for approval. Each is approved in its own review, never from this list."""

import streamlit as st

from aira_chat.messages import number, say
from aira_chat.store.proposals import SavedProposal
from aira_chat.supervisor.replies import title_of
from aira_chat.ui.screens.listing import paged
from aira_chat.ui.text import moment, show
from aira_chat.ui.visit import THREAD, Visit

_PER_PAGE = 15
_MOST_TITLES = 3


def show_screen(visit: Visit) -> None:
    st.title(say("ui.pending_title"), anchor=False)
    waiting = visit.context.store.proposals.pending(visit.actor)[::-1]
    if not waiting:
        show(say("ui.pending_none"), "muted")
    for saved in paged(waiting, _PER_PAGE, "pending"):
        _card(visit, saved)


def _card(visit: Visit, saved: SavedProposal) -> None:
    proposal = saved.proposal
    titles = [title_of(write) for write in proposal.writes[:_MOST_TITLES]]
    if (more := len(proposal.writes) - _MOST_TITLES) > 0:
        titles.append(say("lookup.more", count=number(more)))
    warnings = sum(finding.severity == "warning" for finding in proposal.findings)
    facts = [moment(saved.created_at), proposal.platform, *(file.name for file in proposal.files[:_MOST_TITLES])]
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            show("\n".join(titles))
            show(" · ".join(facts), "muted")
        if warnings:
            st.badge(say("ui.warnings", count=number(warnings)), color="orange")
        visit.link("chat", {THREAD: proposal.thread}, label=say("ui.review"), icon=":material/fact_check:")
