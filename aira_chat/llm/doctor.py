"""Checks the model settings, and tries each model on a made-up text."""

from typing import get_args
from urllib.parse import urlsplit

from pydantic import BaseModel

from aira_chat.errors import ModelFailure
from aira_chat.llm.chat import ChatModels
from aira_chat.llm.models import CHARACTERS_PER_TOKEN, Role, model_for
from aira_chat.messages import listed
from aira_chat.schemas.evidence import Finding
from aira_chat.settings import Settings

_ROLES: tuple[Role, ...] = get_args(Role)
_FILLER = "As partes cumprirão este contrato de boa-fé. "
_PROBE_CHARACTERS = 18_000  # past the 4,096 tokens at which a local server often cuts a prompt


class Probe(BaseModel):
    first_code: str
    last_code: str


def diagnose(settings: Settings) -> list[Finding]:
    if not settings.model:
        unused = [f"AIRA_MODEL_{name.upper()}" for name in ("deep", *_ROLES) if getattr(settings, f"model_{name}")]
        findings = [Finding.of("info", "model.doctor_no_model")]
        findings += [Finding.of("warning", "model.doctor_unused", names=listed(unused))] if unused else []
        return findings + [Finding.of("error", "model.reader_needs_model")] * (settings.reader == "model")
    if not (settings.openai_base_url or settings.openai_api_key):
        return [Finding.of("error", "model.doctor_no_key")]
    findings = [Finding.of("info", "model.doctor_builtin")] if settings.reader == "builtin" else []
    if _in_the_clear(settings.openai_base_url or ""):
        findings.append(Finding.of("warning", "model.doctor_plain_http"))
    roles: dict[str | None, list[Role]] = {}
    for role in _ROLES:
        roles.setdefault(model_for(role, settings), []).append(role)
    return findings + [finding for served in roles.values() for finding in _tried(settings, served)]


def _in_the_clear(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False  # the call that follows says what is wrong with it
    return parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1", "::1")


def _tried(settings: Settings, roles: list[Role]) -> list[Finding]:
    def count_words(text: str) -> str:
        """Counts the words in a text. Not needed for this task."""
        return str(len(text.split()))

    model, models = model_for(roles[0], settings), ChatModels(settings)
    served = ", ".join(roles)
    room = min(_PROBE_CHARACTERS, settings.model_context * CHARACTERS_PER_TOKEN // 2)
    text = f"Código: 4817.\n{_FILLER * (room // len(_FILLER))}\nCódigo: 9352."
    try:
        answer = models.ask(roles[0], "Copy the first and the last code in the text.", text, Probe, [count_words])
    except ModelFailure as failure:
        return [Finding.of("error", "model.doctor_failed", cause=failure, model=model, roles=served)]
    if "4817" in answer.first_code and "9352" in answer.last_code:
        findings = [Finding.of("info", "model.doctor_works", model=model, roles=served)]
    else:
        findings = [Finding.of("warning", "model.doctor_misread", model=model, roles=served)]
    if refused := sorted(models.endpoint(roles[0]).refused):
        findings.append(Finding.of("info", "model.doctor_refuses", model=model, features=listed(refused)))
    return findings
