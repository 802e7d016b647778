"""The steps between a changed task and its resolution: each subgraph in turn, and then the operations."""

from typing import Any

from langchain_core.runnables import Runnable

from aira_chat.drafting.resolving import Obstacle, Resolution, resolve
from aira_chat.messages import say
from aira_chat.readers.intake.interview import Interview
from aira_chat.supervisor.commands.unread import read_what_waits
from aira_chat.supervisor.state import config_of
from aira_chat.supervisor.work import Work

Subgraph = Runnable[Any, Any]


def check_customers(work: Work, subgraph: Subgraph) -> str:
    work.reviews = {}
    readings = [each for each in work.readings if each.subject != "plan"]
    if readings or any(item.customer for item in work.task.items):
        given = {"book": work.book, "task": work.task, "readings": readings}
        work.reviews |= subgraph.invoke(given, config_of(work.turn.thread))["reviews"]
    has_plans = work.task.interview is not None or work.task.of_kind("create_plan")
    return "deal" if work.readings else "plan" if has_plans else "prepare"


def read_deals(work: Work, subgraph: Subgraph) -> str:
    for reading in work.readings:
        if reading.subject in ("deal", "amendment") and len(reading.rows) == 1:
            subgraph.invoke({"book": work.book, "task": work.task, "reading": reading}, config_of(work.turn.thread))
    return "plan"


def check_plans(work: Work, subgraph: Subgraph) -> str:
    task = work.task
    if task.interview is not None and not (interview := Interview.model_validate(task.interview)).question:
        item = task.item(task.asked_item)
        item.plan, item.read_with, item.findings, task.interview = interview.draft, {}, [], None
    for deal in task.of_kind("start_deal"):
        if deal.text("plan"):
            _drop_own_plan(work, deal.row, deal.text("plan"))
    readings = [each for each in work.readings if each.subject == "plan" or each.has_own_prices]
    if readings or any(item.plan for item in task.of_kind("create_plan")):
        given = {"book": work.book, "task": task, "readings": readings}
        work.reviews |= subgraph.invoke(given, config_of(work.turn.thread))["reviews"]
    return "prepare"


def _drop_own_plan(work: Work, row: int, name: str | None) -> None:
    """Once a deal is put on another plan, the prices that its document gave are listed as not applied."""
    for item in work.task.of_kind("create_plan", row=row):
        if item.source and item.plan and (item.plan.name != name or work.book.plan(name or "")):
            marks = [*item.all_evidence.values(), *(each.evidence for each in item.plan.questions)]
            for mark in filter(None, marks):
                work.task.leave(mark.quote, say("chat.catalogue_prices_instead", name=name), mark)
            work.task.remove(item)


def prepare(work: Work) -> None:
    task = work.task
    work.readings, work.changed = [], False
    if task.interview is not None:
        question = Interview.model_validate(task.interview).question
        work.resolution = Resolution(obstacle=Obstacle(task.item(task.asked_item), [question] if question else []))
    elif work.beside is None:
        task.share_answer()
        read_what_waits(work)
        work.resolution = resolve(task, work.reviews, work.book) if task.items else Resolution()
