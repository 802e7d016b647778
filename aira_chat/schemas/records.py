"""What a billing platform holds: customers, plans, contracts, and what is billed beside a contract."""

from datetime import date
from decimal import Decimal
from itertools import combinations, pairwise
from typing import Literal, Self

from pydantic import Field, model_validator

from aira_chat.language.words import slug
from aira_chat.messages import say
from aira_chat.schemas.fields import (
    Aggregation,
    Amount,
    Country,
    Currency,
    DayOfMonth,
    Days,
    Email,
    FieldError,
    Interval,
    Mode,
    Month,
    Name,
    PositiveAmount,
    Schema,
    State,
    TaxId,
    ZipCode,
    tax_id_in,
)


class Address(Schema):
    """Abroad, the state and the postal code are free text and optional."""

    country: Country = "BR"
    zip_code: ZipCode | None = None
    street: Name
    number: Name
    complement: Name | None = None
    neighborhood: Name | None = None
    city: Name
    state: State | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in ("zip_code", "state") if self.country == "BR" else ():
            if not getattr(self, name):
                raise FieldError(name, say("operations.required"), missing=True)
        return self


class Customer(Schema):
    tax_id: TaxId
    legal_name: Name
    trade_name: Name | None = None
    emails: list[Email] = Field(min_length=1)
    address: Address

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            tax_id_in(self.address.country, self.tax_id)
        except ValueError as error:
            raise FieldError("tax_id", str(error)) from None
        return self


class Tier(Schema):
    up_to: Amount | None = None
    unit_price: Amount = Decimal(0)
    flat_fee: Amount = Decimal(0)
    package_size: PositiveAmount | None = None


class Charge(Schema):
    metric: Name
    meter: str = ""
    aggregation: Aggregation = "sum"
    step: PositiveAmount = Decimal(1)
    included: Amount = Decimal(0)
    mode: Mode = "graduated"
    tiers: list[Tier] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.meter = self.meter or slug(self.metric) or "usage"
        bounds = [tier.up_to for tier in self.tiers if tier.up_to is not None]
        closed_then_open = self.tiers[-1].up_to is None and len(bounds) == len(self.tiers) - 1
        if not closed_then_open or any(low >= high for low, high in pairwise(bounds)):
            raise ValueError(say("common.tiers_order"))
        return self


class Limit(Schema):
    covers: list[Name]
    with_fixed_fee: bool = False
    minimum: Amount | None = None
    maximum: Amount | None = None

    @property
    def scope(self) -> frozenset[str | None]:
        """The metrics covered, with None standing for the fixed fee."""
        return frozenset([*self.covers, *[None] * self.with_fixed_fee])


class Plan(Schema):
    """A plan made for deals, with their negotiated prices, is `based_on` one of the catalogue."""

    name: Name
    currency: Currency = "BRL"
    interval: Interval = "month"
    fixed_fee: Amount = Decimal(0)
    setup_fee: Amount = Decimal(0)
    charges: list[Charge] = []
    limits: list[Limit] = []
    based_on: Name | None = None

    @property
    def catalogue_name(self) -> str:
        return self.based_on or self.name

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(charge.metric for charge in self.charges))

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        for limit in self.limits:
            if not limit.scope or not set(limit.covers) <= set(self.metrics):
                raise ValueError(say("common.limit_covers"))
            if limit.maximum is not None and (limit.minimum or 0) > limit.maximum:
                raise ValueError(say("common.limit_order"))
        for one, other in combinations((limit.scope for limit in self.limits), 2):
            if one & other and not (one <= other or other <= one):
                raise ValueError(say("common.limits_overlap"))
        return self


class Contract(Schema):
    """One phase of a `deal`. A `paused` one is on a plan that bills nothing."""

    tax_id: TaxId
    plan: Name
    start_date: date
    end_date: date | None = None
    due_day: DayOfMonth | None = None
    due_days: Days | None = None
    renews_on: date | None = None
    adjustment_index: Name | None = None
    replaces: str | None = None
    deal: str | None = None
    paused: bool = False
    billed_to: TaxId | None = None
    in_advance: bool = False
    purchase_order: Name | None = None
    lock_in_until: date | None = None

    @model_validator(mode="after")
    def _check_dates(self) -> Self:
        if self.end_date and self.end_date < self.start_date:
            raise ValueError(say("common.contract_dates"))
        return self

    def in_force(self, on: date) -> bool:
        return self.start_date <= on <= (self.end_date or date.max)


class Meter(Schema):
    code: Name
    name: Name
    aggregation: Aggregation = "sum"


class BaseExtra(Schema):
    """`key` tells it from the customer's others. Ours start with the id of the operation that made them."""

    tax_id: TaxId
    key: Name
    amount: Amount
    currency: Currency = "BRL"


class OneOffCharge(BaseExtra):
    """A whole charge, or one instalment of it."""

    kind: Literal["charge"]
    description: Name
    month: Month


class Credit(BaseExtra):
    """It pays recurring totals from the month of `start_date` to that of `expires`. `price` is billed for it."""

    kind: Literal["credit"]
    price: Amount
    start_date: date
    expires: date | None = None


class Commitment(BaseExtra):
    kind: Literal["commitment"]
    deal: str
    start_date: date
    end_date: date


Extra = OneOffCharge | Credit | Commitment
Record = Customer | Plan | Contract | Extra
