"""Proposals and their outcomes, in words."""

from collections import Counter

from aira_chat.describe import (
    checks_passed,
    customer_title,
    describe,
    field_changes,
    indented,
    invoice_changes,
    plan_lines,
)
from aira_chat.documents.csv_export import to_csv
from aira_chat.language.brazil import format_cep, format_cnpj
from aira_chat.messages import day, listed, number, say
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.proposal import LeftOut, Outcome, Proposal, Write
from aira_chat.schemas.records import Contract, Customer, Extra, Plan

_MOST_IN_FULL = 8
_MOST_LINES = 20
_COLUMNS = (
    "legal_name", "trade_name", "tax_id", "emails", "street", "number", "complement", "neighborhood", "city", "state",
    "zip_code",
)  # fmt: skip


def title_of(write: Write) -> str:
    return f"{action_of(write)}: {subject_of(write)}"


def subject_of(write: Write) -> str:
    record = write.after
    if isinstance(record, Extra):
        return describe(record)
    if not isinstance(record, Contract):
        return record.name if isinstance(record, Plan) else customer_title(record)
    tax_id = format_cnpj(record.tax_id)
    if write.action == "end" and record.end_date:
        return say("chat.ending_title", tax_id=tax_id, plan=record.plan, end=day(record.end_date))
    return say("chat.contract_title", tax_id=tax_id, plan=record.plan, start=day(record.start_date))


def action_of(write: Write) -> str:
    return say(f"chat.{write.action}_{write.kind}")


def _some(lines: list[str]) -> list[str]:
    return (
        [*lines[:_MOST_LINES], say("lookup.more", count=number(len(lines) - _MOST_LINES))]
        if len(lines) > _MOST_LINES
        else lines
    )


def proposal_text(proposal: Proposal) -> str:
    writes = proposal.writes
    if len(writes) > _MOST_IN_FULL:
        blocks = ["\n".join(_some([title_of(write) for write in writes]))]
    else:
        created = [write.after for write in writes if isinstance(write.after, Plan)]
        blocks = ["\n".join(_write_lines(write, created)) for write in writes]
    if proposal.findings:
        marked = [f"{'!' if finding.severity == 'warning' else '-'} {finding.message}" for finding in proposal.findings]
        blocks.append("\n".join([say("chat.findings"), *indented(_some(marked))]))
    return "\n\n".join([say("chat.proposal", platform=proposal.platform), *blocks, *left_out_lines(proposal.left_out)])


def _write_lines(write: Write, created: list[Plan]) -> list[str]:
    before, after = write.before, write.after
    if isinstance(before, Customer | Contract) and isinstance(after, Customer | Contract):
        lines = [title_of(write), *indented(field_changes(before, after))]
    elif isinstance(after, Contract):
        lines = [f"{action_of(write)}: CNPJ {format_cnpj(after.tax_id)}", *indented([describe(after)])]
    else:
        lines = f"{action_of(write)}: {describe(after)}".split("\n")
    if write.kind == "plan" or write.checks:
        lines += indented([f"({checks_passed(write.checks)})"])
    if len(write.plans) == 2 and write.plans[0] != write.plans[1] and write.kind == "contract":
        new, old = write.plans
        lines += indented(
            [say("chat.before"), *indented(plan_lines(old)), say("chat.after"), *indented(plan_lines(new))]
        )
        lines += indented([say("chat.typical_invoices"), *indented(invoice_changes(old, new))])
    elif write.action == "create" and write.plans and write.plans[0] not in created:
        lines += indented(plan_lines(write.plans[0]))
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
            "tax_id": draft.tax_id and format_cnpj(draft.tax_id),
            "zip_code": draft.zip_code and format_cep(draft.zip_code),
        }
        original = next((finding.evidence.quote for finding in draft.refusals if finding.evidence), "")
        rows.append([*(cells[name] or "" for name in _COLUMNS), row.reason, original.replace("\t", " | ")])
    return to_csv(rows)


def outcome_lines(proposal: Proposal, outcomes: list[Outcome], advice: bool = True) -> list[str]:
    """What was written and what was not, then what the operator can do about the rest."""
    counts = Counter(outcome.outcome for outcome in outcomes)
    brief = len(outcomes) > _MOST_IN_FULL
    lines = (
        [say("chat.written_count", count=number(counts["written"]), total=number(len(proposal.writes)))]
        if brief
        else []
    )
    for outcome in outcomes:
        if not brief or outcome.outcome != "written" or outcome.detail:
            key = "chat.manual" if outcome.manual else f"chat.{outcome.outcome}"
            lines.append(
                " ".join(
                    filter(
                        None, [say(key, what=title_of(proposal.writes[outcome.index]), id=outcome.id), outcome.detail]
                    )
                )
            )
    text = ["\n".join(_some(lines))]
    if not advice or counts["written"] == len(proposal.writes):
        return text
    if doubtful := next((outcome for outcome in outcomes if outcome.manual or outcome.outcome == "unknown"), None):
        what = title_of(proposal.writes[doubtful.index])
        return [*text, say("chat.give_id" if doubtful.manual else "chat.did_it_arrive", what=what)]
    return [*text, say("chat.approve_again")]


def reminder(proposal: Proposal) -> str:
    actions = listed(dict.fromkeys(action_of(write).lower() for write in proposal.writes))
    return say("chat.still_waits", actions=actions)
