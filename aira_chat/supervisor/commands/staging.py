"""Puts parsed commands into the task."""

import re

from aira_chat.deals.steps import live, not_undone
from aira_chat.drafting.items import Item, under
from aira_chat.drafting.operations import DEAL_START
from aira_chat.errors import AiraError
from aira_chat.language.names import name_words
from aira_chat.language.words import words as words_of
from aira_chat.messages import say
from aira_chat.operations.names import every_word, find_customer
from aira_chat.operations.problems import Problem, choice
from aira_chat.operations.sentences import summary
from aira_chat.schemas.drafts import ContractDraft
from aira_chat.schemas.edits import Edit, Question
from aira_chat.supervisor.commands.changes import Parsed
from aira_chat.supervisor.commands.unread import doubt
from aira_chat.supervisor.commands.words import TAKEN, Words
from aira_chat.supervisor.work import Work

_UP_TO_A_PAUSE = re.compile(rf"[^{TAKEN},;:?!(\n]+")
_PRONOUNS = {"ele", "ela", "dele", "dela", "deles", "them"}
_TERMS = {"fields.due_day", "fields.due_days", "fields.adjustment_index", "fields.start_date"}
_RENAMED = {
    "adjust_prices": {"fields.adjustment_index": "fields.index"},
    "grant_credit": {"fields.until": "fields.expires"},
    "change_terms": {"fields.until": "fields.set.end_date"} | {path: path.replace(".", ".set.") for path in _TERMS},
}


def row_in_hand(work: Work, named: str | None) -> int | None:
    """The row of the one customer of the task, new or with a new deal, whose names hold every word."""
    said = set(name_words(named or ""))
    items = work.conversation.task.items if work.conversation.task and said else []
    rows = [item.row for item in items if item.customer and said <= every_word(item.customer)]
    rows += [
        item.row for item in items if item.op == "start_deal" and said == {*name_words(item.text("customer") or "")}
    ]
    return rows[0] if len(set(rows)) == 1 else None


def stage(work: Work, commands: list[Parsed]) -> None:
    """A command that names no customer is about the one before it, and from the same day."""
    in_hand = [row_in_hand(work, each.customer) for each in commands]
    task = work.task if in_hand[0] is not None else work.start_task()
    last: Item | None = None
    for parsed, row in zip(commands, in_hand, strict=True):
        named = parsed.customer
        if named and set(words_of(named)) <= _PRONOUNS:
            named = None if last else work.conversation.recent
        elif name_words(named or "") in (["contrato"], ["contract"]):
            named = None
        follows = None if named else last
        item = task.add(parsed.command.op, follows.row if follows else row)
        item.terms = ContractDraft() if item.op == "start_deal" else None
        item.fields = {"customer": named} if named and row is None else {}
        if follows and "from" in follows.fields and item.op == "change_terms":
            item.fields |= {"from": follows.fields["from"]}
        fill(work, item, parsed)
        last = item
    work.changed = True


def fill(work: Work, item: Item, parsed: Parsed) -> None:
    words, edits, task = parsed.words, parsed.edits, work.task
    if item.op == "change_prices" and (terms := [edit for edit in edits if edit.path in _TERMS]):
        edits = [edit for edit in edits if edit not in terms]
        other = task.add("change_terms", item.row, fields=dict(item.fields))
        other.apply(_renamed("change_terms", terms + [edit for edit in edits if edit.path == "fields.from"]))
        # A change of terms has no end, so one that was said for it is not carried out.
        doubt(work, other, [edit.evidence.quote for edit in edits if edit.path == "fields.until"])
    item.apply(_renamed(item.op, edits))
    if item.op in ("start_deal", "change_plan"):
        take_plan_name(work, item, words, parsed.after_head)
    if item.op == "undo" and "proposal" not in item.fields:
        if not work.conversation.approved:
            raise AiraError(say("chat.nothing_approved"))
        item.set("proposal", work.conversation.approved)
    if item.op == "cancel":
        _name_the_operation(work, item, parsed.kind)
    if item.op == "adjust_prices" and not {"percent", "index"} & item.fields.keys():
        item.questions.append(Question.of("contract.how_much", path="fields.percent"))
    elif item.op == "adjust_prices" and "percent" in item.fields and "index" in item.fields and words.left():
        item.set("percent", None)  # "pelo IPCA mais 2%" is not 2%
    if not parsed.command.read:
        doubt(work, item, words.left())
    elif words.left():
        reader = task.add("change_prices", item.row) if item.op == "change_plan" else item
        reader.unread.append(words.rest())
    elif item.op == "change_prices" and item.text("from") == DEAL_START and task.of_kind("change_terms", row=item.row):
        task.remove(item)


def _renamed(op: str, edits: list[Edit]) -> list[Edit]:
    names = _RENAMED.get(op, {})
    return [edit.model_copy(update={"path": names.get(edit.path, edit.path)}) for edit in edits]


def take_plan_name(work: Work, item: Item, words: Words, start: int) -> None:
    """The longest name in the catalogue that stands there. "Ouro Plus" does not name "Ouro", so it is taken whole."""
    found = _UP_TO_A_PAUSE.match(words.seen, start)
    if not found or not (said := words.text[slice(*found.span())].rstrip(". ").split()):
        return
    known = {tuple(words_of(plan.name)) for plan in work.book.catalogue}
    sizes = [size for size in range(len(said), 0, -1) if tuple(words_of(" ".join(said[:size]))) in known]
    size = sizes[0] if sizes else 1
    while size < len(said) and (said[size].istitle() or said[size] == "plan") and not said[size].startswith("R$"):
        size += 1
    name = " ".join(said[:size])
    at = words.text.index(name, found.start())
    words.consume(at, at + len(name))
    item.set("plan", name.strip("\"“”'"))


def _name_the_operation(work: Work, item: Item, kind: str | None) -> None:
    """The customer's only operation of that kind. With several, or none, the operator is asked."""
    try:
        account = work.book.account(find_customer(work.book, item.text("customer") or "").tax_id or "")
    except Problem:
        item.set("operation", "?")  # the customer is asked about first, and then which operation
        return
    made = [each.operation for each in live(not_undone(account.steps)) if each.operation.op == kind]
    if len(made) == 1:
        item.set("operation", made[0].id)
    else:
        options = [choice(summary(each), "operation", each.id) for each in made]
        item.questions += under("fields", [Question.of("chat.which_operation", path="operation", options=options)])
