import httpx
import pytest
from pydantic import BaseModel, Field

from aira_chat.errors import ModelFailure, PlatformError
from aira_chat.llm import endpoint
from aira_chat.llm.chat import ChatModels
from aira_chat.llm.models import ContextTooLong, InvalidAnswer, model_for
from aira_chat.progress import listening
from aira_chat.settings import Settings
from tests.fake_model import FakeModel, calls, completion, refusal

GOOD = {"title": "Pro"}


class Named(BaseModel):
    title: str = Field(description="the plan's name")
    sizes: list[int] = []


class Shelf(dict):
    put = dict.__setitem__


def look_up(name: str) -> str:
    """Finds a plan."""
    if name == "down":
        raise PlatformError("the platform is down")
    return f"found {name}"


def ask(models, role="plan", content="text", tools=()):
    return models.ask(role, "Read it.", content, Named, tools)


def test_each_role_has_its_model():
    settings = Settings(model="quick", model_deep="deep", model_judge="wise")
    roles = ["supervisor", "customer", "knowledge", "plan", "formatter", "judge"]
    assert [model_for(role, settings) for role in roles] == ["quick", "quick", "quick", "deep", "deep", "wise"]
    assert model_for("plan", Settings(model="quick")) == "quick"


def test_nothing_is_sent_without_aira_model(respx_mock):
    with pytest.raises(ModelFailure, match="AIRA_MODEL"):
        ask(ChatModels(Settings(model_deep="deep", model_plan="deep", openai_api_key="key")))
    assert not respx_mock.calls


def test_instructions_and_the_outline_go_first_and_usage_is_told(respx_mock):
    model, usage, steps = FakeModel(respx_mock, GOOD), [], []
    with listening(steps.append):
        answer = ask(ChatModels(model.settings, on_usage=lambda *told: usage.append(told)))
    system, user = model.requests[0]["messages"]
    assert answer == Named(title="Pro")
    assert system["content"].startswith("Read it.")
    assert system["content"].endswith("Named {\n  title: string  // the plan's name\n  sizes?: Array<integer>\n}")
    assert user == {"role": "user", "content": "text"}
    assert model.requests[0]["response_format"]["json_schema"]["schema"]["properties"]["title"] == {"type": "string"}
    assert usage == [("plan", "deep", 100, 10)]
    assert steps == ["O modelo está lendo as condições…"]


@pytest.mark.parametrize("text", ['```json\n{"title": "Pro"}\n```', '<think>{no}</think> Here: {"title": "Pro"}.'])
def test_the_object_is_found_among_other_words(respx_mock, text):
    assert ask(ChatModels(FakeModel(respx_mock, text).settings)).title == "Pro"


def test_the_formatter_sees_only_the_latest_error(respx_mock):
    model = FakeModel(respx_mock, "no idea", {"title": 1}, GOOD)
    assert ask(ChatModels(model.settings), "customer").title == "Pro"
    assert [request["model"] for request in model.requests] == ["quick", "deep", "deep"]
    assert "not one valid JSON" in model.requests[1]["messages"][-1]["content"]
    *_, faulty, errors = last = model.requests[2]["messages"]
    assert (len(last), faulty["content"]) == (4, '{"title": 1}')
    assert "- title: Input should be a valid string" in errors["content"]


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        ("no idea", "formato pedido", 3),
        ('{"a":' * 50_000, "formato pedido", 3),
        (completion("length", content='{"title": "P'), "cortada", 3),
        (completion(refusal="I cannot"), "se recusou", 1),
        (completion("content_filter"), "se recusou", 1),
        (refusal(429), "429", 3),
        (refusal(503), "503", 3),
        (refusal(401, "bad key sk-123"), r"OPENAI_API_KEY\.$", 1),
        (refusal(404), "“deep”", 1),
        (refusal(400), "400", 1),
        (refusal(400, "This model's maximum context length is 10 tokens"), "não cabe", 1),
        (httpx.Response(200, html="<h1>Sign in</h1>"), "compatível", 1),
        (httpx.Response(200, json={"choices": []}), "compatível", 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_fault_ends_in_a_sentence(respx_mock, reply, cause, requests):
    model = FakeModel(respx_mock, reply)
    with pytest.raises(ModelFailure, match=cause):
        ask(ChatModels(model.settings))
    assert len(model.requests) == requests


@pytest.mark.parametrize(("error", "cause"), [(httpx.ReadTimeout(""), "120 s"), (httpx.ConnectError(""), "inacess")])
def test_a_server_that_is_down_is_left_alone_for_a_while(respx_mock, monkeypatch, error, cause):
    monkeypatch.setattr(endpoint, "RETRIES", 0)
    model = FakeModel(respx_mock, error)
    models = ChatModels(model.settings)
    for _ in range(2):
        with pytest.raises(ModelFailure, match=cause):
            ask(models)
    assert len(model.requests) == 1


def test_a_passing_fault_is_retried(respx_mock):
    assert ask(ChatModels(FakeModel(respx_mock, refusal(429), refusal(500), GOOD).settings)).title == "Pro"


def test_features_that_a_server_refuses_are_dropped_once(respx_mock):
    def fussy(body):
        if body["messages"][0]["role"] == "system":
            return refusal(400, "'messages[0].role' does not support 'system' with this model")
        extras = [name for name in ("temperature", "tools", "response_format") if name in body]
        return refusal(400, f"Unsupported parameter: '{extras[0]}'") if extras else GOOD

    model = FakeModel(respx_mock, fussy)
    models = ChatModels(model.settings)
    assert [ask(models, tools=[look_up]).title for _ in range(2)] == ["Pro", "Pro"]
    assert len(model.requests) == 6
    assert model.requests[-1]["messages"][0]["content"].startswith("Read it.")


@pytest.mark.parametrize(
    ("call", "result"),
    [
        (calls("look_up", name="Pro"), "found Pro"),
        (calls("look_up", name="down"), "the platform is down"),
        (calls("look_up", name=[1]), "- name: Input should be a valid string"),
        (calls("create_customer", name="Pro"), "There is no such tool."),
    ],
)
def test_a_tool_call_is_answered(respx_mock, call, result):
    model = FakeModel(respx_mock, call, GOOD)
    assert ask(ChatModels(model.settings), tools=[look_up]).title == "Pro"
    assert model.requests[1]["messages"][-1]["content"].startswith(result)


def test_the_tool_loop_is_bounded_and_repeats_are_not_sent_again(respx_mock):
    model = FakeModel(respx_mock, lambda body: calls("look_up", name="Pro") if "tools" in body else GOOD)
    ask(ChatModels(model.settings), tools=[look_up])
    results = [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool"]
    assert results == ["found Pro", *["Already answered above."] * 3]


def test_an_answer_is_cached_but_a_failure_is_not(respx_mock):
    model = FakeModel(respx_mock, "a", "b", "c", calls("look_up", name="Pro"), GOOD)
    models = ChatModels(model.settings, Shelf())
    with pytest.raises(ModelFailure):
        ask(models, tools=[look_up])
    assert [ask(models, tools=[look_up]).title for _ in range(2)] == ["Pro", "Pro"]
    assert len(model.requests) == 5
    ask(models, content="other text")
    assert len(model.requests) == 6


def test_a_prompt_past_the_budget_is_never_sent(respx_mock):
    with pytest.raises(ContextTooLong):
        ask(ChatModels(Settings(model="quick", model_context=2000)), content="x" * 6000)
    assert not respx_mock.calls


@pytest.mark.parametrize("url", ["http://model.test:port/v1", "model.test/v1"])
def test_an_address_that_is_no_url_ends_in_a_sentence(respx_mock, url):
    with pytest.raises(ModelFailure, match="OPENAI_BASE_URL"):
        ask(ChatModels(Settings(model="quick", openai_base_url=url)))


def test_a_caller_can_do_its_own_repairs(respx_mock):
    model = FakeModel(respx_mock, {"title": 1})
    with pytest.raises(InvalidAnswer) as raised:
        ChatModels(model.settings).ask("plan", "Read it.", "text", Named, repairs=0)
    assert (raised.value.text, raised.value.errors) == ('{"title": 1}', "- title: Input should be a valid string")
    assert len(model.requests) == 1
