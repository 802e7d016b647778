"""`aira-chat eval` and `aira-chat precedents export`."""

import json
from collections import Counter
from pathlib import Path

import typer

from aira_chat import progress
from aira_chat.cli.output import show, show_progress, tell
from aira_chat.context import Context
from aira_chat.errors import AiraError
from aira_chat.evaluation.fine_tuning import example_of
from aira_chat.messages import listed, number, say
from aira_chat.settings import Settings


def evaluate(settings: Settings, names: list[str], as_json: bool) -> None:
    from aira_chat.evaluation.running import evaluate, packaged_cases

    cases = packaged_cases()
    if unknown := [name for name in names if name not in cases]:
        raise typer.BadParameter(say("eval.no_such_case", name=unknown[0], known=listed(cases)))
    tell(say("eval.with_model", model=settings.model) if settings.model else say("eval.no_model"))
    totals: Counter[str] = Counter(right=0, asked=0, wrong=0)
    with progress.listening(show_progress):
        for result in evaluate(settings, {name: cases[name] for name in names} or cases):
            show_progress("")
            costs = result.model_dump(include={"calls", "input_tokens", "output_tokens"})
            totals.update(costs | {result.verdict: 1, "unanswered": bool(result.failed_calls)})
            line = say("eval.case", case=result.case, verdict=say(f"eval.{result.verdict}"), **_numbers(costs))
            show(result.model_dump_json(ensure_ascii=True) if as_json else line)
    (tell if as_json else show)(say("eval.totals", **_numbers(totals)))
    if totals["unanswered"]:
        tell(say("eval.unanswered", count=totals["unanswered"]))


def _numbers(counts: dict[str, int]) -> dict[str, str]:
    return {name: number(count) for name, count in counts.items()}


def export_precedents(settings: Settings, file: Path | None) -> None:
    with Context(settings) as context:
        examples = (example_of(each, context) for each in context.precedents.approved())
        lines = [f"{json.dumps(each)}\n" for each in examples if each]
        left_out = len(context.precedents.list()) - len(lines)
    try:
        if file:
            with file.open("x", encoding="utf-8", newline="\n") as stream:
                stream.writelines(lines)
        else:
            print(*lines, sep="", end="")
    except OSError as error:
        raise AiraError(say("eval.cannot_write", file=file, cause=error.strerror)) from None
    tell(say("eval.exported", count=number(len(lines)), left_out=number(left_out)))
