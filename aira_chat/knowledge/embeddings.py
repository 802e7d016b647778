"""Text to vectors, by an OpenAI-compatible endpoint or by a model on this machine."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol
from urllib.parse import urlsplit

from aira_chat.errors import ModelFailure
from aira_chat.messages import say
from aira_chat.settings import Settings

LOCAL = "local:"
_BATCH = 64
_SECONDS = 30


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A vector for each text, or `ModelFailure`."""


def make_embedder(settings: Settings) -> Embedder | None:
    if not settings.embedding_model:
        return None
    if settings.embedding_model.startswith(LOCAL):
        return LocalEmbedder(settings.embedding_model)
    return EndpointEmbedder(settings.embedding_model, settings)


class LocalEmbedder:
    """Any sentence-transformers model, by its name on the hub or by its folder. It loads on first use."""

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def _model(self) -> Any:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise ModelFailure(say("knowledge.no_embeddings_extra")) from None
        return SentenceTransformer(self.name.removeprefix(LOCAL))

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        try:
            vectors: list[list[float]] = self._model.encode(list(texts), show_progress_bar=False).tolist()
        except (OSError, ValueError, RuntimeError) as error:
            raise _failure(self.name, type(error).__name__) from error
        return vectors


class EndpointEmbedder:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self._url = (settings.openai_base_url or "https://api.openai.com/v1").rstrip("/") + "/embeddings"
        key = settings.openai_api_key
        self._headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
        self._consented = bool(settings.model)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        import httpx

        try:
            if not self._consented and urlsplit(self._url).hostname not in ("localhost", "127.0.0.1", "::1"):
                raise ModelFailure(say("knowledge.no_consent"))
            vectors = []
            with httpx.Client(headers=self._headers, timeout=_SECONDS) as client:
                for at in range(0, len(texts), _BATCH):
                    response = client.post(self._url, json={"model": self.name, "input": list(texts[at : at + _BATCH])})
                    rows = sorted(response.raise_for_status().json()["data"], key=lambda row: row["index"])
                    vectors += [[float(value) for value in row["embedding"]] for row in rows]
        except httpx.HTTPStatusError as error:
            raise _failure(self.name, f"HTTP {error.response.status_code}") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _failure(self.name, type(error).__name__) from None
        except (ValueError, LookupError, TypeError):
            raise _failure(self.name, say("knowledge.malformed")) from None
        if len(vectors) != len(texts) or len({len(vector) for vector in vectors}) != 1 or not vectors[0]:
            raise _failure(self.name, say("knowledge.malformed"))
        return vectors


def _failure(model: str, cause: str) -> ModelFailure:
    return ModelFailure(say("knowledge.embedder_failed", model=model, cause=cause))
