"""An approval that stops between its writes."""

from contextlib import ExitStack

import pytest

from aira_chat import Assistant, Settings
from aira_chat.api_client import http
from aira_chat.context import Context
from tests.api_client import world as far
from tests.conversations.chat import YEAR, Chat, amendment, contract

SIGNED = contract("A mensalidade é de R$ 900,00.")


@pytest.fixture
def on(respx_mock, monkeypatch):
    monkeypatch.setattr(http, "pause", lambda *_: None)
    with ExitStack() as stack:

        def connect(name):
            world = far.World(name, stack.enter_context(Context(Settings())).store)
            respx_mock.route(host="billing.test").mock(side_effect=lambda request: world.network(request))
            return Chat(
                stack.enter_context(Assistant(world.settings)), stack.enter_context(Context(world.settings))
            ), world

        yield connect


def outcomes(reply):
    return [outcome.outcome for outcome in reply.outcomes]


@pytest.mark.parametrize(
    ("failing", "first_try"),
    [(0, ["failed", "written", "failed"]), (1, ["written", "failed", "failed"]), (2, ["written", "written", "failed"])],
)
def test_the_proposal_says_what_was_written_and_approving_again_completes_it(on, failing, first_try):
    chat, world = on("sandbox")
    proposal = chat.say("", SIGNED).proposal
    world.network.faults[failing] = far.refusal
    reply = chat.approve()
    assert (outcomes(reply), reply.state, reply.proposal.id) == (first_try, "confirm", proposal.id)
    assert (reply.reply.count("Gravado."), "not today" in reply.reply) == (first_try.count("written"), True)
    assert (outcomes(chat.approve()), chat.last.state, world.counts()) == (["written"] * 3, "idle", (1, 1, 1))


def test_rejecting_a_half_written_proposal_says_what_stays(on):
    chat, world = on("sandbox")
    chat.say("", SIGNED)
    world.network.faults[2] = far.refusal
    chat.approve()
    reply = chat.say("cancela")
    assert ("continua na plataforma" in reply.reply, reply.reply.count("Gravado.")) == (True, 2)


def test_an_amendment_edited_after_stopping_half_way_keeps_the_first_end_date(on):
    chat, world = on("sandbox")
    chat.register("", SIGNED)
    chat.say("", amendment(f"A partir de 01/08/{YEAR}, a mensalidade passa a ser de R$ 950,00."))
    world.network.faults[len(world.network.writes) + 2] = far.refusal
    assert outcomes(chat.approve()) == ["written", "written", "failed"]
    chat.register("vencimento dia 20")
    assert [(str(c.end_date), c.due_day) for c in chat.contracts] == [(f"{YEAR}-07-31", 10), (f"{YEAR + 2}-01-31", 20)]


def test_a_platform_that_is_down_loses_no_draft(on):
    chat, world = on("sandbox")
    chat.say("novo cliente Cedro Alto Logística Ltda, CNPJ 11222333000181, Rua Um, 1, Campinas/SP, 13010-050")
    world.network.read_fault = far.no_connection
    assert chat.say("contas@cedroalto.example").state == "question"
    world.network.read_fault = None
    assert chat.say("contas@cedroalto.example").state == "confirm"


def test_on_aira_a_plan_is_typed_by_hand_and_an_unknown_contract_waits_for_the_operators_word(on):
    chat, world = on("aira")
    name = chat.say("", SIGNED).proposal.writes[1].after.name
    assert "responda com o id" in chat.approve().reply
    chat.say(world.fake.add_plan(name))
    world.network.faults[1] = far.lost_request
    assert outcomes(chat.approve()) == ["written", "written", "unknown"]
    assert (outcomes(chat.approve())[2], len(world.network.writes)) == ("unknown", 2)
    assert chat.say("não chegou").state == "confirm"
    assert (outcomes(chat.approve()), world.counts()) == (["written"] * 3, (1, 1, 1))


def test_what_lago_cannot_bill_is_refused_before_approval(on):
    chat, world = on("lago")
    reply = chat.say("cria o plano Teto: R$ 2 por pedido, com teto de R$ 500 na fatura")
    assert (reply.state, "Lago" in reply.reply, world.network.writes) == ("idle", True, [])


def test_the_key_reaches_no_reply_checkpoint_or_log(on, caplog):
    chat, world = on("lago")
    key = far.KEYS["lago"]
    chat.say("", SIGNED)
    world.network.faults[0] = lambda _, request: far.httpx.Response(401, text=f"bad {request.headers['Authorization']}")
    assert key not in chat.approve().model_dump_json() + caplog.text
    assert not any(key.encode() in file.read_bytes() for file in Settings().home.rglob("*") if file.is_file())


def test_a_refused_plan_can_be_mended_by_the_next_message_and_is_otherwise_forgotten(on):
    chat, _ = on("aira")
    with_setup = contract("A mensalidade é de R$ 900,00. Taxa de implantação de R$ 500,00, paga uma única vez.")
    assert chat.say("", with_setup).state == "idle"
    assert chat.say("sem implantação").proposal.writes[1].after.setup_fee == 0
    other = chat.elsewhere()
    other.say("", with_setup)
    assert other.say("me conta uma piada").reply.startswith("Não entendi esse pedido")
    assert other.say("cancela").reply == "Não há nada em andamento."
