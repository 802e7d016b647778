"""The parts that every form filled in by a model shares. Docstrings and descriptions here are shown to the model."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from aira_chat.schemas.fields import Schema

Digits = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,15}(\.[0-9]{1,12})?$")]
Operation = Literal["plus", "minus", "times", "divided_by", "percent_more", "percent_off"]


class Form(Schema):
    model_config = ConfigDict(coerce_numbers_to_str=True, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_left_out(cls, data: Any) -> Any:
        """Models write null or "" for a field that does not apply; that is not worth a repair."""
        if not isinstance(data, dict):
            return data
        required = {name for name, field in cls.model_fields.items() if field.is_required()}
        return {name: value for name, value in data.items() if name in required or value not in (None, "")}


class Step(Form):
    operation: Operation
    quote: str
    value: Digits


class Stated(Form):
    quote: str
    value: Digits
    then: list[Step] = []


class Leftover(Form):
    quote: str
    label: Literal["superseded", "example", "restated", "not_charged", "not_a_price", "no_invoice_effect"] = Field(
        description="superseded: an old, refused or corrected value. example: an illustration. restated: says again "
        "what the plan holds. not_charged: says that a fee, minimum or rule does not apply. not_a_price: a forecast, "
        "a size, a code. no_invoice_effect: a term, notice, due date, late fine or adjustment index."
    )


class Doubt(Form):
    kind: Literal["missing", "conflict", "unclear", "not_in_plan"] = Field(
        description="missing: the source calls for a value and does not give it. conflict: two values for one thing, "
        "with no sign of which holds. unclear: two fair readings. not_in_plan: a one-off or conditional term that "
        "changes some invoice, such as an item sold only on request; keep it out of the plan, and quote it alone."
    )
    about: Literal["fixed_fee", "setup_fee", "charges", "limits", "discounts", "interval", "currency"]
    quotes: list[str] = Field(min_length=1)


class Verdict(Form):
    reasoning: str = Field(description="two or three sentences")
    quote: str | None = None
    right: Literal["1", "2", "neither"]
