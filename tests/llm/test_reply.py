import json

import httpx
import pytest
from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage, messages_from_dict, messages_to_dict

from aira_chat.errors import ModelFailure
from aira_chat.llm.chat import ChatModels
from aira_chat.llm.models import ContextTooLong
from tests.fake_model import FakeModel, calls, completion, refusal, streamed

TOOLS = [{"type": "function", "function": {"name": "stage", "parameters": {"type": "object", "properties": {}}}}]
OPENING = [SystemMessage("Help."), HumanMessage("hello")]


@pytest.fixture(params=[None, lambda text: None], ids=["whole", "streamed"])
def on_text(request):
    return request.param


def reply(model, on_text=None, messages=OPENING, **callbacks):
    return ChatModels(model.settings, **callbacks).reply("supervisor", messages, TOOLS, on_text)


def test_several_calls_come_in_one_reply_and_usage_is_told(respx_mock, on_text):
    model, usage = FakeModel(respx_mock, calls(("a", {"n": 1}), ("b", {}), content="On it.")), []
    message = reply(model, on_text, on_usage=lambda *told: usage.append(told))
    assert [(call["name"], call["args"]) for call in message.tool_calls] == [("a", {"n": 1}), ("b", {})]
    assert (message.text, usage) == ("On it.", [("supervisor", "quick", 100, 10)])
    (request,) = model.requests
    assert (request["tools"], "response_format" in request, request["stream"]) == (TOOLS, False, bool(on_text))


def test_text_is_passed_on_piece_by_piece(respx_mock):
    pieces = []
    assert reply(FakeModel(respx_mock, "Bom dia, Ana."), pieces.append).text == "Bom dia, Ana."
    assert pieces == ["Bom ", "dia, ", "Ana."]


def test_numbers_keep_their_digits(respx_mock, on_text):
    model = FakeModel(respx_mock, calls(("stage", '{"fee": 1.500, "tiers": [{"rate": 0.12345678901234567891}]}')))
    assert reply(model, on_text).tool_calls[0]["args"] == {
        "fee": "1.500",
        "tiers": [{"rate": "0.12345678901234567891"}],
    }


@pytest.mark.parametrize("arguments", ['{"fee": "12', "[1]", "fee=12"])
def test_broken_arguments_are_never_completed(respx_mock, on_text, arguments):
    message = reply(FakeModel(respx_mock, calls(("stage", arguments))), on_text)
    assert (message.tool_calls, [call["args"] for call in message.invalid_tool_calls]) == ([], [arguments])


def test_a_thought_signature_goes_back_even_after_the_message_was_stored(respx_mock, on_text):
    call = {"id": "c1", "type": "function", "function": {"name": "stage", "arguments": '{"fee": 1.50}'}}
    call["extra_content"] = {"google": {"thought_signature": "c2ln"}}
    model = FakeModel(respx_mock, completion("tool_calls", tool_calls=[call], reasoning_content="hm"), "Done.")
    stored = json.dumps(messages_to_dict([reply(model, on_text)]))
    reply(model, on_text, [*OPENING, *messages_from_dict(json.loads(stored)), ToolMessage("ok", tool_call_id="c1")])
    sent_back = model.requests[1]["messages"][2]
    assert sent_back == {"role": "assistant", "content": None, "tool_calls": [call], "reasoning_content": "hm"}


def test_calls_with_no_id_are_given_one_each(respx_mock, on_text):
    call = {"id": "", "type": "function", "function": {"name": "stage", "arguments": "{}"}}
    message = reply(FakeModel(respx_mock, completion("tool_calls", tool_calls=[call, call])), on_text)
    assert len({call["id"] for call in message.tool_calls} - {""}) == 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (refusal(400, "this model does not support tools"), "ferramentas"),
        (refusal(400, "messages[2]: a tool call has no result"), "400"),
        (refusal(503), "503"),
        (completion("length", content="Vou"), "cortada"),
        (completion(refusal="No."), "se recusou"),
        (httpx.Response(200, html="<h1>Sign in</h1>"), "compatível"),
    ],
)
def test_a_failure_is_raised_and_counted_once(respx_mock, on_text, answer, cause):
    failures = []
    with pytest.raises(ModelFailure, match=cause) as raised:
        reply(FakeModel(respx_mock, answer), on_text, on_failure=lambda *told: failures.append(told))
    assert failures == [("supervisor", "quick", str(raised.value))]


def test_a_stream_that_breaks_off_is_no_reply(respx_mock):
    events = streamed(completion(content="Vou cadastrar o cliente")).text.split("\n\n")
    broken = httpx.Response(200, headers={"content-type": "text/event-stream"}, content="\n\n".join([*events[:3], ""]))
    with pytest.raises(ModelFailure, match="interrompida"):
        reply(FakeModel(respx_mock, broken), lambda text: None)


def test_a_server_that_cannot_stream_still_gives_its_text(respx_mock):
    model = FakeModel(
        respx_mock, lambda body: refusal(400, "Cannot use tools with stream") if body["stream"] else "Oi."
    )
    pieces = []
    reply(model, pieces.append)
    assert pieces == ["Oi."]


def test_tools_count_against_the_context(respx_mock):
    models = ChatModels(FakeModel(respx_mock, "Oi.").settings.model_copy(update={"model_context": 2000}))
    with pytest.raises(ContextTooLong):
        models.reply("supervisor", OPENING, TOOLS * 100)
