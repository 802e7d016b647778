"""Which cells each formula reads, and what it does with them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from aira_chat import limits
from aira_chat.pricing.budget import spend
from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.functions import FUNCTIONS
from aira_chat.pricing.formula.syntax import Call, Chain, Constant, Name, Node, Reference, children, walk
from aira_chat.pricing.formula.values import RELATIONS, Address, Range
from aira_chat.schemas.workbook import LAST_COLUMN, LAST_ROW, dragged

# A "key" is looked up in a "table". A "tested" cell is compared with a number, a range or an array.
Role = Literal["key", "table", "tested", "compared", "multiplied", "divisor", "other"]
_PACKAGERS = {
    "CEILING",
    "CEILING.MATH",
    "FLOOR",
    "FLOOR.MATH",
    "MROUND",
    "MOD",
    "QUOTIENT",
    "ROUND",
    "ROUNDUP",
    "ROUNDDOWN",
}


@dataclass(frozen=True)
class Use:
    cells: Range
    role: Role


class Graph:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.uses = {at: self._uses_of(at) for at, cell in book.cells() if cell.formula}
        self._members: dict[Range, list[Address]] = {}
        self.reads = {at: list(dict.fromkeys(use.cells for use in uses)) for at, uses in self.uses.items()}
        self.inputs = {cells.corner for read in self.reads.values() for cells in read if cells.shape == (1, 1)}

    def tree(self, at: Address) -> Node:
        """A formula that cannot be parsed reads nothing here; it is refused if the total needs it."""
        try:
            return self.book.tree(self.book.cell(at).formula or "=0", at)
        except Refusal:
            return Constant(None)

    def members(self, cells: Range) -> list[Address]:
        """A range's filled cells. A single cell counts even when blank: it may be waiting for the usage."""
        if cells not in self._members:
            filled = self.book.sheets[cells.sheet].cells
            every = [at for row in self.book.rows(cells) for at in row]
            self._members[cells] = [at for at in every if at[1:] in filled or cells.shape == (1, 1)]
        return self._members[cells]

    def cell_of(self, node: Node, at: Address) -> Address | None:
        """The one cell that a reference or a name in the formula at `at` stands for."""
        node = self._resolved(node, at, {})
        cells = self.book.range(node, at) if isinstance(node, Reference) and _is_cell(node) else None
        return cells.corner if isinstance(cells, Range) else None

    def direct(self, at: Address) -> list[Address]:
        return list(dict.fromkeys(member for cells in self.reads.get(at, ()) for member in self.members(cells)))

    def behind(self, totals: Iterable[Address], stop: Iterable[Address] = ()) -> list[Address]:
        """These cells and all that they rest on, in the sheet's order, going no further back than `stop`."""
        seen, opened, stopped = set(totals), set(), set(stop)
        waiting = list(seen)
        while waiting:
            at = waiting.pop()
            for cells in () if at in stopped else self.reads.get(at, ()):
                if cells not in opened:
                    opened.add(cells)
                    waiting += (fresh := [member for member in self.members(cells) if member not in seen])
                    seen.update(fresh)
        spend(len(seen) // 4)
        return sorted(seen)

    def roles(self, formulas: Iterable[Address]) -> dict[Address, set[Role]]:
        found: dict[Address, set[Role]] = defaultdict(set)
        for use in {use for at in formulas for use in self.uses.get(at, ())}:
            for member in self.members(use.cells):
                found[member].add(use.role)
        return found

    def shape(self, at: Address) -> str:
        """The same for every copy of a dragged formula."""
        return dragged(self.book.cell(at).formula or "", 2 * LAST_ROW - at.row, 2 * LAST_COLUMN - at.column)

    def calls(self, at: Address) -> set[str]:
        """The formula's operators, and its functions by their English names."""
        nodes = list(walk(self.tree(at)))
        names = {FUNCTIONS[n.name].name if n.name in FUNCTIONS else n.name for n in nodes if isinstance(n, Call)}
        return names | {operator for node in nodes if isinstance(node, Chain) for operator in node.operators}

    def _uses_of(self, at: Address) -> list[Use]:
        spend(3)
        uses = list(self._uses(self.tree(at), at, "other", {}, 0))
        # Next to a range of bounds that one cell is tested against, ranges of the same shape are its prices.
        bounds = {use.cells.shape for use in uses if use.role == "table" and use.cells.shape != (1, 1)}
        return [Use(use.cells, "table") if use.cells.shape in bounds else use for use in uses]

    def _resolved(self, node: Node, at: Address, variables: dict[str, Node]) -> Node:
        for _ in range(limits.FORMULA_DEPTH):
            if not isinstance(node, Name):
                break
            try:
                node = variables.get(node.text.casefold()) or self.book.meaning(node, at) or Constant(None)
            except Refusal:
                break
        return node

    def _uses(self, node: Node, at: Address, role: Role, variables: dict[str, Node], depth: int) -> Iterator[Use]:
        node = self._resolved(node, at, variables)
        spend(0.5)
        if isinstance(node, Reference) and isinstance(cells := self.book.range(node, at), Range):
            yield Use(cells, role)
        if depth > 2 * limits.FORMULA_DEPTH:  # a name that is defined by itself
            return
        parts = children(node)
        if isinstance(node, Call) and node.name == "LET":
            for name, definition in zip(parts[:-1:2], parts[1::2], strict=False):
                yield from self._uses(definition, at, "other", variables, depth + 1)
                simple = self._resolved(definition, at, variables)
                meaning = simple if isinstance(simple, Reference | Constant) else Constant(None)
                variables = variables | {getattr(name, "text", "").casefold(): meaning}
            parts = parts[-1:]
        parts = tuple(self._resolved(part, at, variables) for part in parts)
        for position, part in enumerate(parts):
            own = _role(node, position, parts)
            inherited = role == "key" or (role == "table" and not _is_cell(part))
            yield from self._uses(part, at, role if inherited and own != "divisor" else own, variables, depth + 1)


def _is_cell(node: Node) -> bool:
    return isinstance(node, Reference) and node.area[:2] == node.area[2:]


def _role(node: Node, position: int, parts: tuple[Node, ...]) -> Role:
    if isinstance(node, Chain):
        before = node.operators[position - 1] if position else ""
        if node.operators[0] in RELATIONS:
            return _role_in_test(parts[position], parts[position - 1])
        return "divisor" if before == "/" else "multiplied" if node.operators[0] in "*/" else "other"
    if not (isinstance(node, Call) and (function := FUNCTIONS.get(node.name))):
        return "other"
    if position in function.tables:
        return "table"
    if position == 0 and 1 in function.tables:
        return "key"
    if function.name in ("MIN", "MAX") and len(parts) == 2 and _is_cell(parts[position]):
        return _role_in_test(parts[position], parts[position - 1])
    if function.name in _PACKAGERS:
        return "divisor" if position else "multiplied"
    return "multiplied" if function.name in ("SUMPRODUCT", "PRODUCT") else "other"


def _role_in_test(part: Node, other: Node) -> Role:
    if not _is_cell(part):
        return "table" if isinstance(part, Reference) and _is_cell(other) else "other"
    against_many = isinstance(other, Reference) and not _is_cell(other)
    literal = isinstance(other, Constant) and other.value and not isinstance(other.value, str | bool)
    return "tested" if against_many or literal else "compared"
