"""The first screen, which teaches by example."""

from pathlib import Path

import streamlit as st

from aira_chat.messages import say
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.text import plain, show
from aira_chat.ui.visit import Visit

SAMPLES = Path(__file__).parents[1] / "samples"
_FILES = {
    "contract": ("contrato-jatoba.pdf", ":material/contract:"),
    "incomplete": ("contrato-buriti.pdf", ":material/contact_support:"),
    "workbook": ("precos-rastreio.xlsx", ":material/functions:"),
    "list": ("clientes.csv", ":material/groups:"),
    "amendment": ("aditivo-jatoba.pdf", ":material/difference:"),
}
_SENTENCES = ("prose", "formula", "question")


def show_welcome(conversation: Conversation) -> None:
    st.title(say("ui.welcome"), anchor=False)
    show(say("ui.welcome_how"))
    _abilities(conversation.visit)
    st.subheader(say("ui.try_a_file"), anchor=False)
    if (platform := conversation.visit.settings.platform) != "sandbox":
        show(say("ui.samples_are_real", platform=platform.capitalize()), "note warning")
    with st.container(key="samples", horizontal=True, gap="xsmall"):
        for name, (file, icon) in _FILES.items():
            label = f"**{say(f'ui.sample_{name}')}**  \n{say(f'ui.sample_{name}_why')}"
            st.button(label, icon=icon, on_click=_send_file, args=(conversation, file), wrap=True)
    st.subheader(say("ui.try_a_sentence"), anchor=False)
    with st.container(key="sentences", gap="xsmall"):
        for name in _SENTENCES:
            sentence = say(f"ui.sentence_{name}")
            # The question is about the sample contract.
            hint = f"  \n:gray[{say('ui.sample_amendment_why')}]" if name == "question" else ""
            st.button(plain(sentence) + hint, on_click=conversation.press, args=(sentence,), width="stretch", wrap=True)


def _abilities(visit: Visit) -> None:
    if visit.settings.model:
        return
    with st.container(border=True, gap="xxsmall"):
        show(f"{say('ui.without_model')}\n{say('ui.with_model')}")
        with st.container(horizontal=True, gap="xsmall"):
            visit.link("forms", label=say("ui.use_a_form"))
            visit.link("model", label=say("ui.model_title"))


def _send_file(conversation: Conversation, name: str) -> None:
    conversation.press("", [(name, (SAMPLES / name).read_bytes())])
