"""What a person approves, and what became of it."""

import hashlib
import json
from typing import Literal, Self

from pydantic import JsonValue

from aira_chat.schemas.drafts import Check, SourcePoint
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.fields import Kind, Schema
from aira_chat.schemas.records import Record


class FileRef(Schema):
    """A stored file. Its id is the SHA-256 of its bytes."""

    id: str
    name: str


class Payload(Schema):
    """One request as the platform will get it. Ids that an earlier request will be given stand as placeholders."""

    method: str
    path: str
    body: JsonValue


class Write(Schema):
    """One change to the platform.

    `record_id` names the record that an update or an end changes. `follows` is the index of an earlier
    write in the proposal, whose id becomes this contract's `replaces`. `row` is the draft that it came from.
    """

    action: Literal["create", "update", "end"]
    kind: Kind
    before: Record | None = None
    after: Record
    record_id: str | None = None
    follows: int | None = None
    row: int | None = None
    payloads: list[Payload] = []
    evidence: dict[str, Evidence] = {}
    checks: list[Check] = []
    source_points: list[SourcePoint] = []


class Proposal(Schema):
    id: str
    thread: str
    platform: str
    writes: list[Write]
    findings: list[Finding] = []
    files: list[FileRef] = []

    @classmethod
    def of(
        cls,
        thread: str,
        revision: int,
        platform: str,
        writes: list[Write],
        findings: list[Finding] | None = None,
        files: list[FileRef] | None = None,
    ) -> Self:
        """The id covers the thread, the revision, the platform and the content: what is approved is what is written."""
        written = {"action", "kind", "before", "after", "record_id", "follows"}
        content = [write.model_dump(mode="json", include=written) for write in writes]
        digest = hashlib.sha256(json.dumps([thread, revision, platform, content], sort_keys=True).encode())
        return cls(
            id=digest.hexdigest()[:16],
            thread=thread,
            platform=platform,
            writes=writes,
            findings=findings or [],
            files=files or [],
        )


class Outcome(Schema):
    """What became of the write at `index`.

    `detail` says why it failed, or how it differed when read back. `manual` marks a write that the platform
    takes only through its own form: `detail` then holds the values to type.
    """

    index: int
    kind: Kind
    id: str | None = None
    outcome: Literal["written", "failed", "unknown"]
    detail: str = ""
    manual: bool = False
