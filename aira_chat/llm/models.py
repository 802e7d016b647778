"""The one way to ask a model something. Importing this loads no model library."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol, TypeVar

from pydantic import BaseModel

Role = Literal["supervisor", "customer", "plan", "formatter", "judge", "knowledge"]
Tool = Callable[..., str]  # read-only, with typed arguments; its docstring is what the model is told
Answer = TypeVar("Answer", bound=BaseModel)


class Models(Protocol):
    def ask(
        self, role: Role, instructions: str, content: str, schema: type[Answer], tools: Sequence[Tool] = ()
    ) -> Answer:
        """A validated answer, after a bounded loop of tool calls and repairs, or `ModelFailure`.

        `instructions` are static and go first, so that providers can cache them.
        """
