"""One server and one browser for every test. Each test has its own window, and its own companies."""

import shutil

import pytest

from aira_chat.context import Context
from aira_chat.settings import Settings
from tests.ui.browsing import Window, serving


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the browser tests need `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture
def settings(server):
    return Settings(home=server.home)


@pytest.fixture
def context(settings):
    with Context(settings) as opened:
        yield opened


@pytest.fixture(scope="session")
def profile(browser):
    """Shared, so that the app's scripts are fetched once."""
    return browser.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")


@pytest.fixture
def app(profile, server):
    logged = len(server.log.read_text())
    with Window(profile, server.url) as window:
        yield window
    assert "Traceback" not in server.log.read_text()[logged:]
