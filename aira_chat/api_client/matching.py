"""Which platform record a write is about, and how the two differ."""

from collections.abc import Sequence

from aira_chat.api_client.platform import Held, Json, Platform, Stored
from aira_chat.messages import say
from aira_chat.pricing.compare import compare
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Customer, Extra, Plan, Record


def natural_key(record: Record | Held) -> str:
    """What makes two records the same one. A customer may have several plans, and one plan in several periods."""
    if isinstance(record, Plan):
        return plan_key(record.name)
    if isinstance(record, Contract):
        return f"{record.tax_id} {record.start_date} {plan_key(record.plan)}"
    if isinstance(record, Extra):
        return f"{record.tax_id} {record.key}"
    return record.tax_id or ""


def twin(platform: Platform, record: Record, *, or_scheduled: bool = False) -> Stored[Held] | None:
    """The platform's record with the same natural key."""
    if isinstance(record, Customer):
        return platform.find_customer(record.tax_id, record.legal_name)
    if isinstance(record, Plan):
        return platform.find_plan(record.name)
    held: Sequence[Stored[Held]]
    if isinstance(record, Extra):
        held = platform.extras(record.tax_id).items
    else:  # Two deals of one customer may each have a phase on the same plan from the same day.
        deals = (None, record.deal) if record.deal else None
        held = [each for each in platform.contracts(record.tax_id).items if not deals or each.record.deal in deals]
        held = [each for each in held if not each.inactive]
    same = (each for each in held if natural_key(each.record) == natural_key(record))
    return next((each for each in same if or_scheduled or not each.due), None)


def target(platform: Platform, write: Write) -> Stored[Held] | None:
    """The record that the write makes or changes, as the platform holds it now."""
    if write.action == "create":
        return twin(platform, write.after)
    return platform.read(write.kind, write.record_id or "")


def differences(platform: Platform, ours: Record, theirs: Held) -> list[str]:
    """A sentence for each. Fields that the platform has no place for do not count."""
    if isinstance(ours, Plan):
        return _plan_differences(ours, theirs) if isinstance(theirs, Plan) else []
    expected, found = platform.kept(_fields(ours)), platform.kept(_fields(theirs))
    return [
        say("writer.differs", field=field_label(name), ours=_shown(value), theirs=_shown(found[name]))
        for name, value in expected.items()
        if _comparable(name, value) != _comparable(name, found[name])
    ]


def _fields(record: Record | Held) -> Json:
    if isinstance(record, Customer):
        record = CustomerDraft.of(record)
    fields = record.model_dump(mode="json", exclude={"evidence", "questions", "findings", "checks"})
    if "trade_name" in fields and fields["trade_name"] == fields["legal_name"]:
        fields["trade_name"] = None
    return fields


def _comparable(name: str, value: object) -> object:
    return plan_key(str(value)) if name == "plan" else value


def _shown(value: object) -> str:
    return (", ".join(value) if isinstance(value, list) else "" if value is None else str(value)) or "—"


def _plan_differences(ours: Plan, theirs: Plan) -> list[str]:
    if ours == theirs:
        return []
    expected, found = (
        sorted({f"{each.meter} ({each.aggregation})" for each in plan.charges}) for plan in (ours, theirs)
    )
    if expected != found:
        return [say("writer.differs", field=field_label("meter"), ours=_shown(expected), theirs=_shown(found))]
    steps = {charge.meter: charge.step for charge in ours.charges}  # Only the sandbox keeps a step.
    charges = [charge.model_copy(update={"step": steps[charge.meter]}) for charge in theirs.charges]
    comparison = compare(ours, theirs.model_copy(update={"charges": charges}))
    return [] if comparison.verdict == "equal" else [say("writer.plan_differs", how=comparison.explanation)]
