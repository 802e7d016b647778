"""Lago with its traps: upserts, silent drops, invented customers, hidden statuses and two styles of range."""

import json
import math
import uuid
from datetime import date
from fractions import Fraction
from itertools import pairwise

import httpx

KEY = "lago-key-91be44c0aa"


def reply(status, body):
    return httpx.Response(status, json=body)


def invalid(field):
    return reply(422, {"status": 422, "code": "validation_errors", "error_details": {field: ["invalid"]}})


class FakeLago:
    def __init__(self):
        self.customers, self.billable_metrics, self.plans, self.subscriptions = {}, {}, {}, {}
        self.premium = True
        self.newest_first = True

    def counts(self):
        return len(self.customers), len(self.plans), len(self.subscriptions)

    def __call__(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return reply(401, {"status": 401, "error": f"Unauthorized: {request.headers.get('Authorization')}"})
        query, body = request.url.params, json.loads(request.content or "{}")
        match request.method, *request.url.path.split("/")[1:]:
            case "POST", "api", "v1", name:
                return getattr(self, f"_post_{name}")(body[name[:-1]])
            case "GET", "api", "v1", name:
                return self._list(name, query)
            case "GET", "api", "v1", name, id if found := getattr(self, name).get(id):
                if found.get("status", "active") == query.get("status", "active"):
                    return reply(200, {name[:-1]: found})
            case "PUT", "api", "v1", "subscriptions", id if found := self.subscriptions.get(id):
                if found["status"] == body.get("status", "active"):
                    return self._put_subscription(found, body["subscription"])
        return reply(404, {"status": 404, "error": "Not Found", "code": "not_found"})

    def _list(self, name, query):
        items = list(getattr(self, name).values())[:: -1 if self.newest_first else 1]
        if term := query.get("search_term", "").lower():
            searched = ("name", "legal_name", "external_id", "email")
            items = [each for each in items if any(term in (each.get(field) or "").lower() for field in searched)]
        if name == "subscriptions":
            items = [each for each in items if each["status"] in (query.get_list("status[]") or ["active"])]
            whose = query.get("external_customer_id")
            items = [each for each in items if whose in (None, each["external_customer_id"])]
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 20)), 100)
        more = page * size < len(items)
        meta = {"current_page": page, "next_page": page + 1 if more else None, "total_count": len(items)}
        return reply(200, {name: items[(page - 1) * size : page * size], "meta": meta})

    def _post_customers(self, sent):
        self.customers.setdefault(sent["external_id"], {}).update(sent)
        return reply(200, {"customer": self.customers[sent["external_id"]]})

    def _post_billable_metrics(self, sent):
        if sent["code"] in self.billable_metrics or not sent.get("field_name"):
            return invalid("code")
        self.billable_metrics[sent["code"]] = sent | {"lago_id": str(uuid.uuid4())}
        return reply(200, {"billable_metric": self.billable_metrics[sent["code"]]})

    def _post_plans(self, sent):
        codes = {each["lago_id"]: code for code, each in self.billable_metrics.items()}
        if sent["code"] in self.plans or not isinstance(sent["amount_cents"], int):
            return invalid("code")
        for charge in sent["charges"]:
            if charge["billable_metric_id"] not in codes or not is_valid(charge):
                return invalid("charges")
            charge["billable_metric_code"] = codes[charge.pop("billable_metric_id")]
            if not self.premium:
                charge["min_amount_cents"] = 0
        if not self.premium:
            sent.pop("minimum_commitment", None)
        self.plans[sent["code"]] = sent
        return reply(200, {"plan": sent})

    def _post_subscriptions(self, sent):
        if sent["plan_code"] not in self.plans:
            return reply(404, {"status": 404, "code": "plan_not_found"})
        if not ends_in_time(sent):
            return invalid("ending_at")
        self.customers.setdefault(sent["external_customer_id"], {"external_id": sent["external_customer_id"]})
        held = self.subscriptions.setdefault(sent["external_id"], sent | {"status": status_of(sent)})
        held["plan_code"] = sent["plan_code"]
        return reply(200, {"subscription": held})

    def _put_subscription(self, held, sent):
        if held["status"] != "pending":
            sent.pop("subscription_at", None)
        if not ends_in_time(held | sent):
            return invalid("ending_at")
        held.update(sent, status=status_of(held | sent))
        return reply(200, {"subscription": held})


def status_of(subscription):
    return "pending" if subscription["subscription_at"][:10] > str(date.today()) else "active"


def ends_in_time(subscription):
    end = subscription.get("ending_at")
    return not end or end[:10] > max(str(date.today()), subscription["subscription_at"][:10])


def is_valid(charge):
    model, prices = charge["charge_model"], charge["properties"]
    if model in ("standard", "package"):
        return isinstance(prices["amount"], str) and isinstance(prices.get("package_size", 1), int)
    ranges = prices[f"{model}_ranges"]
    gaps = {high["from_value"] - low["to_value"] for low, high in pairwise(ranges)}
    return (
        (ranges[0]["from_value"], ranges[-1]["to_value"]) == (0, None)
        and gaps <= ({0, 1} if model == "graduated" else {1})
        and all(each["to_value"] > each["from_value"] for each in ranges[:-1])
        and all(isinstance(each[price], str) for each in ranges for price in ("per_unit_amount", "flat_amount"))
    )


def bill(plan, usage):
    """What Lago 1.51 bills for a plan that it holds, before rounding. `usage` is by meter."""
    fees = [
        max(_fee(charge, Fraction(usage[charge["billable_metric_code"]])), Fraction(charge["min_amount_cents"], 100))
        for charge in plan["charges"]
    ]
    commitment = plan.get("minimum_commitment", {}).get("amount_cents", 0)
    return max(Fraction(plan["amount_cents"], 100) + sum(fees), Fraction(commitment, 100))


def _fee(charge, units):
    model, prices = charge["charge_model"], charge["properties"]
    if model == "standard":
        return units * Fraction(prices["amount"])
    if model == "package":
        return math.ceil(max(units - prices["free_units"], 0) / prices["package_size"]) * Fraction(prices["amount"])
    ranges, total = prices[f"{model}_ranges"], 0
    touching = all(low["to_value"] == high["from_value"] for low, high in pairwise(ranges))
    for each in ranges:
        reached = each["to_value"] is None or units <= each["to_value"]
        start = each["from_value"] - (0 if touching or not each["from_value"] else 1)
        inside = units if model == "volume" else (units if reached else each["to_value"]) - start
        if model == "graduated" or reached:
            total += Fraction(each["flat_amount"]) + inside * Fraction(each["per_unit_amount"])
        if reached:
            break
    return total
