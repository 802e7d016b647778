"""A formula pasted in a message, with the words around it."""

import re
from collections.abc import Mapping
from fractions import Fraction

from aira_chat.documents.document import Document
from aira_chat.errors import Unsupported
from aira_chat.messages import listed, say
from aira_chat.pricing.compiler import CENT, HasGaps, Usage
from aira_chat.pricing.findings import Inspector
from aira_chat.pricing.forms.terms import ONE
from aira_chat.pricing.formula.book import Book
from aira_chat.pricing.formula.values import Address
from aira_chat.readers.sheets.drafting import Doubt, compile_usage, gap_question, option, proved_draft, refusing
from aira_chat.readers.sheets.pasted import Pasted, formulas_in
from aira_chat.readers.sheets.remarks import Remarks, Variable
from aira_chat.readers.sheets.words import PARAMETER, SURE, currency_in, lean, period_in, tags
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.workbook import LAST_ROW, Cell, Sheet, Workbook, position_of, reference_of

_MOST_PAGES = 3  # a formula comes in a message, an e-mail or a note; in a long contract it is an adjustment clause


def read_formula(document: Document, hints: Mapping[str, str]) -> PlanDraft | None:
    """None when there is no formula. Raises `Unsupported` when no plan bills that way."""
    if len(document.pages) > _MOST_PAGES:
        return None
    with refusing(say("formula.pasted"), lambda _: say("formula.pasted")):
        for page in document.pages:
            try:
                if formulas := formulas_in(page.text):
                    cited = {each: document.evidence(page, each.start, each.end) for each in formulas}
                    return _Reading(page.text, cited, hints).draft()
            except Doubt as doubt:
                return PlanDraft(hints=dict(hints), questions=[doubt.question], findings=doubt.findings)
    return None


def _sounds_like_usage(variable: Variable) -> bool:
    found = tags(variable.words)
    is_price = variable.value is not None and variable.value.denominator > 1 and not found & {"measure", "money"}
    return lean(found) >= SURE and not is_price and ("currency" not in found or "money" in found)


class _Reading:
    """The formulas are laid out on a sheet. Those that name no cell, and bare names, go on its last row."""

    def __init__(self, text: str, cited: dict[Pasted, Evidence], hints: Mapping[str, str]) -> None:
        self.cited, self.hints = cited, hints
        self.formulas = self._needed(list(cited))
        self.evidence = cited[self.formulas[-1]]
        defined = {each.cell for each in self.formulas}
        names = [name for each in self.formulas for name in each.variables if name not in defined]
        self.remarks = Remarks(text, list(cited), list(dict.fromkeys(names)), hints)
        self.sheet, self.names = Sheet(""), dict[str, str]()

    def _needed(self, formulas: list[Pasted]) -> list[Pasted]:
        """The formulas that others read, and last the total."""
        read = {name for each in formulas for name in each.variables}
        ends = list({each.text: each for each in formulas if each.cell not in read}.values()) or formulas[-1:]
        chosen = [
            each for number, each in enumerate(ends, 1) if len(ends) == 1 or self.hints.get("formula") == str(number)
        ]
        if not chosen:
            options = [option(each.text[:80], "formula", str(number)) for number, each in enumerate(ends[:8], 1)]
            raise Doubt(Question.of("sheets.which_formula", path="hints.formula", options=options))
        return [each for each in formulas if each.cell in read and each not in chosen] + chosen

    def _put(self, name: str | None, cell: Cell) -> Address:
        try:
            position = position_of(name or "")
        except ValueError:
            position = LAST_ROW, len(self.sheet.cells) + 1
            self.names[name or ""] = reference_of(position)
        self.sheet.cells[position] = cell
        return Address(0, *position)

    def draft(self) -> PlanDraft:
        used = self._usage_variables()
        places = {v.name: self._put(v.name, Cell(v.value)) for v in self.remarks.variables}
        *_, total = (self._put(each.cell, Cell(formula=each.text)) for each in self.formulas)
        book = Book(Workbook([self.sheet], self.names), {each.text: each.tree for each in self.formulas})
        metrics = [self.remarks.metric(variable, alone=len(used) == 1) for variable in used]
        metrics = (
            metrics
            if len(set(metrics)) == len(metrics)
            else [f"{m} {v.name}" for m, v in zip(metrics, used, strict=True)]
        )
        usages = [Usage(places[v.name], metric, self._step(v, metric)) for v, metric in zip(used, metrics, strict=True)]
        whole = [usage.cell for usage in usages if not tags(usage.metric) & {"money", "worth", "currency"}]
        currency = currency_in(self.remarks.text)
        inspector = Inspector(book, total, lambda _: self.evidence, currency or "BRL")
        try:
            compiled, findings = compile_usage(book, total, usages, self.hints, whole=whole)
        except HasGaps as error:
            question = gap_question(error.gaps, self.evidence, say("formula.pasted"))
            raise Doubt(question, inspector.gaps(error.gaps[:4])) from None
        stated = {
            "currency": currency,
            "interval": period_in(self.remarks.unexplained),
            "setup_fee": self.remarks.setup_fee,
        }
        draft = proved_draft(compiled, self.hints, self.evidence, **stated)
        draft.findings = findings + inspector.findings(compiled, [])
        draft.questions = self.remarks.questions(draft)
        return draft

    def _usage_variables(self) -> list[Variable]:
        """A cell with no value is usage, unless the words call it a price. Then its value is asked for."""
        if ranges := [text for each in self.formulas for text in each.ranges]:
            raise Unsupported(say("sheets.needs_workbook", ranges=listed(dict.fromkeys(ranges[:4]))))
        variables = self.remarks.variables
        said = self.hints.get("usage", "").upper().split(",")
        unknown = [v for v in variables if v.value is None or v.name.upper() in said]
        used = [v for v in unknown if v.name.upper() in said or not tags(v.words) & PARAMETER or len(variables) == 1]
        if not used:  # every cell came with an example: "A2 = 100 boletos"
            used = [v for v in variables if _sounds_like_usage(v) or len(variables) == 1]
        added = self.formulas[-1].added
        vague = [v for v in used if not v.words or (v.name in added and not _sounds_like_usage(v))]
        vague = [v for v in vague if v.name.upper() not in said and len(used) > 1]
        if missing := [v for v in unknown if v not in used] + vague:
            cells = listed(variable.name for variable in missing[:8])
            every = option(say("sheets.all_usage"), "usage", ",".join(variable.name for variable in used))
            path = f"hints.value_{missing[0].name.upper().replace('.', '')}"
            raise Doubt(
                Question.of(
                    "sheets.cell_values",
                    path=path,
                    options=[every] if vague else [],
                    cells=cells,
                    cell=missing[-1].name,
                )
            )
        if variables and not used:
            options = [option(f"{v.name} {v.words}".strip(), "usage", v.name) for v in variables[:8]]
            raise Doubt(
                Question.of("sheets.which_usage", path="hints.usage", options=options, total=say("formula.pasted"))
            )
        return used

    def _step(self, variable: Variable, metric: str) -> Fraction:
        """Undescribed usage is a count, unless the formula takes a percentage of it or has bounds in cents."""
        found = tags(f"{variable.words} {metric}")
        if found & {"measure", "currency"} or (found & {"money", "worth"} and "count" not in found):
            return CENT
        in_cents = any(
            re.search(r"[<>]=? ?\d+[.,]\d\d\b(?![.,])|\d ?\* ?[\d.,]+%", each.text) for each in self.formulas
        )
        return CENT if in_cents and not variable.words else ONE
