"""Lago's subscriptions as our contracts.

Usage events name a subscription by its external id, so all the phases of a deal share one. Lago keeps a
subscription for each phase. The first has the external id as its record id, and a later one adds "@" and its first day.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, tzinfo

from aira_chat.api_client.http import Api, segment
from aira_chat.api_client.lago.catalogue import IN_ADVANCE, Catalogue, plan_code
from aira_chat.api_client.lago.customers import day_of, tax_id_of, zone_of
from aira_chat.api_client.lago.pages import items
from aira_chat.api_client.lago.periods import Cycle
from aira_chat.api_client.lago.plans import INTERVALS
from aira_chat.api_client.platform import Json, Stored
from aira_chat.deals.steps import DAY
from aira_chat.errors import Unsupported
from aira_chat.messages import day, say
from aira_chat.schemas.fields import MONTHS
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract

# Unless asked, Lago shows only the active ones.
STATUSES = ("active", "pending", "terminated")
_MONTHS = {theirs: MONTHS[ours] for ours, theirs in INTERVALS.items()}
_RELEASE_1_ENDING = "T23:59:59Z"  # On the last day itself, which Lago then cuts short in its first hour.


@dataclass(frozen=True)
class Subscription:
    """What our contract does not say of a subscription. It `stops` as that day begins."""

    external_id: str
    status: str
    cycle: Cycle
    created: date
    stops: date | None
    takes_over: bool
    hands_over: bool

    @property
    def is_live(self) -> bool:
        return self.status != "terminated"


def later_id(external_id: str, start: date) -> str:
    return f"{external_id}@{start}"


def external_id_of(id: str) -> str:
    return re.sub(r"@\d{4}-\d\d-\d\d$", "", id)


def id_for(write: Write) -> str:
    """The same contract always gets the same id, so Lago itself never makes it twice."""
    contract = write.after
    assert isinstance(contract, Contract)
    return (
        write.record_id
        or write.reference
        or f"{contract.tax_id}-{plan_code(contract.plan)}-{contract.start_date:%Y%m%d}"
    )


class Reading:
    """One reading of subscriptions, which fetches each of their plans once."""

    def __init__(self, api: Api, catalogue: Catalogue, external_customer_id: str | None) -> None:
        self._api, self._catalogue = api, catalogue
        self._query: Json = {"status[]": STATUSES}
        self._query |= {"external_customer_id": external_customer_id} if external_customer_id else {}
        self._plans: dict[str, Json] = {}
        self._overridden: set[str] = set()
        self.listed = list(items(api, "subscriptions", **self._query))

    def contracts(self, customers: dict[str, Json]) -> Iterator[Stored[Contract]]:
        """Those of the given customers, which are by external id."""
        overridden = items(self._api, "subscriptions", overridden="true", **self._query) if self.listed else []
        self._overridden = {each["lago_id"] for each in overridden}
        chains = defaultdict(list)
        for each in self.listed:
            if each["external_customer_id"] in customers:
                chains[each["external_customer_id"], each["external_id"]].append(each)
        for (owner, _), chain in chains.items():
            yield from self._chain(chain, customers[owner])

    def _chain(self, chain: list[Json], customer: Json) -> Iterator[Stored[Contract]]:
        """A downgrade that is still pending starts when the subscription before it says."""
        zone, previous = zone_of(customer), None
        downgrade = next(filter(None, (each.get("downgrade_plan_date") for each in chain)), None)
        real = [each for each in chain if not self._was_voided(each, zone)]
        for theirs in sorted(real, key=lambda each: (not each.get("started_at"), each.get("started_at") or "")):
            waits = theirs["status"] == "pending" and theirs.get("previous_plan_code") and downgrade
            start = date.fromisoformat(waits) if waits else _started(theirs, zone)
            facts, end = self._facts(theirs, zone)
            if facts.hands_over and end and end < start:  # Replaced on the day that it began.
                continue
            id = later_id(theirs["external_id"], start) if previous else theirs["external_id"]
            plan = self._plan(theirs["plan_code"])
            contract = Contract(
                tax_id=tax_id_of(customer) or "",
                plan=self._plan(theirs["plan_code"].removesuffix(IN_ADVANCE))["name"],
                start_date=start,
                end_date=end and max(start, end),
                due_days=customer.get("net_payment_term"),
                in_advance=bool(plan.get("pay_in_advance")),
                purchase_order=theirs.get("purchase_order_number") or None,
                replaces=previous,
            )
            yield self._stored(id, contract, theirs, facts)
            previous = id

    def _stored(self, id: str, contract: Contract, theirs: Json, facts: Subscription) -> Stored[Contract]:
        try:
            own = next((self._catalogue.own_prices(*pair) for pair in self._own_plan(theirs)), None)
        except Unsupported as error:
            return Stored(id, contract, inactive=True, remark=say("lago.left_out", id=id, cause=error), facts=facts)
        contract.plan, remark = own.name if own else contract.plan, None
        loses_usage = facts.stops == contract.end_date and self._plan(theirs["plan_code"]).get("charges")
        if facts.is_live and facts.stops and loses_usage:
            remark = say("lago.old_ending", id=id, last=day(facts.stops), next=day(facts.stops + DAY))
        return Stored(id, contract, remark=remark, plan=own, facts=facts)

    def _own_plan(self, theirs: Json) -> Iterable[tuple[Json, Json]]:
        """The plan that really bills, with the listed one. An overridden plan has its parent's code."""
        code = theirs["plan_code"]
        parent = self._plan(code.removesuffix(IN_ADVANCE))
        if theirs["lago_id"] in self._overridden:
            path = f"/subscriptions/{segment(theirs['external_id'])}"
            shown = self._api.get(path, status=theirs["status"])["subscription"]
            if shown["lago_id"] != theirs["lago_id"]:  # Of several that have ended, Lago shows only the last.
                raise Unsupported("plan_overrides")
            return [(shown["plan"], parent)]
        return [(self._plan(code), parent)] if code.endswith(IN_ADVANCE) else []

    def _facts(self, theirs: Json, zone: tzinfo) -> tuple[Subscription, date | None]:
        """Also gives the contract's last day."""
        ending, terminated = (
            day_of(at, zone) if (at := theirs.get(name)) else None for name in ("ending_at", "terminated_at")
        )
        downgrade = date.fromisoformat(at) if (at := theirs.get("downgrade_plan_date")) else None
        stops = terminated or downgrade or ending
        hands_over = bool(theirs.get("next_plan_code"))
        by_ending = stops == ending and not (theirs.get("ending_at") or "").endswith(_RELEASE_1_ENDING)
        facts = Subscription(
            external_id=theirs["external_id"],
            status=theirs["status"],
            cycle=self._cycle(theirs, zone),
            created=day_of(theirs["created_at"], zone),
            stops=stops,
            takes_over=bool(theirs.get("previous_plan_code")),
            hands_over=hands_over,
        )
        return facts, stops - DAY if stops and (hands_over or by_ending) else stops

    def _cycle(self, theirs: Json, zone: tzinfo) -> Cycle:
        months = _MONTHS.get(self._plan(theirs["plan_code"]).get("interval", ""), 1)
        return Cycle.of(months, day_of(theirs["subscription_at"], zone), theirs["billing_time"])

    def _was_voided(self, theirs: Json, zone: tzinfo) -> bool:
        """Ended with no last invoice, before it had any other."""
        if theirs["status"] != "terminated" or theirs.get("on_termination_invoice") != "skip":
            return False
        first_invoice = first_invoice_day(
            self._cycle(theirs, zone), _started(theirs, zone), day_of(theirs["created_at"], zone)
        )
        in_advance = self._plan(theirs["plan_code"]).get("pay_in_advance")
        return not in_advance and day_of(theirs["terminated_at"], zone) < first_invoice

    def _plan(self, code: str) -> Json:
        """One that was deleted is known only by its code."""
        if code not in self._plans:
            self._plans[code] = self._catalogue.coded(code) or {"name": code}
        return self._plans[code]


def _started(theirs: Json, zone: tzinfo) -> date:
    """After an upgrade, `subscription_at` is still that of the first subscription."""
    return day_of(theirs.get("started_at") or theirs["subscription_at"], zone)


def first_invoice_day(cycle: Cycle, start: date, created: date) -> date:
    """Of a subscription that is billed in arrears."""
    return cycle.period(max(start, created - DAY))[1]
