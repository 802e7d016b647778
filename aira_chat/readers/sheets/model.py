"""Settles a workbook's total and usage cells, or asks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from aira_chat.messages import listed, number
from aira_chat.pricing.compare import compare
from aira_chat.pricing.compiler import Compiled, HasGaps, Usage
from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.values import Address
from aira_chat.pricing.rating import to_cents
from aira_chat.readers.sheets.candidates import Candidate, candidate_at
from aira_chat.readers.sheets.context import cell_named
from aira_chat.readers.sheets.drafting import Doubt, compile_usage, option
from aira_chat.readers.sheets.graph import Graph
from aira_chat.readers.sheets.labels import Labels
from aira_chat.readers.sheets.metrics import usages_of
from aira_chat.readers.sheets.totals import Totals
from aira_chat.readers.sheets.usage import UsageFinder
from aira_chat.readers.sheets.words import PARAMETER, SURE, lean, tags
from aira_chat.schemas.edits import Option, Question
from aira_chat.schemas.evidence import Evidence, Finding

_MOST_WEIGHED, _MOST_OFFERED = 40, 8
_NOT_THE_BILL = {"cost", "money", "part", "factor"}  # "Custo total", "Total excedente", "Desconto total"


@dataclass(frozen=True)
class Model:
    """`copies` are the other rows or columns that the total's formula was dragged to."""

    total: Address
    usages: list[Usage]
    copies: list[Address]
    compiled: Compiled
    findings: list[Finding]


class ModelFinder:
    def __init__(self, book: Book, hints: Mapping[str, str], cite: Callable[[Address], Evidence]) -> None:
        self.book, self.hints, self.cite = book, hints, cite
        self.graph = Graph(book)
        self.labels = Labels(book, self.graph.inputs)
        self.totals = Totals(self.graph, self.labels)
        self.finder = cache(lambda total: UsageFinder(self.graph, self.labels, total))

    def described(self, at: Address) -> str:
        label = self.labels[at]
        words = " ".join(dict.fromkeys(filter(None, [label.row, label.text])))
        return f"{self.book.place(at)} ({words[:60]})" if words else self.book.place(at)

    def candidates(self) -> list[list[Address]]:
        """The totals worth considering, each with its copies; none when no formula prices anything."""
        if said := self.hints.get("total"):
            total = cell_named(self.graph, said, list(range(len(self.book.sheets))))
            if total and self.graph.reads.get(total):
                return [[total]]
        groups = sorted(self.totals.groups(), key=lambda group: (-self.totals.rank(group[0]), -len(group)))
        groups = [group for group in groups[:_MOST_WEIGHED] if self.hints.get("usage") or any(self._usage_of(group[0]))]
        if said and groups:
            raise Doubt(self.which_total([group[0] for group in groups], "sheets.no_such_total", cell=said))
        return [group for group in groups if not any(self._outranks(other, group) for other in groups)]

    def _usage_of(self, total: Address) -> set[Address]:
        """The cells that may be usage. With no label that says so, only a total that is called one has any."""
        least = -1 - self.totals.rank(total)
        candidates = self.finder(total).candidates
        return {c.cell for c in candidates if c.score >= 0} or {c.cell for c in candidates if c.score >= least}

    def moved(self, cell: Address, total: Address, copy: Address) -> Address:
        """The cell that plays this one's part in another copy of the total: itself, when all copies share it."""
        other = cell._replace(row=cell.row + copy.row - total.row, column=cell.column + copy.column - total.column)
        return other if other in self.graph.behind([copy]) else cell

    def _outranks(self, one: list[Address], other: list[Address]) -> bool:
        """A lesser label gives way unless it has usage of its own, and so does an odd formula in a dragged column."""
        if (
            len(one) > len(other)
            and one[0].sheet == other[0].sheet
            and one[0].column == one[-1].column == other[0].column
        ):
            return (
                one[0].row - 1 <= other[0].row <= one[-1].row + 1
                and self.labels[one[0]].header == self.labels[other[0]].header
            )
        ranks = self.totals.rank(one[0]), self.totals.rank(other[0])
        hidden = self.book.sheets[other[0].sheet].hidden and not self.book.sheets[one[0].sheet].hidden
        qualifiers = tags(self.labels[one[0]].text) - tags(self.labels[other[0]].text)
        if "billed" in qualifiers and "cost" in tags(self.labels[other[0]].text) - tags(self.labels[one[0]].text):
            return True  # the seller's own cost, worked out beside the price
        if "variant" in qualifiers or (ranks[0] - ranks[1] == 1 and qualifiers & _NOT_THE_BILL):
            return hidden
        if ranks[0] and not ranks[1] and all(each.score < SURE for each in self.finder(other[0]).candidates):
            return True  # the last row of a price table, which only a computed reference reads
        return hidden or (ranks[0] > ranks[1] and self._usage_of(other[0]) <= self._usage_of(one[0]))

    def find(self, groups: list[list[Address]]) -> Model:
        total, *copies = groups[0]
        if self.hints.get("total"):
            return self.model(total, [])
        rivals = [group[0] for group in groups] + self.totals.doubtful_sums
        readings = self.finder(total).readings
        usage = [candidate.cell for candidate in readings[0]] if len(readings) == 1 else []
        if copies and usage and all(self.moved(cell, total, copies[0]) == cell for cell in usage):
            rivals += copies  # one usage priced under several plans, side by side
        rivals = list(dict.fromkeys(rivals + self.totals.restated(total, usage)))
        if len(rivals) > 1 and not self._all_alike(rivals):
            raise Doubt(self.which_total(sorted(rivals)))
        return self.model(total, copies)

    def _all_alike(self, totals: list[Address]) -> bool:
        """Sheets often work the same price out in two ways, as a check."""
        try:
            first, *others = (self.model(total, []).compiled.plan for total in totals[:_MOST_OFFERED])
        except (Doubt, HasGaps, Refusal):
            return False
        return len(totals) <= _MOST_OFFERED and all(compare(first, other).verdict == "equal" for other in others)

    def which_total(self, totals: Sequence[Address], key: str = "sheets.which_total", **values: object) -> Question:
        options = [self._cell_option("total", [at]) for at in totals[:_MOST_OFFERED]]
        return Question.of(key, path="hints.total", options=options, evidence=self.cite(totals[0]), **values)

    def _cell_option(self, hint: str, cells: Sequence[Address]) -> Option:
        try:
            value = Evaluator(self.book).result(cells[0])
        except Refusal:
            value = None
        detail = (
            number(to_cents(value)) if isinstance(value, Fraction) and abs(value) < 10**14 and len(cells) == 1 else ""
        )
        places = ",".join(map(self.book.full_place, cells))
        words = [self.book.place(at).rpartition("!")[2] for at in cells[:1]]
        return option(listed(map(self.described, cells)), hint, places, detail=detail, words=words)

    def _which_usage(self, total: Address, choices: Sequence[Sequence[Address]], key: str, **values: object) -> Doubt:
        options = [self._cell_option("usage", cells) for cells in choices[:_MOST_OFFERED]]
        return Doubt(
            Question.of(
                key,
                path="hints.usage",
                options=options,
                evidence=self.cite(total),
                total=self.described(total),
                **values,
            )
        )

    def _chosen(self, total: Address) -> list[Candidate]:
        finder = self.finder(total)
        offered = [[candidate.cell] for candidate in finder.candidates]
        if said := self.hints.get("usage"):
            behind = self.graph.behind([total])
            sheets = list(dict.fromkeys([total.sheet, *(at.sheet for at in behind)]))
            cells = [cell_named(self.graph, text, sheets) for text in said.split(",")]
            if any(at == total or at not in behind for at in cells):
                raise self._which_usage(total, offered, "sheets.no_such_usage", cell=said)
            return [candidate_at(self.labels, at) for at in dict.fromkeys(cells) if at]
        readings = finder.readings
        if len(readings) != 1:
            choices = [[candidate.cell for candidate in reading] for reading in readings]
            raise self._which_usage(total, choices or offered, "sheets.which_usage")
        return readings[0]

    def model(self, total: Address, copies: list[Address]) -> Model:
        chosen = self._chosen(total)
        usages = usages_of(self.labels, chosen)
        whole = [candidate.cell for candidate in chosen if candidate.is_whole and not candidate.is_money]
        behind = self.graph.behind([total], stop=[usage.cell for usage in usages])
        amounts = ((at, self.book.stored(at)) for at in behind if at in self.graph.inputs)
        stated = {value for at, value in amounts if isinstance(value, Fraction) and "clamp" in self.labels[at].tags}
        try:
            compiled, findings = compile_usage(self.book, total, usages, self.hints, whole=whole, stated=stated)
        except Refusal:
            if len(chosen) > 1 and not self.hints.get("usage") and (choices := self._other_readings(total, chosen)):
                raise self._which_usage(
                    total, choices, "sheets.tied_usage", cells=listed(self.described(c.cell) for c in chosen[:5])
                ) from None
            raise
        return Model(total, usages, copies, compiled, findings)

    def _other_readings(self, total: Address, chosen: list[Candidate]) -> list[list[Address]]:
        """When usages tie together: a formula that merges them into one, or one of them that acts as an allowance."""
        cells = [candidate.cell for candidate in chosen]
        choices = []
        for at in self.graph.behind([total]):
            if (
                at != total
                and self.graph.reads.get(at)
                and lean(self.labels[at].tags) >= SURE
                and self.totals.rank(at) != 1
            ):
                merged, left = set(self.graph.behind([at])), self.graph.behind([total], stop=[at])
                priced = any(self.labels[each].tags & PARAMETER - {"factor"} for each in merged)
                if len(merged & set(cells)) > 1 and not merged & set(cells) & set(left) and not priced:
                    choices.append([at, *(cell for cell in cells if cell not in merged)])
        lowering = {c.cell for c in chosen[:_MOST_OFFERED] if self.finder(total).lowers_total(c)}
        return choices + [[cell for cell in cells if cell not in lowering]] * (0 < len(lowering) < len(cells))
