"""What the rest of the product may ask of a billing platform. Reads raise `PlatformError`."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Generic, Protocol, TypeVar

from aira_chat.deals.rules import Rules
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import Kind
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Contract, Extra, Meter, Plan

R = TypeVar("R", covariant=True)
Json = dict[str, Any]
Held = CustomerDraft | Plan | Contract | Extra


@dataclass(frozen=True)
class Stored(Generic[R]):
    """`from_ledger` marks a record that the platform cannot show, known only from what we wrote.

    `remark` tells of something amiss that the record's own fields cannot show. An `inactive` contract, such as a
    draft, bills nothing. A record with a `due` day waits in our ledger to be sent then. `facts` are the client's own.
    A contract has a `plan` when its prices are its own, and no listed plan's.
    """

    id: str
    record: R
    from_ledger: bool = False
    remark: str | None = None
    inactive: bool = False
    due: date | None = None
    plan: Plan | None = None
    facts: Any = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Listing(Generic[R]):
    """`caveat` says why the list may not be everything that the platform holds."""

    items: list[Stored[R]] = field(default_factory=list)
    caveat: str | None = None


class Platform(Protocol):
    """Customers come back as drafts, because one made by someone else may lack fields that we require."""

    @property
    def name(self) -> str: ...

    def find_customer(self, tax_id: str, name: str | None = None) -> Stored[CustomerDraft] | None:
        """Give the `name` when it is known: Aira finds a customer made by someone else only through it."""

    def search_customers(self, text: str) -> list[Stored[CustomerDraft]]:
        """One page of the customers whose name, or CNPJ, holds the text."""

    def find_plan(self, name: str) -> Stored[Plan] | None: ...

    def customers(self) -> Listing[CustomerDraft]: ...

    def plans(self) -> Listing[Plan]: ...

    def catalogue(self) -> Listing[Plan]:
        """The plans that are on offer: not those made for deals."""

    def contracts(self, tax_id: str | None = None) -> Listing[Contract]: ...

    def extras(self, tax_id: str | None = None) -> Listing[Extra]:
        """One-off charges, credits and commitments."""

    def billed_to(self, tax_id: str) -> list[str]:
        """The tax ids of the other customers that have a contract which this one pays."""

    @property
    def unkept(self) -> tuple[str, ...]:
        """A contract's fields that the platform has no place for, and that only our ledger remembers."""

    def today(self) -> date: ...

    def rules(
        self, customer: Stored[CustomerDraft] | None, contracts: list[Stored[Contract]], extras: list[Stored[Extra]]
    ) -> Rules:
        """How the platform bills these records of one customer, and how they can be changed. Makes no request."""

    def meters(self) -> list[Meter]: ...

    def check(self, write: Write) -> list[Finding]:
        """What the platform would do badly (a warning) or cannot do (an error). Makes no request."""

    def payloads(self, write: Write) -> list[Payload]:
        """The validated requests that the write will send. Makes no request."""

    def diagnose(self) -> list[Finding]:
        """Tries the connection and says what to fix. Never raises."""

    @property
    def address(self) -> str:
        """The name and the URL, under which the ledger and the history keep this platform's writes."""

    # The rest is for the writer alone.

    def read(self, kind: Kind, id: str) -> Stored[Held] | None: ...

    def kept(self, fields: Json) -> Json:
        """Those of a customer's or a contract's fields that this platform has a place for."""

    def can_find(self, write: Write) -> bool:
        """Whether looking for the record tells if this write arrived."""

    def form(self, write: Write) -> str | None:
        """The values to type, when the platform takes this write only through its own form."""

    def requests(self, write: Write) -> list[Payload]:
        """The payloads, with the ids that the platform holds now. Only reads. Empty when nothing there changes."""

    def follow_up(self, write: Write, found: Stored[Held]) -> list[Payload]:
        """What a written record still needs, such as being activated. Sending one twice does no harm."""

    def send(self, write: Write, requests: list[Payload], answers: list[Any]) -> str:
        """Gives the record's id, and adds each answer to `answers`. Only `NotApplied` means that nothing changed."""
