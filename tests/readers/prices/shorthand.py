"""A plan in one line, so that a test can state what it expects.

    USD; year; fee 299; setup 100; bole 500 free, volume 100:0.5 *:20+0.4/10; min 800 all

A charge is its metric's first letters, its allowance, its mode when that is volume, and its tiers as
`bound:flat+unit/package`, with bounds in billable units. A limit covers `all` or the listed metrics.
"""

import tomllib
from pathlib import Path

from aira_chat.documents.document import Document, Page
from aira_chat.language.words import words
from aira_chat.pricing.build import build_plan
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.prices import read_prices
from aira_chat.schemas.fields import plain

FIXTURES = Path(__file__).parents[3] / "fixtures" / "prose"


def cases(name):
    return tomllib.loads((FIXTURES / f"{name}.toml").read_text("utf-8"))


def as_file(text, format="text"):
    return Document("precos.txt", "0" * 64, format, [Page(1, text)])


def short(metric):
    return words(metric)[0][:4]


def tier_line(tier):
    flat = f"{plain(tier.flat_fee)}+" if tier.flat_fee else ""
    package = f"/{plain(tier.package_size)}" if tier.package_size else ""
    return f"{'*' if tier.up_to is None else plain(tier.up_to)}:{flat}{plain(tier.unit_price)}{package}"


def line(draft):
    plan = build_plan(draft)
    parts = [unit for unit in (plan.currency, plan.interval) if unit not in ("BRL", "month")]
    parts += [f"{name} {plain(fee)}" for name, fee in (("fee", plan.fixed_fee), ("setup", plan.setup_fee)) if fee]
    for charge in plan.charges:
        included = f" {plain(charge.included)} free," if charge.included else ""
        mode = " volume" if charge.mode == "volume" and len(charge.tiers) > 1 else ""
        parts.append(f"{short(charge.metric)}{included}{mode} {' '.join(map(tier_line, charge.tiers))}")
    for limit in plan.limits:
        is_whole = set(limit.covers) == set(plan.metrics) and (limit.with_fixed_fee or not plan.fixed_fee)
        scope = "all" if is_whole else "+".join(["fee"] * limit.with_fixed_fee + [*map(short, limit.covers)])
        bounds = (("min", limit.minimum), ("max", limit.maximum))
        parts += [f"{name} {plain(amount)} {scope}" for name, amount in bounds if amount is not None]
    parts += [f"{plain(p.percent_off)}% off{' fee' * p.only_fixed_fee} for {p.months}" for p in draft.phases]
    return "; ".join(parts)


def reading(document):
    """Each plan's line, by name when there are several; or "?" and the questions."""
    drafts = read_prices(document, {})
    if questions := [question.text for draft in drafts for question in plan_questions(draft)]:
        return f"? {' '.join(questions)}"
    return " | ".join(f"{draft.name}: {line(draft)}" if len(drafts) > 1 else line(draft) for draft in drafts)
