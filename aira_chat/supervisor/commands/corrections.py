"""A message in mid-task: an answer to the open question, or a correction of the draft."""

import re
from datetime import date
from decimal import Decimal

from aira_chat.documents.document import Document
from aira_chat.drafting.items import Item, within
from aira_chat.drafting.repricing import PRICED, base_plan, open_prices
from aira_chat.drafting.task import Task
from aira_chat.language.swaps import swaps_in
from aira_chat.language.words import words as words_of
from aira_chat.messages import listed
from aira_chat.pricing.metric_words import stems
from aira_chat.readers.formula import read_formula
from aira_chat.readers.prices import read_plan_name
from aira_chat.readers.workbook import read_hints
from aira_chat.schemas.drafts import ContractDraft, PlanDraft, field_label
from aira_chat.schemas.edits import Changes, Edit
from aira_chat.schemas.fields import plain
from aira_chat.schemas.plan_values import values_of
from aira_chat.supervisor.commands import slots
from aira_chat.supervisor.commands.answers import bare_answer, explained_option, row_meant, untick
from aira_chat.supervisor.commands.changes import parse
from aira_chat.supervisor.commands.staging import fill, take_plan_name
from aira_chat.supervisor.commands.unread import LABELS, doubt, take_customer, take_prices
from aira_chat.supervisor.commands.words import Words
from aira_chat.supervisor.editing import apply_edits
from aira_chat.supervisor.work import Work

_SWAPPABLE = ("_fee", "unit_price", "included", "up_to", "minimum", "maximum")
_SLOTS = {
    "start_deal": slots.TERMS_OF_A_DEAL,
    "end_deal": (slots.last_day,),
    "adjust_prices": (slots.scope, slots.since, slots.on_a_day, slots.percent),
    "give_discount": (slots.scope, *slots.DAYS, slots.percent),
    "add_charge": (slots.instalments, slots.month),
    "change_terms": (slots.since, slots.on_a_day),
    "cancel": (slots.since, slots.on_a_day),
} | dict.fromkeys(("change_plan", "change_prices", "pause", "commit_spend"), slots.DAYS)


def correct(work: Work, text: str, *, of_customer: bool = True) -> bool:
    """Whether any of the message was understood. If so, the rest of it is listed or asked about."""
    task, words = work.task, Words(text, work.context.today())
    if untick(work, words):
        return True
    if not (row := row_meant(task, words)):
        return _correct_all(work, words)
    if _further_change(work, row, words):
        return True
    before, untouched = [item.model_dump() for item in row], task.model_copy(deep=not task.is_list)
    paths = bare_answer(work, words) or _swapped_number(work, row, words) or _formula(work, row, words)
    is_picked = explained_option(work, words)
    paths += _terms(work, row, words)
    paths += _customer(work, row, words) if of_customer else []
    paths += _plan_name(work, row, words)
    paths += _prices(work, row, words, alone=not paths and not is_picked) if words.left(LABELS) else []
    if not (paths or is_picked or work.readings or before != [item.model_dump() for item in row]):
        return False
    if words.left(LABELS) and work.conversation.proposal and not (work.is_new_task or task.is_list or work.readings):
        # The words that were not understood may be what says whose values these are, or what they are for.
        work.conversation.task, work.changed = untouched, False
        return False
    labels = list(dict.fromkeys(label for path in paths if (label := field_label(path)) != path))
    if labels and work.conversation.proposal and not work.is_new_task:
        work.tell("chat.changed", fields=listed(labels))  # so that half a correction is not missed
    doubt(work, row[-1], words.left(LABELS))
    work.changed = True
    return True


def _further_change(work: Work, row: list[Item], words: Words) -> bool:
    """A whole sentence with a later date of its own is one more step of the deal, and moves none that is staged."""
    starts = [day for item in row if (day := _start(item))]
    trial = words.copied()
    since = list(slots.since(trial, None))
    if not (starts and since) or str(since[0].value) <= str(max(starts)) or words.find("na verdade|ops|errei|actually"):
        return False
    parsed = parse(words.text, work.context.today())
    if parsed and not parsed.customer and parsed.command.op == "change_terms":
        fill(work, work.task.add("change_terms", row[0].row), parsed)
    elif trial.take("passa a ser|passa para|becomes"):
        since += slots.until(trial, None)
        work.task.add("change_prices", row[0].row, unread=[trial.rest()]).apply(since)
    else:
        return False
    work.changed = True
    return True


def _correct_all(work: Work, words: Words) -> bool:
    """A date or a percentage, with no row named and no other word, is for every row of a bulk change."""
    items, trial = work.task.items, words.copied()
    if not items or items != work.task.in_group(items[0].group):
        return False
    edits = [edit for slot in _SLOTS.get(items[0].op, ()) for edit in slot(trial, _start(items[0]))]
    if not edits or trial.left():
        return False
    for item in items:
        _terms(work, [item], words.copied())
    return True


def _applied(work: Work, item: Item, part: str, changes: Changes) -> list[str]:
    edits = [edit.model_copy(update={"path": f"{part}.{edit.path}".rstrip(".")}) for edit in changes.edits]
    apply_edits(work, item, edits)
    item.change(part, changes.model_copy(update={"edits": []}))
    return [edit.path for edit in edits]


def _swapped_number(work: Work, row: list[Item], words: Words) -> list[str]:
    """ "Não é 260, é 620" changes the one number of the draft that is 260."""
    for spans in swaps_in(words.text):
        sides = [Words(words.text[slice(*span)], work.context.today()) for span in spans]
        if _swapped_index(work, row, *(side.text.upper() for side in sides)):
            words.consume(0, len(words.text))
            return ["terms.adjustment_index"]
        found = [side.take("(?:dia )?(?:<amount:value>|<percent:share>)") for side in sides]
        if not (found[0] and found[1]) or any(side.left() for side in sides):
            continue
        old, new = (side.amount(at, at.lastgroup or "") for side, at in zip(sides, (found[0], found[1]), strict=True))
        places = [(item, path) for item in row for path, value in _numbers(item).items() if value == old]
        if len(places) == 1 and found[0].lastgroup == found[1].lastgroup:
            item, path = places[0]
            apply_edits(work, item, [Edit(path=path, value=plain(new), evidence=sides[1].evidence(found[1]))])
            words.consume(0, max(end for _, end in spans))
            return [path]
    return []


def _swapped_index(work: Work, row: list[Item], old: str, new: str) -> bool:
    deal = next((item for item in row if item.terms and item.terms.adjustment_index == old), None)
    if deal and new in ("IPCA", "IGP-M", "INPC"):
        apply_edits(work, deal, [Edit(path="terms.adjustment_index", value=new)])
        return True
    return False


def _numbers(item: Item) -> dict[str, Decimal]:
    held = {
        f"plan.{path}": value
        for path, value in (values_of(item.plan) if item.plan else {}).items()
        if path.endswith(_SWAPPABLE)
    }
    held |= {f"fields.{name}": item.fields.get(name) for name in ("amount", "price", "percent")}
    held |= {"terms.due_day": item.terms.due_day} if item.terms else {}
    if isinstance(prices := item.fields.get("prices"), dict):
        held |= {f"fields.prices.{name}": prices.get(name) for name in ("fixed_fee", "setup_fee")}
    return {path: Decimal(str(value)) for path, value in held.items() if value}


def _formula(work: Work, row: list[Item], words: Words) -> list[str]:
    """A new formula keeps what a formula cannot state, and the name and the metric of the last try."""
    item = next((each for each in row if each.op == "create_plan" and each.plan), None)
    if not (item and (draft := item.plan)):
        return []
    asked = within("plan", work.task.asked)
    if formula := read_formula(Document.typed(words.text), {}):
        kept = {
            name: getattr(formula, name) or getattr(draft, name)
            for name in ("currency", "interval", "setup_fee", "phases")
        }
        item.plan = formula.model_copy(update={"name": read_plan_name(words.text) or draft.name, **kept})
        _keep_the_metric(item.plan, draft, words.text)
        item.source, item.read_with, work.task.texts = None, {}, [words.text]
    elif (draft.formula_plan or (asked and (asked.path or "").startswith("hints"))) and (
        hints := read_hints(words.text)
    ):
        item.change("plan", Changes(edits=hints))
    else:
        return []
    words.consume(0, len(words.text))
    return ["formula"]


def _keep_the_metric(new: PlanDraft, old: PlanDraft, text: str) -> None:
    if len(new.charges) == len(old.charges) == 1 and not new.limits and not stems(new.charges[0].metric) & stems(text):
        metric = old.charges[0].metric
        new.charges[0].metric, new.charges[0].meter = metric, old.charges[0].meter
        for charge in new.formula_plan.charges if new.formula_plan else []:
            charge.metric = metric


def _terms(work: Work, row: list[Item], words: Words) -> list[str]:
    """A date corrects every change of the row that shares it. Where they differ, it is not clear which is meant."""
    dated = [item for item in row if item.op in _SLOTS]
    if any(item.op == "change_plan" for item in dated):
        dated = [item for item in dated if item.op != "change_prices" or "from" in item.fields]
    if not dated or (dated[0].op != "start_deal" and len({_start(item) for item in dated}) > 1):
        return []
    edits = [edit for slot in _SLOTS[dated[0].op] for edit in slot(words, _start(dated[0]))]
    for edit in edits:
        if edit.path == "fields.percent":  # a bare "na verdade 8%" keeps the direction already given
            is_a_cut = (dated[0].text("percent") or "").startswith("-") and str(edit.value)[0].isdigit()
            edit.value = "-" * is_a_cut + str(edit.value).lstrip("+")
    if dated[0].op == "start_deal" and words.take("(?:sem|tira a) data (?:final|de fim)|(?:por )?prazo indeterminado"):
        edits += [Edit(path=f"terms.{name}", value=None) for name in ("end_date", "term_months")]
    if edits:
        apply_edits(work, dated[0], edits)
    for other in dated[1:] if dated[0].op != "start_deal" else []:
        other.apply(edit for edit in edits if edit.path == "fields.from")
    if dated[0].op != "start_deal" and (due := list(slots.due(words, None))):
        terms = next((item for item in row if item.op == "change_terms"), None) or work.task.add(
            "change_terms", row[0].row
        )
        terms.fields = {name: value for name in ("from",) if (value := dated[0].fields.get(name))} | terms.fields
        terms.apply(edit.model_copy(update={"path": edit.path.replace(".", ".set.")}) for edit in due)
        edits += due
    return [edit.path for edit in edits]


def _start(item: Item) -> date | None:
    if item.terms and item.terms.start_date:
        return item.terms.start_date
    written = item.text("from") or item.text("start_date") or item.text("last_day") or ""
    return date.fromisoformat(written) if re.fullmatch(r"\d{4}-\d\d-\d\d", written) else None


def _customer(work: Work, row: list[Item], words: Words) -> list[str]:
    if update := next((item for item in row if item.op == "update_customer"), None):
        if not words.left():
            return []
        update.unread.append(words.rest())
        words.consume(0, len(words.text))
        return ["set"]
    item = next((each for each in row if each.op == "register_customer"), None)
    if not item or not words.left():
        return []
    item.change("customer", Changes())
    assert item.customer
    if not (item.customer.evidence or item.customer.tax_id or item.customer.questions):
        work.read(Document.typed(words.rest()), "customer")
        words.consume(0, len(words.text))
        return []
    changes = take_customer(words, item.customer, within("customer", work.task.asked))
    if changes.questions and not changes.edits:
        words.consume(0, len(words.text))
    return _applied(work, item, "customer", changes) if changes.edits or changes.questions else []


def _plan_name(work: Work, row: list[Item], words: Words) -> list[str]:
    """ "Plano Ouro" moves the deal to that plan of the catalogue, and gives a new customer a deal on it."""
    deal = next((item for item in row if item.op in ("start_deal", "change_plan")), None)
    is_a_customer = all(item.op == "register_customer" for item in row)
    if not (found := words.find("(?:(?:coloca|poe) (?:el[ae] )?)?(?:(?:no|o|pro|on the|on) )?plano?(?= )")) or not (
        deal or is_a_customer
    ):
        return []
    named, trial = Item(id="0", row=0, op="change_plan"), words.copied()
    take_plan_name(work, named, trial, found.end())
    has_its_own = any(item.op == "create_plan" for item in row)
    if not (name := named.text("plan")) or ((has_its_own or not deal) and not work.book.plan(name)):
        return []
    words.seen = trial.seen
    words.consume(*found.span())
    if not deal:
        row.append(deal := work.task.add("start_deal", row[0].row, terms=ContractDraft()))
    deal.set("plan", name)
    return ["plan", *(_terms(work, row, words) if is_a_customer else [])]


def _prices(work: Work, row: list[Item], words: Words, *, alone: bool) -> list[str]:
    """A reader's doubt is taken up only when nothing else in the message was understood."""
    task = work.task
    item = next((each for op in ("create_plan", *PRICED) for each in row if each.op == op), None)
    if not item and any(each.op == "change_plan" for each in row) and words.has_money:
        item = task.add("change_prices", row[0].row)
    if not item:
        return []
    has_no_rule = item.op == "create_plan" and item.plan and not (item.plan.has_prices or item.plan.questions)
    if has_no_rule or (item.op == "start_deal" and not item.text("plan") and words.has_money):
        return _first_rule(work, task, item, words)
    if item.op != "create_plan":
        if not (base := item.base or base_plan(item, row, work.book)):
            return []
        trial = item.copied()
        open_prices(trial, base)
        draft = trial.plan
    else:
        item.change("plan", Changes())
        draft = item.plan
    assert draft
    attempt = words.copied()
    changes = take_prices(attempt, draft, within("plan", task.asked))
    misses_an_option = task.asked and task.asked.options and not any(each.isdigit() for each in words.text)
    if not (changes.edits or (changes.questions and (alone or words.has_money) and not misses_an_option)):
        return []
    words.seen = attempt.seen
    if item.op != "create_plan":
        item.base, item.plan = trial.base, draft
    return _applied(work, item, "plan", changes)


def _first_rule(work: Work, task: Task, item: Item, words: Words) -> list[str]:
    """Until a price is given, earlier words, such as "um plano por consulta", are part of the rule."""
    if not any(each.isdigit() for each in words.text) and not words_of(read_plan_name(words.text) or ""):
        return []
    earlier = task.texts if item.op == "create_plan" and not task.files else []
    task.texts = []
    work.read(Document.typed("\n".join([*earlier, words.rest()])), "plan", rows=[item.row])
    words.consume(0, len(words.text))
    return []
