"""An unfinished draft: its form, with what was read filled in, beside the words in doubt and their source."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from pydantic import JsonValue

from aira_chat.drafting.unfinished import Unfinished
from aira_chat.messages import say
from aira_chat.operations.sentences import title
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.ui.browser import reveal
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.chat.transcript import show_downloads, show_left_undone, show_options
from aira_chat.ui.forms.boxes import Boxes
from aira_chat.ui.forms.choices import Choices
from aira_chat.ui.forms.editor import editor, show_foot
from aira_chat.ui.forms.operation import OperationForm, digest
from aira_chat.ui.forms.plan import plan_inputs
from aira_chat.ui.source.viewer import show_sources
from aira_chat.ui.text import PANE, shortened, show
from aira_chat.ui.translation import restated

Values = Callable[[], dict[str, JsonValue]]

_MOST_PASSAGES, _LONGEST_PASSAGE = 6, 1_500


def show_draft(conversation: Conversation, draft: Unfinished) -> None:
    def save() -> None:
        conversation.complete(values())
        st.rerun()

    left, right = st.columns([11, 10], gap="medium")
    with left, st.container(key="proposal-draft", height=PANE, border=False, gap="xsmall"):
        st.subheader(say("ui.finish_prices") if draft.plan else title(draft.item.op), anchor=False)
        _show_doubts(conversation, draft)
        reveal(".st-key-proposal-draft", (conversation.thread, conversation.version))
        with editor("draft"):
            # A value that was refused leaves the draft as it was, and so leaves the boxes as they were typed.
            boxes = Boxes(f"draft {conversation.thread} {digest(draft.item.model_dump_json())}")
            values = _prices(draft, draft.plan, boxes) if draft.plan else _fields(conversation, draft, boxes)
            back = partial(conversation.set_form_open, False)
            show_foot(say("ui.continue"), save, back, conversation.busy, say("ui.back_to_chat"))
    with right, st.container(key="side-draft", height=PANE, border=False, gap="xsmall"):
        _show_source(conversation, draft)


def _show_doubts(conversation: Conversation, draft: Unfinished) -> None:
    question, last = conversation.current.question, conversation.entries[-1] if conversation.entries else {}
    for note in last.get("notes", []):
        show(restated(note), "note info")
    show_left_undone(last)
    if last:
        show_downloads(conversation, last, "draft download")
    if question:
        show(restated(question.text), "note info")
    for passage in draft.passages[:_MOST_PASSAGES]:
        if not (question and " ".join(passage.quote.split()).rstrip(".") in question.text):
            show(shortened(passage.quote, _LONGEST_PASSAGE), "quote")
    if question and not conversation.busy:
        show_options(conversation, draft.task.asked.options if draft.task.asked else [])


def _prices(draft: Unfinished, plan: PlanDraft, boxes: Boxes) -> Values:
    show(say("ui.finish_prices_how"), "muted")
    typed = plan_inputs(plan, boxes, only_prices=draft.item.base is not None)

    def values() -> dict[str, JsonValue]:
        boxes.check()
        assert typed.plan
        return draft.with_plan(typed.plan, typed.kept)

    return values


def _fields(conversation: Conversation, draft: Unfinished, boxes: Boxes) -> Values:
    form = OperationForm(draft.item.op, draft.fields, Choices(conversation.visit.book), boxes, draft.supplied)
    form.show()
    return lambda: draft.with_fields(form.typed())


def _show_source(conversation: Conversation, draft: Unfinished) -> None:
    if files := draft.task.files:
        focus = next((passage for passage in draft.passages if passage.file_id), None)
        show_sources(
            conversation.visit, files, [*draft.item.all_evidence.values(), *draft.passages], focus, in_pane=True
        )
        return
    st.subheader(say("ui.what_you_wrote"), anchor=False)
    for entry in conversation.entries:
        if text := entry["asked"].get("text"):
            show(text, "quote")
