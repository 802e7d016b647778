from datetime import date, timedelta
from decimal import Decimal

import pytest

from tests.conversations.chat import BASIC_TEXT, CEDRO, CEDRO_TEXT, IPE, IPE_TEXT, YEAR, amendment, contract

PRICES = (
    "A mensalidade é de R$ 1.000,00, que inclui 500 entregas. Cada entrega excedente custa R$ 0,45. "
    "Taxa de implantação de R$ 2.000,00, paga uma única vez."
)
RAISE = f"A partir de 01/08/{YEAR}, a mensalidade passa a ser de R$ 1.300,00."


@pytest.fixture
def signed(chat):
    chat.register("cadastra esse contrato", contract(PRICES))
    return chat


def spans(chat):
    return [(str(c.start_date), c.end_date and str(c.end_date)) for c in chat.contracts]


def test_one_contract_gives_customer_plan_and_contract(chat):
    chat.say("", contract(PRICES))
    assert chat.writes == [("create", "customer"), ("create", "plan"), ("create", "contract")]
    chat.approve()
    (made,) = chat.contracts
    assert (made.tax_id, made.due_day, made.adjustment_index) == (CEDRO, 10, "IPCA")
    assert spans(chat) == [(f"{YEAR}-02-01", f"{YEAR + 2}-01-31")]
    assert (chat.bills(made.plan, 600), chat.plans[made.plan].setup_fee) == ("1045.00", 2000)


def test_only_the_customer_after_all(chat):
    chat.say("", contract(PRICES))
    chat.say("só o cliente")
    assert chat.writes == [("create", "customer")]


def test_the_same_contract_twice_changes_nothing(signed):
    assert signed.say("cadastra esse contrato", contract(PRICES)).reply.startswith("Já está assim; nada muda.")


def test_an_equal_plan_is_reused(signed):
    signed.say("cadastra esse contrato", contract(PRICES, cnpj="45.723.174/0001-10"))
    assert signed.writes == [("create", "customer"), ("create", "contract")]


def test_by_chat_alone(chat):
    chat.register(CEDRO_TEXT)
    chat.register(BASIC_TEXT)
    assert "começa" in chat.say("coloca a Cedro Alto no plano Básico").question.text
    chat.say(f"março de {YEAR}")
    chat.register("vencimento dia 5")
    assert [(c.tax_id, c.plan, c.start_date, c.due_day) for c in chat.contracts] == [
        (CEDRO, "Básico", date(YEAR, 3, 1), 5)
    ]


def test_an_unknown_customer_or_plan_is_a_question(chat):
    chat.register(CEDRO_TEXT)
    chat.register(BASIC_TEXT)
    assert (
        "Não encontrei o cliente “Pinhal”"
        in chat.say(f"coloca a Pinhal no plano Diamante a partir de 01/03/{YEAR}").reply
    )
    assert "“Diamante”" in chat.say("é a Cedro Alto").reply
    chat.register("Básico")
    assert [(c.tax_id, c.plan) for c in chat.contracts] == [(CEDRO, "Básico")]


def test_a_contract_that_renews_by_itself_has_no_end(chat):
    term = f"O contrato vigora por 12 meses a partir de 01/02/{YEAR}, renovando-se automaticamente por iguais períodos."
    chat.register("", contract(PRICES, term))
    assert [(c.end_date, c.renews_on) for c in chat.contracts] == [(None, date(YEAR + 1, 2, 1))]


@pytest.mark.parametrize(
    ("clause", "opening"),
    [("Há desconto de 50% nos três primeiros meses.", "522.50"), ("Há carência de 3 meses.", "0.00")],
)
def test_phases_become_consecutive_contracts(chat, clause, opening):
    chat.register("", contract(f"{PRICES} {clause}"))
    first, second = chat.contracts
    assert spans(chat) == [(f"{YEAR}-02-01", f"{YEAR}-04-30"), (f"{YEAR}-05-01", f"{YEAR + 2}-01-31")]
    assert (chat.bills(first.plan, 600), chat.bills(second.plan, 600)) == (opening, "1045.00")
    assert [chat.plans[c.plan].setup_fee for c in (first, second)] == [2000, 0]
    assert second.replaces in [
        stored.id for stored in chat.context.platform.contracts().items if stored.record == first
    ]


def test_an_amendment_changes_only_what_it_says(signed):
    reply = signed.say("chegou esse aditivo", amendment(RAISE))
    assert signed.writes == [("create", "plan"), ("end", "contract"), ("create", "contract")]
    assert f"ago/{YEAR} – jan/{YEAR + 2}: R$ 1.000,00 → R$ 1.300,00" in reply.reply
    signed.approve()
    old, new = signed.contracts
    assert spans(signed) == [(f"{YEAR}-02-01", f"{YEAR}-07-31"), (f"{YEAR}-08-01", f"{YEAR + 2}-01-31")]
    assert (signed.bills(old.plan, 600), signed.bills(new.plan, 600)) == ("1045.00", "1345.00")
    assert (new.due_day, new.adjustment_index, signed.plans[new.plan].setup_fee) == (10, "IPCA", 0)
    assert signed.say("", amendment(RAISE)).reply.startswith("Já está assim; nada muda.")


def test_an_amendment_in_mid_period_warns(signed):
    signed.say("", amendment(RAISE.replace("01/08", "16/08")))
    assert signed.finding("risks.mid_period").cost == Decimal(1000)


def test_an_amendment_by_chat_asks_for_its_date(signed):
    assert "A partir de que data" in signed.say("muda a franquia da Cedro Alto para 800 entregas").reply
    signed.register(f"01/09/{YEAR}")
    assert [signed.bills(c.plan, 900) for c in signed.contracts] == ["1180.00", "1045.00"]


def test_an_extension_moves_the_end(signed):
    signed.say("", amendment(f"A vigência do contrato fica prorrogada até 31/01/{YEAR + 3}."))
    assert signed.writes == [("update", "contract")]
    signed.approve()
    assert spans(signed) == [(f"{YEAR}-02-01", f"{YEAR + 3}-01-31")]


def test_moving_to_another_plan(signed):
    signed.register(BASIC_TEXT)
    signed.register(f"muda a Cedro Alto para o plano Básico a partir de 01/06/{YEAR}")
    assert (signed.contracts[1].plan, signed.contracts[0].end_date) == ("Básico", date(YEAR, 5, 31))


def test_an_adjustment_scales_prices_and_not_quantities_and_only_once(signed):
    request = f"reajusta o contrato da Cedro Alto em 4,5% a partir de 01/02/{YEAR + 1}"
    signed.say(request)
    assert "arredondados ao centavo" in signed.finding("operations.rounding").message
    signed.approve()
    plan = signed.plans[signed.contracts[1].plan]
    charge = plan.charges[0]
    assert (plan.fixed_fee, charge.included, charge.tiers[0].unit_price, plan.setup_fee) == (
        1045,
        500,
        Decimal("0.47025"),
        0,
    )
    assert signed.say(request).state == "idle"


def test_an_adjustment_leaves_percentage_rates_and_asks_for_a_missing_percentage(chat):
    chat.register("", contract("A mensalidade é de R$ 100,00, mais 2% do valor das vendas."))
    assert "percentual" in chat.say(f"reajusta a Cedro Alto pelo IPCA a partir de 01/02/{YEAR + 1}").reply
    chat.register("10%")
    assert chat.bills(chat.contracts[1].plan, 10_000) == "310.00"


@pytest.mark.parametrize("when", [f"em 30/06/{YEAR}", f"a partir de 01/07/{YEAR}", f"no fim de junho de {YEAR}"])
def test_ending_a_contract(signed, when):
    reply = signed.say(f"encerra o contrato da Cedro Alto {when}")
    assert f"fim: 31/01/{YEAR + 2} → 30/06/{YEAR}" in reply.reply
    signed.approve()
    assert spans(signed) == [(f"{YEAR}-02-01", f"{YEAR}-06-30")]


def test_correcting_a_contract_keeps_its_setup_fee_and_the_old_plan(signed):
    wrong = signed.contracts[0].plan
    signed.say("corrige o contrato da Cedro Alto: a mensalidade é R$ 1.100")
    assert signed.writes == [("create", "plan"), ("update", "contract")]
    signed.approve()
    (right,) = signed.contracts
    assert (signed.bills(right.plan), signed.plans[right.plan].setup_fee, signed.bills(wrong)) == (
        "1100.00",
        2000,
        "1000.00",
    )


def test_correcting_a_plan_moves_every_contract_on_it(chat):
    for text in (CEDRO_TEXT, IPE_TEXT, BASIC_TEXT):
        chat.register(text)
    for name in ("Cedro Alto", "Ipê Roxo"):
        chat.register(f"coloca a {name} no plano Básico a partir de 01/03/{YEAR}")
    chat.register("corrige o plano Básico: a mensalidade é R$ 410")
    assert sorted((c.tax_id, chat.bills(c.plan)) for c in chat.contracts) == [(CEDRO, "410.00"), (IPE, "410.00")]


def test_replay_compares_what_was_billed_with_both_plans(signed):
    usage = ("uso.csv", f"Mês;Entregas;Faturado\n03/{YEAR};600;1.045,00\n04/{YEAR};400;900,00\n".encode())
    reply = signed.say("recalcula o histórico da Cedro Alto", usage)
    assert f"04/{YEAR}: faturado R$ 900,00; plano em vigor R$ 1.000,00; diferença +R$ 100,00" in reply.reply
    assert "1 de 2 mês(es) diferem; no total, +R$ 100,00." in reply.reply
    proposal = signed.say("", amendment(RAISE)).proposal
    reply = signed.say("replay", usage)
    assert "plano em vigor R$ 1.045,00; plano proposto R$ 1.345,00; diferença +R$ 300,00" in reply.reply
    assert reply.proposal == proposal


def test_look_ups(chat):
    start = date.today() - timedelta(days=330)
    chat.register("", contract(PRICES, f"O contrato vigora a partir de {start:%d/%m/%Y}, por prazo indeterminado."))
    other = chat.elsewhere()
    assert "R$ 1.000,00 por mês" in other.say("qual é o plano da Cedro Alto?").reply
    assert "Total: R$ 1.090,00" in other.say("quanto fica a fatura dela com 700 entregas?").reply
    assert "Cedro Alto Logística Ltda tem reajuste por IPCA" in other.say("quais contratos reajustam em breve?").reply
    assert other.say("quais contratos renovam nos próximos 10 dias?").reply.startswith("Nenhum contrato")


def test_the_source_is_searchable_by_all_only_once_approved(chat):
    chat.say("", contract(PRICES))
    question = "qual o índice de reajuste da Cedro Alto?"
    assert [source.file for source in chat.say(question).sources] == ["contrato.txt"]
    assert chat.elsewhere().say(question).sources == []
    chat.approve()
    assert "IPCA" in chat.elsewhere().say(question).sources[0].quote


def test_an_extension_by_months_is_confirmed_as_a_date(signed):
    question = signed.say("", amendment("A vigência fica prorrogada por mais 12 (doze) meses.")).question
    assert [option.label for option in question.options] == [f"31/01/{YEAR + 3}", "Outra coisa"]
    signed.register("1")
    assert spans(signed) == [(f"{YEAR}-02-01", f"{YEAR + 3}-01-31")]


def test_a_renewal_at_a_new_price_follows_the_contract_that_ends(signed):
    clause = f"A partir de 01/02/{YEAR + 2}, o contrato fica renovado por 12 meses, com mensalidade de R$ 1.500,00."
    signed.register("", amendment(clause))
    assert spans(signed) == [(f"{YEAR}-02-01", f"{YEAR + 2}-01-31"), (f"{YEAR + 2}-02-01", f"{YEAR + 3}-01-31")]
    assert signed.bills(signed.contracts[1].plan) == "1500.00"


def test_a_grace_period_said_beside_a_registered_plan_is_kept(chat):
    chat.register(CEDRO_TEXT)
    chat.register(BASIC_TEXT)
    chat.register(f"coloca a cedro alto no plano básico a partir de 01/03/{YEAR} com 2 meses de carência")
    assert [(c.start_date.month, chat.bills(c.plan)) for c in chat.contracts] == [(3, "0.00"), (5, "400.00")]


def test_a_change_to_another_customer_does_not_land_on_the_draft_in_hand(chat):
    chat.register(CEDRO_TEXT)
    chat.say(IPE_TEXT)
    (write,) = chat.say("muda o e-mail da Cedro Alto para novo@cedroalto.example").proposal.writes
    assert (write.action, write.after.tax_id) == ("update", CEDRO)


def test_a_clauses_heading_says_what_its_sentence_is_about(chat):
    name, text = contract(PRICES, f"Vigência. Vale de 1º de março de {YEAR} até 31 de maio de {YEAR}.")
    chat.register("", (name, text.replace(b"As faturas vencem todo dia 10", b"Vencimento. Dia 28")))
    assert (spans(chat), chat.contracts[0].due_day) == ([(f"{YEAR}-03-01", f"{YEAR}-05-31")], 28)


def test_a_registered_name_tells_what_a_message_with_no_verb_is_about(signed):
    assert "Plano" in signed.say("situação da Cedro Alto").reply
    assert "IPCA" in signed.say("índice de correção cedro alto").sources[0].quote
    signed.register(BASIC_TEXT)
    signed.register(IPE_TEXT)
    signed.say(f"Ipê Roxo fechou o Básico, começa em 01/03/{YEAR}")
    assert signed.writes == [("create", "contract")]


def test_only_a_question_that_is_not_about_contracts_gets_the_list_of_abilities(signed):
    assert "Eu posso" not in signed.elsewhere("t2").say("qual o foro da Cedro Alto?").reply
    assert "Eu posso" in signed.elsewhere("t3").say("vai chover?").reply


def test_an_allowance_in_a_row_of_its_own_is_found_in_a_whole_contract(chat):
    rows = "Resumo\n\nMensalidade\tR$ 900,00\nLaudos incluídos por mês\t100\nLaudo excedente\tR$ 2,00\n"
    chat.register("cadastra esse contrato", contract(rows, f"O contrato vale de 01/02/{YEAR} até 31/01/{YEAR + 1}."))
    assert (chat.bills(chat.contracts[0].plan, 110), spans(chat)) == (
        "920.00",
        [(f"{YEAR}-02-01", f"{YEAR + 1}-01-31")],
    )


def test_the_words_that_come_with_a_file_may_only_name_its_plan(chat):
    chat.say("essa é a que a gente usa pra cobrar, cadastra como plano com o nome de Ouro", ("a.txt", b"=90+A2*2"))
    assert chat.last.proposal.writes[0].after.name == "Ouro"


def test_a_clause_in_the_very_words_of_the_question_answers_it(chat):
    file = contract(PRICES, "As imagens ficam armazenadas por 20 (vinte) anos.")
    assert "20 (vinte)" in chat.say("por quanto tempo as imagens ficam armazenadas?", file).sources[0].quote
