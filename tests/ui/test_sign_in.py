"""Sign-in from end to end, against an OpenID provider that the test runs."""

import json
import re
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey
from playwright.sync_api import expect

from aira_chat.errors import AiraError
from aira_chat.settings import Settings
from aira_chat.ui.access import admitted, check_setup
from aira_chat.ui.chat.welcome import SAMPLES
from aira_chat.ui.server import serve
from tests.operations.desk import plan
from tests.ui.browsing import free_port, serving

ANA, BIA = "ana@farol.example", "bia@farol.example"


class Provider(BaseHTTPRequestHandler):
    """Signs in whoever `server.email` names."""

    def do_GET(self):
        url, home = urlsplit(self.path), self.server.url
        if url.path == "/authorize":
            asked = dict(parse_qsl(url.query))
            self.send_response(302)
            answer = urlencode({"code": asked["nonce"], "state": asked["state"]})
            self.send_header("Location", f"{asked['redirect_uri']}?{answer}")
            self.end_headers()
        elif url.path == "/keys":
            self.reply({"keys": [self.server.key.as_dict(private=False)]})
        else:
            routes = {"authorization_endpoint": "/authorize", "token_endpoint": "/token", "jwks_uri": "/keys"}
            self.reply({"issuer": home} | {name: home + path for name, path in routes.items()})

    def do_POST(self):
        nonce = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))["code"]
        now, email = int(time.time()), self.server.email
        claims = {"iss": self.server.url, "aud": "aira", "sub": email, "email": email, "nonce": nonce}
        token = jwt.encode({"alg": "RS256", "kid": "1"}, claims | {"iat": now, "exp": now + 600}, self.server.key)
        self.reply({"access_token": "unused", "token_type": "Bearer", "id_token": token})

    def reply(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.url, server.key = f"http://127.0.0.1:{server.server_port}", RSAKey.generate_key(2048, {"kid": "1"})
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def server(profile, provider, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("app"), free_port()
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit" / "secrets.toml").write_text(f"""[auth]
redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
cookie_secret = "a secret that only this test uses, long enough"
client_id = "aira"
client_secret = "test"
server_metadata_url = "{provider.url}/metadata"
""")
    with serving(folder, port, AIRA_ALLOWED_USERS="@farol.example", AIRA_APPROVERS=BIA) as running:
        yield running


@pytest.fixture
def sign_in(window, provider):
    def enter(email, button="Entrar"):
        provider.email = email
        window.click(button)
        expect(window.page.get_by_role("button", name=re.compile("Sair|Sign out"))).to_be_visible()

    yield enter
    window.page.context.clear_cookies()


def test_only_listed_users_get_in_and_each_sees_their_own_conversations(window, sign_in):
    app = window.go("records")
    app.sees("Entre com a conta")
    expect(app.page.get_by_role("tab")).to_have_count(0)
    sign_in("eva@outra.example")
    app.sees("não tem acesso")
    expect(app.page.get_by_test_id("stChatInput")).to_have_count(0)
    app.click("Sair")
    sign_in("Rui@farol.example")
    app.follow("Modelo de IA")
    app.sees("só quem administra o servidor muda o modelo")
    expect(app.box("Chave")).to_have_count(0)
    app.follow("Nova conversa")
    app.say("cria o plano Reservado: R$ 99 por mês")
    app.sees("a aprovação de outra pessoa: bia@farol.example", within="[data-testid=stBottom]")
    expect(app.button("Aprovar e gravar")).to_have_count(0)
    thread = app.thread
    app.click("Sair")
    sign_in(ANA)
    app.follow("A aprovar")
    app.sees("Nenhuma proposta")
    app.go(f"?c={thread}").sees("Essa conversa é de outro operador")
    expect(app.page.locator("body")).not_to_contain_text("Reservado")


def test_a_link_outlasts_signing_in_and_its_files_need_the_cookie(window, sign_in, office):
    office.actor = ANA
    thread = office.say("", SAMPLES / "contrato-jatoba.pdf")
    window.go(f"?c={thread}&lang=EN")
    sign_in(ANA, "Sign in")
    window.sees("Invoices, before and after")
    assert window.thread == thread
    picture = window.page.get_by_role("img", name="contrato-jatoba.pdf, p. 1").evaluate("image => image.src")
    with window.page.expect_download() as started:
        window.click("Download")
    for address in (picture, started.value.url):
        assert httpx.get(address, trust_env=False).status_code == 403
    assert window.page.request.get(picture).status == 200


def test_a_tab_left_open_after_signing_out_writes_nothing(window, sign_in, office):
    office.actor = ANA
    proposal = office.propose(plan("Tardio"))
    window.go(f"?c={proposal.thread}&p={proposal.id}")
    sign_in(BIA)
    expect(window.button("Aprovar e gravar")).to_be_enabled()
    with window.tab("") as other:
        other.click("Sair")
        other.sees("Entre com a conta")
    window.click("Aprovar e gravar")
    window.sees("Entre com a conta")
    assert office.context.platform.find_plan("Tardio") is None


def test_an_approver_approves_one_proposal_and_rejects_another_with_a_reason(window, sign_in, office):
    def review(name):
        window.follow("A aprovar")
        window.page.locator("[class*=st-key-waiting-]").filter(has_text=name).get_by_role("link").click()
        window.sees(f"Proposta de {ANA}")
        expect(window.page.get_by_test_id("stChatInput")).to_have_count(0)

    office.actor = ANA
    office.say("cria o plano Aceito: R$ 51 por mês", thread=office.say("oi, só entre nós"))
    refused = office.propose(plan("Recusado"))
    window.go()
    sign_in(BIA)
    review("Aceito")
    window.click("Aprovar e gravar")
    window.sees("Gravado. Novo plano: Aceito")
    expect(window.page.locator("body")).not_to_contain_text("só entre nós")
    review("Recusado")
    window.click("Rejeitar")
    window.fill("Por quê? Quem fez a proposta vai ler.", "Faltou o teto")
    window.click("Rejeitar e avisar")
    window.sees("Nada foi gravado")
    window.click("Sair")
    sign_in(ANA)
    window.go(f"?c={refused.thread}").sees(f"{BIA} rejeitou a proposta: “Faltou o teto”")
    (line,) = office.context.store.audit.entries(office.context.platform.find_plan("Aceito").id)
    assert (line["author"], line["actor"], office.context.platform.find_plan("Recusado")) == (ANA, BIA, None)


@pytest.mark.parametrize(
    ("claims", "actor"),
    [
        ({"email": "Ana@Farol.example", "email_verified": True}, "ana@farol.example"),
        ({"email": "rui@parceira.example"}, "rui@parceira.example"),
        ({"email": "lia@parceira.example"}, None),
        ({"email": "ana@farol.example", "email_verified": False}, None),
        ({"email": "ana@farol.example", "email_verified": "false"}, None),
        ({"email": "ana@sub.farol.example"}, None),
        ({"email": "ana@outra.example@farol.example"}, None),
        ({}, None),
    ],
)
def test_the_allow_list(claims, actor):
    assert admitted(claims, ["@farol.example", "Rui@parceira.example"]) == actor


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "aira.example"])
def test_other_machines_are_never_served_without_sign_in(host):
    with pytest.raises(AiraError, match="exige login"):
        check_setup(Settings(), host)


def test_an_allow_list_needs_a_provider_even_on_loopback():
    with pytest.raises(AiraError, match="não tem redirect_uri"):
        check_setup(Settings(allowed_users=("@farol.example",)), "127.0.0.1")


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(AiraError, match="outra porta com --port"):
        serve(Settings(), "127.0.0.1", taken.getsockname()[1])
