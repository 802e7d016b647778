"""Serves the sandbox platform over HTTP, on 127.0.0.1 only."""

import hmac
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from aira_chat.errors import AiraError
from aira_chat.messages import language, say, speaking
from aira_chat.sandbox.app import Sandbox, refusal
from aira_chat.store.store import Store

BODY_BYTES = 5 * 2**20


class SandboxServer(ThreadingHTTPServer):
    """With a `key`, every request must carry it in `X-API-KEY`."""

    request_queue_size = 128

    def __init__(self, store: Store, port: int, key: str | None = None) -> None:
        self.sandbox, self.key, self.language = Sandbox(store.engine), key, language()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise AiraError(say("sandbox.cannot_listen", port=port, cause=error)) from None


class _Handler(BaseHTTPRequestHandler):
    server: SandboxServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _respond(self) -> None:
        with speaking(self.server.language):
            refused = self._refusal()
            response = refused or self._forward()
        self.send_response(response.status_code)
        for name, value in response.headers.items():
            self.send_header(name, value)
        if refused:  # Its body was not read, so the connection cannot be used again.
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(response.content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _respond

    def _refusal(self) -> httpx.Response | None:
        """A web page in the operator's browser can reach loopback too: it betrays itself by its Host or Origin."""
        if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost") or "Origin" in self.headers:
            return refusal(403, say("sandbox.local_only"))
        given = self.headers.get("X-API-KEY", "")
        if self.server.key and not hmac.compare_digest(given.encode(), self.server.key.encode()):
            return refusal(401, say("sandbox.bad_key"))
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not length.isdecimal() or int(length) > BODY_BYTES:
            return refusal(413, say("sandbox.too_large", megabytes=BODY_BYTES // 2**20))
        return None

    def _forward(self) -> httpx.Response:
        body = self.rfile.read(int(self.headers.get("Content-Length", "0")))
        try:
            return self.server.sandbox.handle_request(httpx.Request(self.command, self.path, content=body))
        except httpx.InvalidURL:
            return refusal(404, say("sandbox.no_route"))

    def log_message(self, format: str, *args: object) -> None:
        """Paths name customers, so they are not logged."""
