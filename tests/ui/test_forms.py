"""Every operation's form, from its boxes to what is billed."""

import pytest

from aira_chat.schemas.operations import OPERATIONS
from aira_chat.ui.forms.menu import GROUPS
from tests.conversations.chat import amendment, contract
from tests.operations.desk import CEDRO, customer, deal, op, plan

APRIL = {"A partir de": "01/04/2040"}
CHANGES = {
    "change_plan": ({"Plano": "Max", **APRIL, "Até": "30/04/2040"}, "1000 1000 1000 3000 1000 1000"),
    "change_prices": (APRIL | {"Valor fixo": "1.250,50"}, "1000 1000 1000 1250.50 1250.50 1250.50"),
    "give_discount": (APRIL | {"Até": "31/05/40", "Percentual": "15%"}, "1000 1000 1000 850 850 1000"),
    "adjust_prices": (APRIL | {"Percentual": "-2,5"}, "1000 1000 1000 975 975 975"),
    "change_terms": ({"Início": "1 fev 2040"}, "0 1000 1000 1000 1000 1000"),
    "pause": (APRIL | {"Até": "30/04/2040"}, "1000 1000 1000 0 1000 1000"),
    "end_deal": ({"Último dia": "31/03/2040"}, "1000 1000 1000 0 0 0"),
    "add_charge": (
        {"Descrição": "Treinamento", "Valor": "600", "Competência": "02/2040", "Parcelas": "2"},
        "1000 1300 1300 1000 1000 1000",
    ),
    "grant_credit": (APRIL | {"Valor": "1.500", "Preço pago": "0"}, "1000 1000 1000 0 500 1000"),
    "commit_spend": (APRIL | {"Até": "31/05/2040", "Valor": "5.000"}, "1000 1000 1000 1000 4000 1000"),
}


@pytest.fixture
def signed(pages):
    pages.office.do(customer(), plan(), plan("Max", "3000"), deal())
    return pages


def approve(pages):
    pages.click("Ver a proposta")
    assert "Aprovar e gravar" in pages.buttons, pages.text
    pages.click("Aprovar e gravar")


def test_every_operation_is_on_the_menu_and_opens_on_an_empty_platform(pages):
    assert sorted(name for group in GROUPS.values() for name in group) == sorted(OPERATIONS)
    for name in OPERATIONS:
        pages.open("forms", op=name).click("Ver a proposta")
        assert "note error" in "".join(each.proto.body for each in pages.app.main.html), name
    assert pages.office.context.store.proposals.pending() == []


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_to_a_deal(signed, name):
    typed, totals = CHANGES[name]
    approve(signed.open("forms", op=name).fill({"Cliente": "Cedro"} | typed))
    assert signed.office.totals(CEDRO) == totals


def test_a_customer_is_updated_in_the_fields_that_were_changed(signed):
    signed.open("forms", op="update_customer", customer=CEDRO).fill({"Número": "250"}).click("Ver a proposta")
    (waiting,) = signed.office.context.store.proposals.pending()
    assert [each.values for each in waiting.proposal.operations] == [{"address.number": "250"}]


@pytest.mark.parametrize(
    ("name", "typed", "totals"),
    [
        ("cancel", {"Operação": "Dar desconto", "A partir de": "01/05/2040"}, "1000 1000 1000 900 1000 1000"),
        ("undo", {"Proposta": "Dar desconto"}, "1000 1000 1000 1000 1000 1000"),
    ],
)
def test_a_discount_is_taken_back(signed, name, typed, totals):
    signed.office.do(op("give_discount", "2040-04-01", percent="10"))
    approve(signed.open("forms", op=name, customer=CEDRO).fill(typed))
    assert signed.office.totals(CEDRO) == totals


def test_a_new_deal_with_negotiated_prices(pages):
    pages.office.do(customer(), plan())
    typed = {"Plano": "Pro", "Início": "01/01/2040", "Com preços negociados, diferentes dos do plano": True}
    approve(pages.open("forms", op="start_deal", customer=CEDRO).fill(typed | {"Faixa 1: preço unitário": "1,50"}))
    assert pages.office.totals(CEDRO, last="2040-01", Consultas=300) == "1300"


def test_a_customer_abroad(pages):
    who = {"CNPJ ou CPF": "PT 509 442 013", "Razão social": "Tejo Lda", "E-mail": "a@tejo.example"}
    where = {"Logradouro": "Rua Augusta", "Número": "1", "Cidade": "Lisboa", "País": "PT"}
    approve(pages.open("forms", op="register_customer").fill(who | where))
    assert pages.office.context.platform.find_customer("PT509442013").record.country == "PT"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"A partir de": "31/02/2040", "Percentual": "5"}, "Não entendi “31/02/2040” em “A partir de”"),
        (APRIL | {"Percentual": "cinco"}, "Não entendi “cinco”"),
        (APRIL | {"Percentual": "5", "Até": "01/03/2040"}, "Até:"),
        (APRIL | {"Percentual": "5", "Valor": "50"}, "Percentual:"),
    ],
)
def test_a_slip_is_named_and_proposes_nothing(signed, typed, said):
    signed.open("forms", op="give_discount", customer=CEDRO).fill(typed).click("Ver a proposta")
    assert said in signed.text
    assert signed.office.context.store.proposals.pending() == []


def test_a_question_is_answered_in_a_form_that_keeps_what_was_read(pages):
    thread = pages.office.say("cadastra o cliente Ipê Roxo Farmácias Ltda, CNPJ 45.723.174/0001-10, nf@iperoxo.example")
    pages.open("chat", c=thread).click("Responder em um formulário")
    assert pages.value("Razão social") == "Ipê Roxo Farmácias Ltda"
    address = {"Logradouro": "Avenida Brasil", "Número": "900", "Cidade": "Maringá", "UF": "PR", "CEP": "8701"}
    pages.fill(address).click("Continuar")
    assert ("“8701”" in pages.text, pages.value("Cidade")) == (True, "Maringá")
    pages.fill({"CEP": "87013-000"}).click("Continuar").click("Aprovar e gravar")
    written = pages.office.context.platform.find_customer("45723174000110").record
    assert (written.emails, written.zip_code) == (["nf@iperoxo.example"], "87013000")


def test_a_deal_s_missing_start_is_answered_in_a_form(pages):
    pages.office.do(customer(), plan())
    pages.open("chat", c=pages.office.say("coloca a Cedro Alto no plano Pro")).click("Responder em um formulário")
    pages.fill({"Início": "01/03/2040"}).click("Continuar").click("Aprovar e gravar")
    assert pages.office.totals(CEDRO) == "0 0 1000 1000 1000 1000"


def test_a_passage_that_the_form_leaves_unpriced_is_listed_as_not_applied(pages):
    text = "Plano Frota\nA mensalidade é de R$ 900,00. Cada rota sai a quarenta centavos, salvo as de domingo."
    pages.open("chat", c=pages.office.say("", ("frota.txt", text.encode()))).click("Continuar")
    (waiting,) = pages.office.context.store.proposals.pending()
    assert ["domingo" in each.quote for each in waiting.proposal.not_applied] == [True]


def test_an_operation_is_edited_and_another_taken_out_in_the_review(signed):
    discount, pause = op("give_discount", "2040-02-01", percent="10"), op("pause", "2040-06-01", until="2040-06-30")
    signed.open("chat", c=signed.office.propose(pause, discount).thread).click("Tirar operação")
    signed.click("Editar operação").fill({"Percentual": "20", "Até": "31/03/2040"}).click("Salvar")
    signed.click("Aprovar e gravar")
    assert signed.office.totals(CEDRO) == "1000 800 800 1000 1000 1000"


def test_a_refused_formula_opens_the_plan_editor(pages):
    pages.open("chat", c=pages.office.say("cria o plano Raiz com a fórmula =RAIZ(A2)*10, onde A2 é o número de laudos"))
    assert "Complete os preços" in pages.text
    pages.fill({"Nome do plano": "Raiz", "Valor fixo": "320"}).click("Continuar")
    assert "montado à mão" in pages.text
    pages.click("Aprovar e gravar")
    assert pages.office.context.platform.find_plan("Raiz").record.fixed_fee == 320


def test_an_amendment_that_was_not_read_opens_on_the_prices_in_force(signed):
    clause = "A partir de 01/04/2040, a mensalidade ganha mais R$ 200,00 por conta da filial, salvo se ela fechar."
    signed.open("chat", c=signed.office.say("", amendment(clause)))
    assert signed.value("Valor fixo") == "1.000,00"
    signed.fill({"Valor fixo": "1.200"}).click("Continuar").click("Aprovar e gravar")
    assert signed.office.totals(CEDRO) == "1000 1000 1000 1200 1200 1200"


def test_a_message_that_was_not_understood_links_to_a_form(pages):
    pages.open("chat", c=pages.office.say("resolve aquilo de ontem em 2 vezes"))
    assert [link for link in pages.app.main.page_link if "ormulário" in link.label]


def test_taking_out_a_contract_s_opening_discount_does_not_take_its_deal(pages):
    prices = "A mensalidade é de R$ 900,00, com desconto de 50% na mensalidade nos 3 primeiros meses."
    pages.open("chat", c=pages.office.say("", contract(prices)))
    [button for button in pages.app.button if button.label == "Tirar operação"][-1].click()
    assert "não muda sozinha" in pages.run().text
    (waiting,) = pages.office.context.store.proposals.pending()
    assert [each.op for each in waiting.proposal.operations[-2:]] == ["start_deal", "give_discount"]
