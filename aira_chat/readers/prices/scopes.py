"""Minimums, caps, discounts and phases, and the part of the invoice that each one covers."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import takewhile

from aira_chat.language.stems import stems
from aira_chat.messages import say
from aira_chat.readers.prices.asides import SEPARATORS
from aira_chat.readers.prices.notes import Notes, dismiss, option, priced
from aira_chat.readers.prices.statements import Statement
from aira_chat.readers.prices.tokens import tags_of
from aira_chat.schemas.drafts import Discount, Phase, PlanDraft
from aira_chat.schemas.edits import Option
from aira_chat.schemas.records import Limit

_MOST_OPTIONS = 6


def metrics_of(draft: PlanDraft) -> list[str]:
    return list(dict.fromkeys(charge.metric for charge in draft.charges))


def mentioned(statement: Statement, metrics: Sequence[str]) -> list[str]:
    """The metrics that the statement names in full, or failing that by their first word."""
    in_full = [metric for metric in metrics if set(stems(metric)) <= statement.stems]
    return in_full or [metric for metric in metrics if statement.stems.intersection(stems(metric)[:1])]


def add_limit(draft: PlanDraft, statement: Statement, notes: Notes) -> None:
    field = "minimum" if statement.kind == "minimum" else "maximum"
    scope = _limit_scope(statement, draft)
    limit = scope or _whole(draft)
    if not limit.scope or (not draft.charges and field == "maximum"):
        notes.leftover(statement)
        return
    # With no word of a period, a floor or a cap beside a percentage or a fare is often that of each transaction.
    is_by_transaction = any(
        tier.per == 100 or not draft.fixed_fee for charge in draft.charges if charge.step < 1 for tier in charge.tiers
    )
    if scope is None and is_by_transaction and not statement.tags & {"period", "fee", "usage", "invoice"}:
        notes.leftover(statement, why="limit_unclear")
        return
    same = [at for at, other in enumerate(draft.limits) if scope and other.scope == limit.scope]
    index = same[0] if same else len(draft.limits)
    draft.limits += [limit] * (not same)
    if getattr(draft.limits[index], field) not in (None, statement.price):
        notes.leftover(statement, f"limits.{index}.{field}")
        return
    setattr(draft.limits[index], field, notes.price(f"limits.{index}.{field}", statement))
    if scope is None:
        what = say(f"fields.{field}")
        choices = _scope_options(draft, f"limits.{index}")
        notes.ask(
            "prices.limit_scope", statement, f"limits.{index}.covers", choices, what=what, amount=priced(statement)
        )


def _whole(draft: PlanDraft) -> Limit:
    return Limit(covers=metrics_of(draft), with_fixed_fee=bool(draft.fixed_fee))


def _limit_scope(statement: Statement, draft: PlanDraft) -> Limit | None:
    """None when the words leave it open, or when the amount might be a quantity or a floor on each transaction."""
    metrics, tags = metrics_of(draft), statement.tags
    named = mentioned(statement, metrics)
    of_usage = bool(tags & {"usage", "overage"})
    of_fee = bool(tags & {"fee", "product"})
    lists_all = (of_fee or not draft.fixed_fee) and (named == metrics or "usage" in tags)
    if "invoice" in tags and (lists_all or not (named or of_usage or of_fee)):
        return _whole(draft)
    shares_a_period = {"period", "minimum", "cap"} <= statement.sentence.tags
    if not (statement.currency and (shares_a_period or tags & {"period", "fee", "usage"})):
        return None
    if len(whole := _whole(draft).scope) == 1 and whole != {None}:
        return _whole(draft)
    if statement.sentence.item and len(named) == 1 and "invoice" not in tags:
        return Limit(covers=named)
    return Limit(covers=metrics) if "overage" in tags and len(metrics) == 1 and "fee" not in tags else None


def add_discount(draft: PlanDraft, statement: Statement, notes: Notes, is_an_order: bool = False) -> None:
    """`is_an_order` when the operator asks for it on prices that are already drafted."""
    if statement.price > 100 or not _whole(draft).scope:
        notes.leftover(statement)
        return
    at, tags, named = f"discounts.{len(draft.discounts)}", statement.tags, mentioned(statement, metrics_of(draft))
    if "fee" in tags and not named and draft.fixed_fee:
        scope, sure = Limit(covers=[], with_fixed_fee=True), True
    elif named:
        scope, sure = Limit(covers=named), "fee" not in tags
    else:
        scope, sure = _whole(draft), "invoice" in tags and not draft.setup_fee
    lists_more = any(token.tag == "and" and token.start > statement.anchor.start for token in statement.tokens)
    sure = sure and not lists_more and not tags & {"usage", "overage"}  # "na mensalidade e no uso"
    percent = notes.price(f"{at}.percent", statement)
    draft.discounts.append(Discount(percent=percent, covers=scope.covers, with_fixed_fee=scope.with_fixed_fee))
    # Prices are often quoted with the discount already taken, and only the writer knows whether it lasts.
    applies = is_an_order or "permanent" in statement.sentence.tags
    if not (sure and applies and not draft.limits and len(draft.discounts) == 1):
        applied = option(say("prices.already_discounted"), {f"{at}.percent": "0"}, "já already")
        applied.edits += dismiss(statement).edits
        choices = [*_scope_options(draft, at), applied]
        notes.ask("prices.discount_scope", statement, f"{at}.covers", choices, amount=priced(statement))


def add_phase(draft: PlanDraft, statement: Statement, notes: Notes) -> None:
    months = statement.number("opening", "duration")
    percent = statement.price if "percent" in statement.tags else Decimal(100)
    spares_usage = "only" in statement.tags
    is_clear = _names_all_usage(statement, draft) if spares_usage else not _names_a_part(statement, draft)
    is_clear = is_clear and not _is_narrowed(statement, draft)
    if not months or percent > 100 or draft.phases or not is_clear:
        notes.leftover(statement)
        return
    notes.saw("phases.0", statement)
    only_fixed_fee = spares_usage or "fee" in statement.tags
    draft.phases.append(Phase(months=int(months), percent_off=percent, only_fixed_fee=only_fixed_fee))


def _names_a_part(words: Statement, draft: PlanDraft) -> bool:
    return bool(words.tags & {"usage", "overage.plain"} or mentioned(words, metrics_of(draft)))


def _is_narrowed(phase: Statement, draft: PlanDraft) -> bool:
    """Whether the words beside it say what it is for, as in "carência de 2 meses nos acessos" or "para rescisão"."""
    tokens, own = phase.sentence.tokens, phase.tokens
    after = [token for token in tokens if token.start >= own[-1].end]
    before = [token for token in tokens if token.end <= own[0].start]
    # The words between it and a price are that price's, unless they run on from the phase.
    if "money" in tags_of(after):
        after = list(takewhile(lambda token: token.tag not in (*SEPARATORS, "money"), after))
    beside = replace(phase, tokens=after if "money" in tags_of(before) else before + after)
    following = [token.tag for token in after if token.tag != "the"][:2]
    is_of_a_thing = following in (["in", "word"], ["of", "word"], ["in", "unit"], ["of", "unit"])
    is_of_an_aside = any(token.tag == "aside" and token.note != "terms" for token in after[:3])
    names_the_fee = "fee" in beside.tags and "fee" not in phase.tags
    return is_of_a_thing or is_of_an_aside or names_the_fee or _names_a_part(beside, draft)


def _names_all_usage(phase: Statement, draft: PlanDraft) -> bool:
    """Whether "pagando apenas os acessos" spares every charge of the plan, and so waives the fixed fee alone."""
    if "percent" in phase.tags or not (draft.charges and draft.fixed_fee):
        return False
    if "overage" in phase.tags:
        return all(charge.included for charge in draft.charges)
    return "usage" in phase.tags or mentioned(phase, metrics_of(draft)) == metrics_of(draft)


def _scope_options(draft: PlanDraft, at: str) -> list[Option]:
    metrics, has_fee = metrics_of(draft), bool(draft.fixed_fee)
    scopes = [(say("prices.whole_invoice"), metrics, has_fee, "tudo toda total whole all")]
    if metrics and has_fee:
        scopes.append((say("prices.usage_only"), metrics, False, "uso consumo usage"))
    if metrics and has_fee and at.startswith("discounts"):
        scopes.append((say("prices.fee_only"), [], True, "mensalidade fixo fee"))
    if 1 < len(metrics) <= _MOST_OPTIONS:
        scopes += [(say("prices.metric_only", metric=metric), [metric], False, "") for metric in metrics]
    return [
        option(label, {f"{at}.covers": list(covers), f"{at}.with_fixed_fee": with_fee}, words)
        for label, covers, with_fee, words in scopes
    ]
