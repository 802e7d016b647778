"""CSV for download."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"\s*[=+@＝＋＠－-]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9][0-9.,]*")


def to_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """With the semicolons and the BOM that Brazilian Excel expects. No cell starts a formula."""
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _inert(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell
