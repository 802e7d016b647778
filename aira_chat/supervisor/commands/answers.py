"""Answers that are only a value or an option, and the words that pick or untick a row."""

import re

from aira_chat.drafting.items import Item
from aira_chat.drafting.task import Task, customer_of
from aira_chat.language.names import name_words
from aira_chat.language.words import words as words_of
from aira_chat.operations.names import customers_called, every_word
from aira_chat.readers.prices import read_plan_name
from aira_chat.schemas.edits import Edit
from aira_chat.schemas.fields import plain
from aira_chat.supervisor.commands.words import FILLER, Words
from aira_chat.supervisor.editing import apply_edits, leave_the_rest_of_a_name, pick
from aira_chat.supervisor.work import Work

_FIRST_DAYS = {"from", "start_date"}
_LAST_DAYS = {"until", "end_date", "last_day", "expires"}
_DENIALS = {"nao", "not", "isn", "nem", "nunca", "menos", "sem"}
_OPENER = re.compile(r"^(?:(?:[eé]|eh|it's|it is) )?(?:(?:[ao]|d[ao]|no) )?(?:plano )?", re.IGNORECASE)


def bare_answer(work: Work, words: Words) -> list[str]:
    """A message that is nothing but the value asked for."""
    task = work.task
    item, path = task.item_asked_about, (task.asked and task.asked.path) or ""
    if not item or not (path.startswith(("fields.", "terms.")) or path == "plan.name"):
        return []
    trial = words.copied()
    if (value := _value_for(path, trial, work)) is None or trial.left(frozenset({"dia"})):
        return []
    words.seen = trial.seen
    if path == "fields.from":  # the row's other changes were waiting for the same day
        for other in task.of_kind("change_terms", "change_prices", row=item.row):
            other.fields = {"from": value} | other.fields
    if path == "fields.customer":
        leave_the_rest_of_a_name(work, item.text("customer"), value)
    apply_edits(work, item, [Edit(path=path, value=value)])
    return [path]


def _value_for(path: str, words: Words, work: Work) -> str | None:
    name = path.rpartition(".")[2]
    if name in _FIRST_DAYS | _LAST_DAYS | {"month"} and (found := words.take("(?:(?:a partir de|ate) )?<date:day>")):
        if name == "last_day" and (not words.written_date(found, "day").has_day or "partir" in found[0]):
            return None
        day = words.day(found, "day", last=name in _LAST_DAYS)
        return f"{day:%Y-%m}" if name == "month" else str(day)
    if name == "percent" and (found := words.take("(?P<minus>-)?(?:<percent:size>|<amount:number>)")):
        return (found["minus"] or "") + plain(words.amount(found, "size" if found["size"] else "number"))
    if name in ("amount", "price", "instalments", "due_day", "due_days") and (found := words.take("<amount:value>")):
        return plain(words.amount(found, "value"))
    said = _OPENER.sub("", words.text).strip(" .\"“”'")
    if name in ("customer", "billed_to"):
        is_one = len(said.split()) <= 8 and (sum(map(str.isdigit, said)) >= 9 or customers_called(work.book, said)[0])
    elif name == "plan":
        is_one = bool(said and len(said) < 80 and work.book.plan(said))
    else:
        is_one = (
            name in ("name", "description")
            and len(said.split()) <= 4
            and not set(words_of(said)) & (_DENIALS | {"mesmo"})
        )
        said = (name == "name" and read_plan_name(words.text)) or said
    if not is_one or "?" in words.text:
        return None
    words.consume(0, len(words.text))
    return said


def explained_option(work: Work, words: Words) -> bool:
    """The option that the message opens by naming: "progressivo, cada faixa com seu preço"."""
    asked = work.task.asked
    opening = re.split(r"[,:;.]\s", words.text, maxsplit=1)[0]
    said = set(words_of(opening))
    if not asked or not work.task.item_asked_about or said & _DENIALS or not words.left():
        return False
    own = [
        {word for text in (option.label, *option.words) for word in words_of(text)} - FILLER for option in asked.options
    ]
    hits = [
        index
        for index, known in enumerate(own)
        if said - FILLER
        and said - FILLER <= known | set(words_of(asked.text))
        and said & (known - set().union(*own[:index], *own[index + 1 :]))
    ]
    if len(hits) != 1:
        return False
    pick(work, hits[0])
    echoed = frozenset(words_of(asked.text))
    words.consume(0, len(opening))
    if not words.left(echoed):
        words.consume(0, len(words.text))
    return True


def _rows_named(task: Task, said: str) -> list[int]:
    if numbered := re.fullmatch(r"(?:item|registro|record) (\d{1,6})", " ".join(words_of(said))):
        return [int(numbered[1]) - 1] if int(numbered[1]) - 1 in task.rows() else []
    wanted = set(name_words(said))
    return [number for number, row in task.rows().items() if wanted and wanted <= _names_of(row)]


def _names_of(row: list[Item]) -> set[str]:
    named = {word for item in row if item.customer for word in every_word(item.customer)}
    return named | set(
        words_of(" ".join([customer_of(row) or "", row[0].name, *(item.plan.name or "" for item in row if item.plan)]))
    )


def untick(work: Work, words: Words) -> bool:
    """ "Tira a Fulana", "todos menos a Fulana" and "só a Fulana", when that is the whole message."""
    task, trial = work.task, words.copied()
    verbs = (
        "(?P<keep>so|apenas|somente|only)|tir(?:a|e|ar)|remov(?:e|a|er)"
        "|(?:tod[oa]s )?(?:menos|exceto)|(?:all )?except|skip"
    )
    found = trial.take(f"(?:{verbs}) (?:[ao]s? |the )?<name:row>(?=[.!]?$)")
    if (
        not found
        or trial.left()
        or len(task.rows()) < 2
        or len(rows := _rows_named(task, trial.said(found, "row"))) != 1
    ):
        return False
    for item in task.items:
        item.left_out = (item.row != rows[0]) if found["keep"] else item.left_out or item.row == rows[0]
    work.changed = True
    return True


def row_meant(task: Task, words: Words) -> list[Item]:
    """The only row, the one that the message names, or the one that is being asked about."""
    rows = task.rows()
    if len(rows) <= 1:
        return next(iter(rows.values()), [])
    found = words.find("(?P<only>(?:d[aoe]|n[ao]) <name:row>)(?= (?:e|para|pra) |[,:])")
    if found and len(named := _rows_named(task, words.said(found, "row"))) == 1:
        words.consume(*found.span("only"))
        return rows[named[0]]
    asked = task.item_asked_about
    return rows[asked.row] if asked else []
