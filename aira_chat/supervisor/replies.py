"""Proposals and their outcomes, in words."""

import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import Any

from aira_chat.book.answers import totals_text
from aira_chat.book.columns import mapping_text
from aira_chat.describe import (
    checks_passed,
    customer_title,
    describe,
    field_changes,
    indented,
    plan_lines,
    usage_text,
)
from aira_chat.documents.csv_export import to_csv
from aira_chat.language.brazil import format_cep, format_tax_id, labelled_tax_id
from aira_chat.messages import day, listed, money, month, number, say
from aira_chat.operations.sentences import sentence, title
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.proposal import InvoiceChange, LeftOut, NotApplied, Outcome, Proposal, Write
from aira_chat.schemas.records import Contract, Customer, Extra, Plan

_MOST_IN_FULL = 8
_MOST_LINES = 20
_QUOTE_CHARACTERS = 300
_COLUMNS = (
    "legal_name", "trade_name", "tax_id", "emails", "street", "number", "complement", "neighborhood", "city", "state",
    "zip_code",
)  # fmt: skip


def title_of(write: Write, names: Mapping[str, str] | None = None) -> str:
    return f"{action_of(write)}: {subject_of(write, names)}"


def subject_of(write: Write, names: Mapping[str, str] | None = None) -> str:
    """`names` are the customers', by tax id."""
    record = write.after
    if isinstance(record, Plan | Customer):
        return record.name if isinstance(record, Plan) else customer_title(record)
    whose = _whose(record.tax_id, names or {})
    if not isinstance(record, Contract):
        return f"{whose}, {describe(record)}"
    plan = write.plans[0].catalogue_name if write.plans else record.plan
    if write.action == "end" and record.end_date:
        return say("chat.ending_title", customer=whose, plan=plan, end=day(record.end_date))
    return say("chat.contract_title", customer=whose, plan=plan, start=day(record.start_date))


def _whose(tax_id: str, names: Mapping[str, str]) -> str:
    return f"{names[tax_id]} ({labelled_tax_id(tax_id)})" if tax_id in names else labelled_tax_id(tax_id)


def action_of(write: Write) -> str:
    action = say(f"chat.{write.action}_{write.kind}")
    return say(f"schedule.{write.action}", action=action, due=day(write.due)) if write.due else action


def _some(lines: list[str], total: int = 0) -> list[str]:
    hidden = max(len(lines), total) - _MOST_LINES
    return [*lines[:_MOST_LINES], *([say("lookup.more", count=number(hidden))] if hidden > 0 else [])]


def _block(key: str, lines: list[str], total: int = 0) -> list[str]:
    return ["\n".join([say(key), *indented(_some(lines, total))])] if lines else []


def proposal_text(proposal: Proposal) -> str:
    """What was not applied comes first, then the operations, their invoices, and the records behind them."""
    asked = [each for each in proposal.operations if each.op not in ("register_customer", "create_plan")]
    # A plan made for a deal is shown with the contract that names it.
    writes = [write for write in proposal.writes if not (isinstance(write.after, Plan) and write.after.based_on)]
    if len(writes) > _MOST_IN_FULL:
        records = ["\n".join(_some([title_of(write, proposal.names) for write in writes]))]
    else:
        created = [write.after for write in writes if isinstance(write.after, Plan)]
        records = ["\n".join(_write_lines(write, created, proposal.names)) for write in writes]
    marked = [f"{'!' if finding.severity == 'warning' else '-'} {finding.message}" for finding in proposal.findings]
    blocks = [
        *not_applied_lines(proposal.not_applied),
        say("chat.proposal", platform=proposal.platform),
        *(say("book.selection", selection=each) for each in proposal.selections),
        *(mapping_text(each) for each in proposal.mappings if each.columns),
        *_deal_lines(proposal),
        *_block("chat.operations", [sentence(each, proposal.names) for each in asked[:_MOST_LINES]], len(asked)),
        *_block("chat.models_reading", _read_by_the_model(proposal)),
        *_block("chat.invoices", _invoice_lines(proposal)),
        *records,
        *_block("chat.findings", marked),
        *left_out_lines(proposal.left_out),
    ]
    return "\n\n".join(blocks)


def _deal_lines(proposal: Proposal) -> list[str]:
    """For one deal, its invoices say it all."""
    if len(deals := proposal.deals) < 2:
        return []
    before = totals_text((each.mrr_before, each.currency) for each in deals)
    after = totals_text((each.mrr_after, each.currency) for each in deals)
    lines = [
        f"{proposal.names[each.tax_id]} ({each.plan}, {day(each.on)}): "
        f"{money(each.mrr_before, each.currency)} → {money(each.mrr_after, each.currency)}"
        for each in deals[:_MOST_LINES]
    ]
    heading = say("book.mrr_change", count=number(len(deals)), before=before, after=after)
    return ["\n".join([heading, *indented(_some(lines, len(deals)))])]


def not_applied_lines(not_applied: list[NotApplied]) -> list[str]:
    return _block("chat.not_applied", [f"“{each.quote[:_QUOTE_CHARACTERS]}”: {each.reason}" for each in not_applied])


def _read_by_the_model(proposal: Proposal) -> list[str]:
    """Each value that no parser of ours read, beside the words that the model took it from."""
    lines = []
    for operation in proposal.operations[:_MOST_LINES]:
        fields = operation.as_json()
        for path, mark in proposal.evidence.get(operation.id or "", {}).items():
            value: Any = fields
            for name in path.split("."):
                value = value.get(name) if isinstance(value, dict) else None
            if mark.origin == "inferred" and mark.quote and (value or path.endswith("months")):
                shown = day(date.fromisoformat(value)) if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)) else value or ""
                lines.append(f"{field_label(path)} {shown} ← “{' '.join(mark.quote.split())[:_QUOTE_CHARACTERS]}”")
    return list(dict.fromkeys(lines))


def _invoice_lines(proposal: Proposal) -> list[str]:
    """Months that follow each other with the same totals share a line."""
    lines = []
    for tax_id, changes in groupby(proposal.invoices, lambda each: each.tax_id):
        own = list(changes)
        usage = say("chat.at_usage", usage=usage_text(own[0].usage)) if own[0].usage else ""
        lines.append(f"{proposal.names.get(tax_id, tax_id)}{usage}")
        for _, same in groupby(enumerate(own), lambda pair: _run_key(*pair)):
            first, *_, last = [each for _, each in same] * 2
            months = month(first.month) + (f" – {month(last.month)}" if last is not first else "")
            before, after, *used = (money(total, first.currency) for total in _totals(first))
            lines.append(f"  {months}: {before} → {after}" + (f" ({used[0]} → {used[1]})" if usage else ""))
    return lines


def _totals(change: InvoiceChange) -> tuple[Decimal, ...]:
    return change.before, change.after, change.before_at_usage, change.after_at_usage


def _run_key(index: int, change: InvoiceChange) -> tuple[object, ...]:
    return int(change.month[:4]) * 12 + int(change.month[5:]) - index, change.currency, *_totals(change)


def _write_lines(write: Write, created: list[Plan], names: Mapping[str, str]) -> list[str]:
    before, after = write.before, write.after
    if write.action == "void" or isinstance(after, Extra):
        return [title_of(write, names)]
    if isinstance(before, Customer | Contract) and isinstance(after, Customer | Contract):
        lines = [title_of(write, names), *indented(field_changes(before, after))]
    elif isinstance(after, Contract):
        lines = [f"{action_of(write)}: {_whose(after.tax_id, names)}", *indented([describe(after)])]
    else:
        lines = f"{action_of(write)}: {describe(after)}".split("\n")
    if write.kind == "plan" or write.checks:
        lines += indented([f"({checks_passed(write.checks)})"])
    new, old = [*write.plans, None, None][:2]
    if write.kind == "contract" and new and old and plan_lines(new) != plan_lines(old):
        lines += indented(
            [say("chat.before"), *indented(plan_lines(old)), say("chat.after"), *indented(plan_lines(new))]
        )
    elif write.action == "create" and new and new not in created:
        lines += indented(plan_lines(new))
    return lines


def left_out_lines(left_out: list[LeftOut]) -> list[str]:
    rows = [f"{row.name}{f' ({row.place})' if row.place else ''}: {row.reason}" for row in left_out]
    return ["\n".join([say("chat.left_out", count=number(len(rows))), *indented(_some(rows))])] if rows else []


def left_out_file(left_out: list[LeftOut]) -> bytes:
    """The rows to fix, in a list that can be sent again. The last columns say why, and what the row held."""
    rows = [[*map(field_label, _COLUMNS), say("chat.reason_column"), say("chat.original_column")]]
    for row in (row for row in left_out if not row.unticked):
        draft = row.customer
        cells = draft.model_dump() | {"emails": ", ".join(draft.emails)}
        cells |= {
            "tax_id": draft.tax_id and format_tax_id(draft.tax_id),
            "zip_code": draft.zip_code and format_cep(draft.zip_code),
        }
        original = next((finding.evidence.quote for finding in draft.refusals if finding.evidence), "")
        rows.append([*(cells[name] or "" for name in _COLUMNS), row.reason, original.replace("\t", " | ")])
    return to_csv(rows)


def outcome_lines(proposal: Proposal, outcomes: list[Outcome], advice: bool = True) -> list[str]:
    """What was written and what was not, then what the operator can do about the rest."""
    if not proposal.writes:
        return [say("chat.kept", names=listed(proposal.names.values()))]
    done = sum(outcome.done for outcome in outcomes)
    brief = len(outcomes) > _MOST_IN_FULL
    lines = [say("chat.written_count", count=number(done), total=number(len(proposal.writes)))] if brief else []
    if brief and 0 < len(proposal.names) <= _MOST_IN_FULL:
        lines.append(say("chat.written_for", names=listed(proposal.names.values())))
    for outcome in outcomes:
        if not brief or outcome.outcome != "written" or outcome.detail:
            key = "chat.manual" if outcome.manual else f"chat.{outcome.outcome}"
            lines.append(
                " ".join(
                    filter(
                        None,
                        [
                            say(key, what=title_of(proposal.writes[outcome.index], proposal.names), id=outcome.id),
                            outcome.detail,
                        ],
                    )
                )
            )
    text = ["\n".join(_some(lines))]
    if not advice or done == len(proposal.writes):
        return text
    if doubtful := next((outcome for outcome in outcomes if outcome.manual or outcome.outcome == "unknown"), None):
        what = title_of(proposal.writes[doubtful.index], proposal.names)
        return [*text, say("chat.give_id" if doubtful.manual else "chat.did_it_arrive", what=what)]
    return [*text, say("chat.approve_again")]


def reminder(proposal: Proposal) -> str:
    actions = listed(
        dict.fromkeys(
            [title(each.op).lower() for each in proposal.operations]
            or [action_of(write).lower() for write in proposal.writes]
        )
    )
    return say("chat.still_waits", actions=actions)
