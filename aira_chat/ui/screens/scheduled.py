"""Approved writes that wait for their day, because the platform cannot date them ahead."""

import streamlit as st

from aira_chat.api_client.schedule import Scheduled
from aira_chat.language.brazil import labelled_tax_id
from aira_chat.messages import day, say
from aira_chat.ui.screens.listing import paged
from aira_chat.ui.text import capital, show, show_table
from aira_chat.ui.visit import Visit

_PER_PAGE = 15


def show_overdue(visit: Visit) -> None:
    """On every screen, since nothing is billed for a write until it is sent."""
    if warning := visit.assistant.overdue(language=visit.language):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall", key="overdue"):
            show(warning, "note warning")
            visit.link("pending", label=say("ui.look"), icon=":material/schedule_send:")


def show_scheduled(visit: Visit) -> None:
    schedule = visit.context.schedule
    waiting, sent = schedule.waiting(), st.session_state.pop("sent on its day", [])
    if not (waiting or sent):
        return
    st.subheader(say("ui.scheduled"), anchor=False)
    for line in sent:
        went_well = line.outcome == "written" and not line.detail
        show(" · ".join(_cells(line)), "note success" if went_well else "note warning")
    if not waiting:
        return
    show(say("ui.scheduled_how"), "muted")
    table = st.container()
    rows = [_cells(line) for line in paged(waiting, _PER_PAGE, "scheduled")]
    with table:
        show_table(rows, say("ui.scheduled_head").split("|"))
    if waiting[0].due <= visit.context.platform.today() and st.button(say("ui.send_due"), type="primary"):
        with st.spinner(say("ui.working")):
            st.session_state["sent on its day"] = list(schedule.send_due())
        st.rerun()


def _cells(line: Scheduled) -> list[str]:
    state, detail = capital(say(f"schedule.as_{line.outcome}")), "" if line.outcome == "scheduled" else line.detail
    return [day(line.due), labelled_tax_id(line.tax_id), line.description, f"{state}. {detail}" if detail else state]
