"""The plans and meters that Lago holds: finding them, and the requests that make them."""

import hashlib
import re
from collections.abc import Callable

from aira_chat.api_client.common import placeholder
from aira_chat.api_client.http import Api, Refused, segment
from aira_chat.api_client.lago.pages import items
from aira_chat.api_client.lago.plans import AGGREGATIONS, OUR_AGGREGATIONS, from_lago, to_lago
from aira_chat.api_client.platform import Json, Listing, Stored
from aira_chat.deals.lowering import named
from aira_chat.errors import Unsupported
from aira_chat.language.words import slug
from aira_chat.messages import listed, say
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import Payload
from aira_chat.schemas.records import Charge, Meter, Plan
from aira_chat.store.ledger import Entry

# To Lago, a fee in advance is the plan's and not the contract's. So a plan gets a twin, whose code ends in this.
IN_ADVANCE = "__in_advance"


def plan_code(name: str) -> str:
    """ "Pro+" and "Pro" would share a slug, so a name with other signs gets a digest too."""
    key = plan_key(name)
    if re.fullmatch(r"[a-z0-9 ]+", key):
        return slug(key)
    return f"{slug(key) or 'plan'}_{hashlib.sha256(key.encode()).hexdigest()[:6]}"


class Catalogue:
    """`written` gives the ledger's entries for the plans that we made, by code."""

    def __init__(self, api: Api, written: Callable[[], dict[str, Entry]]) -> None:
        self._api = api
        self._written = written
        # As last seen, for the checks and payloads that make no request.
        self._metrics: dict[str, Json] = {}
        self._in_advance: dict[str, bool] = {}

    def meters(self) -> list[Meter]:
        self._metrics = metrics = {each["code"]: each for each in items(self._api, "billable_metrics")}
        return [
            Meter(code=code, name=each["name"], aggregation=OUR_AGGREGATIONS[each["aggregation_type"]])
            for code, each in metrics.items()
            if each["aggregation_type"] in OUR_AGGREGATIONS
        ]

    def listing(self) -> Listing[Plan]:
        """Lago's list omits fixed charges, so a plan made by someone else is fetched too."""
        meters, written, plans, left_out = self._by_code(), self._written(), [], []
        for each in items(self._api, "plans"):
            if not each["code"].endswith(IN_ADVANCE):
                theirs = each if each["code"] in written else self.coded(each["code"]) or each
                try:
                    plans.append(self._stored(theirs, meters, written))
                except Unsupported:
                    left_out.append(each["name"])
        return Listing(plans, say("platform.lago_plans", names=listed(left_out)) if left_out else None)

    def coded(self, code: str) -> Json | None:
        found = self._api.find(f"/plans/{segment(code)}")
        return found["plan"] if found else None

    def named(self, name: str) -> Json | None:
        """A plan made by someone else may have any code."""
        if (found := self.coded(plan_code(name))) and plan_key(found["name"]) == plan_key(name):
            return found
        alike = (each["code"] for each in items(self._api, "plans") if plan_key(each["name"]) == plan_key(name))
        return next((self.coded(code) for code in alike if not code.endswith(IN_ADVANCE)), None)

    def stored(self, theirs: Json) -> Stored[Plan]:
        try:
            return self._stored(theirs, self._by_code(), self._written())
        except Unsupported as error:
            raise Refused(str(error)) from None

    def own_prices(self, theirs: Json, parent: Json) -> Plan | None:
        """The plan of a subscription with overrides, or an edited twin. None when its prices are its parent's."""
        meters = self._by_code()
        own, listed = (from_lago(each | {"name": parent["name"]}, meters) for each in (theirs, parent))
        return None if own == listed else named(own, listed)

    def bills_in_advance(self, name: str) -> bool:
        return self._in_advance.get(plan_key(name), False)

    def meter_clashes(self, plan: Plan) -> list[Finding]:
        counted = {code: each["aggregation_type"] for code, each in self._metrics.items()}
        return [
            Finding.of("error", "abilities.lago_meter", meter=charge.meter, theirs=counted[charge.meter])
            for charge in plan.charges
            if charge.meter in counted and OUR_AGGREGATIONS.get(counted[charge.meter]) != charge.aggregation
        ]

    def payloads(self, plan: Plan, code: str, *, in_advance: bool = False) -> list[Payload]:
        """The plan's new meters, then the plan."""
        new = {charge.meter: charge for charge in plan.charges if charge.meter not in self._metrics}
        ids = {code: each["lago_id"] for code, each in self._metrics.items()} | {
            code: placeholder(code) for code in new
        }
        body: Json = {"plan": to_lago(plan, code, ids, in_advance=in_advance)}
        return [*map(_new_metric, new.values()), Payload(method="POST", path="/plans", body=body)]

    def to_subscribe(self, name: str, *, in_advance: bool) -> tuple[str, list[Payload]]:
        """The code of the plan for a subscription, and the request that makes it if it is a twin not yet there."""
        if not (theirs := self.named(name)):
            raise Refused(say("platform.no_plan", name=name))
        if bool(theirs.get("pay_in_advance")) == in_advance:
            return theirs["code"], []
        if not in_advance:
            raise Refused(say("lago.plan_in_advance", name=name))
        code = theirs["code"] + IN_ADVANCE
        return code, [] if self.coded(code) else self.payloads(self.stored(theirs).record, code, in_advance=True)

    def _by_code(self) -> dict[str, Meter]:
        return {meter.code: meter for meter in self.meters()}

    def _stored(self, theirs: Json, meters: dict[str, Meter], written: dict[str, Entry]) -> Stored[Plan]:
        """Lago's plan has no place for a setup fee, nor for the plan that it was made from. The ledger has both."""
        self._in_advance[plan_key(theirs["name"])] = bool(theirs.get("pay_in_advance"))
        entry = written.get(theirs["code"])
        ours = entry.write.after.model_dump(include={"based_on", "setup_fee"}) if entry else {}
        return Stored(theirs["code"], from_lago(theirs, meters).model_copy(update=ours))


def _new_metric(charge: Charge) -> Payload:
    metric: Json = {
        "name": charge.metric,
        "code": charge.meter,
        "aggregation_type": AGGREGATIONS[charge.aggregation],
        "field_name": "id" if charge.aggregation == "unique" else "quantity",
    }
    return Payload(method="POST", path="/billable_metrics", body={"billable_metric": metric})
