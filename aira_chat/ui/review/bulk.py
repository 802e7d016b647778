"""A proposal of many rows: a table with a tick per row, whose customers can be mended in their cells."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import streamlit as st

from aira_chat.errors import InvalidEdit
from aira_chat.messages import language, money, number, say
from aira_chat.operations.sentences import title
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.operations import AnyOperation
from aira_chat.schemas.proposal import Proposal, Write
from aira_chat.schemas.records import Customer
from aira_chat.supervisor.replies import action_of, subject_of
from aira_chat.ui.review.edits import CUSTOMER_FIELDS, RowEdits, customer_edits, customer_texts
from aira_chat.ui.review.lists import line_of
from aira_chat.ui.review.state import Review
from aira_chat.ui.text import capital, show
from aira_chat.ui.translation import restated

_ROW_PIXELS, _ROWS_IN_VIEW = 30, 9
_MOST_ONE_BY_ONE = 4


@dataclass(frozen=True)
class Line:
    """`status` says what will be written, or why nothing will. `place` is its line in the file."""

    row: int
    ticked: bool
    name: str
    status: str
    customer: CustomerDraft | None
    place: str
    has_problem: bool = False


def is_bulk(proposal: Proposal) -> bool:
    """A file about several customers or plans, or more of them than a person would fill in one by one."""
    rows = {write.row for write in proposal.writes} - {None}
    subjects = min(len(rows), len(proposal.seen) or len(rows))
    return bool(proposal.left_out) or subjects > (1 if proposal.files else _MOST_ONE_BY_ONE)


def lines_of(proposal: Proposal) -> list[Line]:
    """Rows with a problem come first; the others keep the file's order, ticked or not."""
    writes, operations = defaultdict(list), defaultdict(list)
    for write in proposal.writes:
        writes[write.row].append(write)
    for operation in proposal.operations:
        operations[proposal.rows.get(operation.id or "")].append(operation)
    lines = {
        row: _line(proposal, row, writes[row], operations[row]) for row in {*writes, *operations} if row is not None
    }
    for out in proposal.left_out:
        customer = out.customer if any(customer_texts(out.customer).values()) else None
        lines[out.row] = Line(out.row, False, out.name, restated(out.reason), customer, line_of(out), not out.unticked)
    return sorted(lines.values(), key=lambda line: (not line.has_problem, line.row))


def _line(proposal: Proposal, row: int, writes: list[Write], operations: list[AnyOperation]) -> Line:
    """A proposal that the first release saved has writes, and no operations."""
    customer = next((CustomerDraft.of(each.after) for each in writes if isinstance(each.after, Customer)), None)
    names = (proposal.names[each.customer] for each in operations if each.customer in proposal.names)
    name = next(names, None) or subject_of(writes[0])
    status = [title(each.op) for each in operations] or [action_of(each) for each in writes]
    marks = [*(each.evidence for each in writes), *(proposal.evidence.get(each.id or "", {}) for each in operations)]
    place = next((mark.cell for own in marks for mark in own.values() if mark.cell and mark.page), "")
    return Line(row, True, name, "; ".join(dict.fromkeys(status)), customer, place)


def _mrr_by_row(proposal: Proposal) -> dict[int, str]:
    changes = defaultdict(list)
    for deal in proposal.deals:
        changes[deal.row].append(f"{money(deal.mrr_before, deal.currency)} → {money(deal.mrr_after, deal.currency)}")
    return {row: "; ".join(own) for row, own in changes.items()}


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
        columns |= {"legal_name": [], "place": [restated(line.place) for line in lines]}
        columns["status"] = [capital(line.status).removesuffix(".") for line in lines]
        if mrr := _mrr_by_row(review.proposal):
            columns["MRR"] = [mrr.get(line.row, "") for line in lines]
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
    has_places = any(columns["place"])
    config["place"] = st.column_config.TextColumn(say("ui.place"), disabled=True, width=70) if has_places else None
    config["MRR"] = st.column_config.TextColumn(disabled=True)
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
    rows = {
        f"{capital(line.place) or line.row + 1}: {line.name}": line.row for line in _table(review)[0] if line.ticked
    }
    label, key = say("ui.row_in_full"), review.key("row")
    return rows[st.selectbox(label, rows, key=key, disabled=review.editing is not None, on_change=review.forget_focus)]
