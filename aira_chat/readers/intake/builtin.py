"""The readers that need no model, behind the `Reader` protocol. Each is imported when first needed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from aira_chat.documents.document import Document
from aira_chat.messages import listed
from aira_chat.schemas.drafts import CustomerDraft, PlanDraft
from aira_chat.schemas.evidence import Finding


@dataclass(frozen=True)
class BuiltinReader:
    own_cnpj: Collection[str] = ()

    def customers(self, document: Document) -> list[CustomerDraft]:
        from aira_chat.readers.customer_list import read_customer_list
        from aira_chat.readers.parties import read_customer

        return read_customer_list(document) or [read_customer(document, self.own_cnpj)]

    def plans(self, document: Document, hints: Mapping[str, str]) -> list[PlanDraft]:
        if exact := exact_plans(document, hints):
            return exact
        from aira_chat.readers.prices import read_prices

        return read_prices(document, hints)


def exact_plans(document: Document, hints: Mapping[str, str]) -> list[PlanDraft]:
    """Plans that code alone can settle: a workbook's formulas, a pasted formula or a saved plan."""
    from aira_chat.readers.workbook import read_workbook

    by_file = {part.name or "": read_workbook(part, hints) for part in document.walk()}
    if drafts := [draft for own in by_file.values() for draft in own]:
        if others := [name for name, own in list(by_file.items())[1:] if not own]:
            drafts[0].findings.append(Finding.of("warning", "prices.other_files", files=listed(others)))
        return drafts
    if document.workbook:
        return []
    from aira_chat.readers.formula import read_formula
    from aira_chat.readers.saved_plan import read_saved_plans

    if saved := read_saved_plans(document):
        return saved
    return [draft] if (draft := read_formula(document, hints)) else []
