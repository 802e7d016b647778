"""The customers of a list, a draft for each row."""

import re
import unicodedata
from decimal import Decimal
from functools import cache
from typing import Any

from pydantic import ValidationError

from aira_chat.documents.document import Document
from aira_chat.language.brazil import is_cnpj, is_cpf
from aira_chat.language.tax_ids import CNPJ
from aira_chat.language.words import fold
from aira_chat.messages import listed, number, say
from aira_chat.progress import report
from aira_chat.readers.list_columns import CUSTOMER_FIELDS
from aira_chat.readers.lists import ListTable, Row, find_lists
from aira_chat.readers.parties.addresses import house_number, parse_address
from aira_chat.readers.parties.customer import checks, read_customer
from aira_chat.schemas.drafts import CustomerDraft, cause_of, field_label
from aira_chat.schemas.evidence import Evidence, Finding

_REPORT_EVERY = 1000
_SCIENTIFIC = re.compile(r"\d[.,]?\d*E\+\d\d", re.IGNORECASE)
_ERROR = re.compile(r"#[A-ZÚ/0]{3,6}[!?]|#N/[AD]")


def read_customer_list(document: Document) -> list[CustomerDraft] | None:
    """None when the document is no list of two or more rows. A bad row is a draft with an "error" finding."""
    drafts: list[CustomerDraft] = []
    for table in (table for table in find_lists(document) if not table.heading or "tax_id" in table.fields.values()):
        unused = _unused(table)
        for row in table.rows:
            values = customer_values(by_field(row, table.fields)) if table.heading else unlabelled(row)
            drafts.append(draft := row_draft(values, row.evidence))
            if not draft.refusals:
                draft.findings, unused = draft.findings + unused, []
            report_rows(len(drafts))
    return drafts if len(drafts) > 1 else None


def report_rows(count: int) -> None:
    if count % _REPORT_EVERY == 0:
        report(say("parties.rows_read", count=number(count)))


def _unused(table: ListTable) -> list[Finding]:
    headings = table.unused({name: field if field in CUSTOMER_FIELDS else None for name, field in table.fields.items()})
    if not (headings and table.heading):
        return []
    evidence = table.heading.model_copy(update={"quote": "\t".join(headings)})
    quoted = listed(f"“{heading}”" for heading in headings)
    return [Finding.of("warning", "parties.unused_columns", evidence=evidence, place=evidence.place, columns=quoted)]


def by_field(row: Row, fields: dict[str, str | None]) -> dict[str, str]:
    """A row's cells by the field that each gives. E-mails may come in several columns."""
    cells: dict[str, str] = {}
    for heading, text in row.cells.items():
        if field := fields.get(heading):
            cells[field] = f"{cells[field]} {text}" if field == "emails" and field in cells else cells.get(field, text)
    return cells


def customer_values(cells: dict[str, str]) -> dict[str, Any]:
    values: dict[str, Any] = {
        field: text for field, text in cells.items() if field in CUSTOMER_FIELDS and not _ERROR.match(text)
    }
    if "country" in values:
        values["country"] = _country_code(values["country"])
    if "emails" in values:
        found = re.findall(r"[^\s,;/|<>]*@[^\s,;/|<>]*", values["emails"].lower().replace("mailto:", ""))
        values["emails"] = list(dict.fromkeys(found)) or [values["emails"]]
    if values.get("country", "BR") != "BR":
        return values
    for field, digits in (("tax_id", 14), ("zip_code", 8)):
        if field in values:
            values[field] = _padded(values[field], digits)
    if "number" in values:
        values["number"] = _house_number(values["number"])
    for field in ("street", "city"):
        whole = field in values and ("number" not in values if field == "street" else "state" not in values)
        if whole or (field == "street" and field in values and "city" not in values):
            parts = parse_address(values[field], field)
            values = parts | values | {field: parts.get(field, values[field])}
    return values


@cache
def _country_code(written: str) -> str:
    from babel import Locale

    names = (each for language in ("pt", "en") for each in Locale(language).territories.items())
    return next((code for code, name in names if fold(name) == fold(written)), written.upper())


def _house_number(written: str) -> str:
    digits = re.sub(r"[.,]00?$|(?<=\d)[ ,](?=\d{3}$)", "", unicodedata.normalize("NFKC", written))
    if _SCIENTIFIC.fullmatch(digits) and len(digits) < 12 and digits[-2:] < "06":
        return f"{Decimal(digits.replace(',', '.')):.0f}"
    return house_number(digits) or written


def _padded(written: str, digits: int) -> str:
    """A number cell has no leading zeros, and may have gained a decimal place or thousands marks."""
    bare = re.sub(r"[.,]00?$", "", written)
    if re.fullmatch(r"\d{1,3}(?:[.,]\d{3})+", bare):
        bare = re.sub(r"[.,]", "", bare)
    if not bare.isdecimal():
        return written
    padded = bare.zfill(digits)
    if digits == 14 and len(bare) in (9, 10) and not is_cnpj(padded) and is_cpf(bare.zfill(11)):
        return bare.zfill(11)
    plausible = len(bare) >= 7 if digits == 8 else len(bare) == 14 or (padded[8:10] == "00" and is_cnpj(padded))
    return padded if plausible else written


def unlabelled(row: Row) -> dict[str, Any]:
    """With no heading, a row is read as if it had been typed."""
    draft = read_customer(Document.typed(", ".join(row.cells.values())))
    values = {path: getattr(draft, path) for path in draft.evidence}
    written = CNPJ.search(row.evidence.quote)
    return {"tax_id": written[0], **values} if written else values


def row_draft(values: dict[str, Any], evidence: Evidence, *, whole: bool = True) -> CustomerDraft:
    """Unless it must be `whole`, a field that it lacks is no fault."""
    faults: dict[str, str] = {}
    try:
        draft = CustomerDraft(**values)
    except ValidationError as error:  # with a bad country, the fields that depend on it are checked as Brazil's
        for field in dict.fromkeys(str(each["loc"][0]) for each in error.errors()):
            faults[field] = _fault(field, values.pop(field))
        draft = CustomerDraft(**values)
    draft.evidence = dict.fromkeys(values, evidence)
    causes = list(faults.values())
    if missing := [field_label(field) for field in draft.missing if whole and field not in faults]:
        causes.append(say("parties.row_lacks", fields=listed(missing)))
    if causes:
        name = draft.legal_name or say("parties.nameless")
        refusal = Finding.of(
            "error", "parties.bad_row", evidence=evidence, place=evidence.place, name=name, causes="; ".join(causes)
        )
        draft.findings.append(refusal)
    else:
        draft.findings += checks(draft)
    return draft


def _fault(field: str, value: Any) -> str:
    written = ", ".join(value) if isinstance(value, list) else value
    cause = say("common.bad_value")
    try:
        CustomerDraft(**{field: value})
    except ValidationError as error:
        cause = cause_of(error)
    if _SCIENTIFIC.fullmatch(written):
        cause = say("parties.scientific")
    return say("parties.bad_cell", field=field_label(field), value=written, cause=cause)
