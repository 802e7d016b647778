"""A workbook that `documents.export` wrote. Its names say where things are; its formulas are compiled like any other."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from pydantic import ValidationError

from aira_chat.pricing.compiler import HasGaps, Usage, compile_cell
from aira_chat.pricing.formula.book import Book
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.syntax import Name
from aira_chat.pricing.formula.values import Address, Range
from aira_chat.readers.sheets.drafting import proved_draft
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.workbook import PLAN_MARK

_TERMS = ("name", "currency", "interval", "setup_fee")


def read_exported(book: Book, hints: Mapping[str, str], cite: Callable[[Address], Evidence]) -> PlanDraft | None:
    """None for any other workbook, and for one that was edited past what its names describe."""
    marked = [name for scope, name in book.names if scope is None and name.startswith(PLAN_MARK)]
    places = {name.removeprefix(PLAN_MARK): Evaluator(book).evaluate(Name(None, name)) for name in marked}
    if not all(isinstance(places.get(key), Range) for key in (*_TERMS, "total", *places)):
        return None
    rows = [[cell, *map(book.stored, (name, *rest))] for name, cell, *rest in _rows(book, places.get("usage"))]
    if not all(
        len(row) == 5 and isinstance(row[1], str) and isinstance(row[4], Fraction) and row[4] > 0 for row in rows
    ):
        return None
    total, terms = places["total"].corner, {key: book.stored(places[key].corner) for key in _TERMS}
    try:
        compiled = compile_cell(book, total, [Usage(cell, name, step) for cell, name, _, _, step in rows])
        counting = {name: {"meter": meter, "aggregation": aggregation} for _, name, meter, aggregation, _ in rows}
        charges = [charge.model_dump() | counting[charge.metric] for charge in compiled.plan.charges]
        draft = proved_draft(compiled, hints, cite(total), **terms, charges=charges)
    except (HasGaps, ValidationError):
        return None
    draft.evidence |= {key: cite(places[key].corner) for key in _TERMS}
    return draft


def _rows(book: Book, table: Range | None) -> list[list[Address]]:
    return book.rows(table) if table and table.shape[1] > 1 else []
