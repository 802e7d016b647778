"""Our customers and contracts as Lago's customers and subscriptions, and back."""

import hashlib
import re
from datetime import date

from aira_chat.api_client.common import customer_draft, first_cnpj
from aira_chat.api_client.platform import Json, Stored
from aira_chat.language.words import slug
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.records import Contract, Customer

# Lago has two address lines where we have four fields. The label keeps them apart on the way back.
_NEIGHBORHOOD = "Bairro: "


def plan_code(name: str) -> str:
    """ "Pro+" and "Pro" would share a slug, so a name with other signs gets a digest too."""
    key = plan_key(name)
    if re.fullmatch(r"[a-z0-9 ]+", key):
        return slug(key)
    return f"{slug(key) or 'plan'}_{hashlib.sha256(key.encode()).hexdigest()[:6]}"


def tax_id_of(customer: Json) -> str | None:
    return first_cnpj(customer.get("tax_identification_number"), customer["external_id"])


def customer_fields(customer: Customer) -> Json:
    address = customer.address
    second_line = [address.complement, address.neighborhood and _NEIGHBORHOOD + address.neighborhood]
    return {
        "name": (customer.trade_name or customer.legal_name)[:255],
        "legal_name": customer.legal_name,
        "tax_identification_number": customer.tax_id,
        "email": customer.emails[0],
        "address_line1": f"{address.street}, {address.number}",
        "address_line2": ", ".join(filter(None, second_line)) or None,
        "city": address.city,
        "state": address.state,
        "zipcode": address.zip_code,
        "country": "BR",
    }


def stored_customer(theirs: Json) -> Stored[CustomerDraft]:
    first_line = theirs.get("address_line1") or ""
    street, number = first_line.rsplit(", ", 1) if ", " in first_line else (first_line, None)
    complement, _, neighborhood = (theirs.get("address_line2") or "").partition(_NEIGHBORHOOD)
    legal_name = theirs.get("legal_name") or theirs.get("name")
    values = {
        "tax_id": tax_id_of(theirs),
        "legal_name": legal_name,
        "trade_name": theirs.get("name") if theirs.get("name") != legal_name else None,
        "emails": (theirs.get("email") or "").replace(",", " ").split(),
        "street": street,
        "number": number,
        "complement": complement.removesuffix(", "),
        "neighborhood": neighborhood,
        "city": theirs.get("city"),
        "state": theirs.get("state"),
        "zip_code": theirs.get("zipcode"),
    }
    return Stored(theirs["external_id"], customer_draft(values))


def subscription_id(contract: Contract) -> str:
    """The same contract always gets the same id, so Lago itself refuses to make it twice."""
    return f"{contract.tax_id}-{plan_code(contract.plan)}-{contract.start_date:%Y%m%d}"


def subscription_dates(contract: Contract) -> Json:
    """Instants that fall on the same day in UTC and in Brasília, whichever the organization uses."""
    return {
        "subscription_at": f"{contract.start_date}T03:00:00Z",
        "ending_at": f"{contract.end_date}T23:59:59Z" if contract.end_date else None,
    }


def stored_contract(theirs: Json, tax_id: str, plan: str) -> Stored[Contract]:
    start = date.fromisoformat(theirs["subscription_at"][:10])
    ended = theirs.get("terminated_at") or theirs.get("ending_at")
    end = max(start, date.fromisoformat(ended[:10])) if ended else None
    return Stored(theirs["external_id"], Contract(tax_id=tax_id, plan=plan, start_date=start, end_date=end))
