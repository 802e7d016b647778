"""How the assistant does in use, from its local telemetry. A rate is None until there is something to count."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from statistics import median

from aira_chat.knowledge.archive import Archive, Fault
from aira_chat.store.store import Store
from aira_chat.store.telemetry import Step

_EVENTS = ("turn", "model", "correction", "approval", "answer")  # every other row is a node of the graph


@dataclass(frozen=True)
class Timing:
    count: int
    median: float
    p95: float


@dataclass(frozen=True)
class Tokens:
    calls: int
    input: int
    output: int


@dataclass(frozen=True)
class Dashboard:
    conversations: int
    conversations_a_day: dict[date, int]  # by this machine's calendar
    first_answer: Timing | None  # seconds of each conversation's first turn
    approved: int
    rejected: int
    approved_without_correction: float | None  # of those approved
    questions_per_record: float | None
    most_corrected: list[tuple[str, int]]
    questions_asked: int  # of the documents
    retrieval_hit_rate: float | None  # answered from the documents, of those asked
    first_question_resolution: float | None  # of conversations that asked, those whose first question was answered
    rewritten: float | None  # needed a second search, of those asked
    tokens_by_role: dict[str, Tokens]
    steps: dict[str, Timing]
    errors: dict[str, int]  # by step
    documents: int
    index_faults: list[Fault]

    @property
    def index_agrees(self) -> bool:
        return not self.index_faults


def summarise(store: Store, archive: Archive, since: datetime | None = None) -> Dashboard:
    rows = store.telemetry.rows(since)
    by_step: dict[str, list[Step]] = defaultdict(list)
    for row in rows:
        by_step[row.step].append(row)
    turns, answers, decisions = by_step["turn"], by_step["answer"], by_step["approval"]
    approved = [row for row in decisions if row.outcome == "approved"]
    active = {(row.at.astimezone().date(), row.thread) for row in turns}
    corrected = Counter(name for row in by_step["correction"] for name in row.detail.get("fields", []))
    return Dashboard(
        conversations=len({row.thread for row in turns}),
        conversations_a_day=dict(sorted(Counter(day for day, _ in active).items())),
        # A conversation that began before `since` has no first turn here. Turns count from 0 or 1.
        first_answer=_timing([row for row in _firsts(turns) if (row.turn or 0) <= 1]),
        approved=len(approved),
        rejected=len(decisions) - len(approved),
        approved_without_correction=_share(not row.detail.get("corrections") for row in approved),
        questions_per_record=_sum(approved, "questions") / n if (n := _sum(approved, "records")) else None,
        most_corrected=corrected.most_common(10),
        questions_asked=len(answers),
        retrieval_hit_rate=_share(row.outcome == "answered" for row in answers),
        first_question_resolution=_share(row.outcome == "answered" for row in _firsts(answers)),
        rewritten=_share(bool(row.detail.get("rewritten")) for row in answers),
        tokens_by_role=_tokens(by_step["model"]),
        steps={step: timing for step in sorted(by_step) if step not in _EVENTS and (timing := _timing(by_step[step]))},
        errors=dict(Counter(row.step for row in rows if row.outcome == "error")),
        documents=len(archive.list()),
        index_faults=archive.check(),
    )


def _firsts(rows: Sequence[Step]) -> list[Step]:
    return list({row.thread: row for row in reversed(rows)}.values())


def _share(outcomes: Iterable[bool]) -> float | None:
    counted = list(outcomes)
    return sum(counted) / len(counted) if counted else None


def _sum(rows: Iterable[Step], name: str) -> int:
    return sum(row.detail.get(name) or 0 for row in rows)


def _timing(rows: Sequence[Step]) -> Timing | None:
    seconds = sorted(row.seconds for row in rows)
    return Timing(len(seconds), median(seconds), seconds[math.ceil(0.95 * len(seconds)) - 1]) if seconds else None


def _tokens(calls: Sequence[Step]) -> dict[str, Tokens]:
    by_role = defaultdict(list)
    for call in calls:
        by_role[str(call.detail.get("role"))].append(call)
    return {
        role: Tokens(len(made), _sum(made, "input_tokens"), _sum(made, "output_tokens"))
        for role, made in sorted(by_role.items())
    }
