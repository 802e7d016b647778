"""What each column of a price table holds, from its heading and its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from aira_chat.readers.prices.grid import BLANK, Cell, Row

Role = Literal["low", "high", "range", "plan", "value", "item", "note", "skip"]

LOW = re.compile(
    r"^(?:de|from|desde|min\.?|acima de|above|over)(?: \(.*)?$|\b(?:a partir de|inicio|inicial|minim[ao]|inferior|minimum|start)\b|\(de\)| de$"
)
HIGH = re.compile(r"^(?:a|to|max\.?)(?: \(.*)?$|\b(?:ate|up to|fim|final|maxim[ao]|superior|limite|maximum|end)\b")
PRICE_HEADING = {
    "pay",
    "sign",
    "fee",
    "setup",
    "apiece",
    "each",
    "overage",
    "minimum",
    "cap",
    "currency",
    "pack",
    "money",
}
ROLE_WORDS = {"fee", "setup", "included", "overage", "minimum", "cap", "discount"}
_NAMES_A_PARTY = re.compile(r"\b(?:cliente|empresa|razao social|cnpj|customer|company|client)\b")
_NUMBERS_THE_ROWS = re.compile(r"#|n[o°]\.?|item|faixa|nivel|tier|cod(?:igo|\.)?|id|sku")
_PLAN_NAMES = re.compile(
    r"\b(?:planos?|plans?|basi(?:co|c)|essen[ct]ial|start(?:er)?|light|lite|standard|padrao|pro|plus|profes+ional|profissional"
    r"|premium|avancado|business|empresarial|corporativo|enterprise|bronze|prata|ouro|silver|gold|master)\b"
)


@dataclass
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
    counts = [cell for cell in cells if [word.tag for word in cell.words] == ["number"]]
    is_numbering = [cell.words[0].value for cell in counts] == list(range(1, len(cells) + 1))
    if not cells or _NAMES_A_PARTY.search(heading.key) or (is_numbering and _NUMBERS_THE_ROWS.fullmatch(heading.key)):
        return "skip"
    if heading.words and heading.words[0].tag == "plan" and len(heading.words) == 1:
        return "plan"
    sums = [cell for cell in cells if [word.tag for word in cell.words] in (["number"], ["money"])]
    is_bare = len(heading.key.split()) <= 3 and heading.key.split()[:1] in (
        ["de"],
        ["ate"],
        ["a"],
        ["acima"],
        ["from"],
        ["to"],
        ["up"],
    )
    may_bound = is_bare or not heading.tags & (PRICE_HEADING - {"minimum", "cap"} | {"included", "period"})
    if (
        may_bound
        and len(sums if is_bare else counts) >= max(len(cells) - 1, 1)
        and not (
            heading.tags & {"minimum", "cap"}
            and "item" in taken
            and not is_bare
            and "low" not in taken
            and not LOW.search(heading.key)
        )
    ):
        if LOW.search(heading.key):
            return "low"
        if HIGH.search(heading.key):
            return "high"
    ranges = [cell for cell in cells if _is_a_range(cell)]
    if 2 * len(ranges) >= len(cells) and not heading.tags & {"included.noun", "included.verb"}:
        return "range"
    if any(cell.has_amount and "quantity" not in cell.tags for cell in cells) and "aside" not in heading.tags:
        return "value"
    if heading.tags & ROLE_WORDS:
        return "value"
    return "note" if taken & {"item", "range", "low", "high", "value"} else "item"


def _is_a_range(cell: Cell) -> bool:
    """A range and no price. One of money has no percentage beside it yet, so its tokens are still loose."""
    tags = [word.tag for word in cell.words]
    of_money = "money" in tags and (
        tags[0] in ("upto", "above", "from", "under") or (tags.count("money") == 2 and len(tags) <= 4)
    )
    return of_money or ("range" in cell.tags and not cell.tags & {"money", "percent"})


def _name_the_plans(columns: list[Column]) -> None:
    values = [column for column in columns if column.role == "value"]
    if len({column.plan.key for column in values if column.plan}) > 1:
        return
    is_named = [
        column
        for column in values
        if column.heading.words and not column.heading.tags & (ROLE_WORDS | {"count", "invoice"})
    ]
    is_named = [column for column in is_named if _has_own_name(column.heading)]
    for column in columns:
        column.plan = column.heading if len(is_named) > 1 and any(column is named for named in is_named) else None
    for column in is_named if len(is_named) > 1 else []:
        column.heading = BLANK


def _has_own_name(heading: Cell) -> bool:
    return bool(_PLAN_NAMES.search(heading.key)) or all(word.tag in ("word", "unit", "of") for word in heading.words)


def looks_like_a_plan(name: Cell) -> bool:
    return bool(_PLAN_NAMES.search(name.key))


def plan_name(cell: Cell) -> str:
    return re.sub(r"(?i)^(?:pre[cç]o|valor|price)\s+(?=\S)|plano?\s+(?=\S)|\*", "", cell.text).strip() or cell.text
