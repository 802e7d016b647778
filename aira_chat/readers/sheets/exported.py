"""An exported plan. Its defined names say where things are, and its formulas are compiled like any others."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from pydantic import ValidationError

from aira_chat.pricing.compiler import HasGaps, Usage, compile_cell
from aira_chat.pricing.formula.book import Book
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.syntax import Name
from aira_chat.pricing.formula.values import Address, Range, to_text
from aira_chat.readers.sheets.drafting import proved_draft
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.workbook import PLAN_MARK

_TERMS = ("name", "currency", "interval", "setup_fee")
_COLUMNS = 5  # of the usage table: metric, quantity, meter, aggregation and step


def read_exported(book: Book, hints: Mapping[str, str], cite: Callable[[Address], Evidence]) -> PlanDraft | None:
    """None for any other workbook, and for one that was edited past what its names describe."""
    marked = [name for scope, name in book.names if scope is None and name.startswith(PLAN_MARK)]
    places = {name.removeprefix(PLAN_MARK): Evaluator(book).evaluate(Name(None, name)) for name in marked}
    if not all(isinstance(places.get(key), Range) for key in (*_TERMS, "total", *places)):
        return None
    table = [row for row in (book.rows(places["usage"]) if "usage" in places else []) if len(row) == _COLUMNS]
    usages = [Usage(cell, to_text(book.stored(name)), book.stored(step)) for name, cell, _, _, step in table]
    if not all(isinstance(usage.step, Fraction) and usage.step > 0 for usage in usages):
        return None
    counting = {
        usage.metric: {"meter": book.stored(meter), "aggregation": book.stored(aggregation)}
        for usage, (_, _, meter, aggregation, _) in zip(usages, table, strict=True)
    }
    total, terms = places["total"].corner, {key: book.stored(places[key].corner) for key in _TERMS}
    try:
        compiled = compile_cell(book, total, usages)
        charges = [charge.model_dump() | counting[charge.metric] for charge in compiled.plan.charges]
        draft = proved_draft(compiled, hints, cite(total), **terms, charges=charges)
    except (HasGaps, ValidationError):
        return None
    draft.evidence |= {key: cite(places[key].corner) for key in _TERMS}
    return draft
