"""A table of past usage, by month: a column for each metric, a row for each metric, or a column for each month."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from aira_chat.documents.document import Document, Table
from aira_chat.errors import Unreadable
from aira_chat.language.amounts import find_amounts
from aira_chat.language.dates import YEAR_LAST, month_in_cell
from aira_chat.language.words import fold
from aira_chat.messages import Language, listed, say

_WHEN = re.compile(r"\b(?:mes|competencia|periodo|referencia|ref|data|dia|month|period|date)\b")
_BILLED = re.compile(
    r"faturad|cobrad|\bfatura\b|\bpago\b|billed|invoice|charged|^(?:valor|total|valor total|amount)(?: \(?(?:r\$"
    r"|brl)\)?)?$"
)
_METRIC = re.compile(r"metrica|medidor|\bitem\b|produto|servico|tipo|metric|meter|product")
_CUSTOMER = re.compile(r"^(?:cliente|cnpj|razao social|empresa|customer|client)$")
_NOT_USAGE = re.compile(
    r"^(?:id|cod\w*|n[o°]|numero|nf|ano|year|cep|obs\w*|notes?|coment\w+|status|plano|plan|)$|^(?:n[o°.]+"
    r"|numero) d[ao] "
)
_SUMMARY = re.compile(r"#|(?:sub)?total|soma|media|fonte|obs|nota|gerado|exportado|sum|average|source|note|generated")
_DECIMAL_POINT = re.compile(r"\d\.(?:\d\d?|\d{4,})\b|\b0\.\d|\d,\d{3}[.,]\d")
_DECIMAL_COMMA = re.compile(r"\d,(?:\d\d?|\d{4,})\b|\b0,\d|\d\.\d{3}[.,]\d")


@dataclass
class UsagePeriod:
    """`month` is its first day. `usage` is keyed by the file's own words for each metric."""

    month: date
    usage: dict[str, Decimal] = field(default_factory=dict)
    billed: Decimal | None = None


def read_usage(document: Document) -> list[UsagePeriod]:
    """In order of month, with rows of one month added up; empty when the document holds no such table.

    Raises `Unreadable` for a cell that cannot be read, since a month left out would hide a difference.
    """
    for part in document.walk():
        for table in (table for page in part.pages for table in page.tables):
            if periods := _Sheet.of(part, table).periods() or _Sheet.of(part, table).turned().periods():
                return periods
    return []


def _is_month(written: str) -> bool:
    """Plain numbers are left out: they are dates only under a heading that says so."""
    return not re.fullmatch(r"\d+(?:[.,]\d{1,3})?", written) and bool(
        month_in_cell(written) or month_in_cell(written, month_first=True)
    )


@dataclass
class _Sheet:
    file: str
    rows: list[tuple[int, list[str]]]
    exact: bool  # the numbers were cells of a workbook, so a comma is always the decimal mark

    @classmethod
    def of(cls, document: Document, table: Table) -> "_Sheet":
        width = max(map(len, table.rows))
        numbers = table.numbers or range(1, len(table.rows) + 1)
        rows = [(at, row + [""] * (width - len(row))) for at, row in zip(numbers, table.rows, strict=True) if any(row)]
        cells = (
            cell for sheet in (document.workbook.sheets if document.workbook else []) for cell in sheet.cells.values()
        )
        typed_as_text = any(isinstance(cell.value, str) and re.fullmatch(r"\d+,\d{3}", cell.value) for cell in cells)
        return cls(
            document.name or say("common.message"),
            rows,
            document.format in ("xlsx", "xls", "ods") and not typed_as_text,
        )

    def turned(self) -> "_Sheet":
        """With the months across the top, columns become rows."""
        start = next((at for at, (_, row) in enumerate(self.rows[:30]) if sum(map(_is_month, row)) > 1), len(self.rows))
        columns = zip(*(row for _, row in self.rows[start:]), strict=True)
        return _Sheet(self.file, [(self.rows[start][0], list(column)) for column in columns], self.exact)

    def refusal(self, key: str, **values: object) -> Unreadable:
        return Unreadable(say(key, file=self.file, **values))

    def periods(self) -> list[UsagePeriod]:
        if not (found := self._heading()):
            return []
        index, when = found
        heading = self.rows[index][1]
        body = [
            (at, row)
            for at, row in self.rows[index + 1 :]
            if row != heading and _has_digits(row) and not _is_summary(row, when)
        ]
        self._check_one_customer(heading, body)
        filled = [column for column in range(len(heading)) if column != when and any(row[column] for _, row in body)]
        numeric = [at for at in filled if _is_numeric([row[at] for _, row in body]) and not _is_ignored(heading[at])]
        naming = next((at for at in filled if at not in numeric and _METRIC.search(fold(heading[at]))), None)
        billed = _billed_column(heading, numeric)
        if not body or not [at for at in numeric if at != billed]:
            return []
        periods: dict[date, UsagePeriod] = {}
        language = self._language([row[column] for _, row in body for column in numeric])
        for month, (at, row) in zip(self._months(body, when), body, strict=True):
            period = periods.setdefault(month, UsagePeriod(month))
            for column in numeric:
                amount = self._amount(row[column], at, heading[column], language)
                if column != billed:
                    metric = (
                        row[naming]
                        if naming is not None and len(numeric) - (billed is not None) == 1
                        else heading[column]
                    )
                    period.usage[metric] = period.usage.get(metric, Decimal(0)) + (amount or 0)
                elif amount is not None:
                    period.billed = (period.billed or 0) + amount
        return [periods[month] for month in sorted(periods)]

    def _heading(self) -> tuple[int, int] | None:
        """The heading's row, and the column of the months."""
        for index, (_, row) in enumerate(self.rows[:30]):
            below = next((row for _, row in self.rows[index + 1 : index + 3] if _has_digits(row)), None)
            if below and sum(map(bool, row)) > 1 and not any(map(_is_month, row)):
                named = [
                    at
                    for at, label in enumerate(row)
                    if _WHEN.search(fold(label)) and (month_in_cell(below[at]) or _is_month(below[at]))
                ]
                if columns := named or [
                    at for at, cell in enumerate(below) if _is_month(cell) and below is self.rows[index + 1][1]
                ]:
                    return index, columns[0]
        return None

    def _check_one_customer(self, heading: list[str], body: list[tuple[int, list[str]]]) -> None:
        for column, label in enumerate(heading):
            if (
                _CUSTOMER.match(fold(label))
                and len(names := {fold(row[column]): row[column] for _, row in body if row[column]}) > 1
            ):
                raise self.refusal("usage.many_customers", names=listed(list(names.values())[:3]))

    def _months(self, body: list[tuple[int, list[str]]], when: int) -> Iterator[date]:
        full = [at for _, row in body if (at := YEAR_LAST.fullmatch(fold(row[when]))) and at[1]]
        days, months = {int(at[1]) for at in full}, {int(at[2]) for at in full}
        month_first = max(months, default=0) > 12 >= max(days) if full else False
        if len(months) == 1 and len(days) > 1 and max(days) <= 12 and not month_first:
            raise self.refusal("usage.ambiguous_dates", value=full[-1][0])
        for number, row in body:
            if not (month := month_in_cell(row[when], month_first=month_first)):
                raise self.refusal("usage.bad_month", row=number, value=row[when])
            yield month

    def _language(self, cells: list[str]) -> Language:
        """One number that shows its decimal mark settles the others."""
        points = any(map(_DECIMAL_POINT.search, cells)) and not any(map(_DECIMAL_COMMA.search, cells))
        return "en" if points and not self.exact else "pt"

    def _amount(self, written: str, row: int, column: str, language: Language) -> Decimal | None:
        if written.strip(" -–—R$") == "":
            return None
        if self.exact and re.fullmatch(r"\d+,\d+", written):
            return Decimal(written.replace(",", "."))
        if language == "en" and re.fullmatch(r"\d+\.\d+", written):
            return Decimal(written)
        found = find_amounts(re.sub(r"(?<=\d)[ '’](?=\d{3}\b)", "", written), language)
        if len(found) != 1 or re.search(r"[-−(#]|\de[+-]?\d", written.lower()):
            raise self.refusal("usage.bad_number", row=row, column=column, value=written)
        if found[0].ambiguous or (language == "pt" and re.search(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?![\d.,])", written)):
            raise self.refusal("usage.ambiguous_number", row=row, column=column, value=written)
        return found[0].value


def _has_digits(row: list[str]) -> bool:
    """A row of units, or of remarks, has none."""
    return any(char.isdigit() for cell in row for char in cell)


def _is_summary(row: list[str], when: int) -> bool:
    first = fold(next(cell for cell in row if cell)) if any(row) else "#"
    return not _is_month(row[when]) and bool(_SUMMARY.match(first))


def _is_ignored(label: str) -> bool:
    return bool(_NOT_USAGE.search(fold(label)) or _CUSTOMER.match(fold(label)))


def _is_numeric(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return sum(
        bool(re.match(r"[^\w]*(?:R\$|BRL|US\$)?\s*\d", cell)) and not _is_month(cell) for cell in filled
    ) * 2 >= len(filled)


def _billed_column(heading: list[str], numeric: list[int]) -> int | None:
    """A lone "Total" or "Valor" is the usage itself."""
    named = [at for at in numeric if _BILLED.search(fold(heading[at]))]
    plain = [at for at in named if not re.match(r"(?:valor|total|amount)(?: total)?$", fold(heading[at]))]
    return (plain or named)[-1] if plain or (named and len(numeric) > 1) else None
