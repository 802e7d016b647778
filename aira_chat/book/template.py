"""An empty list to fill in, whose headings are read with no model."""

from aira_chat.documents.table_export import Value, table_csv, table_xlsx
from aira_chat.messages import say

FIELDS = (
    "legal_name", "trade_name", "tax_id", "emails", "street", "number", "complement", "neighborhood", "city", "state",
    "zip_code", "plan", "start_date", "end_date", "due_day", "adjustment_index", "fixed_fee", "setup_fee", "discount",
    "discount_on", "discount_until",
)  # fmt: skip
_AS_TEXT = ("tax_id", "zip_code", "number")  # a spreadsheet would drop their leading zeros


def template() -> dict[str, bytes]:
    """By file name. It has no example row, which someone would forget to delete."""
    headings: list[Value] = list(say("importing.template_headings").split(";"))
    name = say("importing.template_file")
    workbook = table_xlsx({name: [headings]}, [FIELDS.index(field) for field in _AS_TEXT])
    return {f"{name}.xlsx": workbook, f"{name}.csv": table_csv([headings])}
