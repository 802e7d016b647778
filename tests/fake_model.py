"""A scripted OpenAI-compatible server, for tests that run the real client with no network.

model = FakeModel(respx_mock, {"total": "1"}, calls("search", words="fee"), httpx.Response(429))
ChatModels(model.settings).ask(...)
"""

import json

import httpx

from aira_chat.settings import Settings

URL = "http://model.test/v1"


def completion(finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": None, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "fake", "choices": [choice], "usage": usage}
    return httpx.Response(200, json=body)


def calls(name, /, **arguments):
    call = {"id": "call_1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return completion("tool_calls", tool_calls=[call])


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
        if isinstance(reply, httpx.Response):
            return httpx.Response(reply.status_code, headers=reply.headers, content=reply.content)
        return completion(content=reply if isinstance(reply, str) else json.dumps(reply))


def _schema_name(body):
    return body.get("response_format", {}).get("json_schema", {}).get("name")
