"""What every platform's client does alike."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import date
from typing import Any, ClassVar

from pydantic import ValidationError

from aira_chat.api_client.abilities import check_plan
from aira_chat.api_client.http import LOOPBACK, Api, NotFound
from aira_chat.api_client.matching import natural_key
from aira_chat.api_client.platform import Held, Json, Listing, Stored
from aira_chat.deals.rules import Rules
from aira_chat.describe import describe
from aira_chat.errors import AiraError, PlatformError
from aira_chat.language.brazil import bare_cnpj, is_cnpj
from aira_chat.messages import day, listed, say
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.fields import Kind
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Contract, Extra, Meter, Plan
from aira_chat.settings import Settings
from aira_chat.store.ledger import Entry
from aira_chat.store.store import Store

# What the hosted platforms have no place for, and that changes no invoice.
OUR_OWN_TERMS = ("renews_on", "adjustment_index", "replaces", "deal", "paused", "lock_in_until")
_LINEAGE = ("replaces", "deal", "paused")


class Client(ABC):
    name: ClassVar[str]
    unkept: ClassVar[tuple[str, ...]] = ()  # A contract's fields that only our ledger remembers.
    held_apart: ClassVar[tuple[str, ...]] = ()  # Those of them that reach the platform by a request of their own.

    def __init__(self, api: Api, store: Store, today: Callable[[], date]) -> None:
        self._api = api
        self._store = store
        self._today = today

    @property
    def address(self) -> str:
        return f"{self.name} {self._api.url}"

    def today(self) -> date:
        return self._today()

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

    def rules(
        self, customer: Stored[CustomerDraft] | None, contracts: list[Stored[Contract]], extras: list[Stored[Extra]]
    ) -> Rules:
        return Rules()

    def check(self, write: Write) -> list[Finding]:
        if refusal := _never_allowed(write):
            return [Finding.of("error", refusal)]
        findings = check_plan(self.name, write.after) if isinstance(write.after, Plan) else []
        findings += self._limits(write)
        terms = [name for name in self.unkept if name not in (*_LINEAGE, *self.held_apart) and write.action != "void"]
        if dropped := [field_label(name) for name in terms if getattr(write.after, name, None) is not None]:
            findings.append(
                Finding.of("warning", "platform.unkept", platform=self.name.title(), fields=listed(dropped))
            )
        return findings

    def _limits(self, write: Write) -> list[Finding]:
        """What this platform cannot do, or does badly, beyond its limits on prices."""
        return []

    def kept(self, fields: Json) -> Json:
        return {name: value for name, value in fields.items() if name not in self.unkept}

    def can_find(self, write: Write) -> bool:
        return True

    def form(self, write: Write) -> str | None:
        return None

    def follow_up(self, write: Write, found: Stored[Held]) -> list[Payload]:
        return []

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
        written = self._store.ledger.written(self.address, "contract", tax_id)
        sent = [*written.values(), *self._store.ledger.unconfirmed(self.address, "contract", tax_id)]
        by_key = {entry.key: entry for entry in sent if entry.write.action == "create"}
        entries = ((each, written.get(each.id) or by_key.get(natural_key(each.record))) for each in contracts)
        return [self._with_ours(stored, entry.write) if entry else stored for stored, entry in entries]

    def _with_ours(self, stored: Stored[Contract], write: Write) -> Stored[Contract]:
        return replace(stored, record=stored.record.model_copy(update=write.after.model_dump(include=set(self.unkept))))

    def _scheduled(
        self, kinds: Collection[Kind], tax_id: str | None, held: Iterable[Stored[Held]]
    ) -> list[Stored[Any]]:
        """The records that wait for their day, less any that arrived with no answer and are among those `held`.

        The `facts` of each are its write.
        """
        arrived = {natural_key(each.record) for each in held}
        return [
            Stored(
                entry.record_id or "", entry.write.after, due=entry.due, remark=self._lateness(entry), facts=entry.write
            )
            for entry in self._store.ledger.waiting(self.address, tax_id)
            if entry.write.kind in kinds and (entry.state == "scheduled" or entry.key not in arrived)
        ]

    def _lateness(self, entry: Entry) -> str | None:
        if not entry.due or entry.due >= self.today():
            return None
        return say("schedule.late", what=" ".join(describe(entry.write.after).split()), due=day(entry.due))


def _never_allowed(write: Write) -> str | None:
    """The key of the reason why no platform takes this write."""
    before, after = write.before, write.after
    if isinstance(after, Plan):
        return None if write.action == "create" else "abilities.plan_fixed"
    if write.action != "create" and not write.record_id:
        return "abilities.no_record"
    if write.action == "end" and not (isinstance(after, Contract) and after.end_date):
        return "abilities.no_end"
    return "abilities.tax_id_fixed" if before and getattr(before, "tax_id", None) != after.tax_id else None


def api_key(settings: Settings, *, required: bool = True) -> str:
    key = settings.platform_key.get_secret_value().strip() if settings.platform_key else ""
    if required and not key:
        raise AiraError(say("platform.no_key", platform=settings.platform.title()))
    return key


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
