"""The MCP server, as the SDK's own client sees it."""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from typer.testing import CliRunner

from aira_chat import AiraError, Assistant
from aira_chat.cli.commands import app
from aira_chat.mcp.server import build_server
from aira_chat.mcp.tools import Tools
from aira_chat.schemas.operations import OPERATIONS
from tests.conversations.chat import FILES
from tests.operations.desk import BRANCH, CEDRO, customer, deal, op, plan
from tests.reconciliation.signing import contract, do

COMMAND = str(Path(sys.executable).with_name("aira-chat"))


def run(coroutine):
    """In a thread of its own, since the browser tests leave their event loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


@pytest.fixture
def assistant():
    with Assistant() as opened:
        yield opened


@pytest.fixture
def call(assistant):
    """A tool's result or, if it failed, its message. The server runs in this process."""
    server = build_server(Tools(assistant, "ana", "https://aira.example/"), "pt")

    async def ask(tool, arguments):
        async with Client(server) as client:
            result = await client.call_tool(tool, arguments)
        return result.content[0].text if result.is_error else result.structured_content

    return lambda tool, **arguments: run(ask(tool, arguments))


def test_over_stdio_a_proposal_waits_for_its_person_and_no_tool_approves(assistant, monkeypatch):
    monkeypatch.setenv("AIRA_ALLOWED_USERS", "@farol.example")
    server = StdioServerParameters(command=COMMAND, args=["mcp", "--actor", "Ana@farol.example"], env=dict(os.environ))

    async def talk():
        async with Client(server) as client:
            proposed = await client.call_tool("propose", {"operations": [customer(), plan(), deal()]})
            return (await client.list_tools()).tools, proposed.structured_content

    tools, made = run(talk())
    (propose,) = (each for each in tools if not each.annotations.read_only_hint)
    assert (
        propose.input_schema["properties"]["operations"]["items"]["discriminator"]["mapping"].keys()
        == OPERATIONS.keys()
    )
    assert made["link"] == f"http://127.0.0.1:8501/?c={made['thread']}" and made["link"] in made["reply"]
    assert assistant.report() == []

    assistant.approve(made["thread"], made["proposal"]["id"], actor="ana@farol.example")
    assert [each.plan for each in assistant.report()] == ["Pro"]


def test_an_agent_replaces_its_proposal_and_learns_what_became_of_it(assistant, call):
    first = call("propose", operations=[plan(fee="1")])
    second = call("propose", operations=[plan(fee="2")], thread=first["thread"])
    assert assistant.approve(first["thread"], first["proposal"]["id"], actor="ana").outcomes == []
    assert call("status", thread=first["thread"])["status"] == "pending"

    assistant.approve(first["thread"], second["proposal"]["id"], actor="ana")
    assert call("status", thread=first["thread"])["status"] == "approved"
    assert [each["fixed_fee"] for each in call("plans")["plans"]] == ["2"]


def test_a_bad_operation_is_named_and_an_unclear_one_is_a_question(assistant, call):
    refused = call("propose", operations=[plan(), op("give_discount", "2040-01-01", percent="150")])
    assert (refused["state"], "percent" in refused["reply"], assistant.context.store.threads.list("ana")) == (
        "idle",
        True,
        [],
    )

    do(assistant, customer(), customer(BRANCH, "Cedro Baixo Ltda"), plan())
    asked = call("propose", operations=[deal("Cedro")])
    assert (asked["state"], "Cedro Baixo" in asked["reply"]) == ("question", True)
    assert assistant.send(asked["thread"], "1", actor="ana").state == "confirm"


def test_an_agent_cannot_reach_its_persons_own_conversations(assistant, call):
    assistant.propose("mine", [plan()], actor="ana")
    assert "não é uma conversa" in call("propose", operations=[plan("Outro")], thread="mine")
    assert "não é uma conversa" in call("status", thread="mine")


def test_the_tools_that_read(assistant, call):
    do(assistant, customer(), customer(BRANCH, "Filial Sul Ltda"), plan(), deal(), deal(BRANCH, start="2041-01-01"))
    book = call("report", on="2040-06-01")
    assert (book["count"], book["mrr"]) == (2, {"BRL": "1000.00"})
    assert [each["tax_id"] for each in call("report", on="2040-06-01", status="future")["deals"]] == [BRANCH]
    assert [each["tax_id"] for each in call("customers", name="cedro")["customers"]] == [CEDRO]
    months = call("invoices", customer="Cedro Alto", first="2040-02", last="2040-02", usage={"Consultas": 150})
    assert [each["total"] for each in months["invoices"]] == ["1100.00"]
    assert "Ninguém" in call("invoices", customer="Ninguém")

    assert call("read_customer", file=str(FILES / "contrato-vetor.pdf"))["status"] == "ready"
    assert call("read_plan", text="R$ 400 por mês")["plans"][0]["fixed_fee"] == "400"
    assert call("read_plan", file="ausente.pdf")["status"] == "unreadable" and "file" in call("read_plan")
    Path("contrato.txt").write_bytes(contract()[1])
    (result,) = call("reconcile", files=["contrato.txt"])["results"]
    assert call("propose", operations=result["operations"])["state"] == "confirm"


@pytest.mark.parametrize(("allowed", "arguments"), [("@farol.example", []), ("", ["--actor", "ana@farol.example"])])
def test_it_does_not_start_when_nobody_could_open_its_proposals(monkeypatch, allowed, arguments):
    monkeypatch.setenv("AIRA_ALLOWED_USERS", allowed)
    failure = CliRunner().invoke(app, ["mcp", *arguments]).exception
    assert isinstance(failure, AiraError) and "--actor" in str(failure)
