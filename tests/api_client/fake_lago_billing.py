"""The fake Lago's clock and invoices, by notes on Lago's source. It shares no code with the product.

A comment that starts with "Guess" marks what neither those notes nor Lago's OpenAPI file says.
"""

import math
import uuid
from datetime import UTC, datetime, time, timedelta
from fractions import Fraction
from itertools import count, pairwise
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

DAY = timedelta(days=1)
MONTHS = {"monthly": 1, "quarterly": 3, "semiannual": 6, "yearly": 12}


def stamp(instant):
    return f"{instant.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def whole(cents):
    return math.floor(cents + Fraction(1, 2))


class Biller:
    """Records are kept as the API shows them. A key that starts with "_" is never shown."""

    def __init__(self):
        self.now, self.timezone = datetime.now(UTC), "UTC"
        self.customers, self.billable_metrics, self.plans, self.add_ons = {}, {}, {}, {}
        self.subscriptions, self.invoices, self.wallets, self.applied_coupons, self.events = [], [], [], [], []
        self.coupons = {}

    @property
    def today(self):
        return self.day_of(stamp(self.now))

    def day_of(self, instant):
        return instant and datetime.fromisoformat(instant).astimezone(ZoneInfo(self.timezone)).date()

    def at(self, day, hour=0, minute=0):
        return datetime.combine(day, time(hour, minute), ZoneInfo(self.timezone))

    def send_event(self, external_subscription_id, code, quantity):
        """Any id is accepted, whether or not a subscription has it."""
        self.events.append({"id": external_subscription_id, "code": code, "quantity": quantity, "at": self.now})

    def wait_until(self, day, hour=3):
        """Runs the jobs of each day on the way."""
        while self.today < day:
            self.now = self.at(self.today + DAY, 0, 5)
            for each in self.with_status("pending"):
                if not each["previous_plan_code"] and self.day_of(each["subscription_at"]) <= self.today:
                    self.activate(each, each["subscription_at"])
            for each in self.with_status("active"):
                if self.day_of(each["ending_at"]) == self.today:
                    self.terminate(each)
            for wallet in self.wallets:
                if wallet["status"] == "active" and (wallet["expiration_at"] or "9") <= stamp(self.now):
                    wallet.update(status="terminated", terminated_at=stamp(self.now))
            self.now = self.at(self.today, 0, 10)
            self.bill_periods()
        self.now = max(self.now, self.at(day, hour))

    def with_status(self, *statuses):
        return [each for each in self.subscriptions if each["status"] in statuses]

    def period(self, subscription, on):
        """Its first day, and that of the next."""
        first, months = self.day_of(subscription["subscription_at"]), MONTHS[subscription["_plan"]["interval"]]
        if subscription["billing_time"] == "calendar":
            first = first.replace(month=1, day=1)
        bounds = (first + relativedelta(months=months * index) for index in count())
        return next((opens, renews) for opens, renews in pairwise(bounds) if on < renews)

    def successor(self, subscription):
        return next((each for each in self.with_status("pending") if each["_after"] is subscription), None)

    def bill_periods(self):
        """Hourly, so one that is made on a period's first day is still billed for the period before."""
        for each in self.with_status("active"):
            begun = self.day_of(each["started_at"]) < self.today
            if begun and self.period(each, self.today)[0] == self.today and each["_billed_on"] != self.today:
                fees = self.last_period(each)
                if successor := self.successor(each):
                    each.update(status="terminated", terminated_at=stamp(self.now), downgrade_plan_date=None)
                    self.issue(each, fees)
                    self.activate(successor, stamp(self.now))
                else:
                    self.issue(each, fees + self.advance_fee(each))

    def activate(self, subscription, since):
        """A fee in advance is not billed for a start in the past."""
        subscription.update(status="active", started_at=since)
        if self.day_of(since) == self.today:
            self.issue(subscription, self.advance_fee(subscription))

    def terminate(self, subscription, upgrade=False, invoice=True):
        """The day of the ending is billed, unless the period before is still to bill, or an upgrade takes that day."""
        opens, renews = self.period(subscription, self.today)
        started = self.day_of(subscription["started_at"])
        if opens == self.today > started and subscription["_billed_on"] != self.today:
            fees = self.last_period(subscription)
        else:
            days = (self.today - max(opens, started)).days + (not upgrade)
            fees = self.fees(subscription, opens, self.now, Fraction(days, (renews - opens).days))
            if subscription["_paid_until"] == renews:
                unused = Fraction((renews - self.today).days - (not upgrade), (renews - opens).days)
                cents = whole(subscription["_plan"]["amount_cents"] * unused)
                # Guess: the credit note comes off this invoice, and the rest is money back. Lago carries that forward.
                fees[0]["amount_cents"] -= cents
        subscription.update(status="terminated", terminated_at=stamp(self.now), downgrade_plan_date=None)
        if successor := self.successor(subscription):
            successor["status"], subscription["next_plan_code"] = "canceled", None
        if invoice:
            self.issue(subscription, fees)

    def last_period(self, subscription):
        opens, renews = self.period(subscription, self.today - DAY)
        days = (renews - max(opens, self.day_of(subscription["started_at"]))).days
        subscription["_billed_on"] = self.today
        return self.fees(subscription, opens, self.at(renews), Fraction(days, (renews - opens).days))

    def advance_fee(self, subscription):
        if not subscription["_plan"]["pay_in_advance"]:
            return []
        opens, renews = self.period(subscription, self.today)
        subscription["_paid_until"] = renews
        share = Fraction((renews - self.today).days, (renews - opens).days)
        return [{"amount_cents": whole(subscription["_plan"]["amount_cents"] * share), "_day": self.today}]

    def fees(self, subscription, opens, until, share):
        """A short period prorates the fee and the minimums, and never tiers or allowances."""
        plan, since = subscription["_plan"], max(self.at(opens), datetime.fromisoformat(subscription["started_at"]))
        fee, charges = whole(plan["amount_cents"] * share), 0
        for charge in plan["charges"]:
            units = self.units(subscription["external_id"], charge["billable_metric_code"], since, until)
            charges += max(whole(100 * _fee(charge, units)), whole(charge["min_amount_cents"] * share))
        # Guess: with a fee in advance too, the minimum counts the fee of the days that were used.
        shortfall = max(0, whole((plan.get("minimum_commitment") or {}).get("amount_cents", 0) * share) - fee - charges)
        return [{"amount_cents": fee * (not plan["pay_in_advance"]) + charges + shortfall, "_day": last_day(until)}]

    def units(self, external_id, code, since, until):
        events = [e for e in self.events if (e["id"], e["code"]) == (external_id, code) and since <= e["at"] < until]
        for event in events:
            event["billed"] = event.get("billed", 0) + 1
        quantities = [event["quantity"] for event in events] or [0]
        how = {"sum_agg": sum, "max_agg": max, "latest_agg": lambda all: all[-1]}
        return Fraction(how[self.billable_metrics[code]["aggregation_type"]](quantities))

    def issue(self, subscription, fees):
        """A coupon carries its remainder forward. Wallets pay last, by priority and then by age."""
        customer = subscription["external_customer_id"]
        invoice = (
            self.add_invoice(customer, "subscription", subscription["_plan"]["amount_currency"], fees) if fees else None
        )
        for coupon in self.applied_coupons:
            for fee in fees if (coupon["external_customer_id"], coupon["status"]) == (customer, "active") else []:
                off = min(coupon["amount_cents_remaining"], max(0, fee["amount_cents"]))
                fee["amount_cents"] -= off
                coupon["amount_cents_remaining"] -= off
                coupon["status"] = "active" if coupon["amount_cents_remaining"] else "terminated"
        for wallet in sorted(self.wallets, key=lambda wallet: wallet["priority"]):
            for fee in fees if (wallet["external_customer_id"], wallet["status"]) == (customer, "active") else []:
                paid = min(wallet["balance_cents"], max(0, fee["amount_cents"] - fee.get("_prepaid", 0)))
                fee["_prepaid"] = fee.get("_prepaid", 0) + paid
                wallet["balance_cents"] -= paid
                wallet["consumed_credits"] = str(int(wallet["consumed_credits"]) + math.ceil(paid / 100))
        return invoice

    def add_invoice(self, customer, kind, currency, fees):
        term = self.customers[customer].get("net_payment_term") or 0
        invoice = {"lago_id": str(uuid.uuid4()), "number": f"INV-{len(self.invoices) + 1}", "status": "finalized"}
        invoice |= {"invoice_type": kind, "currency": currency, "customer": self.customers[customer], "fees": fees}
        invoice |= {"issuing_date": str(self.today), "payment_due_date": str(self.today + term * DAY)}
        self.invoices.append(invoice | {"fees_amount_cents": sum(fee["amount_cents"] for fee in fees)})
        return self.invoices[-1]

    def cents_by_month(self, customer):
        """What the customer owes, by the month of each fee's last day of service, or its first if it is in advance."""
        fees = [
            (fee["_day"], fee["amount_cents"] - fee.get("_prepaid", 0))
            for invoice in self.invoices
            if invoice["customer"]["external_id"] == customer and invoice["status"] == "finalized"
            for fee in invoice["fees"]
        ]
        totals = {}
        for day, cents in fees:
            totals[f"{day:%Y-%m}"] = totals.get(f"{day:%Y-%m}", 0) + cents
        return totals


def last_day(until):
    """The small hours in which a subscription ends are no day of service."""
    return (until - timedelta(hours=6)).date()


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
