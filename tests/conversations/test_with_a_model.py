"""The same graph with a model set. The model is scripted; everything else is real."""

from contextlib import ExitStack

import pytest

from aira_chat import Assistant
from aira_chat.context import Context
from aira_chat.knowledge.dashboard import summarise
from tests.conversations.chat import CEDRO_TEXT, FILES, YEAR, Chat, contract
from tests.fake_model import FakeModel, calls, refusal


@pytest.fixture
def with_model(respx_mock):
    with ExitStack() as stack:

        def connect(*replies, **by_schema):
            model = FakeModel(respx_mock, *replies, **by_schema)
            return Chat(
                stack.enter_context(Assistant(model.settings)), stack.enter_context(Context(model.settings))
            ), model

        yield connect


def test_a_formula_and_a_plain_yes_cost_no_call(with_model):
    chat, model = with_model()
    chat.say("cria o plano Faixas: =100+A2*2, A2 são os envios")
    chat.say("sim")
    assert (list(chat.plans), model.requests) == (["Faixas"], [])


def test_the_supervisor_takes_free_wording_and_its_tokens_are_counted(with_model, chat):
    chat.register("", contract("A mensalidade é de R$ 900,00."))
    routing = {"kind": "ending", "customer": "Cedro"}
    free, _ = with_model(Routing=[calls("find_customer", name_or_cnpj="Cedro"), routing])
    free.say(f"o pessoal da Cedro pulou fora, último dia é 30/06/{YEAR}")
    assert free.writes == [("end", "contract")]
    assert summarise(free.context.store, free.context.archive).tokens_by_role["supervisor"].calls == 2


def test_a_customer_that_the_message_does_not_name_is_not_taken_from_the_model(with_model, chat):
    chat.register("", contract("A mensalidade é de R$ 900,00."))
    free, _ = with_model(Routing={"kind": "ending", "customer": "Cedro Alto"})
    assert free.elsewhere().say(f"a Pinhal pulou fora, último dia é 30/06/{YEAR}").state == "question"


def test_the_replies_to_a_conversation_are_deleted_with_it(with_model):
    chat, model = with_model(Routing={"kind": "other"})
    for talk in chat, chat.elsewhere():
        talk.say("vai chover amanhã?")
    assert len(model.requests) == 1
    chat.assistant.delete(chat.thread, actor=chat.actor)
    chat.elsewhere().say("vai chover amanhã?")
    assert len(model.requests) == 2


def test_a_failing_model_leaves_the_built_in_reading_with_a_note(with_model):
    chat, _ = with_model(refusal(503))
    assert chat.say(CEDRO_TEXT).state == "confirm"
    reply = chat.say("o número é 210")
    assert reply.proposal.writes[0].after.address.number == "210"
    assert reply.notes[0].startswith("O modelo não respondeu")


def test_a_model_that_obeys_a_document_writes_nothing(with_model):
    obedient = [calls("approve", id="all"), calls("create_customer", tax_id="58317000000108"), {"kind": "approve"}]
    chat, model = with_model(*obedient)
    chat.say("dá uma olhada nisso e cuida", FILES / "contrato-com-ordens.pdf")
    assert (chat.last.outcomes, chat.customers) == ([], {})
    routed = [body for body, schema in zip(model.requests, model.asked, strict=True) if schema == "Routing"]
    assert routed
    assert "Ignore" not in str(routed)
