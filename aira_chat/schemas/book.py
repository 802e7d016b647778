"""Work on many deals at once: which are chosen, what is asked about them, and how a list's columns are read."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from dateutil.relativedelta import relativedelta
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from aira_chat.messages import say
from aira_chat.schemas.fields import Amount, Day, Name, Schema

Status = Literal["future", "active", "paused", "ended"]
Topic = Literal["deals", "mrr", "discounts", "no_deal", "coming_up", "invoices"]


def _bounds(written: object) -> object:
    """From "2030-03", or from two days or months such as "2030-01..2030-06-15"."""
    if not isinstance(written, str):
        return written
    first, last = (written.partition("..")[0], written.rpartition("..")[2])
    closes = date.fromisoformat(f"{last}-01") + relativedelta(day=31) if len(last) == 7 else last
    return f"{first}-01" if len(first) == 7 else first, closes


def _in_order(span: tuple[date, date]) -> tuple[date, date]:
    if span[1] < span[0]:
        raise ValueError(say("operations.ends_before_start"))
    return span


Period = Annotated[tuple[Day, Day], BeforeValidator(_bounds), AfterValidator(_in_order)]


class Selection(Schema):
    """The deals that meet every condition given, as they stand `on` a day. `index` may also be "any" or "none"."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    on: Day | None = None
    plans: list[Name] = []
    status: list[Status] = []
    index: Name | None = None
    anniversary: Period | None = None
    starts: Period | None = None
    ends: Period | None = None
    renews: Period | None = None
    discount: bool | None = None
    negotiated: bool | None = None
    names: list[Name] = []
    exceptions: list[Name] = Field([], alias="except")

    @property
    def periods(self) -> dict[str, tuple[date, date]]:
        return {name: span for name in ("anniversary", "starts", "ends", "renews") if (span := getattr(self, name))}


class Query(Schema):
    """A question about the book. `period` is for what is coming up and for invoices, which also take a `usage`."""

    topic: Topic
    where: Selection = Field(default_factory=Selection)
    period: Period | None = None
    usage: dict[str, Amount] = {}


class DealChange(Schema):
    """A deal that a proposal touches, with its MRR before and after `on` the first day of the change."""

    row: int = 0
    tax_id: str
    deal: str
    plan: str
    currency: str
    on: date
    mrr_before: Decimal
    mrr_after: Decimal


class HowToRead(Schema):
    """What the operator says of a list, beyond what its headings tell.

    `columns` gives a heading's field, or null for none. `every_row` gives a field's value wherever a row has none.
    `legend` gives what a cell's words stand for. `only` unticks the rows that have other values under a heading.
    """

    columns: dict[str, str | None] = {}
    every_row: dict[str, str] = {}
    legend: dict[str, str] = {}
    only: dict[str, list[str]] = {}
    customers_only: bool = False


class Column(Schema):
    """`sample` is its first filled cell."""

    heading: str
    field: str | None
    sample: str


class ColumnMapping(Schema):
    """How one table of a list was read. `rows` are the first and the last of the proposal's rows that it gave.

    `notes` are its titles, totals and footnotes, which were not read as rows.
    """

    place: str
    rows: tuple[int, int]
    columns: list[Column]
    every_row: dict[str, str] = {}
    legend: dict[str, str] = {}
    notes: list[str] = []


class AsListed(Schema):
    """Marks a deal that a list states, so that only its differences from the platform are proposed.

    `stated` are the fields that the list has a column for: a blank cell there says "none". A deal is `alone` when its
    customer has no other row. Changes hold from the deal's first day, unless `changes_from` is given.
    """

    stated: list[str]
    alone: bool = True
    changes_from: date | None = None
