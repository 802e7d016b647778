"""A proposal of many rows: a table with a tick per row, whose customers can be mended in their cells."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

import streamlit as st

from aira_chat.errors import InvalidEdit
from aira_chat.messages import language, number, say
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.proposal import Proposal
from aira_chat.schemas.records import Customer
from aira_chat.supervisor.replies import action_of, subject_of, title_of
from aira_chat.ui.review.edits import CUSTOMER_FIELDS, RowEdits, customer_edits, customer_texts
from aira_chat.ui.review.state import Review
from aira_chat.ui.text import capital, show

_ROW_PIXELS, _ROWS_IN_VIEW = 30, 9
_MOST_ONE_BY_ONE = 4


@dataclass(frozen=True)
class Line:
    """`status` says what will be written, or why nothing will."""

    row: int
    ticked: bool
    name: str
    status: str
    customer: CustomerDraft | None
    has_problem: bool = False


def is_bulk(proposal: Proposal) -> bool:
    """A file about several customers or plans, or more of them than a person would fill in one by one."""
    rows = {write.row for write in proposal.writes} - {None}
    subjects = min(len(rows), len(proposal.seen) or len(rows))
    return bool(proposal.left_out) or subjects > (1 if proposal.files else _MOST_ONE_BY_ONE)


def lines_of(proposal: Proposal) -> list[Line]:
    """Rows with a problem come first; the others keep the file's order, ticked or not."""
    lines: dict[int, Line] = {}
    for write in proposal.writes:
        if write.row is None:
            continue
        if first := lines.get(write.row):
            lines[write.row] = replace(first, status=f"{first.status}; {title_of(write)}")
        else:
            customer = CustomerDraft.of(write.after) if isinstance(write.after, Customer) else None
            lines[write.row] = Line(write.row, True, subject_of(write), action_of(write), customer)
    for out in proposal.left_out:
        customer = out.customer if out.customer.legal_name or out.customer.tax_id else None
        lines[out.row] = Line(out.row, False, out.name, out.reason, customer, not out.unticked)
    return sorted(lines.values(), key=lambda line: (not line.has_problem, line.row))


def row_edits(lines: list[Line], cells: Mapping[int, Mapping[str, Any]]) -> RowEdits:
    """`cells` are the table's changes, by position and column."""
    edits: RowEdits = {}
    for position, changed in cells.items():
        line = lines[position]
        typed = {name: value or "" for name, value in changed.items() if name in CUSTOMER_FIELDS}
        if typed and not line.customer:
            raise InvalidEdit(f"{line.name}: {say('ui.no_customer_here')}")
        try:
            values = customer_edits(line.customer, typed) if line.customer else {}
        except InvalidEdit as error:
            raise InvalidEdit(f"{line.name}: {error}") from None
        if changed.get("ticked", line.ticked) != line.ticked:
            if line.has_problem and not values:
                raise InvalidEdit(f"{line.name}: {say('ui.mend_first', reason=line.status)}")
            values["left_out"] = line.ticked
        if values:
            edits[line.row] = values
    return edits


def _table(review: Review) -> tuple[list[Line], dict[str, list[object]]]:
    """Kept between runs: thousands of rows take a second to lay out."""
    made_for = review.key(language())
    if st.session_state.get("table", [None])[0] != made_for:
        lines = lines_of(review.proposal)
        texts = [customer_texts(line.customer or CustomerDraft(legal_name=line.name)) for line in lines]
        columns: dict[str, list[object]] = {"ticked": [line.ticked for line in lines]}
        columns |= {"legal_name": [], "status": [capital(line.status).removesuffix(".") for line in lines]}
        names = sorted(CUSTOMER_FIELDS, key=lambda name: name == "trade_name")
        for name in names if any(line.customer for line in lines) else ["legal_name"]:
            columns[name] = [text[name] for text in texts]
        st.session_state["table"] = made_for, (lines, columns)
    return cast("tuple[list[Line], dict[str, list[object]]]", st.session_state["table"][1])


def show_rows(review: Review) -> bool:
    """Tells whether the table has changes that are not saved."""
    lines, columns = _table(review)
    ticked, has_customers = sum(line.ticked for line in lines), "tax_id" in columns
    st.subheader(say("ui.rows_ticked", ticked=number(ticked), count=number(len(lines))), anchor=False)
    config: dict[str, Any] = {name: st.column_config.TextColumn(capital(field_label(name))) for name in CUSTOMER_FIELDS}
    config["ticked"] = st.column_config.CheckboxColumn(say("ui.tick"), pinned=True, width=76)
    config["legal_name"] = st.column_config.TextColumn(say("ui.name"), pinned=True, disabled=not has_customers)
    config["status"] = st.column_config.TextColumn(
        say("ui.status"), disabled=True, width=150 if has_customers else None
    )
    resets = review.key("resets")
    key = review.key(f"table {st.session_state.get(resets, 0)}")
    height = _ROW_PIXELS * min(len(lines), _ROWS_IN_VIEW) + 46
    locked = review.editing is not None or review.conversation.busy
    st.data_editor(columns, column_config=config, key=key, row_height=_ROW_PIXELS, height=height, disabled=locked)
    cells = st.session_state[key]["edited_rows"]
    try:
        edits = row_edits(lines, cells)
        if not any(cells.get(at, {}).get("ticked", line.ticked) for at, line in enumerate(lines)):
            raise InvalidEdit(say("ui.tick_one"))
    except InvalidEdit as error:
        show(str(error), "note error")
        edits = {}
    else:
        if not edits:
            show(say("ui.table_how"), "muted")
            return False
    with st.container(horizontal=True, gap="xsmall"):
        if st.button(say("ui.save"), key=f"{key} save", type="primary", disabled=locked or not edits):
            review.save(edits)
        if st.button(say("ui.undo"), disabled=locked):
            st.session_state[resets] = st.session_state.get(resets, 0) + 1
            st.rerun()
    return True


def choose_row(review: Review) -> int:
    """The row to show in full, beside its source."""
    rows = {f"{line.row + 1}. {line.name}": line.row for line in _table(review)[0] if line.ticked}
    label, key = say("ui.row_in_full"), review.key("row")
    return rows[st.selectbox(label, rows, key=key, disabled=review.editing is not None, on_change=review.forget_focus)]
