"""A ZIP of documents. It has no text of its own: each file inside is an attachment."""

import re

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.documents.open import attach
from aira_chat.documents.source import Source, decoded

_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.|~\$|Thumbs\.db$|desktop\.ini$)|/$")  # what systems leave in a folder
_UTF8_NAME = 0x800


def read_zip(source: Source) -> Document:
    parts = [part for part in source.archive.infolist() if not _CLUTTER.search(part.filename.removeprefix("./"))]
    source.within(len(parts), limits.ATTACHMENTS, "documents.too_many_attachments")
    # zipfile takes an unflagged name for American DOS text, where Windows in Brazil and macOS write their own.
    names = (part.filename if part.flag_bits & _UTF8_NAME else decoded(part.filename.encode("cp437")) for part in parts)
    files = zip(names, map(source.archive.read, parts), strict=True)
    return attach(source, source.document("zip", [Page(1, "")]), files)
