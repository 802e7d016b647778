"""Models by role. Importing this is cheap: the model libraries load at the first question."""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from pydantic import BaseModel

from aira_chat.errors import ModelFailure
from aira_chat.llm.models import (
    CHARACTERS_PER_TOKEN,
    REPAIRS,
    Answer,
    ContextTooLong,
    Json,
    OnText,
    Role,
    Tool,
    model_for,
)
from aira_chat.messages import say
from aira_chat.settings import Settings

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage, BaseMessage

    from aira_chat.llm.endpoint import Endpoint

OnUsage = Callable[[Role, str, int, int], None]  # role, model, input tokens, output tokens
OnFailure = Callable[[Role, str, str], None]  # role, model, the cause as the operator is told it


class Cache(Protocol):
    def get(self, key: str, /) -> str | None: ...

    def put(self, key: str, value: str, /) -> None: ...


class ChatModels:
    def __init__(
        self,
        settings: Settings,
        cache: Cache | None = None,
        on_usage: OnUsage | None = None,
        on_failure: OnFailure | None = None,
    ) -> None:
        self.settings = settings
        self.cache = cache
        self.on_usage = on_usage
        self.on_failure = on_failure
        self._endpoints: dict[str, Endpoint] = {}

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
        from aira_chat.llm.exchange import Exchange

        try:
            return Exchange(self, schema, tools).run(role, instructions, content, repairs)
        except ModelFailure as failure:
            self._count(role, failure)
            raise

    def reply(
        self, role: Role, messages: Sequence["BaseMessage"], tools: Sequence[Json], on_text: OnText | None = None
    ) -> "AIMessage":
        try:
            message = self.send(role, messages, tools, on_text=on_text)
            if was_cut_off(message):  # the calls that were lost would be half a request, dropped in silence
                raise ModelFailure(say("model.cut_off"))
        except ModelFailure as failure:
            self._count(role, failure)
            raise
        return message

    def send(
        self,
        role: Role,
        messages: Sequence["BaseMessage"],
        tools: Sequence[Json] = (),
        schema: type[BaseModel] | None = None,
        on_text: OnText | None = None,
    ) -> "AIMessage":
        """One call, within the context budget, with its usage counted."""
        endpoint = self.endpoint(role)
        calls = [call["args"] for message in messages for call in getattr(message, "tool_calls", [])]
        size = sum(len(message.text) for message in messages) + len(json.dumps([calls, tools], ensure_ascii=False))
        # Some servers cut an over-long prompt without a word, and the model then answers from half a contract.
        if size > self.settings.model_context * CHARACTERS_PER_TOKEN:
            raise ContextTooLong(say("model.too_long"))
        reply = endpoint.send(messages, tools, schema, on_text)
        if self.on_usage:
            usage = reply.usage_metadata
            tokens = (usage["input_tokens"], usage["output_tokens"]) if usage else (0, 0)
            self.on_usage(role, endpoint.model, *tokens)
        if reply.additional_kwargs.get("refusal") or reply.response_metadata.get("finish_reason") == "content_filter":
            raise ModelFailure(say("model.refused"))
        return reply

    def _count(self, role: Role, failure: ModelFailure) -> None:
        if self.on_failure and (model := model_for(role, self.settings)):
            self.on_failure(role, model, str(failure))

    def endpoint(self, role: Role) -> "Endpoint":
        from aira_chat.llm.endpoint import Endpoint

        if not (model := model_for(role, self.settings)):
            raise ModelFailure(say("model.not_set"))
        if model not in self._endpoints:
            self._endpoints[model] = Endpoint(model, self.settings)
        return self._endpoints[model]


def was_cut_off(reply: "AIMessage") -> bool:
    metadata = reply.response_metadata
    return metadata.get("finish_reason") == "length" or metadata.get("status") == "incomplete"
