"""Lago, through version 1 of its API. A record's id is its external id, or a plan's code."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from itertools import count
from typing import Any

from aira_chat.api_client.common import OUR_OWN_TERMS, Client, first_cnpj, placeholder, search_term
from aira_chat.api_client.http import Api, Refused, segment, understood
from aira_chat.api_client.lago import customers as records
from aira_chat.api_client.lago.plans import AGGREGATIONS, OUR_AGGREGATIONS, from_lago, to_lago
from aira_chat.api_client.platform import Held, Json, Listing, Stored
from aira_chat.errors import PlatformError, Unsupported
from aira_chat.language.brazil import format_cnpj
from aira_chat.messages import listed, say
from aira_chat.progress import report
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import Kind
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Charge, Contract, Customer, Meter, Plan
from aira_chat.store.store import Store

URL = "https://api.getlago.com"
PAGE = 100
SEARCH_RESULTS = 20
DIRECTORY_SECONDS = 300
_STATUSES = ("active", "pending", "terminated")  # Unless asked, Lago shows only the active ones.


class LagoPlatform(Client):
    name = "lago"
    unkept = ("due_day", "due_days", *OUR_OWN_TERMS)

    def __init__(self, api: Api, store: Store, today: Callable[[], date]) -> None:
        super().__init__(api, store, today)
        self._directory = _Directory(api)
        self._metrics: dict[str, Json] = {}  # As last seen, for `check` and `payloads`, which make no request.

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
        return [records.stored_customer(each) for each in page["customers"]]

    @understood()
    def customers(self) -> Listing[CustomerDraft]:
        return Listing([records.stored_customer(each) for each in _items(self._api, "customers")])

    @understood()
    def find_plan(self, name: str) -> Stored[Plan] | None:
        found = self._their_plan(name)
        return self._with_lineage([self._plan(found)])[0] if found else None

    @understood()
    def plans(self) -> Listing[Plan]:
        meters, plans, left_out = {meter.code: meter for meter in self.meters()}, [], []
        for each in _items(self._api, "plans"):
            try:
                plans.append(Stored(each["code"], from_lago(each, meters)))
            except Unsupported:
                left_out.append(each["name"])
        return Listing(
            self._with_lineage(plans), say("platform.lago_plans", names=listed(left_out)) if left_out else None
        )

    @understood()
    def contracts(self, tax_id: str | None = None) -> Listing[Contract]:
        query: Json = {"status[]": _STATUSES}
        if not tax_id:
            tax_ids = {each["external_id"]: records.tax_id_of(each) for each in _items(self._api, "customers")}
        elif customer := self.find_customer(tax_id):
            tax_ids, query["external_customer_id"] = {customer.id: tax_id}, customer.id
        else:
            return Listing()
        theirs = list(_items(self._api, "subscriptions", **query))
        names = {code: self._plan_name(code) for code in {each["plan_code"] for each in theirs}}
        contracts = [
            records.stored_contract(each, owner, names[each["plan_code"]])
            for each in theirs
            if (owner := tax_ids.get(each["external_customer_id"]))
        ]
        left_out = len(theirs) - len(contracts)
        caveat = say("platform.lago_contracts", count=left_out) if left_out else None
        return Listing(self._remembering(contracts, tax_id), caveat)

    @understood()
    def meters(self) -> list[Meter]:
        self._metrics = metrics = {each["code"]: each for each in _items(self._api, "billable_metrics")}
        return [
            Meter(code=code, name=each["name"], aggregation=OUR_AGGREGATIONS[each["aggregation_type"]])
            for code, each in metrics.items()
            if each["aggregation_type"] in OUR_AGGREGATIONS
        ]

    def _limits(self, write: Write) -> list[Finding]:
        before, after = write.before, write.after
        if refusals := self._not_held(write):
            return refusals
        if isinstance(after, Plan):
            return self._meter_clashes(after)
        if isinstance(after, Customer) and len(after.emails) > 1:
            return [Finding.of("warning", "abilities.lago_one_email", email=after.emails[0])]
        if not isinstance(after, Contract):
            return []
        old, today = before if isinstance(before, Contract) else after, self.today()
        errors = {
            "abilities.lago_end_date": after.end_date and after.end_date <= max(today, after.start_date),
            "abilities.lago_plan_fixed": plan_key(old.plan) != plan_key(after.plan),
            "abilities.lago_started": old.start_date != after.start_date and old.start_date <= today,
        }
        return [Finding.of("error", key) for key, holds in errors.items() if holds]

    def kept(self, fields: Json) -> Json:
        return super().kept(fields) | ({"emails": fields["emails"][:1]} if "emails" in fields else {})

    @understood()
    def read(self, kind: Kind, id: str) -> Stored[Held] | None:
        if kind == "customer":
            return self._customer(id)
        if kind == "plan":
            found = self._api.find(f"/plans/{segment(id)}")
            return self._plan(found["plan"]) if found else None
        if not (theirs := self._subscription(id)):
            return None
        tax_id = records.tax_id_of(self._api.get(f"/customers/{segment(theirs['external_customer_id'])}")["customer"])
        return records.stored_contract(theirs, tax_id or "", self._plan_name(theirs["plan_code"]))

    def payloads(self, write: Write) -> list[Payload]:
        record = write.after
        if isinstance(record, Plan):
            return _plan_payloads(record, self._metrics)
        if isinstance(record, Customer):
            return [_customer_payload(write, record)]
        assert isinstance(record, Contract), "`check` refuses the other kinds"
        if write.action == "create":
            return [_new_subscription(record, placeholder("customer"), placeholder("plan"))]
        return [_changed_subscription(write, record, placeholder("status"))]

    @understood()
    def requests(self, write: Write) -> list[Payload]:
        record = write.after
        if isinstance(record, Plan):
            self.meters()
            if clashes := self._meter_clashes(record):
                raise Refused(clashes[0].message)
        if not isinstance(record, Contract):
            return self.payloads(write)
        if write.action != "create":
            status = (self._subscription(write.record_id or "") or {}).get("status")
            if status not in ("active", "pending"):
                raise Refused(say("platform.lago_ended"))
            return [_changed_subscription(write, record, status)]
        # Left to itself, Lago would invent an empty customer, or move an existing subscription to this plan.
        if not (customer := self.find_customer(record.tax_id)):
            raise Refused(say("platform.no_customer", tax_id=format_cnpj(record.tax_id)))
        if not (plan := self._their_plan(record.plan)):
            raise Refused(say("platform.no_plan", name=record.plan))
        if self._subscription(id := records.subscription_id(record)):
            raise Refused(say("platform.lago_id_taken", id=id))
        return [_new_subscription(record, customer.id, plan["code"])]

    @understood()
    def send(self, write: Write, requests: list[Payload], answers: list[Any]) -> str:
        """All but the last make a plan's new meters, whose ids then go into its charges."""
        *new_meters, last = requests
        body: Any = last.body
        for request in new_meters:
            answers.append(answer := self._api.send(request))
            for charge in body["plan"]["charges"]:
                if charge["billable_metric_id"] == placeholder(answer["billable_metric"]["code"]):
                    charge["billable_metric_id"] = answer["billable_metric"]["lago_id"]
        answers.append(answer := self._api.send(last))
        id: str = answer["plan"]["code"] if "plan" in body else answer[next(iter(body))]["external_id"]
        return id

    def _customer(self, id: str) -> Stored[CustomerDraft] | None:
        found = self._api.find(f"/customers/{segment(id)}")
        return records.stored_customer(found["customer"]) if found else None

    def _their_plan(self, name: str) -> Json | None:
        """A plan made by someone else may have any code."""
        found = self._api.find(f"/plans/{records.plan_code(name)}")
        ours = found and plan_key(found["plan"]["name"]) == plan_key(name)
        candidates = [found["plan"]] if ours else _items(self._api, "plans")
        return next((each for each in candidates if plan_key(each["name"]) == plan_key(name)), None)

    def _plan(self, theirs: Json) -> Stored[Plan]:
        try:
            return Stored(theirs["code"], from_lago(theirs, {meter.code: meter for meter in self.meters()}))
        except Unsupported as error:
            raise Refused(str(error)) from None

    def _with_lineage(self, plans: list[Stored[Plan]]) -> list[Stored[Plan]]:
        """Lago has no place for the plan that another was made from."""
        written = self._store.ledger.written(self.address, "plan")
        for stored in plans:
            stored.record.based_on = (
                getattr(written[stored.id].write.after, "based_on", None) if stored.id in written else None
            )
        return plans

    def _plan_name(self, code: str) -> str:
        found = self._api.find(f"/plans/{segment(code)}")
        return str(found["plan"]["name"]) if found else code

    def _subscription(self, id: str) -> Json | None:
        answers = (self._api.find(f"/subscriptions/{segment(id)}", status=status) for status in _STATUSES)
        return next((answer["subscription"] for answer in answers if answer), None)

    def _meter_clashes(self, plan: Plan) -> list[Finding]:
        counted = {code: each["aggregation_type"] for code, each in self._metrics.items()}
        return [
            Finding.of("error", "abilities.lago_meter", meter=charge.meter, theirs=counted[charge.meter])
            for charge in plan.charges
            if charge.meter in counted and OUR_AGGREGATIONS.get(counted[charge.meter]) != charge.aggregation
        ]


class _Directory:
    """Lago cannot search by CNPJ, so every customer's is kept here, and brought up to date before each use.

    That costs a page or two while Lago lists the newest first. A CNPJ added to an old customer shows after a
    full reading, every few minutes.
    """

    def __init__(self, api: Api) -> None:
        self._api = api
        self._guard = threading.Lock()
        self._seen: set[str] = set()
        self._external_ids: dict[str | None, str] = {}
        self._fresh_until = 0.0

    def external_id(self, tax_id: str) -> str | None:
        with self._guard:
            fresh_until, self._fresh_until = self._fresh_until, 0.0  # A reading that fails halfway is not trusted.
            if time.monotonic() >= fresh_until:
                self._seen, self._external_ids, fresh_until = set(), {}, time.monotonic() + DIRECTORY_SECONDS
            self._catch_up()
            self._fresh_until = fresh_until
            return self._external_ids.get(tax_id)

    def _catch_up(self) -> None:
        for page in _pages(self._api, "customers"):
            new = [each for each in page["customers"] if each["external_id"] not in self._seen]
            self._seen.update(each["external_id"] for each in new)
            self._external_ids.update((records.tax_id_of(each), each["external_id"]) for each in new)
            if len(new) < len(page["customers"]) and len(self._seen) >= page["meta"]["total_count"]:
                return


def _pages(api: Api, name: str, **query: Any) -> Iterator[Json]:
    for number in count(1):
        page = api.get(f"/{name}", page=number, per_page=PAGE, **query)
        if page[name] and page["meta"]["current_page"] != number:
            raise PlatformError(say("platform.endless_pages"))
        yield page
        if not page[name] or not page["meta"].get("next_page"):
            return
        report(say("platform.listing", count=number * PAGE))


def _items(api: Api, name: str, **query: Any) -> Iterator[Json]:
    return (item for page in _pages(api, name, **query) for item in page[name])


def _customer_payload(write: Write, customer: Customer) -> Payload:
    """This POST overwrites each field that it holds, so an update holds only those that change."""
    before = records.customer_fields(write.before) if isinstance(write.before, Customer) else {}
    fields = {name: value for name, value in records.customer_fields(customer).items() if before.get(name) != value}
    body: Json = {"customer": {"external_id": write.record_id or customer.tax_id, **fields}}
    return Payload(method="POST", path="/customers", body=body)


def _plan_payloads(plan: Plan, metrics: Mapping[str, Json]) -> list[Payload]:
    new = {charge.meter: charge for charge in plan.charges if charge.meter not in metrics}
    ids = {code: each["lago_id"] for code, each in metrics.items()} | {code: placeholder(code) for code in new}
    body: Json = {"plan": to_lago(plan, records.plan_code(plan.name), ids)}
    return [*map(_new_metric, new.values()), Payload(method="POST", path="/plans", body=body)]


def _new_metric(charge: Charge) -> Payload:
    metric: Json = {
        "name": charge.metric,
        "code": charge.meter,
        "aggregation_type": AGGREGATIONS[charge.aggregation],
        "field_name": "id" if charge.aggregation == "unique" else "quantity",
    }
    return Payload(method="POST", path="/billable_metrics", body={"billable_metric": metric})


def _new_subscription(contract: Contract, customer_id: str, plan_code: str) -> Payload:
    ids = {
        "external_id": records.subscription_id(contract),
        "external_customer_id": customer_id,
        "plan_code": plan_code,
    }
    dates = {name: value for name, value in records.subscription_dates(contract).items() if value}
    return Payload(method="POST", path="/subscriptions", body={"subscription": ids | dates})


def _changed_subscription(write: Write, contract: Contract, status: str) -> Payload:
    dates = records.subscription_dates(contract)
    if isinstance(write.before, Contract) and write.before.start_date == contract.start_date:
        del dates["subscription_at"]
    path = f"/subscriptions/{segment(write.record_id or '')}"
    return Payload(method="PUT", path=path, body={"subscription": dates, "status": status})
