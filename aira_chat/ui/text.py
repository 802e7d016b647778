"""Users' text stays text. Labels are Markdown and go through `plain`; all else is HTML built with `tag`."""

import html
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import streamlit as st

from aira_chat.messages import day

PANE = 500  # pixels, until the style sheet fits the panes to the window
# No more is escaped than must be: a screen reader is given a box's label as it is written here.
_MARKS = re.compile(r"[\\`*_\[\]<>&~$|#{}]|^[-+=]|(?<=\d)[.)](?= |$)")
# Links, emoji, icons and arrows are found after escapes are undone. An invisible joiner breaks each of them up.
_FOUND_LATER = re.compile(r":(?=\S)|@|www(?=\.)|-(?=[->])|<(?=[-=])|[>~](?==)", re.IGNORECASE)


class Html(str):
    """Markup that is already safe."""


def plain(text: str) -> str:
    """One line of Markdown that shows exactly these characters."""
    return _MARKS.sub(r"\\\g<0>", _FOUND_LATER.sub("\\g<0>\u2060", " ".join(text.split())))


def tag(name: str, *children: str, kind: str = "") -> Html:
    """An element of the CSS class `kind`. Every child that is not `Html` is escaped."""
    inner = "".join(child if isinstance(child, Html) else html.escape(child) for child in children)
    return Html(f'<{name} class="{kind}">{inner}</{name}>' if kind else f"<{name}>{inner}</{name}>")


def show(text: str, kind: str = "") -> None:
    st.html(tag("div", text, kind=f"aira-text {kind}"))


def show_table(rows: Iterable[Sequence[str]], head: Sequence[str] = (), kind: str = "") -> None:
    top = tag("thead", tag("tr", *(tag("th", cell) for cell in head))) if head else ""
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    st.html(tag("table", top, body, kind=f"aira-table {kind}"))


def shortened(text: str, most: int) -> str:
    line = " ".join(text[: 4 * most].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def capital(text: str) -> str:
    """Unlike `str.capitalize`, it leaves "CNPJ" alone."""
    return text[:1].upper() + text[1:]


def moment(when: datetime) -> str:
    """By the browser's clock."""
    try:
        local = when.astimezone(ZoneInfo(st.context.timezone or "UTC"))
    except (ZoneInfoNotFoundError, ValueError):
        local = when.astimezone(UTC)
    return f"{day(local.date())} {local:%H:%M}"
