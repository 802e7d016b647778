"""Web search, the last resort. It is off with no key, and is sent the operator's question and nothing else."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from aira_chat.errors import AiraError
from aira_chat.knowledge.lexicon import pointer
from aira_chat.language.words import fold, words
from aira_chat.messages import say
from aira_chat.settings import Settings

URL = "https://api.tavily.com/search"
_LONGEST_QUERY = 200  # anything longer is likely to hold pasted text
_COPIED_WORDS = 6
_SECONDS = 15


@dataclass(frozen=True)
class WebResult:
    title: str
    url: str
    content: str


class Web:
    def __init__(self, key: str) -> None:
        self._key = key

    def search(self, question: str) -> WebResult | None:
        import httpx

        body = {"query": question, "search_depth": "basic", "max_results": 3}
        try:
            response = httpx.post(URL, json=body, headers={"Authorization": f"Bearer {self._key}"}, timeout=_SECONDS)
            rows = response.raise_for_status().json()["results"]
            found = [WebResult(str(row["title"]), str(row["url"]), str(row["content"] or "")) for row in rows]
        except httpx.HTTPStatusError as error:
            raise AiraError(say("knowledge.web_failed", cause=f"HTTP {error.response.status_code}")) from None
        except httpx.HTTPError as error:
            raise AiraError(say("knowledge.web_failed", cause=type(error).__name__)) from None
        except (ValueError, LookupError, TypeError):
            raise AiraError(say("knowledge.web_failed", cause=say("knowledge.malformed"))) from None
        return next((one for one in found if one.content and one.url.startswith(("https://", "http://"))), None)


def make_web(settings: Settings) -> Web | None:
    return Web(settings.tavily_key.get_secret_value()) if settings.tavily_key else None


def is_public(question: str, passages: Iterable[str]) -> bool:
    """Whether a question may be sent out: it is short, is not about a contract, and repeats no document's words."""
    folded = fold(question)
    if len(question) > _LONGEST_QUERY or re.search(r'["“@]', question):
        return False
    if pointer("attachment").search(folded) or pointer("agreement").search(folded):
        return False
    asked, known = words(question), " ".join(word for passage in passages for word in words(passage))
    runs = (" ".join(asked[at : at + _COPIED_WORDS]) for at in range(len(asked) - _COPIED_WORDS + 1))
    return not any(run in known for run in runs)
