"""Reconciling in the chat: what differs is told, and what would mend it becomes the draft."""

from functools import partial

from pydantic import JsonValue

from aira_chat.documents.table_export import table_csv
from aira_chat.errors import AiraError
from aira_chat.messages import number, say
from aira_chat.reconciliation.files import reconcile
from aira_chat.reconciliation.results import Difference, Reconciliation, result_text, table, tally
from aira_chat.schemas.evidence import Evidence
from aira_chat.supervisor.work import Work

_MOST_TOLD = 20


def reconcile_files(work: Work) -> None:
    """This message's files, or else the last that were sent."""
    if not (files := work.turn.files or work.conversation.last_files):
        raise AiraError(say("reconcile.attach"))
    results = reconcile([(file.name, partial(work.context.open_file, file)) for file in files], work.book)
    told = results if len(results) <= _MOST_TOLD else [each for each in results if each.status != "matches"]
    work.turn.said += [tally(results), *(result_text(each, with_operations=False) for each in told[:_MOST_TOLD])]
    if len(told) > _MOST_TOLD:
        work.tell("reconcile.more", count=number(len(told) - _MOST_TOLD))
    work.turn.sources += [it.evidence for each in told[:_MOST_TOLD] for it in each.differences if it.evidence]
    work.offer_download(say("reconcile.file"), table_csv(table(results)))
    if mendable := [each for each in results if each.operations]:
        _stage(work, mendable)
        sources = {each.file_id for each in mendable} | {each.source.partition(" › ")[0] for each in mendable}
        work.task.files += [file for file in files if {file.id, file.name} & sources and file not in work.task.files]


def _stage(work: Work, results: list[Reconciliation]) -> None:
    """A row for each deal, so that any of them can be unticked."""
    task, work.changed = work.task if work.is_new_task else work.start_task(), True
    by_deal: dict[tuple[str | None, str | None], list[Reconciliation]] = {}
    for result in results:
        by_deal.setdefault((result.tax_id, result.deal), []).append(result)
    for own in by_deal.values():
        differences, row = [it for each in own for it in each.differences], None
        for operation in {str(it): it for each in own for it in each.operations}.values():
            fields = {name: value for name, value in operation.items() if name != "op"}
            marks, name = _evidence(operation, differences), own[0].legal_name or ""
            row = task.add(str(operation["op"]), row, fields=fields, evidence=marks, name=name).row
    task.is_list |= len(by_deal) > 1


def _evidence(operation: dict[str, JsonValue], differences: list[Difference]) -> dict[str, Evidence]:
    placed = [(each, each.evidence) for each in differences if each.evidence]
    for holder in ("prices", "set"):
        if isinstance(values := operation.get(holder), dict):
            own = (pair for pair in placed if pair[0].field.partition(".")[0] in values)
            ordered = sorted(own, key=lambda pair: str(pair[0].start) == operation.get("from"))
            return {f"{holder}.{each.field}": mark for each, mark in ordered}
    return {"words": placed[0][1]} if placed else {}
