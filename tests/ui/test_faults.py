"""Ways in which a page can mislead or lose work, each tried in a real browser."""

import csv
import io
from datetime import date

import httpx
import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from aira_chat.language.brazil import format_tax_id
from aira_chat.sandbox.app import Sandbox
from tests.documents.builders import docx, saved
from tests.operations.desk import customer, deal, plan
from tests.ui.browsing import at_both_sizes
from tests.ui.office import new_tax_id

HEADING = "Razão social;CNPJ;E-mail;Logradouro;Número;Cidade;UF;CEP"


def newest(window):
    return window.page.get_by_test_id("stChatMessage").last


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text), delimiter=";"))


@at_both_sizes
def test_the_newest_reply_is_in_view_after_messages_an_approval_and_a_reload(window, office):
    thread = office.say("oi")
    for _ in range(4):
        office.say("oi", thread=thread)
    window.go(f"?c={thread}").say("quais clientes existem em Xapuri?")
    expect(window.page.get_by_test_id("stChatMessage")).to_have_count(12)
    expect(newest(window)).to_be_in_viewport()
    window.say(f"cria o plano Visto{thread[:4]}: R$ {window.page.viewport_size['width']} por mês")
    window.approve()
    expect(newest(window).get_by_text("Gravado.")).to_be_in_viewport()
    window.page.reload()
    expect(newest(window).get_by_text("Gravado.")).to_be_in_viewport()


@at_both_sizes
def test_a_reply_during_review_is_seen_whichever_pane_was_open(window, office):
    window.go(f"?c={office.propose(customer(new_tax_id(), 'Painel Ltda'), plan('Painel')).thread}").settle()
    window.page.get_by_text("Requisições", exact=True).click()
    window.sees("POST /")
    window.say("quais planos existem?")
    expect(window.page.get_by_test_id("stChatMessage")).to_have_count(4)
    expect(newest(window)).to_be_in_viewport()
    expect(window.button("Aprovar e gravar")).to_be_in_viewport()


def test_on_a_phone_the_menu_opens_and_values_are_legible(phone, office):
    name = "Distribuidora Pernambucana de Hortifrutigranjeiros Ltda"
    phone.go(f"?c={office.propose(customer(new_tax_id(), name)).thread}")
    value = phone.field("Razão social").get_by_text(name)
    assert value.bounding_box()["width"] > 180
    phone.fits()
    phone.open_screen("Formulários")  # a click on a covered button would fail
    phone.follow("Cadastrar cliente")  # the menu has closed
    phone.sees("Ver a proposta")
    phone.fits()


def test_a_written_customer_is_marked_when_its_plan_is_refused(window, office, monkeypatch):
    tax_id, answer = new_tax_id(), Sandbox.handle_request

    def refusing_plans(sandbox, request):
        is_plan = request.method == "POST" and "plans" in request.url.path
        return httpx.Response(422, json={"message": "not today"}) if is_plan else answer(sandbox, request)

    proposal = office.propose(customer(tax_id, "Metade Ltda"), plan("Metade"), deal(tax_id, "Metade"))
    monkeypatch.setattr(Sandbox, "handle_request", refusing_plans)
    office.assistant.approve(proposal.thread, proposal.id)
    window.go(f"?c={proposal.thread}").sees("2 registros serão gravados")
    expect(window.page.locator(".st-key-write-0")).to_contain_text("Já gravado")
    expect(window.page.locator(".st-key-write-0")).not_to_contain_text("Novo cliente")
    expect(newest(window)).to_contain_text("not today")
    window.approve()
    assert office.totals(tax_id, last="2040-01") == "1000"


def test_approving_what_another_tab_changed_does_nothing_and_says_why(window, office):
    thread = office.say("cria o plano Velho: R$ 71 por mês")
    expect(window.go(f"?c={thread}").button("Aprovar e gravar")).to_be_enabled()
    office.say("muda a mensalidade para R$ 7.100", thread=thread)
    window.click("Aprovar e gravar")
    expect(window.page.get_by_text("Nada foi feito: a conversa mudou em outra aba")).to_be_in_viewport()
    expect(window.field("Valor fixo")).to_contain_text("R$ 7.100,00")
    assert office.context.platform.find_plan("Velho") is None


def test_a_date_with_a_short_year_is_read_and_shown_with_its_month(window, office):
    tax_id = new_tax_id()
    proposal = office.propose(customer(tax_id, "Curta Ltda"), plan("Curta"), deal(tax_id, "Curta"))
    window.go(f"?c={proposal.thread}").click("Editar contrato")
    window.fill("Início", "35/03/29")
    window.click("Salvar")
    window.sees("Não entendi “35/03/29”")
    window.fill("Início", "15/03/29")
    window.click("Salvar")
    expect(window.field("Início")).to_contain_text("15 mar 2029")
    assert office.assistant.current(proposal.thread).proposal.operations[-1].start_date == date(2029, 3, 15)


def test_what_was_typed_outlasts_a_change_of_language_and_of_screen(window, office):
    window.go(f"forms?op=add_charge&customer={office.sign('Memória')}")
    window.fill_in({"Descrição": "Oficina", "Valor": "1.500", "Competência": "03/2040"})
    expect(window.box("Competência")).to_have_value("mar/2040")
    window.switch_to("EN")
    expect(window.box("Amount")).to_have_value("1,500")
    window.open_screen("Dashboard")
    window.sees("Search index")
    window.page.go_back()
    expect(window.box("Description")).to_have_value("Oficina")
    window.click("See the proposal")
    window.sees("Oficina; amount 1,500.00")

    window.go(f"?c={office.propose(customer(new_tax_id(), 'Lembrada Ltda')).thread}").click("Editar cliente")
    window.fill_in({"Número": "777"})
    window.switch_to("EN")
    window.open_screen("Dashboard")
    window.sees("Search index")
    window.page.go_back()
    expect(window.box("Number")).to_have_value("777")


def long_docx():
    lines = [*(f"Cláusula {n}. As partes agirão de boa-fé." for n in range(90)), "A mensalidade é de R$ 640,00."]
    return "longo.docx", docx("".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines))


def long_sheet():
    book = Workbook()
    for row in [*([f"Nota {n}"] for n in range(55)), ["Pedidos", 10], ["Mensalidade", 640], ["Total", "=B57+B56*2"]]:
        book.active.append(row)
    return "longa.xlsx", saved(book)


@pytest.mark.parametrize("file", [long_docx, long_sheet])
def test_the_source_scrolls_to_a_value_far_down(window, office, file):
    window.go(f"?c={office.say('cria o plano Longo', file())}")
    marks = window.page.locator(".aira-page mark, .aira-sheet mark")
    expect(marks.first).not_to_be_in_viewport()
    window.settle()
    window.field("Valor fixo").get_by_role("button").click()
    expect(marks).to_have_count(1)
    expect(marks).to_be_in_viewport()


def test_a_row_with_no_name_and_no_cnpj_has_its_line_and_can_be_mended(window, office):
    place, tax_id = "Rua Um;1;Campinas;SP;13010-050", new_tax_id()
    lines = [f"Linha {n} Ltda;{new_tax_id()};l{n}@lista.example;{place}" for n in range(4)]
    listed = "\n".join([HEADING, *lines, f";;anon@lista.example;{place}"]).encode()
    window.go(f"?c={office.say('', ('lista.csv', listed))}").sees("Linha 6: ")
    expect(window.page.locator("[data-testid=stDataFrame] tbody tr").first).to_contain_text("anon@lista.example")
    window.click("Corrigir")
    expect(window.box("E-mail")).to_have_value("anon@lista.example")
    window.fill_in({"Razão social": "Achada Ltda", "CNPJ": tax_id})
    window.click("Salvar")
    window.sees("5 de 5 linhas serão gravadas")
    window.approve()
    assert office.context.platform.find_customer(tax_id).record.emails == ["anon@lista.example"]


def test_a_csv_has_the_rows_just_searched_for_and_a_column_for_each_field(window, office):
    tax_id = office.sign("Exportada", due_day=12)
    office.sign("Esquecida")
    found = {}
    window.go("records")
    for tab, heading in (("Clientes", "Razão social"), ("Planos", "Preços"), ("Contratos", "Condições")):
        window.settle()
        window.page.get_by_role("tab", name=tab).click()
        expect(window.page.get_by_role("tabpanel").locator("thead")).to_contain_text(heading)
        window.settle()
        window.page.get_by_role("tabpanel").get_by_placeholder("Buscar").fill("exportada")
        (found[tab],) = rows_of(window.download("CSV"))
    customer_id = office.context.platform.find_customer(tax_id).id
    assert found["Clientes"].items() >= {"Id": customer_id, "Logradouro": "Rua das Acácias", "CEP": "13010-050"}.items()
    assert found["Planos"].items() >= {"Valor fixo": "1000", "Franquia": "100", "Preço unitário": "2"}.items()
    terms = {"CNPJ": format_tax_id(tax_id), "Início": "2040-01-01", "Dia de vencimento": "12"}
    assert found["Contratos"].items() >= terms.items()
    assert all(row["Id"] for row in found.values())


def test_english_holds_for_a_waiting_proposal_its_rejection_and_a_new_tab(window, office):
    thread = office.say("cria o plano Idioma: R$ 3,00 por tradução")
    window.go(f"?c={thread}").sees("vai para um medidor novo")
    window.switch_to("EN")
    window.sees("a new meter")
    window.click("Reject")
    window.sees("Nothing was written")
    with window.tab(window.page.get_by_role("link", name="Archive").get_attribute("href").lstrip("/")) as tab:
        tab.sees("Add documents")


def test_the_sidebar_finds_a_file_by_its_words(window, office):
    for name in ("contrato-flor-de-minas.docx", *(f"outro-{n}.docx" for n in range(5))):
        office.say("", (name, b""))
    sidebar = window.go().page.get_by_test_id("stSidebar")
    sidebar.get_by_placeholder("Buscar").fill("flor de minas")
    expect(sidebar.locator(".st-key-threads a")).to_have_count(1)
    expect(sidebar.locator(".st-key-threads a")).to_contain_text("contrato-flor-de-minas.docx")
