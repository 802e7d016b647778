"""A contract's own prices, put in the platform's terms so that the two can be compared."""

from aira_chat.deals.prices import difference, priced
from aira_chat.drafting.items import Item
from aira_chat.language.amounts import find_amounts
from aira_chat.language.names import short_name
from aira_chat.messages import listed, say
from aira_chat.operations.batch import Batch
from aira_chat.operations.plans import free_name
from aira_chat.pricing.compare import align
from aira_chat.pricing.metric_words import stems
from aira_chat.readers.prices import pricing_passages
from aira_chat.reconciliation.signed import NAMES_A_PLAN, Doubt, Signed
from aira_chat.schemas.operations import Prices
from aira_chat.schemas.records import Plan


def take_own_prices(signed: Signed, contract: Item, billed: Plan, batch: Batch) -> None:
    """Leaves the contract on a plan of the catalogue with its `prices`, or on a new plan of its own."""
    item = next((each for each in signed.items if each.op == "create_plan" and each.plan), None)
    named = next((each for each in contract.questions if each.code == NAMES_A_PLAN), None)
    own = signed.reviews[item.id].record if item else None
    base = batch.plan(str(named.options[0].edits[0].value)) if named else None
    if not (item and isinstance(own, Plan)):
        if not (base or contract.text("plan")) or (base and _has_amounts(signed)):
            raise Doubt(say("reconcile.no_prices"))
        contract.fields |= {"plan": base.name} if base else {}
    elif base and (base.currency, base.interval) == (own.currency, own.interval):
        whole = _over_the_list(signed, item, _renamed(signed, own, base), base, billed)
        contract.fields |= {"plan": base.name, "prices": difference(base, whole).model_dump(mode="json")}
        signed.reviews[item.id].existing = base
    else:
        name = free_name(short_name(signed.legal_name or own.name), batch.book.catalogue)
        signed.reviews[item.id].record = _renamed(signed, own, billed).model_copy(update={"name": name})
    if item and item.plan:  # so that a difference finds its place under the platform's name for the metric
        names = {charge.metric: charge.metric for charge in item.plan.charges}
        names |= _pairs(own, base or billed) if isinstance(own, Plan) else {}
        for charge in item.plan.charges:
            charge.metric = names[charge.metric]


def _has_amounts(signed: Signed) -> bool:
    assert signed.document
    pages = {(part.name, page.number): page for part in signed.document.walk() for page in part.pages}
    return any(
        amount.currency or amount.percent
        for each in pricing_passages(signed.document)
        for amount in find_amounts(pages[each.document.name, each.page].text[each.start : each.end])
    )


def _pairs(own: Plan, theirs: Plan) -> dict[str, str]:
    """The platform's name for each of the document's metrics. One left over on each side is taken for a pair."""
    names = align(theirs, own)
    mine, others = [each for each in own.metrics if each not in names], set(theirs.metrics) - set(names.values())
    if mine and others and len(mine) + len(others) > 2:
        raise Doubt(say("pricing.unaligned", one=listed(mine), other=listed(sorted(others))))
    return names | dict(zip(mine, others, strict=False))


def _renamed(signed: Signed, own: Plan, theirs: Plan) -> Plan:
    """A document names what is counted. The meter, and how it counts, are the platform's."""
    names, sure = _pairs(own, theirs), align(theirs, own)
    signed.unchecked += [say("reconcile.same_metric", one=name, other=names[name]) for name in names.keys() - sure]
    counted = {
        each.metric: each.model_dump(include={"metric", "meter", "aggregation", "step"}) for each in theirs.charges
    }
    charges = [each.model_copy(update=counted.get(names.get(each.metric, ""), {})) for each in own.charges]
    limits = [each.model_copy(update={"covers": [names.get(it, it) for it in each.covers]}) for each in own.limits]
    return own.model_copy(update={"charges": charges, "limits": limits})


def _over_the_list(signed: Signed, item: Item, own: Plan, base: Plan, billed: Plan) -> Plan:
    """The plan's list prices hold where the document is silent. Where it may not be silent, that is a doubt."""
    assert signed.document and item.plan
    said = frozenset().union(*(stems(page.text) for part in signed.document.walk() for page in part.pages))
    unpriced = [metric for metric in base.metrics if metric not in own.metrics]
    allowances = {each.metric for each in base.charges if each.included}
    unclear = [metric for metric in unpriced if stems(metric) <= said or item.plan.discounts]
    unclear += [each.metric for each in own.charges if each.metric in allowances and not each.included]
    if unclear:
        raise Doubt(say("reconcile.beside_a_plan", plan=base.name, metrics=listed(unclear)))
    fees = {name: getattr(own, name) for name in ("fixed_fee", "setup_fee") if getattr(item.plan, name) is not None}
    # A document with its own table of usage prices may well mean that table to be whole.
    dropped = dict.fromkeys(metric for metric in unpriced if own.charges and metric not in billed.metrics)
    return priced(base, Prices(**fees, metrics=dropped, new_charges=own.charges, limits=own.limits or None))
