"""One platform's HTTP endpoint. Its one hard job is to tell "did not happen" from "may have happened".

PlatformError       a write may or may not have been applied, or an answer made no sense
  NotApplied        the platform certainly changed nothing
    Refused         it turned this request down
    Unavailable     it cannot be reached or will not let us in, so other requests would fail too
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

import httpx

from aira_chat.errors import AiraError, PlatformError
from aira_chat.llm import deadline
from aira_chat.messages import say
from aira_chat.progress import report
from aira_chat.schemas.proposal import Payload

ATTEMPTS = 4
TIMEOUT = httpx.Timeout(30, connect=5)
DEADLINE = 45  # Seconds for a whole request. TIMEOUT is for each read, which a dripping answer never meets.
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 60
USER_AGENT = "aira-chat"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


class NotApplied(PlatformError):
    pass


class Refused(NotApplied):
    pass


class Unavailable(NotApplied):
    pass


class NotFound(Refused):
    pass


def pause(attempt: int, asked: float | None = None) -> None:
    time.sleep(min(FIRST_PAUSE * 2**attempt if asked is None else asked, LONGEST_PAUSE))


def segment(id: str) -> str:
    """An id as one part of a path, whatever it holds."""
    return quote(id, safe="").replace(".", "%2E")


@contextmanager
def understood() -> Iterator[None]:
    """Turns an answer of an unexpected shape into a sentence. Works as a decorator too."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise PlatformError(say("platform.not_understood", cause=type(error).__name__)) from None


class Api:
    def __init__(
        self, url: str, headers: dict[str, str], key: str = "", transport: httpx.BaseTransport | None = None
    ) -> None:
        self.url = _checked(url)
        if not (key.isascii() and key.isprintable()):
            raise AiraError(say("platform.odd_key"))
        self._key = key
        self._date: str | None = None
        self._in_process = transport is not None
        self._client = httpx.Client(
            base_url=self.url,
            headers={"User-Agent": USER_AGENT, "Accept": "application/json", **headers},
            timeout=TIMEOUT,
            transport=transport,
            event_hooks=None if transport else deadline.HOOKS,
            trust_env=not transport and self.url.host not in LOOPBACK,
        )

    @property
    def clock(self) -> datetime | None:
        """The platform's own time at its last answer, if that said so."""
        return parsedate_to_datetime(self._date) if self._date else None

    def get(self, path: str, /, **query: Any) -> Any:
        return self._call(self._client.build_request("GET", path, params=query))

    def find(self, path: str, /, **query: Any) -> Any:
        """None when there is no such record."""
        with suppress(NotFound):
            return self.get(path, **query)
        return None

    def send(self, payload: Payload) -> Any:
        return self._call(self._client.build_request(payload.method, payload.path, json=payload.body))

    def _call(self, request: httpx.Request) -> Any:
        """Repeats a read after any passing fault, but a write only when it is certain that it was not applied."""
        reading = request.method == "GET"
        for attempt in range(ATTEMPTS):
            asked = None
            try:
                response = self._exchange(request)
            except TimeoutError:
                cause, in_doubt = say("platform.too_slow", seconds=DEADLINE), True
                if reading:  # Asking again would only multiply the wait.
                    break
            except httpx.HTTPError as error:
                cause, in_doubt = type(error).__name__, not isinstance(error, _NEVER_SENT)
            else:
                status, self._date = response.status_code, response.headers.get("Date")
                if status < 500 and status not in (408, 429):
                    return self._answer(response)
                cause, in_doubt, asked = self._describe(response), status != 429, _asked_pause(response)
            if in_doubt and not reading:
                raise PlatformError(say("platform.no_answer", cause=cause))
            if attempt < ATTEMPTS - 1:
                report(say("platform.retrying"))
                pause(attempt, asked)
        raise Unavailable(say("platform.unreachable", url=self.url, cause=cause))

    def _exchange(self, request: httpx.Request) -> httpx.Response:
        if self._in_process:
            return self._client.send(request)
        return next(deadline.within(DEADLINE, lambda: [self._client.send(request)]))

    def _answer(self, response: httpx.Response) -> Any:
        status = response.status_code
        if response.is_success:
            with understood():
                return json.loads(self._text(response) or "{}")
        cause = self._describe(response)
        if status in (302, 303):  # These may follow a write that was applied.
            raise PlatformError(say("platform.redirected", cause=cause))
        if status < 400:
            raise Unavailable(say("platform.redirected", cause=cause))
        if status in (401, 403):
            raise Unavailable(say("platform.bad_key", cause=cause))
        raise (NotFound if status == 404 else Refused)(say("platform.refused", cause=cause))

    def _text(self, response: httpx.Response) -> str:
        """Some servers echo the key. One too short to be real is left in a record, where it may be a plain word."""
        if not self._key or (response.is_success and len(self._key) < 8):
            return response.text
        return response.text.replace(json.dumps(self._key)[1:-1], "***").replace(self._key, "***")

    def _describe(self, response: httpx.Response) -> str:
        text = self._text(response)
        with suppress(ValueError, LookupError, TypeError):
            if list(body := json.loads(text)) == ["message"]:
                text = str(body["message"])
        return f"HTTP {response.status_code} {' '.join(text[:600].split())}".strip()


def _checked(written: str) -> httpx.URL:
    """The URL is shown and audited, so it may hold no password and no query."""
    with suppress(httpx.InvalidURL):
        url = httpx.URL(written.strip().rstrip("/"))
        if url.scheme in ("http", "https") and url.host and not (url.userinfo or url.query or url.fragment):
            return url
    raise AiraError(say("platform.bad_url"))


def _asked_pause(response: httpx.Response) -> float | None:
    seconds = response.headers.get("Retry-After") or response.headers.get("X-RateLimit-Reset", "")
    return float(seconds) if seconds.replace(".", "", 1).isdecimal() else None
