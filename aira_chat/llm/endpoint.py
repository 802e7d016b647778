"""One model on one OpenAI-compatible server: its retries, the features it refuses, and its failures in plain words."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import httpx
import openai
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_openai import ChatOpenAI
from langsmith import tracing_context
from pydantic import SecretStr

from aira_chat.errors import ModelFailure
from aira_chat.llm.models import ContextTooLong
from aira_chat.llm.outline import Json
from aira_chat.messages import say
from aira_chat.settings import Settings

RETRIES = 2  # the client backs off by itself, and honours Retry-After
REST_SECONDS = (
    30  # how long a server that used up its retries is left alone, so that a batch does not wait on each file
)

# How servers name each feature when they refuse it.
_FEATURES = {
    "temperature": ("temperature",),
    "response_format": ("response_format", "json_schema", "grammar", "structured output"),
    "tools": ("tool", "function"),
    "system": ("'system'", "system role", "system message"),
}
_TOO_LONG = ("context length", "context_length", "context size", "context window", "too many tokens", "too long")


class Endpoint:
    def __init__(self, model: str, settings: Settings) -> None:
        self.model = model
        self.refused: set[str] = set()
        self._timeout = settings.model_timeout
        self._outage: tuple[float, str] = (0, "")
        self._chat = ChatOpenAI(
            model=model,
            base_url=_checked_url(settings.openai_base_url or "https://api.openai.com/v1"),
            api_key=settings.openai_api_key or SecretStr("none"),  # local servers want no key, but the client does
            timeout=settings.model_timeout,
            max_retries=RETRIES,
            http_client=httpx.Client(),
            use_responses_api=False if settings.openai_base_url else None,
            disable_streaming=True,
        )

    def send(self, messages: Sequence[BaseMessage], response_format: Json, tools: Sequence[Json]) -> AIMessage:
        """The model's next message. A feature that the server refuses is left out, now and from then on."""
        until, cause = self._outage
        if time.monotonic() < until:
            raise ModelFailure(cause)
        while True:
            options = self._options(response_format, tools)
            try:
                with tracing_context(enabled=False):  # a tracing key in the environment is no consent either
                    return self._chat.invoke(self._spoken(messages), **options)
            except openai.OpenAIError as error:
                if not (feature := self._refused_feature(error, bool(tools))):
                    raise self._failure(error) from error
                self.refused.add(feature)
            except (ValueError, TypeError, LookupError, AttributeError) as error:
                # What the client raises on a 200 that is no chat completion, such as a proxy's login page.
                raise ModelFailure(say("model.not_a_completion")) from error

    def _options(self, response_format: Json, tools: Sequence[Json]) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if "temperature" not in self.refused:
            options["temperature"] = 0
        if tools and "tools" not in self.refused:
            options["tools"] = list(tools)
        if "response_format" not in self.refused:
            # As a plain option the client would parse the reply itself, and raise on one that we can repair.
            options["extra_body"] = {"response_format": response_format}
        return options

    def _spoken(self, messages: Sequence[BaseMessage]) -> list[BaseMessage]:
        if "system" not in self.refused:
            return list(messages)
        instructions, content, *rest = messages
        return [HumanMessage(f"{instructions.text}\n\n{content.text}"), *rest]

    def _refused_feature(self, error: openai.OpenAIError, with_tools: bool) -> str | None:
        if not isinstance(error, openai.APIStatusError) or _too_long(error):
            return None
        if error.status_code not in (400, 404, 422, 500, 501):
            return None
        sent = [name for name in _FEATURES if name not in self.refused and (with_tools or name != "tools")]
        return next((name for name in sent if any(word in str(error).lower() for word in _FEATURES[name])), None)

    def _failure(self, error: openai.OpenAIError) -> ModelFailure:
        # The server's own words are not passed on: they may echo the key or the document.
        status = getattr(error, "status_code", None)
        if _too_long(error):
            return ContextTooLong(say("model.too_long"))
        if status in (401, 403):
            return ModelFailure(say("model.bad_key"))
        if status == 404:
            return ModelFailure(say("model.no_such_model", model=self.model))
        if status and status != 429 and status < 500:
            return ModelFailure(say("model.rejected", status=status))
        if isinstance(error, openai.APITimeoutError):
            cause = say("model.timeout", seconds=f"{self._timeout:g}")
        elif status == 429:
            cause = say("model.rate_limited")
        else:
            cause = say("model.server_error", status=status) if status else say("model.unreachable")
        self._outage = (time.monotonic() + REST_SECONDS, cause)
        return ModelFailure(cause)


def _checked_url(url: str) -> str:
    with suppress(httpx.InvalidURL):
        if httpx.URL(url).scheme in ("http", "https"):
            return url
    raise ModelFailure(say("model.bad_url"))


def _too_long(error: openai.OpenAIError) -> bool:
    status = getattr(error, "status_code", None)
    said = status == 400 and any(words in str(error).lower() for words in _TOO_LONG)
    return said or status == 413 or isinstance(error, ContextOverflowError)
