"""What a billing platform holds: customers, plans and contracts."""

from datetime import date
from decimal import Decimal
from itertools import combinations, pairwise
from typing import Self

from pydantic import Field, model_validator

from aira_chat.language.words import slug
from aira_chat.messages import say
from aira_chat.schemas.fields import (
    Aggregation,
    Amount,
    Cnpj,
    Currency,
    DayOfMonth,
    Days,
    Email,
    Interval,
    Mode,
    Name,
    PositiveAmount,
    Schema,
    State,
    ZipCode,
)


class Address(Schema):
    zip_code: ZipCode
    street: Name
    number: Name
    complement: Name | None = None
    neighborhood: Name | None = None
    city: Name
    state: State


class Customer(Schema):
    tax_id: Cnpj
    legal_name: Name
    trade_name: Name | None = None
    emails: list[Email] = Field(min_length=1)
    address: Address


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
    name: Name
    currency: Currency = "BRL"
    interval: Interval = "month"
    fixed_fee: Amount = Decimal(0)
    setup_fee: Amount = Decimal(0)
    charges: list[Charge] = []
    limits: list[Limit] = []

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
    tax_id: Cnpj
    plan: Name
    start_date: date
    end_date: date | None = None
    due_day: DayOfMonth | None = None
    due_days: Days | None = None
    renews_on: date | None = None
    adjustment_index: Name | None = None
    replaces: str | None = None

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


Record = Customer | Plan | Contract
