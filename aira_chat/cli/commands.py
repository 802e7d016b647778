"""Names, flags and help of every command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Json = Annotated[bool, typer.Option("--json", help="One JSON object a line on standard output.")]


class Subject(StrEnum):
    customer = "customer"
    plan = "plan"


@app.callback(invoke_without_command=True)
def serve(context: typer.Context) -> None:
    """Register billing customers, plans and contracts by conversation. With no command, serves the web app."""


@app.command()
def read(
    subject: Subject,
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", readable=False)] = None,
    text: Annotated[str | None, typer.Option(help="Read this text, after any files.")] = None,
    json: Json = False,
) -> None:
    """Read customers or plans, and write nothing. Exits with 3 when an input is not ready."""
    from aira_chat.cli.read import read_all

    if not files and text is None:
        raise typer.BadParameter("give at least one FILE, or --text")
    raise typer.Exit(0 if read_all(subject.value, files or [], text, json) else 3)
