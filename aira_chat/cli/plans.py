"""`aira-chat quote` and `aira-chat export`."""

import re
from decimal import Decimal
from pathlib import Path

import typer

from aira_chat.cli.output import show, show_json, tell
from aira_chat.deals.prices import metric_of
from aira_chat.describe import describe_invoice, invoice_rows
from aira_chat.errors import AiraError
from aira_chat.language.amounts import parse_amount
from aira_chat.language.words import slug
from aira_chat.messages import listed, say
from aira_chat.pricing.metric_words import metric_named
from aira_chat.reading import read_plan
from aira_chat.schemas.fields import plain
from aira_chat.schemas.records import Plan
from aira_chat.settings import Settings


def quote(settings: Settings, file: Path, pairs: list[str], name: str | None, as_json: bool) -> None:
    plan = _the_plan(settings, file, name)
    usage = dict(_usage(pair, plan) for pair in pairs)
    if len(usage) < len(pairs):
        raise typer.BadParameter(say("cli.metric_twice"))
    if unstated := [metric for metric in plan.metrics if metric not in usage]:
        tell(say("cli.counted_as_zero", metrics=listed(unstated)))
    if not as_json:
        return show(describe_invoice(plan, usage))
    *lines, (_, total) = invoice_rows(plan, usage)
    return show_json(
        {
            "plan": plan.name,
            "currency": plan.currency,
            "usage": {metric: plain(usage.get(metric, Decimal(0))) for metric in plan.metrics},
            "lines": [{"description": label, "amount": str(amount)} for label, amount in lines],
            "total": str(total),
            "setup_fee": plain(plan.setup_fee),
        }
    )


def export(settings: Settings, file: Path, workbook: Path, name: str | None) -> None:
    from aira_chat.documents.export import export_plan

    data = export_plan(_the_plan(settings, file, name))
    try:
        with workbook.open("xb") as stream:
            stream.write(data)
    except OSError as error:
        raise AiraError(say("cli.cannot_write", file=workbook, cause=error.strerror)) from None


def _the_plan(settings: Settings, file: Path, name: str | None) -> Plan:
    reading = read_plan(file, settings=settings)
    if reading.status != "ready":
        raise AiraError(f"{file}: {reading.message}")
    plans = [plan for plan in reading.plans if name is None or slug(plan.name) == slug(name)]
    if len(plans) != 1:
        raise typer.BadParameter(say("cli.which_plan", plans=listed(plan.name for plan in reading.plans)))
    return plans[0]


def _usage(pair: str, plan: Plan) -> tuple[str, Decimal]:
    name = pair.rpartition("=")[0]
    if not (metric := metric_of(plan, name) or metric_named(name, plan.metrics)):
        raise typer.BadParameter(say("cli.which_metric", given=pair, metrics=listed(plan.metrics) or "—"))
    return metric, usage_pair(pair)[1]


def usage_pair(pair: str) -> tuple[str, Decimal]:
    name, _, written = pair.rpartition("=")
    try:
        # A script means 1.5 by "1.500" and a Brazilian 1500, so neither is assumed.
        if not name or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", written):
            raise ValueError(written)
        return name, parse_amount(written)
    except ValueError:
        raise typer.BadParameter(say("cli.bad_quantity", given=pair)) from None
