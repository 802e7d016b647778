"""The client of the sandbox, which has a route for everything."""

from collections.abc import Callable
from datetime import date

from pydantic import TypeAdapter

from aira_chat.api_client.aira_routes import AiraRoutes, body_of, terms_of
from aira_chat.api_client.common import api_key
from aira_chat.api_client.http import Api, segment, understood
from aira_chat.api_client.platform import Held, Json, Listing, Platform, Stored
from aira_chat.sandbox import wire
from aira_chat.sandbox.app import Sandbox
from aira_chat.schemas.fields import Kind
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Contract, Extra, Plan
from aira_chat.settings import Settings
from aira_chat.store.store import Store

_EXTRA: TypeAdapter[Extra] = TypeAdapter(Extra)


def connect(settings: Settings, store: Store, today: Callable[[], date]) -> Platform:
    if not settings.platform_url:
        return SandboxPlatform(Api("http://localhost", {}, transport=Sandbox(store.engine)), store, today)
    key = api_key(settings, required=False)
    return SandboxPlatform(Api(settings.platform_url, {"X-API-KEY": key} if key else {}, key), store, today)


class SandboxPlatform(AiraRoutes):
    name = "sandbox"

    @understood()
    def find_plan(self, name: str) -> Stored[Plan] | None:
        return next(map(_stored_plan, self._pages("/v1/plans/", name=name)), None)

    @understood()
    def plans(self) -> Listing[Plan]:
        return Listing([_stored_plan(each) for each in self._pages("/v1/plans/")])

    @understood()
    def contracts(self, tax_id: str | None = None) -> Listing[Contract]:
        whose = {"taxId": tax_id} if tax_id else {}
        return Listing([self._contract(each) for each in self._pages("/v1/contracts/", **whose)])

    @understood()
    def catalogue(self) -> Listing[Plan]:
        return Listing([_stored_plan(each) for each in self._pages("/v1/plans/", catalogue="true")])

    @understood()
    def extras(self, tax_id: str | None = None) -> Listing[Extra]:
        whose = {"taxId": tax_id} if tax_id else {}
        return Listing([_stored_extra(each) for each in self._pages("/v1/extras/", **whose)])

    @understood()
    def billed_to(self, tax_id: str) -> list[str]:
        return sorted({self._contract(each).record.tax_id for each in self._pages("/v1/contracts/", billedTo=tax_id)})

    @understood()
    def read(self, kind: Kind, id: str) -> Stored[Held] | None:
        if kind in ("customer", "plan", "contract"):
            return super().read(kind, id)
        found = self._api.find(f"/v1/extras/{segment(id)}")
        return _stored_extra(found) if found else None

    def payloads(self, write: Write) -> list[Payload]:
        folder = "extras" if isinstance(write.after, Extra) else "contracts"
        path = f"/v1/{folder}/{segment(write.record_id or '')}"
        if write.action == "void":
            return [Payload(method="DELETE", path=path, body=None)]
        if isinstance(write.after, Extra):
            method = "POST" if write.action == "create" else "PUT"
            return [Payload(method=method, path=path, body=write.after.model_dump(mode="json"))]
        return super().payloads(write)

    def requests(self, write: Write) -> list[Payload]:
        return self.payloads(write) if write.action == "void" else super().requests(write)

    def _customer_by_tax_id(self, tax_id: str, name: str | None) -> Json | None:
        found: Json | None = self._api.find(f"/v1/customers/by-tax-id/{segment(tax_id)}")
        return found

    def _plan(self, id: str) -> Stored[Plan] | None:
        found = self._api.find(f"/v1/plans/{segment(id)}")
        return _stored_plan(found) if found else None

    def _terms(self, contract: Contract, plan_id: str) -> Json:
        more = {"rateAdjustmentIndex": contract.adjustment_index} | contract.model_dump(
            include=wire.SANDBOX_TERMS, exclude_defaults=True
        )
        return body_of(wire.SandboxTerms.model_validate(body_of(terms_of(contract, plan_id)) | more))


def _stored_plan(plan: Json) -> Stored[Plan]:
    return Stored(plan.pop("id"), Plan.model_validate(plan))


def _stored_extra(extra: Json) -> Stored[Extra]:
    return Stored(extra.pop("id"), _EXTRA.validate_python(extra))
