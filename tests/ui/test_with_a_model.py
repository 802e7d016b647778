"""The app with a scripted model behind a real port."""

import stat

from playwright.sync_api import expect

from aira_chat.connection import Connection, save_connection
from aira_chat.settings import Settings, load_settings
from aira_chat.ui.backend import Backend
from tests.fake_model import calls, refusal
from tests.operations.desk import customer, plan
from tests.ui.browsing import at_both_sizes
from tests.ui.office import new_tax_id
from tests.ui.pages import Pages

KEY = "sk-only-this-test"


def test_the_environment_wins_over_a_saved_connection(monkeypatch):
    save_connection(Settings().home, Connection(url="http://saved.test/v1", key=KEY, model="saved"))
    monkeypatch.setenv("AIRA_MODEL", "given")
    with Backend(load_settings()) as backend:
        pages = Pages(backend).open("model")
        assert (backend.context.settings.model, backend.context.settings.openai_api_key) == ("given", None)
    assert "vale mais que esta tela" in pages.text
    assert not pages.app.main.text_input


@at_both_sizes
def test_a_model_is_tested_and_connected_and_its_key_is_not_shown_again(with_model, model, server_with_model):
    app, saved = with_model.go("model"), server_with_model.home / "model.json"
    app.click("Desconectar")
    app.sees("A chave foi apagada")
    assert not saved.exists()
    app.open_screen("Nova conversa")
    app.sees("Sem modelo: formulários para todas as operações")
    app.follow("Conectar um modelo")
    app.page.get_by_text("Gemini", exact=True).click()
    app.sees("saem desta máquina para generativelanguage.googleapis.com")
    app.settle()
    app.page.get_by_text("Outro", exact=True).click()
    expect(app.page.get_by_text("saem desta máquina")).to_have_count(0)
    app.fill_in({"Endereço": model.url, "Chave": KEY, "Modelo": "quick"})
    app.sees("nada sai dela")
    app.fits()

    model.script(refusal(401))
    app.click("Testar e conectar")
    expect(app.page.locator(".note.error")).to_contain_text("a chave")
    assert not saved.exists()
    model.script({"first_code": "4817", "last_code": "9352"})
    app.click("Testar e conectar")
    app.sees("Conectado.")
    expect(app.box("Chave")).to_have_value("")
    app.settle()
    assert (stat.S_IMODE(saved.stat().st_mode), KEY in app.page.content()) == (0o600, False)

    model.script("Olá, como posso ajudar?")
    app.open_screen("Nova conversa")
    app.say("me diz uma coisa, você está aí")
    app.sees("Olá, como posso ajudar?")
    assert model.keys == {f"Bearer {KEY}"}


@at_both_sizes
def test_a_ramp_is_onboarded_corrected_and_found_by_chat(with_model, model, office):
    app, tax_id = with_model, new_tax_id()
    name = "Sabiá" if app.page.viewport_size["width"] > 640 else "Tucano"
    office.do(customer(tax_id, f"{name} Ltda"), plan(f"Rota {name}", "2000", None))
    signed, ramp = f"a {name} fechou o Rota {name} a partir de 01/01/2040", "pagando 800 até 30/04/2040"
    deal = {"op": "start_deal", "words": signed, "customer": name, "plan": f"Rota {name}", "start_date": "2040-01-01"}
    step = {
        "op": "change_prices",
        "words": ramp,
        "customer": name,
        "until": "2040-04-30",
        "prices": {"fixed_fee": "800"},
    }
    model.script(calls("stage", operations=[deal, step]), "Montei o contrato. Confira as faturas.", holds_at="Confira")
    app.go().say(f"{signed}, {ramp}; manda 2 camisetas pra eles")
    expect(app.page.locator(".streamed")).to_have_text("Montei o contrato.")
    model.goes_on.set()
    first = app.page.locator("[class*=st-key-proposal-] h3")
    expect(first).to_contain_text(["Não aplicado", "Faturas, antes e depois", "Operações"])
    expect(app.page.locator(".st-key-not-applied").get_by_text("manda 2 camisetas")).to_be_in_viewport()
    app.sees("início 1 jan 2040")
    app.fits()

    model.script(calls("change", id="2", set={"prices": {"fixed_fee": "900"}}, words="errei, são 900"), "Corrigi.")
    app.say("errei, são 900")
    expect(app.page.locator(".changes ins").first).to_have_text("R$ 900,00")
    app.approve()
    assert office.totals(tax_id) == "900 900 900 900 2000 2000"

    asked = calls("invoices", customer=name, first="2040-04", last="2040-06")
    fake = model.script(asked, "Abril sai por R$ 900,00; maio e junho, por R$ 2.000,00.")
    app.say(f"e quanto vem pra {name} no segundo trimestre de 2040?")
    expect(app.page.get_by_text("maio e junho, por R$ 2.000,00")).to_be_in_viewport()
    assert "2.000,00" in fake.requests[-1]["messages"][-1]["content"]


def test_the_dashboard_counts_the_model_s_failures(with_model, model):
    model.script(refusal(500))
    app = with_model.go()
    for count in (1, 2, 3):
        app.say("me ajuda com uma coisa aqui")
        expect(app.page.get_by_test_id("stChatMessage").filter(has_text="500")).to_have_count(count)
    app.open_screen("Painel")
    expect(app.page.locator(".st-key-figure-errors").get_by_test_id("stMetricValue")).to_have_text("3")
