"""The scripted model on a port, for an app that runs in another process."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import respx

from tests.fake_model import URL, FakeModel
from tests.ui.browsing import PATIENCE


class ServedModel(ThreadingHTTPServer):
    """A streamed reply stops before the word `holds_at`, until `goes_on` is set. `keys` are those that it was sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def script(self, *replies, holds_at=None, **by_schema):
        self.router, self.keys = respx.Router(), set()
        self.holds_at, self.goes_on = holds_at, threading.Event()
        return FakeModel(self.router, *replies, **by_schema)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        model.keys.add(self.headers["Authorization"])
        response = model.router.handler(httpx.Request("POST", f"{URL}/chat/completions", content=body))
        self.send_response(response.status_code)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        for line in response.content.splitlines(keepends=True):
            if model.holds_at and model.holds_at.encode() in line:
                model.goes_on.wait(PATIENCE)
            self.wfile.write(line)

    def log_message(self, *_):
        pass
