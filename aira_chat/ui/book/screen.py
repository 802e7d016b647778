"""The book's page: every deal with its MRR, those that are due an adjustment, reconciliation and import."""

import streamlit as st

from aira_chat.messages import say
from aira_chat.ui.book.deals import show_deals, show_due
from aira_chat.ui.book.importing import show_importing
from aira_chat.ui.book.reconciling import show_reconciling
from aira_chat.ui.text import show
from aira_chat.ui.visit import Visit

_TABS = {"deals": show_deals, "due": show_due, "reconcile": show_reconciling, "import": show_importing}


def show_screen(visit: Visit) -> None:
    with st.container(key="customer"):
        st.title(say("ui.page_book"), anchor=False)
        tabs = st.tabs([say(f"ui.book_{name}") for name in _TABS], on_change="rerun", key=f"book {visit.language}")
        for show_tab, tab in zip(_TABS.values(), tabs, strict=True):
            if tab.open:
                with tab:
                    show_tab(visit)
        for caveat in visit.book.caveats:
            show(caveat, "note warning")
