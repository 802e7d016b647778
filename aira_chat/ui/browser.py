"""The few things that only the browser can do."""

import base64
import json
from uuid import uuid4

import streamlit as st


def run_script(code: str, **values: object) -> None:
    """It runs when it first appears, and again whenever one of its `values` changes."""
    given = json.dumps(values, default=str).replace("<", "\\u003c")
    st.html(f"<script>(({{{', '.join(values)}}}) => {{ {code} }})({given})</script>", unsafe_allow_javascript=True)


def reveal(selector: str, whenever: object, block: str = "start", *, in_pane: bool = False) -> None:
    """Scrolls the last element that matches into view, once for each value of `whenever`. `in_pane` spares the page."""
    options = {"block": block, "inline": "nearest", "container": "nearest" if in_pane else "all"}
    run_script("window.aira.reveal(selector, options)", selector=selector, options=options, whenever=whenever)


def save_file(name: str, data: bytes) -> None:
    """For a file that depends on what was just typed: a download button would be a run behind."""
    run_script("window.aira.save(name, data)", name=name, data=base64.b64encode(data).decode(), once=uuid4())
