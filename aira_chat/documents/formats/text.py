"""Plain text, Markdown and CSV."""

import csv
import io
import re
from contextlib import suppress

from aira_chat import limits
from aira_chat.documents.document import Document
from aira_chat.documents.formats.grid import sheet_page
from aira_chat.documents.plain import tidy
from aira_chat.documents.seen import marked
from aira_chat.documents.source import Source

_DELIMITERS = ";\t|,"
_SAMPLE = 10_000  # characters
_SAMPLE_ROWS = 50
_DECLARED = re.compile(r'"?sep=(.)"?[;,]*\r?\n', re.IGNORECASE)
_HEADING = re.compile(r"[^\W\d][^=:]{0,59}")
_STRUCK = re.compile(r"~~((?:[^~\n]|\n(?!\n)){1,2000})~~|<(?:del|s|strike)>([^<]{1,2000})</(?:del|s|strike)>")
_RAISED = re.compile(r"<sup>([^<]{1,20})</sup>|\[\^(\d{1,3})\]:?")
_COMMENT = re.compile(r"<!--((?s:.){0,2000}?)-->")
_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{1,300})\*\*")
_AS_TEXT = re.compile(r'="([^"]*)"|\'([\d=+@-].*)')  # how exports keep Excel from taking a cell for a number


def read_text(source: Source) -> Document:
    source.within(source.text.count("\n"), limits.LINES, "documents.too_many_lines")
    text = source.text
    if declared := _DECLARED.match(text):
        return _read_csv(source, text[declared.end() :], declared[1])
    if delimiter := delimiter_of(text, expected=source.suffix in (".csv", ".tsv")):
        return _read_csv(source, text, delimiter)
    for comment in _COMMENT.findall(text):
        source.remarks.add("comment", comment, None)
    text = _STRUCK.sub(lambda struck: marked(struck[1] or struck[2], "struck"), _COMMENT.sub("", text))
    text = _RAISED.sub(lambda raised: marked(raised[1] or f"({raised[2]})", "raised"), text)
    texts = _BOLD.sub(r"\1", text).rstrip("\f\r\n").split("\f")
    source.within(len(texts), limits.PAGES, "documents.too_many_pages")
    return source.document("text", [source.page(number, tidy(text)) for number, text in enumerate(texts, 1)])


def split_rows(text: str, delimiter: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))


def delimiter_of(text: str, *, expected: bool) -> str | None:
    """What splits the text into a table. Unless a table is `expected`, it must be one beyond doubt."""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)  # decimal commas split rows too, so they come last
    lines = [line for line in text[:_SAMPLE].splitlines()[:_SAMPLE_ROWS] if set(line) & set(_DELIMITERS)]
    for title_rows in range(len(lines) if expected else min(len(lines), 4)):
        with suppress(csv.Error):
            delimiter = sniffer.sniff("\n".join(lines[title_rows:]), _DELIMITERS).delimiter
            if delimiter == "," and all(line.count(";") > line.count(",") for line in lines[title_rows:]):
                delimiter = ";"  # a short line of totals can leave the decimal commas looking the more regular
            return delimiter if expected or _is_plainly_a_table(text, delimiter) else None
    return None


def _is_plainly_a_table(text: str, delimiter: str) -> bool:
    """Tabs and pipes are left to the page's own tables, which keep the sentences around them."""
    rows = [row for row in split_rows(text[:100_000], delimiter) if "".join(row).strip()][:_SAMPLE_ROWS]
    if (width := len(rows[-1]) if rows else 0) < 2:
        return False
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
