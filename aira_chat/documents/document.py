"""What every file format becomes: pages of text and tables, each word with its place."""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.workbook import Workbook


@dataclass(frozen=True)
class Table:
    """Cells as text. The same rows stand in the page's text from `start` to `end`, a line each, split by tabs."""

    rows: list[list[str]]
    start: int
    end: int


@dataclass(frozen=True)
class Page:
    """`text` is in NFC with "\\n" line ends. A sheet is a page, with its name in `sheet`.

    `problem` says why the page could not be read; a reader that needed the page must pass it on.
    """

    number: int
    text: str
    tables: list[Table] = field(default_factory=list)
    ocr: bool = False
    sheet: str | None = None
    problem: str | None = None


@dataclass
class Document:
    """`pages` may be lazy, so a reader that stops early spares the rest their extraction or OCR.

    A typed message is a document with no `name`. `id` is the SHA-256 of the file's bytes.
    """

    name: str | None
    id: str
    format: str
    pages: Sequence[Page]
    workbook: Workbook | None = None
    attachments: list["Document"] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @classmethod
    def typed(cls, text: str) -> "Document":
        text = unicodedata.normalize("NFC", text).replace("\r\n", "\n")
        return cls(None, hashlib.sha256(text.encode(errors="replace")).hexdigest(), "text", [Page(1, text)])

    def evidence(self, page: Page, start: int, end: int) -> Evidence:
        quote = page.text[start:end]
        if self.name is None:
            return Evidence(origin="typed", start=start, end=end, quote=quote)
        origin = "ocr" if page.ocr else "read"
        return Evidence(
            origin=origin, file=self.name, file_id=self.id, page=page.number, start=start, end=end, quote=quote
        )
