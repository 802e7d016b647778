"""What we keep of a customer beside the platform: the operations that were approved, in order."""

from datetime import date

from pydantic import JsonValue

from aira_chat.schemas.fields import Schema
from aira_chat.schemas.operations import Operation
from aira_chat.schemas.records import Contract, Plan


class Phase(Schema):
    """One contract of a deal, with the plan that it names."""

    contract: Contract
    plan: Plan


class StartingPoint(Schema):
    """A deal as the platform held it when our operations did not explain it. It replaces the deal's earlier steps."""

    phases: list[Phase]
    anniversary: date | None = None


class Step(Schema):
    """An approved operation with what it needs to be replayed, or a starting point taken from the platform.

    `plan` is the catalogue plan that the operation names, `currency` that of a charge, a credit or a commitment, and
    `before` holds the values that a customer's update replaced. `proposal` is empty until the step is approved.
    """

    tax_id: str
    proposal: str = ""
    deal: str | None = None
    operation: Operation | None = None
    plan: Plan | None = None
    currency: str | None = None
    before: dict[str, JsonValue] = {}
    starting_point: StartingPoint | None = None
