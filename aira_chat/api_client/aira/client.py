"""Hosted Aira. It has no route for plans and no list of contracts, so our ledger stands in for both."""

from dataclasses import replace
from itertools import islice

from aira_chat.api_client.aira.form import plan_form
from aira_chat.api_client.aira_routes import AiraRoutes, body_of, terms_of
from aira_chat.api_client.common import OUR_OWN_TERMS, first_cnpj
from aira_chat.api_client.http import segment, understood
from aira_chat.api_client.platform import Json, Listing, Stored
from aira_chat.errors import PlatformError
from aira_chat.messages import say
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Contract, Plan

URL = "https://api.useaira.com"
CANDIDATES = 30  # Of each search. Each costs a request, since the CNPJ is in the payment accounts.
_NOT_OURS = ("billingEndDay", "billingSettings", "customFields", "rateAdjustmentIndex")


class AiraPlatform(AiraRoutes):
    name = "aira"
    unkept = OUR_OWN_TERMS

    def find_plan(self, name: str) -> Stored[Plan] | None:
        return next((plan for plan in self.plans().items if plan_key(plan.record.name) == plan_key(name)), None)

    def plans(self) -> Listing[Plan]:
        written = {id: entry.write.after for id, entry in self._store.ledger.written(self.address, "plan").items()}
        plans = [Stored(id, plan, from_ledger=True) for id, plan in written.items() if isinstance(plan, Plan)]
        return Listing(plans, say("platform.aira_plans"))

    @understood()
    def contracts(self, tax_id: str | None = None) -> Listing[Contract]:
        """One customer's contracts are few, so they are fetched afresh by the ids in the ledger."""
        contracts = []
        for id, entry in self._store.ledger.written(self.address, "contract", tax_id).items():
            ours = entry.write.after
            if tax_id and (answer := self._api.find(f"/v1/contracts/{segment(id)}")):
                contracts.append(self._contract(answer))
            # One that Aira showed once and shows no more was deleted. One that it never showed may still be billing.
            elif isinstance(ours, Contract) and not (tax_id and entry.read_back == "same"):
                contracts.append(Stored(id, ours, from_ledger=True))
        return Listing(self._remembering(contracts, tax_id), say("platform.aira_contracts"))

    def _limits(self, write: Write) -> list[Finding]:
        if (write.kind, write.action) == ("customer", "update"):
            return [Finding.of("error", "abilities.aira_customer_fixed")]
        return self._not_held(write)

    def payloads(self, write: Write) -> list[Payload]:
        return [] if write.kind == "plan" else super().payloads(write)

    def form(self, write: Write) -> str | None:
        return plan_form(write.after) if isinstance(write.after, Plan) else None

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
            raise PlatformError(say("platform.aira_generation"))
        stored = super()._contract(answer)
        if not (ours := self._plan(answer["contract"]["plans"][0]["id"])):
            return stored
        theirs, name = stored.record.plan, ours.record.name
        remark = (
            None if plan_key(theirs) == plan_key(name) else say("platform.aira_plan_name", ours=name, theirs=theirs)
        )
        return replace(stored, record=stored.record.model_copy(update={"plan": name}), remark=remark)

    def _terms(self, contract: Contract, plan_id: str) -> Json:
        return body_of(terms_of(contract, plan_id))

    def _changed_terms(self, write: Write, contract: Contract) -> Json:
        """It is not documented whether a PUT merges or replaces, so this body gives the same result either way."""
        answer = self._api.get(f"/v1/contracts/{segment(write.record_id or '')}")
        now, plan_ids = answer["contract"], [plan["id"] for plan in answer["contract"]["plans"]]
        if plan_key(self._contract(answer).record.plan) != plan_key(contract.plan):
            plan_ids[0] = self._plan_id(contract.plan)
        terms = terms_of(contract, plan_ids[0]).model_dump(mode="json", by_alias=True, exclude_unset=True)
        return terms | {name: now[name] for name in _NOT_OURS if now.get(name) is not None} | {"planIds": plan_ids}


def _search_terms(tax_id: str, name: str | None) -> list[str]:
    """Whoever made the customer may have written "Acme" for "Acme Serviços Ltda."."""
    parts = (name or "").split()
    first_word = next((part for part in parts if len(part) > 2), "")
    return [term for term in dict.fromkeys([tax_id, " ".join(parts), " ".join(parts[:2]), first_word]) if term]
