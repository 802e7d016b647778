"""What a sheet says around its formulas: the plan's name, currency and period, a setup fee, and choices made."""

import re
from collections.abc import Iterator
from fractions import Fraction

from aira_chat.language.amounts import find_amounts
from aira_chat.pricing.budget import spend
from aira_chat.pricing.formula.book import Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.syntax import Call, Chain, Constant, walk
from aira_chat.pricing.formula.values import Address, Range, to_text
from aira_chat.readers.sheets.graph import Graph
from aira_chat.readers.sheets.labels import Labels
from aira_chat.readers.sheets.words import currency_in, period_in, speaks_of, tags
from aira_chat.schemas.workbook import position_of

_TITLE_ROWS = 4
_MOST_CHOICES = 30
_PLAN_NAME = re.compile(r"\b(?i:plano|plan):? +[\"“]?([A-ZÀ-Ý][\w+]*(?: [A-ZÀ-Ý0-9][\w+]*){0,3})")


def title_name(labels: Labels, total: Address) -> tuple[str, Address] | None:
    """The name in a title such as "Proposta comercial - plano Corporativo"."""
    cells = labels.book.sheets[total.sheet].cells
    for row, column in sorted(position for position in cells if position[0] <= _TITLE_ROWS):
        at = Address(total.sheet, row, column)
        if (row, column + 1) not in cells and (match := _PLAN_NAME.search(labels.text(at)[:200])):
            return match[1], at
    return None


def currency_of(labels: Labels, cells: list[Address]) -> str | None:
    """The first currency that a format or a label shows; `cells` starts with the total."""
    for at in cells:
        label = labels[at]
        if found := currency_in(f"{labels.book.cell(at).number_format} {label.text} {label.unit}"):
            return found
    return None


def interval_of(labels: Labels, total: Address) -> str | None:
    return period_in(labels[total].text) or period_in(labels[total].row)


def setup_fees(graph: Graph, labels: Labels) -> list[tuple[Address, Fraction | None]]:
    """Each amount labelled as a setup fee. None stands for one that is written in words or depends on other cells."""
    found: dict[Address, Fraction | None] = {}
    for at, cell in graph.book.cells():
        if not (isinstance(cell.value, str) and speaks_of("setup", cell.value)):
            continue
        spend(20)
        if tags(labels.text(at)) & {"setup", "total"} != {"setup"}:
            continue
        beside = [at._replace(column=at.column + step) for step in range(1, 6)]
        amounts = [each for each in beside if labels.row_name(each) == at and _holds_number(graph, each)]
        amounts = amounts or [below for below in [at._replace(row=at.row + 1)] if _holds_number(graph, below)]
        if amounts:
            value = graph.book.stored(amounts[-1])
            found[amounts[-1]] = value if len(amounts) == 1 and not graph.book.cell(amounts[0]).formula else None
        elif any(written.currency for each in (at, beside[0]) for written in find_amounts(labels.text(each)[:200])):
            found[at] = None
    return [(at, value) for at, value in found.items() if value != 0]


def _holds_number(graph: Graph, at: Address) -> bool:
    return bool(graph.book.cell(at).formula) or isinstance(graph.book.cell(at).value, Fraction)


def picks(graph: Graph, labels: Labels, cells: list[Address]) -> Iterator[tuple[Address, list[str]]]:
    """Each typed choice that the total rests on, with what else could be chosen."""
    formulas = [at for at in cells if graph.reads.get(at)]
    for at in cells:
        cell = graph.book.cell(at)
        if at not in graph.inputs or cell.formula or cell.value is None:
            continue
        if isinstance(cell.value, Fraction) and "pick" not in labels[at].tags:
            continue
        if not isinstance(cell.value, str | bool | Fraction):
            continue
        entries = [to_text(entry) for entry in _entries(graph, labels, at, formulas) if entry is not None]
        if entries or not isinstance(cell.value, str):
            yield (
                at,
                [e for e in dict.fromkeys(entries) if e.casefold() != to_text(cell.value).casefold()][:_MOST_CHOICES],
            )


def _entries(graph: Graph, labels: Labels, at: Address, formulas: list[Address]) -> list[object]:
    """From the cell's drop-down list, the table that it is looked up in, or the words that it is compared with."""
    calculator = Evaluator(graph.book)
    try:
        if source := labels.choices(at):
            calculator.at = at
            listed = calculator.array(calculator.evaluate(graph.book.tree(source, at)))
            return (
                [entry.strip() for entry in re.split("[,;]", source.strip('"'))]
                if source.startswith('"')
                else list(listed)
            )
        entries: list[object] = []
        for calculator.at in (each for each in formulas if Range(at.sheet, (*at[1:], *at[1:])) in graph.reads[each]):
            for node in walk(graph.tree(calculator.at)):
                parts = node.arguments if isinstance(node, Call) else node.operands if isinstance(node, Chain) else ()
                if len(parts) > 1 and graph.cell_of(parts[0], calculator.at) == at:
                    entries += _compared_with(calculator, node, parts)
    except Refusal:
        return []
    return entries


def _compared_with(calculator: Evaluator, node: object, parts: tuple) -> list[object]:  # type: ignore[type-arg]
    name = node.name if isinstance(node, Call) else "="
    if name in ("=", "SWITCH"):
        return [part.value for part in parts[1::2] if isinstance(part, Constant) and part.value != ""]
    if name not in ("VLOOKUP", "HLOOKUP", "XLOOKUP", "MATCH", "XMATCH"):
        return []
    rows = calculator.array(calculator.evaluate(parts[1])).rows
    return list(rows[0]) if name == "HLOOKUP" or len(rows) == 1 else [row[0] for row in rows]


def cell_named(graph: Graph, text: str, sheets: list[int]) -> Address | None:
    """The cell for "D10" or "Plano!D10". With no sheet given, the first of `sheets` that has it."""
    name, _, reference = text.strip().replace("$", "").rpartition("!")
    try:
        position = position_of(reference)
    except ValueError:
        return None
    named = graph.book.sheet_number(name.strip("'")) if name else None
    found = [Address(sheet, *position) for sheet in ([named] if named is not None else [] if name else sheets)]
    return max(found, key=lambda at: at in graph.inputs or at in graph.reads, default=None)
