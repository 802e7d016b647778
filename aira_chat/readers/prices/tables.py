"""Rewrites a price table as sentences, one for each price, in the words of its row and its heading.

"51 a 200 | R$ 32,00" under "Veículos | Preço por veículo" becomes "51 a 200 veículos, preço por veículo: R$ 32,00".
So tables meet the same grammar as prose, and the same rule that nothing is left unread.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile

from aira_chat.readers.prices.columns import (
    HIGH,
    LOW,
    PRICE_HEADING,
    ROLE_WORDS,
    Column,
    columns_of,
    looks_like_a_plan,
    plan_name,
)
from aira_chat.readers.prices.grid import BLANK, Cell, Row, grids_in
from aira_chat.readers.prices.sentences import Sentence, Source, sentences_in
from aira_chat.readers.prices.tokens import Token, tags_of

_NO_BOUND = re.compile(
    r"9{6,}|acima|ou mais|em diante|ilimitado|sem limite|infinito|∞|\+|\.\.\.|mais|above|unlimited|and up|or more"
)
_NOUN_TAGS = ("word", "unit", "product")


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
    return [*(row for row in rows if row and _is_a_title(row)), *map(list, zip(*full, strict=True))]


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
    headings, body = rows[max(depth - 2, 0) : depth], rows[depth:]
    if (
        len(headings) == 2
        and all(cell.text for cell in headings[0])
        and len({cell.text for cell in headings[0]}) == len(headings[0])
    ):
        headings = headings[1:]  # two ordinary rows, since names of plans would span columns
    columns = columns_of(headings, [row for row in body if not _is_a_pair(row)] or body) if headings and body else []
    if not _prices_something(columns):
        yield from (sentence for row in rows for sentence in _plain_row(source, row))
        return
    yield from (sentence for row in rows[: depth - len(headings)] for sentence in _plain_row(source, row))
    top = min(cell.start for row in headings for cell in row if cell.text)
    has_fees = any(row[0].tags & {"fee", "included"} for row in body)
    plans = [column.plan for column in columns if column.plan]
    plans_in_doubt = not (
        has_fees or any(map(looks_like_a_plan, plans)) or "plan" in tags_of(source.between(top - 100, top + 20))
    )
    above = [BLANK] * len(columns)
    for row in body:
        if _is_a_pair(row) and not plans:
            yield from _plain_row(source, row)
            continue
        # A merged cell holds for the rows below it.
        above = [
            cell if cell.text or column.role not in ("item", "plan") else before
            for column, cell, before in zip(columns, row, above, strict=True)
        ]
        yield from _row(source, columns, above, top, plans_in_doubt)


def _is_a_pair(row: Row) -> bool:
    """ "Fatura mínima | R$ 900" under a table of tiers has no use for that table's headings."""
    cells = [cell for cell in row if not cell.is_blank]
    return (
        len(cells) == 2
        and not cells[0].has_amount
        and bool(cells[0].tags & (ROLE_WORDS - {"overage"}))
        and cells[1].has_amount
    )


def _prices_something(columns: Sequence[Column]) -> bool:
    """Two columns with no word of price above them are a form: labels and what was filled in."""
    roles = {column.role for column in columns}
    named = any(
        column.plan or column.heading.tags & (PRICE_HEADING | {"included"})
        for column in columns
        if column.role == "value"
    )
    return "value" in roles and (named or bool(roles & {"range", "low", "high"}))


def _plain_row(source: Source, row: Row) -> Iterator[Sentence]:
    cells = (
        list({cell.text: cell for cell in row if cell.text}.values())
        if _is_a_title(row)
        else [cell for cell in row if cell.text]
    )
    if len(cells) == 1:
        yield from sentences_in(source, cells[0].start, cells[0].end)
        return
    words = [
        word
        for index, cell in enumerate(cells)
        for word in (_mark("comma" if index > 1 else "colon", cell), *cell.words)
    ]
    if len(words) > len(cells):
        yield Sentence(source, cells[0].start, cells[-1].end, words[1:], paragraph=cells[0].start)


def _mark(tag: str, beside: Cell) -> Token:
    return Token(tag, beside.start, beside.start, beside.text)


def _row(source: Source, columns: Sequence[Column], row: Row, top: int, plans_in_doubt: bool) -> Iterator[Sentence]:
    cells = list(zip(columns, row, strict=True))
    item = next((cell for column, cell in cells if column.role == "item"), BLANK)
    named = next((cell for column, cell in cells if column.role == "plan" and cell.text), None)
    notes = [(column, cell) for column, cell in cells if column.role == "note" and not cell.is_blank]
    values = [index for index, (column, cell) in enumerate(cells) if column.role == "value" and not cell.is_blank]
    name = _item_name(source, item)

    def sentence(words: list[Token], cell: Cell, plan: Cell | None) -> Sentence:
        return Sentence(source, cell.start, cell.end, words, top, top, plan and plan_name(plan), name, in_table=True)

    joined = [
        word for column, cell in notes if "aside" not in column.heading.tags for word in _note(column.heading, cell)
    ]
    for index in values:
        column, cell = cells[index]
        words = _price_words(item, _range_words(cells[:index]), column.heading, cell)
        doubt = [_mark("alarm", column.plan)] if column.plan and plans_in_doubt else []
        yield sentence(words + joined * ("included" not in column.heading.tags) + doubt, cell, column.plan or named)
    if not values and (words := [*item.words, *_range_words(cells), *joined]):
        yield sentence(words, next((cell for cell in row if cell.text), item), named)


def _item_name(source: Source, item: Cell) -> str:
    """The cell's own words for the thing priced, less those for the kind of price: "Consulta" of "Consulta extra"."""
    words = list(dropwhile(lambda word: word.tag not in _NOUN_TAGS, item.words))
    words = list(
        takewhile(lambda word: word.tag in (*_NOUN_TAGS, "of", "and", "dash", "the", "to", "in", "for"), words)
    )
    nouns = [word for word in words if word.tag in _NOUN_TAGS]
    return source.page.text[nouns[0].start : nouns[-1].end] if nouns and "invoice" not in item.tags else ""


def _note(heading: Cell, cell: Cell) -> list[Token]:
    """Under "Unidade", a bare noun is what the price is for."""
    is_a_unit = (
        heading.key.startswith(("unid", "unit", "metric", "un."))
        and cell.words
        and cell.words[0].tag in (*_NOUN_TAGS, "time")
    )
    return [_mark("comma", cell), *[_mark("per", cell)] * bool(is_a_unit), *cell.words]


def _range_words(cells: Sequence[tuple[Column, Cell]]) -> list[Token]:
    """The range in the nearest columns on the left, followed by what their heading says is counted."""
    found: dict[str, tuple[Cell, Cell]] = {}
    for column, cell in cells:
        if column.role in ("range", "low", "high"):
            found = found if column.role == "high" and "high" not in found else {}
            found[column.role] = column.heading, cell
    if not found:
        return []
    if "range" in found:
        heading, cell = found["range"]
        return [*cell.words, *_counted(heading, bool(tags_of(cell.words) & set(_NOUN_TAGS)))] if cell.words else []
    (low_heading, low), (high_heading, high) = (found.get(side, (BLANK, BLANK)) for side in ("low", "high"))
    is_open = high.is_blank or _NO_BOUND.fullmatch(re.sub(r"^r\$ ?|(?<=\d)[.,]", "", high.key))
    opens = _mark("above" if "above" in tags_of(low_heading.words) else "from", low)
    words = [opens, *low.words] * bool(low.words) + [_mark("upto", high), *high.words] * (not is_open)
    counted = next(
        filter(None, (_counted(heading, False, only_nouns=True) for heading in (low_heading, high_heading))), []
    )
    return [*words, *counted] if words else [replace(_mark("overage", high), note="then")]


def _counted(heading: Cell, has_noun: bool, only_nouns: bool = False) -> list[Token]:
    words = [
        word
        for word in heading.words
        if not (LOW.search(word.text.lower()) or HIGH.search(word.text.lower())) or not only_nouns
    ]
    first = next((index for index, word in enumerate(words) if word.tag in _NOUN_TAGS), len(words))
    nouns = [word for word in words[first:] if word.tag in _NOUN_TAGS][:3]
    rest = [word for word in words if word.tag in ("period", "time", "in", "per", "overage")]
    return [*nouns * (not has_noun), *(rest if tags_of(rest) & {"period", "time", "overage"} else [])]


def _price_words(item: Cell, span: list[Token], heading: Cell, cell: Cell) -> list[Token]:
    colon = _mark("colon", cell)
    if cell.tags & {"free"} and span and not cell.has_amount:
        return [*span, colon, *cell.words]
    titles = [word for word in heading.words if word.tag not in ("comma", "sign") and word.text != "%"]
    label = [word for word in item.words if word.tag not in ("comma", "sign")]
    if item.tags & {"fee", "setup", "included", "minimum", "cap"} and not item.tags & {"apiece", "overage"}:
        titles = [word for word in titles if word.tag != "each"]  # "Mensalidade" under "Valor unitário"
    value = cell.words
    is_a_count = "included" in heading.tags | item.tags and "overage" not in heading.tags | item.tags
    if is_a_count and value and value[0].tag in ("number", "upto"):
        nouns = [word for word in titles if word.tag in _NOUN_TAGS] * (len(value) == 1)
        return [*(word for word in label + titles if word.tag not in _NOUN_TAGS), colon, *value, *nouns]
    if [word.tag for word in value] == ["number"] and (span or (heading.tags | item.tags) & PRICE_HEADING):
        value = [replace(value[0], tag="percent" if "%" in heading.text else "money")]
    return [*label, colon, *span, _mark("comma", cell), *titles, colon, *value]
