from datetime import timedelta

from sqlalchemy import delete

from aira_chat.knowledge.dashboard import Timing, Tokens, summarise
from aira_chat.store.knowledge_tables import postings
from aira_chat.store.tables import now
from aira_chat.store.telemetry import Measure
from tests.knowledge.library import Library

ROWS = [
    ("a", 1, "turn", 2.0, "question", {}),
    ("a", 1, "plan", 1.5, "ok", {}),
    ("a", 1, "model", 1.0, "ok", {"role": "plan", "input_tokens": 100, "output_tokens": 10}),
    ("a", 2, "turn", 9.0, "confirm", {}),
    ("a", 2, "plan", 0.5, "error", {}),
    ("a", 2, "model", 1.0, "ok", {"role": "plan", "input_tokens": 50, "output_tokens": None}),
    ("a", 2, "correction", 0, "ok", {"fields": ["city", "unit_price"]}),
    ("a", 2, "correction", 0, "ok", {"fields": ["unit_price"]}),
    ("a", 3, "approval", 0, "approved", {"records": 3, "questions": 2, "corrections": 3}),
    ("a", 4, "answer", 0, "declined", {"rewritten": True}),
    ("a", 5, "answer", 0, "answered", {"rewritten": False}),
    ("b", 1, "turn", 4.0, "idle", {}),
    ("b", 1, "answer", 0, "answered", {"rewritten": False}),
    ("b", 2, "answer", 0, "answered", {"rewritten": False}),
    ("b", 3, "approval", 0, "approved", {"records": 1, "questions": 1, "corrections": 0}),
    ("b", 4, "approval", 0, "rejected", {"records": 9, "questions": 9, "corrections": 0}),
]


def test_every_figure(store):
    for row in ROWS:
        store.telemetry.record(*row[:2], Measure(*row[2:]))
    figures = summarise(store, Library(store).filled().archive)
    assert (figures.conversations, list(figures.conversations_a_day.values())) == (2, [2])
    assert figures.first_answer == Timing(count=2, median=3.0, p95=4.0)
    assert (figures.approved, figures.rejected, figures.approved_without_correction) == (2, 1, 0.5)
    assert figures.questions_per_record == 0.75
    assert figures.most_corrected == [("unit_price", 2), ("city", 1)]
    assert (figures.retrieval_hit_rate, figures.first_question_resolution, figures.rewritten) == (0.75, 0.5, 0.25)
    assert figures.tokens_by_role == {"plan": Tokens(calls=2, input=150, output=10)}
    assert (figures.steps, figures.errors) == ({"plan": Timing(2, 1.0, 1.5)}, {"plan": 1})
    assert (figures.documents, figures.index_agrees) == (3, True)


def test_with_nothing_to_count_there_are_no_rates(store):
    store.telemetry.record(*ROWS[0][:2], Measure(*ROWS[0][2:]))
    figures = summarise(store, Library(store).archive, since=now() + timedelta(days=1))
    rates = (figures.first_answer, figures.approved_without_correction, figures.questions_per_record)
    assert (figures.conversations, *rates, figures.retrieval_hit_rate) == (0, None, None, None, None)


def test_a_damaged_index_shows(store):
    archive = Library(store).filled().archive
    with store.engine.begin() as connection:
        connection.execute(delete(postings))
    assert not summarise(store, archive).index_agrees
