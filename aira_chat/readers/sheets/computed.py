"""Usage that the sheet works out for itself: a reading less the last one, or the sum of a log."""

from datetime import date
from fractions import Fraction
from itertools import pairwise

from aira_chat.pricing.formula.syntax import Call, Chain, Constant, Node, walk
from aira_chat.pricing.formula.values import Address
from aira_chat.readers.sheets.graph import Graph
from aira_chat.readers.sheets.labels import Labels
from aira_chat.readers.sheets.words import PARAMETER, SURE, lean, tags

_PLAIN = {"+", "-", "*", "/", "MAX", "ABS", "IF", "IFERROR", "OR", "AND", "ISBLANK", "DAYS", "DATEDIF", "MOD"}
_PLAIN |= {"=", "<>", "<", ">", "<=", ">="}
_CONVERSIONS = {0, 1, 24, 60, 1440}  # "both days count", and days as hours or minutes
_TALLIES = {"SUM", "SUMIF", "SUMIFS", "COUNT", "COUNTA", "COUNTIF", "COUNTIFS", "ROWS", "MAX", "AVERAGE", "SUBTOTAL"}
_COUNTS = {"COUNT", "COUNTA", "COUNTIF", "COUNTIFS", "NETWORKDAYS", "DATEDIF"}


def computed_usage(graph: Graph, labels: Labels, cells: list[Address], total: Address) -> dict[Address, Address | None]:
    """Formulas that are themselves the usage, with None; and readings used in place, each with the one before it."""
    found: dict[Address, Address | None] = {}
    formulas = [at for at in cells if graph.reads.get(at)]
    for at in formulas:
        if at != total and _is_tally(graph, labels, at):
            found[at] = None
        for later, earlier in _differences(graph, labels, at):
            elsewhere = any(later in graph.direct(other) for other in formulas if other != at)
            if at != total and not elsewhere and _is_plain(graph, labels, at, {later, earlier}):
                found[at] = None
            else:
                found[later] = earlier
    return found


def _differences(graph: Graph, labels: Labels, at: Address) -> list[tuple[Address, Address]]:
    pairs: list[tuple[Node, Node]] = []
    for node in walk(graph.tree(at)):
        if isinstance(node, Chain) and node.operators[0] == "-":
            pairs.append(next(pairwise(node.operands)))
        elif isinstance(node, Call) and node.name in ("DAYS", "DATEDIF") and len(node.arguments) > 1:
            pairs.append((node.arguments[node.name != "DAYS"], node.arguments[node.name == "DAYS"]))
    cells = [(graph.cell_of(later, at), graph.cell_of(earlier, at)) for later, earlier in pairs]
    return [(a, b) for a, b in cells if a and b and not graph.reads.get(a) and _are_readings(graph, labels, at, a, b)]


def _are_readings(graph: Graph, labels: Labels, at: Address, later: Address, earlier: Address) -> bool:
    if all(
        isinstance(graph.book.cell(each).value, date) or "h:mm" in graph.book.cell(each).number_format
        for each in (later, earlier)
    ):
        return True
    new, old = (
        tags(labels[each].row) | tags(labels[each].header) | tags(labels[each].defined) for each in (later, earlier)
    )
    if (labels[later].tags | labels[earlier].tags) & {"price", "bound", "factor"} or "part" in labels[later].tags:
        return False
    return ("after" in new and "before" in old) or ("reading" in new & old and lean(labels[at].tags) >= SURE)


def _is_plain(graph: Graph, labels: Labels, at: Address, readings: set[Address]) -> bool:
    """Whether the formula gives the difference and no more: no price and no allowance enters it."""
    numbers = {n.value for n in walk(graph.tree(at)) if isinstance(n, Constant) and isinstance(n.value, Fraction)}
    others = [labels[each].tags for each in graph.direct(at) if each not in readings]
    return (
        graph.calls(at) <= _PLAIN
        and numbers <= _CONVERSIONS
        and all(found & PARAMETER == {"factor"} for found in others)
    )


def _is_tally(graph: Graph, labels: Labels, at: Address) -> bool:
    """A count or a sum over a log: rows that are days or branches, not different things with prices of their own."""
    tree = graph.tree(at)
    if not (isinstance(tree, Call) and (calls := graph.calls(at)) <= _TALLIES | _COUNTS):
        return False
    members = [member for cells in graph.reads[at] if cells.shape != (1, 1) for member in graph.members(cells)]
    if not members or any(graph.reads.get(member) for member in members) or labels[at].tags & PARAMETER:
        return False
    if calls & _COUNTS or calls & {"SUMIF", "SUMIFS"}:
        criteria = [graph.book.cell(cells.corner) for cells in graph.reads[at] if cells.shape == (1, 1)]
        return lean(labels[at].tags) >= SURE and not any(isinstance(cell.value, Fraction) for cell in criteria)
    last = labels[members[-1]]
    a_log = not last.row or bool(labels.about_row(members[-1]) & {"when", "who"}) or "when" in tags(last.header)
    return a_log and not last.tags & PARAMETER - {"pick"}
