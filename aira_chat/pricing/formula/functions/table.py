"""The table of functions, by their English and Portuguese names."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

from aira_chat.pricing.formula.book import Refusal
from aira_chat.pricing.formula.values import Value

if TYPE_CHECKING:
    from aira_chat.pricing.formula.evaluator import Evaluator

Context: TypeAlias = "Evaluator"
Work = TypeVar("Work", bound=Callable[..., Value])
EVERY = range(256)
_TAKES_MORE = 0x04  # the flag on a function's code that marks *arguments


@dataclass(frozen=True)
class Function:
    """A `lazy` function gets its arguments as trees. Any other gets values: those at the positions in `whole` as they
    are, ranges included, and the rest one element at a time. `tables` are the positions that hold a price table.
    """

    name: str
    work: Callable[..., Value]
    kind: Literal["eager", "lazy"]
    whole: Container[int]
    tables: Container[int]

    def spreads(self, position: int) -> bool:
        return position not in self.whole

    def takes(self, count: int) -> bool:
        code = self.work.__code__
        most = code.co_argcount - 1
        return most - len(self.work.__defaults__ or ()) <= count <= (255 if code.co_flags & _TAKES_MORE else most)


FUNCTIONS: dict[str, Function] = {}


def refusal(context: Context, name: str) -> Refusal:
    """For arguments that are not modelled, or on which spreadsheets disagree. An error value could be swallowed."""
    return Refusal("formula.arguments", context.at, name=name)


def function(
    names: str, *, lazy: bool = False, whole: Container[int] = (), tables: Container[int] = ()
) -> Callable[[Work], Work]:
    """`names` starts with the English one. The function's first parameter is the evaluator."""

    def register(work: Work) -> Work:
        entry = Function(names.split()[0], work, "lazy" if lazy else "eager", whole, tables)
        FUNCTIONS.update(dict.fromkeys(names.split(), entry))
        return work

    return register
