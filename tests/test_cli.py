"""The command line, as scripts run it."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from aira_chat import AiraError, Assistant
from aira_chat.cli.commands import app
from tests.conversations.chat import BASIC_TEXT, CEDRO, CEDRO_TEXT, contract
from tests.databases import fresh_postgres, unreachable

COMMAND = str(Path(sys.executable).with_name("aira-chat"))


def run(*arguments, input=None):
    return CliRunner().invoke(app, arguments, input=input)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def rule():
    Path("regra.txt").write_text(BASIC_TEXT, "utf-8")
    return "regra.txt"


def test_read_answers_every_input_in_order_and_exits_3_unless_all_are_ready(rule):
    Path("vazio.pdf").touch()
    Path("queda.txt").write_text("=SE(A2>100; A2*1,1; 1000)")
    inputs = [rule, "vazio.pdf", "ausente.txt", "queda.txt", *[rule] * 5]
    done = subprocess.run([COMMAND, "read", "plan", *inputs, "--text", "olá", "--json"], capture_output=True, text=True)
    statuses = ["ready", "unreadable", "unreadable", "unsupported", *["ready"] * 5, "question"]
    assert [(line["source"], line["status"]) for line in lines(done)] == list(
        zip([*inputs, "text"], statuses, strict=True)
    )
    assert (done.returncode, run("read", "plan", rule).exit_code, run("read", "plan").exit_code) == (3, 0, 2)


def test_read_checks_the_configured_platforms_abilities(monkeypatch):
    capped = ("read", "plan", "--text", "=MÍNIMO(500;A2*2)", "--json")
    assert lines(run(*capped))[0]["status"] == "ready"
    monkeypatch.setenv("AIRA_PLATFORM", "lago")
    assert lines(run(*capped))[0]["status"] == "unsupported"


def test_an_empty_variable_hides_the_env_file(monkeypatch):
    Path(".env").write_text("AIRA_PLATFORM=nowhere\n")
    failed = subprocess.run([COMMAND, "list", "plans"], capture_output=True, text=True)
    assert (failed.returncode, failed.stderr.startswith("A configuração AIRA_PLATFORM é inválida")) == (1, True)
    monkeypatch.setenv("AIRA_PLATFORM", "")
    assert run("list", "plans").exit_code == 0


@pytest.mark.parametrize("arguments", [["--help"], ["read", "plan", "regra.txt"], ["read", "customer", "regra.txt"]])
def test_help_and_read_load_no_graph_model_or_web_library(rule, arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", COMMAND, *arguments], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not {name for name in loaded if name.startswith(("langgraph", "langchain", "streamlit", "sqlalchemy"))}


def test_quote_itemises_a_rule_a_saved_plan_and_its_export(rule):
    Path("salvo.json").write_text(run("read", "plan", rule, "--json").stdout)
    assert run("export", "salvo.json", "plano.xlsx").exit_code == 0
    for file in (rule, "salvo.json", "plano.xlsx"):
        (invoice,) = lines(run("quote", file, "--usage", "pedido=1200", "--json"))
        assert ([line["amount"] for line in invoice["lines"]], invoice["total"]) == (["400.00", "100.00"], "500.00")
    assert isinstance(run("export", rule, "plano.xlsx").exception, AiraError)


@pytest.mark.parametrize(
    "usage", ["pedidos", "sms=3", "pedidos=-1", "pedidos=1.500", "pedidos=muitos", "pedidos=1 pedido=2"]
)
def test_quote_refuses_a_usage_that_is_not_clear(rule, usage):
    assert run("quote", rule, "--usage", *usage.split()).exit_code == 2


def test_chat_answers_each_line_and_its_threads_outlive_it():
    first = lines(
        run("chat", "--json", input="não é json\n\n" + json.dumps({"thread": "t1", "text": CEDRO_TEXT}) + "\n")
    )
    assert [line["state"] for line in first] == ["idle", "idle", "confirm"]
    (done,) = lines(run("chat", "--json", input=json.dumps({"thread": "t1", "approve": first[2]["proposal"]["id"]})))
    (customer,) = lines(run("list", "customers", "--json"))
    assert (done["proposal"], done["outcomes"][0]["id"], customer["tax_id"]) == (None, customer["id"], CEDRO)


def test_json_lines_that_name_no_thread_go_to_the_one_given_as_a_flag():
    said = [json.dumps({"text": CEDRO_TEXT}), json.dumps({"thread": "t2", "text": BASIC_TEXT})]
    run("chat", "--json", "--thread", "t1", input="\n".join(said))
    with Assistant() as assistant:
        assert [assistant.current(thread).state for thread in ("t1", "t2", "default")] == ["confirm", "confirm", "idle"]


@pytest.mark.parametrize("typed", [b"veja @~ninguem-aqui/contrato.pdf", "olá".encode("cp1252")])
def test_the_terminal_chat_outlives_an_unknown_home_folder_and_another_encoding(monkeypatch, typed):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    done = subprocess.run([COMMAND, "chat"], input=typed + b"\n", capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)


def test_the_terminal_chat_the_audit_and_the_archive():
    Path("meu contrato.txt").write_bytes(contract("A mensalidade é de R$ 900,00.")[1])
    assert run("chat", input='cadastra \\\nesse contrato @"meu contrato.txt"\nsim\n').stdout.count("Gravado.") == 3
    assert "CNPJ 11.222.333/0001-81" in run("list", "contracts").stdout
    assert [(line["kind"], line["files"][:16]) for line in lines(run("audit", "--json"))][1] == (
        "plan",
        "meu contrato.txt",
    )
    assert len(run("audit").stdout.splitlines()) == 4
    assert run("knowledge", "add", "meu contrato.txt", "ausente.pdf").exit_code == 1
    assert [line["tax_id"] for line in lines(run("knowledge", "list", "--json"))] == [CEDRO]
    for precedent in lines(run("precedents", "list", "--json")):
        assert run("precedents", "remove", str(precedent["id"])).exit_code == 0
    run("knowledge", "remove", "meu contrato.txt")
    assert run("knowledge", "list").stdout + run("precedents", "list").stdout == ""
    assert "1 conversa(s) apagada(s)" in run("purge", "--older-than", "0").stderr


def test_the_sandbox_over_http_and_the_doctor(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([COMMAND, "sandbox", "--port", str(port)], stderr=subprocess.PIPE, text=True) as server:
        try:
            monkeypatch.setenv("AIRA_PLATFORM_URL", server.stderr.readline().split()[-1])
            assert run("doctor").exit_code == 0
            with Assistant() as assistant:
                assistant.send("t1", BASIC_TEXT)
                assistant.send("t1", "sim")
            assert [plan["name"] for plan in lines(run("list", "plans", "--json"))] == ["Básico"]
        finally:
            server.terminate()
    assert run("doctor").exit_code == 1


def test_chat_answers_each_line_while_the_database_is_down_and_then_recovers(monkeypatch):
    def say(**line):
        print(json.dumps(line), file=chat.stdin, flush=True)
        return json.loads(chat.stdout.readline())

    with fresh_postgres() as url:
        monkeypatch.setenv("AIRA_DATABASE_URL", url)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([COMMAND, "chat", "--json"], text=True, **pipes) as chat:
            proposal = say(text=CEDRO_TEXT)["proposal"]["id"]
            with unreachable(url):
                during = [say(approve=proposal), say(text="oi"), say(text="oi", approve=proposal)]
            after = say(approve=proposal)
            _, errors = chat.communicate()
    assert all(line["reply"].startswith("Não consegui usar o banco de dados") for line in during)
    assert [outcome["outcome"] for outcome in after["outcomes"]] == ["written"]
    assert (chat.returncode, "Traceback" in errors) == (0, False)
