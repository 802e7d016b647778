"""The client of the sandbox, which has a route for everything."""

from aira_chat.api_client.aira_routes import AiraRoutes, body_of, terms_of
from aira_chat.api_client.http import segment, understood
from aira_chat.api_client.platform import Json, Listing, Stored
from aira_chat.sandbox import wire
from aira_chat.schemas.records import Contract, Plan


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

    def _customer_by_tax_id(self, tax_id: str, name: str | None) -> Json | None:
        found: Json | None = self._api.find(f"/v1/customers/by-tax-id/{segment(tax_id)}")
        return found

    def _plan(self, id: str) -> Stored[Plan] | None:
        found = self._api.find(f"/v1/plans/{segment(id)}")
        return _stored_plan(found) if found else None

    def _terms(self, contract: Contract, plan_id: str) -> Json:
        more = {"rateAdjustmentIndex": contract.adjustment_index} | contract.model_dump(
            include={"renews_on", "replaces"}
        )
        return body_of(wire.SandboxTerms.model_validate(body_of(terms_of(contract, plan_id)) | more))


def _stored_plan(plan: Json) -> Stored[Plan]:
    return Stored(plan.pop("id"), Plan.model_validate(plan))
