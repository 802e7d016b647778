"""The one way to ask a model something. Importing this loads no model library."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

from pydantic import BaseModel

from aira_chat.errors import ModelFailure
from aira_chat.settings import Settings

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage, BaseMessage

Json = dict[str, Any]
OnText = Callable[[str], None]
Role = Literal["supervisor", "customer", "plan", "formatter", "judge", "knowledge"]
Tool = Callable[..., str]  # read-only, with typed arguments; its docstring is what the model is told
Answer = TypeVar("Answer", bound=BaseModel)

CHARACTERS_PER_TOKEN = 3  # cautious: Portuguese and digits take more tokens than English
REPAIRS = 2
_DEEP_ROLES = ("plan", "formatter", "judge")


class ContextTooLong(ModelFailure):
    """The request does not fit the model's context. A shorter one may."""


class InvalidAnswer(ModelFailure):
    """The answer does not fit its schema. `text` is the answer, and `errors` tells a model what to mend in it."""

    def __init__(self, message: str, text: str, errors: str) -> None:
        super().__init__(message)
        self.text = text
        self.errors = errors


class Models(Protocol):
    def ask(
        self,
        role: Role,
        instructions: str,
        content: str,
        schema: type[Answer],
        tools: Sequence[Tool] = (),
        *,
        repairs: int = REPAIRS,
    ) -> Answer:
        """A validated answer, after a bounded loop of tool calls and repairs, or `ModelFailure`.

        `instructions` are static and go first, so that providers can cache them. An answer that is still not
        valid after the repairs raises `InvalidAnswer`.
        """

    def reply(
        self, role: Role, messages: Sequence["BaseMessage"], tools: Sequence[Json], on_text: OnText | None = None
    ) -> "AIMessage":
        """The model's next message, from one uncached call with tools in OpenAI's form, or `ModelFailure`.

        With `on_text` the text is streamed to it. Send the message back as it is, since it carries what the
        provider wants to see again. In a call's arguments, a number with a fraction is given as text.
        """


def model_for(role: Role, settings: Settings) -> str | None:
    """None for every role while `AIRA_MODEL` is unset, since only that is consent to send documents out."""
    if not settings.model:
        return None
    own: str | None = getattr(settings, f"model_{role}")
    return own or (settings.model_deep if role in _DEEP_ROLES else None) or settings.model
