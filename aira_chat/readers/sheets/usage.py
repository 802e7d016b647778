"""Which of the cells behind a total are usage. The rest are prices, and fold into the plan."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import Literal

from aira_chat.messages import say
from aira_chat.pricing.compiler import CENT, Usage
from aira_chat.pricing.forms import algebra, terms
from aira_chat.pricing.forms.curves import END, Curve, Metric
from aira_chat.pricing.forms.terms import ONE, NoForm
from aira_chat.pricing.formula.book import Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.values import Address, number_in
from aira_chat.pricing.gaps import Mender
from aira_chat.pricing.writing.plans import outline
from aira_chat.readers.sheets.computed import computed_usage
from aira_chat.readers.sheets.graph import Graph, Role
from aira_chat.readers.sheets.labels import Labels
from aira_chat.readers.sheets.words import PARAMETER, lean, tags

SURE = 3
_TESTED_ANYWAY, _COUNTS_ANYWAY, _LARGE_ANYWAY = -1, -2, -3  # scores of cells that are labelled as parameters
_MOST_TRIED = 40
_LARGE_PRICE = 1000  # from here on, a price may be the amount that a fee is a share of

Verdict = Literal["usage", "parameter", "unclear"]


@dataclass(frozen=True)
class Candidate:
    """A negative `score` marks a cell whose label names a parameter, but that may be usage all the same.

    `since` is the earlier reading, when the usage is this cell less that one.
    """

    cell: Address
    score: int
    roles: frozenset[Role] = frozenset()
    since: Address | None = None


class UsageFinder:
    def __init__(self, graph: Graph, labels: Labels, total: Address) -> None:
        self.book, self.graph, self.labels, self.total = graph.book, graph, labels, total
        self.candidates = sorted(self._candidates(), key=lambda candidate: -candidate.score)

    def _candidates(self) -> list[Candidate]:
        cells = self.graph.behind([self.total])
        computed = computed_usage(self.graph, self.labels, cells, self.total)
        whole = [at for at, since in computed.items() if since is None]
        cells = self.graph.behind([self.total], stop=whole)
        roles = self.graph.roles(at for at in cells if at not in whole)
        found = [Candidate(at, 9, since=since) for at, since in computed.items() if at in cells]
        for at in cells:
            typed = not self.graph.reads.get(at) and at != self.total and at not in (*computed, *computed.values())
            if typed and (score := self._score(at, roles[at])) is not None:
                found.append(Candidate(at, score, frozenset(roles[at])))
        return found

    def sample(self, at: Address) -> Fraction | None:
        try:
            value = Evaluator(self.book).result(at)
        except Refusal:
            return None
        value = number_in(value) if isinstance(value, str) else Fraction(0) if value is None else value
        return value if isinstance(value, Fraction) else None

    def _score(self, at: Address, roles: set[Role]) -> int | None:
        """None for what cannot be usage."""
        cell, leaned_on, in_range = self.book.cell(at), bool(roles & {"key", "tested"}), at not in self.graph.inputs
        if (
            (roles & {"table", "divisor"} and not leaned_on)
            or isinstance(cell.value, date)
            or "%" in cell.number_format
        ):
            return None
        label, value = self.labels[at], self.sample(at)
        found = label.tags
        if value is None or value < 0 or "pick" in found or (in_range and not (label.row or label.defined)):
            return None
        if 0 < value < 1 and not leaned_on and ("measure" not in found or found & {"part", "one"}):
            return None
        if found & PARAMETER:
            return self._despite_label(at, roles, value)
        score = lean(found) + 4 * leaned_on
        priced = value.denominator > 1 or self.is_money(at)
        if priced and not leaned_on and not found & {"measure", "money", "used", "count"}:
            score = min(score, 0)  # "Consultas: R$ 0,35"
        unused = cell.value is None and not cell.formula and score < SURE and "multiplied" not in roles
        return None if unused else max(score, 0)

    def _despite_label(self, at: Address, roles: set[Role], value: Fraction) -> int | None:
        """Usage can have a parameter's word in its label: "Minutos para fixo", or "Purchase price"."""
        found = self.labels[at].tags
        if "key" in roles and not found & {"clamp", "factor"}:
            return SURE
        if "tested" in roles:
            return _TESTED_ANYWAY
        counts = lean(found - PARAMETER) >= SURE and value.denominator == 1 and not self.is_money(at)
        if found & {"setup", "clamp"} or at not in self.graph.inputs:
            return None
        if counts:
            return _COUNTS_ANYWAY
        return _LARGE_ANYWAY if "price" in found and value >= _LARGE_PRICE and roles - {"other"} else None

    def is_money(self, at: Address) -> bool:
        found = self.labels[at].tags
        shown = (
            "currency" in found
            or "currency" in tags(self.book.cell(at).number_format)
            or "¤" in self.book.cell(at).number_format
        )
        return shown or (bool(found & {"money", "worth", "price"}) and not found & {"count", "measure"})

    def choose(self) -> tuple[list[Candidate], list[list[Candidate]]]:
        """The usage cells or, when the sheet does not settle them, the readings to ask about."""
        sure = [candidate for candidate in self.candidates if candidate.score >= SURE]
        chosen = [candidate for candidate in sure if len(sure) == 1 or self._beyond_doubt(candidate)]
        unsure = [candidate for candidate in self.candidates if candidate not in chosen]
        if sum(candidate.score >= 0 for candidate in unsure) > _MOST_TRIED:
            return [], []
        unclear: list[Candidate] = []
        for candidate in unsure[:_MOST_TRIED]:
            verdict = self._verdict(candidate) if chosen or candidate.score >= 0 else "parameter"
            if verdict == "parameter":
                continue
            if not chosen or candidate.score >= SURE or self._separable([*chosen, *unclear, candidate]):
                (chosen if verdict == "usage" else unclear).append(candidate)
            elif candidate.score >= 0 and chosen[0].score < SURE and chosen[0].score - candidate.score < 2:
                return [], [[each] for each in (*chosen, candidate)]
        if chosen and unclear:
            return [], [chosen + unclear, chosen]
        return (sorted(chosen, key=lambda candidate: candidate.cell), []) if chosen else self._last_resort(unclear)

    def _beyond_doubt(self, candidate: Candidate) -> bool:
        """Among several cells that sound like usage, one may yet be a fee, a bound, or an invoice's fixed line."""
        if not candidate.roles or candidate.roles & {"key", "tested"}:
            return True
        if self._is_fixed_line(candidate) or (
            "compared" in candidate.roles and candidate.score < self.candidates[0].score
        ):
            return False
        counted = self.labels[candidate.cell].tags & {"count", "used", "measure"} and not self.is_money(candidate.cell)
        return bool(counted) or "multiplied" in candidate.roles

    def _is_fixed_line(self, candidate: Candidate) -> bool:
        """A quantity of one among larger ones, as in "Mensalidade | 1 | 200"."""
        label = self.labels[candidate.cell]
        if not label.in_record or "plural" in tags(label.row) or self.sample(candidate.cell) != 1:
            return False
        return any((self.sample(other.cell) or 0) > 1 for other in self.candidates if other.score >= SURE)

    def _last_resort(self, unclear: list[Candidate]) -> tuple[list[Candidate], list[list[Candidate]]]:
        """A total depends on something: the likeliest cell that its formulas work on, if only one is."""
        worked_on = unclear or [c for c in self.candidates if c.roles - {"other"}]
        best = [candidate for candidate in worked_on if candidate.score == worked_on[0].score]
        return (best, []) if len(best) == 1 else ([], [[candidate] for candidate in best])

    def _form(self, candidates: Sequence[Candidate]) -> algebra.Form:
        evaluator = Evaluator(self.book, CENT)
        usages = self.usages(candidates)
        evaluator.enter({u.cell: algebra.add(Metric(u.metric, u.step, Mender()).usage, u.offset) for u in usages})
        value = evaluator.result(self.total)
        return algebra.settled(value) if algebra.varies(value) else value

    def _separable(self, candidates: Sequence[Candidate]) -> bool:
        try:
            outline(self._form(candidates))
        except (Refusal, NoForm):
            return False
        return True

    def lowers_total(self, candidate: Candidate) -> bool:
        try:
            curve = self._form([candidate])
        except (Refusal, NoForm):
            return False
        return isinstance(curve, Curve) and curve.at(END) < curve.at(0)

    def _verdict(self, candidate: Candidate) -> Verdict:
        """By what the cell does alone: a fee adds to the total one for one, and an allowance lowers it."""
        if self._is_fixed_line(candidate):
            return "parameter" if tags(self.labels[candidate.cell].row) & PARAMETER else "unclear"
        try:
            curve = self._form([candidate])
        except (Refusal, NoForm):
            return "usage" if candidate.score >= 0 else "parameter"
        if not isinstance(curve, Curve) or not isinstance(metric := curve.variable, Metric):
            return "usage" if candidate.score >= SURE else "parameter"
        if curve.at(END) < curve.at(0):
            return "usage" if candidate.score >= SURE and "compared" not in candidate.roles else "parameter"
        rates = {terms.trend(leaf) / metric.step for leaf in curve.leaves} - {0}
        is_money = self.is_money(candidate.cell)
        if len(rates) != 1 or not Fraction(1, 2) <= min(rates) <= 2:
            return (
                "usage" if candidate.score > _LARGE_ANYWAY else "unclear" if rates and max(rates) < 1 else "parameter"
            )
        counts = not is_money and self.labels[candidate.cell].tags & {"count", "used", "measure"}
        if (not is_money and "multiplied" in candidate.roles) or (counts and candidate.score >= 0):
            return "usage"
        if candidate.score > SURE or (rates != {1} and not is_money and candidate.score in (SURE, _COUNTS_ANYWAY)):
            return "unclear"
        return "parameter"

    def usages(self, chosen: Sequence[Candidate]) -> list[Usage]:
        names = self._names([candidate.cell for candidate in chosen])
        if len(chosen) == 1 and chosen[0].since:
            names = [say("sheets.metered")]
        offsets = [(candidate.since and self.sample(candidate.since)) or Fraction(0) for candidate in chosen]
        return [
            Usage(c.cell, name, self._step(c), offset) for c, name, offset in zip(chosen, names, offsets, strict=True)
        ]

    def _names(self, cells: list[Address]) -> list[str]:
        """The first way of naming that tells them all apart."""
        labels = [self.labels[at] for at in cells]
        own = [
            label.header
            if label.header and self.labels.about_row(at) & {"who", "when"} and label.in_record
            else label.text
            for at, label in zip(cells, labels, strict=True)
        ]
        ways = own, [x.row for x in labels], [x.header for x in labels], [f"{x.row} {x.header}".strip() for x in labels]
        for names in ways:
            if all(names) and len(set(names)) == len(names):
                return names
        counts = Counter(own)
        return [
            name
            if name and counts[name] == 1
            else f"{name or say('sheets.units')} {self.book.place(at) * (len(cells) > 1)}".strip()
            for at, name in zip(cells, own, strict=True)
        ]

    def _step(self, candidate: Candidate) -> Fraction:
        value, found = self.sample(candidate.cell) or Fraction(0), self.labels[candidate.cell].tags
        if value.denominator > 1:
            return CENT / 10 if (value * 1000).denominator == 1 != (value * 100).denominator else CENT
        counted = bool(found & {"count", "plural"})
        return CENT if "measure" in found or self.is_money(candidate.cell) or not counted else ONE
