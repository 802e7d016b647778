from datetime import date, timedelta
from decimal import Decimal

from PIL import Image

from aira_chat.documents import ocr
from tests.conversations.chat import BASIC_TEXT, CEDRO_TEXT, IPE_TEXT, YEAR, contract
from tests.documents.builders import pdf, scanned

FLAT = "A mensalidade é de R$ 900,00."


def test_a_billing_clause_that_no_field_holds(chat):
    chat.say("", contract(f"{FLAT} A rescisão antecipada sujeita a CONTRATANTE a multa de 30% das parcelas restantes."))
    assert any("30%" in finding.message for finding in chat.last.proposal.findings)


def test_a_missing_annex(chat):
    chat.say("", contract(f"{FLAT} Os níveis de serviço constam do Anexo II."))
    assert any("Anexo II" in finding.message for finding in chat.last.proposal.findings)


def test_a_new_meter_and_then_a_known_one(chat):
    chat.say(BASIC_TEXT)
    assert "pedidos" in chat.finding("risks.new_meter").message
    chat.approve()
    chat.say("cria o plano Avulso: R$ 0,90 por pedido")
    assert chat.finding("risks.known_meter").message.endswith("já existe, pedidos.")


def test_a_start_in_the_past_costs_the_periods_since(chat):
    start = date.today() - timedelta(days=70)
    chat.say("", contract(FLAT, f"O contrato vigora a partir de {start:%d/%m/%Y}, por prazo indeterminado."))
    assert chat.finding("risks.past_start").cost == Decimal(2700)


def test_an_overlapping_contract_comes_before_cheaper_findings(chat):
    chat.register("", contract(FLAT))
    chat.register(BASIC_TEXT)
    first = chat.say(f"coloca a Cedro Alto no plano Básico a partir de 01/06/{YEAR}").proposal.findings[0]
    assert (first.code, first.cost) == ("risks.overlap", Decimal(400))


def test_a_colleagues_pending_proposal(chat):
    chat.elsewhere().say(CEDRO_TEXT)
    chat.say("", contract(FLAT))
    assert chat.finding("risks.pending").message.startswith("bia tem outra proposta")


def test_the_same_cnpj_root_and_a_similar_name(chat):
    chat.register(CEDRO_TEXT)
    chat.say(IPE_TEXT.replace("45.723.174/0001-10", "11.222.333/0002-62"))
    assert "11.222.333/0001-81" in chat.finding("risks.same_root").message
    chat.say(IPE_TEXT.replace("Ipê Roxo Farmácias Ltda", "Cedro Alto Logistica S.A."))
    assert "Cedro Alto Logística Ltda" in chat.finding("risks.similar_name").message


def test_a_price_far_from_the_other_plans(chat):
    chat.register(BASIC_TEXT)
    chat.say("cria o plano Avulso: R$ 5,00 por pedido")
    assert (
        "R$ 5,00 está longe dos seus outros planos, em que o usual é R$ 0,50" in chat.finding("risks.far_price").message
    )


def test_a_contract_whose_only_prices_may_be_on_an_unread_page_is_not_taken_for_a_customer(chat, monkeypatch):
    monkeypatch.setattr(ocr, "_engine", lambda: None)
    lines = contract("Os preços são os do Anexo I.")[1].decode().replace(", com sede", ",\ncom sede").splitlines()
    reply = chat.say("", ("c.pdf", pdf(lines, scanned(Image.effect_noise((60, 85), 80)))))
    assert (reply.state, reply.question.code) == ("question", "prices.unread_page")
