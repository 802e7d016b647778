"""The real command serving the app, and an operator at a browser window."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

PATIENCE = 60  # seconds; only a failing test waits this long
DESK, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}
at_both_sizes = pytest.mark.parametrize("size", [DESK, PHONE], ids=["desk", "phone"], indirect=True)
expect.set_options(timeout=PATIENCE * 1000)
_TOO_WIDE = """() => [...document.querySelectorAll(
    "[data-testid=stMainBlockContainer] :is(button, input, a, h1, .aira-text, .aira-field, .aira-deal, .aira-table)")]
    .filter((each) => !each.closest("[role=tablist], [data-testid=stDataFrame]"))
    .filter((each) => each.getBoundingClientRect().right > innerWidth + 1).map((each) => each.outerHTML)"""


@dataclass
class Server:
    url: str
    home: Path
    log: Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(folder, port=None, **variables):
    port = port or free_port()
    server = Server(f"http://127.0.0.1:{port}", folder / "home", folder / "server.log")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AIRA_", "OPENAI_"))}
    command = [sys.executable, "-c", "from aira_chat.cli import main; main()", "--port", str(port)]
    with server.log.open("w") as log:
        environment = inherited | {"AIRA_HOME": str(server.home), "NO_PROXY": "127.0.0.1", **variables}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE
        while not _answers(server.url):
            assert process.poll() is None and time.monotonic() < deadline, server.log.read_text()
            time.sleep(0.2)
        yield server
    finally:
        process.kill()
        process.wait()


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/_stcore/health", trust_env=False).is_success
    return False


def _uploads(files):
    return [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files]


class Window:
    """On closing, it checks that the page asked nothing of any other machine."""

    def __init__(self, page, url, size=DESK):
        self.page, self.url, self.elsewhere = page, url, []
        self.page.set_viewport_size(size)
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.on("request", self._note)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.remove_listener("request", self._note)
        assert self.elsewhere == []

    def _note(self, request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            self.elsewhere.append(request.url)

    def go(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        self.page.wait_for_selector(".st-key-language")
        return self

    @contextmanager
    def tab(self, path):
        """Another tab of the same browser."""
        with self.page.context.new_page() as page, Window(page, self.url, self.page.viewport_size) as other:
            yield other.go(path)
        self.page.bring_to_front()  # Chromium may freeze a tab that stays in the background

    def settle(self):
        self.page.wait_for_selector("[data-test-script-state=notRunning]")

    def button(self, name):
        return self.page.get_by_role("button", name=re.compile(re.escape(name))).first

    def click(self, name):
        self.settle()
        self.button(name).click()

    def follow(self, name):
        self.settle()
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def open_screen(self, name):
        """By the sidebar, which a phone keeps behind a button."""
        self.settle()
        if self.page.viewport_size == PHONE:
            self.page.get_by_test_id("stExpandSidebarButton").click()
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=name, exact=True).click()

    def switch_to(self, language):
        self.settle()
        self.page.locator(".st-key-language").get_by_text(language, exact=True).click()

    def box(self, label):
        return self.page.get_by_role("textbox", name=label, exact=True).first

    def fill(self, label, text):
        self.box(label).fill(text)

    def fill_in(self, values):
        for label, text in values.items():
            self.fill(label, text)
        self.page.keyboard.press("Tab")

    def choose(self, label, option):
        self.settle()
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()

    def click_cell(self, x, row):
        """A table is a canvas: `x` is in pixels from its left."""
        self.settle()
        canvas = self.page.get_by_test_id("data-grid-canvas").first
        canvas.scroll_into_view_if_needed()
        box = canvas.bounding_box()
        self.page.mouse.click(box["x"] + x, box["y"] + 50 + 30 * row, delay=80)

    def download(self, name):
        with self.page.expect_download() as started:
            self.button(name).click()
        return started.value.path().read_text("utf-8-sig")

    def fits(self):
        """Nothing but a table or a sheet is wider than the window."""
        self.settle()
        assert self.page.evaluate(_TOO_WIDE) == []

    def say(self, text="", *files):
        """Each file is a name and its bytes."""
        box = self.page.get_by_test_id("stChatInputTextArea")
        expect(box).to_be_editable()
        self.settle()
        if files:
            self.page.get_by_test_id("stChatInput").locator("input[type=file]").set_input_files(_uploads(files))
        box.fill(text)
        self.page.get_by_test_id("stChatInputSubmitButton").click()

    def upload(self, *files):
        self.page.get_by_test_id("stFileUploaderDropzoneInput").set_input_files(_uploads(files))

    def sees(self, text, within="[data-testid=stMain], [data-testid=stAppScrollToBottomContainer]"):
        expect(self.page.locator(within).first).to_contain_text(text, use_inner_text=True)

    def field(self, label):
        """The review's line for a field: its value and its evidence."""
        lines = self.page.locator("[class*=st-key-fields-] > div")
        return lines.filter(has=self.page.get_by_text(label, exact=True)).first

    def approve(self):
        self.click("Aprovar e gravar")
        self.sees("Ver nos cadastros")

    @property
    def thread(self):
        return httpx.URL(self.page.url).params["c"]
