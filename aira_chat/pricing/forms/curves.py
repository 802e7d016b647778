"""A function of one variable, in pieces."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeGuard

from aira_chat.pricing.budget import spend
from aira_chat.pricing.forms import terms
from aira_chat.pricing.forms.terms import ZERO, Linear, Term

END = 10**40  # stands for "without end": no record holds a quantity anywhere near it

Leaf = Any  # a Linear, or whatever else a spreadsheet gives over a range of usage: text, a truth value, an error


@dataclass(frozen=True)
class Metric:
    """Usage, as `n * step`. `mend` replaces leaves that are no number, before a curve is added to another metric's."""

    name: str
    step: Fraction
    mend: Callable[["Curve"], "Curve"] = field(default=lambda curve: curve, compare=False)
    lowest = 0

    @property
    def order(self) -> tuple[int, list[str]]:
        return 0, [self.name]

    @property
    def usage(self) -> "Curve":
        return Curve(self, (END,), (Term(ZERO, self.step),))


@dataclass(frozen=True)
class Subtotal:
    """A sum over several metrics, scaled to whole numbers. A minimum or a cap is a curve of one."""

    parts: frozenset["Curve"]
    lowest: int

    @cached_property
    def order(self) -> tuple[int, list[str]]:
        """How deeply it nests, and the names of its metrics."""
        inner = [part.variable.order for part in self.parts]
        return 1 + max(depth for depth, _ in inner), sorted({name for _, names in inner for name in names})


Variable = Metric | Subtotal


@dataclass(frozen=True)
class Curve:
    """`ends` holds each piece's last n. `slack` bounds the error from treating rounding to the cent as exact."""

    variable: Variable
    ends: tuple[int, ...]
    leaves: tuple[Leaf, ...]
    slack: Fraction = field(default=ZERO, compare=False)

    @classmethod
    def of(cls, variable: Variable, pieces: Iterable[tuple[int, Leaf]], slack: Fraction = ZERO) -> "Curve":
        ends: list[int] = []
        leaves: list[Leaf] = []
        for end, leaf in pieces:
            spend(1 + len(leaf.stairs) if type(leaf) is Term else 0.5)
            if leaves and type(leaf) is type(leaves[-1]) and leaf == leaves[-1]:  # TRUE is not 1
                ends[-1] = end
            else:
                ends.append(end)
                leaves.append(leaf)
        return cls(variable, tuple(ends), tuple(leaves), slack)

    def __iter__(self) -> Iterator[tuple[int, int, Leaf]]:
        """Each piece's first n, last n and value."""
        start = self.variable.lowest
        for end, leaf in zip(self.ends, self.leaves, strict=True):
            yield start, end, leaf
            start = end + 1

    def at(self, n: int) -> Leaf:
        leaf = self.leaves[min(bisect_left(self.ends, n), len(self.ends) - 1)]
        return terms.at(leaf, n) if isinstance(leaf, Term) else leaf

    def within(self, start: int, end: int) -> Iterator[tuple[int, Leaf]]:
        for index in range(bisect_left(self.ends, start), bisect_left(self.ends, end) + 1):
            yield min(end, self.ends[index]), self.leaves[index]

    def map(self, change: Callable[[Leaf], Leaf], slack: Fraction | None = None) -> "Curve":
        pieces = zip(self.ends, map(change, self.leaves), strict=True)
        return Curve.of(self.variable, pieces, self.slack if slack is None else slack)

    def split(self, change: Callable[[Linear, int, int], Iterable[tuple[int, Leaf]]]) -> "Curve":
        """Each numeric piece replaced by the pieces that `change` makes of it."""
        changed = (change(leaf, start, end) if is_linear(leaf) else [(end, leaf)] for start, end, leaf in self)
        return Curve.of(self.variable, (piece for pieces in changed for piece in pieces))

    def beside(self, other: "Curve") -> Iterator[tuple[int, int, Leaf, Leaf]]:
        start, mine, theirs = self.variable.lowest, 0, 0
        while start <= END:
            end = min(self.ends[mine], other.ends[theirs])
            yield start, end, self.leaves[mine], other.leaves[theirs]
            mine, theirs, start = mine + (self.ends[mine] == end), theirs + (other.ends[theirs] == end), end + 1

    @cached_property
    def tidy(self) -> "Curve":
        """The fewest pieces, each reaching as far as it holds: `< 100` and `<= 100` agree where the price does."""
        kept: list[tuple[int, int, Leaf]] = []
        for start, end, leaf in self:
            spend(2)
            while kept and is_linear(leaf) and is_linear(kept[-1][2]):
                first, last, before = kept[-1]
                agreed = terms.zero_until(leaf - before, start, end)
                if agreed < end and terms.zero_until(leaf - before, first, last) < last:
                    kept[-1], start = (first, agreed, before), agreed + 1
                    break
                start, leaf = kept.pop()[0], before if agreed == end else leaf
            kept.append((start, end, leaf))
        return Curve.of(self.variable, ((end, _simplest(leaf, start, end)) for start, end, leaf in kept), self.slack)


def is_linear(leaf: Leaf) -> TypeGuard[Linear]:
    return type(leaf) is Fraction or type(leaf) is Term


def _simplest(leaf: Leaf, start: int, end: int) -> Leaf:
    """Stairs that cancel out give way to the line that they hide."""
    if not (isinstance(leaf, Term) and leaf.stairs):
        return leaf
    line = terms.term(terms.at(leaf, start) - terms.trend(leaf) * start, terms.trend(leaf))
    return line if end == END and terms.zero_until(leaf - line, start, end) == end else leaf
