import json
import sys

import httpx
import pytest

from aira_chat.errors import ModelFailure
from aira_chat.knowledge.embeddings import make_embedder
from aira_chat.settings import Settings

URL = "http://model.test/v1"


def embedder(**settings):
    return make_embedder(Settings(**{"embedding_model": "small", "openai_base_url": URL, "model": "quick", **settings}))


def lengths(request):
    rows = [{"index": at, "embedding": [len(text)]} for at, text in enumerate(json.loads(request.content)["input"])]
    return httpx.Response(200, json={"data": rows[::-1]})


def test_there_is_none_unless_one_is_set():
    assert embedder(embedding_model=None) is None


def test_texts_go_in_batches_and_come_back_in_order(respx_mock):
    route = respx_mock.post(f"{URL}/embeddings").mock(side_effect=lengths)
    assert embedder(openai_api_key="secret").embed(["x" * size for size in range(70)]) == [[n] for n in range(70)]
    assert route.call_count == 2
    assert route.calls.last.request.headers["authorization"] == "Bearer secret"


def test_nothing_leaves_the_machine_with_no_chat_model(respx_mock):
    with pytest.raises(ModelFailure, match="sem AIRA_MODEL"):
        embedder(model=None, openai_api_key="secret").embed(["x"])
    assert not respx_mock.calls
    respx_mock.post("http://localhost:1/v1/embeddings").mock(side_effect=lengths)
    assert embedder(model=None, openai_base_url="http://localhost:1/v1").embed(["x"]) == [[1]]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (httpx.Response(401), "HTTP 401"),
        (httpx.ReadTimeout("slow"), "ReadTimeout"),
        (httpx.Response(200, text="<html>"), "fora do formato"),
        (httpx.Response(200, json={"data": []}), "fora do formato"),
        (httpx.Response(200, json={"data": [{"index": 0, "embedding": None}]}), "fora do formato"),
    ],
)
def test_a_bad_answer_is_a_failure_with_its_cause(respx_mock, answer, cause):
    respx_mock.post(f"{URL}/embeddings").mock(side_effect=[answer])
    with pytest.raises(ModelFailure, match=cause):
        embedder().embed(["x"])


def test_a_local_model_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ModelFailure, match=r"aira-chat\[embeddings\]"):
        embedder(embedding_model="local:some/model").embed(["x"])
