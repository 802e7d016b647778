"""Runs the packaged cases against the configured model, in a sandbox that is thrown away."""

import tempfile
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aira_chat import progress
from aira_chat.assistant import Assistant
from aira_chat.errors import ModelFailure
from aira_chat.evaluation.grading import Case, Grade, grade
from aira_chat.messages import say
from aira_chat.operations.book import Book
from aira_chat.schemas.fields import Schema
from aira_chat.settings import Settings


class Result(Schema):
    """One line of `eval --json`."""

    case: str
    verdict: Grade
    calls: int
    failed_calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    reply: str


def packaged_cases() -> dict[str, Case]:
    return {name: Case.model_validate(fields) for name, fields in _packaged("cases.toml").items()}


def _packaged(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))


def evaluate(settings: Settings, cases: dict[str, Case]) -> Iterator[Result]:
    """Raises `ModelFailure` when the first case gets no answer, rather than score the commands in the model's name."""
    with tempfile.TemporaryDirectory() as home, Assistant(_apart(settings, Path(home))) as assistant:
        proposal = assistant.propose("book", _packaged("book.toml")["operations"]).proposal
        assert proposal
        assistant.approve("book", proposal.id)
        for done, (name, case) in enumerate(cases.items()):
            progress.report(f"{done + 1}/{len(cases)} {name}")
            result = _run(assistant, name, case)
            if settings.model and not (done or result.calls):
                raise ModelFailure(say("eval.no_answer", reply=result.reply.partition("\n")[0]))
            yield result


def _apart(settings: Settings, home: Path) -> Settings:
    """Only the settings of models are kept, so that nothing reaches the team's data, platform or other services."""
    own = {name: value for name, value in settings if name.startswith(("model", "openai_", "reader"))}
    defaults = {name: field.default for name, field in Settings.model_fields.items()}
    return settings.model_copy(update=defaults | own | {"home": home})


def _run(assistant: Assistant, name: str, case: Case) -> Result:
    started, files = time.perf_counter(), [("documento.txt", case.document.encode())] if case.document else []
    for text in case.turns:
        reply, files = assistant.send(name, text, files), []
    seconds = round(time.perf_counter() - started, 2)
    made = [row for row in assistant.context.store.telemetry.rows() if (row.thread, row.step) == (name, "model")]
    calls = [row.detail for row in made if row.outcome == "ok"]
    tokens = {kind: sum(each[kind] for each in calls) for kind in ("input_tokens", "output_tokens")}
    verdict = grade(case, reply, Book(assistant.context))
    assistant.delete(name)  # or the next case would be warned of its proposal
    counts = {"calls": len(calls), "failed_calls": len(made) - len(calls)} | tokens
    return Result(case=name, verdict=verdict, seconds=seconds, reply=reply.reply, **counts)
