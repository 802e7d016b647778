"""Models by role. Importing this is cheap: the model libraries load at the first question."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from aira_chat.errors import ModelFailure
from aira_chat.llm.models import Answer, Role, Tool, model_for
from aira_chat.messages import say
from aira_chat.settings import Settings

if TYPE_CHECKING:
    from aira_chat.llm.endpoint import Endpoint

OnUsage = Callable[[Role, str, int, int], None]  # role, model, input tokens, output tokens


class Cache(Protocol):
    def get(self, key: str, /) -> str | None: ...

    def put(self, key: str, value: str, /) -> None: ...


class ChatModels:
    def __init__(self, settings: Settings, cache: Cache | None = None, on_usage: OnUsage | None = None) -> None:
        self.settings = settings
        self.cache = cache
        self.on_usage = on_usage
        self._endpoints: dict[str, Endpoint] = {}

    def ask(
        self, role: Role, instructions: str, content: str, schema: type[Answer], tools: Sequence[Tool] = ()
    ) -> Answer:
        from aira_chat.llm.exchange import Exchange

        return Exchange(self, schema, tools).run(role, instructions, content)

    def endpoint(self, role: Role) -> "Endpoint":
        from aira_chat.llm.endpoint import Endpoint

        if not (model := model_for(role, self.settings)):
            raise ModelFailure(say("model.not_set"))
        if model not in self._endpoints:
            self._endpoints[model] = Endpoint(model, self.settings)
        return self._endpoints[model]
