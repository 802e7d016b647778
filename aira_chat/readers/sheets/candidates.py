"""The cells behind a total that may be usage, scored by their labels and by what the formulas do with them."""

from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction

from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.values import Address, number_in
from aira_chat.readers.sheets.computed import computed_usage
from aira_chat.readers.sheets.graph import Graph, Role
from aira_chat.readers.sheets.labels import Label, Labels
from aira_chat.readers.sheets.words import PARAMETER, SURE, currency_in, lean
from aira_chat.schemas.workbook import Cell

_COMPUTED, _TESTED = 9, 4
# Usage can have a parameter's word in its label: "Minutos para fixo", "Consultas por CPF", "Purchase price".
TESTED_ANYWAY, COUNTS_ANYWAY, LARGE_ANYWAY, MULTIPLIED_ANYWAY = -1, -2, -3, -4
_LARGE_PRICE = 1000  # from here on, a price may be the amount that a fee is a share of


@dataclass(frozen=True)
class Candidate:
    """`since` is the earlier reading, when the usage is this cell less that one."""

    cell: Address
    label: Label
    value: Fraction
    shows_currency: bool
    roles: frozenset[Role] = frozenset()
    score: int = 0
    since: Fraction | None = None

    def says(self, *wanted: str) -> bool:
        return not self.label.tags.isdisjoint(wanted)

    @property
    def is_whole(self) -> bool:
        return self.value.denominator == 1

    @property
    def is_tested(self) -> bool:
        return bool(self.roles & {"key", "tested"})

    @property
    def is_money(self) -> bool:
        is_price = self.says("price") and not self.may_be_a_quantity
        return self.shows_currency or ((is_price or self.says("money", "worth")) and not self.says("count", "measure"))

    @property
    def is_counted(self) -> bool:
        return self.says("count", "used", "measure") and not self.is_money

    @property
    def may_be_a_quantity(self) -> bool:
        """A whole number that is multiplied, and that no word calls an amount of money or a factor."""
        is_priced = self.shows_currency or self.says("amount", "worth", "money", "factor", "setup")
        return "multiplied" in self.roles and self.is_whole and not is_priced


def sample(book: Book, at: Address) -> Fraction | None:
    """The number that the cell holds now. A blank is zero."""
    try:
        value = Evaluator(book).result(at)
    except Refusal:
        return None
    value = number_in(value) if isinstance(value, str) else Fraction(0) if value is None else value
    return value if isinstance(value, Fraction) else None


def is_shown_as_money(cell: Cell) -> bool:
    written = cell.number_format + (cell.value if isinstance(cell.value, str) else "")
    return "¤" in written or bool(currency_in(written))


def candidate_at(labels: Labels, at: Address, roles: frozenset[Role] = frozenset()) -> Candidate:
    shows_currency = "currency" in labels[at].tags or is_shown_as_money(labels.book.cell(at))
    return Candidate(at, labels[at], sample(labels.book, at) or Fraction(0), shows_currency, roles)


def find_candidates(graph: Graph, labels: Labels, total: Address) -> list[Candidate]:
    """The likeliest first."""
    computed = computed_usage(graph, labels, graph.behind([total]), total)
    formulas = [at for at, earlier in computed.items() if earlier is None]
    cells = graph.behind([total], stop=formulas)
    roles = graph.roles(at for at in cells if at not in formulas)
    found, settled = [], {total, *computed.values()}
    for at in cells:
        if at in computed:
            since = (sample(graph.book, earlier) or Fraction(0)) if (earlier := computed[at]) else None
            found.append(replace(candidate_at(labels, at), score=_COMPUTED, since=since))
        elif at not in settled and _is_typed_number(graph, at, roles[at]):
            candidate = candidate_at(labels, at, frozenset(roles[at]))
            if (score := _score(graph, candidate)) is not None:
                found.append(replace(candidate, score=score))
    return sorted(found, key=lambda candidate: -candidate.score)


def _is_typed_number(graph: Graph, at: Address, roles: set[Role]) -> bool:
    """Entries of a table, divisors, dates and percentages are set aside."""
    cell = graph.book.cell(at)
    if roles & {"table", "divisor"} and not roles & {"key", "tested"}:
        return False
    if graph.reads.get(at) or isinstance(cell.value, date) or "%" in cell.number_format:
        return False
    return (value := sample(graph.book, at)) is not None and value >= 0


def _score(graph: Graph, candidate: Candidate) -> int | None:
    """None for what cannot be usage."""
    label, read_alone = candidate.label, candidate.cell in graph.inputs
    if candidate.says("pick", "constant") or not (read_alone or label.row or label.defined):
        return None
    is_measure = candidate.says("measure") and not candidate.says("part", "one")
    if 0 < candidate.value < 1 and not (candidate.is_tested or is_measure):
        return None
    if label.tags & PARAMETER:
        return _score_despite_label(candidate, read_alone)
    if candidate.is_tested:
        return lean(label.tags) + _TESTED
    score = 0 if _looks_like_a_price(candidate) else max(lean(label.tags), 0)
    cell = graph.book.cell(candidate.cell)
    is_spare = cell.value is None and not cell.formula and "multiplied" not in candidate.roles
    return None if is_spare and score < SURE else score


def _looks_like_a_price(candidate: Candidate) -> bool:
    """As in "Consultas: 0,35" and "Horas técnicas: R$ 300"."""
    if candidate.says("money", "used", "count"):
        return False
    return candidate.is_money or not (candidate.is_whole or candidate.says("measure"))


def _score_despite_label(candidate: Candidate, read_alone: bool) -> int | None:
    if "key" in candidate.roles and not candidate.says("clamp", "factor"):
        return SURE
    if "tested" in candidate.roles:
        return TESTED_ANYWAY
    if not read_alone or candidate.says("setup"):
        return None
    if not candidate.says("clamp"):
        if lean(candidate.label.tags - PARAMETER) >= SURE and candidate.is_whole and not candidate.is_money:
            return COUNTS_ANYWAY
        if candidate.says("price") and candidate.value >= _LARGE_PRICE and candidate.roles - {"other"}:
            return LARGE_ANYWAY
    return MULTIPLIED_ANYWAY if candidate.may_be_a_quantity else None
