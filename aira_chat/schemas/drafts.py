"""Records with holes. Every reader returns one, and a hole is a question."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError

from aira_chat.errors import InvalidEdit
from aira_chat.messages import say
from aira_chat.schemas.edits import Changes, Edit, Question, overlaps
from aira_chat.schemas.evidence import Evidence, Finding, Origin
from aira_chat.schemas.fields import (
    Aggregation,
    Amount,
    Country,
    Currency,
    DayOfMonth,
    Days,
    Email,
    Interval,
    Mode,
    Name,
    OwnTaxId,
    PositiveAmount,
    Schema,
    State,
    ZipCode,
)
from aira_chat.schemas.records import Address, Customer, Limit, Plan

# "proved": equal to a formula at every usage. "agreed": two independent readings match. "judged": they
# differed, and the judge settled it. The others hold of a single reading.
Check = Literal["proved", "agreed", "judged", "grounded", "covered", "example"]
Percent = Annotated[Amount, Field(le=100)]
Months = Annotated[int, Field(ge=1, le=1200)]


class Draft(Schema):
    """`evidence` is keyed by a value's dotted path. `questions` are the reader's doubts, beyond plain holes."""

    evidence: dict[str, Evidence] = {}
    questions: list[Question] = []
    findings: list[Finding] = []
    checks: list[Check] = []

    @property
    def refusals(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def edited(self, edits: Iterable[Edit]) -> Self:
        """A copy with the edits made and the questions that they answer closed."""
        data = self.model_dump(mode="json")
        for edit in edits:
            try:
                edit.write_into(data)
            except (LookupError, ValueError, TypeError):
                raise _refused(edit.path, edit.value, say("common.no_such_field")) from None
            if edit.path and not edit.path.startswith(("questions.", "findings.")):  # neither is a value
                data["evidence"] = _marks_after(edit, data.get("evidence", {}))
                asked = data.get("questions", [])
                data["questions"] = [q for q in asked if not (q["path"] and overlaps(q["path"], edit.path))]
        try:
            return self.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            raise _refused(".".join(map(str, first["loc"])), first["input"], cause_of(error)) from None

    def changed(self, changes: Changes) -> Self:
        draft = self.edited(changes.edits)
        draft.questions += [question for question in changes.questions if question not in draft.questions]
        draft.findings += changes.findings
        return draft

    def filled_from(self, other: Self) -> Self:
        """A copy whose holes take the other's values. Its doubts come along, unless this draft settles them."""
        if self == type(self)():
            return other
        own = {name for name in type(self).model_fields if name not in Draft.model_fields and getattr(self, name)}
        theirs = {name: getattr(other, name) for name in type(self).model_fields if name not in own}
        merged = self.model_copy(update=theirs)
        merged.evidence = other.evidence | self.evidence
        merged.findings = self.findings + other.findings
        merged.checks = [check for check in self.checks if check in other.checks]
        merged.questions = [
            question
            for asker, answerer in ((self, other), (other, self))
            for question in asker.questions
            if not getattr(answerer, question.path or "", None)
        ]
        return merged


def _marks_after(edit: Edit, marks: dict[str, Any]) -> dict[str, Any]:
    """The edit's own mark replaces those inside it. Items that move up in a list take their marks along."""
    kept = {path: at for path, at in marks.items() if not f"{path}.".startswith(f"{edit.path}.")}
    holder, _, removed = edit.path.rpartition(".")
    if edit.value is not None or not removed.isdigit():
        return kept | {edit.path: edit.evidence.model_dump(mode="json")}
    item = re.compile(rf"^{re.escape(holder)}\.(\d+)")
    return {
        item.sub(lambda found: f"{holder}.{int(found[1]) - (int(found[1]) > int(removed))}", path): at
        for path, at in kept.items()
    } | {holder: edit.evidence.model_dump(mode="json")}


def cause_of(error: ValidationError) -> str:
    """Our validators speak the operator's language; pydantic's own do not."""
    first = error.errors()[0]
    return str(first["ctx"]["error"]) if first["type"] == "value_error" else say("common.bad_value")


def _refused(path: str, value: object, cause: str) -> InvalidEdit:
    return InvalidEdit(say("common.bad_edit", value=value, field=field_label(path), cause=cause))


def field_label(path: str) -> str:
    """The operator's word for the last named part of a path."""
    name = next((part for part in reversed(path.split(".")) if not part.isdigit()), path)
    try:
        return say(f"fields.{name}")
    except KeyError:
        return path


class CustomerDraft(Draft):
    """`tax_id` is set only when the reader is sure that this party is the customer."""

    country: Country = "BR"
    tax_id: OwnTaxId | None = None
    legal_name: Name | None = None
    trade_name: Name | None = None
    emails: list[Email] = []
    zip_code: ZipCode | None = None
    street: Name | None = None
    number: Name | None = None
    complement: Name | None = None
    neighborhood: Name | None = None
    city: Name | None = None
    state: State | None = None

    @property
    def missing(self) -> list[str]:
        required = ["tax_id", "legal_name", "emails", "street", "number", "city"]
        required += ["state", "zip_code"] if self.country == "BR" else []
        return [name for name in required if not getattr(self, name)]

    def as_json(self) -> dict[str, object]:
        """The shape of a `Customer`, with null in each hole."""
        own = self.model_dump(mode="json", include=set(Customer.model_fields))
        return own | {"address": self.model_dump(mode="json", include=set(Address.model_fields))}

    def record(self) -> Customer:
        return Customer.model_validate(self.as_json())

    @classmethod
    def of(cls, customer: Customer) -> Self:
        return cls.from_json(customer.model_dump())

    @classmethod
    def from_json(cls, customer: dict[str, Any]) -> Self:
        return cls(**{name: value for name, value in customer.items() if name != "address"}, **customer["address"])


class TierDraft(Schema):
    """`start` is the first unit as the source writes it, kept to find gaps and overlaps.

    `per` is the quantity that a pro-rata price is quoted for: 1000 for "per thousand", 100 for a percentage.
    A tier with neither `unit_price` nor `flat_fee` is a hole.
    """

    start: Amount | None = None
    up_to: Amount | None = None
    unit_price: Amount | None = None
    per: PositiveAmount = Decimal(1)
    flat_fee: Amount | None = None
    package_size: PositiveAmount | None = None


class ChargeDraft(Schema):
    """With `absolute` bounds, tiers count all usage; with `billable` ones, only the usage past `included`."""

    metric: Name
    meter: str = ""
    aggregation: Aggregation = "sum"
    step: PositiveAmount = Decimal(1)
    included: Amount = Decimal(0)
    minimum_units: Amount | None = None
    mode: Mode | None = None
    bounds: Literal["absolute", "billable"] = "absolute"
    tiers: list[TierDraft] = []


class Discount(Schema):
    """A permanent discount on the metrics in `covers`. It comes before limits, unless `scales_limits`."""

    percent: Percent
    covers: list[Name] = []
    with_fixed_fee: bool = False
    scales_limits: bool = False


class Phase(Schema):
    """An opening stretch at a lower price. A grace period is 100% off."""

    months: Months
    percent_off: Percent
    only_fixed_fee: bool = False


class SourcePoint(Schema):
    """A total that the source itself gives: a worked example, or a formula's value at some usage."""

    usage: dict[str, Amount]
    total: Amount
    evidence: Evidence | None = None


class PlanDraft(Draft):
    """A price rule in the source's own terms; `pricing.build` turns it into a plan.

    An edit under `hints` has the source read again, knowing for instance which cell is the total.
    `formula_plan` is the plan proved equal to a formula, kept so that an edit can be compared with it.
    """

    name: Name | None = None
    currency: Currency | None = None
    interval: Interval | None = None
    fixed_fee: Amount | None = None
    setup_fee: Amount | None = None
    charges: list[ChargeDraft] = []
    limits: list[Limit] = []
    discounts: list[Discount] = []
    phases: list[Phase] = []
    hints: dict[str, str] = {}
    formula_plan: Plan | None = None
    source_points: list[SourcePoint] = []

    @property
    def prices(self) -> dict[str, object]:
        """What the draft states that bears on an invoice."""
        billing = {"currency", "interval", "fixed_fee", "setup_fee", "charges", "limits", "discounts", "phases"}
        return self.model_dump(include=billing, exclude_defaults=True)

    @property
    def has_prices(self) -> bool:
        return bool(self.charges or self.limits or self.fixed_fee is not None)

    @classmethod
    def of(cls, plan: Plan, origin: Origin | None = None) -> Self:
        data = plan.model_dump(mode="json", exclude={"based_on"})
        data["charges"] = [charge | {"bounds": "billable"} for charge in data["charges"]]
        evidence = {name: Evidence(origin=origin) for name in data} if origin else {}
        return cls.model_validate(data | {"evidence": evidence})


class ContractDraft(Draft):
    """`end_date` and `term_months` are the stated term, even for a contract that renews by itself."""

    start_date: date | None = None
    end_date: date | None = None
    term_months: Months | None = None
    auto_renews: bool = False
    due_day: DayOfMonth | None = None
    due_days: Days | None = None
    adjustment_index: Name | None = None
