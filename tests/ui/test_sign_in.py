"""Sign-in from end to end, against an OpenID provider that the test runs."""

import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey
from playwright.sync_api import expect

from aira_chat.errors import AiraError
from aira_chat.settings import Settings
from aira_chat.ui.access import admitted, check_setup
from aira_chat.ui.server import serve
from tests.ui.browsing import Window, free_port, serving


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


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.url, server.key = f"http://127.0.0.1:{server.server_port}", RSAKey.generate_key(2048, {"kid": "1"})
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_only_listed_users_get_in_and_each_sees_their_own_conversations(browser, provider, tmp_path):
    port = free_port()
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "secrets.toml").write_text(f"""[auth]
redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
cookie_secret = "a secret that only this test uses, long enough"
client_id = "aira"
client_secret = "test"
server_metadata_url = "{provider.url}/metadata"
""")

    def sign_in(email):
        provider.email = email
        app.click("Entrar")
        expect(app.button("Sair")).to_be_visible()

    with (
        serving(tmp_path, port, AIRA_ALLOWED_USERS="@farol.example") as server,
        browser.new_context() as profile,
        Window(profile, f"{server.url}/records") as app,
    ):
        app.sees("Entre com a conta")
        expect(app.page.get_by_role("tab")).to_have_count(0)
        sign_in("eva@outra.example")
        app.sees("não tem acesso")
        expect(app.page.get_by_test_id("stChatInput")).to_have_count(0)
        app.click("Sair")
        sign_in("Ana@farol.example")
        app.say("cria o plano Reservado: R$ 99 por mês")
        app.sees("R$ 99,00")
        thread = app.thread
        app.click("Sair")
        sign_in("bia@farol.example")
        app.follow("A aprovar")
        app.sees("Nenhuma proposta")
        app.page.goto(f"{server.url}/?c={thread}")
        app.sees("Essa conversa é de outro operador")
        expect(app.page.locator("body")).not_to_contain_text("Reservado")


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
