"""One model on one OpenAI-compatible server: its retries, the features it refuses, and its failures in plain words."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

import httpx
import openai
from langchain_core.exceptions import ContextOverflowError, IncompleteStreamError
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, HumanMessage
from langchain_core.messages.ai import add_ai_message_chunks
from langsmith import tracing_context
from pydantic import BaseModel, SecretStr

from aira_chat.errors import ModelFailure
from aira_chat.llm import deadline
from aira_chat.llm.client import Client, whole
from aira_chat.llm.models import ContextTooLong, Json, OnText
from aira_chat.llm.outline import response_format
from aira_chat.messages import say
from aira_chat.settings import Settings

RETRIES = 2  # the client backs off by itself, and honours Retry-After
# How long a server that used up its retries is left alone, so that a batch does not wait on each file.
REST_SECONDS = 30

# How servers name each feature when they refuse it. A refusal that names two is taken to be of the first.
_FEATURES = {
    "temperature": r"temperature",
    "stream_options": r"stream_options|include_usage",
    "stream": r"\bstream",
    "strict": r"\bstrict|invalid schema",
    "response_format": r"response_format|json_schema|grammar|structured output",
    "tools": r"tool|function",
    "system": r"'system'|system role|system message",
}
# Tools are refused only in words like these. Other errors name them too, such as one about a single bad call.
_UNSUPPORTED = r"support|requires|not allowed|not permitted|not enabled|unknown (field|param)|unrecognized"
_TOO_LONG = ("context length", "context_length", "context size", "context window", "too many tokens", "too long")


class ToolsRefused(ModelFailure):
    """The server or the model takes no tools."""


class Endpoint:
    def __init__(self, model: str, settings: Settings) -> None:
        self.model = model
        self.refused: set[str] = set()
        self._timeout = settings.model_timeout
        self._outage: tuple[float, str] = (0, "")
        url = _checked_url(settings.openai_base_url or "https://api.openai.com/v1")
        self._chat = Client(
            model=model,
            base_url=url,
            api_key=settings.openai_api_key or SecretStr("none"),  # local servers want no key, but the client does
            timeout=settings.model_timeout,
            max_retries=RETRIES,
            http_client=deadline.http_client(),
            use_responses_api=False if settings.openai_base_url else None,
            # OpenAI keeps a request unless it is told not to. Other servers may reject the field.
            store=False if httpx.URL(url).host.endswith("api.openai.com") else None,
            require_finish_signal=True,  # or a stream that breaks off passes for a whole reply
        )

    def send(
        self,
        messages: Sequence[BaseMessage],
        tools: Sequence[Json] = (),
        schema: type[BaseModel] | None = None,
        on_text: OnText | None = None,
    ) -> AIMessage:
        """The model's next message. A feature that the server refuses is left out, now and from then on.

        Tools are the exception: without them the request would mean something else, so `ToolsRefused` is raised.
        """
        until, cause = self._outage
        if time.monotonic() < until:
            raise ModelFailure(cause)
        pieces: list[AIMessage] = []
        try:
            for piece in deadline.within(self._timeout, lambda: self._pieces(messages, tools, schema, bool(on_text))):
                pieces.append(piece)
                if on_text and piece.text:
                    on_text(str(piece.text))
        except TimeoutError as error:
            raise self._failure(error) from error
        chunks = [piece for piece in pieces if isinstance(piece, AIMessageChunk)]
        return whole(add_ai_message_chunks(*chunks) if chunks else pieces[0])

    def _pieces(
        self, messages: Sequence[BaseMessage], tools: Sequence[Json], schema: type[BaseModel] | None, stream: bool
    ) -> Iterator[AIMessage]:
        """The reply, in one piece or as it is streamed."""
        wanted = {"temperature", "system"}
        # Never both: given a schema too, vLLM and Ollama call no tool, and report no error.
        wanted |= {"tools"} if tools else {"response_format", "strict"} if schema else set()
        wanted |= {"stream", "stream_options"} if stream else set()
        while not (tools and "tools" in self.refused):
            features, started = wanted - self.refused, False
            try:
                for piece in self._call(messages, tools, schema, features):
                    started = started or bool(piece.text or piece.additional_kwargs)
                    yield piece
                return
            except (openai.OpenAIError, httpx.HTTPError) as error:
                if started or not (feature := _refused_feature(error, features)):
                    raise self._failure(error) from error
                self.refused.add(feature)
            except (ValueError, TypeError, LookupError, AttributeError, IncompleteStreamError) as error:
                # What the client raises on a 200 that is no chat completion, such as a proxy's login page.
                if started or "stream" not in features:
                    raise ModelFailure(say("model.broke_off" if started else "model.not_a_completion")) from error
                self.refused.add("stream")
        raise ToolsRefused(say("model.no_tools", model=self.model))

    def _call(
        self, messages: Sequence[BaseMessage], tools: Sequence[Json], schema: type[BaseModel] | None, features: set[str]
    ) -> Iterator[AIMessage]:
        options: dict[str, Any] = {}
        if "temperature" in features:
            options["temperature"] = 0
        if "tools" in features:
            options["tools"] = list(tools)
        if schema and "response_format" in features:
            options["answer_format"] = response_format(schema, "strict" in features)
        sent = list(messages) if "system" in features else _without_system_role(messages)
        with tracing_context(enabled=False):  # a tracing key in the environment is no consent either
            if "stream" in features:
                yield from self._chat.stream(sent, stream_usage="stream_options" in features, **options)
            else:
                yield self._chat.invoke(sent, **options)

    def _failure(self, error: Exception) -> ModelFailure:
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
        if isinstance(error, openai.APITimeoutError | httpx.TimeoutException | TimeoutError):
            cause = say("model.timeout", seconds=f"{self._timeout:g}")
        elif status == 429:
            cause = say("model.rate_limited")
        else:
            cause = say("model.server_error", status=status) if status else say("model.unreachable")
        self._outage = (time.monotonic() + REST_SECONDS, cause)
        return ModelFailure(cause)


def _without_system_role(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The instructions joined to the user's first message, since such servers want the turns to alternate."""
    opening = list(takewhile(lambda message: message.type in ("system", "human"), messages))
    rest = (HumanMessage(each.text) if each.type == "system" else each for each in messages[len(opening) :])
    return [HumanMessage("\n\n".join(message.text for message in opening)), *rest]


def _refused_feature(error: Exception, sent: set[str]) -> str | None:
    if getattr(error, "status_code", None) not in (400, 404, 422, 500, 501) or _too_long(error):
        return None
    said = str(error).lower()
    suspects = sent if re.search(_UNSUPPORTED, said) else sent - {"tools"}
    return next((name for name, words in _FEATURES.items() if name in suspects and re.search(words, said)), None)


def _checked_url(url: str) -> str:
    with suppress(httpx.InvalidURL):
        if httpx.URL(url).scheme in ("http", "https"):
            return url
    raise ModelFailure(say("model.bad_url"))


def _too_long(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    said = status == 400 and any(words in str(error).lower() for words in _TOO_LONG)
    return said or status == 413 or isinstance(error, ContextOverflowError)
