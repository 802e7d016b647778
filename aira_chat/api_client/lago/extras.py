"""One-off charges as Lago's one-off invoices, and credits as its wallets or coupons."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, tzinfo
from decimal import Decimal
from operator import itemgetter

from aira_chat.api_client.http import Api, segment
from aira_chat.api_client.lago.coupons import APPLIED, as_credit, coupon_code, coupon_payloads, is_coupon
from aira_chat.api_client.lago.customers import day_of, midnight, tax_id_of, zone_of
from aira_chat.api_client.lago.pages import items
from aira_chat.api_client.lago.plans import subunits
from aira_chat.api_client.platform import Json, Listing, Stored
from aira_chat.deals.recurring import month_end
from aira_chat.deals.steps import DAY
from aira_chat.messages import listed, say
from aira_chat.schemas.fields import Kind, plain
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Credit, Extra, OneOffCharge

# An invoice has no idempotency key, so its fee's description holds our key, with the month that it is for.
_MARK = re.compile(r"Ref\. (?P<key>.+) \((?P<month>\d{4}-\d\d)\)", re.DOTALL)
_LAST_PRIORITY = 50


@dataclass(frozen=True)
class Wallet:
    """It pays the invoices issued after the day on which it `opens`, and before the day on which it `closes`.

    A coupon does the same, and goes before any wallet.
    """

    opens: date
    closes: date | None
    priority: int
    is_active: bool = True
    is_used: bool = False


def new_wallet(credit: Credit, opens: date) -> Wallet:
    """A month is invoiced on the first of the next, and the wallet lasts through that day. Expiring ones go first."""
    if is_coupon(credit):
        return Wallet(opens, None, 0)
    closes = credit.expires and month_end(credit.expires) + 2 * DAY
    return Wallet(opens, closes, _LAST_PRIORITY - bool(closes))


class Extras:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._fees: dict[str, list[Json]] = {}  # By invoice. The list omits them, and once issued they never change.

    def of(self, customers: dict[str, Json], whose: Json) -> Listing[Extra]:
        """Those of the given customers, which are by external id. `whose` narrows Lago's lists."""
        found: list[Stored[Extra]] = []
        for invoice in items(self._api, "invoices", invoice_type="one_off", **whose):
            if owner := customers.get(invoice["customer"]["external_id"]):
                found += self._charge(invoice, owner)
        left_out = []
        for applied in items(self._api, "applied_coupons", **whose):
            if owner := customers.get(applied["external_customer_id"]):
                found += (ours := list(self._coupon(applied, owner)))
                left_out += [applied["coupon_name"]] * (applied["status"] == "active" and not ours)
        wallets = list(items(self._api, "wallets", **whose))
        wallets.reverse()  # Lago lists the newest first, and spends the oldest first, even of those made in one second.
        for wallet in sorted(wallets, key=itemgetter("created_at")):
            if _is_limited(wallet):
                left_out += [wallet.get("name") or wallet["lago_id"]] * (wallet["status"] == "active")
            elif owner := customers.get(wallet["external_customer_id"]):
                found += self._credit(wallet, owner)
        return Listing(found, say("lago.not_counted", names=listed(dict.fromkeys(left_out))) if left_out else None)

    def read(self, kind: Kind, id: str) -> Stored[Extra] | None:
        if kind == "charge":
            found = self._api.find(f"/invoices/{segment(id)}")
            return next(self._charge(found["invoice"], found["invoice"]["customer"]), None) if found else None
        if owner := id.rpartition(APPLIED)[0]:
            customer, applied = self._customer(owner), items(self._api, "applied_coupons", external_customer_id=owner)
            return next((each for one in applied for each in self._coupon(one, customer) if each.id == id), None)
        if not (found := self._api.find(f"/wallets/{segment(id)}")):
            return None
        return next(self._credit(found["wallet"], self._customer(found["wallet"]["external_customer_id"])), None)

    def requests(self, write: Write, extra: Extra, customer: Json) -> list[Payload]:
        """The add-on or the coupon is made only if it is missing."""
        *first, last = payloads(write, extra, customer)
        code = coupon_code(extra) if isinstance(extra, Credit) else _add_on_code(extra.currency)
        return [*(each for each in first if not self._api.find(f"{each.path}/{segment(code)}")), last]

    def _customer(self, id: str) -> Json:
        customer: Json = self._api.get(f"/customers/{segment(id)}")["customer"]
        return customer

    def _charge(self, invoice: Json, customer: Json) -> Iterator[Stored[OneOffCharge]]:
        id = invoice["lago_id"]
        if invoice["status"] in ("voided", "deleted"):
            return
        if id not in self._fees:
            self._fees[id] = invoice.get("fees") or self._api.get(f"/invoices/{segment(id)}")["invoice"]["fees"]
        fees = self._fees[id]
        mark = _MARK.fullmatch(fees[0].get("description") or "") if len(fees) == 1 else None
        names = [fee["item"].get("invoice_display_name") or fee["item"]["name"] for fee in fees]
        charge = OneOffCharge(
            kind="charge",
            tax_id=tax_id_of(customer) or "",
            key=mark["key"] if mark else id,
            month=mark["month"] if mark else invoice["issuing_date"][:7],
            description=", ".join(names) or invoice["number"],
            amount=Decimal(invoice["fees_amount_cents"]) / subunits(invoice["currency"]),
            currency=invoice["currency"],
        )
        yield Stored(id, charge)

    def _coupon(self, applied: Json, customer: Json) -> Iterator[Stored[Credit]]:
        is_active, is_used = applied["status"] == "active", applied["amount_cents_remaining"] != applied["amount_cents"]
        for credit in as_credit(applied, tax_id_of(customer) or "") if is_active or is_used else []:
            wallet = new_wallet(credit, day_of(applied["created_at"], zone_of(customer)))
            facts = replace(wallet, is_active=is_active, is_used=is_used)
            yield Stored(customer["external_id"] + APPLIED + applied["lago_id"], credit, facts=facts)

    def _credit(self, wallet: Json, customer: Json) -> Iterator[Stored[Credit]]:
        id, zone, noted = wallet["lago_id"], zone_of(customer), wallet.get("metadata") or {}
        ends = [day_of(wallet[name], zone) for name in ("expiration_at", "terminated_at") if wallet.get(name)]
        opens, closes = day_of(wallet["created_at"], zone), min(ends, default=None)
        is_active, is_used = wallet["status"] == "active", bool(Decimal(wallet["consumed_credits"]))
        amount, price = self._put_in(wallet)
        if not (is_active or is_used or price) and ends != [closes, closes]:  # Taken back before it paid anything.
            return
        credit = Credit.model_validate(
            {"kind": "credit", "tax_id": tax_id_of(customer), "key": wallet.get("code") or id}
            | {"amount": amount, "price": price, "currency": wallet["currency"]}
            | {"start_date": noted.get("credit_from") or opens, "expires": noted.get("credit_expires")}
        )
        if new_wallet(credit, opens).closes != closes:
            credit.expires = closes and closes - DAY
        yield Stored(
            id, credit, facts=Wallet(opens, closes, wallet.get("priority") or _LAST_PRIORITY, is_active, is_used)
        )

    def _put_in(self, wallet: Json) -> tuple[Decimal, Decimal]:
        """All the credit, and the part that was bought. A job adds it a moment after the wallet is made."""
        moves = list(items(self._api, "wallet_transactions", f"/wallets/{segment(wallet['lago_id'])}"))
        if not moves:
            noted = wallet.get("metadata") or {}
            return Decimal(noted.get("credit_amount") or 0), Decimal(noted.get("credit_price") or 0)
        bought, granted, voided = (
            sum(
                (
                    Decimal(each["amount"])
                    for each in moves
                    if each["transaction_status"] == how and each["status"] != "failed"
                ),
                Decimal(0),
            )
            for how in ("purchased", "granted", "voided")
        )
        # Ending a wallet voids what is left in it, which takes nothing from the invoices that it has paid.
        return bought + granted - voided * (wallet["status"] == "active"), bought


def _is_limited(wallet: Json) -> bool:
    """Our credit pays any fee, and is never topped up by a rule."""
    return bool(any((wallet.get("applies_to") or {}).values()) or wallet.get("recurring_transaction_rules"))


def payloads(write: Write, extra: Extra, customer: Json) -> list[Payload]:
    id = customer["external_id"]
    if isinstance(extra, Credit):
        return coupon_payloads(write, extra, id) if is_coupon(extra) else [_wallet(write, extra, id, zone_of(customer))]
    return [_add_on(extra.currency), _invoice(extra, id)] if isinstance(extra, OneOffCharge) else []


def _add_on_code(currency: str) -> str:
    """A one-off invoice must name an add-on. One serves them all, with the name and the amount overridden."""
    return f"aira_chat_charge_{currency.lower()}"


def _add_on(currency: str) -> Payload:
    add_on = {"name": "Aira Chat", "code": _add_on_code(currency), "amount_cents": 1, "amount_currency": currency}
    return Payload.model_validate({"method": "POST", "path": "/add_ons", "body": {"add_on": add_on}})


def _invoice(charge: OneOffCharge, customer_id: str) -> Payload:
    fee: Json = {
        "add_on_code": _add_on_code(charge.currency),
        "invoice_display_name": charge.description,
        "description": f"Ref. {charge.key} ({charge.month})",
        "units": "1",
        "unit_amount_cents": int(charge.amount * subunits(charge.currency)),
    }
    body: Json = {"invoice": {"external_customer_id": customer_id, "currency": charge.currency, "fees": [fee]}}
    return Payload(method="POST", path="/invoices", body=body)


def _wallet(write: Write, credit: Credit, customer_id: str, zone: tzinfo) -> Payload:
    """A credit is worth one unit of money. What is not paid for is granted."""
    path = f"/wallets/{segment(write.record_id or '')}"
    if write.action == "void":
        return Payload(method="DELETE", path=path, body=None)
    wallet = new_wallet(credit, credit.start_date)
    noted = {"credit_from": str(credit.start_date), "credit_expires": credit.expires and str(credit.expires)}
    noted |= {"credit_amount": plain(credit.amount), "credit_price": plain(credit.price)}
    fields: Json = {"expiration_at": wallet.closes and midnight(wallet.closes, zone), "priority": wallet.priority}
    fields["metadata"] = noted
    if write.action == "update":
        return Payload(method="PUT", path=path, body={"wallet": fields})
    fields |= {"external_customer_id": customer_id, "code": credit.key, "currency": credit.currency, "rate_amount": "1"}
    fields |= {"paid_credits": plain(credit.price), "granted_credits": plain(credit.amount - credit.price)}
    return Payload(method="POST", path="/wallets", body={"wallet": fields})
