"""Finds the lists in a document: tables with a customer in each row, under whatever titles and headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from aira_chat.documents.document import Document, LazyPages, Page, Table
from aira_chat.documents.formats.text import delimiter_of, split_rows
from aira_chat.language.brazil import is_cnpj, is_cpf
from aira_chat.language.tax_ids import CNPJ
from aira_chat.language.words import fold
from aira_chat.messages import say
from aira_chat.readers.list_columns import field_named, fields_of, is_sellers
from aira_chat.readers.parties.labels import may_be_a_name
from aira_chat.readers.parties.lexicon import PROVIDER_ROLES
from aira_chat.schemas.evidence import Evidence

_HEADING_WITHIN = 30  # rows
_SAMPLE = 50  # rows, by whose cells a column with an unusual heading is known
_PROVIDER = re.compile(rf"(?:^|[\t\n])(?:{PROVIDER_ROLES})(?:[:\t\n]|$)")
_NOTE = re.compile(
    r"#|(?:sub)?total|fonte|obs|nota\b|gerado|exportado|emitido|atualizado|pagina|fim\b|source|note|generated|\d+ "
    r"(?:registros|clientes|linhas|rows)"
)
_TOTAL = re.compile(r"(?:sub ?|grand )?tota(?:l|is)\b|soma\b")
_MARKUP = re.compile(r"</?[a-z]{1,6}>|\*\*|\[\d{1,2}m")
_NOTHING = {"", "-", "--", "–", "—", "n/a", "na", "n/d", "null", "none", "nan"}


@dataclass(frozen=True)
class Row:
    """`cells` are by heading, and hold only what is filled."""

    cells: dict[str, str]
    evidence: Evidence


@dataclass
class ListTable:
    """`fields` are by heading: what each column seems to hold. `notes` are its titles, totals and footnotes.

    With no heading, its columns are numbered and it has no `heading`.
    """

    page: Page
    fields: dict[str, str | None]
    heading: Evidence | None
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def filled(self, heading: str) -> list[str]:
        return [row.cells[heading] for row in self.rows if heading in row.cells]

    def unused(self, fields: dict[str, str | None]) -> list[str]:
        """The filled columns that give no field. One that only numbers the rows says nothing."""
        counted = [str(number + 1) for number in range(len(self.rows))]
        return [each for each, field in fields.items() if not field and self.filled(each) not in ([], counted)]


def find_lists(document: Document, *, any_table: bool = False) -> list[ListTable]:
    """With `any_table`, a sheet is taken for a list even when nothing in it is known to name a customer."""
    found = [table for part in document.walk() for table in _lists(part) if table.rows]
    if found or not any_table:
        return found
    sheets = [(part, page, table) for part in document.walk() for page in part.pages[:50] for table in page.tables]
    if not (largest := max(sheets, key=lambda each: len(each[2].rows), default=None)):
        return []
    rows = largest[2].rows
    widest = max(range(len(rows[:_HEADING_WITHIN])), key=lambda at: sum(map(bool, rows[at])))
    return [_read(*largest, range(widest, widest + 1))]


def is_a_list(tables: list[ListTable]) -> bool:
    """One customer alone is a form, unless it is a sheet's row with a deal."""
    rows = sum(len(table.rows) for table in tables)
    return rows > 1 or any("plan" in table.fields.values() for table in tables)


def other_pages(document: Document, tables: list[ListTable]) -> Iterator[tuple[Document, Page]]:
    """What came with the lists: a workbook's other sheets, and the opening of an e-mail or of another attachment."""
    listed = {id(table.page) for table in tables}
    for part in document.walk():
        pages = part.pages if part.pages and part.pages[0].sheet else part.pages[:1]
        yield from ((part, page) for page in pages if id(page) not in listed and page.text.strip())


def _lists(document: Document) -> Iterator[ListTable]:
    last: ListTable | None = None  # a table that goes on across pages has its heading on the first
    for page, table in _tables(document):
        heading = _heading(table.rows)
        if _names_the_parties(table.rows, heading):
            continue
        if heading:
            yield (last := _read(document, page, table, heading))
        elif last and not page.sheet and len(last.fields) == len(table.rows[0]):
            yield _read(document, page, table, range(0), last)
        elif _has_a_cnpj_a_row(table):
            yield _read(document, page, table, range(0))


def _names_the_parties(rows: list[list[str]], heading: range | None) -> bool:
    """A contract's short table of who sells and who buys. A list's column for the seller does not make it one."""
    if len(rows) >= 6:
        return False
    body = rows[heading.stop :] if heading and "legal_name" in _columns(rows, heading).values() else rows
    return bool(_PROVIDER.search(fold("\n".join("\t".join(row) for row in body))))


def _tables(document: Document) -> Iterator[tuple[Page, Table]]:
    """Outside a spreadsheet, a table is a list only when it is what the document is about: a contract's is not."""
    for page in document.pages:
        tables = page.tables or (_pasted(page) if page.text.count("@") > 1 or not document.is_laid_out else [])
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


def _heading(rows: list[list[str]]) -> range | None:
    """The one or two rows that head the list: found by their words, or else as those above its first tax id."""
    top = rows[:_HEADING_WITHIN]
    known = [sum(bool(field_named(cell)) or may_be_a_name(cell) for cell in {*row}) * _is_labels(row) for row in top]
    at = known.index(max(known))
    if known[at] < 2:
        widest = max(sum(map(bool, row)) for row in top)
        data = (at for at, row in enumerate(top) if any(map(_is_tax_id, row)) and 2 * sum(map(bool, row)) > widest)
        at = next(data, 0) - 1
        if at < 0 or not _is_labels(rows[at]):
            return None
    above, below = (rows[at - 1] if at else []), (rows[at + 1] if at + 1 < len(rows) else [])
    if _is_labels(below) and not all(rows[at]) and not re.search(r"\d", "".join(below)) and at + 2 < len(rows):
        is_a_heading = any(field_named(cell) or not own for cell, own in zip(below, rows[at], strict=False) if cell)
        span = range(at, at + 1 + is_a_heading)
    else:
        span = range(at - (_is_labels(above) and not re.search(r"[\d:]", "".join(above))), at + 1)
    fields = list(_columns(rows, span).values())
    is_a_form = not any(one and other for one, other in pairwise(fields))  # it has a value after each label
    is_by_name = "plan" in fields and ("legal_name" in fields or "trade_name" in fields) and not is_a_form
    return span if "tax_id" in fields or is_by_name else None


def _is_labels(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) > 1 and not any("@" in cell or _is_tax_id(cell) or CNPJ.search(cell) for cell in filled)


def _is_tax_id(cell: str) -> bool:
    """A number cell has lost its leading zeros."""
    if not re.fullmatch(r"[\w./ -]{11,20}", cell) or sum(map(str.isdigit, cell)) < 6:
        return False
    return is_cnpj(cell.zfill(14)) or ("." in cell and is_cpf(cell))


def _columns(rows: list[list[str]], heading: range) -> dict[str, str | None]:
    """A column is called by its heading, after the one above it where it would share that with another."""
    width = max(map(len, rows[: heading.stop + _SAMPLE]))
    lines = [[_bare(cell) for cell in row] + [""] * (width - len(row)) for row in rows[heading.start : heading.stop]]
    upper, lower = ([[""] * width] * 2 + lines)[-2:]
    own = [low or high for high, low in zip(upper, lower, strict=True)]
    spanning = [next(filter(None, upper[at::-1]), "") for at in range(width)]
    groups = [group if low and low != group else "" for group, low in zip(spanning, lower, strict=True)]
    columns: dict[str, str | None] = {}
    for at, found in enumerate(fields_of(own, groups)):
        name = f"{groups[at]} {own[at]}".strip() if own.count(own[at]) > 1 or len(own[at]) < 2 else own[at]
        columns[name if name and name not in columns else f"{name} ({at + 1})".strip()] = found
    body = [row for row in rows[heading.stop : heading.stop + _SAMPLE] if not _is_no_customer(row)]
    for wanted, fits in (("tax_id", _is_tax_id), ("emails", lambda cell: "@" in cell)) if heading else ():
        fitting = [
            name
            for at, name in enumerate(columns)
            if not (columns[name] or field_named(own[at]) or is_sellers(f"{groups[at]} {name}"))
            and sum(fits(row[at]) for row in body if at < len(row)) > 0.6 * len(body)
        ]
        if wanted not in columns.values() and len(fitting) == 1:
            columns[fitting[0]] = wanted
    return columns


def _read(document: Document, page: Page, table: Table, heading: range, before: ListTable | None = None) -> ListTable:
    found = ListTable(
        page, before.fields if before else _columns(table.rows, heading), before.heading if before else None
    )
    start, headings = table.start, table.rows[heading.start : heading.stop]
    for index, row in enumerate(table.rows):
        line = "\t".join(row)
        evidence = _place(document, page, table.numbers[index] if table.numbers else index + 1, start, line)
        start += len(line) + 1
        if index in heading:
            found.heading = evidence
        elif index < heading.start or _is_no_customer(row):
            found.notes += filter(None, [" ".join(line.split())])
        elif row not in headings and not (found.heading and fold(line) == fold(found.heading.quote)):
            names = [*found.fields, *(f"({at + 1})" for at in range(len(found.fields), len(row)))]
            found.fields |= dict.fromkeys(names[len(found.fields) :])
            cells = {name: text for name, cell in zip(names, row, strict=False) if (text := filled(cell))}
            found.rows.append(Row(cells, evidence))
    return found


def filled(cell: str) -> str:
    """What a cell says, which is nothing for a dash or "n/a"."""
    return "" if (text := _bare(cell)).lower() in _NOTHING else text


def _bare(cell: str) -> str:
    """Without the markup that exports leave behind."""
    return " ".join(_MARKUP.sub("", cell).replace("&nbsp;", " ").replace("&amp;", "&").split())


def _has_a_cnpj_a_row(table: Table) -> bool:
    counts = [len(CNPJ.findall("\t".join(row))) for row in table.rows if any(row)]
    return counts.count(1) > max(1, 0.6 * len(counts))


def _is_no_customer(row: list[str]) -> bool:
    """A blank line, a note, or a line of totals."""
    first, *others = [cell for cell in row if any(map(str.isalnum, cell))] or [""]
    if not first or not (_NOTE.match(fold(first)) or _TOTAL.match(fold(first))):
        return not first
    are_sums = all(re.fullmatch(r"(?:R|US)?\$? ?[\d.,]+%?(?: \w+)?", cell) and not _is_tax_id(cell) for cell in others)
    return (len(others) < 2 or are_sums) and not any(map(CNPJ.search, row))


def _place(document: Document, page: Page, row: int, start: int, line: str) -> Evidence:
    cell = say("parties.row", row=row)
    if len(document.pages) > 1:
        cell = f"{page.sheet}, {cell}" if page.sheet else say("parties.row_of_page", page=page.number, row=row)
    return document.evidence(page, start, start + len(line)).model_copy(update={"cell": cell, "quote": line})
