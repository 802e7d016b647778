"""How a list was read: the field of each column, and the rows that gave none. Both can be mended here."""

import streamlit as st

from aira_chat.book.columns import mapping_text
from aira_chat.book.deal_rows import DISCOUNTS, label_of
from aira_chat.messages import number, say
from aira_chat.readers.list_columns import CUSTOMER_FIELDS, DEAL_FIELDS
from aira_chat.schemas.book import ColumnMapping
from aira_chat.schemas.proposal import LeftOut
from aira_chat.ui.forms.boxes import Boxes
from aira_chat.ui.forms.editor import editor
from aira_chat.ui.review.edits import Edits
from aira_chat.ui.review.forms import show_save
from aira_chat.ui.review.state import Review
from aira_chat.ui.text import capital, shortened, show, tag
from aira_chat.ui.translation import restated

_MOST_PROBLEMS = 3
_BY_METRIC = ("unit_price", "included")


def show_mappings(review: Review, locked: bool) -> None:
    for index, mapping in enumerate(each for each in review.proposal.mappings if each.columns):
        part = f"mapping {index}"
        with st.container(border=True, gap="xsmall", key=f"write-mapping-{index}"):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.subheader(say("ui.mapping"), anchor=False, width="content")
                show(mapping.place, "muted")
                review.edit_button(say("ui.edit_mapping"), part, locked)
            if review.editing == part:
                _mapping_form(review, mapping)
            else:
                _show_mapping(mapping)


def _show_mapping(mapping: ColumnMapping) -> None:
    chips = [
        tag("span", f"{column.heading} → ", tag("b", label_of(column.field)), kind="aira-chip")
        if column.field
        else tag("span", f"{column.heading} → {say('ui.unused_column')}", kind="aira-chip warning")
        for column in mapping.columns
        if column.field or column.sample
    ]
    st.html(tag("div", *chips, kind="aira-mapping"))
    if rest := mapping_text(mapping).splitlines()[2:]:  # after its place and its columns
        show("\n".join(map(str.strip, rest)), "muted")


def _mapping_form(review: Review, mapping: ColumnMapping) -> None:
    metrics = sorted({metric for plan in review.conversation.visit.book.catalogue for metric in plan.metrics})
    fields = [
        *(name for name in (*CUSTOMER_FIELDS, *DEAL_FIELDS) if name not in _BY_METRIC),
        *(f"{name}:{part}" for name in DISCOUNTS for part in ("fee", "usage")),
        *(f"{name}:{metric}" for metric in metrics for name in _BY_METRIC),
        *(column.field for column in mapping.columns if column.field),
    ]
    options = {"": capital(say("ui.unused_column"))} | {field: capital(label_of(field)) for field in fields}
    boxes = Boxes(review.form_key)
    edits: Edits = {}
    with editor("mapping"):
        with boxes.grid():
            for at, column in enumerate(mapping.columns):
                label = column.heading + (f" (“{shortened(column.sample, 24)}”)" if column.sample else "")
                if (chosen := boxes.choice(str(at), label, options, column.field or "") or None) != column.field:
                    edits[f"columns.{column.heading}"] = chosen
        show_save(review, mapping.rows[0], boxes, lambda: edits)


def show_problems(review: Review, locked: bool) -> None:
    """The first few in full, since a table's cell is too narrow for a reason."""
    rows = [row for row in review.proposal.left_out if not row.unticked]
    for row in rows[:_MOST_PROBLEMS]:
        part, named = f"row {row.row}", dict.fromkeys(filter(None, [capital(line_of(row)), row.name]))
        with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
            show(f"{' · '.join(named)}: {restated(row.reason)}", "note warning")
            if row.cells:
                review.edit_button(say("ui.mend_row"), part, locked)
        if review.editing == part:
            _row_form(review, row)
    if len(rows) > _MOST_PROBLEMS:
        show(say("ui.more_problems", count=number(len(rows) - _MOST_PROBLEMS)), "muted")


def line_of(row: LeftOut) -> str:
    """Its place, without the file's name."""
    return row.place.rpartition(", ")[2]


def _row_form(review: Review, row: LeftOut) -> None:
    boxes = Boxes(review.form_key)
    with editor("row"):
        with boxes.grid():
            typed = {heading: boxes.text(heading, heading, text) for heading, text in row.cells.items()}
        edits: Edits = {f"cells.{name}": text for name, text in typed.items() if text != row.cells[name].strip()}
        show_save(review, row.row, boxes, lambda: edits)
