"""Reconciling from the command line and in the chat, with and without a model."""

import io
import json
import subprocess
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from aira_chat import Assistant
from aira_chat.cli.commands import app
from aira_chat.supervisor.agent import toolbox
from tests.fake_model import FakeModel, calls, refusal
from tests.operations.desk import CEDRO, IPE, customer, op, plan
from tests.reconciliation.signing import amendment, as_signed, contract, do, found
from tests.test_cli import COMMAND

OF_IPE = contract(name="ipe.txt", cnpj="45.723.174/0001-10")


@pytest.fixture
def book(assistant):
    """Cedro Alto is billed R$ 200 less than it signed, and Ipê Roxo R$ 100 more."""
    deals = as_signed(prices={"fixed_fee": "800"}), as_signed(tax_id=IPE, prices={"fixed_fee": "1100"})
    do(assistant, customer(), customer(IPE, "Ipê Roxo Ltda"), plan(), *deals)


def fees(assistant):
    return [str(assistant.invoices(each, "2040-03", "2040-03")[0].total) for each in (CEDRO, IPE)]


def test_the_command_answers_each_file_of_a_folder_and_writes_nothing(assistant, book):
    folder = Path("assinados", "2040")
    folder.mkdir(parents=True)
    for name, data in (
        contract(),
        ("quebrado.pdf", b"%PDF-1.7 x"),
        ("receita.txt", b"Dois ovos."),
        (".DS_Store", b"x"),
    ):
        (folder / name).write_bytes(data)
    written = len(assistant.context.store.audit.entries())

    done = subprocess.run([COMMAND, "reconcile", "assinados", "ausente.pdf", "--json"], capture_output=True, text=True)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(Path(line["source"]).name, line["status"]) for line in lines] == [
        ("contrato.txt", "differs"),
        ("quebrado.pdf", "unreadable"),
        ("receita.txt", "question"),
        ("ausente.pdf", "unreadable"),
    ]
    assert {"field": "fixed_fee", "document": "1000", "platform": "800"}.items() <= lines[0]["differences"][0].items()
    assert (done.returncode, "Lendo 4 de 4" in done.stderr) == (3, True)
    assert len(assistant.context.store.audit.entries()) == written

    do(assistant, *lines[0]["operations"])
    done = CliRunner().invoke(app, ["reconcile", str(folder / "contrato.txt")])
    assert (done.exit_code, "A plataforma cobra o que está assinado" in done.stdout) == (0, True)


def test_each_file_of_a_zip_is_a_document_of_its_own(assistant, book):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in (contract(), OF_IPE, ("vazio.pdf", b"")):
            archive.writestr(name, data)
    results = assistant.reconcile([("tudo.zip", packed.getvalue())])
    assert [(each.status, each.tax_id) for each in results] == [
        ("differs", CEDRO),
        ("differs", IPE),
        ("unreadable", None),
    ]
    assert len(assistant.send("t1", "confere os contratos", [("tudo.zip", packed.getvalue())]).proposal.operations) == 2


@pytest.mark.parametrize("sentence", ["confere esses contratos", "Pode conciliar?", "reconcile these contracts"])
def test_in_the_chat_the_mending_is_a_proposal_with_a_row_for_each_deal(assistant, book, sentence):
    reply = assistant.send("t1", sentence, [contract(), OF_IPE])
    assert (fees(assistant), [file.name for file in reply.proposal.files]) == (
        ["800.00", "1100.00"],
        ["contrato.txt", "ipe.txt"],
    )
    assert "1.000,00" in reply.proposal.evidence[reply.proposal.operations[0].id]["prices.fixed_fee"].quote
    assert len(assistant.download(reply.downloads[0]).splitlines()) == 3

    assistant.approve("t1", assistant.edit("t1", reply.proposal.id, {1: {"left_out": True}}).proposal.id)
    assert fees(assistant) == ["1000.00", "1100.00"]


def test_the_command_needs_files_and_takes_no_other_words(assistant, book):
    assert "Anexe os contratos" in assistant.send("t1", "confere os contratos").reply
    narrowed = assistant.send("t1", "confere esses contratos, menos o vencimento", [contract()])
    assert "Documentos conferidos" not in narrowed.reply


def test_the_agent_has_a_small_tool_whose_readings_do_not_use_up_its_turn(book, respx_mock):
    (tool,) = (each for each in toolbox.definitions() if each["function"]["name"] == "reconcile")
    assert len(json.dumps(tool)) / 4 < 100

    asked, clause = (
        "a gente está cobrando o que foi assinado?",
        "A partir de 01/06/2040, a mensalidade passa a R$ 900,00.",
    )
    reading = {"op": "change_prices", "words": clause, "from": "2040-06-01", "prices": {"fixed_fee": "900"}}
    model = FakeModel(
        respx_mock, calls("reconcile", words=asked), "Há uma diferença.", DealReading={"operations": [reading]}
    )
    files = [amendment(f"{clause} Via {number}.", f"via{number}.txt") for number in range(13)]
    with Assistant(model.settings) as assistant:
        reply = assistant.send("t1", asked, files)
    assert ("diverge: 13" in reply.reply, "Há uma diferença." in reply.reply) == (True, True)
    assert ([each.op for each in reply.proposal.operations], reply.proposal.not_applied) == (["change_prices"], [])


def test_a_models_reading_brings_ramps_charges_and_what_it_left(assistant, respx_mock):
    adheres = "A CONTRATANTE adere ao plano Pro"
    ramp = "De 01/01/2040 a 31/03/2040, a mensalidade é de R$ 600,00"
    training = "O treinamento custa R$ 900,00, em 3 parcelas a partir de fevereiro de 2040"
    terms = {"plan": "Pro", "start_date": "2040-01-01", "end_date": "2041-12-31"}
    read = [
        {"op": "start_deal", "words": adheres, **terms},
        {
            "op": "change_prices",
            "words": ramp,
            "from": "2040-01-01",
            "until": "2040-03-31",
            "prices": {"fixed_fee": "600"},
        },
        {
            "op": "add_charge",
            "words": training,
            "description": "treinamento",
            "amount": "900",
            "month": "2040-02",
            "instalments": 3,
        },
    ]
    text, extra = f"{adheres}. {ramp}. {training}.", "Cada visita custa R$ 150,00."
    do(assistant, customer(), plan(), as_signed(), op("add_charge", description="Frete", amount="70", month="2040-09"))
    with Assistant(FakeModel(respx_mock, refusal(400), DealReading={"operations": read}).settings) as reading:
        (result,) = reading.reconcile([contract(text)])
        assert [each[:3] for each in found(result)] == [("fixed_fee", "600", "1000"), ("charge", "900", None)]
        assert [each.evidence.quote for each in result.differences] == ["R$ 600,00", training]
        do(assistant, *result.operations)
        totals = [str(each.total) for each in assistant.invoices(CEDRO, "2040-01", "2040-05")]
        assert totals == ["600.00", "900.00", "900.00", "1300.00", "1000.00"]
        assert reading.reconcile([contract(text)])[0].status == "matches"
        (partly,) = reading.reconcile([contract(f"{text}\n{extra}")])
        assert (partly.status, extra in partly.notes[-1]) == ("question", True)
