"""The results of formulas that were saved with none, as a spreadsheet would show them on opening."""

from collections.abc import Iterator
from contextlib import suppress

from aira_chat import limits
from aira_chat.pricing.budget import OutOfSteps, limited
from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.values import NOT_FOUND, Address, Error, Joined, Scalar
from aira_chat.schemas.workbook import Value, Workbook


def results_of(workbook: Workbook, *, redo_all: bool) -> Iterator[tuple[Address, Value]]:
    """A formula that cannot be worked out shows an error."""
    book = Book(workbook)
    unsaved = [at for at, cell in book.cells() if cell.formula and (redo_all or cell.value is None)]
    results: dict[Address, Scalar] = dict.fromkeys(unsaved, NOT_FOUND)
    evaluator = Evaluator(book)
    with limited(limits.FORMULA_STEPS // 5), suppress(OutOfSteps):
        for at in unsaved:
            with suppress(Refusal):
                results[at] = evaluator.result(at)
    return ((at, _shown(value)) for at, value in results.items())


def _shown(value: Scalar) -> Value:
    if isinstance(value, Joined):
        return f"{value.prefix}{_shown(value.number)}"
    return value.code if isinstance(value, Error) else value
