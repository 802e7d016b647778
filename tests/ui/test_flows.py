"""What an operator does, in a real browser, checked against the sandbox."""

from datetime import date
from decimal import Decimal

from playwright.sync_api import expect

from aira_chat.ui.chat.welcome import SAMPLES
from tests.conversations.chat import CEDRO, IPE_TEXT, YEAR, contract


def sample(name):
    return name, (SAMPLES / name).read_bytes()


def customers(context):
    return {stored.record.legal_name: stored.record for stored in context.platform.customers().items}


def test_the_sample_contract_is_registered_in_two_clicks_and_then_amended(app, context):
    app.click("Contrato completo")
    expect(app.field("CNPJ")).to_contain_text("58.204.917/0001-98")
    expect(app.page.get_by_role("img", name="contrato-jatoba.pdf, p. 1")).to_be_visible()
    expect(app.button("Aprovar e gravar")).to_be_in_viewport()
    app.approve()
    (made,) = context.platform.contracts("58204917000198").items
    assert (made.record.start_date, made.record.due_day) == (date(2031, 2, 1), 10)

    app.follow("Nova conversa")
    app.click("Aditivo")
    expect(app.field("Valor fixo").locator("del")).to_have_text("R$ 1.200,00")
    expect(app.field("Valor fixo").locator("ins")).to_have_text("R$ 2.400,00")
    expect(app.field("Cliente")).to_contain_text("Jatobá Distribuidora de Alimentos Ltda")
    expect(app.page.locator("[data-testid=stVegaLiteChart] .mark-line path")).to_have_count(2)
    app.approve()
    held = sorted(
        (stored.record for stored in context.platform.contracts("58204917000198").items), key=lambda c: c.start_date
    )
    assert [c.end_date for c in held] == [date(2031, 7, 31), date(2033, 1, 31)]
    assert context.platform.find_plan(held[1].plan).record.fixed_fee == 2400

    app.follow("Nova conversa")
    app.click("aviso prévio")
    app.click("contrato-jatoba.pdf, p. 1")
    expect(app.page.get_by_role("dialog").locator("mark")).to_contain_text("60 dias")


def test_an_uploaded_contract_asks_survives_a_reload_and_ends_in_the_records(app, context):
    app.say("cadastra esse contrato", sample("contrato-buriti.pdf"))
    app.sees("ainda preciso de: e-mail")
    app.page.reload()
    app.sees("ainda preciso de: e-mail")
    app.say("contas@buriti.example")
    expect(app.field("E-mail")).to_contain_text("digitado")
    app.follow("A aprovar")
    app.sees("Cadastrar cliente: Buriti Farmácias S.A.")
    app.follow("Revisar")
    app.click("26.739.150")
    expect(app.page.locator(".aira-excerpt mark")).to_contain_text("26.739.150/0001")
    assert "Buriti Farmácias S.A." not in customers(context)
    app.approve()
    assert customers(context)["Buriti Farmácias S.A."].emails == ["contas@buriti.example"]

    app.follow("Ver nos cadastros")
    app.page.get_by_role("tabpanel").get_by_placeholder("Buscar").fill("26739150")
    app.sees("Rua 24 de Outubro, 310")
    app.page.get_by_text("Novo cliente · gravado").click()
    app.sees("contrato-buriti.pdf (sha256:")


def test_a_workbook_is_proved_until_a_tier_is_edited(app, context):
    app.click("Planilha de preços")
    app.click("A última contagem do período")
    app.sees("Provado igual à fórmula")
    expect(app.page.locator(".aira-sheet mark code")).to_have_text("=B4+SUM(D7:D9)")
    app.fill("Simular: Veículos rastreados", "51")
    expect(app.page.locator(".invoice tr").last).to_contain_text("R$ 1.867,50")

    app.click("Editar plano")
    app.fill("Faixa 2: preço unitário", "vinte e tantos ou 21")
    expect(app.button("Aprovar e gravar")).to_be_disabled()
    app.click("Salvar")
    app.sees("Não entendi “vinte e tantos ou 21” em preço unitário")
    app.fill("Faixa 2: preço unitário", "21,75")
    app.page.keyboard.press("Enter")
    expect(app.field("De 51 a 200")).to_contain_text("R$ 21,75 cadadigitado")
    expect(app.field("Até 50")).to_contain_text("C7")
    expect(app.page.get_by_text("Provado igual à fórmula em qualquer uso", exact=True)).to_have_count(0)
    app.settle()
    app.page.get_by_text("Requisições", exact=True).click()
    app.sees('"21.75"')
    app.approve()
    tiers = context.platform.find_plan("Rastreio").record.charges[0].tiers
    assert [tier.unit_price for tier in tiers] == [Decimal("29.9"), Decimal("21.75"), 16]


def test_charges_are_added_and_removed_in_the_form(app, context):
    def save_with(metric, price):
        spare = app.page.locator("[class*=st-key-charge-]").last
        spare.get_by_label("Métrica").fill(metric)
        spare.get_by_label("Faixa 1: preço unitário").fill(price)
        app.click("Salvar")

    def add_charge(count):
        app.click("Adicionar uma cobrança por uso")
        expect(app.page.get_by_label("Métrica")).to_have_count(count)

    app.say("cria o plano Avisos: R$ 2,00 por carta")
    app.click("Editar plano")
    expect(app.button("Salvar")).to_be_in_viewport()
    app.fill("Mínimo sobre a fatura inteira", "300")
    add_charge(2)
    save_with("telegramas", "")
    expect(app.page.get_by_text("Toda cobrança precisa de uma métrica")).to_be_in_viewport()
    save_with("telegramas", "9,50")
    app.sees("Telegramas: R$ 9,50 cada. Mínimo de R$ 300,00 sobre a fatura inteira.")
    expect(
        app.page.locator(".note.warning").filter(has_text="“Telegramas” vai para um medidor novo")
    ).to_be_in_viewport()

    app.click("Editar plano")
    remove = app.page.get_by_text("Remover esta cobrança")
    remove.nth(0).click()
    remove.nth(1).click()
    app.click("Salvar")
    app.sees("o plano não cobraria nada")
    remove.nth(1).click()
    add_charge(3)
    save_with("selos", "0,10")
    app.sees("Selos: R$ 0,10 cada")
    app.approve()
    plan = context.platform.find_plan("Avisos").record
    prices = [(charge.meter, charge.tiers[0].unit_price) for charge in plan.charges]
    assert prices == [("telegramas", Decimal("9.5")), ("selos", Decimal("0.1"))]
    assert [(limit.covers, limit.minimum) for limit in plan.limits] == [(["telegramas", "selos"], 300)]


def test_editing_the_customer_and_the_terms_of_a_discounted_contract(app, context):
    app.say("", contract("A mensalidade é de R$ 1.000,00, com desconto permanente de 20%."))
    app.click("A fatura inteira")
    expect(app.field("Valor fixo")).to_contain_text("R$ 800,00")
    for part, label, text, shown in (
        ("cliente", "Número", "250", "250"),
        ("plano", "Valor fixo", "850", "R$ 850,00"),
        ("contrato", "Dia de vencimento", "15", "15"),
    ):
        app.click(f"Editar {part}")
        app.fill(label, text)
        app.click("Salvar")
        expect(app.field(label)).to_contain_text(f"{shown}digitado")
    app.approve()
    (made,) = context.platform.contracts(CEDRO).items
    assert (made.record.due_day, made.record.end_date) == (15, date(YEAR + 2, 1, 31))
    assert context.platform.find_plan(made.record.plan).record.fixed_fee == 850
    assert context.platform.find_customer(CEDRO).record.number == "250"


def test_a_list_is_written_without_its_unticked_row(app, context):
    app.click("Lista de clientes")
    app.sees("5 de 6 linhas serão gravadas")
    app.click_cell(38, 2)  # its tick
    expect(app.button("Aprovar e gravar")).to_be_disabled()
    app.click("Salvar")
    app.sees("4 de 6 linhas serão gravadas")
    app.approve()
    names = {name.split()[0] for name in customers(context)}
    assert names >= {"Aroeira", "Mandacaru", "Guapuruvu", "Cambuci"}
    assert not names & {"Pequi", "Sapucaia"}


def test_double_clicks_answer_once_and_write_once(app, context):
    app.say("cria o plano Duplo: até 100 laudos, R$ 5,00 cada; acima de 100 laudos, R$ 4,00 cada")
    option = app.page.locator(".st-key-options button").first
    expect(option).to_contain_text("R$")
    app.settle()
    option.dblclick(delay=40)
    expect(app.button("Aprovar e gravar")).to_be_enabled()
    app.settle()
    app.button("Aprovar e gravar").dblclick(delay=40)
    app.sees("Ver nos cadastros")
    assert len(context.store.threads.entries(app.thread)) == 3
    assert len(context.store.audit.entries(context.platform.find_plan("Duplo").id)) == 1


def test_a_reload_while_a_turn_runs_shows_it_to_its_end(app, context):
    app.say("oi")
    app.sees("Eu posso")
    with context.store.lock(f"thread {app.thread}"):  # holds the turn at its start
        app.say(IPE_TEXT)
        app.sees("Trabalhando")
        app.page.reload()
        app.sees("Trabalhando")
    expect(app.field("Razão social")).to_contain_text("Ipê Roxo Farmácias Ltda")
    app.click("Rejeitar")
    app.sees("Nada foi gravado")
    assert "Ipê Roxo Farmácias Ltda" not in customers(context)


def test_a_yes_typed_in_a_stale_tab_approves_nothing(app, context, office):
    app.say("cria o plano Antigo: R$ 77 por mês")
    expect(app.button("Aprovar e gravar")).to_be_enabled()
    office.say("muda a mensalidade para R$ 7.700", thread=app.thread)
    app.say("sim")
    app.sees("Não enviei a mensagem")
    expect(app.field("Valor fixo")).to_contain_text("R$ 7.700,00")
    assert context.platform.find_plan("Antigo") is None


def test_bad_files_are_named_and_the_proposal_stays(app):
    app.say("cria o plano Firme: R$ 88 por mês")
    expect(app.field("Valor fixo")).to_contain_text("R$ 88,00")
    app.say("", ("quebrado.pdf", b"%PDF-1.7 cut short"), ("ruido.bin", bytes(range(256))))
    expect(app.page.locator(".st-key-side-chat .aira-text").last).to_contain_text("quebrado.pdf")
    expect(app.page.locator(".st-key-side-chat .aira-text").last).to_contain_text("ruido.bin")
    expect(app.field("Valor fixo")).to_contain_text("R$ 88,00")


def test_users_text_stays_text_and_a_conversation_can_be_deleted(app, context):
    typed = "R$ 1 R$ *a* <b>b</b> ![](/c.png) :smile: :red[d] a@b.co -> e"
    app.say(typed)
    expect(app.page.get_by_test_id("stChatMessage").first.locator(".aira-text")).to_have_text(typed)
    title = app.page.locator(".st-key-open-thread a p")
    assert title.inner_text().replace("\u2060", "") == typed
    expect(title.locator("*")).to_have_count(0)
    thread = app.thread
    app.click("Apagar conversa")
    app.page.get_by_role("dialog").get_by_role("button", name="Apagar conversa").click()
    app.sees("Experimente com um arquivo")
    assert context.store.threads.get(thread) is None


def test_the_archive_and_the_dashboard_in_english(app, context):
    app.page.get_by_text("EN", exact=True).click()
    app.follow("Archive")
    app.sees("Add documents")
    app.upload(("policy.txt", b"Discounts above 15% need a director's approval."))
    expect(app.page.locator(".aira-text.note")).to_contain_text("policy.txt")
    assert context.archive.list()[-1].name == "policy.txt"
    app.click("Remove")
    app.page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(app.page.get_by_role("dialog")).to_have_count(0)
    assert "policy.txt" not in [entry.name for entry in context.archive.list()]
    app.follow("Dashboard")
    app.sees("The index agrees with the archive")
    app.page.reload()
    app.sees("Writes to the sandbox")
