"""Which formula is the total: one that nothing else reads, once averages, grand totals and remarks are set aside."""

from collections import Counter, defaultdict
from fractions import Fraction

from aira_chat.pricing.formula.book import Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.syntax import Call, Chain, Constant, Node, walk
from aira_chat.pricing.formula.values import RELATIONS, Address
from aira_chat.readers.sheets.graph import Graph
from aira_chat.readers.sheets.labels import Labels
from aira_chat.readers.sheets.rows import changing_cells
from aira_chat.readers.sheets.words import PARAMETER, SURE, lean, tags

_SUMMARIES = {"SUM", "+", "AVERAGE", "SUBTOTAL", "MAX", "MIN", "COUNT", "COUNTA"}
_MOST_LOOKED_AT = 10
_WORDS = {"TEXT", "CONCATENATE", "CONCAT", "TEXTJOIN", "DOLLAR", "FIXED", "TODAY", "NOW", "AND", "OR", "HYPERLINK"}


class Totals:
    def __init__(self, graph: Graph, labels: Labels) -> None:
        self.book, self.graph, self.labels = graph.book, graph, labels
        self.doubtful_sums: list[Address] = []

    def groups(self) -> list[list[Address]]:
        """The candidates, each with the other copies of its formula."""
        graph = self.graph
        self._refuse_broken_totals()
        readers = Counter(cells for read in graph.reads.values() for cells in read)
        ranges_over = Counter(member for cells in readers for member in graph.members(cells))
        waiting = [at for at in graph.reads if not ranges_over[at]]
        ends = []
        while waiting:
            at = waiting.pop()
            if graph.reads[at] and not self._is_by_product(at):
                ends.append(at)
                continue
            readers.subtract(graph.reads[at])
            for member in (
                member for cells in graph.reads[at] if not readers[cells] for member in graph.members(cells)
            ):
                ranges_over[member] -= 1
                waiting += [member] * (member in graph.reads and not ranges_over[member])
        # A total in a cycle is read by something, and is still the total.
        ends += [
            at
            for at in set(graph.reads) - set(graph.behind(ends))
            if ranges_over[at] and self.rank(at) and self._loops(at)
        ]
        copies = defaultdict(list)
        for at in sorted(ends):
            copies[at.sheet, graph.shape(at)].append(at)
        return list(copies.values())

    def _refuse_broken_totals(self) -> None:
        """A total that cannot be parsed reads nothing, and its subtotal would be taken in its place."""
        for at, read in self.graph.reads.items():
            if not read and self.graph.tree(at) == Constant(None) and self.rank(at) == 2:
                self.book.tree(self.book.cell(at).formula or "=0", at)

    def _loops(self, at: Address) -> bool:
        return at in self.graph.behind(self.graph.direct(at))

    def rank(self, at: Address) -> int:
        """2 for a label that says total, 1 for one that says price or fee, and 0 for any other."""
        label = self.labels[at]
        found = tags(label.text) | (tags(label.row) & {"total"})
        is_amount = bool(found & {"amount", "currency"}) or found >= {"month", "generic"}
        if not is_amount and found & {"count", "measure"}:  # "Total de horas"
            return 0
        return 2 if "total" in found else int(is_amount and "unit" not in found)

    def _is_by_product(self, at: Address) -> bool:
        graph, found = self.graph, tags(self.labels[at].text)
        direct, calls = graph.direct(at), graph.calls(at)
        formulas = [each for each in direct if graph.reads.get(each)]
        if _gives_words(graph.tree(at)):
            # A total that is worked out inside its own text must not give way to the subtotal that it reads.
            return not (self.rank(at) == 2 and "&" in calls and calls & {"+", "-", "*", "MAX", "MIN", "SUM"})
        if "%" in self.book.cell(at).number_format:
            return True
        if "unit" in found and "total" not in found:
            return True
        if calls == {"/"} and len(direct) == 2 and direct[0] in graph.direct(direct[1]):  # its share of the column
            return True
        if not formulas:
            return bool(calls) and calls <= {*_SUMMARIES, "-"} - {"MAX", "MIN"} and not self._adds_a_fee(at)
        if calls <= _SUMMARIES and self._repeats(at, formulas):
            return True
        return any(self.rank(each) for each in formulas[:_MOST_LOOKED_AT]) and self._derives(
            at, direct[:_MOST_LOOKED_AT]
        )

    def _adds_a_fee(self, at: Address) -> bool:
        """A sum of typed cells is a tally, unless it is a quantity plus an amount: "=100+B1"."""
        tree = self.graph.tree(at)
        if not (isinstance(tree, Chain) and set(tree.operators) == {"+"}):
            return False
        if not any(map(self._is_usage, self.graph.direct(at))):
            return False
        if any("price" in self.labels[each].tags for each in self.graph.direct(at)):
            self.doubtful_sums.append(at)  # or else a list of fees
        return any(isinstance(part, Constant) and part.value not in (0, 1) for part in tree.operands)

    def restated(self, total: Address, usage: list[Address]) -> list[Address]:
        """Amounts that the total reads and that may be the bill themselves: the total may be a deposit on one."""
        graph = self.graph
        earlier = [at for at in graph.direct(total) if graph.reads.get(at) and at not in usage and self.rank(at)]
        outranking = [at for at in earlier if self.rank(at) == 2 > self.rank(total)]
        if outranking and graph.calls(total) != {"SUM"}:  # among the lines that it adds up, "final" is the last one
            return outranking
        is_variant = any("variant" in tags(self.labels[at].text) for at in (total, *graph.direct(total)))
        return [
            at
            for at in earlier[:_MOST_LOOKED_AT]
            if not self.labels[at].tags & {"money", "part"}  # what a commission is a share of
            and (is_variant or self._rescales(total, at))
            and set(usage).isdisjoint(graph.behind([total], stop=[at]))
        ]

    def _rescales(self, total: Address, amount: Address) -> bool:
        """Whether the total is a multiple or a share of the amount, further from it than a tax or a discount goes."""
        if not self.graph.calls(total) <= {"*", "/", "ROUND"}:
            return False
        calculator = Evaluator(self.book)
        calculator.enter({amount: Fraction(100)})
        try:
            result = calculator.result(total)
        except Refusal:
            return False
        return isinstance(result, Fraction) and not 50 < result < 200

    def _derives(self, at: Address, direct: list[Address]) -> bool:
        """Whether a formula that reads an amount only restates it: as an average, for a year, or with the setup fee."""
        found, calls = tags(self.labels[at].text), self.graph.calls(at) - {"ROUND"}
        near = frozenset().union(*(self.labels[each].tags for each in direct))
        on_usage = {
            use.role for use in self.graph.uses[at] if use.cells.shape == (1, 1) and self._is_usage(use.cells.corner)
        }
        if "aside" in found or "divisor" in on_usage:
            return True
        if "setup" in near and calls <= {"+", "SUM", "*"} and any(self.rank(each) == 2 for each in direct):
            return True
        if "-" in calls and calls <= {"-", "SUM"} and on_usage:
            return "net" in found or not self.rank(at)
        yearly = "year" in found and Constant(Fraction(12)) in walk(self.graph.tree(at))
        return (yearly or "months" in near) and calls <= {"*", "+"}

    def _is_usage(self, at: Address) -> bool:
        return lean(self.labels[at].tags) >= SURE and not (self.graph.reads.get(at) and self.rank(at))

    def _repeats(self, total: Address, parts: list[Address]) -> bool:
        """Whether a sum adds up the same calculation for several months or customers, not the lines of one invoice."""
        graph = self.graph
        (_, alike), *_ = Counter(map(graph.shape, parts)).most_common(1)
        if alike < 2 or alike < len(parts) - 2:
            return False
        one, other = parts[-2:]
        down = one.column == other.column
        about = self.labels.about_row(other) if down else tags(self.labels[other].header) & {"when", "who"}
        adds_more = "+" in graph.calls(total) and any(isinstance(part, Constant) for part in walk(graph.tree(total)))
        if about & {"when", "who"}:
            self.doubtful_sums += [total] * adds_more
            return True
        is_plain = down and not adds_more and alike == len(graph.direct(total))
        changing = changing_cells(graph, self.labels, parts[0]) if is_plain else ()
        if len(changing) == 1 and not any(self.labels[at].tags & PARAMETER for at in changing):
            return True
        behind = [set(graph.behind([at])) for at in (one, other)]
        own = [at for at in behind[1] - behind[0] if not graph.reads.get(at)]
        if "item" in about or not own or any(self.labels[at].tags & PARAMETER for at in own):
            return False
        names_things = all(lean(tags(self.labels[at].row)) >= SURE for at in (one, other))
        if names_things and len(own) == 2 and not self.labels[other].header:  # "Banhos | 12 | 45"
            return False
        if not any(map(self._is_usage, behind[1] - behind[0])):
            return False
        if not (self.labels[other].row if down else self.labels[other].header):
            return True
        self.doubtful_sums.append(total)
        return True


def _gives_words(node: Node) -> bool:
    """Whether the formula gives text or a truth value, whatever the usage."""
    if isinstance(node, Chain):
        return node.operators[0] in (*RELATIONS, "&")
    if isinstance(node, Call) and node.name in ("IF", "IFERROR"):
        return all(map(_gives_words, node.arguments[node.name == "IF" :]))
    return isinstance(node.value, str) if isinstance(node, Constant) else isinstance(node, Call) and node.name in _WORDS
