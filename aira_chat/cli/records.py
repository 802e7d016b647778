"""`aira-chat list`, `audit`, `doctor` and `sandbox`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec

from aira_chat.api_client.platform import Held, Listing
from aira_chat.cli.output import show, show_json, tell
from aira_chat.context import Context
from aira_chat.describe import describe
from aira_chat.documents.csv_export import to_csv
from aira_chat.errors import AiraError
from aira_chat.language.brazil import labelled_tax_id
from aira_chat.messages import day, say
from aira_chat.sandbox.server import SandboxServer
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Contract
from aira_chat.settings import Settings
from aira_chat.store.audit import COLUMNS

_MARKS = {"info": "ok", "warning": "!!", "error": "XX"}


def list_records(settings: Settings, records: str, as_json: bool) -> None:
    with Context(settings) as context:
        platform = context.platform
        lists: dict[str, Callable[[], Listing[Held]]] = {
            "customers": platform.customers,
            "plans": platform.plans,
            "contracts": platform.contracts,
        }
        listing = lists[records]()
    for stored in listing.items:
        record = stored.record
        if as_json:
            fields = record.as_json() if isinstance(record, CustomerDraft) else record.model_dump(mode="json")
            marks = {"from_ledger": stored.from_ledger, "remark": stored.remark, "due": stored.due}
            show_json({"id": stored.id, **fields, **{name: mark for name, mark in marks.items() if mark}})
        else:
            whose = [labelled_tax_id(record.tax_id)] if isinstance(record, Contract) else []
            notes = [stored.remark or (say("schedule.waits", due=day(stored.due)) if stored.due else None)]
            lines = [*whose, *map(str.strip, describe(record).splitlines()), *filter(None, notes)]
            show(f"{stored.id}  {'; '.join(lines)}")
    if listing.caveat:
        tell(listing.caveat)


def export_audit(settings: Settings, as_json: bool) -> None:
    with Context(settings) as context:
        entries = context.store.audit.entries()
    if as_json:
        for entry in entries:
            show_json(entry)
    else:
        sys.stdout.buffer.write(to_csv([COLUMNS, *([entry[name] for name in COLUMNS] for entry in entries)]))


def doctor(settings: Settings) -> bool:
    """Prints each check, and tells whether none failed."""
    from aira_chat.llm.doctor import diagnose

    findings = []
    try:
        with Context(settings) as context:
            findings.append(
                Finding.of("info", "cli.store_ok", place="PostgreSQL" if settings.database_url else settings.home)
            )
            findings += context.platform.diagnose()
            findings += filter(None, [context.schedule.overdue()])
            if faults := context.archive.check():
                findings.append(Finding.of("warning", "cli.index_faults", count=len(faults)))
    except AiraError as error:
        findings.append(Finding(severity="error", code="setup", message=str(error)))
    findings.append(Finding.of("info", "cli.ocr_ok") if find_spec("rapidocr") else Finding.of("warning", "cli.no_ocr"))
    findings += diagnose(settings)
    for finding in findings:
        show(f"[{_MARKS[finding.severity]}] {finding.message}")
    return all(finding.severity != "error" for finding in findings)


def serve_sandbox(settings: Settings, port: int) -> None:
    key = settings.platform_key.get_secret_value() if settings.platform_key and settings.platform == "sandbox" else None
    with Context(settings) as context, SandboxServer(context.store, port, key) as server, suppress(KeyboardInterrupt):
        tell(say("cli.sandbox_at", url=f"http://127.0.0.1:{port}"))
        server.serve_forever()
