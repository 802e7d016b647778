"""Our customers as Lago's, and back."""

import re
import threading
import time
from datetime import UTC, date, datetime, tzinfo
from zoneinfo import ZoneInfo

from aira_chat.api_client.common import customer_draft, first_cnpj
from aira_chat.api_client.http import Api
from aira_chat.api_client.lago.pages import pages
from aira_chat.api_client.platform import Json, Stored
from aira_chat.language.brazil import bare_cnpj, is_cpf
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Customer

DIRECTORY_SECONDS = 300
# Lago has two address lines where we have four fields. The label keeps them apart on the way back.
_NEIGHBORHOOD = "Bairro: "


def tax_id_of(customer: Json) -> str | None:
    """A bare number of eleven digits is taken for a CPF only in the field meant for it."""
    given = customer.get("tax_identification_number") or ""
    if _country(customer) != "BR" and 2 <= len(bare_cnpj(given)) <= 40:
        return bare_cnpj(given)
    if re.fullmatch(r"[\d\s.-]+", given) and is_cpf(given):
        return bare_cnpj(given)
    return first_cnpj(given, customer["external_id"])


def _country(customer: Json) -> str:
    return customer.get("country") or "BR"


def zone_of(customer: Json) -> tzinfo:
    """Lago counts a customer's days in this time zone, which the free edition keeps at UTC."""
    name = customer.get("applicable_timezone") or "UTC"
    return UTC if name == "UTC" else ZoneInfo(name)


def day_of(instant: str, zone: tzinfo) -> date:
    return datetime.fromisoformat(instant).astimezone(zone).date()


def midnight(day: date, zone: tzinfo) -> str:
    """The instant at which that day begins."""
    return f"{datetime(day.year, day.month, day.day, tzinfo=zone).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def customer_payload(write: Write, customer: Customer) -> Payload:
    """This POST overwrites each field that it holds, so an update holds only those that change."""
    before = customer_fields(write.before) if isinstance(write.before, Customer) else {}
    fields = {name: value for name, value in customer_fields(customer).items() if before.get(name) != value}
    body: Json = {"customer": {"external_id": write.record_id or customer.tax_id, **fields}}
    return Payload(method="POST", path="/customers", body=body)


def customer_fields(customer: Customer) -> Json:
    address = customer.address
    second_line = [address.complement, address.neighborhood and _NEIGHBORHOOD + address.neighborhood]
    return {
        "name": (customer.trade_name or customer.legal_name)[:255],
        "legal_name": customer.legal_name,
        "tax_identification_number": customer.tax_id,
        "email": ",".join(customer.emails),
        "address_line1": f"{address.street}, {address.number}",
        "address_line2": ", ".join(filter(None, second_line)) or None,
        "city": address.city,
        "state": address.state,
        "zipcode": address.zip_code,
        "country": address.country,
        "customer_type": "individual" if address.country == "BR" and is_cpf(customer.tax_id) else None,
    }


def stored_customer(theirs: Json) -> Stored[CustomerDraft]:
    first_line = theirs.get("address_line1") or ""
    street, number = first_line.rsplit(", ", 1) if ", " in first_line else (first_line, None)
    complement, _, neighborhood = (theirs.get("address_line2") or "").partition(_NEIGHBORHOOD)
    legal_name = theirs.get("legal_name") or theirs.get("name")
    values = {
        "country": _country(theirs),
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
    return Stored(theirs["external_id"], customer_draft(values), facts=theirs)


class Directory:
    """Lago cannot search by tax id, so every customer's is kept here, and brought up to date before each use.

    That costs a page or two while Lago lists the newest first. A tax id added to an old customer shows after a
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
        for page in pages(self._api, "customers"):
            new = [each for each in page["customers"] if each["external_id"] not in self._seen]
            self._seen.update(each["external_id"] for each in new)
            self._external_ids.update((tax_id_of(each), each["external_id"]) for each in new)
            if len(new) < len(page["customers"]) and len(self._seen) >= page["meta"]["total_count"]:
                return
