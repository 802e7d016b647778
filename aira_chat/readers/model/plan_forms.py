"""The forms in which a model reports a price rule. Docstrings and descriptions here are shown to the model."""

from typing import Literal

from pydantic import Field

from aira_chat.readers.model.forms import Digits, Doubt, Form, Leftover, Stated, Step
from aira_chat.schemas.fields import Aggregation, Interval, Mode


class QuotedTier(Form):
    from_: Stated | None = Field(None, alias="from")
    above: Stated | None = None
    up_to: Stated | None = None
    below: Stated | None = None
    size: Stated | None = None
    unit_price: Stated | None = None
    per: Stated | None = Field(None, description="not for a percentage")
    package_size: Stated | None = None
    flat_fee: Stated | None = None


class Metric(Form):
    metric: str = Field(description='for a percentage, name the money that it is of, as in "valor das vendas"')
    unit: Literal["count", "measure", "money"]
    aggregation: Aggregation = Field(
        "sum",
        description="sum for events; for a standing quantity such as seats, last unless the source says otherwise",
    )
    counting_quote: str | None = Field(None, description="the words that say how a standing quantity is counted")
    bounds_skip_included: bool = False


class QuotedMode(Form):
    quote: str
    value: Mode


class QuotedCharge(Metric):
    included: Stated | None = None
    minimum_units: Stated | None = None
    mode: QuotedMode | None = None
    tiers: list[QuotedTier]


class Scope(Form):
    covers: list[str] = Field(description="metric names")
    with_fixed_fee: bool


class QuotedLimit(Scope):
    minimum: Stated | None = None
    maximum: Stated | None = None


class QuotedDiscount(Scope):
    percent: Stated
    scales_limits: bool = Field(False, description="true only if it also lowers the minimum or maximum")


class QuotedPhase(Form):
    months: Stated
    percent_off: Stated = Field(description="100 for a grace period")
    only_fixed_fee: bool = False


class Quantity(Form):
    metric: str
    quantity: Stated


class Example(Form):
    """One period's whole invoice under this plan, for a stated quantity of each metric used."""

    usage: list[Quantity]
    total: Stated


class QuotedInterval(Form):
    quote: str
    value: Interval


class PlanHeading(Form):
    name: str | None = Field(None, description="only if the source names the plan")
    currency: str | None = Field(None, description="ISO 4217")
    interval: QuotedInterval | None = Field(None, description="the period that fees and quantities are for")
    phases: list[QuotedPhase] = []
    examples: list[Example] = []


class QuotedPlan(PlanHeading):
    fixed_fees: list[Stated] = []
    setup_fees: list[Stated] = []
    charges: list[QuotedCharge] = []
    limits: list[QuotedLimit] = []
    discounts: list[QuotedDiscount] = []


class Refusal(Form):
    quote: str
    kind: Literal["greater_of", "carries_over", "metrics_interact", "mixed_periods", "limit_on_each", "other"] = Field(
        description="greater_of: the greater or lesser of two metrics' charges. carries_over: a balance or count that "
        "passes from one period to another. metrics_interact: one metric's price or allowance depends on another "
        "metric. mixed_periods: recurring parts billed over different periods, or a minimum for a longer period "
        "than is billed. limit_on_each: a minimum or cap on each transaction."
    )


class Remarks(Form):
    leftovers: list[Leftover] = []
    doubts: list[Doubt] = []
    unsupported: Refusal | None = None


class PlansByCharge(Form):
    plans: list[QuotedPlan]
    remarks: Remarks = Field(default_factory=Remarks)


class Fact(Form):
    quote: str
    kind: Literal[
        "fixed_fee", "setup_fee", "included", "minimum_units",
        "from", "above", "up_to", "below", "size", "unit_price", "per", "package_size", "flat_fee",
        "graduated", "volume", "minimum", "maximum", "discount",
    ]  # fmt: skip
    value: Digits | None = Field(None, description="for every kind but graduated and volume")
    then: list[Step] = []
    metrics: list[str] = Field(
        [], description="the one metric that it is about; for a minimum, maximum or discount, all that it covers"
    )
    tier: int = 1
    charge: int = Field(1, description="2 for a second charge on the same metric")
    with_fixed_fee: bool = Field(False, description="whether a minimum, maximum or discount covers the fixed fee too")
    scales_limits: bool = Field(False, description="true only if a discount also lowers the minimum or maximum")


class ListedPlan(PlanHeading):
    metrics: list[Metric] = []
    facts: list[Fact]


class PlansByFact(Form):
    plans: list[ListedPlan]
    remarks: Remarks = Field(default_factory=Remarks)
