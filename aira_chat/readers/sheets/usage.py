"""Which of the cells behind a total are usage. The rest are prices, and fold into the plan."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction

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
_MOST_TRIED = 40


@dataclass(frozen=True)
class Candidate:
    """`since` is the earlier reading, when the usage is this cell less that one."""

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
        """None for what cannot be usage. A negative score is usage only when nothing else is."""
        cell = self.book.cell(at)
        if (
            ("table" in roles and not roles & {"key", "tested"})
            or isinstance(cell.value, date)
            or "%" in cell.number_format
        ):
            return None
        label, value = self.labels[at], self.sample(at)
        if (
            value is None
            or value < 0
            or "pick" in label.tags
            or (at not in self.graph.inputs and not label.row and not label.header)
        ):
            return None
        leaned_on = bool(roles & {"key", "tested"})
        if label.tags & PARAMETER:
            if "key" in roles and not label.tags & {"bound", "factor"}:
                return SURE  # a price that a fee is worked out on, such as a property's
            return -1 if leaned_on else -2 if "compared" in roles and "bound" not in label.tags else None
        score = lean(label.tags) + 4 * leaned_on
        if not leaned_on:
            if (
                "divisor" in roles
                or (0 < value < 1 and "measure" not in label.tags)
                or (at not in self.graph.inputs and not (label.row and label.header))
            ):
                return None
            if not label.tags & {"measure", "money", "used"} and (value.denominator > 1 or self.is_money(at)):
                score = min(score, 1) - 1  # "Consultas: R$ 0,35"
        return (
            max(score, 0) if cell.value is not None or cell.formula or score >= SURE or "multiplied" in roles else None
        )

    def is_money(self, at: Address) -> bool:
        found = self.labels[at].tags
        shown = (
            "currency" in found
            or "currency" in tags(self.book.cell(at).number_format)
            or "¤" in self.book.cell(at).number_format
        )
        return shown or (bool(found & {"money", "worth", "price"}) and not found & {"count", "measure"})

    def choose(self) -> tuple[list[Candidate], list[Candidate]]:
        """The usage cells; and, when the sheet does not settle them, the candidates to ask about."""
        chosen = [candidate for candidate in self.candidates if candidate.score >= SURE]
        unsure = [candidate for candidate in self.candidates if 0 <= candidate.score < SURE]
        if len(unsure) > _MOST_TRIED:
            return [], self.candidates
        for candidate in unsure:
            if not self._acts_as_usage(candidate):
                continue
            if not chosen or self._separable([*chosen, candidate]):
                chosen.append(candidate)
            elif chosen[0].score < SURE and chosen[0].score - candidate.score < 2:
                return [], [*chosen, candidate]
        if chosen:
            return sorted(chosen, key=lambda candidate: candidate.cell), []
        compared = [
            c
            for c in self.candidates
            if c.roles & {"key", "tested", "compared"} or c.score >= 0 and "multiplied" in c.roles
        ]
        best = [candidate for candidate in compared if candidate.score == compared[0].score]
        return (best, []) if len(best) == 1 and best[0].score > -2 else ([], best)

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

    def _acts_as_usage(self, candidate: Candidate) -> bool:
        """A fee adds to the total about one for one, and an allowance or a discount lowers it."""
        try:
            curve = self._form([candidate])
        except (Refusal, NoForm):
            return True
        if not isinstance(curve, Curve) or curve.at(END) < curve.at(0):
            return False
        rates = {terms.trend(leaf) / curve.variable.step for leaf in curve.leaves} - {0}  # type: ignore[union-attr]
        one_for_one = len(rates) == 1 and Fraction(1, 2) <= min(rates) <= 2
        return not one_for_one or ("multiplied" in candidate.roles and not self.is_money(candidate.cell))

    def usages(self, chosen: Sequence[Candidate]) -> list[Usage]:
        names = self._names([candidate.cell for candidate in chosen])
        usages = [Usage(c.cell, name, self._step(c)) for c, name in zip(chosen, names, strict=True)]
        return [
            replace(usage, metric=say("sheets.metered"), offset=self.sample(c.since) or Fraction(0))
            if c.since and len(chosen) == 1
            else replace(usage, offset=self.sample(c.since) or Fraction(0))
            if c.since
            else usage
            for c, usage in zip(chosen, usages, strict=True)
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
