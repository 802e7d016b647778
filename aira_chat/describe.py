"""Records, invoices and changes in plain words."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from fractions import Fraction

from aira_chat.language.brazil import format_cep, format_tax_id, labelled_tax_id
from aira_chat.messages import day, listed, money, month, number, say
from aira_chat.pricing.metric_words import counts_money
from aira_chat.pricing.rating import rate, to_cents
from aira_chat.pricing.typical import typical_usages
from aira_chat.schemas.drafts import Check, CustomerDraft, field_label
from aira_chat.schemas.records import Charge, Contract, Credit, Customer, Extra, Limit, OneOffCharge, Plan, Record, Tier

_MOST_TIERS_SHOWN = 12


def describe(record: Record | CustomerDraft) -> str:
    if isinstance(record, Plan):
        return "\n".join([f"“{record.name}”", *indented(plan_lines(record))])
    if isinstance(record, Contract):
        return say("describe.contract", plan=record.plan, terms=contract_terms(record))
    if isinstance(record, Extra):
        return _extra_text(record)
    draft = CustomerDraft.of(record) if isinstance(record, Customer) else record
    place = "/".join(filter(None, (draft.city, draft.state)))
    cep = draft.zip_code and f"CEP {format_cep(draft.zip_code)}"
    if draft.country != "BR":
        cep = " ".join(filter(None, (draft.zip_code, draft.country)))
    address = ", ".join(filter(None, (draft.street, draft.number, draft.complement, draft.neighborhood, place, cep)))
    return "\n".join([customer_title(draft), *indented([line for line in (address, ", ".join(draft.emails)) if line])])


def _extra_text(extra: Extra) -> str:
    amount = money(extra.amount, extra.currency)
    if isinstance(extra, OneOffCharge):
        return say("describe.charge", description=extra.description, amount=amount, month=month(extra.month))
    if isinstance(extra, Credit):
        until = say("describe.until", end=day(extra.expires)) if extra.expires else say("describe.never_expires")
        price = money(extra.price, extra.currency)
        return say("describe.credit", amount=amount, price=price, start=day(extra.start_date), until=until)
    return say("describe.commitment", amount=amount, start=day(extra.start_date), end=day(extra.end_date))


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def customer_title(customer: Customer | CustomerDraft) -> str:
    return ", ".join(filter(None, (customer.legal_name, customer.tax_id and labelled_tax_id(customer.tax_id))))


def contract_terms(contract: Contract) -> str:
    start = day(contract.start_date)
    parts = [
        say("describe.from_to", start=start, end=day(contract.end_date))
        if contract.end_date
        else say("describe.from", start=start),
        contract.renews_on and say("describe.renews", on=day(contract.renews_on)),
        contract.due_day and say("describe.due_day", day=contract.due_day),
        contract.due_days is not None and say("describe.due_days", days=contract.due_days),
        contract.adjustment_index and say("describe.index", index=contract.adjustment_index),
        contract.paused and field_label("paused"),
        contract.in_advance and field_label("in_advance"),
        contract.billed_to and f"{field_label('billed_to')} {labelled_tax_id(contract.billed_to)}",
        contract.purchase_order and f"{field_label('purchase_order')} {contract.purchase_order}",
        contract.lock_in_until and f"{field_label('lock_in_until')} {day(contract.lock_in_until)}",
    ]
    return ", ".join(part for part in parts if part)


def plan_lines(plan: Plan) -> list[str]:
    period = say(f"describe.{plan.interval}")
    fee = money(plan.fixed_fee, plan.currency)
    lines = [
        say("describe.fixed_fee", fee=fee, period=period) if plan.fixed_fee else say("describe.no_fee", period=period)
    ]
    for charge in plan.charges:
        lines += _charge_lines(charge, plan.currency)
    for limit in plan.limits:
        for bound in ("minimum", "maximum"):
            if (amount := getattr(limit, bound)) is not None:
                lines.append(say(f"describe.{bound}", amount=money(amount, plan.currency), scope=scope_of(limit, plan)))
    if plan.setup_fee:
        lines.append(say("describe.setup_fee", fee=money(plan.setup_fee, plan.currency)))
    return lines


def is_on_whole_invoice(limit: Limit, plan: Plan) -> bool:
    return set(limit.covers) == set(plan.metrics) and (limit.with_fixed_fee or not plan.fixed_fee)


def scope_of(limit: Limit, plan: Plan) -> str:
    if is_on_whole_invoice(limit, plan):
        return say("describe.whole_invoice")
    return " + ".join([*limit.covers, *[field_label("fixed_fee")] * limit.with_fixed_fee])


def _charge_lines(charge: Charge, currency: str) -> list[str]:
    parts = [say("describe.included", units=number(charge.included))] if charge.included else []
    name = charge.metric
    if charge.aggregation != "sum":
        name += f" ({say(f'describe.counted_{charge.aggregation}')})"
    if len(charge.tiers) == 1:
        return [f"{name}: " + ", ".join([*parts, tier_price(charge, charge.tiers[0], currency)])]
    tiers = [f"{span}: {price}" for span, price in tier_rows(charge, currency)]
    if (hidden := len(tiers) - _MOST_TIERS_SHOWN) > 1:
        tiers[_MOST_TIERS_SHOWN - 1 : -1] = [say("describe.more_tiers", count=hidden)]
    return [f"{name}: " + ", ".join([*parts, say(f"describe.{charge.mode}")]), *indented(tiers)]


def tier_rows(charge: Charge, currency: str) -> list[tuple[str, str]]:
    """Each tier's span, counted in total usage, and its price."""
    rows, above = [], charge.included
    for index, tier in enumerate(charge.tiers):
        end = None if tier.up_to is None else tier.up_to + charge.included
        if end is None:
            span = say("describe.above", start=number(above)) if above or index else say("describe.any_usage")
        elif index == 0:
            span = say("describe.up_to", end=number(end))
        else:
            span = say("describe.between", start=number(above + charge.step), end=number(end))
        rows.append((span, tier_price(charge, tier, currency)))
        above = end or Decimal(0)
    return rows


def tier_price(charge: Charge, tier: Tier, currency: str) -> str:
    parts = [say("describe.flat", fee=money(tier.flat_fee, currency))] if tier.flat_fee else []
    price = money(tier.unit_price, currency)
    if tier.unit_price and tier.package_size:
        parts.append(say("describe.per_package", price=price, size=number(tier.package_size)))
    elif tier.unit_price:
        parts.append(f"{number(tier.unit_price * 100)}%" if counts_money(charge) else say("describe.each", price=price))
    return " + ".join(parts) or say("describe.free")


def usage_text(usage: Mapping[str, Decimal]) -> str:
    return listed(f"{number(quantity)} {metric}" for metric, quantity in usage.items()) or say("describe.any_usage")


def rated_lines(plan: Plan, usage: Mapping[str, Decimal]) -> list[tuple[str, Fraction]]:
    """Each line of one period's invoice, with its exact amount."""
    invoice = rate(plan, usage)
    rows = [(field_label("fixed_fee").capitalize(), invoice.fixed_fee)] if plan.fixed_fee else []
    charges = {id(tier): charge for charge in plan.charges for tier in charge.tiers}
    for line in invoice.tiers:
        price = tier_price(charges[id(line.tier)], line.tier, plan.currency)
        rows.append((f"{line.metric}: {number(line.units)} ({price})", line.amount))
    for clamp in invoice.limits:
        key = "describe.to_minimum" if clamp.amount > 0 else "describe.to_maximum"
        rows.append((say(key, scope=scope_of(clamp.limit, plan)), clamp.amount))
    return rows


def invoice_rows(plan: Plan, usage: Mapping[str, Decimal]) -> list[tuple[str, Decimal]]:
    """The lines to the cent, then the total. The total is rounded once, so the odd cent gets a line of its own."""
    exact = rated_lines(plan, usage)
    rows, total = [(label, to_cents(amount)) for label, amount in exact], rate(plan, usage).total
    if odd := total - sum(amount for _, amount in rows):
        rows.append((say("describe.rounding"), odd))
    return [*rows, (say("describe.total"), total)]


def describe_invoice(plan: Plan, usage: Mapping[str, Decimal]) -> str:
    every = {metric: usage.get(metric, Decimal(0)) for metric in plan.metrics}
    lines = [f"{label}: {money(amount, plan.currency)}" for label, amount in invoice_rows(plan, usage)]
    if plan.setup_fee:
        lines.append(say("describe.setup_fee", fee=money(plan.setup_fee, plan.currency)))
    return "\n".join([say("describe.invoice", name=plan.name, usage=usage_text(every)), *indented(lines)])


def invoice_changes(before: Plan, after: Plan) -> list[str]:
    return [
        f"{usage_text(usage)}: {money(rate(before, usage).total, before.currency)} → "
        f"{money(rate(after, usage).total, after.currency)}"
        for usage in typical_usages(before, after)
    ]


def shown_fields(record: Customer | Contract) -> dict[str, str]:
    """Each field's value as the operator would write it; empty where there is none."""
    if isinstance(record, Contract):
        values = record.model_dump(exclude={"replaces", "deal"})
    else:
        values = record.model_dump(exclude={"address"}) | record.address.model_dump()
        values["emails"] = ", ".join(record.emails)
        if record.address.country == "BR":
            values |= {"zip_code": format_cep(values["zip_code"]), "country": None}
    values["tax_id"] = format_tax_id(record.tax_id)
    return {name: shown(value) for name, value in values.items()}


def shown(value: object) -> str:
    if isinstance(value, bool):
        return say("describe.yes") if value else ""
    if isinstance(value, Decimal):
        return number(value)
    return day(value) if isinstance(value, date) else "" if value is None else str(value)


def field_changes(before: Customer | Contract, after: Customer | Contract) -> list[str]:
    old, new = shown_fields(before), shown_fields(after)
    return [f"{field_label(name)}: {old[name] or '—'} → {new[name] or '—'}" for name in new if old[name] != new[name]]


def badge(checks: list[Check]) -> str:
    """The strongest thing that can honestly be said of a reading."""
    return say(f"describe.{next((check for check in ('proved', 'agreed', 'judged') if check in checks), 'read_once')}")


def checks_passed(checks: list[Check]) -> str:
    lesser = [say(f"describe.{check}") for check in checks if check in ("grounded", "covered", "example")]
    return "; ".join([badge(checks), *lesser])
