"""A table of customers, a draft for each row."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from aira_chat.documents.document import Document, LazyPages, Page, Table
from aira_chat.documents.formats.text import delimiter_of, split_rows
from aira_chat.language.brazil import is_cnpj, is_cpf
from aira_chat.language.tax_ids import CNPJ
from aira_chat.language.words import fold, words
from aira_chat.messages import listed, number, say
from aira_chat.progress import report
from aira_chat.readers.parties.addresses import house_number, parse_address
from aira_chat.readers.parties.customer import checks, read_customer
from aira_chat.readers.parties.labels import field_of, may_be_a_name
from aira_chat.readers.parties.lexicon import NOT_THEIR_MAIL, PROVIDER_ROLES, SENT_BILLS, word_set
from aira_chat.schemas.drafts import CustomerDraft, cause_of, field_label
from aira_chat.schemas.evidence import Evidence, Finding

_HEADING_WITHIN = 30  # rows
_REPORT_EVERY = 1000
_PROVIDER = re.compile(rf"(?:^|[\t\n])(?:{PROVIDER_ROLES})(?:[:\t\n]|$)")
_NOTE = re.compile(
    r"#|(?:sub)?total|fonte|obs|nota\b|gerado|exportado|emitido|atualizado|pagina|fim\b|source|note|generated|\d+ "
    r"(?:registros|clientes|linhas|rows)"
)
_SCIENTIFIC = re.compile(r"\d[.,]?\d*E\+\d\d", re.IGNORECASE)
_MARKUP = re.compile(r"</?[a-z]{1,6}>|\*\*|\[\d{1,2}m")
_ERROR = re.compile(r"#[A-ZÚ/0]{3,6}[!?]|#N/[AD]")
_BILLS = re.compile(rf"\b{SENT_BILLS}\b")
_SELLER = re.compile(rf"\b(?:{NOT_THEIR_MAIL}|representante|gerente|comercial)\b")
_OF_THE_CUSTOMER = word_set("""
    e mail mails email emails endereco correio eletronico address de do da para p s cliente empresa contato principal
    secundario alternativo adicional copia cc fiscal corporativo obrigatorio customer client company contact primary
""")
_NOTHING = {"", "-", "--", "–", "—", "n/a", "na", "n/d", "null", "none", "nan"}

Columns = dict[str, list[int]]


def read_customer_list(document: Document) -> list[CustomerDraft] | None:
    """None when the document is no list of two or more rows. A bad row is a draft with an "error" finding."""
    drafts = []
    for part in document.walk():
        for draft in _rows(part):
            drafts.append(draft)
            if len(drafts) % _REPORT_EVERY == 0:
                report(say("parties.rows_read", count=number(len(drafts))))
    return drafts if len(drafts) > 1 else None


def _tables(document: Document) -> Iterator[tuple[Page, Table]]:
    """Outside a spreadsheet, a table is a list only when it is what the document is about: a contract's is not."""
    for page in document.pages:
        tables = page.tables or _pasted(page)
        inside = sum(len(CNPJ.findall(page.text, table.start, table.end)) for table in tables)
        if not any(table.numbers for table in tables):
            lines = [_line_table(page)] if not inside else []
            tables = [table for table in lines if table] or (
                tables if 1 < inside >= len(CNPJ.findall(page.text)) - 1 else []
            )
            prose = len(page.text) - sum(table.end - table.start for table in tables)
            if not tables or prose > 600 or _PROVIDER.search(fold(page.text[:5000])):
                if isinstance(document.pages, LazyPages):
                    return
                continue
        yield from ((page, table) for table in tables)


def _pasted(page: Page) -> list[Table]:
    """CSV pasted into a message, perhaps under a line of the operator's own."""
    start = page.text.rfind("\n", 0, max(0, fold(page.text[:1000]).find("cnpj"))) + 1
    start = max(start, page.text.rfind("\n\n", 0, start) + 2 if "\n\n" in page.text[:start] else 0)
    if delimiter := delimiter_of(page.text[start:], expected=False):
        return [Table(split_rows(page.text[start:], delimiter), start, len(page.text))]
    return []


def _line_table(page: Page) -> Table | None:
    """Customers typed one to a line, each with its CNPJ and its e-mail."""
    lines = [line for line in page.text.split("\n") if CNPJ.search(line)]
    if (
        len(lines) < 2
        or not all("@" in line and len(CNPJ.findall(line)) == 1 for line in lines)
        or re.search(r"(?i)contratad|doravante", page.text)
    ):
        return None
    return Table([[line] for line in lines], page.text.find(lines[0]), page.text.rfind(lines[-1]) + len(lines[-1]))


def _heading(rows: list[list[str]]) -> tuple[int, Columns] | None:
    for index, row in enumerate(rows[:_HEADING_WITHIN]):
        columns: Columns = {}
        for column, label in enumerate(row):
            if (field := field_of(label)) and not _is_anothers(row, column, field in columns):
                columns.setdefault(field, []).append(column)
        names = [column for column, label in enumerate(row) if may_be_a_name(label)]
        if names and "legal_name" not in columns:
            columns["legal_name"] = names
        if "number" in columns:  # a "Nº" that comes before the street numbers the rows
            columns["number"] = [at for at in columns["number"] if at > columns.get("street", [0])[0]] or [
                at for at in columns["number"] if at
            ]
        if "tax_id" in columns and len(columns) > 1 and not any(map(CNPJ.search, row)):
            return index, columns
    return None


def _is_anothers(heading: list[str], column: int, is_repeated: bool) -> bool:
    """ "E-mail do vendedor", or a second plain "E-mail" that follows the column "Vendedor"."""
    said = words(re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", heading[column]))
    if field_of(heading[column]) == "emails" and any(word.isalpha() for word in set(said) - _OF_THE_CUSTOMER):
        return not _BILLS.search(" ".join(said))
    return is_repeated and any(_SELLER.search(fold(label)) for label in heading[max(column - 2, 0) : column])


def _unused(heading: list[str], rows: list[list[str]], columns: Columns, evidence: Evidence) -> Iterator[Finding]:
    used = {at for field, places in columns.items() for at in (places if field == "emails" else places[:1])}
    filled = {
        at for row in rows if not _is_no_customer(row) for at, cell in enumerate(row) if cell.lower() not in _NOTHING
    }
    if labels := [heading[at] or say("parties.no_heading") for at in sorted(filled - used) if at < len(heading)]:
        evidence = evidence.model_copy(update={"quote": "\t".join(labels)})
        quoted = listed(f"“{label}”" for label in labels)
        yield Finding.of("warning", "parties.unused_columns", evidence=evidence, place=evidence.place, columns=quoted)


def _rows(document: Document) -> Iterator[CustomerDraft]:
    carried: tuple[list[str], Columns] | None = None  # a table that goes on across pages has its heading on the first
    for page, table in _tables(document):
        first, columns = _heading(table.rows) or (-1, None)
        if columns:
            carried = (table.rows[first], columns)
        elif carried and not page.sheet and len(carried[0]) == len(table.rows[0]):
            columns = carried[1]
        elif not _has_a_cnpj_a_row(table):
            continue
        if len(table.rows) < 6 and _PROVIDER.search(fold(page.text[table.start : table.end])):
            continue
        start, unused = table.start, list[Finding]()
        for index, row in enumerate(table.rows):
            line = "\t".join(row)
            evidence = _place(document, page, table.numbers[index] if table.numbers else index + 1, start, line)
            if index == first and columns:
                unused = list(_unused(row, table.rows[first + 1 :], columns, evidence))
            elif index > first and not _is_no_customer(row) and not (carried and row == carried[0]):
                draft = _draft(_values(row, columns) if columns else _unlabelled(row), evidence)
                if not draft.refusals:
                    draft.findings, unused = draft.findings + unused, []
                yield draft
            start += len(line) + 1


def _has_a_cnpj_a_row(table: Table) -> bool:
    counts = [len(CNPJ.findall("\t".join(row))) for row in table.rows if any(row)]
    return counts.count(1) > max(1, 0.6 * len(counts))


def _is_no_customer(row: list[str]) -> bool:
    filled = [cell for cell in row if any(map(str.isalnum, cell))]
    return not filled or (len(filled) < 3 and bool(_NOTE.match(fold(filled[0]))) and not any(map(CNPJ.search, filled)))


def _place(document: Document, page: Page, row: int, start: int, line: str) -> Evidence:
    cell = say("parties.row", row=row)
    if len(document.pages) > 1:
        cell = f"{page.sheet}, {cell}" if page.sheet else say("parties.row_of_page", page=page.number, row=row)
    return document.evidence(page, start, start + len(line)).model_copy(update={"cell": cell, "quote": line})


def _values(row: list[str], columns: Columns) -> dict[str, Any]:
    cells = {
        field: [
            text
            for at in places
            if at < len(row) and (text := _bare(row[at])).lower() not in _NOTHING and not _ERROR.match(text)
        ]
        for field, places in columns.items()
    }
    values: dict[str, Any] = {field: filled[0] for field, filled in cells.items() if filled}
    if "emails" in values:
        found = re.findall(r"[^\s,;/|<>]*@[^\s,;/|<>]*", " ".join(cells["emails"]).lower().replace("mailto:", ""))
        values["emails"] = list(dict.fromkeys(found)) or [values["emails"]]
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


def _bare(cell: str) -> str:
    """Without the markup that exports leave behind."""
    return " ".join(_MARKUP.sub("", cell).replace("&nbsp;", " ").replace("&amp;", "&").split())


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


def _unlabelled(row: list[str]) -> dict[str, Any]:
    """With no heading, a row is read as if it had been typed."""
    draft = read_customer(Document.typed(", ".join(cell for cell in row if cell)))
    values = {path: getattr(draft, path) for path in draft.evidence}
    written = CNPJ.search("\t".join(row))
    return {"tax_id": written[0], **values} if written else values


def _draft(values: dict[str, Any], evidence: Evidence) -> CustomerDraft:
    faults: dict[str, str] = {}
    try:
        draft = CustomerDraft(**values)
    except ValidationError as error:
        for field in dict.fromkeys(str(each["loc"][0]) for each in error.errors()):
            faults[field] = _fault(field, values.pop(field))
        draft = CustomerDraft(**values)
    draft.evidence = dict.fromkeys(values, evidence)
    causes = list(faults.values())
    if missing := [field_label(field) for field in draft.missing if field not in faults]:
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
