"""The book's page, a list's import, and writes that wait for their day."""

from datetime import date, timedelta

from playwright.sync_api import expect

from aira_chat.language.brazil import format_tax_id
from aira_chat.language.dates import months_after
from aira_chat.ui.backend import Backend
from tests.api_client.world import World
from tests.conversations.chat import contract
from tests.operations.desk import IPE, customer, deal, op, plan
from tests.ui.browsing import at_both_sizes
from tests.ui.office import new_tax_id
from tests.ui.pages import Pages


def names(pages):
    return [link.label for link in pages.app.main.page_link if link.label.endswith("Ltda")]


def test_the_book_is_filtered_and_totalled_on_a_day(pages):
    pages.office.do(customer(), customer(IPE, "Ipê Ltda"), plan(), plan("Max", "3000"), deal(end_date="2040-06-30"))
    pages.office.do(deal(IPE, "Max"))
    assert "MRR: R$ 0,00" in pages.open("book").text
    assert "MRR: R$ 4.000,00" in pages.fill({"No dia": "01/02/2040"}).text
    assert names(pages.fill({"Ordem": "Maior MRR"})) == ["Ipê Ltda", "Cedro Alto Logística Ltda"]
    assert "MRR: R$ 3.000,00" in pages.fill({"Plano": "Max"}).text
    ended = pages.fill({"Plano": "Todos", "No dia": "01/07/2040", "Situação": "Encerrado"})
    assert names(ended) == ["Cedro Alto Logística Ltda"]
    assert names(pages.fill({"Situação": "Todas", "Buscar": "45.723"})) == ["Ipê Ltda"]


@at_both_sizes
def test_a_deal_that_is_due_leads_to_its_adjustment(window, office):
    start = months_after(date.today().replace(day=1), -11)
    name, ending = (f"{word} {new_tax_id()[5:8]}" for word in ("Vencida", "Finda"))
    tax_id = office.sign(name, start=str(start), adjustment_index="IPCA")
    office.sign(ending, start=str(start), adjustment_index="IPCA", end_date=str(months_after(start, 12) - timedelta(1)))
    window.go("book").settle()
    window.page.get_by_role("tab", name="A reajustar").click()
    lines = window.page.locator("[class*=st-key-deal-due-]")
    expect(lines).to_have_count(1)
    expect(lines).to_contain_text(name)
    window.fits()
    lines.get_by_role("link", name="Reajustar").click()
    window.fill_in({"Percentual": "4,5"})
    window.click("Ver a proposta")
    window.approve()
    assert office.totals(tax_id, *(f"{months_after(start, months):%Y-%m}" for months in (11, 12))) == "1000 1045"


def test_a_signed_contract_that_differs_is_mended(window, office):
    tax_id = new_tax_id()
    terms = {"end_date": "2041-12-31", "due_day": 10, "adjustment_index": "IPCA"}
    office.do(customer(tax_id, "Conferida Ltda"), plan("Conferido", "2300", None), deal(tax_id, "Conferido", **terms))
    term = "Este contrato vigora de 01/01/2040 a 31/12/2041."
    signed = contract("A mensalidade é de R$ 2.800,00.", term, cnpj=format_tax_id(tax_id))
    window.go("book").settle()
    window.page.get_by_role("tab", name="Conferir documentos").click()
    window.upload(signed, ("quebrado.pdf", b"%PDF-1.7 cut short"))
    window.click("Conferir")
    window.sees("Documentos conferidos: 2 (diverge: 1; ilegível: 1)")
    window.sees("R$ 500,00 a menos por mês")
    assert "quebrado.pdf" in window.download("CSV")
    window.click("Propor a correção")
    window.approve()
    assert office.totals(tax_id, last="2040-01") == "2800"


@at_both_sizes
def test_an_import_shows_its_mapping_and_takes_a_correction(window, office):
    first, second = new_tax_id(), new_tax_id()
    office.do(plan(name := f"Lote {first[5:8]}"))
    rest = f"nf@lote.example;Rua Um, 1;Campinas/SP;13010-050;{name};01/01/2040"
    heading = "Razão social;CNPJ;E-mail;Endereço;Cidade/UF;CEP;Plano;Início;Combinado"
    listed = f"{heading}\nUm {name} Ltda;{first};{rest};900\nDois {name} Ltda;{second};{rest};700"
    window.go("book").settle()
    window.page.get_by_role("tab", name="Importar").click()
    window.sees("planilha")
    assert window.download(".csv").startswith("Razão social;")
    window.upload(("carteira.csv", listed.encode()))
    mapping = window.page.locator(".aira-mapping")
    expect(mapping).to_contain_text("Combinado → não usada")
    window.click("Mudar colunas")
    window.choose("Combinado", "Valor fixo")
    window.fits()
    window.click("Salvar")
    expect(mapping).to_contain_text("Combinado → valor fixo")
    window.sees("R$ 1.600,00")
    window.approve()
    assert [office.totals(each, last="2040-01") for each in (first, second)] == ["900", "700"]


def test_an_overdue_write_is_told_on_every_screen_until_it_is_sent(pages, respx_mock, monkeypatch):
    world = World("lago", pages.office.context.store)
    respx_mock.route(host="billing.test").mock(side_effect=world.network)
    with Backend(world.settings) as backend:
        pages = Pages(backend)
        pages.office.do(customer(), plan(), deal())
        charge = pages.office.propose(op("add_charge", description="Oficina", amount="300", month="2040-03"))
        assert "Será enviado em 1 mar 2040" in pages.open("chat", c=charge.thread).text
        pages.click("Aprovar e gravar")
        assert "Agendado" in pages.open("pending").text
        assert "em atraso" not in pages.text
        monkeypatch.setattr(backend.context.platform, "today", lambda: date(2040, 3, 5))
        assert "em atraso: 1, desde 1 mar 2040" in pages.open("forms").text
        assert "Enviado" in pages.open("pending").click("Enviar agora os que já venceram").text
        assert ("em atraso" in pages.text, backend.context.schedule.waiting()) == (False, [])
