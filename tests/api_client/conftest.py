import shutil
import ssl
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from aira_chat.api_client import http
from aira_chat.settings import Settings
from aira_chat.store.store import Store
from tests.api_client.world import PLATFORMS, World
from tests.databases import database, store  # noqa: F401


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """Nothing really waits. Gives the seconds that the platform asked for at each pause, if it did."""
    asked = []
    monkeypatch.setattr(http, "pause", lambda attempt, seconds=None: asked.append(seconds))
    return asked


@pytest.fixture(autouse=True)
def no_certificates(monkeypatch):
    """Loading them would take most of each test's time, and no test opens a TLS connection."""
    monkeypatch.setattr(ssl, "create_default_context", lambda **_: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))


@pytest.fixture(scope="session")
def empty_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("empty")
    Store.open(Settings(_env_file=None, home=home, database_url=None)).close()
    return home


@pytest.fixture
def sqlite(own_home, empty_home):
    shutil.copytree(empty_home, Settings().home)
    with closing(Store.open(Settings())) as opened:
        yield opened


@pytest.fixture
def world_of(sqlite, respx_mock):
    def make(name):
        world = World(name, sqlite)
        respx_mock.route(host="billing.test").mock(side_effect=lambda request: world.network(request))
        return world

    return make


@pytest.fixture(params=PLATFORMS)
def world(request, world_of):
    return world_of(request.param)


@pytest.fixture
def sandbox(world_of):
    return world_of("sandbox")


@pytest.fixture
def aira(world_of):
    return world_of("aira")


@pytest.fixture
def lago(world_of):
    return world_of("lago")


@pytest.fixture
def served():
    """Makes a world whose far end other processes can reach."""
    servers = []

    def serve(name, opened):
        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                response = world.network(
                    httpx.Request(self.command, self.path, headers=self.headers.items(), content=body)
                )
                self.send_response_only(response.status_code)
                if "Date" in response.headers:
                    self.send_header("Date", response.headers["Date"])
                self.end_headers()
                self.wfile.write(response.content)

            do_GET = do_POST = do_PUT = do_DELETE = respond

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        world = World(name, opened, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return world

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()
