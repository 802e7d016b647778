import pytest

from aira_chat.llm.doctor import diagnose
from aira_chat.settings import Settings
from tests.fake_model import FakeModel, refusal

RIGHT = {"first_code": "4817", "last_code": "9352"}


def told(settings):
    return [(finding.severity, finding.code.removeprefix("model.")) for finding in diagnose(settings)]


@pytest.mark.parametrize(
    ("given", "findings"),
    [
        ({}, [("info", "doctor_no_model")]),
        ({"model_deep": "deep"}, [("info", "doctor_no_model"), ("warning", "doctor_unused")]),
        ({"reader": "model"}, [("info", "doctor_no_model"), ("error", "reader_needs_model")]),
        ({"model": "quick"}, [("error", "doctor_no_key")]),
    ],
)
def test_settings_are_checked_with_no_call(respx_mock, given, findings):
    assert told(Settings(**given)) == findings
    assert not respx_mock.calls


def test_each_model_is_tried_once(respx_mock):
    model = FakeModel(respx_mock, lambda body: RIGHT if body["model"] == "quick" else refusal(404))
    clear_text, quick, deep = diagnose(model.settings)
    assert clear_text.code == "model.doctor_plain_http"
    assert quick.message == "Modelo “quick” (supervisor, customer, knowledge) respondeu certo."
    assert (deep.severity, "não conhece o modelo “deep”" in deep.message) == ("error", True)


def test_a_cut_prompt_and_a_refused_feature_are_told(respx_mock):
    cut = RIGHT | {"first_code": "9352"}
    model = FakeModel(respx_mock, lambda body: refusal(400, "no temperature") if "temperature" in body else cut)
    assert told(model.settings)[1:3] == [("warning", "doctor_misread"), ("info", "doctor_refuses")]
