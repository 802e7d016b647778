"""A customer a row, and one formula down a column: what changes from row to row is usage, and the rest is the plan."""

from aira_chat.pricing.formula.values import Address
from aira_chat.readers.sheets.graph import Graph
from aira_chat.readers.sheets.labels import Labels
from aira_chat.readers.sheets.words import PARAMETER, SURE, lean, tags

_FEWEST, _MOST = 3, 30  # rows


def changing_cells(graph: Graph, labels: Labels, first: Address) -> set[Address]:
    """The cells behind the formula that hold other values in the rows below.

    No cell when the rows are few, or may be plans or an invoice's lines: there, what changes is the price.
    """
    below = (first._replace(row=first.row + step) for step in range(_MOST))
    rows = [at for at in below if graph.reads.get(at) and graph.shape(at) == graph.shape(first)]
    about, typed = labels.about_row(first), [at for at in graph.behind([first]) if not graph.reads.get(at)]
    own = [at for at in typed if (at.sheet, at.row) == (first.sheet, first.row)]
    may_share_a_usage = any(not labels[at].tags & PARAMETER for at in graph.inputs.intersection(typed) - set(own))
    names_things = sum(lean(tags(labels[at].row)) >= SURE for at in rows) > len(rows) / 2
    if len(rows) < _FEWEST or (not about & {"who", "when"} and (about or names_things or may_share_a_usage)):
        return set()
    return {at for at in own if len({graph.book.stored(at._replace(row=each.row)) for each in rows}) > 1}
