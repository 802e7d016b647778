"""Reads a page with tables in it: splits each into titles, headings and rows, and turns them into sentences."""

import re
from collections.abc import Iterator, Sequence

from aira_chat.readers.prices.columns import PRICE_HEADING, ROLE_WORDS, Column, columns_of, looks_like_a_plan
from aira_chat.readers.prices.grid import BLANK, Cell, Row, grids_in
from aira_chat.readers.prices.sentences import Sentence, Source, sentences_in
from aira_chat.readers.prices.table_rows import row_sentences
from aira_chat.readers.prices.tokens import Token, tags_of

_OLD = re.compile(r"\b(?:era|antes|anterior|atual|antig[oa]|vigente|before|old|current)\b")
_NEW = re.compile(r"\b(?:fica|passa|depois|nov[oa]|after|new)\b")
_LONGEST_HEADING = 100
_SPEAKS_FOR_THE_TABLE = {"period", "currency", "alarm", "tax", "mode", "apiece", "overage", "discount"}


def sentences_around_tables(source: Source) -> Iterator[Sentence]:
    done = 0
    for start, end, rows in grids_in(source):
        yield from sentences_in(source, done, start)
        for part in _parts(_upright(rows)):
            yield from _table(source, part)
        done = end
    yield from sentences_in(source, done)


def _upright(rows: list[Row]) -> list[Row]:
    """A table whose tiers run from left to right is turned on its side."""
    full = [row for row in rows if row and not _is_a_title(row)]
    if len(full) < 2 or len(full[0]) < 3:
        return rows
    if not any(map(_lists_bounds, full[:2])):
        return rows
    return [
        *(row for row in rows if row and _is_a_title(row)),
        *(list(row) for row in zip(*full, strict=True) if any(cell.text for cell in row)),
    ]


def _lists_bounds(row: Row) -> bool:
    if row[0].key in ("de", "ate", "a partir de", "from", "to", "up to"):
        return "number" in row[1].tags
    return "included" not in row[0].tags and all("range" in cell.tags and "money" not in cell.tags for cell in row[1:])


def _is_a_title(row: Row) -> bool:
    return len({cell.text for cell in row if cell.text}) == 1 and not (row[0].has_amount and len(row[0].words) < 4)


def _is_a_heading(row: Row) -> bool:
    cells = [cell for cell in row if cell.text]
    return (
        bool(cells)
        and not _is_a_title(row)
        and all(len(cell.text) <= _LONGEST_HEADING for cell in cells)
        and not any(cell.has_amount and not looks_like_a_plan(cell) for cell in cells)
    )


def _parts(rows: list[Row]) -> Iterator[list[Row]]:
    """A sheet may hold several tables. A title ends one, and so does a blank row that a new heading follows."""
    part: list[Row] = []
    after_a_gap = False
    for row in rows:
        starts_anew = bool(row and part) and (after_a_gap or row[0].key == part[0][0].key) and _is_a_heading(row)
        if row and (_is_a_title(row) or (starts_anew and not all(map(_is_a_heading, part)))):
            yield part
            part = []
        if row and _is_a_title(row):
            yield [row]
        elif row:
            part.append(row)
        after_a_gap = not row
    yield part


def _table(source: Source, rows: list[Row]) -> Iterator[Sentence]:
    depth = next((index for index, row in enumerate(rows) if not _is_a_heading(row)), len(rows))
    # Names of plans span their columns, so a row of distinct cells above the headings is an ordinary row.
    has_names = depth > 1 and len({cell.text for cell in rows[depth - 2] if cell.text}) < len(rows[0])
    first = max(depth - 1 - has_names, 0)
    headings, body = rows[first:depth], rows[depth:]
    if headings and (sides := _before_and_after(headings[-1])):
        yield from (sentence for row in rows[:first] for sentence in _plain_row(source, row))
        yield from (sentence for row in body for sentence in _changed_row(source, row, *sides))
        return
    columns = columns_of(headings, [row for row in body if not _is_a_pair(row)] or body) if headings and body else []
    for row in rows[:first] if _prices_something(columns) else rows:
        yield from _plain_row(source, row)
    if _prices_something(columns):
        top = min(cell.start for row in headings for cell in row if cell.text)
        yield from _other_headings(source, columns, headings, body, top)
        yield from _body(source, columns, body, top)


def _other_headings(
    source: Source, columns: Sequence[Column], headings: list[Row], body: list[Row], top: int
) -> Iterator[Sentence]:
    """What the headings say beyond the price columns, such as a period. A range "per store" is a question."""

    def sentence(cell: Cell, words: list[Token]) -> Sentence:
        return Sentence(source, cell.start, cell.end, words, top, top)

    plans = [column.plan for column in columns if column.plan]
    used = {cell.start for cell in plans} | {column.heading.start for column in columns if column.role == "value"}
    bounds = {column.heading.start for column in columns if column.role in ("range", "low", "high")}
    for cell in (cell for row in headings for cell in row):
        if cell.start not in used and cell.tags & _SPEAKS_FOR_THE_TABLE:
            is_unread = cell.start in bounds and cell.tags & {"apiece", "period.other"}
            yield sentence(cell, [cell.mark("alarm")] if is_unread else [*cell.words, cell.mark("colon")])
    # Columns such as "Capital" and "Interior" may be two metrics of one plan.
    has_fees = any(row[0].tags & {"fee", "included"} for row in body)
    is_called_so = any(map(looks_like_a_plan, plans)) or "plan" in tags_of(source.between(top - 100, top + 20))
    if plans and not (has_fees or is_called_so):
        yield sentence(plans[0], [plan.mark("alarm") for plan in plans])


def _body(source: Source, columns: Sequence[Column], body: list[Row], top: int) -> Iterator[Sentence]:
    has_plans = any(column.plan for column in columns)
    above = [BLANK] * len(columns)
    for row in body:
        if _is_a_pair(row) and not has_plans:
            yield from _plain_row(source, row)
            continue
        # A merged cell holds for the rows below it.
        cells = zip(columns, row, above, strict=True)
        above = [over if column.role in ("item", "plan") and not cell.text else cell for column, cell, over in cells]
        yield from row_sentences(source, columns, above, top)


def _is_a_pair(row: Row) -> bool:
    """A row such as "Fatura mínima | R$ 900" under a table of tiers has no use for that table's headings."""
    cells = [cell for cell in row if not cell.is_blank]
    return [cell.has_amount for cell in cells] == [False, True] and bool(cells[0].tags & (ROLE_WORDS - {"overage"}))


def _prices_something(columns: Sequence[Column]) -> bool:
    """Two columns with no word of price above them are a form: labels and what was filled in."""
    has_tiers = any(column.role in ("range", "low", "high") for column in columns)
    values = [column for column in columns if column.role == "value"]
    return any(has_tiers or column.plan or column.heading.tags & {*PRICE_HEADING, "included"} for column in values)


def _before_and_after(heading: Row) -> tuple[int, int] | None:
    """The columns of an amendment's table that hold each item's old value and its new one."""
    old, new = ([at for at, cell in enumerate(heading) if at and side.search(cell.key)] for side in (_OLD, _NEW))
    return (old[0], new[0]) if len(heading) == 3 and len(old) == len(new) == 1 and old != new else None


def _changed_row(source: Source, row: Row, old: int, new: int) -> Iterator[Sentence]:
    if not (row[old].has_amount and row[new].has_amount and len(row[old].words) == 1):
        yield from _plain_row(source, row)
        return
    words = [*row[0].words, row[new].mark("colon"), *row[new].words, row[old].mark("former"), *row[old].words]
    yield Sentence(source, row[0].start, row[-1].end, words, paragraph=row[0].start)


def _plain_row(source: Source, row: Row) -> Iterator[Sentence]:
    first, *others = [cell for cell in row if cell.text]
    if not others or _is_a_title(row):
        yield from sentences_in(source, first.start, first.end)
        return
    words = list(first.words)
    for cell in others:
        words += [cell.mark("colon" if cell is others[0] else "comma"), *cell.words]
    if len(words) > len(others):
        yield Sentence(source, first.start, others[-1].end, words, paragraph=first.start)
