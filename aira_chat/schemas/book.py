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
