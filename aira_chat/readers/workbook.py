"""A workbook's formulas to a plan that is proved to bill the same."""

from collections.abc import Mapping
from fractions import Fraction

from aira_chat.documents.document import Document
from aira_chat.language.words import fold
from aira_chat.pricing.compiler import HasGaps
from aira_chat.pricing.findings import Inspector
from aira_chat.pricing.formula.book import Book
from aira_chat.pricing.formula.values import Address, Error, number_in, to_text
from aira_chat.readers.sheets.candidates import sample
from aira_chat.readers.sheets.context import cell_named, picks
from aira_chat.readers.sheets.drafting import Doubt, gap_question, refusing
from aira_chat.readers.sheets.exported import read_exported
from aira_chat.readers.sheets.hints import read_hints
from aira_chat.readers.sheets.model import ModelFinder
from aira_chat.readers.sheets.report import Report
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.evidence import Evidence

__all__ = ["read_hints", "read_workbook"]


def read_workbook(document: Document, hints: Mapping[str, str]) -> list[PlanDraft]:
    """No draft when no formula prices anything. Raises `Unsupported`, naming the cell, when no plan bills that way."""
    workbook = document.workbook
    if not workbook or not any(cell.formula for sheet in workbook.sheets for cell in sheet.cells.values()):
        return []
    book = Book(workbook)

    def cite(at: Address) -> Evidence:
        quote = book.cell(at).formula or to_text(book.stored(at))
        return Evidence(file=document.name, file_id=document.id, cell=book.full_place(at), quote=quote)

    with refusing(document.name or "", lambda at: f"{document.name}, {book.place(at)}"):
        if exported := read_exported(book, hints, cite):
            return [exported]
        finder = ModelFinder(book, hints, cite)
        try:
            return [_draft(finder, groups)] if (groups := finder.candidates()) else []
        except Doubt as doubt:
            return [PlanDraft(hints=dict(hints), questions=[doubt.question], findings=doubt.findings)]


def _draft(finder: ModelFinder, groups: list[list[Address]]) -> PlanDraft:
    total = groups[0][0]
    setup_fee = _take_hinted_values(finder, total)
    try:
        model = finder.find(groups)
    except HasGaps as error:
        findings = Inspector(finder.book, total, finder.cite, "BRL").gaps(error.gaps[:4])
        raise Doubt(gap_question(error.gaps, finder.cite(total), finder.described(total)), findings) from None
    return Report(finder, model, setup_fee).draft()


def _take_hinted_values(finder: ModelFinder, total: Address) -> tuple[Address, Fraction] | None:
    """Types the operator's choices into the sheet. A setup fee that is due only once is taken out, and returned."""
    book, sheets = finder.book, [total.sheet, *range(len(finder.book.sheets))]
    for hint, text in finder.hints.items():
        if hint.startswith("value_") and (at := cell_named(finder.graph, hint.removeprefix("value_"), sheets)):
            book.type_in(at, text if isinstance(amount := number_in(text.upper()), Error) else amount)
    if plan := fold(finder.hints.get("plan", "")):
        for at, others in picks(finder.graph, finder.labels, finder.graph.behind([total])):
            for entry in (entry for entry in others if fold(entry) == plan):
                book.type_in(at, entry)
    if (at := cell_named(finder.graph, finder.hints.get("setup", ""), sheets)) is None:
        return None
    fee = sample(book, at) or Fraction(0)
    book.type_in(at, Fraction(0))
    return at, fee
