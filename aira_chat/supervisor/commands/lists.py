"""What can be said of a list with no model: which column is which, a value for all its rows, a mended cell."""

import re
from typing import Any

from aira_chat.book import cells
from aira_chat.book.columns import field_called
from aira_chat.book.mending import mend, read_as
from aira_chat.drafting.task import Import, Task
from aira_chat.errors import InvalidEdit
from aira_chat.language.words import fold, slug, words
from aira_chat.messages import say
from aira_chat.supervisor.commands.words import FILLER
from aira_chat.supervisor.work import Work

_THE, _IS = "(?:(?:[ao]s?|the) )?", "(?:e|sao|is|are)"
_COLUMN = f"{_THE}(?:coluna|column) (?P<heading>.+?)"
_SENTENCES = {
    "column": f"{_COLUMN} {_IS} {_THE}(?P<field>.+)",
    "ignore": f"(?:ignora|ignore) {_COLUMN}",
    "every_row": f"{_THE}(?P<field>.+?) (?:de todos|for all) {_IS} (?P<value>.+)",
    "blank": f"{_THE}(?P<field>.+?) (?:em branco|when blank) {_IS} (?P<value>.+)",
    "only": f"(?:so|only) {_THE}(?:linhas com|rows with) (?P<heading>.+?) (?:igual a|=|equal to) (?P<value>.+)",
    "legend": "(?P<code>.+?) (?:quer dizer|means) (?P<value>.+)",
    "cell": rf"(?:na linha|in row) (?P<row>\d+),? {_THE}(?P<field>.+?) {_IS} (?P<value>.+)",
    "changes_from": f"{_THE}(?:mudancas valem a partir de|changes apply from) (?P<value>.+)",
    "date_order": "(?P<value>dia|day|mes|month) (?:primeiro|first)",
    "customers_only": f"(?:so|only) {_THE}(?:clientes|customers)",
}


def correct_list(work: Work, text: str) -> bool:
    """Whether each sentence of the message was one of these, about the last list of the task."""
    task = work.conversation.task
    if not (task and task.imports):
        return False
    sentences = [each.strip(" ,.") for each in re.split(r"[;\n]", text) if set(words(each)) - FILLER]
    if not sentences or not all(said := [_parsed(each, task) for each in sentences]):
        return False
    for kind, values in filter(None, said):
        source = task.imports[-1]
        read_as(task, source, work.book, **_changes(kind, values, source, task))
    work.changed = True
    return True


def _parsed(sentence: str, task: Task) -> tuple[str, dict[str, str]] | None:
    is_asked_the_start = task.asked and task.asked.code == "importing.which_start"
    if is_asked_the_start and cells.can_read(lambda text: cells.day_in(text, cells.Habits()), sentence):
        return "every_row", {"field": "start_date", "value": sentence}
    for kind, pattern in _SENTENCES.items():
        if found := re.fullmatch(pattern, fold(sentence)):
            values = {name: sentence[slice(*found.span(name))].strip("\"“”'") for name in found.groupdict()}
            if kind == "cell" or "field" not in values or field_called(values["field"]):
                return kind, values
    return None


def _changes(kind: str, values: dict[str, str], source: Import, task: Task) -> dict[str, Any]:
    field, value = field_called(values.get("field", "")), values.get("value", "")
    if kind == "cell":
        _mend(source, task, values)
        return {}
    if kind in ("column", "ignore"):
        return {"columns": {values["heading"]: field}}
    if kind == "only":
        return {"only": {values["heading"]: re.split(" ou | or ", value)}}
    if kind == "legend":
        return {"legend": {values["code"]: value}}
    if kind == "customers_only":
        return {"customers_only": True}
    overruled = [each.heading for mapping in source.mappings for each in mapping.columns if each.field == field]
    return {
        "every_row": {field or kind: fold(value) if kind == "date_order" else value},
        "columns": dict.fromkeys(overruled if kind == "every_row" else []),
    }


def _mend(source: Import, task: Task, values: dict[str, str]) -> None:
    """By the row's line in the file, and by a column's heading or its field."""
    rows = {item.row for item in task.items if source.mapping_of(item.row) and item.place.endswith(f" {values['row']}")}
    if len(rows) != 1 or not (mapping := source.mapping_of(row := rows.pop())):
        raise InvalidEdit(say("importing.no_line", row=values["row"]))
    said, field = values["field"], field_called(values["field"])
    headings = [each.heading for each in mapping.columns if slug(each.heading) == slug(said)]
    headings += [each.heading for each in mapping.columns if field and each.field == field]
    mend(source, row, headings[0] if headings else said, values["value"])
