"""Hosted Aira. It has no route for plans and no list of contracts, so our ledger stands in for both."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import islice

from aira_chat.api_client.aira import contracts
from aira_chat.api_client.aira.plans import plan_form
from aira_chat.api_client.aira.rules import AiraRules, limits
from aira_chat.api_client.aira_routes import AiraRoutes, body_of, terms_of
from aira_chat.api_client.common import OUR_OWN_TERMS, api_key, first_cnpj
from aira_chat.api_client.http import Api, segment, understood
from aira_chat.api_client.platform import Held, Json, Listing, Platform, Stored
from aira_chat.deals.rules import Rules
from aira_chat.errors import PlatformError
from aira_chat.messages import say
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import Kind
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Contract, Extra, Plan
from aira_chat.settings import Settings
from aira_chat.store.store import Store

URL = "https://api.useaira.com"
CANDIDATES = 30  # Of each search. Each costs a request, since the CNPJ is in the payment accounts.


def connect(settings: Settings, store: Store, today: Callable[[], date]) -> Platform:
    root, key = (settings.platform_url or URL).strip().rstrip("/").removesuffix("/v1"), api_key(settings)
    return AiraPlatform(Api(root, {"X-API-KEY": key}, key), store, today)


class AiraPlatform(AiraRoutes):
    name = "aira"
    unkept = (*OUR_OWN_TERMS, "purchase_order")
    held_apart = ("adjustment_index",)

    def find_plan(self, name: str) -> Stored[Plan] | None:
        return next((plan for plan in self.plans().items if plan_key(plan.record.name) == plan_key(name)), None)

    def plans(self) -> Listing[Plan]:
        written = {id: entry.write.after for id, entry in self._store.ledger.written(self.address, "plan").items()}
        plans = [Stored(id, plan, from_ledger=True) for id, plan in written.items() if isinstance(plan, Plan)]
        return Listing(plans, say("platform.aira_plans"))

    @understood()
    def contracts(self, tax_id: str | None = None) -> Listing[Contract]:
        """Each is fetched afresh by its id in the ledger, since it may have been cancelled in Aira."""
        found = []
        for id, entry in self._store.ledger.written(self.address, "contract", tax_id).items():
            ours = entry.write.after
            if answer := self._api.find(f"/v1/contracts/{segment(id)}"):
                found.append(self._contract(answer))
            # One that Aira showed once and shows no more was deleted. One that it never showed may still be billing.
            elif isinstance(ours, Contract) and entry.read_back is None:
                found.append(Stored(id, ours, from_ledger=True))
        return Listing(self._remembering(found, tax_id), say("platform.aira_contracts"))

    def read(self, kind: Kind, id: str) -> Stored[Held] | None:
        """An index that Aira did not take is told when the contract is written, and not at each listing."""
        found = super().read(kind, id)
        if not (found and isinstance(found.record, Contract)):
            return found
        entry = self._store.ledger.written(self.address, "contract", found.record.tax_id).get(id)
        if entry and contracts.wanted_index(entry.write) not in (None, found.facts.get("rateAdjustmentIndex")):
            return replace(found, remark=found.remark or say("aira.index_not_set"))
        return found

    def rules(
        self, customer: Stored[CustomerDraft] | None, contracts: list[Stored[Contract]], extras: list[Stored[Extra]]
    ) -> Rules:
        return AiraRules(cache(lambda: [each.record for each in self.plans().items]))

    def _limits(self, write: Write) -> list[Finding]:
        return list(limits(write))

    @understood()
    def follow_up(self, write: Write, found: Stored[Held]) -> list[Payload]:
        """Only a PUT takes the index. A draft is then activated."""
        if not isinstance(contract := write.after, Contract):
            return []
        path, requests = f"/v1/contracts/{segment(found.id)}", []
        if (index := contracts.wanted_index(write)) not in (None, found.facts.get("rateAdjustmentIndex")):
            terms = self._changed_terms(write.model_copy(update={"record_id": found.id}), contract)
            requests.append(Payload(method="PUT", path=path, body={"contract": terms | {"rateAdjustmentIndex": index}}))
        if found.facts.get("status") == "draft":
            requests.append(Payload(method="POST", path=f"{path}/activate", body=None))
        return requests

    def payloads(self, write: Write) -> list[Payload]:
        return [] if write.kind == "plan" else super().payloads(write)

    def form(self, write: Write) -> str | None:
        if not isinstance(plan := write.after, Plan):
            return None
        base = self.find_plan(plan.based_on) if plan.based_on else None
        return plan_form(plan, base.record if base else None)

    def can_find(self, write: Write) -> bool:
        return (write.kind, write.action) != ("contract", "create")

    def _customer_by_tax_id(self, tax_id: str, name: str | None) -> Json | None:
        """Ours have the CNPJ as their external id. The others are found by name, and remembered."""
        found: Json | None = self._api.find(f"/v1/customers/by-external-id/{segment(tax_id)}")
        if found:
            return found
        remembered = self._store.cache.get(f"{self.address} {tax_id}")
        if remembered and self._has(found := self._api.find(f"/v1/customers/{segment(remembered)}"), tax_id):
            return found
        for term in _search_terms(tax_id, name):
            for found in islice(self._pages("/v1/customers/", search=term, includeArchived="true"), CANDIDATES):
                if first_cnpj(found["externalId"]) in (None, tax_id) and self._has(found, tax_id):
                    return found
        return None

    def _has(self, customer: Json | None, tax_id: str) -> bool:
        return bool(customer and any(first_cnpj(each.get("taxId")) == tax_id for each in self._accounts(customer)))

    def _customer(self, customer: Json, tax_id: str | None = None) -> Stored[CustomerDraft]:
        stored = super()._customer(customer, tax_id)
        if stored.record.tax_id not in (None, customer["externalId"]):
            self._store.cache.put(f"{self.address} {stored.record.tax_id}", stored.id)
        return stored

    def _plan(self, id: str) -> Stored[Plan] | None:
        return next((plan for plan in self.plans().items if plan.id == id), None)

    def _contract(self, answer: Json) -> Stored[Contract]:
        """A contract shows its plan's name: the one chance to notice that the operator gave back a wrong id."""
        if "contract" not in answer:
            answer = self._nested(answer)
        stored = contracts.with_status(replace(super()._contract(answer), facts=answer["contract"]))
        if not (ours := self._plan(answer["contract"]["plans"][0]["id"])):
            return stored
        theirs, name = stored.record.plan, ours.record.name
        remark = (
            None if plan_key(theirs) == plan_key(name) else say("platform.aira_plan_name", ours=name, theirs=theirs)
        )
        return replace(stored, record=stored.record.model_copy(update={"plan": name}), remark=remark or stored.remark)

    def _nested(self, flat: Json) -> Json:
        """The API's newer generation shows neither a contract's plan nor its customer's tax id, so ours stand in."""
        entry = self._store.ledger.written(self.address, "contract").get(flat["id"])
        if not (entry and isinstance(ours := entry.write.after, Contract)):
            raise PlatformError(say("platform.aira_generation"))
        payment = {"scheduledPaymentDay": ours.due_day} | (flat.get("paymentGatewaySettings") or {})
        terms = flat | {"plans": [{"id": self._plan_id(ours.plan), "name": ours.plan}], "paymentSettings": payment}
        return {"contract": terms, "customer": {}, "paymentAccount": {"taxId": ours.tax_id}}

    def _terms(self, contract: Contract, plan_id: str) -> Json:
        return body_of(terms_of(contract, plan_id))

    def _changed_terms(self, write: Write, contract: Contract) -> Json:
        """It is not documented whether a PUT merges or replaces, so this body gives the same result either way."""
        answer = self._api.get(f"/v1/contracts/{segment(write.record_id or '')}")
        now = self._contract(answer)
        plan_ids = [plan["id"] for plan in now.facts["plans"]]
        if plan_key(now.record.plan) != plan_key(contract.plan):
            plan_ids[0] = self._plan_id(contract.plan)
        terms = terms_of(contract, plan_ids[0]).model_dump(mode="json", by_alias=True, exclude_unset=True)
        return terms | contracts.set_in_aira(now.facts) | {"planIds": plan_ids}


def _search_terms(tax_id: str, name: str | None) -> list[str]:
    """Whoever made the customer may have written "Acme" for "Acme Serviços Ltda."."""
    parts = (name or "").split()
    first_word = next((part for part in parts if len(part) > 2), "")
    return [term for term in dict.fromkeys([tax_id, " ".join(parts), " ".join(parts[:2]), first_word]) if term]
