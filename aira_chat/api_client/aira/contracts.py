"""What Aira's contract has beyond ours: a status, an index of its own, and terms that were set in Aira."""

from dataclasses import replace

from aira_chat.api_client.indices import index_key
from aira_chat.api_client.platform import Json, Stored
from aira_chat.messages import say
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract


def with_status(stored: Stored[Contract]) -> Stored[Contract]:
    """The documentation names `active` and drafts. The other words are those that it uses for a plan instance."""
    status = stored.facts.get("status") or "active"
    if status == "draft":
        return replace(stored, inactive=True, remark=say("aira.draft", id=stored.id))
    if status in ("canceled", "cancelled"):
        return replace(stored, inactive=True, remark=say("aira.cancelled", id=stored.id))
    if status == "active" or (status == "completed" and stored.record.end_date):
        return stored
    return replace(stored, remark=say("aira.odd_status", id=stored.id, status=status))


def wanted_index(write: Write) -> str | None:
    """None leaves Aira's alone. Its only documented value is `none`; "igpm" for IGP-M is inferred from that."""
    if index := getattr(write.after, "adjustment_index", None):
        return index_key(index)
    return "none" if getattr(write.before, "adjustment_index", None) else None


def set_in_aira(terms: Json) -> Json:
    """Those of an answer's terms that we do not set, and that the documented request body takes."""
    kept = {name: terms.get(name) for name in ("billingEndDay", "customFields", "rateAdjustmentIndex")}
    if (minimum := (terms.get("billingSettings") or {}).get("billingCycleMinimumAmount")) is not None:
        kept["billingSettings"] = {"billingCycleMinimumAmount": minimum}
    return {name: value for name, value in kept.items() if value is not None}
