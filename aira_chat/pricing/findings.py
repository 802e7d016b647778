"""A sheet's own mistakes, and what the proof had to allow for."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import islice, pairwise

from aira_chat.messages import money, number, say
from aira_chat.pricing.compiler import CENT, Compiled
from aira_chat.pricing.forms import algebra, terms
from aira_chat.pricing.forms.curves import Curve, Leaf, Metric
from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.values import Address, Error
from aira_chat.pricing.gaps import Gap
from aira_chat.pricing.rating import to_cents
from aira_chat.schemas.evidence import Evidence, Finding

_MOST_OF_A_KIND = 3


def describe(value: Leaf) -> str:
    """What a formula gives where it gives no number."""
    if isinstance(value, bool):
        return say("formula.true") if value else say("formula.false")
    if isinstance(value, Error):
        return say("formula.error", code=value.code)
    return say("formula.text", text=value[:60]) if isinstance(value, str) and value.strip() else say("formula.nothing")


def describe_gap(gap: Gap) -> str:
    values = {"metric": gap.metric, "first": number(gap.first), "gives": describe(gap.gives)}
    if gap.last is None:
        return say("formula.gap_from", **values)
    return (
        say("formula.gap_at", **values)
        if gap.last == gap.first
        else say("formula.gap", last=number(gap.last), **values)
    )


class Inspector:
    """`cite` gives the evidence for a cell. A pasted formula's has no `cell`."""

    def __init__(self, book: Book, total: Address, cite: Callable[[Address], Evidence], currency: str) -> None:
        self.book, self.total, self.cite, self.currency = book, total, cite, currency

    def money(self, amount: Fraction) -> str:
        return money(to_cents(amount), self.currency)

    def warning(self, key: str, at: Address, cost: Fraction | None = None, **values: object) -> Finding:
        amount: Decimal | None = None if cost is None or abs(cost) >= 10**14 else to_cents(abs(cost))
        evidence = self.cite(at)
        cell = self.book.place(at) if evidence.cell else say("formula.pasted")
        return Finding.of("warning", key, cost=amount, evidence=evidence, cell=cell, **values)

    def findings(self, compiled: Compiled, cells: Iterable[Address]) -> list[Finding]:
        """`cells` are the formulas that the total rests on."""
        kinds = self.gaps(compiled.mender.gaps.values()), self.jumps(compiled), self.dead(compiled), self.stale(cells)
        return [finding for kind in kinds for finding in islice(kind, _MOST_OF_A_KIND)] + list(
            self.allowances(compiled)
        )

    def gaps(self, gaps: Iterable[Gap]) -> Iterator[Finding]:
        return (self.warning("formula.has_gap", self.total, gap.cost, gap=describe_gap(gap)) for gap in gaps)

    def jumps(self, compiled: Compiled) -> Iterator[Finding]:
        """Where one more unit costs far more than on either side. A table of flat prices is nothing but jumps."""
        for curve in algebra.metric_curves(compiled.form):
            metric = curve.variable
            assert isinstance(metric, Metric)
            for (_, n, one), (_, _, other) in pairwise(curve):
                sides = [terms.as_term(one), terms.as_term(other)]
                usages = n * metric.step, (n + 1) * metric.step
                if not n or any(side.stairs for side in sides) or not any(side.slope for side in sides):
                    continue
                if terms.at(other, n + 1) - terms.at(one, n) > 2 * max(side.slope for side in sides) / metric.step:
                    before, after = (algebra.value_at(compiled.form, {metric.name: usage}) for usage in usages)
                    if after - before >= 1:
                        values = {"before": self.money(before), "after": self.money(after), "metric": metric.name}
                        low, high = map(number, usages)
                        yield self.warning("formula.jumps", self.total, after - before, low=low, high=high, **values)

    def dead(self, compiled: Compiled) -> Iterator[Finding]:
        for at, test, value in compiled.notes.dead_tests:
            first = next(start for start, _, holds in test if holds)
            if isinstance(test.variable, Metric) and isinstance(value, Curve | Fraction):
                usage = {test.variable.name: first * test.variable.step}
                meant, billed = algebra.value_at(value, usage), algebra.value_at(compiled.form, usage)
                cost = (
                    meant - billed
                    if at == self.total and isinstance(meant, Fraction) and isinstance(value, Curve)
                    else None
                )
                yield self.warning(
                    "formula.dead_branch", at, cost, metric=test.variable.name, first=number(next(iter(usage.values())))
                )
        for at, bound in dict.fromkeys(compiled.notes.dead_rows):
            yield self.warning("formula.dead_row", at, bound=number(bound))

    def stale(self, cells: Iterable[Address]) -> Iterator[Finding]:
        """A saved zero is not trusted: programs that write formulas without calculating them leave one."""
        calculator = Evaluator(self.book)
        for at in cells:
            if isinstance(saved := self.book.stored(at), Fraction) and saved:
                try:
                    actual = calculator.result(at)
                except Refusal:  # in a branch that the total never takes
                    continue
                if isinstance(actual, Fraction) and abs(actual - saved) > CENT:
                    values = {"saved": number(to_cents(saved)), "actual": number(to_cents(actual))}
                    yield self.warning("formula.stale", at, actual - saved, **values)

    def allowances(self, compiled: Compiled) -> Iterator[Finding]:
        for at in compiled.notes.saved:
            saved = self.book.stored(at)
            yield self.warning(
                "formula.saved", at, value=number(saved) if isinstance(saved, Fraction) else describe(saved)
            )
        if compiled.slack:
            yield Finding.of("info", "formula.rounds", most=self.money(max(compiled.slack, CENT)))
        if compiled.has_endless_decimals:
            yield Finding.of("info", "formula.endless_decimals")
        for metric, bound in compiled.mender.unlimited.items():
            yield Finding.of("info", "formula.no_limit", metric=metric, bound=number(bound))
