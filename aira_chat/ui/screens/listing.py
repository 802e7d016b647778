"""A table that can be searched, downloaded and opened row by row."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import streamlit as st

from aira_chat.documents.csv_export import to_csv
from aira_chat.language.words import words
from aira_chat.messages import number, say
from aira_chat.ui.browser import save_file
from aira_chat.ui.text import show

Item = TypeVar("Item")
Export = Callable[[list[int]], Iterable[Sequence[str]]]  # the rows of a CSV, from the indexes of those found

_ROW_PIXELS, _ROWS_IN_VIEW = 30, 9


def matches(sought: str, text: str) -> bool:
    """Whatever stands between the words, so that a CNPJ or a file's name is found with or without its punctuation."""
    letters = "".join(words(text))
    return all(word in letters for word in words(sought.replace(".", "").replace("/", "").replace("-", "")))


def search_box(key: str, width: int | None = None) -> str:
    label = say("ui.search")
    return st.text_input(
        label,
        placeholder=label,
        label_visibility="collapsed",
        key=f"search {key}",
        type="search",
        live=True,
        width=width or "stretch",
    )


def paged(items: Sequence[Item], size: int, key: str) -> Iterator[Item]:
    """Those of the open page. The way to the other pages is drawn after them."""
    count, key = math.ceil(len(items) / size), f"page {key} {len(items)}"
    start = (st.session_state.get(key, 1) - 1) * size
    yield from items[start : start + size]
    if count > 1:
        st.pagination(count, key=key)


def show_listing(
    name: str, head: Sequence[str], rows: Sequence[Sequence[str]], export: Export | None = None
) -> int | None:
    """The index of the row that is open: the one selected, or else the first that the search finds."""
    if not rows:
        show(say("ui.nothing_yet"), "muted")
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        sought = search_box(name, 340)
        found = [index for index, row in enumerate(rows) if not sought or matches(sought, " ".join(row))]
        show(say("ui.found", found=number(len(found)), count=number(len(rows))), "muted")
        if st.button("CSV", f"csv {name}", icon=":material/download:"):
            save_file(f"{name}.csv", to_csv(export(found) if export else [head, *(rows[index] for index in found)]))
    if not found:
        return None
    return found[pick_row(f"{name} {sought} {len(rows)}", head, [rows[index] for index in found])]


def pick_row(key: str, head: Sequence[str], rows: Sequence[Sequence[str]]) -> int:
    table = st.dataframe(
        {title: [row[column] for row in rows] for column, title in enumerate(head)},
        key=f"table {key}",
        on_select="rerun",
        selection_mode="single-row-required",
        row_height=_ROW_PIXELS,
        height=_ROW_PIXELS * min(len(rows), _ROWS_IN_VIEW) + 38,
    )
    return next((row for row in table.selection.rows if row < len(rows)), 0)
