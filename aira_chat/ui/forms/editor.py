"""The frame of a form: its boxes, then its buttons and what stops a save, always in view."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from aira_chat.errors import InvalidEdit
from aira_chat.messages import say
from aira_chat.ui.text import show


@contextmanager
def editor(key: str) -> Iterator[None]:
    """Enter in any of its boxes presses the button that `show_foot` draws."""
    with st.container(key=f"editor-{key}", gap="xsmall"):
        yield


def show_foot(
    label: str, save: Callable[[], object], cancel: Callable[[], None] | None, busy: bool = False, way_out: str = ""
) -> None:
    """`save` raises `InvalidEdit` for what does not fit."""
    with st.container(key="form-foot", gap="xsmall"):
        problem = st.container()
        with st.container(horizontal=True, gap="xsmall"):
            saved = st.button(label, "submit-form", type="primary", disabled=busy)
            if cancel:
                st.button(way_out or say("ui.cancel"), "cancel form", on_click=cancel)
    if saved:
        try:
            save()
        except InvalidEdit as error:
            with problem:
                show(str(error), "note error")
