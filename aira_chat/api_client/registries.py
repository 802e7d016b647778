"""Suggestions from BrasilAPI (companies) and ViaCEP (addresses). Only a CNPJ or a CEP leaves the machine."""

import re
import time
from collections import deque
from contextlib import suppress
from functools import cache

import httpx

from aira_chat.api_client.http import USER_AGENT
from aira_chat.api_client.platform import Json
from aira_chat.errors import InvalidEdit
from aira_chat.language.brazil import format_cep
from aira_chat.language.words import words
from aira_chat.messages import listed
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.edits import Edit, overlaps
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.records import Address

TIMEOUT_SECONDS = 4
REST_SECONDS = 60
LOOKUPS_A_MINUTE = 30  # Both services ask for use on a human scale, and a long list of customers is not that.
MEMORY_SECONDS = 3600

_COMPANY = {
    "legal_name": "razao_social", "trade_name": "nome_fantasia", "zip_code": "cep", "number": "numero",
    "complement": "complemento", "neighborhood": "bairro", "city": "municipio", "state": "uf",
}  # fmt: skip
# Not `complemento`: there it describes a stretch of the street, not the customer's unit.
_PLACE = {"street": "logradouro", "neighborhood": "bairro", "city": "localidade", "state": "uf"}


class Registries:
    def __init__(self) -> None:
        self._companies, self._places = services()

    def complete(self, draft: CustomerDraft) -> CustomerDraft:
        """Fills holes and adds findings. It never changes a value from elsewhere, never refuses and never raises.

        Earlier suggestions are worked out again, so that none outlives a corrected CNPJ or address.
        """
        draft = _without_suggestions(draft)
        if draft.tax_id:
            company = self._companies.look_up(draft.tax_id)
            draft = _with_company(draft, company) if company else _silent(draft, self._companies)
        if draft.zip_code:
            place = self._places.look_up(draft.zip_code)
            draft = _with_place(draft, place) if place else _silent(draft, self._places)
        if suggested := _suggested(draft):
            draft = _noting(
                draft, Finding.of("warning", "registries.filled", fields=listed(map(field_label, suggested)))
            )
        return draft


class _Service:
    """Remembers its answers, since a draft is completed on every turn, and is left alone for a while after a fault."""

    def __init__(self, client: httpx.Client, name: str, url: str, expected: set[str]) -> None:
        self.name = name
        self._client, self._url, self._expected = client, url, expected
        self._answers: dict[str, tuple[float, Json | None]] = {}
        self._recent: deque[float] = deque(maxlen=LOOKUPS_A_MINUTE)
        self._resting_until = 0.0

    def look_up(self, key: str) -> Json | None:
        now = time.monotonic()
        good_until, answer = self._answers.get(key, (0.0, None))
        if now < good_until:
            return answer
        if now < self._resting_until or (len(self._recent) == LOOKUPS_A_MINUTE and now < self._recent[0] + 60):
            return None
        self._recent.append(now)
        answer = self._fetch(key)
        fresh = {other: kept for other, kept in self._answers.copy().items() if now < kept[0]}
        self._answers = fresh | {key: (now + (MEMORY_SECONDS if answer else REST_SECONDS), answer)}
        return answer

    def _fetch(self, key: str) -> Json | None:
        with suppress(httpx.HTTPError, ValueError):
            response = self._client.get(self._url.format(key))
            if response.status_code in (400, 404):  # BrasilAPI gives 404 in an outage too, so it proves nothing.
                return None
            if response.is_success and isinstance(answer := response.json(), dict) and self._expected & set(answer):
                return answer
        self._resting_until = time.monotonic() + REST_SECONDS
        return None


@cache
def services() -> tuple[_Service, _Service]:
    """One of each for the whole process, since their pace is measured by address."""
    client = httpx.Client(headers={"User-Agent": USER_AGENT}, timeout=TIMEOUT_SECONDS)
    return (
        _Service(client, "BrasilAPI", "https://brasilapi.com.br/api/cnpj/v1/{}", {"razao_social"}),
        _Service(client, "ViaCEP", "https://viacep.com.br/ws/{}/json/", {"localidade", "erro"}),
    )


def _suggested(draft: CustomerDraft) -> list[str]:
    return [path for path, evidence in draft.evidence.items() if evidence.origin == "registry"]


def _without_suggestions(draft: CustomerDraft) -> CustomerDraft:
    suggested = set(_suggested(draft))
    findings = [finding for finding in draft.findings if not finding.code.startswith("registries.")]
    evidence = {path: each for path, each in draft.evidence.items() if path not in suggested}
    kept = draft.model_dump(exclude=suggested) | {"findings": findings, "evidence": evidence}
    return CustomerDraft.model_validate(kept)


def _noting(draft: CustomerDraft, finding: Finding) -> CustomerDraft:
    return draft.model_copy(update={"findings": [*draft.findings, finding]})


def _silent(draft: CustomerDraft, service: _Service) -> CustomerDraft:
    return _noting(draft, Finding.of("info", "registries.silent", service=service.name))


def _text(value: object) -> str:
    return " ".join(str(value).split()) if isinstance(value, str | int) else ""


def _with_company(draft: CustomerDraft, company: Json) -> CustomerDraft:
    values: Json = {ours: _text(company.get(theirs)) for ours, theirs in _COMPANY.items()}
    values |= {"street": _street(company), "emails": _text(company.get("email")).split()}
    status = _text(company.get("descricao_situacao_cadastral"))
    if status and words(status) != ["ativa"]:
        draft = _noting(draft, Finding.of("warning", "registries.not_active", status=status))
    # The last word is often the legal form, which is written in many ways.
    if draft.legal_name and not _alike(
        " ".join(draft.legal_name.split()[:-1] or [draft.legal_name]), values["legal_name"]
    ):
        draft = _noting(draft, Finding.of("warning", "registries.other_name", name=values["legal_name"]))
    if not _agrees(draft, values, "zip_code", "street", "number", "city", "state"):  # Two addresses must not be mixed.
        values = {name: value for name, value in values.items() if name not in Address.model_fields}
    return _filled(draft, values, "BrasilAPI")


def _street(company: Json) -> str:
    """`logradouro` lacks the kind of street, and may repeat the number."""
    kind, street = _text(company.get("descricao_tipo_de_logradouro")), _text(company.get("logradouro"))
    street = re.sub(rf",? {re.escape(_text(company.get('numero')))}$", "", street)
    return f"{kind} {street}".strip() if street and words(street)[:1] != words(kind) else street


def _with_place(draft: CustomerDraft, place: Json) -> CustomerDraft:
    cep = format_cep(draft.zip_code or "")
    if "erro" in place:
        return _noting(draft, Finding.of("warning", "registries.no_such_cep", cep=cep))
    values = {ours: _text(place.get(theirs)) for ours, theirs in _PLACE.items()}
    if not _agrees(draft, values, "city", "state"):
        elsewhere = Finding.of("warning", "registries.other_city", cep=cep, city=values["city"], state=values["state"])
        return _noting(draft, elsewhere)
    if not _agrees(draft, values, "street"):
        del values["neighborhood"]
    return _filled(draft, values, "ViaCEP")


def _alike(ours: str, theirs: str) -> bool:
    one, other = ("".join(words(text)) for text in (ours, theirs))
    return one.startswith(other) or other.startswith(one)


def _agrees(draft: CustomerDraft, values: Json, *names: str) -> bool:
    def comparable(name: str, text: str) -> str:
        parts = words(text)
        return "".join(parts[1:] if name == "street" else parts)  # "Av." or "Avenida"

    known = [name for name in names if getattr(draft, name) and values[name]]
    return all(comparable(name, getattr(draft, name)) == comparable(name, values[name]) for name in known)


def _filled(draft: CustomerDraft, values: Json, source: str) -> CustomerDraft:
    """A field that the operator emptied, or that is being asked about, is not a hole."""
    for name, value in values.items():
        asked = any(question.path and overlaps(question.path, name) for question in draft.questions)
        if value and not (getattr(draft, name) or name in draft.evidence or asked):
            evidence = Evidence(origin="registry", file=source, quote=" ".join(value) if name == "emails" else value)
            with suppress(InvalidEdit):
                draft = draft.edited([Edit(path=name, value=value, evidence=evidence)])
    return draft
