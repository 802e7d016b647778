"""A table that can be searched, downloaded and opened row by row."""

from collections.abc import Sequence

import streamlit as st

from aira_chat.documents.csv_export import to_csv
from aira_chat.language.words import fold
from aira_chat.messages import number, say
from aira_chat.ui.text import show

_ROW_PIXELS, _ROWS_IN_VIEW = 30, 9


def _bare(text: str) -> str:
    """So that a CNPJ is found with or without its punctuation."""
    return fold(text).replace(".", "").replace("/", "").replace("-", "")


def show_listing(name: str, head: Sequence[str], rows: Sequence[Sequence[str]]) -> int | None:
    """The index of the row that is open: the one selected, or else the first that the search finds."""
    if not rows:
        show(say("ui.nothing_yet"), "muted")
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        label = say("ui.search")
        sought = _bare(
            st.text_input(
                label,
                placeholder=label,
                label_visibility="collapsed",
                key=f"search {name}",
                type="search",
                live=True,
                width=340,
            )
        )
        found = [index for index, row in enumerate(rows) if not sought or sought in _bare(" ".join(row))]
        show(say("ui.found", found=number(len(found)), count=number(len(rows))), "muted")
        st.download_button(
            "CSV",
            lambda: to_csv([head, *(rows[index] for index in found)]),
            f"{name}.csv",
            key=f"csv {name}",
            icon=":material/download:",
            on_click="ignore",
        )
    if not found:
        return None
    table = st.dataframe(
        {title: [rows[index][column] for index in found] for column, title in enumerate(head)},
        key=f"table {name} {sought} {len(rows)}",
        on_select="rerun",
        selection_mode="single-row-required",
        row_height=_ROW_PIXELS,
        height=_ROW_PIXELS * min(len(found), _ROWS_IN_VIEW) + 38,
    )
    return found[next(iter(table.selection.rows), 0)]
