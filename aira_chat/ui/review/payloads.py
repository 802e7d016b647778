"""The exact requests that approval sends."""

import json

import streamlit as st

from aira_chat.messages import say
from aira_chat.schemas.proposal import Proposal, Write
from aira_chat.supervisor.replies import title_of
from aira_chat.ui.text import show


def show_payloads(proposal: Proposal, writes: list[Write]) -> None:
    def everything() -> str:
        return _as_json([payload.model_dump() for write in proposal.writes for payload in write.payloads])

    name = f"{proposal.id}.json"
    st.download_button(
        say("ui.all_payloads"), everything, name, on_click="ignore", icon=":material/download:", type="tertiary"
    )
    for write in writes:
        show(title_of(write), "muted")
        for payload in write.payloads:
            st.code(f"{payload.method} {payload.path}\n{_as_json(payload.body)}", "json", wrap_lines=True)
        if not write.payloads:
            show(say("ui.no_payload"))


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)
