"""Lago's lists, a page at a time."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from aira_chat.api_client.http import Api
from aira_chat.api_client.platform import Json
from aira_chat.errors import PlatformError
from aira_chat.messages import say
from aira_chat.progress import report

PAGE = 100


def pages(api: Api, name: str, under: str = "", /, **query: Any) -> Iterator[Json]:
    for number in count(1):
        page = api.get(f"{under}/{name}", page=number, per_page=PAGE, **query)
        if page[name] and page["meta"]["current_page"] != number:
            raise PlatformError(say("platform.endless_pages"))
        yield page
        if not page[name] or not page["meta"].get("next_page"):
            return
        report(say("platform.listing", count=number * PAGE))


def items(api: Api, name: str, under: str = "", /, **query: Any) -> Iterator[Json]:
    return (item for page in pages(api, name, under, **query) for item in page[name])
