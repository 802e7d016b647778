"""Who approved what, when, from which file, and what the platform said. The database refuses to change a line."""

import json
from typing import TYPE_CHECKING

from pydantic import JsonValue
from sqlalchemy import Connection, Engine, exists, insert, select

from aira_chat.store.tables import audit

if TYPE_CHECKING:
    from aira_chat.store.ledger import Entry

COLUMNS = (
    "when", "actor", "thread", "proposal", "platform", "action", "kind", "key", "record_id",
    "files", "payload", "answer", "outcome", "detail", "author",
)  # fmt: skip
_OUTCOMES = {"sending": "unknown", "lost": "failed"}


def append_line(connection: Connection, entry: "Entry", sent: JsonValue, answer: JsonValue) -> None:
    """Without the requests as `sent`, the line holds them as they were approved."""
    approved = [payload.model_dump(mode="json") for payload in entry.write.payloads]
    line = entry.model_dump(include={*COLUMNS, "position"} - {"files"}) | {
        "action": entry.write.action,
        "kind": entry.write.kind,
        "files": "; ".join(f"{file.name} (sha256:{file.id})" for file in entry.files),
        "payload": _as_text(sent or approved or entry.write.after.model_dump(mode="json")),
        "answer": _as_text(answer) if answer else "",
        "outcome": "note" if entry.read_back else entry.state,  # A write is "written" on one line only.
    }
    connection.execute(insert(audit), line)


def _as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


class Audit:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def entries(self, record_id: str | None = None) -> list[dict[str, str]]:
        """Oldest first, as flat text under `COLUMNS`.

        A line goes in before each request, so that a crash leaves a trace. It is shown only while no result follows it.
        """
        later = audit.alias()
        same_write = (later.c[name] == audit.c[name] for name in ("proposal", "position", "platform", "actor"))
        answered = exists().where(later.c.id > audit.c.id, *same_write)
        query = select(audit).where((audit.c.outcome != "sending") | ~answered).order_by(audit.c.id)
        if record_id is not None:
            query = query.where(audit.c.record_id == record_id)
        with self._engine.connect() as connection:
            return [
                {name: row[name] or "" for name in COLUMNS}
                | {"when": row["when"].isoformat(timespec="seconds")}
                | {"author": row["author"] or row["actor"]}
                | {"outcome": _OUTCOMES.get(row["outcome"], row["outcome"])}
                for row in connection.execute(query).mappings()
            ]
