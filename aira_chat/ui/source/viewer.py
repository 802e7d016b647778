"""The source of a reading: the page with its words highlighted, or the sheet with its cells."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from aira_chat.messages import listed, say
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.proposal import FileRef
from aira_chat.schemas.workbook import Position, position_of
from aira_chat.ui.browser import reveal
from aira_chat.ui.source.files import Source, picture, sources_in
from aira_chat.ui.source.markup import Span, excerpt, page_text, sheet_grid
from aira_chat.ui.text import plain, show
from aira_chat.ui.visit import Visit, guarded


def show_source_dialog(visit: Visit, evidence: Evidence) -> None:
    @st.dialog(plain(evidence.place), width="medium")
    def dialog() -> None:
        with guarded(visit.language):
            file = FileRef(id=evidence.file_id or "", name=evidence.file or "")
            show_sources(visit, [file], [], evidence if evidence.quote else None)

    dialog()


def show_sources(
    visit: Visit, files: Sequence[FileRef], marks: Sequence[Evidence], focus: Evidence | None, *, in_pane: bool = False
) -> None:
    """Opens at the `focus` and highlights it alone, or else at the first of the `marks` and highlights them all."""
    first = focus or next((mark for mark in marks if mark.file_id), None)
    sources = {source.document.id: source for source in sources_in(visit.context.store.files, files)}
    if focus and focus.file_id not in sources:
        show(focus.quote, "quote")
    if not sources:
        show(say("ui.source_gone"), "muted")
        return
    key = f"{list(sources)} {first}"  # a new focus makes new widgets, which open where it is
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        source = _choose_file(sources, first, key)
        own = [mark for mark in marks if mark.file_id == source.document.id]
        first = first if first and first.file_id == source.document.id else next(iter(own), None)
        page, count = _page_of(first, source) if first else 1, len(source.document.pages)
        if count > 1:
            page = st.pagination(count, default=page, max_visible_pages=5, key=f"page {key} {source.document.id}")
        st.download_button(
            say("ui.download"),
            lambda: source.data,
            source.name,
            key=f"file {key}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    if count > 1 and own:
        pages = sorted({_page_of(mark, source) for mark in own})
        show(say("ui.values_on_pages", pages=listed(map(str, pages))), "muted")
    here = [mark for mark in own if _page_of(mark, source) == page]
    if focus and focus.file_id == source.document.id and _page_of(focus, source) == page:
        here = [focus]
        if span := _span(focus):
            st.html(excerpt(source.document.pages[page - 1].text, span))
        else:
            show(f"{focus.place}: {focus.quote}", "quote")
    if count:
        _show_page(source, page, here)
    # A picture's excerpt stands above it. Text and cells have their own highlight, which may be far down.
    if focus:
        reveal(".aira-excerpt mark, .aira-page mark, .aira-sheet mark", focus, "center", in_pane=in_pane)


def _choose_file(sources: dict[str, Source], first: Evidence | None, key: str) -> Source:
    ids = list(sources)
    if len(ids) == 1:
        show(sources[ids[0]].name, "muted")
        return sources[ids[0]]
    index = ids.index(first.file_id) if first and first.file_id in ids else 0
    names = [f"{number}. {source.name}" for number, source in enumerate(sources.values(), 1)]
    chosen = st.selectbox(say("ui.file"), names, index, key=f"which {key}", label_visibility="collapsed")
    return sources[ids[names.index(chosen)]]


def _show_page(source: Source, number: int, marks: Sequence[Evidence]) -> None:
    page, book = source.document.pages[number - 1], source.document.workbook
    spans = sorted({span for mark in marks if (span := _span(mark))})
    sheet = next((sheet for sheet in book.sheets if sheet.name == page.sheet), None) if book else None
    if page.problem:
        show(page.problem, "note warning")
    if sheet and not spans:
        show(say("ui.sheet", name=sheet.name), "muted")
        st.html(sheet_grid(sheet, {at for mark in marks if (at := _position(mark))}))
    elif not sheet and (png := picture(source, number, tuple(spans))):
        st.image(png, width="stretch", alt=say("common.page", file=source.name, page=number))
    else:
        st.html(page_text(page.text, spans))


def _span(mark: Evidence) -> Span | None:
    return None if mark.start is None or mark.end is None else (mark.start, mark.end)


def _position(mark: Evidence) -> Position | None:
    with suppress(ValueError):
        return position_of((mark.cell or "").rpartition("!")[2])
    return None


def _page_of(mark: Evidence, source: Source) -> int:
    """A formula's evidence names its sheet instead."""
    if mark.page or not source.document.workbook:
        return mark.page or 1
    sheet = (mark.cell or "").rpartition("!")[0]
    names = (sheet, sheet[1:-1].replace("''", "'"))
    return next((page.number for page in source.document.pages if page.sheet in names), 1)
