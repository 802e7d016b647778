"""The traps of real servers."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from langchain_core.messages import HumanMessage, ToolMessage
from pydantic import BaseModel

from aira_chat.errors import ModelFailure
from aira_chat.llm.chat import ChatModels
from aira_chat.llm.outline import response_format
from aira_chat.readers.model.forms import Verdict
from aira_chat.readers.model.plan_forms import PlansByCharge, PlansByFact
from aira_chat.settings import Settings
from tests.fake_model import FakeModel, calls, completion, refusal
from tests.llm.test_chat import GOOD, Shelf, ask, look_up
from tests.llm.test_reply import TOOLS


def test_tools_and_a_schema_never_share_a_request(respx_mock):
    model = FakeModel(respx_mock, calls("look_up", name="Pro"), "no idea", GOOD)
    ask(ChatModels(model.settings), tools=[look_up])
    sent = [("tools" in body, "response_format" in body) for body in model.requests]
    assert sent == [(True, False), (True, False), (False, True)]


def test_a_reader_sends_a_thought_signature_back_even_from_the_cache(respx_mock):
    call = {"id": "c1", "type": "function", "function": {"name": "look_up", "arguments": '{"name": "Pro"}'}}
    call["extra_content"] = {"google": {"thought_signature": "c2ln"}}
    model, shelf = FakeModel(respx_mock, completion("tool_calls", tool_calls=[call]), GOOD), Shelf()
    ask(ChatModels(model.settings, shelf), tools=[look_up])
    shelf.popitem()  # the answer, which leaves the call
    ask(ChatModels(model.settings, shelf), tools=[look_up])
    assert [body["messages"][2]["tool_calls"] for body in model.requests[1:]] == [[call], [call]]


def test_every_call_of_a_reply_gets_a_result(respx_mock):
    many = calls(*(("look_up", {"name": str(number)}) for number in range(6)), ("look_up", "{"))
    model = FakeModel(respx_mock, many, GOOD)
    ask(ChatModels(model.settings), tools=[look_up])
    _, _, asked, *results = model.requests[1]["messages"]
    assert [call["id"] for call in asked["tool_calls"]] == [result["tool_call_id"] for result in results]


def objects_in(node):
    if isinstance(node, dict) and node.get("type") == "object":
        yield node
    for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from objects_in(inner)


@pytest.mark.parametrize("form", [PlansByCharge, PlansByFact, Verdict])
def test_a_schema_is_strict(form):
    sent = response_format(form, True)["json_schema"]
    rules = {(node["required"] == [*node["properties"]], node["additionalProperties"]) for node in objects_in(sent)}
    assert (sent["strict"], rules) == (True, {(True, False)})


def test_a_schema_with_free_keys_is_not_called_strict():
    class Counts(BaseModel):
        by_name: dict[str, int]

    assert "strict" not in response_format(Counts, True)["json_schema"]


def test_a_server_that_refuses_a_strict_schema_gets_a_loose_one(respx_mock):
    model = FakeModel(respx_mock, refusal(400, "response_format: strict is not supported"), GOOD)
    ask(ChatModels(model.settings))
    assert [body["response_format"]["json_schema"].get("strict") for body in model.requests] == [True, None]


def at_openai(respx_mock, model, *output):
    body = {"id": "resp_1", "object": "response", "created_at": 0, "model": model, "status": "completed"}
    respx_mock.post("https://api.openai.com/v1/responses").respond(json=body | {"output": output})
    respx_mock.post("https://api.openai.com/v1/chat/completions").respond(
        json=completion(content=json.dumps(GOOD)).json()
    )
    return ChatModels(Settings(model=model, openai_api_key="key"))


@pytest.mark.respx(assert_all_called=False)
@pytest.mark.parametrize(("model", "path"), [("gpt-4.1", "/v1/chat/completions"), ("gpt-5-codex", "/v1/responses")])
def test_openai_is_told_to_store_nothing(respx_mock, model, path):
    text = {"type": "output_text", "text": json.dumps(GOOD), "annotations": []}
    ask(at_openai(respx_mock, model, {"type": "message", "id": "m", "role": "assistant", "content": [text]}))
    request = respx_mock.calls.last.request
    assert (request.url.path, json.loads(request.content)["store"]) == (path, False)
    assert b'"strict":true' in request.content


@pytest.mark.respx(assert_all_called=False)
def test_a_call_through_the_responses_api_goes_back_with_its_reasoning(respx_mock):
    reasoning = {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "c2ln"}
    call = {"type": "function_call", "id": "f", "call_id": "c1", "name": "stage", "arguments": '{"fee": 1.50}'}
    models, messages = at_openai(respx_mock, "gpt-5-codex", reasoning, call), [HumanMessage("hello")]
    message = models.reply("supervisor", messages, TOOLS)
    assert message.tool_calls[0]["args"] == {"fee": "1.50"}
    models.reply("supervisor", [*messages, message, ToolMessage("ok", tool_call_id="c1")], TOOLS)
    sent = json.loads(respx_mock.calls.last.request.content)
    assert [item["type"] for item in sent["input"][1:]] == ["reasoning", "function_call", "function_call_output"]
    assert sent["include"] == ["reasoning.encrypted_content"]


def test_other_servers_are_not_sent_a_field_that_they_may_reject(respx_mock):
    model = FakeModel(respx_mock, GOOD)
    ask(ChatModels(model.settings))
    assert "store" not in model.requests[0]


@pytest.fixture
def dripping():
    """A server on loopback that sends `opening`, and then a byte at a time until the client hangs up."""
    over, hung_up = threading.Event(), threading.Event()

    class Drip(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            try:
                self.wfile.write(server.opening)
                while not over.wait(0.02):
                    self.wfile.write(b" ")
            except OSError:
                hung_up.set()

    server = ThreadingHTTPServer(("127.0.0.1", 0), Drip)
    server.hung_up = hung_up
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    over.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("on_text", [None, print], ids=["whole", "streamed"])
@pytest.mark.parametrize("part", ["headers", "body"])
def test_a_server_that_drips_meets_the_deadline(dripping, on_text, part):
    dripping.opening = b"HTTP/1.1 200 OK\r\nX-Slow: a" + b"\r\n\r\n" * (part == "body")
    url = f"http://127.0.0.1:{dripping.server_port}/v1"
    models = ChatModels(Settings(model="quick", openai_base_url=url, model_timeout=0.5))
    with pytest.raises(ModelFailure, match=r"em 0\.5 s"):
        models.reply("supervisor", [HumanMessage("hello")], TOOLS, on_text)
    assert part == "headers" or dripping.hung_up.wait(10)


def test_a_failed_question_is_counted_once(respx_mock):
    failures = []
    models = ChatModels(FakeModel(respx_mock, "no idea").settings, on_failure=lambda *told: failures.append(told))
    with pytest.raises(ModelFailure) as raised:
        ask(models)
    assert failures == [("plan", "deep", str(raised.value))]
