"""One metric's statements to a charge: its allowance, its tiers and how they add up."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from aira_chat.language.stems import same_thing, stems
from aira_chat.messages import listed, number, say
from aira_chat.readers.prices.lexicon import is_measure
from aira_chat.readers.prices.metrics import Metric
from aira_chat.readers.prices.notes import Notes, one_of, option
from aira_chat.readers.prices.statements import Statement
from aira_chat.readers.prices.tiers import TierReader
from aira_chat.schemas.drafts import ChargeDraft, TierDraft
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import Mode


def read_charge(
    metric: Metric, cues: Sequence[Statement], path: str, notes: Notes, like: ChargeDraft | None = None
) -> ChargeDraft:
    """`cues` are those on modes and rounding that may speak of this metric. `like` is the charge that it replaces."""
    charge = ChargeDraft(metric=name_of(metric), step=Decimal("0.01") if metric.is_continuous else Decimal(1))
    if like:
        charge.metric, charge.step, charge.included = like.metric, like.step, like.included
    rates, allowances = metric.all("rate"), metric.all("allowance")
    notes.evidence[f"{path}.metric"] = _where_named(charge.metric, metric.statements[0])
    if allowances:
        charge.included = _allowance(allowances, rates, f"{path}.included", notes)
    if allowances and len(rates) > 1 and {"free", "range"} <= allowances[0].tags:
        # A free first row is a tier like the others, which matters if the table turns out to be by volume.
        charge.tiers, charge.included = [TierDraft(up_to=charge.included, unit_price=Decimal(0))], Decimal(0)
    for least in metric.all("least"):
        charge.minimum_units = least.number("quantity")
        notes.saw(f"{path}.minimum_units", least)
        if allowances or len(metric.all("least")) > 1:
            notes.leftover(least)
    TierReader(charge, metric, path, [cue for cue in cues if "rounding" in cue.tags], notes).read(rates)
    if allowances and not rates:
        at, included = f"{path}.tiers.0", number(charge.included)
        free = option(say("prices.never_billed"), {at: {"unit_price": "0"}}, "nada grátis nothing free")
        notes.ask("prices.overage_price", allowances[0], at, [free], metric=charge.metric, included=included)
    if rates:
        _read_start(charge, rates[0], bool(allowances or charge.included), path, notes)
        _read_mode(charge, rates, [cue for cue in cues if "mode" in cue.tags], path, notes)
        _read_shared_bounds(charge, rates[-1], path, notes)
        # The first tier is entered even at zero usage, so its flat fee cannot wait for an allowance to run out.
        bills_too_soon = charge.included and charge.tiers[0].flat_fee
        if bills_too_soon or (allowances and metric.has("origin")):
            notes.leftover(rates[0])
    return charge


def _where_named(name: str, first: Statement) -> Evidence:
    """A table's cell holds only the price; the name is in a heading above it, or earlier in its row."""
    sentence = first.sentence
    start = sentence.source.page.text.rfind(name, sentence.paragraph, sentence.start) if sentence.in_table else -1
    return first.evidence if start < 0 else sentence.source.evidence(start, start + len(name))


def name_of(metric: Metric) -> str:
    """The source's own words. A bare measure also gets what it measures, when the price was given a label."""
    rate = next(iter(metric.all("rate")), None)
    if rate and {"percent", "apiece"} <= rate.tags:
        return say("prices.value_of", noun=metric.noun)
    if rate and rate.label and is_measure(metric.noun) and " " not in metric.noun and " " not in rate.label:
        return metric.noun if same_thing(rate.label, metric.noun) else f"{metric.noun} ({rate.label})"
    if rate and rate.sentence.in_table and (span := rate.token("range")) and stems(span.noun) == stems(metric.noun):
        return span.noun or say("prices.units")  # the heading's "Entregas", not the "entrega" of "Preço por entrega"
    return metric.noun or say("prices.units")


def included_by(allowance: Statement) -> Decimal:
    span = allowance.token("range")
    if span is None:
        return allowance.number("quantity", "number")
    return max((span.high or Decimal(0)) - (span.note == "under"), Decimal(0))


def is_plain_allowance(allowance: Statement) -> bool:
    """Not "10 GB por usuário", "acima de 500 é grátis" or an amount that can be read two ways."""
    amount = allowance.token("range", "quantity", "number")
    if amount is None or amount.rival or "apiece" in allowance.tags:
        return False
    return amount.tag != "range" or (amount.high is not None and (amount.value or 0) <= 1 and amount.note != "next")


def is_a_bare_bound(allowance: Statement) -> bool:
    """ "Até 2.500 produtos" or "Limite de 500 envios": only an overage price after it shows it to be an allowance."""
    return not allowance.tags & {"included", "free", "with"}


def _allowance(allowances: list[Statement], rates: list[Statement], path: str, notes: Notes) -> Decimal:
    first = allowances[0]
    notes.saw(path, first)
    values = list(dict.fromkeys(map(included_by, allowances)))
    if len(values) > 1:
        choices = one_of(path, [(number(included_by(each)), included_by(each), each) for each in allowances])
        amounts = listed(map(number, values))
        notes.ask("prices.two_prices", allowances[-1], path, choices, what=say("fields.included"), amounts=amounts)
    for allowance in allowances:
        # "R$ 500 com 10 usuários, R$ 30 por usuário" does not say that the ten are free of charge.
        implied = not allowance.tags & {"included", "free"} and rates and not rates[0].tags & {"overage", "range"}
        if rates and is_a_bare_bound(allowance):
            implied = "overage.plain" not in rates[0].tags or rates[0].anchor.start < allowance.anchor.start
        span = allowance.token("range")
        counts_money = bool(span and span.in_money)
        in_percent = any("percent" in rate.tags for rate in rates)
        if (
            implied
            or not is_plain_allowance(allowance)
            or (rates and counts_money != in_percent and not (in_percent and values[0] >= 10_000))
        ):
            notes.leftover(allowance, path)
    return values[0]


def _read_start(charge: ChargeDraft, first: Statement, has_allowance: bool, path: str, notes: Notes) -> None:
    """Where billing starts: past an allowance, past a bound of the first price, or at the first unit."""
    span, tier = first.token("range"), charge.tiers[0]
    if has_allowance:
        counts_overage = "overage.plain" in first.tags and len(charge.tiers) > 1 and span and span.high
        if charge.included and span and span.note != "next" and ((span.value or 0) < charge.included or counts_overage):
            choices = [
                option(say(f"prices.bounds_{bounds}"), {f"{path}.bounds": bounds})
                for bounds in ("absolute", "billable")
            ]
            notes.ask("prices.bounds", first, f"{path}.bounds", choices, included=number(charge.included))
    elif span and span.value and span.value > 1 and _is_marginal(first):
        charge.included, tier.start = (tier.start or charge.step) - charge.step, None
        notes.saw(f"{path}.included", first)
    elif "overage.plain" in first.tags or ("overage" in first.tags and "setup" not in first.sentence.tags):
        notes.ask("prices.no_allowance", first, f"{path}.included", metric=charge.metric)


def _read_shared_bounds(charge: ChargeDraft, about: Statement, path: str, notes: Notes) -> None:
    """With "até 500" and "500 ou mais", two prices claim the usage of exactly 500."""
    for index, (lower, upper) in enumerate(pairwise(charge.tiers)):
        matters = charge.mode != "graduated" or (upper.up_to is None and charge.step >= 1)
        if matters and lower.up_to and upper.start == lower.up_to:
            at, bound = f"{path}.tiers.{index}.up_to", lower.up_to
            below = option(say("prices.lower_tier"), {at: str(bound)}, "primeira anterior lower")
            above = option(say("prices.upper_tier"), {at: str(bound - charge.step)}, "segunda seguinte upper")
            notes.ask("prices.shared_bound", about, at, [below, above], bound=number(bound), metric=charge.metric)


def _is_marginal(rate: Statement) -> bool:
    """ "R$ 2 por boleto acima de 500" bills only those boletos; "acima de 500, R$ 2 por boleto" may bill all."""
    span, price = rate.token("range"), rate.token("money", "percent")
    follows = bool(span and price and span.note == "above" and span.start > price.start and not rate.sentence.in_table)
    return follows or bool(rate.tags & {"overage.plain", "range.ordinal"})


def _read_mode(charge: ChargeDraft, rates: list[Statement], cues: list[Statement], path: str, notes: Notes) -> None:
    said = {mode: cue for cue in cues for mode in ("graduated", "volume") if f"mode.{mode}" in cue.tags}
    if len(charge.tiers) == 1:
        charge.mode = "graduated"
        if "volume" in said and charge.included:
            notes.leftover(said["volume"])
        return
    counted_off = any(rate.tags & {"range.first", "range.next", "range.ordinal"} for rate in rates)
    # After another unit price, "R$ 1 por laudo acima de 400" may as well be the price of all of them.
    is_said = not charge.tiers[0].unit_price or all("overage.plain" in rate.tags for rate in rates[1:])
    if counted_off or (is_said and all(map(_is_marginal, rates[1:] or rates))):
        said.setdefault("graduated", rates[-1])
    if not said and _is_a_fee_by_size(charge) and not any(rate.tags & {"overage.plain", "plus"} for rate in rates):
        said["volume"] = rates[0]
    if len(said) == 1 and not ("volume" in said and charge.included):
        mode: Mode = "volume" if "volume" in said else "graduated"
        charge.mode = mode
        notes.saw(f"{path}.mode", said[mode])


def _is_a_fee_by_size(charge: ChargeDraft) -> bool:
    """Flat amounts that rise from tier to tier replace each other; nobody adds them up."""
    fees = [tier.flat_fee for tier in charge.tiers if tier.flat_fee is not None and tier.unit_price is None]
    return len(fees) == len(charge.tiers) and all(low < high for low, high in pairwise(fees))
