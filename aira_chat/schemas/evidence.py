"""Where a value came from, and what deserves a look."""

from decimal import Decimal
from typing import Literal, Self

from aira_chat.messages import say
from aira_chat.schemas.fields import Amount, Schema

Origin = Literal["read", "ocr", "typed", "inferred", "assumed", "registry", "platform"]
Severity = Literal["info", "warning", "error"]


class Evidence(Schema):
    """`start` and `end` are character offsets into the page's text. For a cell, `quote` is its formula or value."""

    origin: Origin = "read"
    file: str | None = None
    file_id: str | None = None
    page: int | None = None
    cell: str | None = None
    start: int | None = None
    end: int | None = None
    quote: str = ""

    @property
    def place(self) -> str:
        if self.cell:
            return f"{self.file}, {self.cell}" if self.file else self.cell
        if self.file and self.page:
            return say("common.page", file=self.file, page=self.page)
        return self.file or say("common.message")


class Finding(Schema):
    """An `error` is a refusal. `cost` is the money at stake in one period, where that can be told."""

    severity: Severity
    code: str
    message: str
    cost: Amount | None = None
    evidence: Evidence | None = None

    @classmethod
    def of(
        cls,
        severity: Severity,
        key: str,
        /,
        *,
        cost: Decimal | None = None,
        evidence: Evidence | None = None,
        **values: object,
    ) -> Self:
        return cls(severity=severity, code=key, message=say(key, **values), cost=cost, evidence=evidence)

    @classmethod
    def dismissed(cls, passage: Evidence, part: str = "") -> Self:
        """A passage, or the given part of it, was left out of the record. A proposal lists it as not applied."""
        quote, part = " ".join(passage.quote.split()), " ".join(part.split())
        is_whole = part.strip(" .") in ("", quote.strip(" ."))
        message = say("review.dismissed" if is_whole else "review.dismissed_part", quote=quote, part=part)
        return cls(severity="warning", code="review.dismissed", message=message, evidence=passage)
