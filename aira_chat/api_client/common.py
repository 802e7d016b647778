"""What every platform's client does alike."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar

from pydantic import ValidationError

from aira_chat.api_client.abilities import check_write
from aira_chat.api_client.http import LOOPBACK, Api, NotFound
from aira_chat.api_client.platform import Json, Listing, Stored
from aira_chat.errors import PlatformError
from aira_chat.language.brazil import bare_cnpj, is_cnpj
from aira_chat.messages import listed
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Extra, Meter, Plan
from aira_chat.store.store import Store

# What the hosted platforms have no place for, and that changes no invoice.
OUR_OWN_TERMS = ("renews_on", "adjustment_index", "replaces", "deal", "paused", "purchase_order", "lock_in_until")
_LINEAGE = ("replaces", "deal", "paused")


class Client(ABC):
    name: ClassVar[str]
    unkept: ClassVar[tuple[str, ...]] = ()  # A contract's fields that only our ledger remembers.

    def __init__(self, api: Api, store: Store) -> None:
        self._api = api
        self._store = store

    @property
    def address(self) -> str:
        return f"{self.name} {self._api.url}"

    @abstractmethod
    def meters(self) -> list[Meter]: ...

    @abstractmethod
    def plans(self) -> Listing[Plan]: ...

    def catalogue(self) -> Listing[Plan]:
        listing = self.plans()
        return Listing([stored for stored in listing.items if not stored.record.based_on], listing.caveat)

    def extras(self, tax_id: str | None = None) -> Listing[Extra]:
        return Listing()

    def billed_to(self, tax_id: str) -> list[str]:
        return []

    def check(self, write: Write) -> list[Finding]:
        findings = check_write(self.name, write)
        terms = [name for name in self.unkept if name not in _LINEAGE]
        if dropped := [field_label(name) for name in terms if getattr(write.after, name, None) is not None]:
            findings.append(
                Finding.of("warning", "platform.unkept", platform=self.name.title(), fields=listed(dropped))
            )
        return findings

    def kept(self, fields: Json) -> Json:
        return {name: value for name, value in fields.items() if name not in self.unkept}

    def can_find(self, write: Write) -> bool:
        return True

    def form(self, write: Write) -> str | None:
        return None

    def diagnose(self) -> list[Finding]:
        url = self._api.url
        findings = []
        if url.scheme == "http" and url.host not in LOOPBACK:
            findings.append(Finding.of("warning", "platform.plain_http"))
        try:
            self.meters()
        except NotFound:
            return [*findings, Finding.of("error", "platform.wrong_address", url=url, platform=self.name.title())]
        except PlatformError as error:
            return [*findings, Finding.of("error", "platform.trouble", cause=error)]
        return [Finding.of("info", "platform.reached", platform=self.name.title(), url=url), *findings]

    def _remembering(self, contracts: Iterable[Stored[Contract]], tax_id: str | None) -> list[Stored[Contract]]:
        """Adds what we wrote and the platform had no place for, such as the renewal date."""
        entries = self._store.ledger.written(self.address, "contract", tax_id)
        ours = {id: entry.write.after.model_dump(include=set(self.unkept)) for id, entry in entries.items()}
        return [replace(each, record=each.record.model_copy(update=ours.get(each.id))) for each in contracts]


def placeholder(what: str) -> str:
    """Stands in a payload for an id that is known only when the write is sent."""
    return f"<{what}>"


def first_cnpj(*candidates: str | None) -> str | None:
    """Only a whole CNPJ counts, bare or punctuated: not one inside some other id."""
    whole = (text for text in candidates if text and re.fullmatch(r"[\w\s./-]{14,20}", text) and is_cnpj(text))
    return next(map(bare_cnpj, whole), None)


def search_term(text: str) -> str:
    """A CNPJ, or the start of one, loses its punctuation."""
    return bare_cnpj(text) if first_cnpj(text) or re.fullmatch(r"[\d\s./-]+", text) else text.strip()


def customer_draft(values: dict[str, Any]) -> CustomerDraft:
    """A customer made by someone else may hold anything. A value that we would not accept is named and left out."""
    values = {name: value for name, value in values.items() if value}
    findings = []
    try:
        draft = CustomerDraft(**values)
    except ValidationError as error:
        for name in dict.fromkeys(str(fault["loc"][0]) for fault in error.errors()):
            findings.append(
                Finding.of("warning", "platform.odd_value", field=field_label(name), value=values.pop(name))
            )
        draft = CustomerDraft(**values)
    draft.findings = findings
    draft.evidence = dict.fromkeys(values, Evidence(origin="platform"))
    return draft
