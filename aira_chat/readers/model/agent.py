"""Asks a model for one reading, checks it, and gives the formatter one round to mend what the checks found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from aira_chat.errors import ModelFailure
from aira_chat.llm.models import Answer, Models, Role
from aira_chat.readers.model.grounding import Grounding, Problem
from aira_chat.readers.model.passages import Excerpt
from aira_chat.readers.model.prompts import prompt

Value = TypeVar("Value")
_PROBLEMS_SHOWN = 30


@dataclass(frozen=True)
class Task(Generic[Answer, Value]):
    role: Role
    prompts: tuple[str, ...]
    form: type[Answer]
    ground: Callable[[Answer, Grounding], Value]


@dataclass(frozen=True)
class Checked(Generic[Value]):
    value: Value
    problems: list[Problem]


def tagged(name: str, text: str) -> str:
    return f"<{name}>\n{text}\n</{name}>"


def read(
    models: Models,
    task: Task[Answer, Value],
    excerpt: Excerpt,
    notes: Sequence[str] = (),
    is_confirmed: Callable[[Value], bool] = lambda _: False,
) -> Checked[Value]:
    """`notes` are shown before the document. They are not part of it, so nothing in them can be quoted.

    A grounded reading that another confirms needs no repair, since the other has accounted for the whole source.
    """
    content = "\n".join([*notes, tagged("document", excerpt.text)])
    answer = models.ask(task.role, prompt(*task.prompts), content, task.form, excerpt.search_tool())
    if not (first := _checked(task, answer, excerpt)).problems:
        return first
    if all(problem.check != "grounding" for problem in first.problems) and is_confirmed(first.value):
        return Checked(first.value, [])
    problems = "\n".join(f"- {problem.detail}" for problem in first.problems[:_PROBLEMS_SHOWN])
    earlier = tagged("answer", answer.model_dump_json(exclude_defaults=True, by_alias=True))
    request = "\n".join([content, earlier, tagged("problems", problems)])
    try:
        mended = models.ask("formatter", prompt(*task.prompts, "repair"), request, task.form)
    except ModelFailure:
        return first  # which still says why it cannot be trusted
    return _checked(task, mended, excerpt)


def _checked(task: Task[Answer, Value], answer: Answer, excerpt: Excerpt) -> Checked[Value]:
    grounding = Grounding(excerpt)
    return Checked(task.ground(answer, grounding), grounding.problems)
