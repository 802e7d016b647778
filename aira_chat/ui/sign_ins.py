"""What Streamlit's sign-in leaves open: its files need no cookie, other tabs outlive a sign-out, and links are lost."""

import hashlib
from collections.abc import Mapping
from urllib.parse import quote, unquote, urlsplit

from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response

_IDENTITY = "_streamlit_user"  # the signed cookie; a long one goes on in numbered parts
_RETURN_TO = "aira_return_to"
_MINUTES_TO_SIGN_IN = 15


class SignIns:
    """Each is known by a digest of its cookie. They live in this process, as do the pages and files that they open."""

    def __init__(self) -> None:
        self._admitted: set[str] = set()
        self._ended: set[str] = set()

    def admit(self, cookies: Mapping[str, str]) -> None:
        if digest := _digest(cookies):
            self._admitted.add(digest)

    def end(self, cookies: Mapping[str, str]) -> None:
        if (digest := _digest(cookies)) in self._admitted:
            self._ended.add(digest)

    def has_ended(self, cookies: Mapping[str, str]) -> bool:
        return _digest(cookies) in self._ended

    @property
    def middleware(self) -> Middleware:
        return Middleware(BaseHTTPMiddleware, dispatch=self._dispatch)

    async def _dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        path, cookies = request.scope["path"], request.cookies
        is_file = "/media/" in path and "/static/media/" not in path  # the latter are Streamlit's own fonts
        if is_file and (_digest(cookies) not in self._admitted or self.has_ended(cookies)):
            return Response(status_code=403)
        response = await call_next(request)
        if is_file:
            response.headers["cache-control"] = "private, no-store"
        elif path.endswith("/auth/logout"):
            self.end(cookies)
        elif path.endswith("/auth/login"):
            came_from = urlsplit(request.headers.get("referer", ""))
            page = quote(f"{came_from.path}?{came_from.query}", safe="")
            response.set_cookie(_RETURN_TO, page, max_age=60 * _MINUTES_TO_SIGN_IN, httponly=True)
        elif path.endswith("/oauth2callback") and _RETURN_TO in cookies:
            page, _, query = unquote(cookies[_RETURN_TO]).partition("?")
            # Quoted, and with one leading slash, it can only be a page of this app.
            response.headers["location"] = f"/{quote(page.lstrip('/'))}?{quote(query, safe='=&%+')}".rstrip("?")
            response.delete_cookie(_RETURN_TO)
        return response


def _digest(cookies: Mapping[str, str]) -> str:
    parts = [cookies[name] for name in sorted(cookies) if name.rstrip("_0123456789") == _IDENTITY]
    return hashlib.sha256("".join(parts).encode()).hexdigest() if parts else ""
