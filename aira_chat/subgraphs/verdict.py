"""How a subgraph ends: with writes to propose, a question, or a last word."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from aira_chat import progress
from aira_chat.api_client.platform import Platform
from aira_chat.describe import customer_title
from aira_chat.documents.document import Document
from aira_chat.messages import say
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import LeftOut, Write
from aira_chat.subgraphs.task import Row, Task


@dataclass
class Verdict:
    """`closing` ends the task with nothing to write. An error among the findings is a refusal."""

    writes: list[Write] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    closing: str | None = None
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def refusals(self) -> list[str]:
        return [finding.message for finding in self.findings if finding.severity == "error"]

    @property
    def settled(self) -> bool:
        return not (self.questions or self.refusals or self.closing)

    def __add__(self, other: "Verdict") -> "Verdict":
        return Verdict(
            self.writes + other.writes,
            self.findings + other.findings,
            self.questions + other.questions,
            self.closing or other.closing,
        )


def proposing(write: Write, platform: Platform) -> Verdict:
    """The write, with whatever the platform has against it."""
    return Verdict(writes=[write], findings=platform.check(write))


@dataclass(frozen=True)
class Mention:
    """The words by which a message names a registered customer or plan, and the CNPJ last spoken of."""

    customer: str = ""
    plan: str = ""
    recent: str | None = None


class Work(TypedDict, total=False):
    """A subgraph's whole state: the task and this turn's new sources, never the conversation."""

    thread: str
    task: Task
    sources: list[Document]
    mention: Mention
    verdict: Verdict


Subgraph = CompiledStateGraph[Work, None, Work, Work]


def read_then_check(name: str, read: Callable[[Work], Work], check: Callable[[Work], Work]) -> Subgraph:
    """It keeps no checkpoint: the draft lives in the parent, where a new message cannot drop it."""
    graph = StateGraph(Work).add_node("read", lambda state: read(state)).add_node("check", lambda state: check(state))
    return graph.add_edge(START, "read").add_edge("read", "check").compile(checkpointer=False, name=name)


def judge_rows(task: Task, judge: Callable[[Row, list[Write]], Verdict]) -> Verdict:
    """One row is asked about. Among several, those that are not ready are named and left out.

    `judge` is also given the writes of the rows before, which the platform does not know of yet.
    """
    whole = Verdict()
    taken: dict[str | None, Row] = {}
    waiting: list[tuple[int, Verdict]] = []
    for index, row in enumerate(task.rows):
        if index % 200 == 199:
            progress.report(say("chat.checking_rows", done=index + 1, count=len(task.rows)))
        if row.left_out:
            verdict = Verdict(closing=say("chat.unticked"))
        elif first := taken.get(row.customer.tax_id):
            same = first.customer.as_json() == row.customer.as_json()
            verdict = Verdict(closing=say("chat.repeated" if same else "chat.repeated_differently"))
        else:
            verdict = judge(row, whole.writes)
        for write in verdict.writes:
            write.row = index
            write.follows = None if write.follows is None else write.follows + len(whole.writes)
        if len(task.rows) == 1:
            task.asked_row = 0
            return verdict
        if verdict.settled:
            whole.writes += verdict.writes
            whole.findings += verdict.findings
            if row.customer.tax_id:
                taken[row.customer.tax_id] = row
            continue
        whole.left_out.append(_left_out(index, row, verdict))
        if verdict.questions and not verdict.refusals:
            waiting.append((index, verdict))
    # Plans side by side share their doubts, and a list with nothing ready has only its questions left.
    if waiting and (task.goal == "plan" or not whole.writes):
        task.asked_row = waiting[0][0]
        is_shared = task.goal == "plan" or len({row.reason for row in whole.left_out}) == 1
        return Verdict(questions=waiting[0][1].questions, left_out=[] if is_shared else whole.left_out)
    if not whole.writes:
        whole.closing = say("chat.no_rows")
    return whole


def _left_out(index: int, row: Row, verdict: Verdict) -> LeftOut:
    reasons = verdict.refusals or [question.text for question in verdict.questions] or [verdict.closing or ""]
    marks = [*(finding.evidence for finding in row.customer.refusals), *row.customer.evidence.values()]
    place = next((mark.place for mark in marks if mark), "")
    reason = " ".join(reason.partition("\n")[0] for reason in reasons)
    return LeftOut(
        row=index,
        name=customer_title(row.customer) or (row.plan and row.plan.name) or say("chat.row", row=index + 1),
        place=place,
        reason=reason.partition("): ")[2] or reason if place and reason.startswith(place) else reason,
        unticked=row.left_out,
        customer=row.customer.model_copy(update={"evidence": {}, "questions": []}),
    )
