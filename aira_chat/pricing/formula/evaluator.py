"""Works out cells. Given numbers for the usage cells it calculates; given variables, it gives normal forms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

from aira_chat import limits
from aira_chat.pricing.budget import spend
from aira_chat.pricing.forms.algebra import varies
from aira_chat.pricing.forms.curves import Curve
from aira_chat.pricing.forms.terms import ONE, ZERO, NoForm
from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.functions import FUNCTIONS
from aira_chat.pricing.formula.functions.text import as_a_test
from aira_chat.pricing.formula.syntax import Call, Chain, Constant, External, Name, Node, Reference, walk
from aira_chat.pricing.formula.values import (
    BAD_VALUE,
    RELATIONS,
    Address,
    Array,
    Joined,
    Range,
    Scalar,
    Value,
    cases,
    each,
)

_NESTING = 25  # a cell met deeper than this is worked out first, on its own, so that long chains need no deep stack
_NOT_MODELLED = ("formula.unknown_function", "formula.arguments")
_UNSETTLED = {"TODAY", "NOW", "RAND", "RANDBETWEEN", "RANDARRAY", "INDIRECT", "OFFSET", "WEBSERVICE"}


@dataclass
class Notes:
    """What was seen along the way, for writing the plan in the source's terms and for findings."""

    bounds: set[Fraction] = field(default_factory=set)  # the constants given to MIN, MAX and MEDIAN
    roundings: int = 0
    dead_tests: list[tuple[Address, Curve, Scalar]] = field(default_factory=list)  # the test, and its branch's value
    dead_rows: list[tuple[Address, Fraction]] = field(default_factory=list)  # lookup bounds that never match
    saved: dict[Address, None] = field(default_factory=dict)  # cells taken at their saved result


class _WorkOutFirst(Exception):
    def __init__(self, cell: Address) -> None:
        self.cell = cell


class Evaluator:
    """Rounding to `smooth` or less is treated as exact, and its error kept as slack."""

    def __init__(self, book: Book, smooth: Fraction = ZERO) -> None:
        self.book, self.smooth = book, smooth
        self.notes = Notes()
        self.values: dict[Address, Scalar] = {}
        self.at = Address(0, 1, 1)
        self.reached: Scalar = ONE  # one at the usages that get past the enclosing IFs of this cell
        self.variables: dict[str, Value] = {}
        self._arrays: dict[Range, Array] = {}
        self._readers: dict[Address | Range, set[Address | Range]] = defaultdict(set)
        self._open: list[Address] = []
        self._depth = 0
        self._intersecting = False

    def enter(self, inputs: Mapping[Address, Scalar]) -> None:
        """Gives cells new values, and forgets only what was worked out from them."""
        stale: list[Address | Range] = [at for at, value in inputs.items() if self.values.get(at) != value]
        while stale:
            known = stale.pop()
            stale += self._readers.pop(known, ())
            self._arrays.pop(known, None) if isinstance(known, Range) else self.values.pop(known, None)
        self.values.update(inputs)

    def result(self, cell: Address) -> Scalar:
        waiting = [cell]
        while waiting:
            self._open, self._depth = [], 0
            try:
                self._worked_out(waiting[-1])
                waiting.pop()
            except _WorkOutFirst as deep:
                if deep.cell in waiting:
                    raise self._cycle(waiting[waiting.index(deep.cell) :]) from None
                waiting.append(deep.cell)
            except RecursionError:
                raise Refusal("formula.too_deep", waiting[-1], limit=limits.FORMULA_DEPTH) from None
        return self._worked_out(cell)

    def cell(self, at: Address, reader: Range | None = None) -> Scalar:
        if at not in self.values and not self.book.cell(at).formula:
            return self.book.stored(at)
        self._readers[at].add(reader or self.at)
        return self._worked_out(at)

    def _worked_out(self, at: Address) -> Scalar:
        if at in self.values:
            return self.values[at]
        if not (formula := self.book.cell(at).formula):
            return self.book.stored(at)
        if at in self._open:
            raise self._cycle(self._open[self._open.index(at) :])
        if self._depth > _NESTING:
            raise _WorkOutFirst(at)
        outer = self.at, self.reached, self.variables, self._intersecting
        self.at, self.reached, self.variables, self._intersecting = at, ONE, {}, False
        self._open.append(at)
        try:
            self.values[at] = self._own_or_saved(self.book.tree(formula, at))
        except NoForm as error:
            raise Refusal(f"formula.{error.reason}", at) from None
        finally:
            self.at, self.reached, self.variables, self._intersecting = outer
        self._open.pop()
        return self.values[at]

    def _own_or_saved(self, tree: Node) -> Scalar:
        """A formula that is not modelled takes its saved result, provided that no usage can change it."""
        at, depth = self.at, self._depth
        try:
            value = self._one_value(tree)
            if type(value) is not Joined or value.number is not None or not self._is_settled(tree):
                return value
        except (Refusal, NoForm) as failure:
            self._depth, self._intersecting, self.variables = depth, False, {}
            is_own = isinstance(failure, NoForm) or (failure.cell == at and failure.key in _NOT_MODELLED)
            if not (is_own and self._is_settled(tree)):
                raise
        self.notes.saved[at] = None
        return self.book.stored(at)

    def _is_settled(self, tree: Node) -> bool:
        """Libraries that write formulas without calculating them save a zero, so that is not trusted."""
        if self.book.cell(self.at).value in (None, ZERO, "") and self.book.cell(self.at).value is not False:
            return False
        for node in walk(tree):
            if type(node) is External or (type(node) is Call and node.name in _UNSETTLED):
                return False
            read = self.array(self.evaluate(node)) if isinstance(node, Reference | Name) else ()
            if any(varies(item) or type(item) is Joined for item in read):
                return False
        return True

    def _one_value(self, tree: Node) -> Scalar:
        value, element = self.read(self.evaluate(tree)), self.book.cell(self.at).element
        if isinstance(value, Array) and element is None:
            # Outside an array formula, a range stands for its cell in this row or column.
            self._intersecting = True
            value = self.read(self.evaluate(tree))
        if isinstance(value, Array):
            value = value.stretched(*(element or (0, 0)))
        return each(value, lambda leaf: ZERO if leaf is None else leaf)

    def _cycle(self, cells: Sequence[Address]) -> Refusal:
        return Refusal("formula.cycle", cells[0], path=" → ".join(map(self.book.place, [*cells[:8], cells[0]])))

    def evaluate(self, node: Node) -> Value:
        if type(node) is Constant:
            return node.value
        if type(node) is Reference:
            return self.book.range(node, self.at)
        self._depth += 1
        if type(node) is Chain:
            is_an_emptiness_test = node.operators[0] in RELATIONS and node.operands[1] == Constant(ZERO)
            value = self.evaluate(as_a_test(node.operands[0]) if is_an_emptiness_test else node.operands[0])
            for operator, operand in zip(node.operators, node.operands[1:], strict=True):
                value = self.call(operator, [value, self.evaluate(operand)])
        elif type(node) is Call:
            value = self._function(node)
        elif type(node) is Name:
            value = self._name(node)
        elif type(node) is External:
            raise Refusal("formula.external", self.at, link=node.text)
        self._depth -= 1
        return value

    def _name(self, node: Name) -> Value:
        spend(1)
        if node.text.casefold() in self.variables:
            return self.variables[node.text.casefold()]
        if (meaning := self.book.meaning(node, self.at)) is None:
            raise Refusal("formula.unknown_name", self.at, name=node.text or node.brackets)
        return self.evaluate(meaning)

    def _function(self, node: Call) -> Value:
        spend(0.5)
        if (function := FUNCTIONS.get(node.name)) is None:
            raise Refusal("formula.unknown_function", self.at, name=node.name)
        if not function.takes(len(node.arguments)):
            raise Refusal("formula.arguments", self.at, name=node.name)
        if function.kind == "lazy":
            return function.work(self, *node.arguments)
        return self.call(node.name, [self.evaluate(argument) for argument in node.arguments])

    def call(self, name: str, arguments: Sequence[Value]) -> Value:
        """A function or an operator, on arguments that are worked out already."""
        function = FUNCTIONS[name]
        spend(1)
        spread = [i for i in range(len(arguments)) if function.spreads(i)]
        for i, argument in enumerate(arguments):
            if i not in spread and _holds_ranges(argument):
                return cases(argument, lambda one, i=i: self.call(name, [*arguments[:i], one, *arguments[i + 1 :]]))  # type: ignore[misc]
        work = partial(function.work, self)
        if len(spread) == len(arguments):
            return self.spread(arguments, work)

        def with_whole(*scalars: Scalar) -> Value:
            given = dict(zip(spread, scalars, strict=True))
            return work(*(given.get(i, argument) for i, argument in enumerate(arguments)))

        return self.spread([arguments[i] for i in spread], with_whole)

    def spread(self, arguments: Iterable[Value], work: Callable[..., Value]) -> Value:
        """Does the work once or, when any argument is an array, once for each element."""
        values = [self.read(argument) for argument in arguments]
        shapes = [value.shape for value in values if type(value) is Array]
        if not shapes:
            return work(*values)
        height, width = map(max, zip(*shapes, strict=True))
        spend(height * width)

        def element(row: int, column: int) -> Scalar:
            value = self.read(work(*(v.stretched(row, column) if type(v) is Array else v for v in values)))
            return value.rows[0][0] if type(value) is Array else value

        return Array([[element(row, column) for column in range(width)] for row in range(height)])

    def read(self, value: Value) -> Scalar | Array:
        """The contents of a reference; a lone value for a single cell."""
        if type(value) is Range:
            if value.shape == (1, 1):
                return self.cell(value.corner)
            return self._intersection(value) if self._intersecting else self.array(value)
        if type(value) is Array:
            return value.rows[0][0] if value.shape == (1, 1) else value
        if not _holds_ranges(value):
            return value
        # Usage picks among ranges: pick element by element instead.
        contents = {leaf: self.read(leaf) for leaf in value.leaves if isinstance(leaf, Range | Array)}

        def picked(*elements: Scalar) -> Scalar:
            chosen = dict(zip(contents, elements, strict=True))
            return cases(value, lambda leaf: chosen[leaf] if isinstance(leaf, Range | Array) else leaf)

        return self.spread(contents.values(), picked)

    def array(self, value: Value) -> Array:
        if type(value) is not Range:
            value = self.read(value)
            return value if type(value) is Array else Array([[value]])
        if value not in self._arrays:
            self._arrays[value] = Array([[self.cell(at, value) for at in row] for row in self.book.rows(value)])
        self._readers[value].add(self.at)
        spend(len(self._arrays[value].rows) // 4)
        return self._arrays[value]

    def _intersection(self, cells: Range) -> Scalar:
        top, left, bottom, right = cells.area
        row, column = top if top == bottom else self.at.row, left if left == right else self.at.column
        return (
            self.cell(Address(cells.sheet, row, column))
            if top <= row <= bottom and left <= column <= right
            else BAD_VALUE
        )


def _holds_ranges(value: Value) -> bool:
    return type(value) is Curve and any(isinstance(leaf, Range | Array) for leaf in value.leaves)
