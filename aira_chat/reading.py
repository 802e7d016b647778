"""Reading a file or a text with no conversation. Nothing is written, and no graph is loaded."""

import logging
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path

from aira_chat import limits
from aira_chat.documents.document import Document
from aira_chat.errors import Unreadable
from aira_chat.messages import number, say, speaking
from aira_chat.readers.intake.read import Reading, customers_in, plans_in
from aira_chat.readers.intake.reader import Reader
from aira_chat.settings import Settings, load_settings

File = str | PathLike[str]


def read_customer(file: File | None = None, *, text: str | None = None, settings: Settings | None = None) -> Reading:
    """The customer that a file or a text names, or each one in a list."""
    return _read(customers_in, file, text, settings or load_settings())


def read_plan(file: File | None = None, *, text: str | None = None, settings: Settings | None = None) -> Reading:
    """The price plans that a file or a text states, checked against what the configured platform can bill."""
    from aira_chat.api_client.abilities import check_plan

    settings = settings or load_settings()
    return _read(partial(plans_in, abilities=partial(check_plan, settings.platform)), file, text, settings)


def file_bytes(path: Path) -> bytes:
    """At most one byte past the size limit: enough for `open_document` to refuse it by name."""
    try:
        with path.open("rb") as stream:
            return stream.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        cause = say("read.not_found")
    except IsADirectoryError:
        cause = say("read.is_folder")
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    raise Unreadable(say("read.cannot_open", file=path, cause=cause))


def typed(text: str) -> Document:
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise Unreadable(say("read.too_long", length=number(len(text)), limit=number(limits.MESSAGE_CHARACTERS)))
    return Document.typed(text)


def _read(
    judge: Callable[[Document, Reader], Reading], file: File | None, text: str | None, settings: Settings
) -> Reading:
    from aira_chat.documents.open import open_document

    if (file is None) == (text is None):
        raise ValueError("give either a file or a text")
    source = "text" if file is None else str(file)
    with speaking(settings.language):
        reader = _reader(settings)
        try:
            document = typed(text or "") if file is None else open_document(Path(file).name, file_bytes(Path(file)))
            reading = judge(document, reader)
        except Unreadable as error:
            reading = Reading(status="unreadable", message=str(error))
        except Exception as error:  # a fault on one file must not stop the others of a batch
            logging.getLogger(__name__).exception("reading %s failed", source)
            reading = Reading(status="unreadable", message=say("read.fault", file=source, cause=type(error).__name__))
    return reading.model_copy(update={"source": source})


def _reader(settings: Settings) -> Reader:
    from aira_chat.readers.intake.factory import make_reader

    if not settings.model:
        return make_reader(settings, None)
    from aira_chat.llm.chat import ChatModels

    return make_reader(settings, ChatModels(settings))
