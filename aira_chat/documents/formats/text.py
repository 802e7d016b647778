"""Plain text, Markdown and CSV."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.documents.formats.grid import sheet_page
from aira_chat.documents.plain import tidy
from aira_chat.documents.source import Source

_DELIMITERS = ";\t,|"
_SAMPLE_ROWS = 50
_DECLARED = re.compile(r'"?sep=(.)"?[;,]*\r?\n', re.IGNORECASE)
_HEADING = re.compile(r"[^\W\d][^=:]{0,59}")
_STRUCK = re.compile(r"~~[^~\n]{1,200}~~")
_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{1,300})\*\*")
_AS_TEXT = re.compile(r'="([^"]*)"|\'([\d=+@-].*)')  # how exports keep Excel from taking a cell for a number


def read_text(source: Source) -> Document:
    source.within(source.text.count("\n"), limits.LINES, "documents.too_many_lines")
    text = source.text
    if declared := _DECLARED.match(text):
        return _read_csv(source, text[declared.end() :], declared[1])
    if delimiter := delimiter_of(text, expected=source.suffix in (".csv", ".tsv")):
        return _read_csv(source, text, delimiter)
    texts = _BOLD.sub(r"\1", _STRUCK.sub("", text)).rstrip("\f\r\n").split("\f")
    source.within(len(texts), limits.PAGES, "documents.too_many_pages")
    return source.document("text", [Page.of(number, tidy(text)) for number, text in enumerate(texts, 1)])


def split_rows(text: str, delimiter: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))


def delimiter_of(text: str, *, expected: bool) -> str | None:
    """What splits the text into a table. Unless a table is `expected`, it must be one beyond doubt."""
    scores = {}
    for delimiter in _DELIMITERS:
        try:
            lines = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter, skipinitialspace=True)
            rows = list(islice((row for row in lines if "".join(row).strip()), _SAMPLE_ROWS))
        except csv.Error:
            continue
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths:
            width, count = max(widths.items(), key=lambda item: item[::-1])
            if expected or _is_plainly_a_table(rows, width, delimiter, text):
                # Decimal commas split every row but the heading, so a tie goes to the earlier delimiter.
                scores[delimiter] = sum(widths.values()) + count
    return max(scores, key=lambda delimiter: scores[delimiter], default=None)


def _is_plainly_a_table(rows: list[list[str]], width: int, delimiter: str, text: str) -> bool:
    """Tabs and pipes are left to the page's own tables, which keep the sentences around them."""
    start = next(index for index, row in enumerate(rows) if len(row) == width)
    heading, body = rows[start], rows[start + 1 :]
    if delimiter in "\t|" or start > 3 or not body or any(len(row) != width for row in body):
        return False
    spaced = delimiter == "," and f"{heading[0]}, " in text
    return not spaced and all(_HEADING.fullmatch(name) and name.count("(") == name.count(")") for name in heading)


def _read_csv(source: Source, text: str, delimiter: str) -> Document:
    source.within(text.count(delimiter) // 4, limits.CELLS, "documents.too_many_cells")
    rows = split_rows(text, delimiter)
    cells = {(r, c): _unguarded(value) for r, row in enumerate(rows, 1) for c, value in enumerate(row, 1) if value}
    source.within(len(cells), limits.CELLS, "documents.too_many_cells")
    width = next((len(row) for row in rows if len(row) > 2), None)  # a title may come before the heading
    for (row, _), value in cells.items():
        if width and "\n" in value and value.count(delimiter) >= width - 1:
            raise source.refusal("documents.open_quote", row=row)
    return source.document("csv", [sheet_page(source, 1, None, cells)])


def _unguarded(value: str) -> str:
    guarded = _AS_TEXT.fullmatch(value) if value[0] in "='" else None
    return (guarded[1] or guarded[2] or "") if guarded else value
