"""Which of the candidates are usage. The rest are prices, and fold into the plan."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from aira_chat.pricing.compiler import CENT
from aira_chat.pricing.forms import algebra, terms
from aira_chat.pricing.forms.curves import END, Curve, Metric
from aira_chat.pricing.forms.terms import NoForm
from aira_chat.pricing.formula.book import Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.values import Address
from aira_chat.pricing.gaps import Mender
from aira_chat.pricing.writing.plans import outline
from aira_chat.readers.sheets.candidates import (
    COUNTS_ANYWAY,
    LARGE_ANYWAY,
    MULTIPLIED_ANYWAY,
    Candidate,
    find_candidates,
)
from aira_chat.readers.sheets.graph import Graph
from aira_chat.readers.sheets.labels import Labels
from aira_chat.readers.sheets.metrics import usages_of
from aira_chat.readers.sheets.rows import changing_cells
from aira_chat.readers.sheets.twins import holds_prices, twin_sides
from aira_chat.readers.sheets.words import PARAMETER, SURE, tags

_MOST_TRIED = 40
_CLEAR_LEAD = 2  # of one score over another

Role = Literal["usage", "parameter", "unclear"]
Reading = list[Candidate]


class UsageFinder:
    def __init__(self, graph: Graph, labels: Labels, total: Address) -> None:
        self.graph, self.labels, self.total = graph, labels, total
        self.candidates = find_candidates(graph, labels, total)

    @cached_property
    def readings(self) -> list[Reading]:
        """The sets of cells that may be the usage: exactly one when the sheet settles it."""
        found: list[Reading] = []
        for candidates in self._without_twin_prices():
            found += [reading for reading in self._readings(candidates) if reading not in found]
        if len(found) > 1 and (changing := changing_cells(self.graph, self.labels, self.total)):
            plausible = [reading for reading in found if all(each.score >= 0 for each in reading)]
            return [reading for reading in plausible if {each.cell for each in reading} == changing] or found
        return found

    def _without_twin_prices(self) -> list[list[Candidate]]:
        """Both ways round, when nothing shows which of two numbers under one name is the price."""
        typed = [at for at in self.graph.behind([self.total]) if not self.graph.reads.get(at)]
        if not (sides := twin_sides(self.labels, typed, self.candidates)):
            return [self.candidates]
        first, second = sides
        pair = [each for each in self.candidates if each.cell in (first[0], second[0])]
        if len(pair) == 2 and self._separable(pair):  # two usages, each with a price elsewhere
            return [self.candidates]
        prices = [side for side, other in (sides[::-1], sides) if holds_prices(self.labels, side, other)]
        ways = [[each for each in self.candidates if each.cell not in side] for side in prices or (second, first)]
        is_billable = (self._separable(reading) for way in ways for reading in self._readings(way))
        return ways if len(ways) == 1 or any(is_billable) else ways[:1]  # no answer would avoid the refusal

    def _readings(self, candidates: list[Candidate]) -> list[Reading]:
        """Starts from the cells that are surely usage, and tries each of the others beside them."""
        candidates = [replace(each, score=0) if self._is_multiplied_money(each) else each for each in candidates]
        sure = [each for each in candidates if each.score >= SURE]
        chosen = [each for each in sure if len(sure) == 1 or self._is_beyond_doubt(each)]
        others = [each for each in candidates if each not in chosen]
        if sum(each.score >= 0 for each in others) > _MOST_TRIED:
            return []
        unclear: list[Candidate] = []
        for other in others[:_MOST_TRIED]:
            role = self._role(other) if chosen or other.score >= 0 else "parameter"
            if role == "parameter":
                continue
            if not chosen or other.score >= SURE or self._separable([*chosen, *unclear, other]):
                (chosen if role == "usage" else unclear).append(other)
            elif other.score >= 0 and chosen[0].score < min(SURE, other.score + _CLEAR_LEAD):
                return [[each] for each in (*chosen, other)]  # one multiplies the other, and either may be the price
        if not chosen:
            return self._likeliest(unclear or [each for each in candidates if each.roles - {"other"}])
        chosen.sort(key=lambda each: each.cell)
        return [chosen + unclear, chosen] if unclear else [chosen]

    def _likeliest(self, candidates: list[Candidate]) -> list[Reading]:
        """A total depends on something, though no cell looks like usage."""
        best = [each for each in candidates if each.score == candidates[0].score]
        together = [best] if len(best) > 1 and self._separable(best) else []
        return together + [[each] for each in best]

    def _is_beyond_doubt(self, candidate: Candidate) -> bool:
        """Among several cells that sound like usage, one may yet be a fee, a bound or a switch."""
        if self._is_switch(candidate) or candidate.says("calendar"):
            return False
        if not candidate.roles or candidate.is_tested:
            return True
        if "compared" in candidate.roles and candidate.score < self.candidates[0].score:
            return False
        return candidate.is_counted or "multiplied" in candidate.roles

    def _is_multiplied_money(self, candidate: Candidate) -> bool:
        """Plans bill a share of an amount. One that is billed several times over, as a salary is, may be a price."""
        if candidate.score < SURE or not candidate.is_money or candidate.roles != {"multiplied"}:
            return False
        return min(_rates(self._curve(candidate)), default=0) >= 2

    def _is_switch(self, candidate: Candidate) -> bool:
        """A one or a zero among larger quantities, as in "Mensalidade | 1 | 200" and "Suporte premium | 0"."""
        label, typed = candidate.label, self.graph.book.cell(candidate.cell).value
        if "plural" in tags(label.row):
            return False
        is_flag = typed == 1 if label.in_record else typed in (0, 1) and not candidate.is_counted
        return is_flag and any(other.value > 1 for other in self.candidates if other.score >= SURE)

    def _role(self, candidate: Candidate) -> Role:
        """By what the total does when this cell alone moves."""
        if self._is_switch(candidate):
            return "parameter" if tags(candidate.label.row) & PARAMETER else "unclear"
        if candidate.says("calendar") and any(o.score >= SURE and not o.says("calendar") for o in self.candidates):
            return "unclear"
        if (curve := self._curve(candidate)) is None:
            return "usage" if candidate.score >= 0 else "parameter"  # the compiler will say what is wrong with it
        if not isinstance(curve, Curve) or not isinstance(curve.variable, Metric):
            return "usage" if candidate.score >= SURE else "parameter"
        if curve.at(END) < curve.at(0):  # as an allowance does
            return "usage" if candidate.score >= SURE and "compared" not in candidate.roles else "parameter"
        rates = _rates(curve)
        if len(rates) == 1 and Fraction(1, 2) <= min(rates) <= 2:
            return _when_added(candidate, min(rates))
        return _when_priced(candidate, rates)

    def lowers_total(self, candidate: Candidate) -> bool:
        return isinstance(curve := self._curve(candidate), Curve) and curve.at(END) < curve.at(0)

    def _curve(self, candidate: Candidate) -> algebra.Form | None:
        try:
            return self._form([candidate])
        except (Refusal, NoForm):
            return None

    def _separable(self, candidates: Sequence[Candidate]) -> bool:
        """Whether a plan could bill each of these on its own."""
        try:
            outline(self._form(candidates))
        except (Refusal, NoForm):
            return False
        return True

    def _form(self, candidates: Sequence[Candidate]) -> algebra.Form:
        """The total, with these cells as its variables."""
        evaluator = Evaluator(self.graph.book, CENT)
        usages = usages_of(self.labels, candidates)
        evaluator.enter({u.cell: algebra.add(Metric(u.metric, u.step, Mender()).usage, u.offset) for u in usages})
        value = evaluator.result(self.total)
        return algebra.summed(value) if algebra.varies(value) else value


def _rates(curve: algebra.Form | None) -> set[Fraction]:
    """The prices of one unit of the variable, along the whole curve."""
    if not isinstance(curve, Curve) or not isinstance(metric := curve.variable, Metric):
        return set()
    return {terms.trend(leaf) / metric.step for leaf in curve.leaves} - {Fraction(0)}


def _when_added(candidate: Candidate, rate: Fraction) -> Role:
    """The cell adds to the total about one for one: a fee, taxed or discounted, or a unit that costs about 1."""
    if "multiplied" in candidate.roles and not candidate.is_money:
        if candidate.score >= 0 or (candidate.score == COUNTS_ANYWAY and candidate.is_counted):
            return "usage"
        return "unclear" if candidate.score == COUNTS_ANYWAY else "parameter"
    if candidate.is_counted and candidate.score >= 0:
        return "usage"
    is_scaled_count = rate != 1 and not candidate.is_money and candidate.score in (SURE, COUNTS_ANYWAY)
    return "unclear" if candidate.score > SURE or is_scaled_count else "parameter"


def _when_priced(candidate: Candidate, rates: set[Fraction]) -> Role:
    """The cell has a price of its own, or several."""
    if candidate.score == MULTIPLIED_ANYWAY:
        return "unclear" if rates else "parameter"
    if candidate.score == LARGE_ANYWAY:
        return "unclear" if rates and max(rates) < 1 else "parameter"
    return "usage"
