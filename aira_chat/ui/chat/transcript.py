"""What was said, turn by turn."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from aira_chat.messages import say
from aira_chat.operations.sentences import title
from aira_chat.schemas.edits import Option, Question
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.proposal import FileRef, Proposal
from aira_chat.ui.chat.conversation import Conversation, Entry
from aira_chat.ui.source.viewer import show_source_dialog
from aira_chat.ui.text import capital, plain, shortened, show, tag
from aira_chat.ui.translation import restated
from aira_chat.ui.visit import THREAD

ASSISTANT_ICON = ":material/chat_bubble:"
NEWEST = "[data-testid=stChatMessage]"
_LONGEST_SHOWN, _MOST_CUSTOMERS = 3_000, 3
_DECISIONS = {
    "approve": "ui.you_approved",
    "reject": "ui.you_rejected",
    "editing": "ui.you_edited",
    "operations": "ui.you_filled",
}


def show_transcript(conversation: Conversation) -> None:
    if conversation.has_earlier:
        st.button(say("ui.earlier"), on_click=conversation.show_earlier, type="tertiary", icon=":material/history:")
    for age, entry in reversed(list(enumerate(reversed(conversation.entries)))):
        show_asked(entry["asked"])
        with st.chat_message("assistant", avatar=ASSISTANT_ICON):
            _answer(conversation, entry, age)


def show_asked(asked: Entry) -> None:
    with st.chat_message("user", avatar=":material/person:"):
        if files := asked.get("files"):
            st.html(tag("div", *(tag("span", name, kind="aira-chip") for name in files)))
        if text := asked.get("text"):
            show(text, "long" if len(text) > _LONGEST_SHOWN else "")
        if actor := asked.get("actor"):  # an approver, whose reply says what they did
            show(actor, "muted")
        for name, key in _DECISIONS.items():
            if asked.get(name) and not actor:
                show(say(key), "muted")


def show_downloads(conversation: Conversation, entry: Entry, key: str) -> None:
    for file in map(FileRef.model_validate, entry["downloads"]):
        data = partial(conversation.visit.assistant.download, file)
        st.download_button(
            plain(file.name), data, file.name, key=f"{key} {file.id}", icon=":material/download:", on_click="ignore"
        )


def _answer(conversation: Conversation, entry: Entry, age: int) -> None:
    is_last = age == 0 and not conversation.busy
    thread, steps = st.session_state.get("trace", (None, []))
    if is_last and thread == conversation.thread and steps:
        with st.expander(say("ui.steps", count=len(steps)), type="compact"):
            show("\n".join(steps), "muted")
    if entry["notes"]:
        show("\n\n".join(entry["notes"]))
    for index, source in enumerate(entry["sources"]):
        _source_button(conversation, Evidence.model_validate(source), f"source {age} {index}")
    show_downloads(conversation, entry, f"download {age}")
    show_left_undone(entry)
    if entry["proposal"]:
        with st.expander(say("ui.proposal_made"), type="compact"):
            show(entry["reply"].removeprefix("\n\n".join(entry["notes"])).strip())
    if entry["question"]:
        _question(conversation, Question.model_validate(entry["question"]), age, is_last)
    if is_last and not conversation.current.proposal:
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="next-steps"):
            _next_steps(conversation, entry)


def show_left_undone(entry: Entry) -> None:
    """A whole message that was not understood is not quoted back."""
    for left in entry.get("not_applied", []):
        if left["quote"] != entry["asked"].get("text", "").strip():
            quote, reason = shortened(left["quote"], 400), capital(restated(left["reason"]))
            show(f"{say('ui.not_applied')}: “{quote}”\n{reason}", "note warning")


def _next_steps(conversation: Conversation, entry: Entry) -> None:
    visit = conversation.visit
    if conversation.as_approver:
        visit.link("pending")
    elif conversation.unfinished:
        st.button(
            say("ui.answer_by_form"), on_click=conversation.set_form_open, args=(True,), icon=":material/edit_note:"
        )
    elif op := entry.get("form"):
        visit.link("forms", {THREAD: conversation.thread, "op": op}, label=say("ui.form_of", title=title(op)))
    elif entry.get("not_applied"):
        visit.link("forms", {THREAD: conversation.thread}, label=say("ui.use_a_form"))
    elif written := _just_written(conversation):
        if len(written.names) > _MOST_CUSTOMERS:
            visit.link("book")
        else:
            for tax_id, name in written.names.items():
                visit.link("customer", {"id": tax_id}, label=plain(name))
        visit.link("records", label=say("ui.see_records"))


def _just_written(conversation: Conversation) -> Proposal | None:
    """The last proposal, if the last turn approved it, by its button or by a yes."""
    made = [entry["proposal"] for entry in conversation.entries[-2:] if entry["proposal"]]
    id = conversation.entries[-1]["asked"].get("approve") or next(iter(made), None)
    saved = id and conversation.visit.context.store.proposals.get(id)
    return saved.proposal if saved and saved.status == "approved" else None


def _question(conversation: Conversation, question: Question, age: int, is_open: bool) -> None:
    show(restated(question.text) if is_open else question.text)
    if question.evidence and question.evidence.quote:
        show(shortened(question.evidence.quote, 400), "quote")
        _source_button(conversation, question.evidence, f"asked about {age}")
    if not is_open:
        show(" · ".join(option.label for option in question.options), "muted")
        return
    show_options(conversation, question.options)


def show_options(conversation: Conversation, options: Sequence[Option]) -> None:
    with st.container(key="options", gap="xsmall"):
        for index, option in enumerate(options):
            label = f"**{plain(restated(option.label))}**  \n{plain(restated(option.detail))}".strip()
            key = f"option {conversation.version} {index}"
            st.button(label, key, on_click=conversation.press, args=(option.label,), width="stretch", wrap=True)


def _source_button(conversation: Conversation, source: Evidence, key: str) -> None:
    if not source.file_id:
        return
    if st.button(plain(source.place), key, icon=":material/find_in_page:", size="medium"):
        show_source_dialog(conversation.visit, source)
