"""What each column of a price table holds, from its heading and its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from aira_chat.readers.prices.grid import BLANK, Cell, Row
from aira_chat.readers.prices.tokens import tagset

Role = Literal["low", "high", "range", "plan", "value", "item", "note", "skip"]

PRICE_HEADING = tagset("pay sign fee setup apiece each overage minimum cap currency pack money")
ROLE_WORDS = tagset("fee setup included overage minimum cap discount")
_LOW = re.compile(
    r"^(?:de|from|desde|acima de|above|over)\b(?: \(.*)?$|\(de\)| de$|\b(?:a partir de|inicio|inicial|inferior)\b"
)
_HIGH = re.compile(r"^(?:a|to)(?: \(.*)?$|\b(?:ate|up to|fim|final|superior|limite)\b")
_NAMES_A_PARTY = re.compile(r"\b(?:cliente|empresa|razao social|cnpj|customer|company|client)\b")
_NUMBERS_THE_ROWS = re.compile(r"#|n[o°]\.?|item|faixa|nivel|tier|cod(?:igo|\.)?|id|sku")
_ROW_MARK = re.compile(r"(?:faixa |tier |nivel )?(?:[a-h]|[ivx]{1,4}|\d\d?[ao°])|(?:faixa|tier|nivel) \d\d?")
_PLAN_NAMES = re.compile(
    r"\b(?:planos?|plans?|basi(?:co|c)|essen[ct]ial|start(?:er)?|light|lite|standard|padrao|pro|plus|prof[ei]ssional"
    r"|premium|avancado|business|empresarial|corporativo|enterprise|bronze|prata|ouro|silver|gold|master)\b"
)


@dataclass(eq=False)
class Column:
    """`plan` is the name above the column, when plans stand side by side."""

    heading: Cell
    role: Role
    plan: Cell | None = None


def columns_of(headings: Sequence[Row], body: Sequence[Row]) -> list[Column]:
    """With two rows of headings, the upper one names the plans, and a merged cell's name holds until the next."""
    columns: list[Column] = []
    above = BLANK
    for index, lower in enumerate(headings[-1]):
        upper = headings[-2][index] if len(headings) > 1 else BLANK
        above = upper if upper.text else above
        heading = lower if lower.text else upper
        cells = [row[index] for row in body if not row[index].is_blank]
        role = _role(heading, cells, taken={column.role for column in columns})
        columns.append(Column(heading, role, above if above.text and above.key != heading.key else None))
    _name_the_plans(columns)
    return columns


def _role(heading: Cell, cells: list[Cell], taken: set[Role]) -> Role:
    numbers = [cell.words[0].value for cell in cells if cell.shape == ["number"]]
    in_order = numbers == list(range(1, len(cells) + 1)) or all(_ROW_MARK.fullmatch(cell.key) for cell in cells)
    is_numbering = in_order and _NUMBERS_THE_ROWS.fullmatch(heading.key)
    if (
        not cells
        or is_numbering
        or (_NAMES_A_PARTY.search(heading.key) and not any(c.tags & {"money", "range"} for c in cells))
    ):
        return "skip"
    if heading.shape == ["plan"]:
        return "plan"
    if bound := _bound(heading, cells):
        return bound
    if 2 * sum(map(_is_a_range, cells)) >= len(cells) and "included" not in heading.tags:
        return "range"
    has_amounts = any(cell.has_amount and "quantity" not in cell.tags for cell in cells)
    if (has_amounts and "aside" not in heading.tags) or heading.tags & ROLE_WORDS:
        return "value"
    if "item" not in taken and heading.key in ("item", "servico", "produto", "service", "product"):
        return "item"
    return "note" if taken & {"item", "range", "low", "high", "value"} else "item"


def _bound(heading: Cell, cells: list[Cell]) -> Role | None:
    """A column of first or last units. "Mínimo" and "máximo" head one only above counts that rise."""
    amounts = [cell.words[0] for cell in cells if cell.shape in (["number"], ["money"])]
    if len(amounts) < max(len(cells) - 1, 1) or heading.tags & (
        PRICE_HEADING - {"minimum", "cap", "sign"} | {"included"}
    ):
        return None
    values = [amount.value or 0 for amount in amounts]
    counts_up = all(amount.tag == "number" for amount in amounts) and values == sorted(set(values))
    counts_up = counts_up and not heading.tags & {"sign", "invoice", "period"}
    if _LOW.search(heading.key) or ("minimum" in heading.tags and counts_up and values[0] <= 1):
        return "low"
    return "high" if _HIGH.search(heading.key) or ("cap" in heading.tags and counts_up) else None


def _is_a_range(cell: Cell) -> bool:
    """A range and no price. One of money has no percentage beside it yet, so its tokens are still loose."""
    if "money" in cell.shape:
        has_two_ends = cell.shape.count("money") == 2 and len(cell.shape) <= 4
        return has_two_ends or cell.shape[0] in ("upto", "above", "from", "under")
    return "range" in cell.tags and not cell.tags & {"money", "percent"}


def _name_the_plans(columns: list[Column]) -> None:
    """With no row of names above, two or more columns of prices under a bare name each are plans."""
    values = [column for column in columns if column.role == "value"]
    if len({column.plan.key for column in values if column.plan}) > 1:
        return
    for column in columns:
        column.plan = None
    named = [column for column in values if _is_a_name(column.heading)]
    for column in named if len(named) > 1 else []:
        column.plan, column.heading = column.heading, BLANK


def _is_a_name(heading: Cell) -> bool:
    if not heading.words or heading.tags & (ROLE_WORDS | {"count", "invoice", "period", "apiece"}):
        return False
    return looks_like_a_plan(heading) or set(heading.shape) <= {"word", "unit", "of"}


def looks_like_a_plan(name: Cell) -> bool:
    return bool(_PLAN_NAMES.search(name.key))


def plan_name(cell: Cell) -> str:
    return re.sub(r"(?i)^(?:pre[cç]o|valor|price)\s+(?=\S)|plano?\s+(?=\S)|\*", "", cell.text).strip() or cell.text
