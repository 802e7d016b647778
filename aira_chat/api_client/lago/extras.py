"""One-off charges as Lago's one-off invoices, and credits as its wallets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, tzinfo
from decimal import Decimal

from aira_chat.api_client.http import Api, segment
from aira_chat.api_client.lago.customers import day_of, midnight, tax_id_of, zone_of
from aira_chat.api_client.lago.pages import items
from aira_chat.api_client.lago.plans import subunits
from aira_chat.api_client.platform import Json, Listing, Stored
from aira_chat.deals.recurring import month_end
from aira_chat.deals.steps import DAY
from aira_chat.messages import listed, say
from aira_chat.schemas.fields import plain
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Credit, Extra, OneOffCharge

# An invoice has no idempotency key, so its fee's description holds our key, with the month that it is for.
_MARK = re.compile(r"Ref\. (?P<key>.+) \((?P<month>\d{4}-\d\d)\)", re.DOTALL)
_LAST_PRIORITY = 50


@dataclass(frozen=True)
class Wallet:
    """It pays the invoices issued after the day on which it `opens`, and before the day on which it `closes`."""

    opens: date
    closes: date | None
    priority: int
    is_active: bool = True
    is_used: bool = False


def new_wallet(credit: Credit, opens: date) -> Wallet:
    """A month is invoiced on the first of the next, and the wallet lasts through that day. Expiring ones go first."""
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
                found += self.charge(invoice, owner)
        left_out = [each["coupon_name"] for each in items(self._api, "applied_coupons", status="active", **whose)]
        for wallet in items(self._api, "wallets", **whose):
            if _is_limited(wallet):
                left_out += [wallet.get("name") or wallet["lago_id"]] * (wallet["status"] == "active")
            elif owner := customers.get(wallet["external_customer_id"]):
                found += self.credit(wallet, owner)
        return Listing(found, say("lago.not_counted", names=listed(dict.fromkeys(left_out))) if left_out else None)

    def charge(self, invoice: Json, customer: Json) -> Iterator[Stored[OneOffCharge]]:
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

    def credit(self, wallet: Json, customer: Json) -> Iterator[Stored[Credit]]:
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


def add_on_code(currency: str) -> str:
    """A one-off invoice must name an add-on. One serves them all, with the name and the amount overridden."""
    return f"aira_chat_charge_{currency.lower()}"


def add_on_payload(currency: str) -> Payload:
    add_on = {"name": "Aira Chat", "code": add_on_code(currency), "amount_cents": 1, "amount_currency": currency}
    return Payload.model_validate({"method": "POST", "path": "/add_ons", "body": {"add_on": add_on}})


def charge_payload(charge: OneOffCharge, customer_id: str) -> Payload:
    fee: Json = {
        "add_on_code": add_on_code(charge.currency),
        "invoice_display_name": charge.description,
        "description": f"Ref. {charge.key} ({charge.month})",
        "units": "1",
        "unit_amount_cents": int(charge.amount * subunits(charge.currency)),
    }
    body: Json = {"invoice": {"external_customer_id": customer_id, "currency": charge.currency, "fees": [fee]}}
    return Payload(method="POST", path="/invoices", body=body)


def credit_payload(write: Write, credit: Credit, customer_id: str, zone: tzinfo) -> Payload:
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
