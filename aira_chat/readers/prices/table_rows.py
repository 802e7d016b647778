"""One row of a price table to sentences, one for each price, in the words of the row and of the headings.

"51 a 200 | R$ 32,00" under "Veículos | Preço por veículo" becomes "51 a 200 veículos, preço por veículo: R$ 32,00".
So tables meet the same grammar as prose, and the same rule that nothing is left unread.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import dropwhile, takewhile

from aira_chat.readers.prices.columns import PRICE_HEADING, ROLE_WORDS, Column, plan_name
from aira_chat.readers.prices.grid import BLANK, Cell, Row
from aira_chat.readers.prices.sentences import Sentence, Source
from aira_chat.readers.prices.tokens import Token, tags_of

_NO_BOUND = re.compile(
    r"9{6,}|acima|(?:ou )?mais|em diante|ilimitado|sem limite|infinito|∞|\+|\.\.\.|above|unlimited|and up|or more"
)
_NOUNS = ("word", "unit", "product")
_IN_A_NAME = (*_NOUNS, "of", "and", "dash", "the", "to", "in", "for")
_OF_A_BOUND = ("inicial", "final", "inferior", "superior", "fim")


def row_sentences(source: Source, columns: Sequence[Column], row: Row, top: int) -> Iterator[Sentence]:
    """`top` is where the table's headings start."""
    cells = list(zip(columns, row, strict=True))
    filled = [(column, cell) for column, cell in cells if not cell.is_blank]
    item = next((cell for column, cell in filled if column.role == "item"), BLANK)
    row_plan = next((cell for column, cell in filled if column.role == "plan"), None)
    notes = [word for column, cell in filled if column.role == "note" for word in _note(column.heading, cell)]
    values = [at for at, (column, cell) in enumerate(cells) if column.role == "value" and not cell.is_blank]
    has_several_ranges = any(sum(column.role == role for column in columns) > 1 for role in ("range", "low", "high"))
    if row_plan and row_plan.key in ("total", "totais", "soma"):
        return

    def sentence(words: list[Token], cell: Cell, plan: Cell | None) -> Sentence:
        name = plan_name(plan) if plan else None
        return Sentence(source, cell.start, cell.end, words, top, top, name, _item_name(source, item), in_table=True)

    for at in values:
        column, cell = cells[at]
        if "count" in column.heading.tags and cell.key == "1" and item.tags & {"fee", "setup"} and len(values) > 1:
            continue  # an order form's quantity
        words = _price_words(item, _range_words(cells[:at] if has_several_ranges else cells), column.heading, cell)
        yield sentence(words if "included" in column.heading.tags else words + notes, cell, column.plan or row_plan)
    for column, cell in cells:
        # A dash says that a plan has no fee; an empty cell may be one that nobody filled in.
        plan, title = column.plan or row_plan, item if column.plan else column.heading
        if (
            plan
            and column.role == "value"
            and cell.key in ("", "n/a")
            and "fee" in title.tags
            and not _range_words(cells)
        ):
            yield sentence(title.words, title, plan)
    if not values and (words := [*item.words, *_range_words(cells), *notes]):
        yield sentence(words, next(cell for cell in row if cell.text), row_plan)


def _item_name(source: Source, item: Cell) -> str:
    """The cell's own words for the thing priced, less those for the kind of price: "Consulta" of "Consulta extra"."""
    words = takewhile(lambda word: word.tag in _IN_A_NAME, dropwhile(lambda word: word.tag not in _NOUNS, item.words))
    nouns = [word for word in words if word.tag in _NOUNS]
    return source.page.text[nouns[0].start : nouns[-1].end] if nouns and "invoice" not in item.tags else ""


def _note(heading: Cell, cell: Cell) -> list[Token]:
    """Under "Unidade", a bare noun is what the price is for. A column on due dates or the like adds nothing."""
    if "aside" in heading.tags:
        return []
    is_a_unit = heading.key.startswith(("unid", "unit", "metric", "un.")) and tags_of(cell.words[:1]) & {
        *_NOUNS,
        "time",
    }
    return [cell.mark("comma"), *([cell.mark("per")] if is_a_unit else []), *cell.words]


def _range_words(cells: Sequence[tuple[Column, Cell]]) -> list[Token]:
    """The range in the last columns of bounds, followed by what their heading says is counted."""
    found: dict[str, tuple[Cell, Cell]] = {}
    for column, cell in cells:
        if column.role in ("range", "low", "high"):
            found = ({} if column.role in found else found) | {column.role: (column.heading, cell)}
    if "range" in found:
        heading, cell = found["range"]
        return [*cell.words, *([] if tags_of(cell.words) & {*_NOUNS} or not cell.words else _counted(heading))]
    if not found:
        return []
    (low_heading, low), (high_heading, high) = (found.get(side, (BLANK, BLANK)) for side in ("low", "high"))
    words = [low.mark("above" if "above" in low_heading.shape else "from"), *low.words] if low.words else []
    if not (high.is_blank or _NO_BOUND.fullmatch(re.sub(r"^r\$ ?|(?<=\d)[.,]", "", high.key))):
        words += [high.mark("upto"), *high.words]
    if not words:
        return [replace(high.mark("overage"), note="then")]
    return words + (_counted(low_heading) or _counted(high_heading))


def _counted(heading: Cell) -> list[Token]:
    return [word for word in heading.words if word.tag in _NOUNS and word.text.lower() not in _OF_A_BOUND][:3]


def _price_words(item: Cell, span: list[Token], heading: Cell, cell: Cell) -> list[Token]:
    colon, value, tags = cell.mark("colon"), cell.words, heading.tags | item.tags
    if span and "free" in cell.tags and not cell.has_amount:
        return [*span, colon, *value]
    titles = [word for word in heading.words if word.tag not in ("comma", "sign") and word.text != "%"]
    label = [word for word in item.words if word.tag not in ("comma", "sign")]
    if item.tags & {"fee", "setup", "included", "minimum", "cap"} and not item.tags & {"apiece", "overage"}:
        titles = [word for word in titles if word.tag != "each"]  # "Mensalidade" under "Valor unitário"
    if "included" in tags and "overage" not in tags and cell.shape[:1] in (["number"], ["upto"]):
        nouns = [word for word in titles if word.tag in _NOUNS and len(value) == 1]
        return [*(word for word in label + titles if word.tag not in _NOUNS), colon, *value, *nouns]
    if cell.shape == ["number"] and (span or tags & PRICE_HEADING):
        value = [replace(value[0], tag="percent" if "%" in heading.text else "money")]
        # As a unit price, a bare "1.125" is as likely to have three decimal places as to be over a thousand.
        amount = value[0].value or 0
        if re.fullmatch(r"[1-9][.,]\d{3}", cell.text) and amount >= 1000 and not tags & (ROLE_WORDS - {"overage"}):
            value = [replace(value[0], rival=Decimal(amount) / 1000)]
    return [*label, colon, *span, cell.mark("comma"), *titles, colon, *value]
