"""The proposals that wait: colleagues' for an approver, then one's own. Each is approved in its review, never here."""

import streamlit as st

from aira_chat.messages import listed, number, say
from aira_chat.operations.sentences import sentence
from aira_chat.store.proposals import SavedProposal
from aira_chat.supervisor.replies import title_of
from aira_chat.ui.screens.listing import paged
from aira_chat.ui.screens.scheduled import show_scheduled
from aira_chat.ui.text import moment, show
from aira_chat.ui.visit import PROPOSAL, THREAD, Visit

_PER_PAGE = 15
_MOST_TITLES = 3


def show_screen(visit: Visit) -> None:
    st.title(say("ui.pending_title"), anchor=False)
    own = visit.context.store.proposals.pending(visit.actor)[::-1]
    lists = {"others": visit.assistant.to_approve(actor=visit.actor), "own": own}
    if not any(lists.values()):
        show(say("ui.pending_none"), "muted")
    for name, waiting in lists.items():
        if waiting and visit.settings.approvers:
            st.subheader(say(f"ui.pending_{name}"), anchor=False)
        for saved in paged(waiting, _PER_PAGE, name):
            _card(visit, saved)
    show_scheduled(visit)


def _card(visit: Visit, saved: SavedProposal) -> None:
    proposal = saved.proposal
    titles = [sentence(each, proposal.names) for each in proposal.operations] or list(map(title_of, proposal.writes))
    if (more := len(titles) - _MOST_TITLES) > 0:
        titles[_MOST_TITLES:] = [say("lookup.more", count=number(more))]
    warnings = sum(finding.severity == "warning" for finding in proposal.findings) + len(proposal.not_applied)
    facts = [moment(saved.created_at), proposal.platform, *(file.name for file in proposal.files[:_MOST_TITLES])]
    params = {THREAD: proposal.thread}
    if saved.owner != visit.actor:
        facts.insert(0, say("ui.proposed_by", authors=listed(proposal.authors)))
        params[PROPOSAL] = proposal.id
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"waiting-{proposal.id}"):
        with st.container(gap="xxsmall"):
            show("\n".join(titles))
            show(" · ".join(facts), "muted")
        if warnings:
            st.badge(say("ui.warnings", count=number(warnings)), color="orange")
        visit.link("chat", params, label=say("ui.review"), icon=":material/fact_check:")
