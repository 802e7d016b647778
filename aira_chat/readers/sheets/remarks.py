"""The words beside a pasted formula: what its cells are, and whatever else bears on price."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from aira_chat.documents.document import Document
from aira_chat.language.amounts import find_amounts
from aira_chat.language.words import blanked, fold
from aira_chat.messages import say
from aira_chat.pricing.formula.syntax import Constant, walk
from aira_chat.readers.sheets.drafting import may_be_a_rate, option, scale_question
from aira_chat.readers.sheets.pasted import Pasted
from aira_chat.readers.sheets.words import PARAMETER, tags
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Option, Question

_CLAUSE = re.compile(r"(?:[^,.;:\n\0]|(?<=\d)[.,](?=\d)|(?<=[A-Za-z]\d): ?|(?<=[A-Za-z]\d\d): ?)+")
_LITTLE_WORDS = "e eh sao sendo o a os as em na no que onde com tem contem representa fica esta vale de celula"
_FILLER = f"(?:{_LITTLE_WORDS} is are the in where and holds cell of)".replace(" ", "|")
_LEADING = re.compile(rf"(?:[\s=:()-]|{_FILLER}\b|(?:numero|quantidade|qtde?|total|number) (?:de|of)\b)*")
_TRAILING = re.compile(rf"(?:[\s=:(-]|\b{_FILLER})$")
_PLAN_OF = re.compile(r"\b(?:plano|plan|cobranca|volume|preco) (?:de|para|por|for) (?!precos?\b|cobranca)([a-z-]+)")
_ADDS = re.compile(r"\b(?:mais|menos|alem|acrescid\w+|somad\w+|plus|less|besides)\b(?! de | than )|\+")
_ANCHORED = re.compile(r"(?<!\w)(?:\$[A-Za-z]{1,2}\$?|(?![Rr]\$|US)[A-Z]\$)\d+\b")  # "$B$1", and not "R$1"
_LONGEST_CLAUSE = 300
_blanked = partial(blanked, filler="\0")


@dataclass(frozen=True)
class Variable:
    """A cell or a name in the formula, with what the message calls it and the value that it gives it."""

    name: str
    words: str = ""
    value: Fraction | None = None


class Remarks:
    def __init__(self, text: str, formulas: list[Pasted], names: list[str], hints: Mapping[str, str]) -> None:
        self.hints, self.formulas = hints, formulas
        for formula in formulas:
            start = max(text.rfind(formula.cell, max(0, formula.start - 12), formula.start), -1) if formula.cell else -1
            text = _blanked(text, start if start >= 0 else formula.start, formula.end)
        self.text = self.unexplained = _ANCHORED.sub(lambda match: match[0].replace("$", "").rjust(len(match[0])), text)
        described = {variable.name: variable for variable in self._described(names)}
        self.variables = [self._hinted(described.get(name) or Variable(name, _own_words(name))) for name in names]
        self.setup_fee = self._take_setup_fee()

    def _hinted(self, variable: Variable) -> Variable:
        said = self.hints.get(f"value_{variable.name.upper()}", "")
        return Variable(variable.name, variable.words, value) if (value := _only_amount(said)) is not None else variable

    def _described(self, names: list[str]) -> list[Variable]:
        found = []
        by_word = {fold(name): name for name in names}
        for clause in _CLAUSE.finditer(self.text):
            folded = fold(clause[0][:_LONGEST_CLAUSE])
            mentions = [word for word in re.finditer(r"\w+", folded) if word[0] in by_word]
            before = _trimmed(folded[: mentions[0].start()]) if mentions else ""
            after = _trimmed(folded[mentions[-1].end() :]) if mentions else ""
            # "A2 são as consultas e B2 as biometrias", or else "consultas em A2 e biometrias em B2".
            follows = bool(after) and not (
                before and len(mentions) > 1 and re.search(r"\b(em|na|in) $", folded[: mentions[0].start()])
            )
            edges = [0, *(edge for mention in mentions for edge in mention.span()), len(folded)]
            for index, mention in enumerate(mentions):
                start, end = (clause.start() + edge for edge in edges[2 * index + 2 * follows :][:2])
                found.append(self._variable(by_word[mention[0]], start, end, before if len(mentions) == 1 else ""))
                self.unexplained = _blanked(self.unexplained, *(clause.start() + edge for edge in mention.span()))
        return [variable for variable in found if variable.words or variable.value is not None][::-1]

    def _variable(self, name: str, start: int, end: int, before: str) -> Variable:
        words, value = self.text[start:end], _only_amount(self.text[start:end])
        if value is not None:
            (written,) = find_amounts(words)
            words = re.sub(r"\([^()]*\0[^()]*\)|\0", "", f"{words[: written.start]}\0{words[written.end :]}")
        if value is not None or tags(words) & PARAMETER:
            self.unexplained = _blanked(self.unexplained, start, end)
        if value is not None and before and not _trimmed(words):  # "a franquia em B1 é 100"
            opening = max(0, fold(self.text).rfind(before, 0, start))
            words, self.unexplained = (
                self.text[opening : opening + len(before)],
                _blanked(self.unexplained, opening, start),
            )
        return Variable(name, _trimmed(words) or _own_words(name), value)

    def _take_setup_fee(self) -> Fraction | None:
        clauses = [clause for clause in _CLAUSE.finditer(self.unexplained) if "setup" in tags(clause[0])]
        if len(clauses) != 1 or "%" in clauses[0][0] or tags(clauses[0][0]) & {"bound", "factor", "month"}:
            return None
        if (fee := _only_amount(clauses[0][0])) is not None:
            self.unexplained = _blanked(self.unexplained, *clauses[0].span())
        return fee

    def metric(self, variable: Variable, *, alone: bool) -> str:
        words = variable.words if len(variable.words.split()) <= 6 else ""
        if alone and (not words or "generic" in tags(words)) and (match := _PLAN_OF.search(fold(self.text))):
            words = self.text[match.start(1) : match.end(1)]
        words = words or (say("sheets.units") if alone else variable.name)
        return words[0].upper() + words[1:]

    def questions(self, draft: PlanDraft) -> list[Question]:
        """Words that may change the price, and that nothing accounts for, are asked about."""
        from aira_chat.readers.prices import read_plan_name, significant_spans

        text = self.unexplained.replace("\0", "\n")
        text = text.replace(name, " " * len(name)) if (name := read_plan_name(text)) else text
        starts = [span.start for span in significant_spans(text)]
        starts += [match.start() for match in _ADDS.finditer(fold(text))]
        starts.sort()
        open_clauses = []
        for clause in _CLAUSE.finditer(text):
            is_significant = bisect_left(starts, clause.start()) < bisect_left(starts, clause.end())
            if "caveat" in tags(clause[0]) or (is_significant and not self._describes_formula(clause)):
                open_clauses.append(clause[0].strip())
        if may_be_a_rate(draft, tags(self.unexplained)) and "scale" not in self.hints:
            return [scale_question(say("formula.pasted"), draft.evidence["total"])]
        if not open_clauses or self.hints.get("remarks"):
            return []
        quote = ", ".join(open_clauses)[:_LONGEST_CLAUSE]
        options = [*self._applied(quote, draft), option(say("sheets.formula_is_all"), "remarks", "ignored")]
        return [Question.of("sheets.remarks", path="hints.remarks", options=options, quote=quote)]

    def _describes_formula(self, clause: re.Match[str]) -> bool:
        """An introduction such as "com mínimo de 400: =MÁXIMO(400; ...)" adds nothing, if its numbers are all there."""
        if clause.end() > self.formulas[0].start or _ADDS.search(fold(clause[0])):
            return False
        numbers = {node.value for each in self.formulas for node in walk(each.tree) if isinstance(node, Constant)}
        written = find_amounts(clause[0][:_LONGEST_CLAUSE])
        return all(
            {Fraction(each.value), Fraction(each.value) / (100 if each.percent else 1)} & numbers for each in written
        )

    def _applied(self, quote: str, draft: PlanDraft) -> list[Option]:
        from aira_chat.readers.prices import read_plan_changes

        changes = read_plan_changes(Document.typed(quote), draft, None)
        return (
            [Option(label=say("sheets.apply_remarks"), edits=changes.edits)]
            if changes.edits and not changes.questions
            else []
        )


def _own_words(name: str) -> str:
    """A name such as "qtd_pedidos" describes itself, and a cell does not."""
    return "" if name[-1:].isdigit() else name.replace("_", " ")


def _trimmed(words: str) -> str:
    """Without the little words that join a cell to its description."""
    words = words[_LEADING.match(fold(words)).end() :]  # type: ignore[union-attr]
    while ending := _TRAILING.search(fold(words)):
        words = words[: ending.start()]
    return words.rstrip(")") if "(" not in words else words


def _only_amount(text: str) -> Fraction | None:
    found = find_amounts(text[:_LONGEST_CLAUSE])
    if len(found) != 1 or found[0].ambiguous or found[0].spelled:
        return None
    return Fraction(found[0].value) / (100 if found[0].percent else 1)
