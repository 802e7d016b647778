"""Tables of party data, rewritten as the lines of a plain form."""

import re
from collections.abc import Iterator
from itertools import pairwise

from aira_chat.language.names import has_form
from aira_chat.language.tax_ids import CNPJ
from aira_chat.language.words import fold
from aira_chat.readers.parties.labels import field_of, is_label
from aira_chat.readers.parties.lexicon import ANY_ROLE, BILLING_HEADINGS
from aira_chat.readers.parties.traced import BLANK, Traced, joined

_ROLE = re.compile(rf"(?:\w{{1,3}}[.)] )?(?:\W*dados d[ao] )?(?:{ANY_ROLE}|{BILLING_HEADINGS})\b")
_LARGEST_FORM = 20_000  # cells

Row = list[Traced]


def untabled(lines: list[Traced]) -> Iterator[Traced]:
    rows: list[Row] = []
    for line in [*lines, None]:
        if line and "\t" in line.text and line.text.strip():
            rows.append(line.split("\t"))
            continue
        for cell in _table_lines(rows) if rows else []:
            yield from cell.split("  ")
        rows = []
        if line:
            yield line


def _table_lines(rows: list[Row]) -> Iterator[Traced]:
    """Labels beside or above their values are paired, and blocks side by side come in turn."""
    width = max(map(len, rows))
    if width * len(rows) > _LARGEST_FORM:
        return (joined(row, " ") for row in rows)
    rows = [row + [BLANK] * (width - len(row)) for row in rows]
    roles = [sum(map(_has_role, row)) for row in rows]
    if any(_is_heading(row) and not _is_heading(below) for row, below in pairwise(rows)):
        return _under_headings(rows)
    if sum(is_label(row[0].text) for row in rows) >= max(1, len(rows) / 3):
        return _party_columns(rows) if sum(map(_has_role, rows[0][1:])) > 1 else _beside_labels(rows)
    if max(roles) < 2 and (len(rows) == 1 or sum(roles) > 1 or any(map(_is_a_party, rows))):
        return (cell for row in rows for cell in sorted(row, key=lambda cell: not _is_role(cell)) if cell.text)
    return (cell for column in zip(*rows, strict=True) for cell in (*(cell for cell in column if cell.text), BLANK))


def _has_role(cell: Traced) -> bool:
    return bool(_ROLE.match(fold(cell.text[:60])))


def _is_role(cell: Traced) -> bool:
    return len(cell.text) < 30 and _has_role(cell)


def _is_a_party(row: Row) -> bool:
    """A name in one cell and a CNPJ in a later one."""
    return has_form(row[0].text) and [bool(CNPJ.search(cell.text)) for cell in row[:2]] == [False, True]


def _is_heading(row: Row) -> bool:
    filled = [cell.text for cell in row if cell.text]
    labels = sum(bool(field_of(text)) for text in filled)
    has_values = any(re.search(r"\d{3}|@|: ?\S", text) for text in filled)
    return not has_values and (labels > 2 or (labels > 0 and sum(map(is_label, filled)) > max(1, len(filled) * 0.6)))


def _labelled(label: Traced, value: Traced) -> Traced:
    return joined([label[: len(label.text.rstrip(": "))], value], ": ")


def _under_headings(rows: list[Row]) -> Iterator[Traced]:
    heading, used = None, False
    for row in rows:
        if _is_heading(row):
            heading, used = row, False
        elif heading is None or (used and sum(bool(cell.text) for cell in row) < 2):
            yield joined(row, " ")
        else:
            pairs = [(label, cell) for label, cell in zip(heading, row, strict=True) if cell.text]
            role = [cell for _, cell in pairs if _is_role(cell)][:1]
            yield from [BLANK] * used + role
            yield from (_labelled(label, cell) for label, cell in pairs if cell not in role)
            used = True


def _party_columns(rows: list[Row]) -> Iterator[Traced]:
    for index in range(1, len(rows[0])):
        yield from (rows[0][index], *(_labelled(row[0], row[index]) for row in rows[1:]), BLANK)


def _beside_labels(rows: list[Row]) -> Iterator[Traced]:
    for row in rows:
        cells = [cell for cell in row if cell.text]
        while cells:
            label = is_label(cells[0].text) or (cells[0] is row[0] and ":" not in cells[0].text.rstrip(": "))
            paired = label and len(cells) > 1 and not field_of(cells[1].text)
            yield _labelled(cells[0], cells[1]) if paired else cells[0]
            cells = cells[1 + paired :]
