"""How the assistant does in use, from the telemetry in this database."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import streamlit as st

from aira_chat.knowledge.dashboard import Dashboard, summarise
from aira_chat.messages import day, number, say
from aira_chat.schemas.drafts import field_label
from aira_chat.ui.curve import TEAL, chart_config
from aira_chat.ui.text import capital, show, show_table
from aira_chat.ui.visit import Visit

_PERIODS = (7, 30, 90, 365)


def show_screen(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(say("ui.page_dashboard"), anchor=False)
        labels = {days: say("ui.days", days=days) for days in _PERIODS}
        days = st.segmented_control(
            say("ui.period"),
            _PERIODS,
            default=30,
            required=True,
            format_func=labels.__getitem__,
            label_visibility="collapsed",
        )
    since = datetime.now(UTC) - timedelta(days=days)
    board = summarise(visit.context.store, visit.context.archive, since)
    _figures(board)
    left, right = st.columns(2, gap="medium")
    with left:
        _conversations(board, since, days)
        _table("ui.steps_title", "ui.steps_head", _step_rows(board))
    with right:
        _table(
            "ui.most_corrected",
            "ui.corrected_head",
            [[capital(field_label(name)), number(count)] for name, count in board.most_corrected],
        )
        tokens = [
            [role, *map(number, (used.calls, used.input, used.output))] for role, used in board.tokens_by_role.items()
        ]
        _table("ui.tokens", "ui.tokens_head", tokens)
        _index(visit, board)


def _rounded(value: float | None, places: int, unit: str = "") -> str:
    return "—" if value is None else number(round(Decimal(value), places)) + unit


def _percent(share: float | None) -> str:
    return _rounded(None if share is None else 100 * share, 0, "%")


def _figures(board: Dashboard) -> None:
    first = board.first_answer
    figures: Mapping[str, tuple[str, str]] = {
        "first_answer": (
            _rounded(first.median if first else None, 2, " s"),
            say("ui.first_answer_note", p95=_rounded(first.p95 if first else None, 2, " s")),
        ),
        "uncorrected": (
            _percent(board.approved_without_correction),
            say("ui.uncorrected_note", approved=number(board.approved), rejected=number(board.rejected)),
        ),
        "questions": (_rounded(board.questions_per_record, 2), say("ui.questions_note")),
        "hit_rate": (_percent(board.retrieval_hit_rate), say("ui.hit_rate_note", count=number(board.questions_asked))),
        "resolution": (_percent(board.first_question_resolution), say("ui.resolution_note")),
        "errors": (
            number(sum(board.errors.values())),
            say("ui.errors_note", count=number(board.errors.get("model", 0))),
        ),
    }
    with st.container(key="figures"):
        for name, (value, note) in figures.items():
            with st.container(gap=None, border=True, key=f"figure-{name}"):
                st.metric(say(f"ui.figure_{name}"), value)
                show(note, "muted")


def _conversations(board: Dashboard, since: datetime, days: int) -> None:
    st.subheader(say("ui.conversations_a_day", count=number(board.conversations)), anchor=False)
    dates = [since.astimezone().date() + timedelta(days=offset) for offset in range(days + 1)]
    values = [{"day": day(date), "count": board.conversations_a_day.get(date, 0)} for date in dates]
    ticks = [day(date) for date in dates[:: -max(1, days // 4)]]
    spec = {
        "layer": [{"data": {"values": values}, "mark": {"type": "bar", "color": TEAL}}],
        "encoding": {
            "x": {"field": "day", "sort": None, "title": None, "axis": {"labelAngle": 0, "values": ticks}},
            "y": {"field": "count", "type": "quantitative", "title": None, "axis": {"tickMinStep": 1, "format": "d"}},
            "tooltip": [
                {"field": "day", "title": say("ui.audit_when")},
                {"field": "count", "title": say("ui.conversations")},
            ],
        },
        "config": chart_config(),
    }
    st.vega_lite_chart(spec=spec, height=180, width="stretch", alt=say("ui.conversations"))


def _step_name(step: str) -> str:
    try:
        return say(f"ui.step_{step}")
    except KeyError:
        return step


def _step_rows(board: Dashboard) -> list[list[str]]:
    return [
        [
            _step_name(step),
            number(took.count),
            _rounded(took.median, 2, " s"),
            _rounded(took.p95, 2, " s"),
            number(board.errors.get(step, 0)),
        ]
        for step, took in board.steps.items()
    ]


def _table(title: str, head: str, rows: list[list[str]]) -> None:
    st.subheader(say(title), anchor=False)
    if rows:
        show_table(rows, say(head).split("|"), "figures")
    else:
        show(say("ui.nothing_yet"), "muted")


def _index(visit: Visit, board: Dashboard) -> None:
    st.subheader(say("ui.index"), anchor=False)
    for note in st.session_state.pop("not repaired", []):
        show(note, "note error")
    if board.index_agrees:
        show(say("ui.index_agrees", count=number(board.documents)))
        return
    show(
        "\n".join(
            [
                say("ui.index_faults", count=number(len(board.index_faults))),
                *(f.message for f in board.index_faults[:5]),
            ]
        ),
        "note warning",
    )
    if st.button(say("ui.repair")):
        with st.spinner(say("ui.working")):
            st.session_state["not repaired"] = visit.context.archive.repair()
        st.rerun()
