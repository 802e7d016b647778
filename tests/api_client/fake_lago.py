"""Lago's API with its traps: upserts, silent drops, invented customers, hidden statuses, upgrades by accident.

A comment that starts with "Guess" marks what neither the notes on Lago's source nor its OpenAPI file says.
"""

import json
import uuid
from decimal import Decimal
from email.utils import format_datetime
from itertools import pairwise

import httpx

from tests.api_client import lago_spec
from tests.api_client.fake_lago_billing import MONTHS, Biller, stamp

KEY = "lago-key-91be44c0aa"


class Refusal(Exception):
    pass


def invalid(field, why="invalid"):
    return Refusal(422, {"status": 422, "code": "validation_errors", "error_details": {field: [why]}})


def found(record):
    if not record:
        raise Refusal(404, {"status": 404, "error": "Not Found", "code": "not_found"})
    return record


def shown(value, *omitted):
    if isinstance(value, dict):
        return {name: shown(each) for name, each in value.items() if name[0] != "_" and name not in omitted}
    return [shown(each) for each in value] if isinstance(value, list) else value


def by_id(records, id):
    return found(next((each for each in records if each["lago_id"] == id), None))


def yearly_fee(plan):
    return plan["amount_cents"] * 12 // MONTHS[plan["interval"]]


class FakeLago(Biller):
    def __init__(self):
        super().__init__()
        self.premium = True
        self.newest_first = True
        self.slow_jobs = False  # Whether a new wallet's credits are still to come when it is read back.

    def counts(self):
        return len(self.customers), len(self.plans), len(self.with_status("pending", "active", "terminated"))

    def __call__(self, request):
        lago_spec.validate(request)
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return httpx.Response(401, json={"error": f"Unauthorized: {request.headers.get('Authorization')}"})
        try:
            status, body = 200, shown(found(self._route(request)))
        except Refusal as refusal:
            status, body = refusal.args
        return httpx.Response(status, json=body, headers={"Date": format_datetime(self.now)})

    def _route(self, request):
        query, body = request.url.params, json.loads(request.content or "{}")
        match request.method, *request.url.path.removeprefix("/api/v1/").split("/"):
            case "POST", name:
                return {name[:-1]: getattr(self, f"_post_{name}")(body[name[:-1]])}
            case "GET", name:
                return self._list(name, query)
            case "GET", "wallets", id, "wallet_transactions":
                return self._page(
                    "wallet_transactions", [] if self.slow_jobs else by_id(self.wallets, id)["_moves"], query
                )
            case "GET", "invoices" | "wallets" as name, id:
                return {name[:-1]: by_id(getattr(self, name), id)}
            case "GET", "subscriptions", id:
                subscription = self.subscription(id, query.get("status", "active"))
                return {"subscription": subscription | {"plan": subscription["_plan"]}}
            case "GET", "customers" | "plans" | "add_ons" | "coupons" as name, id:
                return {name[:-1]: found(getattr(self, name).get(id))}
            case "PUT", "subscriptions", id:
                return {
                    "subscription": self._put_subscription(
                        self.subscription(id, body.get("status", "active")), body["subscription"]
                    )
                }
            case "DELETE", "subscriptions", id:
                return {
                    "subscription": self._delete_subscription(
                        self.subscription(id, query.get("status", "active")), query
                    )
                }
            case "PUT", "wallets", id:
                self._check_expiry(body["wallet"])
                by_id(self.wallets, id).update(body["wallet"])
                return {"wallet": by_id(self.wallets, id)}
            case "DELETE", "customers", _, "applied_coupons", id:
                by_id(self.applied_coupons, id)["status"] = "terminated"
                return {"applied_coupon": by_id(self.applied_coupons, id)}
            case "DELETE", "wallets", id:
                by_id(self.wallets, id).update(status="terminated", terminated_at=stamp(self.now))
                return {"wallet": by_id(self.wallets, id)}

    def subscription(self, external_id, *statuses):
        """The latest one."""
        held = self.with_status(*statuses or ("pending", "active", "terminated"))
        return found(next((each for each in reversed(held) if each["external_id"] == external_id), None))

    def _list(self, name, query):
        records = getattr(self, name)
        items = list(records.values() if isinstance(records, dict) else records)[:: -1 if self.newest_first else 1]
        if term := query.get("search_term", "").lower():
            searched = ("name", "legal_name", "external_id", "email")
            items = [each for each in items if any(term in (each.get(field) or "").lower() for field in searched)]
        if whose := query.get("external_customer_id"):
            items = [
                each for each in items if whose == (each.get("external_customer_id") or each["customer"]["external_id"])
            ]
        for field in {"invoice_type", "status"} & set(query):
            items = [each for each in items if each[field] == query[field]]
        if name == "subscriptions":
            items = [each for each in items if each["status"] in (query.get_list("status[]") or ["active"])]
            items = [each for each in items if each["_plan"].get("_is_child") or not query.get("overridden")]
        return self._page(name, items, query)

    def _page(self, name, items, query):
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 20)), 100)
        more = page * size < len(items)
        meta = {"current_page": page, "next_page": page + 1 if more else None, "total_count": len(items)}
        return {
            name: [shown(each, "fixed_charges", "fees") for each in items[(page - 1) * size : page * size]],
            "meta": meta,
        }

    def _post_customers(self, sent):
        self.customers.setdefault(sent["external_id"], {"applicable_timezone": self.timezone}).update(sent)
        return self.customers[sent["external_id"]]

    def _set_currency(self, customer, currency):
        if found(self.customers.get(customer)).setdefault("currency", currency) != currency:
            raise invalid("currency", "currencies_does_not_match")

    def _post_billable_metrics(self, sent):
        if sent["code"] in self.billable_metrics or not sent.get("field_name"):
            raise invalid("code")
        return self.billable_metrics.setdefault(sent["code"], sent | {"lago_id": str(uuid.uuid4())})

    def _post_plans(self, sent):
        codes = {each["lago_id"]: code for code, each in self.billable_metrics.items()}
        if sent["code"] in self.plans or not isinstance(sent["amount_cents"], int):
            raise invalid("code")
        for charge in sent["charges"]:
            if charge["billable_metric_id"] not in codes or not is_valid(charge):
                raise invalid("charges")
            charge["billable_metric_code"] = codes[charge.pop("billable_metric_id")]
            if not self.premium:
                charge["min_amount_cents"] = 0
        if not self.premium:
            sent.pop("minimum_commitment", None)
        return self.plans.setdefault(sent["code"], sent)

    def _post_subscriptions(self, sent):
        plan = found(self.plans.get(sent["plan_code"]))
        self._check_ending({"subscription_at": stamp(self.now)} | sent)
        self._set_currency(
            self._post_customers({"external_id": sent["external_customer_id"]})["external_id"], plan["amount_currency"]
        )
        live = [each for each in self.with_status("active", "pending") if each["external_id"] == sent["external_id"]]
        # Only a live subscription holds its external id: read in Lago's source, and not in the notes.
        if not live:
            subscription = self._add_subscription(
                {"subscription_at": stamp(self.now), "billing_time": "calendar"} | sent, plan
            )
            if self.day_of(subscription["subscription_at"]) <= self.today:
                self.activate(subscription, subscription["subscription_at"])
                self.bill_periods()
            return subscription
        if live[0]["plan_code"] != plan["code"] and live[0]["status"] == "pending":
            live[0].update(plan_code=plan["code"], _plan=plan)
        return live[0] if live[0]["plan_code"] == plan["code"] else self._change_plan(live[0], sent, plan)

    def _change_plan(self, old, sent, plan):
        """At once if the yearly fee is equal or higher, and otherwise at the period's end."""
        if pending := self.successor(old):
            pending["status"] = "canceled"
        inherited = {name: old[name] for name in ("subscription_at", "billing_time")}
        defaults = {name: old[name] for name in ("ending_at", "purchase_order_number")}  # Guess: the purchase order.
        is_upgrade = yearly_fee(plan) >= yearly_fee(old["_plan"])
        if is_upgrade:
            self.terminate(old, upgrade=True)
        new = self._add_subscription(
            defaults | sent | inherited | {"previous_plan_code": old["plan_code"], "_after": old}, plan
        )
        old["next_plan_code"] = plan["code"]
        if is_upgrade:
            self.activate(new, stamp(self.now))
            return new
        old["downgrade_plan_date"] = str(self.period(old, self.today)[1])
        return old

    def _add_subscription(self, fields, plan):
        empty = (
            "started_at",
            "ending_at",
            "terminated_at",
            "previous_plan_code",
            "next_plan_code",
            "purchase_order_number",
        )
        subscription = dict.fromkeys([*empty, "downgrade_plan_date", "_after", "_billed_on", "_paid_until"])
        subscription |= {
            "lago_id": str(uuid.uuid4()),
            "status": "pending",
            "created_at": stamp(self.now),
            "_plan": plan,
        }
        self.subscriptions.append(subscription | {"on_termination_invoice": "generate"} | fields)
        return self.subscriptions[-1]

    def _check_ending(self, subscription):
        ending = self.day_of(subscription.get("ending_at"))
        if ending and ending <= max(self.today, self.day_of(subscription["subscription_at"])):
            raise invalid("ending_at")

    def _put_subscription(self, held, sent):
        if held["status"] != "pending" or held["_after"]:
            sent.pop("subscription_at", None)
        self._check_ending(held | sent)
        held.update(sent)
        if "subscription_at" in sent and self.day_of(sent["subscription_at"]) <= self.today:
            self.activate(held, sent["subscription_at"])
        return held

    def _delete_subscription(self, held, query):
        if held["status"] == "pending":
            held["status"] = "canceled"
            (held["_after"] or {}).update(next_plan_code=None, downgrade_plan_date=None)
        else:
            held["on_termination_invoice"] = query.get("on_termination_invoice", "generate")
            self.terminate(held, invoice=held["on_termination_invoice"] == "generate")
        return held

    def _post_add_ons(self, sent):
        if sent["code"] in self.add_ons or sent["amount_cents"] <= 0:
            raise invalid("code")
        return self.add_ons.setdefault(sent["code"], sent)

    def _post_invoices(self, sent):
        """Issued at once, and again for each repeat."""
        self._set_currency(sent["external_customer_id"], sent["currency"])
        fees = [
            {
                "amount_cents": int(fee["units"]) * fee["unit_amount_cents"],
                "description": fee.get("description"),
                "item": {
                    "name": found(self.add_ons.get(fee["add_on_code"]))["name"],
                    "invoice_display_name": fee.get("invoice_display_name"),
                },
                "_day": self.today,
            }
            for fee in sent["fees"]
        ]
        return self.add_invoice(sent["external_customer_id"], "one_off", sent["currency"], fees)

    def _post_coupons(self, sent):
        if sent["code"] in self.coupons:
            raise invalid("code")
        return self.coupons.setdefault(sent["code"], sent)

    def _post_applied_coupons(self, sent):
        """It has no start date, and is applied again for each repeat."""
        coupon = found(self.coupons.get(sent["coupon_code"]))
        assert (coupon["coupon_type"], coupon["frequency"]) == ("fixed_amount", "once"), "the fake bills no other"
        self._set_currency(sent["external_customer_id"], sent["amount_currency"])
        applied = {"lago_id": str(uuid.uuid4()), "status": "active", "created_at": stamp(self.now)}
        self.applied_coupons.append(
            applied | {"coupon_name": coupon["name"], "amount_cents_remaining": sent["amount_cents"]} | sent
        )
        return self.applied_coupons[-1]

    def _check_expiry(self, wallet):
        if (wallet.get("expiration_at") or "9") <= stamp(self.now):  # Guess: as for a subscription's end.
            raise invalid("expiration_at")

    def _post_wallets(self, sent):
        """Guess: the invoice for bought credits is paid at once."""
        customer = sent["external_customer_id"]
        own = [each for each in self.wallets if (each["external_customer_id"], each["status"]) == (customer, "active")]
        if len(own) >= 6 or sent["code"] in [each["code"] for each in own]:
            raise invalid("code")
        self._check_expiry(sent)
        self._set_currency(customer, sent["currency"])
        worth = {"purchased": sent.pop("paid_credits"), "granted": sent.pop("granted_credits")}
        worth = {how: Decimal(credits) * Decimal(sent["rate_amount"]) for how, credits in worth.items()}
        moves = [
            {"amount": str(amount), "transaction_status": how, "status": "settled"}
            for how, amount in worth.items()
            if amount
        ]
        wallet = {"lago_id": str(uuid.uuid4()), "status": "active", "created_at": stamp(self.now), "_moves": moves}
        wallet |= {"balance_cents": int(100 * sum(worth.values())), "consumed_credits": "0", "priority": 50}
        self.wallets.append(wallet | {"expiration_at": None} | sent)
        if worth["purchased"]:
            self.add_invoice(
                customer,
                "credit",
                sent["currency"],
                [{"amount_cents": int(100 * worth["purchased"]), "_day": self.today}],
            )
        return self.wallets[-1]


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
