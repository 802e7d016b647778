"""Aira as its documentation describes it, and at its least helpful wherever the documentation is silent.

It takes a repeated contract without complaint, lists no contracts, and has no route for plans.
"""

import json
import re
import uuid

import httpx

KEY = "aira-key-5f1c0a77d2"


def reply(status, body):
    return httpx.Response(status, json=body)


def is_documented(terms, *more):
    names = {"startDate", "endDate", "billingEndDay", "planIds", "paymentSettings", "billingSettings", "customFields"}
    return (
        set(terms) <= {*names, *more}
        and set(terms.get("paymentSettings", {})) <= {"scheduledPaymentDay", "dueOffsetDays"}
        and set(terms.get("billingSettings", {})) <= {"billingCycleMinimumAmount"}
    )


class FakeAira:
    def __init__(self):
        self.customers, self.accounts, self.plans, self.contracts, self.resources = {}, {}, {}, {}, []
        self.generation = "B"  # Of payment accounts: "A" nests the address and has one e-mail.
        self.bare_lists = False
        self.put_merges = False
        self.new_status, self.activates = "active", True
        self.flat_contracts = False  # The newer generation's answer.
        self.indices = {"none", "ipca", "igpm"}  # A guess: only the first is documented.

    def add_plan(self, name):
        """What the operator does in Aira's own form."""
        self.plans[id := str(uuid.uuid4())] = name
        return id

    def add_customer(self, external_id, name, account=None, archived_at=None):
        id = str(uuid.uuid4())
        self.customers[id] = {"id": id, "externalId": external_id, "name": name, "archivedAt": archived_at}
        self.accounts[id] = [(str(uuid.uuid4()), account)] if account else []
        return self.customers[id]

    def counts(self):
        return len(self.customers), len(self.plans), len(self.contracts)

    def __call__(self, request):
        if request.headers.get("X-API-KEY") != KEY:
            return reply(401, {"error": f"invalid key {request.headers.get('X-API-KEY')}"})
        query, body = request.url.params, json.loads(request.content or "{}")
        found = None
        match request.method, *request.url.path.split("/")[1:]:
            case "POST", "v1", "customers", "":
                return self._create_customer(body)
            case "GET", "v1", "customers", "":
                shown = [c for c in self.customers.values() if query.get("includeArchived") or not c["archivedAt"]]
                return self._page([c for c in shown if query.get("search", "").lower() in c["name"].lower()], query)
            case "GET", "v1", "customers", "by-external-id", external_id:
                found = next((each for each in self.customers.values() if each["externalId"] == external_id), None)
            case "GET", "v1", "customers", id:
                found = self.customers.get(id)
            case "GET", "v1", "payment-accounts", "by-customer":
                found = {"items": [self._account(*each) for each in self.accounts[query["customerId"]]]}
            case "GET", "v1", "resources", "":
                return self._page(self.resources, query)
            case "POST", "v1", "contracts", "":
                return self._create_contract(body)
            case "PUT", "v1", "contracts", id if id in self.contracts:
                if (
                    not is_documented(body["contract"], "rateAdjustmentIndex")
                    or body["contract"].get("rateAdjustmentIndex", "none") not in self.indices
                ):
                    return reply(400, {"error": "contract"})
                old = self.contracts[id]
                old["contract"] = (old["contract"] if self.put_merges else {}) | body["contract"]
                found = self._contract(id)
            case "GET", "v1", "contracts", id if id in self.contracts:
                found = self._flat(id) if self.flat_contracts else self._contract(id)
            case "POST", "v1", "contracts", id, "activate" if id in self.contracts:
                if not self.activates or self.contracts[id]["status"] != "draft":
                    return reply(422, {"error": "no active plan instance"})
                self.contracts[id]["status"] = "active"
                found = self._flat(id)
        return reply(200, found) if found else reply(404, {"error": "not found"})

    def _page(self, items, query):
        if not 1 <= int(query.get("limit", 0)) <= 100:
            return reply(400, {"error": "limit"})
        start = int(query.get("offset", 0))
        end = start + int(query["limit"])
        return reply(
            200, items[start:end] if self.bare_lists else {"items": items[start:end], "hasMore": end < len(items)}
        )

    def _create_customer(self, body):
        if not re.fullmatch(r"[a-zA-Z0-9_-]+", body["externalId"]):
            return reply(400, {"error": "externalId"})
        if any(each["externalId"] == body["externalId"] for each in self.customers.values()):
            return httpx.Response(409, text="duplicate key")
        return reply(201, self.add_customer(body["externalId"], body["name"], body.get("paymentAccount")))

    def _account(self, id, entity):
        if self.generation == "B":
            return {"id": id, "archivedAt": None, "legalEntity": entity | {"id": "another-id"}}
        identity = {name: entity.get(name) for name in ("businessName", "tradeName", "taxId", "taxIdType")}
        address = {name: value for name, value in entity.items() if name not in {*identity, "emails"}}
        return {"id": id, **identity, "email": entity["emails"][0], "address": address}

    def _create_contract(self, body):
        accounts = dict(self.accounts.get(body.get("customerId"), []))
        if body.get("paymentAccountId") not in accounts or not set(body["contract"]["planIds"]) <= set(self.plans):
            return reply(400, {"error": "unknown customer, account or plan"})
        if not is_documented(body["contract"]):
            return reply(400, {"error": "contract"})
        self.contracts[id := str(uuid.uuid4())] = body | {"status": self.new_status}
        return reply(201, self._contract(id))

    def _contract(self, id):
        held = self.contracts[id]
        terms = {"id": id, "status": held["status"], "rateAdjustmentIndex": "none", **held["contract"]}
        terms |= {"sendNotifications": True, "billingSettings": terms.get("billingSettings", {}) | {"productId": "p"}}
        terms["plans"] = [{"id": each, "name": self.plans[each]} for each in terms.pop("planIds")]
        entity = dict(self.accounts[held["customerId"]])[held["paymentAccountId"]]
        return {"contract": terms, "customer": self.customers[held["customerId"]], "paymentAccount": entity}

    def _flat(self, id):
        terms = self._contract(id)["contract"]
        flat = {name: terms.get(name) for name in ("id", "startDate", "endDate", "status", "rateAdjustmentIndex")}
        payment = {"dueOffsetDays": terms["paymentSettings"].get("dueOffsetDays")}
        return flat | {"customerId": self.contracts[id]["customerId"], "paymentGatewaySettings": payment}
