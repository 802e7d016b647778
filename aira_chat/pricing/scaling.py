"""The same plan at other prices: an adjustment, or a discounted phase."""

from collections.abc import Collection
from decimal import ROUND_HALF_UP, Decimal

from aira_chat.schemas.records import Plan

UNIT_PRICE_PLACES = 6


def scaled(plan: Plan, percent: Decimal, except_rates_of: Collection[str] = ()) -> Plan:
    """Prices, fees and money limits changed by `percent`. Quantities and the setup fee stay.

    Amounts round half up to the cent. Unit prices keep more places, since they are multiplied later.
    """

    def times(amount: Decimal, places: int = 2) -> Decimal:
        return (amount * (100 + percent) / 100).quantize(Decimal(10) ** -places, ROUND_HALF_UP)

    data = plan.model_dump()
    data["fixed_fee"] = times(plan.fixed_fee)
    for charge in data["charges"]:
        for tier in charge["tiers"]:
            tier["flat_fee"] = times(tier["flat_fee"])
            if charge["metric"] not in except_rates_of:
                own_places = -tier["unit_price"].as_tuple().exponent
                tier["unit_price"] = times(tier["unit_price"], max(UNIT_PRICE_PLACES, own_places))
    for limit in data["limits"]:
        limit |= {bound: times(limit[bound]) for bound in ("minimum", "maximum") if limit[bound] is not None}
    return Plan.model_validate(data)
