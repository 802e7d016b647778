"""Lago, through version 1 of its API."""

from collections.abc import Callable
from datetime import date
from typing import Any

from aira_chat.api_client.common import OUR_OWN_TERMS, Client, api_key, first_cnpj, placeholder, search_term
from aira_chat.api_client.http import Api, NotApplied, Refused, segment, understood
from aira_chat.api_client.lago import changes, extras
from aira_chat.api_client.lago.catalogue import Catalogue, plan_code
from aira_chat.api_client.lago.coupons import APPLIED
from aira_chat.api_client.lago.customers import Directory, customer_payload, stored_customer, tax_id_of
from aira_chat.api_client.lago.limits import contract_limits, extra_limits
from aira_chat.api_client.lago.pages import items
from aira_chat.api_client.lago.records import Records
from aira_chat.api_client.lago.rules import LagoRules
from aira_chat.api_client.lago.subscriptions import STATUSES, Reading, external_id_of, id_for
from aira_chat.api_client.platform import Held, Json, Listing, Platform, Stored
from aira_chat.deals.rules import Rules
from aira_chat.errors import PlatformError
from aira_chat.language.brazil import format_tax_id
from aira_chat.messages import day, say
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import Kind
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Contract, Customer, Extra, Meter, Plan
from aira_chat.settings import Settings
from aira_chat.store.store import Store

URL = "https://api.getlago.com"
SEARCH_RESULTS = 20


def connect(settings: Settings, store: Store, today: Callable[[], date]) -> Platform:
    root, key = (settings.platform_url or URL).strip().rstrip("/").removesuffix("/api/v1"), api_key(settings)
    return LagoPlatform(Api(f"{root}/api/v1", {"Authorization": f"Bearer {key}"}, key), store, today)


class LagoPlatform(Client):
    name = "lago"
    unkept = ("due_day", "due_days", *OUR_OWN_TERMS)
    held_apart = ("due_days",)

    def __init__(self, api: Api, store: Store, today: Callable[[], date]) -> None:
        super().__init__(api, store, today)
        self._directory = Directory(api)
        self._catalogue = Catalogue(api, lambda: store.ledger.written(self.address, "plan"))
        self._extras = extras.Extras(api)

    @understood()
    def find_customer(self, tax_id: str, name: str | None = None) -> Stored[CustomerDraft] | None:
        if found := self._customer(tax_id):
            return found
        id = self._directory.external_id(tax_id)
        found = self._customer(id) if id else None
        return found if found and found.record.tax_id == tax_id else None

    @understood()
    def search_customers(self, text: str) -> list[Stored[CustomerDraft]]:
        if tax_id := first_cnpj(text):
            return [found] if (found := self.find_customer(tax_id)) else []
        page = self._api.get("/customers", search_term=search_term(text), per_page=SEARCH_RESULTS)
        return [stored_customer(each) for each in page["customers"]]

    @understood()
    def customers(self) -> Listing[CustomerDraft]:
        return Listing([stored_customer(each) for each in items(self._api, "customers")])

    @understood()
    def find_plan(self, name: str) -> Stored[Plan] | None:
        found = self._catalogue.named(name)
        return self._catalogue.stored(found) if found else None

    @understood()
    def plans(self) -> Listing[Plan]:
        return self._catalogue.listing()

    @understood()
    def meters(self) -> list[Meter]:
        return self._catalogue.meters()

    @understood()
    def contracts(self, tax_id: str | None = None) -> Listing[Contract]:
        customers = self._customers(tax_id)
        if tax_id and not customers:
            return Listing()
        reading = Reading(self._api, self._catalogue, next(iter(customers)) if tax_id else None)
        held = self._remembering(reading.contracts(customers), tax_id)
        held += self._scheduled(["contract"], tax_id, held)
        left_out = sum(each["external_customer_id"] not in customers for each in reading.listed)
        return Listing(
            changes.with_orphans_named(held), say("platform.lago_contracts", count=left_out) if left_out else None
        )

    def _with_ours(self, stored: Stored[Contract], write: Write) -> Stored[Contract]:
        return changes.as_written(super()._with_ours(stored, write), stored.record.due_days, write)

    @understood()
    def extras(self, tax_id: str | None = None) -> Listing[Extra]:
        customers = self._customers(tax_id)
        if tax_id and not customers:
            return Listing()
        held = self._extras.of(customers, {"external_customer_id": next(iter(customers))} if tax_id else {})
        return Listing(held.items + self._scheduled(["charge", "credit"], tax_id, held.items), held.caveat)

    def rules(
        self, customer: Stored[CustomerDraft] | None, contracts: list[Stored[Contract]], extras: list[Stored[Extra]]
    ) -> Rules:
        return LagoRules(Records(self.today(), customer.facts.get("currency") if customer else None, contracts, extras))

    def _limits(self, write: Write) -> list[Finding]:
        record = write.after
        if isinstance(record, Plan):
            return self._catalogue.meter_clashes(record)
        if not isinstance(record, Contract):
            return list(extra_limits(write, record, self.today())) if isinstance(record, Extra) else []
        if write.action == "create" and self._catalogue.bills_in_advance(record.plan) and not record.in_advance:
            return [Finding.of("error", "lago.plan_in_advance", name=record.plan)]
        return list(contract_limits(write, record, self.today()))

    @understood()
    def read(self, kind: Kind, id: str) -> Stored[Held] | None:
        if kind == "customer":
            return self._customer(id)
        if kind == "plan":
            return self._catalogue.stored(theirs) if (theirs := self._catalogue.coded(id)) else None
        if waiting := self._store.ledger.waiting(self.address, record_id=id):
            return Stored[Any](id, waiting[0].write.after, due=waiting[0].due)
        return self._contract(id) if kind == "contract" else self._extras.read(kind, id)

    def _contract(self, id: str) -> Stored[Contract] | None:
        found = (self._api.find(f"/subscriptions/{segment(external_id_of(id))}", status=each) for each in STATUSES)
        if not (answer := next(filter(None, found), None)):
            return None
        customer = self._customer(answer["subscription"]["external_customer_id"])
        return next((each for each in self._subscriptions(customer) if each.id == id), None) if customer else None

    def _subscriptions(self, customer: Stored[CustomerDraft]) -> list[Stored[Contract]]:
        held = Reading(self._api, self._catalogue, customer.id).contracts({customer.id: customer.facts})
        return self._remembering(held, customer.record.tax_id)

    def payloads(self, write: Write) -> list[Payload]:
        record = write.after
        if isinstance(record, Plan):
            return self._catalogue.payloads(record, plan_code(record.name))
        if isinstance(record, Customer):
            return [customer_payload(write, record)]
        if write.action == "void" and write.due:
            return []
        customer = {"external_id": placeholder("customer")}
        if isinstance(record, Contract):
            return changes.shown(write, record, customer)
        return extras.payloads(write, record, customer)

    @understood()
    def requests(self, write: Write) -> list[Payload]:
        record = write.after
        if isinstance(record, Plan):
            self.meters()
            if clashes := self._catalogue.meter_clashes(record):
                raise Refused(clashes[0].message)
        if isinstance(record, Plan | Customer):
            return self.payloads(write)
        # Left to itself, Lago would invent an empty customer.
        if not (customer := self.find_customer(record.tax_id)):
            raise Refused(say("platform.no_customer", tax_id=format_tax_id(record.tax_id)))
        if isinstance(record, Contract):
            return self._subscription_requests(write, record, customer)
        return self._extras.requests(write, record, customer.facts)

    def _subscription_requests(
        self, write: Write, contract: Contract, customer: Stored[CustomerDraft]
    ) -> list[Payload]:
        external_id = external_id_of(id_for(write))
        chain = [each for each in self._subscriptions(customer) if each.facts.external_id == external_id]
        if write.action != "create":
            return changes.to_change(write, contract, customer.facts, chain)
        for each in self._scheduled(["contract"], contract.tax_id, chain):
            if external_id_of(each.id) == external_id and each.record.start_date < contract.start_date:
                raise Refused(say("lago.out_of_turn", start=day(each.record.start_date)))
        if write.takes_over == "upgrade" and changes.is_too_early(self._api.clock, contract, customer.facts):
            raise Refused(say("lago.too_early", start=day(contract.start_date)))
        code, twin = self._catalogue.to_subscribe(contract.plan, in_advance=contract.in_advance)
        return twin + changes.to_create(write, contract, customer.facts, chain, code)

    def follow_up(self, write: Write, found: Stored[Held]) -> list[Payload]:
        """A lost request may leave a subscription that reads as it should, yet would end before its successor comes."""
        return self.requests(write) if write.kind == "contract" and write.action == "update" and found.remark else []

    @understood()
    def send(self, write: Write, requests: list[Payload], answers: list[Any]) -> str:
        """A plan's new meters come first, and their ids then go into its charges."""
        meter_ids: dict[str, str] = {}
        answer: Json = {}
        for request in requests:
            body: Any = request.body
            for charge in body["plan"]["charges"] if request.path == "/plans" else []:
                charge["billable_metric_id"] = meter_ids.get(charge["billable_metric_id"], charge["billable_metric_id"])
            answers.append(answer := self._api.send(request))
            if request.path == "/billable_metrics":
                meter_ids[placeholder(answer["billable_metric"]["code"])] = answer["billable_metric"]["lago_id"]
        if isinstance(write.after, Contract):
            return self._upgrade_id(write, write.after) if write.takes_over == "upgrade" else id_for(write)
        if applied := answer.get("applied_coupon"):
            return f"{applied['external_customer_id']}{APPLIED}{applied['lago_id']}"
        name, field = _IDS[write.kind]
        return str(answer[name][field])

    def _upgrade_id(self, write: Write, contract: Contract) -> str:
        """One that is sent late starts late, and so has another id than was meant."""
        try:
            held = self.contracts(contract.tax_id).items
        except NotApplied as error:  # That is said of this reading, and not of the upgrade.
            raise PlatformError(str(error)) from None
        chain = [each for each in held if not each.due and external_id_of(each.id) == external_id_of(id_for(write))]
        return chain[-1].id if chain and chain[-1].record.start_date >= contract.start_date else id_for(write)

    def _customer(self, id: str) -> Stored[CustomerDraft] | None:
        found = self._api.find(f"/customers/{segment(id)}")
        return stored_customer(found["customer"]) if found else None

    def _customers(self, tax_id: str | None) -> dict[str, Json]:
        """One customer, or all that have a tax id, by external id."""
        if tax_id:
            return {found.id: found.facts} if (found := self.find_customer(tax_id)) else {}
        return {each["external_id"]: each for each in items(self._api, "customers") if tax_id_of(each)}


_IDS = {
    "customer": ("customer", "external_id"),
    "plan": ("plan", "code"),
    "charge": ("invoice", "lago_id"),
    "credit": ("wallet", "lago_id"),
}
