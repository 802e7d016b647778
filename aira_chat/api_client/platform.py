"""What the rest of the product may ask of a billing platform. Reads raise `PlatformError`."""

from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Contract, Meter, Plan

R = TypeVar("R")


@dataclass(frozen=True)
class Stored(Generic[R]):
    """`from_ledger` marks a record that the platform cannot show, known only from what we wrote."""

    id: str
    record: R
    from_ledger: bool = False


@dataclass(frozen=True)
class Listing(Generic[R]):
    """`caveat` says why the list may not be everything that the platform holds."""

    items: list[Stored[R]] = field(default_factory=list)
    caveat: str | None = None


class Platform(Protocol):
    """Customers come back as drafts, because one made by someone else may lack fields that we require."""

    @property
    def name(self) -> str: ...

    def find_customer(self, tax_id: str) -> Stored[CustomerDraft] | None: ...

    def search_customers(self, text: str) -> list[Stored[CustomerDraft]]:
        """One page of the customers whose name, or CNPJ, holds the text."""

    def find_plan(self, name: str) -> Stored[Plan] | None: ...

    def customers(self) -> Listing[CustomerDraft]: ...

    def plans(self) -> Listing[Plan]: ...

    def contracts(self, tax_id: str | None = None) -> Listing[Contract]: ...

    def meters(self) -> list[Meter]: ...

    def check(self, write: Write) -> list[Finding]:
        """What the platform would do badly (a warning) or cannot do (an error). Makes no request."""

    def payloads(self, write: Write) -> list[Payload]:
        """The validated requests that the write will send. Makes no request."""
