"""A deal from its first form to its invoices, with no model, on a desk and on a phone."""

import re

from playwright.sync_api import expect

from aira_chat.language.brazil import format_tax_id
from tests.operations.desk import op
from tests.ui.browsing import at_both_sizes
from tests.ui.office import new_tax_id


def add(window, operation):
    window.click("Somar operação")
    window.page.get_by_test_id("stPopoverBody").get_by_role("link", name=operation).click()
    window.sees("Esta operação se junta à proposta")


def submit(window):
    window.click("Somar à proposta")
    expect(window.button("Aprovar e gravar")).to_be_enabled()


@at_both_sizes
def test_a_ramp_is_onboarded_corrected_and_found_by_forms_alone(window, office):
    tax_id = new_tax_id()
    name = f"Rampa {tax_id[5:8]}"
    window.go().follow("Usar um formulário")
    window.follow("Cadastrar cliente")
    window.fill_in({"CNPJ ou CPF": format_tax_id(tax_id), "Razão social": name, "E-mail": "nf@rampa.example"})
    window.fill_in({"CEP": "13010-050", "Logradouro": "Rua Um", "Número": "1", "Cidade": "Campinas", "UF": "SP"})
    window.fits()
    window.click("Ver a proposta")
    add(window, "Criar plano")
    window.fill_in({"Nome do plano": name, "Valor fixo": "2.000"})
    submit(window)
    add(window, "Iniciar contrato")
    window.choose("Plano", name)
    window.fill_in({"Início": "01/01/2040"})
    submit(window)
    add(window, "Mudar preços")
    window.fill_in({"A partir de": "01/01/2040", "Até": "30/04/2040", "Valor fixo": "800"})
    window.fits()
    submit(window)
    expect(window.page.locator(".changes tbody tr").first).to_have_text(re.compile("jan/2040 a abr/2040.*R\\$ 800,00"))
    expect(window.page.get_by_text("Faturas, antes e depois")).to_be_in_viewport()
    window.fits()
    window.approve()

    window.page.locator(".st-key-next-steps").get_by_role("link", name=name).click()
    window.click("Nova operação")
    window.follow("Mudar preços")
    window.fill_in({"A partir de": "01/01/2040", "Até": "30/04/2040"})
    expect(window.box("Valor fixo")).to_have_value("800,00")
    window.fill_in({"Valor fixo": "900"})
    window.click("Ver a proposta")
    expect(window.page.locator(".changes del").first).to_have_text("R$ 800,00")
    window.approve()

    window.open_screen("Carteira")
    window.page.locator(".st-key-lines-deals").get_by_role("link", name=name).click()
    window.fill_in({"A partir do mês": "04/2040"})
    months = window.page.locator(".aira-invoices summary")
    expect(months).to_contain_text(["abr/2040R$ 900,00", "mai/2040R$ 2.000,00", "jun/2040R$ 2.000,00"])
    expect(months.first).to_contain_text("abr/2040")
    window.fits()
    assert office.totals(tax_id) == "900 900 900 900 2000 2000"


@at_both_sizes
def test_a_customer_s_page_tells_the_deal_and_undoes_a_change(window, office):
    tax_id = office.sign(f"Linha {new_tax_id()[5:8]}")
    office.do(op("add_charge", customer=tax_id, description="Oficina", amount="300", month="2040-01"))
    office.do(op("pause", "2040-05-01", tax_id, until="2040-05-31"))
    office.do(op("give_discount", "2040-02-01", tax_id, until="2040-03-31", percent="25"))
    window.go(f"customer?id={tax_id}")
    bars = ["Valor fixo de R$ 1.000,00", "de 1 fev 2040 a 31 mar 2040", "Pausa"]
    expect(window.page.locator(".aira-timeline li")).to_contain_text(bars)
    window.fill_in({"Uso mensal: Consultas": "150"})
    january = window.page.locator(".aira-invoices details").first
    expect(january.locator("summary")).to_have_text("jan/2040R$ 1.400,00")
    january.click()
    expect(january.get_by_text("Oficina")).to_be_visible()
    expect(window.page.locator("[data-testid=stVegaLiteChart] .mark-rect path")).to_have_count(12)
    window.sees("Aprovado por")
    window.fits()
    window.click("Desfazer")
    window.approve()
    assert office.totals(tax_id) == "1300 1000 1000 1000 0 1000"
    expect(window.go(f"customer?id={tax_id}").page.locator(".struck")).to_contain_text("25%")


@at_both_sizes
def test_a_price_that_was_not_read_is_finished_beside_its_passage(window, office):
    name = f"Frota{new_tax_id()[5:8]}"
    text = "A mensalidade é de R$ 900,00. Cada rota sai a quarenta centavos, salvo as de domingo."
    window.go().say(f"cria o plano {name}", ("frota.txt", text.encode()))
    expect(window.box("Valor fixo")).to_have_value("900,00")
    expect(window.page.get_by_text("Complete os preços")).to_be_in_viewport()
    expect(window.page.locator(".aira-page mark")).to_contain_text("quarenta centavos")
    window.click("Adicionar uma cobrança por uso")
    window.fill_in({"Métrica": "rotas em dia útil", "Faixa 1: preço unitário": "0,40"})
    window.fits()
    window.click("Continuar")
    window.sees("Os preços foram completados à mão")
    expect(window.field("Valor fixo")).to_contain_text("p. 1")
    window.approve()
    plan = office.context.platform.find_plan(name).record
    assert (plan.fixed_fee, str(plan.charges[0].tiers[0].unit_price)) == (900, "0.4")


def test_a_vague_request_is_finished_in_its_form(app, office):
    office.sign("Pausada")
    app.say("pausa lá aquele pessoal enquanto durar a reforma")
    app.click("Responder em um formulário")
    app.choose("Cliente", "Pausada Ltda")
    app.fill_in({"A partir de": "01/02/2040", "Até": "29/02/2040"})
    app.page.get_by_role("textbox", name="Até").press("Enter")
    expect(app.page.locator(".changes tbody tr")).to_contain_text("fev/2040R$ 1.000,00 R$ 0,00")
