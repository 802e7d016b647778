"""Asks before something is removed for good."""

from collections.abc import Callable

import streamlit as st

from aira_chat.messages import language, say
from aira_chat.ui.text import show
from aira_chat.ui.visit import guarded


def confirm(action: str, warning: str, act: Callable[[], object]) -> None:
    spoken = language()

    @st.dialog(action)
    def dialog() -> None:
        with guarded(spoken):
            show(warning)
            with st.container(horizontal=True):
                if st.button(action, type="primary", key="confirmed"):
                    act()
                    st.rerun()
                if st.button(say("ui.cancel"), key="not confirmed"):
                    st.rerun()

    dialog()
