"""Asks before something is removed for good."""

from collections.abc import Callable

import streamlit as st

from aira_chat.messages import say
from aira_chat.ui.text import show
from aira_chat.ui.visit import Visit, guarded


def confirm(visit: Visit, action: str, warning: str, act: Callable[[], object]) -> None:
    @st.dialog(action)
    def dialog() -> None:
        with guarded(visit.language):
            show(warning)
            with st.container(horizontal=True):
                if st.button(action, type="primary", key="confirmed"):
                    if not visit.signed_out:
                        act()
                    st.rerun()
                if st.button(say("ui.cancel"), key="not confirmed"):
                    st.rerun()

    dialog()
