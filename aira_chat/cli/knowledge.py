"""`aira-chat knowledge` and `aira-chat precedents`."""

from dataclasses import asdict
from pathlib import Path

from aira_chat import progress
from aira_chat.cli.output import show, show_json, show_progress, tell
from aira_chat.context import Context, local_actor
from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.reading import file_bytes
from aira_chat.settings import Settings


def add_documents(settings: Settings, files: list[Path]) -> bool:
    """One bad file does not stop the others. Tells whether there was none."""
    sound = True
    with Context(settings) as context, progress.listening(show_progress):
        for file in files:
            try:
                show(context.add_document(file.name, file_bytes(file), local_actor()).message)
            except AiraError as error:
                tell(str(error))
                sound = False
    return sound


def list_documents(settings: Settings, as_json: bool) -> None:
    with Context(settings) as context:
        for entry in context.archive.list():
            if as_json:
                show_json({name: getattr(entry, name) for name in ("id", "name", "tax_id", "legal_name", "added_at")})
            else:
                show(f"{entry.id[:12]}  {entry.name}  {entry.legal_name or ''}".rstrip())


def remove_document(settings: Settings, key: str) -> None:
    with Context(settings) as context:
        show(context.archive.remove(key).message)


def repair_index(settings: Settings) -> None:
    with Context(settings) as context, progress.listening(show_progress):
        if notes := context.archive.repair():
            raise AiraError("\n".join(notes))
    show(say("cli.index_agrees"))


def list_precedents(settings: Settings, as_json: bool) -> None:
    with Context(settings) as context:
        for precedent in context.precedents.list():
            source = precedent.file_name or say("common.message")
            show_json(asdict(precedent)) if as_json else show(f"{precedent.id}  {precedent.kind}  {source}")


def remove_precedent(settings: Settings, id: int) -> None:
    with Context(settings) as context:
        context.precedents.remove(id)
    show(say("cli.removed", name=id))
