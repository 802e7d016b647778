"""The documents that questions are answered from, and the approved readings that are shown to the model."""

from functools import partial

import streamlit as st

from aira_chat.errors import AiraError
from aira_chat.messages import listed, number, say
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.evidence import Evidence
from aira_chat.ui.confirm import confirm
from aira_chat.ui.screens.listing import show_listing
from aira_chat.ui.screens.readable import precedent_rows
from aira_chat.ui.source.viewer import show_source_dialog
from aira_chat.ui.text import moment, plain, show, show_table
from aira_chat.ui.visit import Visit


def show_screen(visit: Visit) -> None:
    st.title(say("ui.page_archive"), anchor=False)
    documents, precedents = st.tabs(
        [say("ui.documents"), say("ui.precedents")], key=f"archive {visit.language}", on_change="rerun"
    )
    with documents:
        show(say("ui.archive_why"), "muted")
        _add(visit)
        _documents(visit)
    with precedents:
        show(say("ui.precedents_why"), "muted")
        _precedents(visit)


def _add(visit: Visit) -> None:
    batch = st.session_state.get("archive batch", 0)  # a new key empties the box
    files = st.file_uploader(say("ui.add_documents"), accept_multiple_files=True, key=f"archive files {batch}")
    for kind, message in st.session_state.pop("archive said", []):
        show(message, f"note {kind}")
    if not files:
        return
    said = []
    for file in files:
        with st.spinner(plain(say("chat.opening", file=file.name))):
            try:
                said.append(("info", visit.context.add_document(file.name, file.getvalue(), visit.actor).message))
            except AiraError as error:
                said.append(("error", str(error)))
    st.session_state.update({"archive said": said, "archive batch": batch + 1})
    st.rerun()


def _documents(visit: Visit) -> None:
    archive = visit.context.archive
    entries = archive.list()[::-1]
    head = [say(key) for key in ("ui.file", "ui.customer", "ui.passages", "ui.audit_actor", "ui.audit_when")]
    rows = [[e.name, e.legal_name or "", number(e.passages), e.actor, moment(e.added_at)] for e in entries]
    if (index := show_listing("documents", head, rows)) is None:
        return
    entry = entries[index]
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        show(entry.name)
        if st.button(say("ui.open"), icon=":material/find_in_page:"):
            show_source_dialog(visit, Evidence(file=entry.name, file_id=entry.id))
        if st.button(say("ui.remove"), "remove document", icon=":material/delete:"):
            warning = say("ui.remove_document", name=entry.name)
            confirm(visit, say("ui.remove"), warning, partial(_remove, visit, entry.id))


def _remove(visit: Visit, id: str) -> None:
    st.session_state["archive said"] = [("info", visit.context.archive.remove(id).message)]


def _precedents(visit: Visit) -> None:
    precedents = visit.context.precedents
    kept = precedents.list()[::-1]
    head = [say(key) for key in ("ui.file", "ui.kind", "ui.corrected", "ui.audit_actor", "ui.audit_when")]
    rows = [
        [
            p.file_name or say("common.message"),
            say(f"ui.{p.kind}"),
            listed(map(field_label, p.corrected)),
            p.actor,
            moment(p.added_at),
        ]
        for p in kept
    ]
    if (index := show_listing("precedents", head, rows)) is None:
        return
    if st.button(say("ui.remove"), "remove precedent", icon=":material/delete:"):
        confirm(
            visit,
            say("ui.remove"),
            say("ui.remove_precedent", name=rows[index][0]),
            partial(precedents.remove, kept[index].id),
        )
    show_table(precedent_rows(kept[index].example), say("ui.precedent_head").split("|"))
