"""The one way to ask a model something. Importing this loads no model library."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol, TypeVar

from pydantic import BaseModel

from aira_chat.errors import ModelFailure
from aira_chat.settings import Settings

Role = Literal["supervisor", "customer", "plan", "formatter", "judge", "knowledge"]
Tool = Callable[..., str]  # read-only, with typed arguments; its docstring is what the model is told
Answer = TypeVar("Answer", bound=BaseModel)

CHARACTERS_PER_TOKEN = 3  # cautious: Portuguese and digits take more tokens than English
_DEEP_ROLES = ("plan", "formatter", "judge")


class ContextTooLong(ModelFailure):
    """The request does not fit the model's context. A shorter one may."""


class Models(Protocol):
    def ask(
        self, role: Role, instructions: str, content: str, schema: type[Answer], tools: Sequence[Tool] = ()
    ) -> Answer:
        """A validated answer, after a bounded loop of tool calls and repairs, or `ModelFailure`.

        `instructions` are static and go first, so that providers can cache them.
        """


def model_for(role: Role, settings: Settings) -> str | None:
    """None for every role while `AIRA_MODEL` is unset, since only that is consent to send documents out."""
    if not settings.model:
        return None
    own: str | None = getattr(settings, f"model_{role}")
    return own or (settings.model_deep if role in _DEEP_ROLES else None) or settings.model
