"""What every file format becomes: pages of text and tables, each word with its place."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import overload

from aira_chat.documents.plain import tidy
from aira_chat.documents.seen import Remarks, as_seen
from aira_chat.language.words import fold
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.workbook import Workbook

_ALWAYS_LOOKED_AT = 10  # pages
_SHORT = 20  # pages


@dataclass(frozen=True)
class Table:
    """Cells as text. The same rows stand in the page's text from `start` to `end`, a line each, split by tabs.

    In a sheet or a CSV, `numbers` holds the number that each row has in the file.
    """

    rows: list[list[str]]
    start: int
    end: int
    numbers: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    """`text` is in NFC with "\\n" line ends. A sheet is a page, with its name in `sheet`.

    `problem` says why the page could not be read; a reader that needed the page must pass it on. A page from
    `flowing_pages` may end in words of the next: `runs_into` holds where they start, and that page.
    """

    number: int
    text: str
    tables: list[Table] = field(default_factory=list)
    ocr: bool = False
    sheet: str | None = None
    problem: str | None = None
    runs_into: "tuple[int, Page] | None" = None

    @classmethod
    def of(cls, number: int, text: str, *, ocr: bool = False, problem: str | None = None) -> "Page":
        """A page whose tables are its runs of tab-separated lines."""
        return cls(number, text, list(_tables(text)), ocr=ocr, problem=problem)


def _tables(text: str) -> Iterator[Table]:
    if "\t" not in text:
        return
    start = 0
    for tabbed, group in groupby(text.split("\n"), lambda line: "\t" in line):
        lines = list(group)
        end = start + sum(map(len, lines)) + len(lines) - 1
        if tabbed and len(lines) > 1 and any("\t" in line.strip() for line in lines):
            yield Table([line.split("\t") for line in lines], start, end)
        start = end + 1


class LazyPages(Sequence[Page]):
    """Pages that are read when first asked for."""

    def __init__(self, count: int) -> None:
        self._pages: list[Page | None] = [None] * count
        self._hinted: dict[re.Pattern[str], list[int]] = {}

    def read(self, index: int) -> Page:
        raise NotImplementedError

    def glance(self, index: int) -> str:
        """The page's words at the least cost: in no set order, and with no OCR."""
        raise NotImplementedError

    def is_scan(self, index: int) -> bool:
        raise NotImplementedError

    def is_plain(self, index: int) -> bool:
        """Whether a glance sees all of it: sound text, with no large picture and no comment."""
        return False

    def hinted(self, hint: re.Pattern[str]) -> list[int]:
        """The pages that are not plain, or where a folded word has the hint. Each distinct word is tried once."""
        if hint not in self._hinted:
            hits = {word for word in set[str]().union(*filter(None, self._words)) if hint.search(fold(word))}
            self._hinted[hint] = [at for at, words in enumerate(self._words) if not words or words & hits]
        return self._hinted[hint]

    @cached_property
    def _words(self) -> list[set[str] | None]:
        return [set(self.glance(at).split()) if self.is_plain(at) else None for at in range(len(self))]

    def looked_at(self) -> list[Page]:
        """The pages read so far, and those of the first few that need no OCR and may have something to remark on."""
        first = range(min(len(self), _ALWAYS_LOOKED_AT))
        more = {at for at in first if not (len(self) > _SHORT and self.is_plain(at)) and not self.is_scan(at)}
        return [self[index] for index, page in enumerate(self._pages) if page or index in more]

    def __len__(self) -> int:
        return len(self._pages)

    @overload
    def __getitem__(self, index: int) -> Page: ...

    @overload
    def __getitem__(self, index: slice) -> list[Page]: ...

    def __getitem__(self, index: int | slice) -> Page | list[Page]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        page = self._pages[index] = self._pages[index] or self.read(index % len(self))
        return page


@dataclass
class Document:
    """`pages` may be lazy, so a reader that stops early spares the rest their extraction or OCR.

    A typed message is a document with no `name`. `id` is the SHA-256 of the file's bytes. An attachment
    has its bytes in `data`, since nobody else holds them.
    """

    name: str | None
    id: str
    format: str
    pages: Sequence[Page]
    workbook: Workbook | None = None
    attachments: list["Document"] = field(default_factory=list)
    remarks: list[Finding] = field(default_factory=list)
    data: bytes | None = field(default=None, repr=False)

    @classmethod
    def typed(cls, text: str) -> "Document":
        remarks = Remarks(None)
        page = Page.of(1, as_seen(tidy(text), remarks, None))
        digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
        return cls(None, digest, "text", [page], remarks=remarks.findings)

    @property
    def findings(self) -> list[Finding]:
        """What was left out or could not be read, here and in the attachments.

        Scans and a long PDF's later pages count once they have been read, so ask after reading.
        """
        pages = self.pages.looked_at() if isinstance(self.pages, LazyPages) else self.pages
        unread = [self.unread(page) for page in pages if page.problem]
        return [*self.remarks, *unread, *(finding for part in self.attachments for finding in part.findings)]

    def unread(self, page: Page) -> Finding:
        evidence = self.evidence(page, 0, 0)
        return Finding(severity="warning", code="documents.unread_page", message=page.problem or "", evidence=evidence)

    @property
    def is_laid_out(self) -> bool:
        """Whether its lines end where the page does, and not where a paragraph does."""
        return self.format in ("pdf", "image")

    def walk(self) -> Iterator["Document"]:
        """This document, then its attachments at any depth."""
        yield self
        for attachment in self.attachments:
            yield from attachment.walk()

    def text_pages(self, pattern: re.Pattern[str], start: int = 0, stop: int | None = None) -> Iterator[Page]:
        """The pages in a slice whose own text matches. The others are neither laid out nor read by OCR."""
        pages = self.pages
        for index in range(len(pages))[start:stop]:
            if not isinstance(pages, LazyPages):
                yield from [pages[index]] if pattern.search(pages[index].text) else []
            elif pattern.search(pages.glance(index)) and not pages.is_scan(index):
                yield pages[index]

    def skimmed(self, hint: re.Pattern[str]) -> list[Page]:
        """Every page, but in a long PDF the plain ones with the hint in none of their words are left blank.

        The first page is always read, and so are the neighbours of any other that is, since a sentence may run on.
        """
        pages = self.pages
        if not isinstance(pages, LazyPages) or len(pages) <= _SHORT:
            return list(pages)
        wanted = {at + step for at in [0, *pages.hinted(hint)] for step in (-1, 0, 1)}
        return [pages[at] if at in wanted else Page(at + 1, "") for at in range(len(pages))]

    def scans(self, start: int = 0) -> Iterator[Page]:
        """The pages that have no sound text of their own, each read as it is asked for."""
        pages = self.pages
        if isinstance(pages, LazyPages):
            yield from (pages[index] for index in range(start, len(pages)) if pages.is_scan(index))

    def evidence(self, page: Page, start: int, end: int) -> Evidence:
        quote = page.text[start:end]
        if page.runs_into:
            edge, following = page.runs_into
            if start >= edge:
                return self.evidence(following, start - edge, end - edge)
            end = min(end, edge - 1)
        if self.name is None:
            return Evidence(origin="typed", start=start, end=end, quote=quote)
        origin = "ocr" if page.ocr else "read"
        return Evidence(
            origin=origin, file=self.name, file_id=self.id, page=page.number, start=start, end=end, quote=quote
        )
