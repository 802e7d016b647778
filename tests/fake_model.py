"""A scripted OpenAI-compatible server, for tests that run the real client with no network.

model = FakeModel(respx_mock, {"total": "1"}, calls("search", words="fee"), httpx.Response(429))
ChatModels(model.settings).ask(...)

Any reply is streamed, in small pieces, to a request that asks for a stream.
"""

import json
import re

import httpx

from aira_chat.settings import Settings

URL = "http://model.test/v1"


def completion(finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": None, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "fake", "choices": [choice], "usage": usage}
    return httpx.Response(200, json=body)


def calls(*wanted, **arguments):
    """`calls("a", x=1)` is one tool call, and `calls(("a", {"x": 1}), ("b", {}))` is several in one reply.

    Arguments given as text are sent as they are. With several calls, `content=` is the text beside them.
    """
    wanted, message = ([(wanted[0], arguments)], {}) if isinstance(wanted[0], str) else (wanted, arguments)
    functions = [{"name": name, "arguments": it if isinstance(it, str) else json.dumps(it)} for name, it in wanted]
    tool_calls = [{"id": f"call_{n}", "type": "function", "function": it} for n, it in enumerate(functions, 1)]
    return completion("tool_calls", tool_calls=tool_calls, **message)


def streamed(response):
    """A completion as server-sent events: its text word by word, and each call's arguments in two halves."""
    body = response.json()
    message, finish_reason = body["choices"][0]["message"], body["choices"][0]["finish_reason"]
    text, tool_calls = message.pop("content") or "", message.pop("tool_calls", [])
    deltas = [message, *({"content": word} for word in re.findall(r"\S+\s*|\s+", text))]
    for index, call in enumerate(tool_calls):
        arguments = call["function"]["arguments"]
        half = len(arguments) // 2
        first = call | {"function": call["function"] | {"arguments": arguments[:half]}}
        deltas += [
            {"tool_calls": [{"index": index, **it}]} for it in (first, {"function": {"arguments": arguments[half:]}})
        ]
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": finish_reason}]
    head = body | {"object": "chat.completion.chunk", "usage": None}
    chunks = [head | {"choices": [{"index": 0, **choice}]} for choice in choices]
    chunks.append(head | {"choices": [], "usage": body["usage"]})
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=events)


def refusal(status, message="no"):
    """An HTTP error that asks to be retried at once, so that no test waits."""
    return httpx.Response(status, json={"error": {"message": message}}, headers={"retry-after-ms": "1"})


class FakeModel:
    """Gives its replies in order, and repeats the last. `requests` holds the bodies that it was sent.

    A reply is a dict (sent as JSON), text, a response, an exception to raise, or a function from the request's
    body to one of those. Keywords script the replies to one answer schema, by its name.
    """

    def __init__(self, router, *replies, **by_schema):
        self.requests = []
        self.settings = Settings(model="quick", model_deep="deep", openai_base_url=URL)
        self._scripts = {name: each if isinstance(each, list) else [each] for name, each in by_schema.items()}
        self._others = list(replies) or [refusal(400, "nothing was scripted")]
        router.post(f"{URL}/chat/completions").mock(side_effect=self._answer)

    @property
    def asked(self):
        """The name of the schema that each request asked for."""
        return [_schema_name(body) for body in self.requests]

    def _answer(self, request):
        body = json.loads(request.content)
        self.requests.append(body)
        script = self._scripts.get(_schema_name(body), self._others)
        reply = script.pop(0) if len(script) > 1 else script[0]
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        if not isinstance(reply, httpx.Response):
            reply = completion(content=reply if isinstance(reply, str) else json.dumps(reply))
        if body.get("stream") and b'"chat.completion"' in reply.content:
            return streamed(reply)
        return httpx.Response(reply.status_code, headers=reply.headers, content=reply.content)


def _schema_name(body):
    """Read from the instructions, since a request with tools has no `response_format`."""
    named = re.search(r"one JSON object of type (\w+)", body["messages"][0]["content"])
    return named and named[1]
