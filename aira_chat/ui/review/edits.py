"""From what was typed in a form to the edits that the assistant takes. Only what changed is sent."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from pydantic import JsonValue

from aira_chat.errors import InvalidEdit
from aira_chat.language.brazil import format_cep, format_tax_id
from aira_chat.messages import say
from aira_chat.schemas.drafts import ContractDraft, CustomerDraft, PlanDraft, field_label
from aira_chat.schemas.edits import Edit
from aira_chat.schemas.records import Contract, Plan
from aira_chat.ui.forms.typed import emails

Edits = dict[str, JsonValue]
RowEdits = dict[int, Edits]

CUSTOMER_FIELDS = (
    "legal_name", "trade_name", "tax_id", "emails", "street", "number", "complement", "neighborhood", "city", "state",
    "zip_code",
)  # fmt: skip


def customer_texts(customer: CustomerDraft) -> dict[str, str]:
    zip_code = customer.zip_code or ""
    return {name: getattr(customer, name) or "" for name in CUSTOMER_FIELDS} | {
        "tax_id": format_tax_id(customer.tax_id) if customer.tax_id else "",
        "zip_code": format_cep(zip_code) if zip_code and customer.country == "BR" else zip_code,
        "emails": ", ".join(customer.emails),
    }


def customer_edits(customer: CustomerDraft, typed: Mapping[str, str]) -> Edits:
    values: Edits = {name: text.strip() or None for name, text in typed.items()}
    if "emails" in typed:
        values["emails"] = list(emails(typed["emails"]))
    edited = customer.edited(Edit(path=name, value=value) for name, value in values.items())
    if emptied := [name for name in edited.missing if name not in customer.missing]:
        raise InvalidEdit(say("ui.required", field=field_label(emptied[0])))
    return {f"customer.{name}": values[name] for name in values if getattr(edited, name) != getattr(customer, name)}


def terms_of(contract: Contract) -> ContractDraft:
    """As a contract states them: one that renews by itself still has a last day of its term."""
    last = contract.renews_on - timedelta(days=1) if contract.renews_on else contract.end_date
    stated = contract.model_dump(include={"start_date", "due_day", "due_days", "adjustment_index"})
    return ContractDraft(**stated, end_date=last, auto_renews=bool(contract.renews_on))


def contract_edits(contract: Contract, typed: Mapping[str, str | date | bool | None]) -> Edits:
    before = terms_of(contract)
    values = {name: value.isoformat() if isinstance(value, date) else value for name, value in typed.items()}
    after = before.edited(Edit(path=name, value=None if value == "" else value) for name, value in values.items())
    if not after.start_date:
        raise InvalidEdit(say("ui.required", field=field_label("start_date")))
    if after.end_date and after.end_date < after.start_date:
        raise InvalidEdit(say("ui.does_not_fit", cause=say("common.contract_dates")))
    if after.due_day is not None and after.due_days is not None:
        raise InvalidEdit(say("ui.one_due"))
    changed = {name for name in typed if getattr(after, name) != getattr(before, name)}
    if changed & {"end_date", "auto_renews"}:  # the term is one thing, and a length in months would overrule it
        changed |= {"end_date", "auto_renews", "term_months"}
    return {f"terms.{name}": value for name, value in after.model_dump(mode="json", include=changed).items()}


def plan_edits(plan: Plan, edited: Plan, first_removed: int | None = None) -> Edits:
    """`first_removed` is the index of the first charge taken out."""
    old, new = (PlanDraft.of(each).model_dump(mode="json") for each in (plan, edited))
    # Evidence is kept by position, so a charge that moves up is sent whole, or it would show the removed one's.
    before, after = old["charges"], new["charges"]
    in_place = len(before) if first_removed is None else first_removed
    edits = dict(_differences("plan", old | {"charges": before[:in_place]}, new | {"charges": after[:in_place]}))
    edits |= {f"plan.charges.{index}": after[index] for index in range(in_place, len(after))}
    return edits | {f"plan.charges.{index}": None for index in reversed(range(len(after), len(before)))}


def _differences(path: str, old: JsonValue, new: JsonValue) -> Iterator[tuple[str, JsonValue]]:
    """The smallest parts that differ, so that the others keep their evidence."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in new:
            yield from _differences(f"{path}.{name}", old[name], new[name])
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(f"{path}.{index}", *pair)
    elif old != new:
        yield path, new
