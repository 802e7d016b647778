"""The platform's customers, plans and deals, each read once. A book lasts for one request, so it is never stale."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cached_property

from aira_chat.api_client.indices import Indices
from aira_chat.api_client.platform import Listing, Stored
from aira_chat.context import Context
from aira_chat.deals.account import Account, Holdings
from aira_chat.deals.invoices import Invoice, invoices
from aira_chat.deals.recurring import Usage
from aira_chat.deals.report import DealReport, report
from aira_chat.errors import PlatformError
from aira_chat.language.brazil import labelled_tax_id
from aira_chat.messages import say
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.history import Phase
from aira_chat.schemas.records import Contract, Extra, Meter, Plan
from aira_chat.store.history import SavedStep


class Book:
    """`caveats` say why a listing may not be everything that the platform holds.

    `remarks` are, by tax id, what the platform holds for a customer that their account does not show. `unread` are the
    tax ids of those whose prices it does not show.
    """

    def __init__(self, context: Context) -> None:
        self.context, self.platform = context, context.platform
        self.caveats: list[str] = []
        self.remarks: dict[str, list[str]] = defaultdict(list)
        self.unread: set[str] = set()
        self.indices = Indices(context.store.cache)
        self._customers: dict[str, Stored[CustomerDraft] | None] = {}
        self._plans: dict[str, Plan | None] = {}
        self._accounts: dict[str, Account] = {}

    def customer(self, tax_id: str, name: str | None = None) -> Stored[CustomerDraft] | None:
        if tax_id not in self._customers:
            self._customers[tax_id] = self.platform.find_customer(tax_id, name)
        return self._customers[tax_id]

    def name_of(self, tax_id: str) -> str:
        stored = self.customer(tax_id)
        return (stored and stored.record.legal_name) or labelled_tax_id(tax_id)

    def plan(self, name: str) -> Plan | None:
        if (key := plan_key(name)) not in self._plans:
            stored = self.platform.find_plan(name)
            self._plans[key] = stored.record if stored else None
        return self._plans[key]

    @cached_property
    def catalogue(self) -> list[Plan]:
        listing = self.platform.catalogue()
        self._note(listing.caveat)
        return [stored.record for stored in listing.items]

    @cached_property
    def meters(self) -> list[Meter]:
        return self.platform.meters()

    @cached_property
    def customers(self) -> list[CustomerDraft]:
        listing = self.platform.customers()
        self._note(listing.caveat)
        self._customers |= {stored.record.tax_id: stored for stored in listing.items if stored.record.tax_id}
        return [stored.record for stored in listing.items]

    def account(self, tax_id: str) -> Account:
        """Raises `PlatformError` when the platform does not show the prices of one of the customer's contracts."""
        if tax_id not in self._accounts:
            # The history is read first. A change approved in between then makes the proposal stale, where the other
            # way round it would seem to have been removed from the platform.
            saved = self.context.store.history.of_customer(self.platform.address, tax_id)
            known = self.customer(tax_id)
            contracts = self.platform.contracts(tax_id).items if known else []
            extras = self.platform.extras(tax_id) if known else Listing()
            self.remarks[tax_id] += filter(None, [extras.caveat])
            self._accounts[tax_id] = self._account(tax_id, contracts, extras.items, saved)
        return self._accounts[tax_id]

    @cached_property
    def accounts(self) -> list[Account]:
        """Every customer's, read in a few listings. One whose prices cannot be read is named among the caveats."""
        contracts: dict[str, list[Stored[Contract]]] = defaultdict(list)
        extras: dict[str, list[Stored[Extra]]] = defaultdict(list)
        saved = self.context.store.history.by_customer(self.platform.address)  # first, as in `account`
        listing = self.platform.contracts()
        self._note(listing.caveat)
        for contract in listing.items:
            contracts[contract.record.tax_id].append(contract)
        self._note((beside := self.platform.extras()).caveat)
        for extra in beside.items:
            extras[extra.record.tax_id].append(extra)
        self._plans |= {plan_key(stored.record.name): stored.record for stored in self.platform.plans().items}
        found = {}
        for tax_id in dict.fromkeys([*filter(None, (each.tax_id for each in self.customers)), *contracts]):
            try:
                found[tax_id] = self._account(tax_id, contracts[tax_id], extras[tax_id], saved.get(tax_id, []))
            except PlatformError as error:
                self.unread.add(tax_id)
                self._note(f"{self.name_of(tax_id)}: {error}")
        for tax_id, remarks in self.remarks.items():
            self.caveats += [f"{self.name_of(tax_id)}: {remark}" for remark in remarks]
        self._accounts |= found
        return list(found.values())

    def report(self, on: date) -> Iterator[DealReport]:
        for account in self.accounts:
            yield from report(account, self.name_of(account.tax_id), on)

    def invoices(self, tax_id: str, first: date, last: date, usage: Usage) -> list[Invoice]:
        everyone = dict.fromkeys([tax_id, *self.platform.billed_to(tax_id)])
        accounts = {f"{self.name_of(each)} ({labelled_tax_id(each)})": self.account(each).held for each in everyone}
        return invoices(tax_id, accounts, first, last, usage)

    def _account(
        self, tax_id: str, contracts: list[Stored[Contract]], extras: list[Stored[Extra]], saved: list[SavedStep]
    ) -> Account:
        phases = {}
        self.remarks[tax_id] += [stored.remark for stored in contracts if stored.remark]
        for stored in (each for each in contracts if not each.inactive):
            if not (plan := stored.plan or self.plan(stored.record.plan)):
                raise PlatformError(say("operations.prices_unknown", name=stored.record.plan))
            phases[stored.id] = Phase(contract=stored.record, plan=plan)
        rules = self.platform.rules(self.customer(tax_id), contracts, extras)
        held = Holdings.of(tax_id, phases, {stored.id: stored.record for stored in extras}, rules)
        approved, unfinished = ([each.step for each in saved if each.finished is state] for state in (True, False))
        return Account.of(held, approved, unfinished)

    def _note(self, caveat: str | None) -> None:
        if caveat and caveat not in self.caveats:
            self.caveats.append(caveat)
