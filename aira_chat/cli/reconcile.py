"""`aira-chat reconcile`."""

from pathlib import Path

from aira_chat import progress
from aira_chat.cli.output import show, show_progress
from aira_chat.context import Context
from aira_chat.operations.book import Book
from aira_chat.reconciliation.files import reconcile, sources_of
from aira_chat.reconciliation.results import result_text, tally
from aira_chat.settings import Settings


def reconcile_all(settings: Settings, files: list[Path], as_json: bool) -> bool:
    """Prints each result, and tells whether all match."""
    with Context(settings) as context, progress.listening(show_progress):
        results = reconcile(sources_of(files), Book(context))
    show_progress("")
    for result in results:
        show(result.model_dump_json(ensure_ascii=True) if as_json else f"{result_text(result)}\n")
    if not as_json:
        show(tally(results))
    return all(each.status == "matches" for each in results)
