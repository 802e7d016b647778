"""One browser and two servers for every test: one with a model, one without. Each test has its own companies."""

import shutil
import sys
from contextlib import contextmanager

import pytest

from aira_chat.assistant import Assistant
from aira_chat.connection import Connection, save_connection
from aira_chat.settings import Settings
from aira_chat.ui.backend import Backend
from tests.ui.browsing import DESK, PHONE, Window, serving
from tests.ui.office import Office
from tests.ui.pages import Pages
from tests.ui.served_model import ServedModel


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit makes a page the main module, which every child process of a later test would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    """On disk, and with one tab for every test, so that the app's scripts are compiled once."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the browser tests need `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        shared = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=chromium,
            args=["--disable-gpu"],
            reduced_motion="reduce",
        )
        shared.add_init_script("localStorage.clear()")  # where a phone's closed menu is remembered
        yield shared


@pytest.fixture(scope="session")
def server(profile, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture(scope="session")
def model():
    with ServedModel() as served:
        yield served


@pytest.fixture(scope="session")
def server_with_model(profile, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    save_connection(folder / "home", Connection(url=model.url, model="quick"))
    with serving(folder) as running:
        yield running


@pytest.fixture
def size(request):
    return getattr(request, "param", DESK)


@contextmanager
def _window(profile, server, size):
    logged = len(server.log.read_text())
    with Window(profile.pages[0], server.url, size) as window:
        yield window
    assert "Traceback" not in server.log.read_text()[logged:]


@pytest.fixture
def window(profile, server, size):
    """The test opens its first page."""
    with _window(profile, server, size) as opened:
        yield opened


@pytest.fixture
def app(window):
    return window.go()


@pytest.fixture
def phone(profile, server):
    with _window(profile, server, PHONE) as opened:
        yield opened


@pytest.fixture
def with_model(profile, server_with_model, size):
    with _window(profile, server_with_model, size) as opened:
        yield opened


@pytest.fixture
def office(request):
    """On the data of the test's server."""
    server = request.getfixturevalue("server_with_model" if "with_model" in request.fixturenames else "server")
    with Assistant(Settings(home=server.home)) as assistant:
        yield Office(assistant)


@pytest.fixture
def context(office):
    return office.context


@pytest.fixture
def pages():
    with Backend(Settings()) as backend:
        yield Pages(backend)
