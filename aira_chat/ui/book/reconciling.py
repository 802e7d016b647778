"""Signed documents against what the platform bills. A mend becomes a proposal like any other."""

import streamlit as st

from aira_chat.documents.table_export import table_csv
from aira_chat.messages import say
from aira_chat.operations.problems import parse_operation
from aira_chat.operations.sentences import summary
from aira_chat.reconciliation.results import Reconciliation, table, tally
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.screens.listing import paged
from aira_chat.ui.text import capital, plain, shortened, show
from aira_chat.ui.translation import restated
from aira_chat.ui.visit import THREAD, Visit

_PER_PAGE = 15
_COLOURS = {
    "differs": "red",
    "question": "orange",
    "not_registered": "orange",
    "unreadable": "gray",
    "matches": "green",
}


def show_reconciling(visit: Visit) -> None:
    show(say("ui.reconcile_how"), "muted")
    files = st.file_uploader(say("ui.signed_files"), accept_multiple_files=True, key="signed files")
    if st.button(say("ui.reconcile"), type="primary", disabled=not files):
        with st.status(say("ui.working"), type="compact") as status:
            st.session_state["reconciled"] = visit.assistant.reconcile(
                [(file.name, file.getvalue()) for file in files],
                language=visit.language,
                on_progress=lambda step: status.update(label=plain(step)),
            )
        st.rerun()
    if not (results := st.session_state.get("reconciled")):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        show(tally(results))
        data, name = table_csv(table(results)), say("reconcile.file")
        st.download_button("CSV", data, name, icon=":material/download:", on_click="ignore")
    worst_first = sorted(results, key=lambda result: list(_COLOURS).index(result.status))
    for index, result in enumerate(paged(worst_first, _PER_PAGE, "reconciled")):
        with st.container(border=True, gap="xsmall", key=f"write-result-{index}"):
            _show_result(visit, result, index)


def _show_result(visit: Visit, result: Reconciliation, index: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.subheader(plain(result.source), anchor=False, width="content")
        st.badge(capital(say(f"reconcile.{result.status}")), color=_COLOURS[result.status])  # type: ignore[arg-type]
        if result.deal and result.tax_id:
            visit.link("customer", {"id": result.tax_id}, label=plain(result.legal_name or result.tax_id))
    show(restated(result.message))
    for difference in result.differences:
        show(capital(difference.message), "note warning")
        if (mark := difference.evidence) and mark.quote:
            show(f"{mark.place}: “{shortened(mark.quote, 400)}”", "muted")
    for note in result.notes:
        show(restated(note), "muted")
    if not result.operations:
        return
    show("\n".join(say("reconcile.to_mend", what=summary(parse_operation(each))) for each in result.operations))
    if st.button(say("ui.propose_mend"), f"mend {index}"):
        conversation = Conversation.open(visit)
        conversation.propose(result.operations)
        visit.go("chat", {THREAD: conversation.thread})
