"""Names, flags and help of every command."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from aira_chat.settings import Settings

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
knowledge = typer.Typer(help="Manage the archive that questions are answered from.", no_args_is_help=True)
precedents = typer.Typer(help="Manage the approved readings that are shown to the model.", no_args_is_help=True)
app.add_typer(knowledge, name="knowledge")
app.add_typer(precedents, name="precedents")

Json = Annotated[bool, typer.Option("--json", help="One JSON object a line on standard output.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]
File = Annotated[Path, typer.Argument(readable=False)]


class Subject(StrEnum):
    customer = "customer"
    plan = "plan"


class Records(StrEnum):
    customers = "customers"
    plans = "plans"
    contracts = "contracts"


def _settings(context: typer.Context) -> "Settings":
    """Also sets the language for the rest of the command."""
    from aira_chat.messages import speaking
    from aira_chat.settings import load_settings

    settings = load_settings()
    context.with_resource(speaking(settings.language))
    return settings


@app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    port: Port = 8501,
    host: Annotated[str, typer.Option(help="Any address but loopback requires sign-in.")] = "127.0.0.1",
) -> None:
    """Register billing customers, plans and contracts by conversation. With no command, serves the web app."""
    if context.invoked_subcommand is None:
        from aira_chat.ui.server import serve

        serve(_settings(context), host, port)


@app.command()
def chat(
    context: typer.Context,
    json: Json = False,
    thread: Annotated[str | None, typer.Option(help="Go on with this conversation.")] = None,
) -> None:
    """The assistant in a terminal, or as JSON lines."""
    from aira_chat.cli import chat

    talk = chat.as_json_lines if json else chat.in_terminal
    talk(_settings(context), thread)


@app.command()
def read(
    context: typer.Context,
    subject: Subject,
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", readable=False)] = None,
    text: Annotated[str | None, typer.Option(help="Read this text, after any files.")] = None,
    json: Json = False,
) -> None:
    """Read customers or plans, and write nothing. Exits with 3 when an input is not ready."""
    from aira_chat.cli.read import read_all

    if not files and text is None:
        raise typer.BadParameter("give at least one FILE, or --text")
    raise typer.Exit(0 if read_all(_settings(context), subject.value, files or [], text, json) else 3)


@app.command(context_settings={"allow_extra_args": True})
def quote(
    context: typer.Context,
    file: File,
    usage: Annotated[list[str] | None, typer.Option(metavar="METRIC=QUANTITY", help="One or more.")] = None,
    plan: Annotated[str | None, typer.Option(help="Which plan, when the file has several.")] = None,
    json: Json = False,
) -> None:
    """The itemised invoice for a price rule or a saved plan."""
    from aira_chat.cli.plans import quote

    quote(_settings(context), file, [*(usage or []), *context.args], plan, json)


@app.command(context_settings={"allow_extra_args": True})
def invoices(
    context: typer.Context,
    customer: Annotated[str, typer.Argument(help="A tax id or a name.")],
    first: Annotated[str | None, typer.Option("--from", metavar="YYYY-MM", help="This month, unless given.")] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="YYYY-MM", help="A year of months, unless given.")] = None,
    usage: Annotated[list[str] | None, typer.Option(metavar="METRIC=QUANTITY", help="In each month.")] = None,
    json: Json = False,
) -> None:
    """What a customer is billed, month by month."""
    from aira_chat.cli.deals import invoices

    invoices(_settings(context), customer, first, last, [*(usage or []), *context.args], json)


@app.command()
def report(
    context: typer.Context,
    on: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Today, unless given.")] = None,
    json: Json = False,
) -> None:
    """Every deal, with its plan, its status and its MRR."""
    from aira_chat.cli.deals import report

    report(_settings(context), on.date() if on else None, json)


@app.command()
def reconcile(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False, help="Files or folders.")],
    json: Json = False,
) -> None:
    """Compare signed documents with what the platform bills. Writes nothing, and exits with 3 unless all match."""
    from aira_chat.cli.reconcile import reconcile_all

    raise typer.Exit(0 if reconcile_all(_settings(context), files, json) else 3)


@app.command()
def export(
    context: typer.Context,
    file: File,
    workbook: Annotated[Path, typer.Argument(help="The .xlsx to write. It must not exist yet.")],
    plan: Annotated[str | None, typer.Option(help="Which plan, when the file has several.")] = None,
) -> None:
    """Write a price rule or a saved plan as a workbook with live formulas."""
    from aira_chat.cli.plans import export

    export(_settings(context), file, workbook, plan)


@app.command("list")
def list_records(context: typer.Context, records: Records, json: Json = False) -> None:
    """What the platform holds, one record a line."""
    from aira_chat.cli.records import list_records

    list_records(_settings(context), records.value, json)


@app.command()
def audit(context: typer.Context, json: Json = False) -> None:
    """Export the audit trail, as CSV unless --json is given."""
    from aira_chat.cli.records import export_audit

    export_audit(_settings(context), json)


@app.command("send-due")
def send_due(
    context: typer.Context,
    only_list: Annotated[bool, typer.Option("--list", help="Show all that is scheduled, and send nothing.")] = False,
    withdraw: Annotated[str | None, typer.Option(metavar="ID", help="Give up on one, and send nothing.")] = None,
    json: Json = False,
) -> None:
    """Send the approved writes whose day has come, each once. For cron. Exits with 1 when one was not sent."""
    from aira_chat.cli.schedule import send_due

    if only_list and withdraw is not None:
        raise typer.BadParameter("give --list or --withdraw, not both")
    raise typer.Exit(0 if send_due(_settings(context), only_list, withdraw, json) else 1)


@app.command()
def purge(
    context: typer.Context,
    days: Annotated[int, typer.Option("--older-than", min=0, max=36500, metavar="DAYS", help="Idle for this long.")],
) -> None:
    """Delete old conversations with their files. The audit trail stays."""
    from aira_chat.cli.chat import purge

    purge(_settings(context), days)


@app.command()
def doctor(context: typer.Context) -> None:
    """Check the database, the platform and the model, and say what to fix."""
    from aira_chat.cli.records import doctor

    raise typer.Exit(0 if doctor(_settings(context)) else 1)


@app.command("eval")
def evaluate(
    context: typer.Context,
    cases: Annotated[list[str] | None, typer.Argument(metavar="CASE...", help="All, unless some are named.")] = None,
    json: Json = False,
) -> None:
    """Try the configured model on packaged requests and documents: right, asked, wrong, calls and tokens."""
    from aira_chat.cli.evaluation import evaluate

    evaluate(_settings(context), cases or [], json)


@app.command()
def mcp(
    context: typer.Context,
    actor: Annotated[str | None, typer.Option(metavar="EMAIL", help="Whose proposals they are, with sign-in.")] = None,
    url: Annotated[str, typer.Option(help="The web app's address, for links.")] = "http://127.0.0.1:8501",
) -> None:
    """Serve tools to an outside agent, by the Model Context Protocol on stdio. None of them approves."""
    from aira_chat.cli.mcp import serve

    serve(_settings(context), actor, url)


@app.command()
def sandbox(context: typer.Context, port: Port = 8600) -> None:
    """Serve the sandbox platform over HTTP on 127.0.0.1."""
    from aira_chat.cli.records import serve_sandbox

    serve_sandbox(_settings(context), port)


@knowledge.command("add")
def add_documents(
    context: typer.Context, files: Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False)]
) -> None:
    """Add documents, such as a pricing policy."""
    from aira_chat.cli.knowledge import add_documents

    raise typer.Exit(0 if add_documents(_settings(context), files) else 1)


@knowledge.command("list")
def list_documents(context: typer.Context, json: Json = False) -> None:
    """List the archive."""
    from aira_chat.cli.knowledge import list_documents

    list_documents(_settings(context), json)


@knowledge.command("remove")
def remove_document(context: typer.Context, document: Annotated[str, typer.Argument(help="Its name or id.")]) -> None:
    """Remove a document."""
    from aira_chat.cli.knowledge import remove_document

    remove_document(_settings(context), document)


@knowledge.command("repair")
def repair_index(context: typer.Context) -> None:
    """Index again whatever disagrees with the archive, as after a change of embedding model."""
    from aira_chat.cli.knowledge import repair_index

    repair_index(_settings(context))


@precedents.command("list")
def list_precedents(context: typer.Context, json: Json = False) -> None:
    """List the precedents."""
    from aira_chat.cli.knowledge import list_precedents

    list_precedents(_settings(context), json)


@precedents.command("export")
def export_precedents(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="It must not exist yet. Standard output, unless given.")] = None,
) -> None:
    """Write the approved readings as chat-format JSONL, for fine-tuning."""
    from aira_chat.cli.evaluation import export_precedents

    export_precedents(_settings(context), file)


@precedents.command("remove")
def remove_precedent(context: typer.Context, id: int) -> None:
    """Remove a precedent."""
    from aira_chat.cli.knowledge import remove_precedent

    remove_precedent(_settings(context), id)
