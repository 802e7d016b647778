"""Web pages and the bodies of e-mails. Nothing that they link to is fetched."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.documents.formats.grid import table_text
from aira_chat.documents.plain import clean, tidy
from aira_chat.documents.source import Source

_BLOCKS = {"div", "li", "dt", "dd", "br", "hr", "ul", "ol", "section", "article", "header", "footer", "address", "form"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "caption"}
_UNSEEN = {"script", "style", "title", "template", "del", "s", "strike"}
_VOID = {"br", "hr", "img", "input", "meta", "link", "col", "wbr"}
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_MOST_SPANNED = 50
_DEEPEST_TABLE = 30


def read_html(source: Source) -> Document:
    return source.document("html", [Page.of(1, html_text(source, source.text))])


def html_text(source: Source, markup: str) -> str:
    source.within(markup.count("<"), limits.MARKUP_TAGS // 3, "documents.too_many_tags")
    reader = _Reader()
    reader.feed(markup[: markup.rfind(">") + 1] + markup[markup.rfind(">") + 1 :].replace("<", "&lt;"))
    reader.close()
    while reader.tables:
        reader.handle_endtag("table")
    lines = (line.strip(" ") for line in clean("".join(reader.parts)).split("\n"))
    return re.sub("\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


@dataclass
class _Table:
    """Each cell is the list of its pieces of text. `spans` holds, by column, a cell and the row where it ends."""

    outside: list[str]
    rows: list[list[list[str]]] = field(default_factory=list)
    spans: dict[int, tuple[list[str], int]] = field(default_factory=dict)

    def new_cell(self, across: int, down: int) -> list[str]:
        if not self.rows:
            self.rows.append([])
        self.fill_spans()
        row, cell = self.rows[-1], list[str]()
        if down > 1:
            self.spans[len(row)] = (cell, len(self.rows) + down - 1)
        row += [cell, *[[]] * (across - 1)]
        return cell

    def fill_spans(self) -> None:
        while self.rows and (span := self.spans.get(len(self.rows[-1]))) and span[1] >= len(self.rows):
            self.rows[-1].append(span[0])


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.tables: list[_Table] = []
        self.unseen: list[str] = []
        self.preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        style = given.get("style", "")
        hidden, struck = "hidden" in given or _HIDDEN.search(style), "line-through" in style.lower()
        if self.unseen:
            self.unseen += [tag] * (tag == self.unseen[0])
        elif tag in ("td", "th") and self.tables and not hidden:
            self.parts = self.tables[-1].new_cell(_span(given.get("colspan", "")), _span(given.get("rowspan", "")))
            if struck:  # it keeps its place, or the next price would move under this heading
                self.unseen.append(tag)
        elif tag not in _VOID and (tag in _UNSEEN or hidden or struck):
            self.unseen.append(tag)
        elif tag == "table":
            if len(self.tables) > _DEEPEST_TABLE:
                self.handle_endtag("table")
            self.tables.append(_Table(self.parts))
        elif tag == "tr" and self.tables:
            self.tables[-1].fill_spans()
            self.tables[-1].rows.append([])
        elif tag == "input" and given.get("type", "text") in ("text", "email", "tel", "number"):
            self.parts.append(f" {given.get('value', '')} ")
        else:
            self.preformatted |= tag == "pre"
            self._break(tag)

    def handle_endtag(self, tag: str) -> None:
        if self.unseen:
            if tag == self.unseen[0]:
                self.unseen.pop()
        elif tag == "table" and self.tables:
            table = self.tables.pop()
            table.fill_spans()
            self.parts = table.outside
            self.parts.append(table_text(["".join(cell) for cell in row] for row in table.rows) + "\n")
        elif tag != "br":
            self.preformatted &= tag != "pre"
            self._break(tag)

    def handle_data(self, data: str) -> None:
        if self.preformatted and not self.unseen:
            self.parts.append(tidy(data))
        elif not self.unseen and (data.strip() or not (self.parts and self.parts[-1].endswith("\n"))):
            self.parts.append(re.sub(r"\s+", " ", data))

    def _break(self, tag: str) -> None:
        if tag in _PARAGRAPHS:
            self.parts.append("\n\n")
        elif tag == "br" or (tag in _BLOCKS and self.parts and not self.parts[-1].endswith("\n")):
            self.parts.append("\n")


def _span(text: str) -> int:
    return min(max(int(text), 1), _MOST_SPANNED) if text.isdecimal() and len(text) < 6 else 1
