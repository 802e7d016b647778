"""The platform's records as rows of a CSV, with a column for each field."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from aira_chat.api_client.platform import Held, Stored
from aira_chat.deals.report import DealReport
from aira_chat.language.brazil import format_tax_id
from aira_chat.messages import language, say, sentences
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.fields import plain
from aira_chat.schemas.records import Contract, Plan
from aira_chat.ui.review.edits import customer_texts
from aira_chat.ui.text import capital

Row = dict[str, Any]


def record_rows(records: Sequence[Stored[Held]], names: Mapping[str | None, str | None]) -> list[list[str]]:
    """A plan takes a row for each tier and for each limit. `names` are the customers', by tax id."""
    return _table([{"id": stored.id} | row for stored in records for row in _rows(stored.record, names)])


def deal_rows(deals: Sequence[DealReport]) -> list[list[str]]:
    def row(deal: DealReport) -> Row:
        shown = {"tax_id": format_tax_id(deal.tax_id), "billed_to": format_tax_id(deal.billed_to or "")}
        return deal.model_dump(exclude={"operations"}) | shown | {"status": say(f"invoices.{deal.status}")}

    return _table([row(deal) for deal in deals])


def _table(rows: list[Row]) -> list[list[str]]:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return [[_title(name) for name in columns], *([_cell(row.get(name)) for name in columns] for row in rows)]


def _title(name: str) -> str:
    return sentences(f"ui.column_{name}").get(language()) or capital(field_label(name))


def _rows(record: Held, names: Mapping[str | None, str | None]) -> Iterator[Row]:
    if isinstance(record, CustomerDraft):
        yield customer_texts(record) | {"country": record.country}
    elif isinstance(record, Plan):
        own = record.model_dump(exclude={"charges", "limits"})
        parts = [
            charge.model_dump(exclude={"tiers"})
            | tier.model_dump()
            | {"up_to": None if tier.up_to is None else tier.up_to + charge.included}  # in total usage, as on screen
            for charge in record.charges
            for tier in charge.tiers
        ]
        yield from (own | part for part in [*parts, *(limit.model_dump() for limit in record.limits)] or [{}])
    elif isinstance(record, Contract):
        tax_ids = {"tax_id": format_tax_id(record.tax_id), "billed_to": format_tax_id(record.billed_to or "")}
        yield {"legal_name": names.get(record.tax_id)} | record.model_dump() | tax_ids


def _cell(value: object) -> str:
    """Numbers and dates as a spreadsheet in the page's language reads them."""
    if isinstance(value, Decimal):
        return plain(value).replace(".", "," if language() == "pt" else ".")
    if isinstance(value, bool):
        return say("describe.yes") if value else ""
    if isinstance(value, list):
        return ", ".join(value)
    return value.isoformat() if isinstance(value, date) else "" if value is None else str(value)
