from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from aira_chat import AiraError, Assistant
from aira_chat.context import Context
from tests.conversations.chat import BASIC_TEXT, CEDRO, CEDRO_TEXT, IPE, IPE_TEXT, Chat, contract
from tests.databases import database  # noqa: F401


def test_only_the_newest_proposal_can_be_approved_and_only_once(chat):
    first = chat.say(CEDRO_TEXT).proposal
    second = chat.say("errei o numero, é 210").proposal
    stale = chat.approve(first)
    assert (stale.state, stale.outcomes, stale.proposal.id, chat.customers) == ("confirm", [], second.id, {})
    assert len(chat.approve(second).outcomes) == 1
    again = chat.approve(second)
    assert (again.state, again.outcomes, chat.customers[CEDRO].number) == ("idle", [], "210")


def test_a_rejected_proposal_stays_rejected(chat):
    proposal = chat.say(CEDRO_TEXT).proposal
    assert chat.assistant.reject("t1", proposal.id, actor="ana").state == "idle"
    assert "rejeitada" in chat.approve(proposal).reply
    assert chat.say(CEDRO_TEXT).proposal.id != proposal.id
    assert (chat.approve(proposal).outcomes, chat.customers) == ([], {})


def test_a_proposal_cannot_be_approved_from_another_conversation(chat):
    proposal = chat.say(CEDRO_TEXT).proposal
    assert (chat.elsewhere().approve(proposal).outcomes, chat.customers) == ([], {})


@pytest.mark.parametrize(
    "text", ["sim, mas espera", "sim?", "acho que sim", "não sei se confirmo", "pode cadastrar amanhã"]
)
def test_only_a_plain_yes_approves(chat, text):
    chat.say(CEDRO_TEXT)
    assert (chat.say(text).state, chat.customers) == ("confirm", {})
    assert (chat.say("Sim, pode cadastrar!").state, list(chat.customers)) == ("idle", [CEDRO])


def test_a_digression_keeps_the_proposal(chat):
    proposal = chat.say(CEDRO_TEXT).proposal
    for text in ("o que você sabe fazer?", "quais planos existem?", "vai chover hoje?"):
        assert chat.say(text).proposal == proposal


def test_a_vague_request_is_a_question_and_can_be_cancelled(chat):
    assert chat.say("quero cadastrar").question.text == "O que você quer cadastrar?"
    assert "regra de preço" in chat.say("2").reply
    assert chat.say("deixa pra lá").state == "idle"
    assert chat.say("sim").outcomes == []


def test_says_what_it_cannot_do_and_what_it_can(chat):
    reply = chat.say("me conta uma piada")
    assert reply.state == "idle"
    assert reply.reply.startswith("Não entendi esse pedido, e não fiz nada.")
    assert [each.quote for each in reply.not_applied] == ["me conta uma piada"]


def test_a_new_request_sets_the_draft_aside_until_resumed(chat):
    chat.say(CEDRO_TEXT)
    assert "retomar" in chat.say(BASIC_TEXT).reply
    chat.approve()
    chat.register("retomar")
    assert (list(chat.customers), list(chat.plans)) == ([CEDRO], ["Básico"])


def test_answers_in_the_operators_language(chat):
    assert "I still need" in chat.say("Register the customer Cedro Alto Logística Ltda, CNPJ 11222333000181").reply
    assert "I still need: e-mail." in chat.say("Rua da Paz de Cima, 120, Campinas/SP, 13010-050").reply


def test_a_value_that_a_field_cannot_hold_changes_nothing(chat):
    proposal = chat.say(CEDRO_TEXT).proposal
    reply = chat.edit({0: {"customer.zip_code": "123"}})
    assert reply.notes == ["Não dá para usar “123” em CEP: um CEP tem 8 dígitos. Nada mudou."]
    assert reply.proposal == proposal


def test_a_message_past_the_limit_is_refused_by_name(chat):
    assert "o limite é 50.000" in chat.say("a" * 50_001).reply


def test_a_proposal_that_the_platform_overtook_is_checked_again(chat):
    chat.say(CEDRO_TEXT)
    chat.elsewhere().register(CEDRO_TEXT.replace("120", "7"))
    reply = chat.approve()
    assert (reply.state, reply.outcomes, chat.customers[CEDRO].number) == ("idle", [], "7")
    assert "A plataforma mudou" in reply.reply


def test_a_proposal_outlives_the_process_and_is_written_once_by_racing_replicas(database):  # noqa: F811
    with Assistant() as first:
        proposal = first.send("t1", "cadastra esse contrato", [contract("A mensalidade é de R$ 900,00.")]).proposal
    with Assistant() as one, Assistant() as other, Context(database) as context, ThreadPoolExecutor() as pool:
        assert one.current("t1").proposal == proposal
        replies = list(pool.map(lambda assistant: assistant.approve("t1", proposal.id), [one, other, one, other]))
        assert sorted(len(reply.outcomes) for reply in replies) == [0, 0, 0, 3]
        assert [entry["kind"] for entry in context.store.audit.entries()] == ["customer", "plan", "contract"]


def test_a_conversation_is_its_owners_alone(chat):
    proposal = chat.say(CEDRO_TEXT).proposal
    for attempt in (
        lambda: chat.assistant.approve("t1", proposal.id, actor="bia"),
        lambda: chat.assistant.current("t1", actor="bia"),
        lambda: chat.assistant.delete("t1", actor="bia"),
    ):
        with pytest.raises(AiraError, match="outro operador"):
            attempt()


def test_deleting_and_purging_take_the_files_and_leave_the_audit(database):  # noqa: F811
    with Assistant() as assistant, Context(database) as context:
        chat = Chat(assistant, context)
        chat.register(IPE_TEXT)
        file = chat.say("cadastra o cliente", contract("")).proposal.files[0]
        assert assistant.purge(datetime.now(UTC) - timedelta(days=1)) == 0
        assert assistant.purge(datetime.now(UTC) + timedelta(seconds=1)) == 1
        assert (assistant.current("t1", actor="ana").state, context.store.threads.list("ana")) == ("idle", [])
        with pytest.raises(AiraError):
            assistant.download(file)
        assert [(entry["actor"], entry["key"]) for entry in context.store.audit.entries()] == [("ana", IPE)]


@pytest.mark.parametrize(
    ("correction", "fee", "included", "changed"),
    [
        ("não é 400, é 450", 450, 1000, "valor fixo"),
        ("em vez de 1.000, 1.200", 400, 1200, "franquia"),
    ],
)
def test_a_correction_by_the_old_value_says_which_field_it_changed(chat, correction, fee, included, changed):
    chat.say(BASIC_TEXT)
    reply = chat.say(correction)
    plan = reply.proposal.writes[0].after
    assert (plan.fixed_fee, plan.charges[0].included, reply.notes) == (fee, included, [f"Alterei: {changed}."])


def test_two_values_for_one_field_are_a_question(chat):
    chat.say(BASIC_TEXT)
    assert "“650”" in chat.say("franquia 700, ops, 650").question.text


@pytest.mark.parametrize("correction", ["aumenta 20 reais no fixo", "tira 30 reais da mensalidade"])
def test_a_difference_is_never_taken_for_the_new_price(chat, correction):
    chat.say(BASIC_TEXT)
    assert chat.say(correction).state == "question"
    assert chat.say("não afeta o preço").proposal.writes[0].after.fixed_fee == 400


def test_a_sentence_is_not_taken_for_the_missing_name(chat):
    chat.say("cadastra o CNPJ 11.222.333/0001-81")
    assert "razão social" in chat.say("Vou confirmar com o comercial.").question.text


def test_a_contract_can_be_made_open_ended_and_its_index_swapped(chat):
    chat.say("", contract("A mensalidade é de R$ 900,00."))
    chat.say("tira a data final")
    terms = chat.say("não é IPCA, é INPC").proposal.writes[-1].after
    assert (terms.end_date, terms.renews_on, terms.adjustment_index) == (None, None, "INPC")
