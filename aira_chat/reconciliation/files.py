"""Reconciles many files. One that cannot be read does not stop the others."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from copy import copy
from functools import partial
from pathlib import Path

from aira_chat import progress
from aira_chat.documents.document import Document
from aira_chat.documents.open import open_document
from aira_chat.errors import AiraError, PlatformError, Unreadable
from aira_chat.messages import say
from aira_chat.operations.book import Book
from aira_chat.reading import File, file_bytes
from aira_chat.reconciliation.customers import reconcile_customer
from aira_chat.reconciliation.results import Reconciliation
from aira_chat.reconciliation.signed import Signed, read_signed

Source = tuple[str, Callable[[], Document]]  # its name, and how to open it when its turn comes
_MODEL_READINGS_AT_ONCE = 4


def sources_of(files: Iterable[File | tuple[str, bytes]]) -> list[Source]:
    """A folder stands for the files under it, less those that systems hide there."""
    sources: list[Source] = []
    for file in files:
        if isinstance(file, tuple):
            sources.append((file[0], partial(open_document, *file)))
            continue
        inside = [each for each in sorted(Path(file).rglob("*")) if each.is_file() and not _is_clutter(each, file)]
        sources += [(str(each), partial(_open, each)) for each in inside or [Path(file)]]
    return sources


def _is_clutter(path: Path, folder: File) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
    return hidden or path.name in ("Thumbs.db", "desktop.ini")


def _open(path: Path) -> Document:
    return open_document(path.name, file_bytes(path))


def reconcile(sources: Sequence[Source], book: Book) -> list[Reconciliation]:
    """One result for each source, in order, and for a ZIP one for each file in it."""
    read = list(_read_all(sources, book))
    firsts = {each.file_id: each for each in reversed(read) if isinstance(each, Signed)}
    by_customer: dict[str, list[Signed]] = {}
    for signed in reversed(firsts.values()):
        by_customer.setdefault(signed.tax_id, []).append(signed)
    verdicts: dict[Signed, Reconciliation] = {}
    for done, documents in enumerate(by_customer.values(), 1):
        progress.report(say("reconcile.comparing", done=done, count=len(by_customer)))
        try:
            verdicts |= reconcile_customer(documents, book)
        except Exception as error:
            verdicts |= {each: _failure(each.source, error) for each in documents}
    return [
        verdicts[firsts[each.file_id]].model_copy(update={"source": each.source}) if isinstance(each, Signed) else each
        for each in read
    ]


def _read_all(sources: Sequence[Source], book: Book) -> Iterator[Signed | Reconciliation]:
    pool = ThreadPoolExecutor(_MODEL_READINGS_AT_ONCE if book.context.models else 1)
    try:
        readings = [pool.submit(copy_context().run, partial(_read, name, opened, book)) for name, opened in sources]
        for done, ((name, _), reading) in enumerate(zip(sources, readings, strict=True), 1):
            progress.report(say("reconcile.reading", done=done, count=len(sources), file=name))
            yield from reading.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _read(name: str, opened: Callable[[], Document], book: Book) -> list[Signed | Reconciliation]:
    try:
        with progress.listening(None):  # the readers' own steps would bury the count of files
            document = opened()
            if document.format != "zip":
                return [read_signed(name, document, book)]
    except Exception as error:
        return [_failure(name, error)]
    inside = [each for part in document.attachments for each in _read(part.name or name, partial(copy, part), book)]
    unread = [(each.evidence.file if each.evidence else None, each.message) for each in document.remarks]
    return [*inside, *(Reconciliation(source=file or name, status="unreadable", message=why) for file, why in unread)]


def _failure(source: str, error: Exception) -> Reconciliation:
    """A platform that is down would fail every file alike, so that ends the run."""
    if isinstance(error, PlatformError):
        raise error
    if isinstance(error, AiraError):
        is_unreadable = isinstance(error, Unreadable)
        return Reconciliation(source=source, status="unreadable" if is_unreadable else "question", message=str(error))
    logging.getLogger(__name__).error("reconciling %s failed", source, exc_info=error)
    message = say("read.fault", file=source, cause=type(error).__name__)
    return Reconciliation(source=source, status="unreadable", message=message)
