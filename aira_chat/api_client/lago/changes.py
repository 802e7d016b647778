"""The requests that make, change and take back a subscription, and what of them only the ledger shows.

A `chain` is all that Lago holds under one external id, in order.
"""

from dataclasses import replace
from datetime import datetime, time

from aira_chat.api_client.common import placeholder
from aira_chat.api_client.http import Refused, segment
from aira_chat.api_client.lago.customers import midnight, zone_of
from aira_chat.api_client.lago.periods import billing_time
from aira_chat.api_client.lago.subscriptions import external_id_of, id_for
from aira_chat.api_client.platform import Json, Stored
from aira_chat.deals.steps import DAY
from aira_chat.messages import day, say
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Contract


def shown(write: Write, contract: Contract, customer: Json) -> list[Payload]:
    """As a proposal shows them, before Lago is asked for its ids and the customer's time zone."""
    if write.action == "void":
        return [_removal(write, placeholder("status"))]
    term = _payment_term(contract, write.before, customer)
    if write.action == "create":
        return [*term, _creation(write, contract, customer, placeholder("plan"))]
    return [*term, _update(write, contract, customer, placeholder("status"))]


def to_create(
    write: Write, contract: Contract, customer: Json, chain: list[Stored[Contract]], plan_code: str
) -> list[Payload]:
    """Lago takes any request with a live subscription's id for an upgrade or a downgrade, so none may be by chance."""
    live, external_id = [each for each in chain if each.facts.is_live], external_id_of(id_for(write))
    if not write.takes_over and live:
        is_restart = external_id != id_for(write)
        raise Refused(say("lago.not_ended_yet" if is_restart else "platform.lago_id_taken", id=external_id))
    if write.takes_over:
        # The second is this very upgrade, sent late before and never answered. Sending it again changes nothing.
        expected = [
            each
            for each in live
            if each.record.end_date == contract.start_date - DAY
            or plan_key(each.record.plan) == plan_key(contract.plan)
        ]
        if len(live) != 1 or not expected or live[0].facts.status != "active":
            raise Refused(say("lago.predecessor_changed", id=external_id))
    term = _payment_term(contract, chain[-1].record if chain else None, customer)
    return [*term, _creation(write, contract, customer, plan_code)]


def is_too_early(now: datetime | None, upgrade: Contract, customer: Json) -> bool:
    """An upgrade acts at once, by Lago's clock. In a period's first hour it could beat the last period's invoice."""
    return bool(now and now < datetime.combine(upgrade.start_date, time(1), zone_of(customer)))


def to_change(write: Write, contract: Contract, customer: Json, chain: list[Stored[Contract]]) -> list[Payload]:
    held = next((each for each in chain if each.id == write.record_id), None)
    if held and held.facts.is_live:
        if write.action == "void":
            return [_removal(write, held.facts.status)]
        return [*_payment_term(contract, write.before, customer), _update(write, contract, customer, held.facts.status)]
    dates = {"start_date", "end_date"}
    if (
        not held
        or write.action == "void"
        or held.record.model_dump(include=dates) != contract.model_dump(include=dates)
    ):
        raise Refused(say("platform.lago_ended"))
    return []  # Only terms that we keep.


def _ending(write: Write, contract: Contract, customer: Json) -> str | None:
    """`ending_at` acts in the first hour of its date, so it is the day after the last."""
    return midnight(contract.end_date + DAY, zone_of(customer)) if contract.end_date and not write.hands_over else None


def _creation(write: Write, contract: Contract, customer: Json, plan_code: str) -> Payload:
    fields: Json = {
        "external_id": external_id_of(id_for(write)),
        "external_customer_id": customer["external_id"],
        "plan_code": plan_code,
    }
    if not write.takes_over:
        fields["subscription_at"] = midnight(contract.start_date, zone_of(customer))
        fields["billing_time"] = billing_time(write.plans[0]) if write.plans else "calendar"
    optional = {"ending_at": _ending(write, contract, customer), "purchase_order_number": contract.purchase_order}
    fields |= {name: value for name, value in optional.items() if value}
    if write.takes_over:  # Left out, it would be its predecessor's.
        fields["purchase_order_number"] = contract.purchase_order
    return Payload(method="POST", path="/subscriptions", body={"subscription": fields})


def _update(write: Write, contract: Contract, customer: Json, status: str) -> Payload:
    before = write.before if isinstance(write.before, Contract) else contract
    fields: Json = {"ending_at": _ending(write, contract, customer)}
    if before.start_date != contract.start_date:
        fields["subscription_at"] = midnight(contract.start_date, zone_of(customer))
    if before.purchase_order != contract.purchase_order:
        fields["purchase_order_number"] = contract.purchase_order
    return Payload(method="PUT", path=_path(write), body={"subscription": fields, "status": status})


def _removal(write: Write, status: str) -> Payload:
    query = "on_termination_invoice=skip" if status == "active" else f"status={status}"
    return Payload(method="DELETE", path=f"{_path(write)}?{query}", body=None)


def _path(write: Write) -> str:
    return f"/subscriptions/{segment(external_id_of(id_for(write)))}"


def _payment_term(contract: Contract, before: object, customer: Json) -> list[Payload]:
    """It is the customer's, and is set first, for an invoice that the subscription may issue at once."""
    is_ours_to_set = contract.due_days is not None or getattr(before, "due_days", None) is not None
    if not is_ours_to_set or customer.get("net_payment_term") == contract.due_days:
        return []
    body: Json = {"customer": {"external_id": customer["external_id"], "net_payment_term": contract.due_days}}
    return [Payload(method="POST", path="/customers", body=body)]


def as_written(stored: Stored[Contract], payment_term: int | None, write: Write) -> Stored[Contract]:
    """Adds the end of a subscription that waits for its successor, and remarks on terms that Lago does not have."""
    ours, held, remarks = write.after, stored.facts, [stored.remark]
    assert isinstance(ours, Contract)
    if stored.inactive and not held.is_live and write.plans:  # Lago no longer shows its overrides, which we once read.
        record = stored.record.model_copy(update={"plan": ours.plan})
        return Stored(stored.id, record, plan=write.plans[0], facts=held)
    if not held.is_live or held.hands_over:
        return stored
    if ours.due_days not in (None, payment_term):
        remarks.append(say("lago.other_payment_term", days=ours.due_days))
    if write.hands_over and ours.end_date and not held.stops:
        record = stored.record.model_copy(update={"end_date": ours.end_date})
        stored = replace(stored, record=record, facts=replace(held, hands_over=True))
    elif write.hands_over:
        remarks.append(say("lago.ends_early", id=stored.id, on=day(held.stops)))
    return replace(stored, remark=" ".join(filter(None, remarks)) or None)


def with_orphans_named(contracts: list[Stored[Contract]]) -> list[Stored[Contract]]:
    """An approval that stopped half-way may leave a subscription waiting for a successor that never comes."""
    eves = {(external_id_of(each.id), each.record.start_date - DAY) for each in contracts}

    def named(stored: Stored[Contract]) -> Stored[Contract]:
        end = stored.record.end_date
        if (
            stored.due
            or not (stored.facts.is_live and stored.facts.hands_over and end)
            or (stored.facts.external_id, end) in eves
        ):
            return stored
        return replace(stored, remark=say("lago.no_successor", id=stored.id, end=day(end)))

    return [named(each) for each in contracts]
