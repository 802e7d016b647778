"""The coupons that we make, each for one month's discount, as courtesy credits and back."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from aira_chat.api_client.http import segment
from aira_chat.api_client.lago.plans import subunits
from aira_chat.api_client.platform import Json
from aira_chat.messages import month as month_name
from aira_chat.messages import say
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Credit

KEY = re.compile(r"coupon_.+_(\d{4}-\d\d)")
APPLIED = "/applied_coupons/"  # A record's id has its customer before this, since Lago shows no single one.


def is_coupon(credit: Credit) -> bool:
    return bool(KEY.fullmatch(credit.key))


def credit_of(tax_id: str, key: str, amount: Decimal, currency: str) -> Credit:
    start = date.fromisoformat(f"{key[-7:]}-01")
    return Credit(
        kind="credit", tax_id=tax_id, key=key, amount=amount, price=Decimal(0), currency=currency, start_date=start
    )


def coupon_code(credit: Credit) -> str:
    return f"{credit.tax_id}_{credit.key}"


def as_credit(applied: Json, tax_id: str) -> Iterator[Credit]:
    """Nothing, for a coupon that is not one of ours."""
    key = applied["coupon_code"].removeprefix(f"{tax_id}_")
    if KEY.fullmatch(key):
        currency = applied["amount_currency"]
        yield credit_of(tax_id, key, Decimal(applied["amount_cents"]) / subunits(currency), currency)


def coupon_payloads(write: Write, credit: Credit, customer_id: str) -> list[Payload]:
    """The coupon, and then its application, which has the amount again in case the coupon is there with another."""
    if write.action == "void":
        path = f"/customers/{segment(customer_id)}{APPLIED}{segment((write.record_id or '').rpartition(APPLIED)[2])}"
        return [Payload(method="DELETE", path=path, body=None)]
    amount: Json = {"amount_cents": int(credit.amount * subunits(credit.currency)), "amount_currency": credit.currency}
    coupon = {
        "name": say("lago.coupon_name", month=month_name(credit.start_date.isoformat()[:7])),
        "code": coupon_code(credit),
    }
    coupon |= {"coupon_type": "fixed_amount", "frequency": "once", "expiration": "no_expiration"}
    applied = {"external_customer_id": customer_id, "coupon_code": coupon_code(credit)}
    return [
        Payload(method="POST", path="/coupons", body={"coupon": amount | coupon}),
        Payload(method="POST", path="/applied_coupons", body={"applied_coupon": amount | applied}),
    ]
