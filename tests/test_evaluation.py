"""`aira-chat eval` and `aira-chat precedents export`."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from aira_chat import AiraError, Assistant, Settings
from aira_chat.cli.commands import app
from aira_chat.evaluation.grading import grade
from aira_chat.evaluation.running import _packaged, evaluate, packaged_cases
from aira_chat.operations.book import Book
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.proposal import NotApplied
from tests.conversations.chat import BASIC_TEXT, CEDRO, contract
from tests.fake_model import URL, FakeModel, calls, refusal
from tests.reconciliation.signing import do

CASES = packaged_cases()


def run(*arguments):
    return CliRunner().invoke(app, arguments)


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def verdict():
    """On a case, were these operations proposed."""
    with Assistant() as assistant:
        do(assistant, *_packaged("book.toml")["operations"])

        def of(name, operations, not_applied=()):
            reply = assistant.propose("t1", operations)
            reply.proposal.not_applied = list(not_applied)
            return grade(CASES[name], reply, Book(assistant.context))

        yield of


def test_what_a_case_means_is_right_and_what_another_means_is_wrong(verdict):
    meant = [name for name, case in CASES.items() if case.means]
    assert {verdict(name, CASES[name].means) for name in meant} == {"right"}
    assert {
        verdict(name, CASES[meant[at % len(meant) - 1]].means) for at, name in enumerate([*meant, "two-of-that-name"])
    } == {"wrong"}


def test_the_grade_goes_by_the_effect(verdict):
    (discount,), (ending, terms) = CASES["discount"].means, CASES["two-customers"].means
    as_a_price = {"op": "change_prices", "prices": {"fixed_fee": "720"}} | {
        name: discount[name] for name in ("customer", "from", "until")
    }
    assert verdict("discount", [as_a_price]) == "right"
    assert [verdict("discount", [discount | slip]) for slip in ({"on": "all"}, {"until": "2036-05-30"})] == [
        "wrong"
    ] * 2
    assert verdict("two-customers", [ending, terms | {"set": {"due_day": 26}}]) == "wrong"
    assert verdict("two-customers", [ending]) == "wrong"
    assert verdict("two-customers", [ending], [NotApplied(quote="o boleto", reason="-")]) == "asked"


def test_with_no_model_none_is_wrong_and_the_teams_data_is_not_touched(monkeypatch):
    for name, value in {"PLATFORM": "lago", "DATABASE_URL": "not a database", "APPROVERS": "bia"}.items():
        monkeypatch.setenv(f"AIRA_{name}", value)
    done = run("eval", "--json")
    assert [line["case"] for line in lines(done.stdout)] == list(CASES)
    assert ("Errados: 0. Chamadas: 0." in done.stderr, done.exit_code, Settings().home.exists()) == (True, 0, False)


def test_a_model_is_scored_with_its_calls_and_tokens(respx_mock, monkeypatch):
    said = CASES["discount"].turns[0]
    staged = calls("stage", operations=[CASES["discount"].means[0] | {"words": said}])
    guessed = calls(
        "stage",
        operations=[{"op": "end_deal", "customer": "Vau Fundo", "last_day": "2036-06-30", "words": "a Vau Fundo saiu"}],
    )
    FakeModel(respx_mock, staged, "Veja.", guessed, "Veja.", "Qual desconto?")
    monkeypatch.setenv("AIRA_MODEL", "quick")
    monkeypatch.setenv("OPENAI_BASE_URL", URL)
    monkeypatch.setenv("AIRA_LANGUAGE", "en")
    done = run("eval", "discount", "two-customers", "two-of-that-name")
    assert done.stdout.splitlines()[-1] == "Right: 2. Asked: 1. Wrong: 0. Calls: 5. Tokens: 500 in and 50 out."
    assert run("eval", "unheard-of").exit_code == 2


def test_a_model_that_does_not_answer_gets_no_score(respx_mock):
    with pytest.raises(AiraError, match="não respondeu"):
        list(evaluate(FakeModel(respx_mock, refusal(401)).settings, CASES))


def exported():
    return [[message["content"] for message in line["messages"]] for line in lines(run("precedents", "export").stdout)]


def test_an_example_is_the_source_and_the_approved_reading():
    with Assistant() as assistant:
        assistant.send("t1", "cadastra esse contrato", [contract("A mensalidade é de R$ 800,00.")])
        assistant.send("t1", "muda a mensalidade para R$ 750")
        assistant.send("t1", "sim")
        assistant.approve("t2", assistant.send("t2", BASIC_TEXT).proposal.id)
        assistant.send("t3", "cria o plano Recusado: R$ 5 por mês")
        (_, parties, customer), (_, clauses, plan), (_, message, typed) = exported()
        assert (json.loads(customer)["tax_id"], "11.222.333/0001-81" in parties, "adds" in parties) == (
            CEDRO,
            True,
            False,
        )
        assert json.loads(plan)["fixed_fee"] == "750" and clauses.endswith("The operator adds:\nfixed_fee = 750")
        assert (message, PlanDraft.model_validate_json(typed).charges[0].included) == (BASIC_TEXT, 1000)

        assistant.delete("t1")
        assistant.delete("t2")
    assert [each[2] for each in exported()] == [customer, plan]


def test_an_earlier_releases_precedents_are_exported_and_no_file_is_overwritten():
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "releases" / "1", Settings().home)
    assert run("precedents", "export", "a.jsonl").exit_code == 0
    _, plan = (line["messages"] for line in lines(Path("a.jsonl").read_text()))
    assert [each["role"] for each in plan] == ["system", "user", "assistant"] and "R$ 0,45" in plan[1]["content"]
    assert json.loads(plan[2]["content"])["charges"][0]["tiers"] == [{"unit_price": "0.45"}]
    assert "a.jsonl" in str(run("precedents", "export", "a.jsonl").exception)
