"""A platform on loopback that never stops answering."""

import socket
import threading
from contextlib import suppress

import pytest

from aira_chat.api_client import http
from aira_chat.errors import PlatformError
from aira_chat.schemas.proposal import Payload


@pytest.fixture(params=[b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["headers", "body"])
def dripping(request, monkeypatch):
    monkeypatch.setattr(http, "DEADLINE", 0.1)
    done = threading.Event()

    def drip(server):
        with suppress(OSError), server.accept()[0] as connection:
            connection.sendall(request.param)
            while not done.wait(0.01):
                connection.sendall(b" ")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=drip, args=[server], daemon=True).start()
        yield http.Api(f"http://127.0.0.1:{server.getsockname()[1]}", {})
        done.set()


def test_a_read_gives_up(dripping):
    with pytest.raises(http.Unavailable, match="não está respondendo"):
        dripping.get("/v1/customers/")


def test_a_write_gives_up_and_is_left_in_doubt(dripping):
    with pytest.raises(PlatformError, match="a confirmação não veio") as raised:
        dripping.send(Payload(method="POST", path="/v1/customers/", body={}))
    assert not isinstance(raised.value, http.NotApplied)
