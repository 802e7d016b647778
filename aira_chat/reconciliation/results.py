"""What reconciling says of each document, as data and in words."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Literal, get_args

from pydantic import ConfigDict, Field, JsonValue

from aira_chat.describe import indented
from aira_chat.messages import number, say
from aira_chat.operations.problems import parse_operation
from aira_chat.operations.sentences import summary
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import Amount, Schema

Status = Literal["matches", "differs", "not_registered", "question", "unreadable"]


class Difference(Schema):
    """One value over a span of days. `monthly` is what the document bills a month, less the platform, at `usage`."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    field: str
    metric: str | None = None
    document: str | None
    platform: str | None
    start: date = Field(alias="from")
    until: date | None = None
    monthly: Decimal | None = None
    currency: str
    usage: dict[str, Amount] = {}
    evidence: Evidence | None = None
    message: str = ""


class Reconciliation(Schema):
    """One line of `reconcile --json`. `operations` mend the whole deal, so its documents that differ share them."""

    source: str
    status: Status
    message: str
    file_id: str | None = None
    tax_id: str | None = None
    legal_name: str | None = None
    deal: str | None = None
    differences: list[Difference] = []
    operations: list[dict[str, JsonValue]] = []
    notes: list[str] = []


def result_text(result: Reconciliation, *, with_operations: bool = True) -> str:
    lines = [each.message + (f" [{each.evidence.place}]" if each.evidence else "") for each in result.differences]
    if with_operations:
        lines += [say("reconcile.to_mend", what=summary(parse_operation(each))) for each in result.operations]
    head = f"{result.source} ({result.legal_name})" if result.legal_name else result.source
    return "\n".join([f"{head}: {result.message}", *indented([*lines, *result.notes])])


def tally(results: Sequence[Reconciliation]) -> str:
    counts = {status: sum(each.status == status for each in results) for status in get_args(Status)}
    parts = (f"{say(f'reconcile.{status}')}: {number(count)}" for status, count in counts.items() if count)
    return say("reconcile.tally", count=number(len(results)), parts="; ".join(parts))


def table(results: Iterable[Reconciliation]) -> list[list[str | Decimal | date | None]]:
    """A heading, then a row for each difference, and one for each document that has none."""
    rows: list[list[str | Decimal | date | None]] = [[*say("reconcile.columns").split(", ")]]
    for result in results:
        head = [result.source, result.legal_name, result.tax_id, say(f"reconcile.{result.status}")]
        for each in result.differences:
            place = each.evidence.place if each.evidence else None
            rows.append([*head, each.message, each.start, each.until, each.monthly, each.currency, place])
        if not result.differences:
            rows.append([*head, result.message, *[None] * 5])
    return rows
