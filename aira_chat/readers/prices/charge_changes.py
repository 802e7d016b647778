"""Changes to a draft's charges: an allowance, a price, one tier, a whole table, or a metric added or removed."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from aira_chat.language.stems import same_thing, stems
from aira_chat.messages import number, say
from aira_chat.readers.prices.charges import included_by, is_a_bare_bound, is_plain_allowance, read_charge
from aira_chat.readers.prices.editor import Editor, bills_money
from aira_chat.readers.prices.metrics import Metric, cues_by_metric, gather
from aira_chat.readers.prices.notes import Notes, dismiss, option
from aira_chat.readers.prices.scopes import mentioned, metrics_of
from aira_chat.readers.prices.settling import is_named_in
from aira_chat.readers.prices.statements import Statement
from aira_chat.schemas.drafts import ChargeDraft

_OF_USAGE = ("rate", "allowance", "least")


def change_charges(editor: Editor, statements: Sequence[Statement]) -> list[Statement]:
    """Makes the edits, and returns the statements that were about something else."""
    statements = [_as_a_rate(statement, editor) for statement in statements]
    metrics = gather(statements)
    for metric, cues in cues_by_metric(metrics, statements).items():
        if (index := _charge_of(metric, editor)) is not None:
            _change_charge(editor, index, metric, cues)
        elif metric.all("rate") and (metric.noun or not editor.draft.charges):
            _add_charge(editor, metric, cues)
        else:
            editor.notes.leftover(metric.statements[0])
    for cue in statements:
        if cue.kind == "cue" and "mode" in cue.tags:
            _change_mode(editor, cue, statements)
        elif cue.kind == "cue" and "rounding" in cue.tags and not metrics:
            editor.notes.leftover(cue)
    return [s for s in statements if s.kind not in _OF_USAGE and not _removes_a_charge(editor, s)]


def _as_a_rate(statement: Statement, editor: Editor) -> Statement:
    """ "A consulta passa a R$ 0,50" needs no "cada" when the plan bills consultas."""
    is_of_a_metric = any(same_thing(statement.label, metric) for metric in metrics_of(editor.draft))
    if is_of_a_metric and statement.kind in ("amount", "fee") and "fee" not in statement.tags:
        return replace(statement, kind="rate")
    return statement


def _charge_of(metric: Metric, editor: Editor) -> int | None:
    charges, first = editor.draft.charges, metric.statements[0]
    if metric.noun:
        exact = [index for index, charge in enumerate(charges) if stems(charge.metric) == stems(metric.noun)]
        alike = exact or [index for index, charge in enumerate(charges) if same_thing(charge.metric, metric.noun)]
        if alike or first.nouns or first.sentence.item or "each" in first.tags:
            is_new = "change.add" in first.sentence.tags and not exact and bool(metric.all("rate"))
            unnamed = [index for index, charge in enumerate(charges) if charge.metric == say("prices.units")]
            return None if is_new else alike[0] if len(alike) == 1 else unnamed[0] if unnamed and not alike else None
        if "overage" in first.tags and not editor.is_typed:
            return None
    if "percent" in first.tags:
        return editor.charge_meant(first, bills_money)
    return editor.charge_meant(first, lambda charge: charge.included > 0 and bool(first.tags & {"overage", "included"}))


def _add_charge(editor: Editor, metric: Metric, cues: list[Statement]) -> None:
    charges, first = editor.draft.charges, metric.statements[0]
    path, sentence = f"charges.{len(charges)}", first.sentence
    is_added = sentence.tags & {"change.add", "plus", "pay.charge"} or "também" in sentence.evidence.quote.lower()
    is_awaited = editor.asked == path or is_named_in(editor.quote, metric.noun)
    if is_added or is_awaited or not charges or editor.edits:
        editor.put(path, read_charge(metric, cues, path, editor.notes).model_dump(mode="json"), first.evidence)
        # A minimum or a cap on the whole invoice stays one on the whole invoice.
        for index, limit in enumerate(editor.draft.limits):
            if charges and set(limit.covers) == {charge.metric for charge in charges}:
                at, covers = f"limits.{index}.covers", [*limit.covers, editor.draft.charges[-1].metric]
                choices = [option(say("prices.yes"), {at: list(covers)}), option(say("prices.no"), {})]
                editor.notes.ask("prices.joins_limit", first, at, choices, metric=covers[-1])
        return
    doubts = Notes()
    charge = read_charge(metric, cues, path, doubts).model_dump(mode="json")
    choices = [option(say("prices.add_charge"), {path: charge}, "adiciona nova add")]
    if len(charges) == 1 and not editor.draft.limits and not editor.draft.discounts:
        choices.append(
            option(say("prices.replace_charge", metric=charges[0].metric), {"charges.0": charge}, "troca replace")
        )
    if doubts.questions:
        editor.notes.leftover(first)
    else:
        editor.notes.ask("prices.new_metric", first, None, [*choices, dismiss(first)], metric=metric.noun)


def _change_charge(editor: Editor, index: int, metric: Metric, cues: list[Statement]) -> None:
    path, rates = f"charges.{index}", metric.all("rate")
    for allowance in metric.all("allowance"):
        is_relative = allowance.sentence.tags & {"change.add", "plus"} and "money" not in allowance.sentence.tags
        is_unclear = is_relative or "overage" in allowance.tags or is_a_bare_bound(allowance)
        if is_plain_allowance(allowance) and not is_unclear:
            editor.put_amount(f"{path}.included", included_by(allowance), allowance)
        else:
            editor.notes.leftover(allowance)
    for least in metric.all("least"):
        editor.put_amount(f"{path}.minimum_units", least.number("quantity"), least)
    charge = editor.draft.charges[index]
    spans = [rate.token("range") for rate in rates]
    starts_a_table = len(spans) > 1 and spans[0] is not None and (spans[0].value or 0) <= charge.included + 1
    is_whole = starts_a_table and (spans[-1] is None or spans[-1].high is None)
    places = [] if is_whole else [_tier_meant(charge, rate, editor.asked) for rate in rates]
    if is_whole or (starts_a_table and None in places):
        _replace_tiers(editor, index, metric, cues)
        return
    for rate, place in zip(rates, places, strict=True):
        _change_tier(editor, index, place, rate, cues)


def _tier_meant(charge: ChargeDraft, rate: Statement, asked: str) -> int | None:
    """The tier with the statement's bounds; with no bounds, the one that lacks a price, or the only one."""
    offset = charge.included if charge.bounds == "billable" else 0
    ends = [None if tier.up_to is None else tier.up_to + offset for tier in charge.tiers]
    if span := rate.token("range"):
        starts = [charge.included, *ends]
        for index, (start, end) in enumerate(zip(starts, [*ends, None], strict=True)):
            from_zero = index == 0 and (span.value or 0) <= 1
            if (
                start is not None
                and span.high == end
                and (span.value is None or from_zero or 0 <= span.value - start <= 1)
            ):
                return index if span.note not in ("next", "under") else None
        return None
    holes = [index for index, tier in enumerate(charge.tiers) if tier.unit_price is None and tier.flat_fee is None]
    if holes or not ends or (ends[-1] is not None and (".tiers." in asked or "overage" in rate.tags)):
        return holes[0] if holes else len(ends)
    if old := rate.token("was"):
        same = [index for index, tier in enumerate(charge.tiers) if old.value in (tier.unit_price, tier.flat_fee)]
        if len(same) == 1:
            return same[0]
    per_unit = [index for index, tier in enumerate(charge.tiers) if tier.unit_price]
    if len(ends) > 1:
        return per_unit[0] if len(per_unit) == 1 and "overage" in rate.tags else None
    return 0


def _change_tier(editor: Editor, index: int, place: int | None, rate: Statement, cues: list[Statement]) -> None:
    charge = editor.draft.charges[index]
    in_percent = "percent" in rate.tags
    if place is None or (in_percent != bills_money(charge) and "fee" not in rate.tags):
        editor.notes.leftover(rate)
        return
    at = f"charges.{index}.tiers.{place}"
    if place == len(charge.tiers):
        editor.put(at, {}, rate.evidence)
        if place == 1:
            editor.put(f"charges.{index}.mode", "graduated" if "overage.plain" in rate.tags else None, rate.evidence)
    tier = editor.draft.charges[index].tiers[place]
    names_a_unit = rate.names_a_unit
    if not names_a_unit and ("fee" in rate.tags or (tier.flat_fee and not tier.unit_price)):
        editor.put_price(f"{at}.flat_fee", rate)
        return
    if (tier.flat_fee and not tier.unit_price) or (tier.flat_fee and not names_a_unit and "overage" not in rate.tags):
        editor.notes.leftover(rate)
        return
    before = len(editor.edits)
    editor.put_price(f"{at}.unit_price", rate)
    if names_a_unit and len(editor.edits) > before:
        _change_pack(editor, at, rate, cues, (tier.per, tier.package_size))


def _change_pack(
    editor: Editor, at: str, rate: Statement, cues: list[Statement], old: tuple[Decimal, Decimal | None]
) -> None:
    """What the new price is quoted for: one unit, a hundred of money, or a package."""
    size = rate.number("pack")
    pro_rata = any("rounding.prorata" in cue.tags for cue in cues) or size == old[0]
    per = Decimal(100) if "percent" in rate.tags else size if size and pro_rata else Decimal(1)
    package = (
        size
        if size and not pro_rata
        else old[1]
        if old[1] == 1 or rate.tags.isdisjoint({"apiece", "percent"})
        else None
    )
    for name, value, before in (("per", per, old[0]), ("package_size", package, old[1])):
        if value != before:
            editor.put(f"{at}.{name}", None if value is None else str(value), rate.evidence)
    if size and not (pro_rata or old[1] or cues or "pack.package" in rate.tags):
        choices = [
            option(say("prices.whole_packages"), {}),
            option(say("prices.pro_rata"), {f"{at}.package_size": None, f"{at}.per": str(size)}),
        ]
        editor.notes.ask("prices.packages", rate, f"{at}.package_size", choices, size=number(size))


def _replace_tiers(editor: Editor, index: int, metric: Metric, cues: list[Statement]) -> None:
    """A new table keeps the charge's name, meter and allowance, and its mode unless the text gives one."""
    path, old = f"charges.{index}", editor.draft.charges[index]
    new = read_charge(metric, cues, path, editor.notes, like=old)
    new.mode = new.mode or (old.mode if len(old.tiers) > 1 else None)
    for name, value in new.model_dump(mode="json", include={"tiers", "included", "bounds", "mode"}).items():
        if name == "tiers" or getattr(new, name) != getattr(old, name):
            editor.put(f"{path}.{name}", value, metric.statements[0].sentence.evidence)


def _change_mode(editor: Editor, cue: Statement, statements: Sequence[Statement]) -> None:
    modes = {name.removeprefix("mode.") for other in statements for name in other.tags if name.startswith("mode.")}
    index = editor.charge_meant(cue.whole, lambda charge: len(charge.tiers) > 1)
    if index is None or len(modes) > 1 or "not" in cue.sentence.tags:
        editor.notes.leftover(cue)
    else:
        editor.put(f"charges.{index}.mode", modes.pop(), cue.evidence)


def _removes_a_charge(editor: Editor, statement: Statement) -> bool:
    """ "Tira a cobrança de SMS", when that is all the sentence says and nothing else leans on the metric."""
    draft = editor.draft
    if statement.kind != "leftover" or statement.tags - {"remove", "remove."} or "not" in statement.sentence.tags:
        return False
    named = mentioned(statement.whole, metrics_of(draft))
    covered = {metric for holder in (*draft.limits, *draft.discounts) for metric in holder.covers}  # type: ignore[attr-defined]
    words = {stem for token in statement.sentence.tokens if token.tag in ("word", "unit") for stem in stems(token.text)}
    if len(named) != 1 or named[0] in covered or not words <= set(stems(named[0])):
        return False
    for index in reversed([index for index, charge in enumerate(draft.charges) if charge.metric == named[0]]):
        editor.put(f"charges.{index}", None, statement.sentence.evidence)
    return True
