"""Programs written against a release keep working, and its data opens whole. Add to these; change nothing."""

import inspect
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

import aira_chat
from aira_chat import Assistant, Reading, Reply, Settings
from aira_chat.cli.commands import app
from aira_chat.context import Context
from tests.conversations.chat import CEDRO, IPE, Chat

RELEASES = sorted(path for path in (Path(__file__).parents[1] / "fixtures" / "releases").iterdir() if path.is_dir())


def arguments(function):
    """Optional ones end in "=", and keyword-only ones start with "*"."""
    return " ".join(
        "*" * (each.kind is each.KEYWORD_ONLY) + name + "=" * (each.default is not each.empty)
        for name, each in inspect.signature(function).parameters.items()
        if name != "self"
    )


def only_grew(before, now):
    """The released arguments stand first and unchanged, and any new one is optional."""
    return now.startswith(before) and all(each.endswith("=") for each in now.removeprefix(before).split())


def test_the_python_names_and_their_arguments():
    assert aira_chat.__all__ == ["AiraError", "Assistant", "Reading", "Reply", "Settings", "read_customer", "read_plan"]
    assert issubclass(aira_chat.AiraError, Exception)
    assert arguments(aira_chat.read_customer) == arguments(aira_chat.read_plan) == "file= *text= *settings="
    assert arguments(Assistant) == "settings="
    released = {
        "send": "thread text= files= *actor= *language= *on_progress=",
        "approve": "thread proposal *actor= *on_progress=",
        "reject": "thread proposal *actor=",
        "edit": "thread proposal rows *actor=",
        "current": "thread *actor=",
        "download": "file",
        "delete": "thread *actor=",
        "purge": "before",
        "close": "",
        "propose": "thread operations *actor=",
        "invoices": "customer",
        "report": "on=",
    }
    for name, before in released.items():
        assert only_grew(before, arguments(getattr(Assistant, name))), name


def test_the_fields_of_readings_and_replies():
    assert " ".join(Reading.model_fields) == "source status message customers plans findings checks"
    released = "reply state platform proposal question outcomes sources downloads notes not_applied form"
    assert set(released.split()) <= set(Reply.model_fields)


def commands(command, name):
    yield name, " ".join(each.opts[0] for each in command.params)
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {inner_name}".strip())


def test_the_commands_and_their_flags():
    assert dict(commands(get_command(app), "")) == {
        "": "--port --host",
        "chat": "--json --thread",
        "read": "subject files --text --json",
        "quote": "file --usage --plan --json",
        "invoices": "customer --from --to --usage --json",
        "report": "--on --json",
        "export": "file workbook --plan",
        "list": "records --json",
        "audit": "--json",
        "send-due": "--list --withdraw --json",
        "purge": "--older-than",
        "doctor": "",
        "sandbox": "--port",
        "knowledge": "",
        "knowledge add": "files",
        "knowledge list": "--json",
        "knowledge remove": "document",
        "knowledge repair": "",
        "precedents": "",
        "precedents list": "--json",
        "precedents remove": "id",
        "precedents export": "file",
        "reconcile": "files --json",
        "eval": "cases --json",
        "mcp": "--actor --url",
    }


def test_the_settings():
    released = """
        home database_url language own_cnpj allowed_users platform platform_url platform_key registries reader model
        model_deep model_supervisor model_customer model_plan model_formatter model_judge model_knowledge model_timeout
        model_context embedding_model openai_base_url openai_api_key tavily_key
    """
    assert set(Settings.model_fields) >= set(released.split())


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_data_folder_opens_and_its_conversations_go_on(release):
    shutil.copytree(release, Settings().home)
    with Assistant() as assistant, Context(Settings()) as context:
        chat = Chat(assistant, context, "signed")
        assert [(c.tax_id, str(c.start_date), chat.bills(c.plan, 600)) for c in chat.contracts[:1]] == [
            (CEDRO, "2035-02-01", "1045.00")
        ]
        assert [entry["kind"] for entry in context.store.audit.entries()][:3] == ["customer", "plan", "contract"]
        assert [entry["asked"]["files"] for entry in context.store.threads.entries("signed")] == [["contrato.txt"], []]
        assert len(context.precedents.list()) == 2
        assert "IPCA" in chat.elsewhere().say("qual o índice de reajuste da Cedro Alto?").sources[0].quote

        waiting = assistant.current("amending", actor="ana").proposal
        assert assistant.download(waiting.files[0]).startswith(b"PRIMEIRO TERMO ADITIVO")
        assert chat.elsewhere("amending", "ana").approve(waiting).state == "idle"
        assert [chat.bills(contract.plan, 600) for contract in chat.contracts[:2]] == ["1045.00", "1345.00"]
        chat.elsewhere("ending").do({"op": "end_deal", "customer": CEDRO, "last_day": "2035-06-30"})
        assert chat.totals("2035-06", "2035-09") == "1000 0 0 0"

        chat.elsewhere("asking", "ana").register("nf@iperoxo.example")
        assert chat.customers[IPE].city == "Maringá"
        chat.elsewhere("choosing", "ana").register("2")
        assert chat.bills("Degraus", 101) == "808.00"
        assert chat.elsewhere("interviewing", "ana").say("1").state == "question"


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
def test_a_released_folders_deals_can_be_billed_changed_and_undone(release):
    shutil.copytree(release, Settings().home)
    farol = "34028316000103"
    with Assistant() as assistant:
        chat = Chat(assistant, assistant.context, "sold")
        assert chat.totals("2040-01", "2040-07", farol) == "900 450 1050 850 1850 900 900"
        for thread in ("pausing", "importing"):
            assert (
                chat.elsewhere(thread, "ana").approve(assistant.current(thread, actor="ana").proposal).state == "idle"
            )
        assert (chat.totals("2040-07", "2040-07", farol), chat.totals("2040-03", "2040-03", "Buriti")) == ("0", "1000")
        chat.elsewhere().do({"op": "cancel", "customer": farol, "operation": "opening", "from": "2040-02-01"})
        assert chat.totals("2040-02", "2040-02", farol) == "900"
        chat.register("desfaz a última proposta")
        assert chat.totals("2040-01", "2040-03", farol) == "0 0 0"
