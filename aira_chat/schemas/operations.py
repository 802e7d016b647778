"""The typed things that an operator can ask for. Every front end produces these, and nothing else reaches a platform.

A class's docstring and its fields are what the agent is told, and what its form is made from.
"""

from datetime import date
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import ConfigDict, Field, JsonValue, model_serializer, model_validator
from pydantic_core import to_jsonable_python

from aira_chat.messages import say
from aira_chat.schemas.fields import (
    Amount,
    Currency,
    Day,
    DayOfMonth,
    Days,
    FieldError,
    Mode,
    Month,
    Name,
    PositiveAmount,
    Schema,
    SignedAmount,
)
from aira_chat.schemas.records import Charge, Customer, Limit, Plan, Tier

Scope = Literal["all", "fee", "usage"]


class MetricPrices(Schema):
    unit_price: Amount | None = None
    included: Amount | None = None
    tiers: Annotated[list[Tier], Field(min_length=1)] | None = None
    mode: Mode | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.tiers and self.unit_price is not None:
            raise FieldError("unit_price", say("operations.one_of", one="unit_price", other="tiers"))
        if self.tiers:
            Charge(metric="-", tiers=self.tiers)
        return self


class Prices(Schema):
    """Only what differs from the plan. A null metric drops its charge, and `new_charges` are for metrics it lacks."""

    fixed_fee: Amount | None = None
    setup_fee: Amount | None = None
    metrics: dict[Name, MetricPrices | None] = {}
    new_charges: list[Charge] = []
    limits: list[Limit] | None = None


class Terms(Schema):
    """A field that is given as null is cleared, so only the fields given are saved."""

    start_date: Day | None = None
    end_date: Day | None = None
    renews_on: Day | None = None
    lock_in_until: Day | None = None
    due_day: DayOfMonth | None = None
    due_days: Days | None = None
    adjustment_index: Name | None = None
    billed_to: Name | None = None
    in_advance: bool = False
    purchase_order: Name | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields if name in self.model_fields_set}

    @model_serializer
    def _only_given(self) -> Any:
        return to_jsonable_python(self.given)


DATES_OF_A_DEAL = frozenset({"start_date", "end_date", "renews_on", "lock_in_until"})


class BaseOperation(Schema):
    """In a proposal, `id` is filled in and `customer` is a tax id."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    op: str
    id: Annotated[Name, Field(max_length=100)] | None = None
    customer: Name | None = None

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


class OnCustomer(BaseOperation):
    customer: Name


class OnDeal(OnCustomer):
    """`deal` is needed only when the customer has several."""

    deal: Name | None = None


class Dated(OnDeal):
    start: Day = Field(alias="from")


class Spanning(Dated):
    """With no `until`, it lasts as long as the deal."""

    until: Day | None = None

    @model_validator(mode="after")
    def _check_span(self) -> Self:
        _in_order(self.start, self.until, "until")
        return self


def _in_order(first: date | None, last: date | None, field: str) -> None:
    if first and last and last < first:
        raise FieldError(field, say("operations.ends_before_start"))


def _one_due_date(terms: "Terms | StartDeal") -> None:
    if terms.due_day is not None and terms.due_days is not None:
        raise FieldError("due_days", say("operations.one_of", one="due_day", other="due_days"))


class RegisterCustomer(BaseOperation):
    """A new customer: a company, a person with a CPF, or either abroad."""

    op: Literal["register_customer"]
    record: Customer


class UpdateCustomer(OnCustomer):
    """New values by path, such as {"address.number": "250", "emails": [...]}."""

    op: Literal["update_customer"]
    values: dict[str, JsonValue] = Field(alias="set", min_length=1)


class CreatePlan(BaseOperation):
    """A new plan in the catalogue."""

    op: Literal["create_plan"]
    record: Plan


class StartDeal(OnCustomer):
    """Puts a customer on a plan. `billed_to` is another customer, who gets the invoices."""

    op: Literal["start_deal"]
    plan: Name
    start_date: Day
    prices: Prices | None = None
    end_date: Day | None = None
    renews_on: Day | None = None
    due_day: DayOfMonth | None = None
    due_days: Days | None = None
    adjustment_index: Name | None = None
    billed_to: Name | None = None
    in_advance: bool = False
    purchase_order: Name | None = None
    lock_in_until: Day | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in ("end_date", "renews_on", "lock_in_until"):
            _in_order(self.start_date, getattr(self, name), name)
        _one_due_date(self)
        return self


class ChangePlan(Spanning):
    """Moves a deal to another plan, at that plan's own prices."""

    op: Literal["change_plan"]
    plan: Name


class ChangePrices(Spanning):
    """Negotiated prices. A ramp is one of these for each step."""

    op: Literal["change_prices"]
    prices: Prices

    @model_validator(mode="after")
    def _check_prices(self) -> Self:
        if self.prices == Prices():
            raise FieldError("prices", say("operations.empty"))
        return self


class GiveDiscount(Spanning):
    """Either `percent`, or an `amount` off each period's fixed fee. A grace period is 100 percent."""

    op: Literal["give_discount"]
    percent: Annotated[PositiveAmount, Field(le=100)] | None = None
    amount: PositiveAmount | None = None
    on: Scope = "all"

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if (self.percent is None) == (self.amount is None):
            raise FieldError(
                "percent", say("operations.one_of", one="percent", other="amount"), missing=not self.amount
            )
        if self.amount and self.on == "usage":
            raise FieldError("on", say("operations.amount_is_off_the_fee"))
        return self


class AdjustPrices(Dated):
    """A reajuste, by a signed `percent`, or by an `index`, whose twelve months `through` a month code looks up."""

    op: Literal["adjust_prices"]
    percent: Annotated[SignedAmount, Field(gt=-100, le=10_000)] | None = None
    index: Name | None = None
    through: Month | None = None
    on: Scope = "all"
    rates: dict[str, bool] = {}  # by metric, whether its prices are percentages of money, which are not adjusted

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.percent is None and not self.index:
            raise FieldError("percent", say("operations.one_of", one="percent", other="index"), missing=True)
        return self


class ChangeTerms(OnDeal):
    """`set` takes start_deal's terms; null clears one. Its dates need no `from`."""

    op: Literal["change_terms"]
    values: Terms = Field(alias="set")
    start: Day | None = Field(None, alias="from")

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = self.values.given
        if not given or given.get("start_date", True) is None:
            raise FieldError("set", say("operations.empty"))
        if not self.start and given.keys() - DATES_OF_A_DEAL:
            raise FieldError("from", say("operations.required"), missing=True)
        _one_due_date(self.values)
        return self


class Pause(Spanning):
    """Nothing is billed on these days."""

    op: Literal["pause"]
    until: Day


class EndDeal(OnDeal):
    """`last_day` is the last one billed. A day before the start voids the deal."""

    op: Literal["end_deal"]
    last_day: Day


class AddCharge(OnDeal):
    """A one-off charge. `amount` is the total, split over `instalments` months."""

    op: Literal["add_charge"]
    description: Name
    amount: PositiveAmount
    month: Month
    instalments: int = Field(1, ge=1, le=120)
    currency: Currency | None = None


class GrantCredit(Dated):
    """Credit that pays later invoices. `price` is what is paid for it: by default its amount, 0 for a courtesy."""

    op: Literal["grant_credit"]
    amount: PositiveAmount
    expires: Day | None = None
    price: Amount | None = None
    currency: Currency | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        _in_order(self.start, self.expires, "expires")
        return self


class CommitSpend(Spanning):
    """A least total over these months. The shortfall is billed in the last."""

    op: Literal["commit_spend"]
    amount: PositiveAmount
    until: Day


class Cancel(Dated):
    """Stops an approved `operation` (its id) from a day on."""

    op: Literal["cancel"]
    operation: Name


class Undo(BaseOperation):
    """Takes back a whole approved `proposal` (its id)."""

    op: Literal["undo"]
    proposal: Name


AnyOperation = (
    RegisterCustomer | UpdateCustomer | CreatePlan | StartDeal | ChangePlan | ChangePrices | GiveDiscount | AdjustPrices
    | ChangeTerms | Pause | EndDeal | AddCharge | GrantCredit | CommitSpend | Cancel | Undo
)  # fmt: skip
Operation = Annotated[AnyOperation, Field(discriminator="op")]
OPERATIONS: dict[str, type[AnyOperation]] = {
    get_args(model.model_fields["op"].annotation)[0]: model for model in get_args(AnyOperation)
}
