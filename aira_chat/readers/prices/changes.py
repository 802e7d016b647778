"""What an answer, a correction or an amendment changes in a draft. It changes only what the text changes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from aira_chat.documents.document import Document, Page
from aira_chat.language.words import blanked
from aira_chat.messages import say
from aira_chat.readers.prices.charge_changes import change_charges
from aira_chat.readers.prices.coverage import AMOUNTS, PRICE_WORDS
from aira_chat.readers.prices.doubts import is_a_proviso
from aira_chat.readers.prices.editor import Editor
from aira_chat.readers.prices.left_out import read_without_doubts, units_in
from aira_chat.readers.prices.metrics import gather
from aira_chat.readers.prices.names import spelled_out_name
from aira_chat.readers.prices.notes import Notes, dismiss, option, priced
from aira_chat.readers.prices.passages import all_sentences, pricing_sentences, statements_of
from aira_chat.readers.prices.scopes import add_discount, add_limit, add_phase, mentioned, metrics_of
from aira_chat.readers.prices.sentences import Sentence
from aira_chat.readers.prices.settling import closing_edits, quote_asked_about
from aira_chat.readers.prices.short_answers import answer_with_amount, read_settings
from aira_chat.readers.prices.statements import PRICED, Statement, of_kind
from aira_chat.readers.prices.tokens import Token, split_at, tags_of
from aira_chat.readers.prices.unsupported import refuse_the_unsupported
from aira_chat.schemas.drafts import PlanDraft, field_label
from aira_chat.schemas.edits import Changes, Question
from aira_chat.schemas.plan_values import with_dismissals

_ASSUMED = {"currency": "BRL", "interval": "month"}
_FIELD_OF = {"fee": "fixed_fee", "setup": "setup_fee", "included": "included", "overage": "unit_price"}
_FIELD_OF |= {"minimum": "minimum", "cap": "maximum"}
_NAMING = {"name", "plan", "filler", "the", "for", "colon", "change"}


def read_plan_changes(document: Document, draft: PlanDraft, asked: Question | None) -> Changes:
    """Empty for a text that says nothing of prices. Raises `Unsupported` for a rule that no plan can state."""
    editor = Editor(draft.model_copy(deep=True), asked.path or "" if asked else "", is_typed=document.name is None)
    if editor.is_typed:
        editor.quote = quote_asked_about(asked)
        if answer_with_amount(editor, document):
            return editor.changes()
        document = _after_settings(editor, document)
    statements = statements_of(pricing_sentences(document))
    statements = [replace(each, kind="leftover") if _is_a_difference(each) else each for each in statements]
    refuse_the_unsupported(statements, gather(statements))

    def read(kept: list[Statement]) -> tuple[Editor, Notes]:
        trial = replace(editor, draft=editor.draft.model_copy(deep=True), edits=[*editor.edits], notes=Notes())
        rest = change_charges(trial, kept)
        for statement in rest:
            _change(trial, statement)
        for field in _ASSUMED:
            _change_unit(trial, field, kept)
        _change_name(trial, document)
        _ask_about_the_rest(trial, document, rest)
        return trial, trial.notes

    final, _ = read_without_doubts(statements, read, is_whole_rule=not draft.has_prices)
    final.edits[:0] = closing_edits(final, draft, document, asked)  # first, while the question still has its index
    return with_dismissals(final.changes(), draft)


def _is_a_difference(statement: Statement) -> bool:
    """The 20 of "aumenta R$ 20" or "sobe em R$ 20" is no new value."""
    tokens = [token for token in statement.sentence.tokens if token.tag not in ("filler", "plus")]
    return (
        statement.kind in ("fee", "setup", "rate", "minimum", "cap")
        and bool(statement.sentence.tags & {"change.move", "remove"})
        and any(
            one.names & {"change.move", "remove", "in"} and other is statement.anchor for one, other in pairwise(tokens)
        )
    )


def _after_settings(editor: Editor, document: Document) -> Document:
    """Reads the name, the meter and the like, and blanks them out so that "Ouro 500" leaves no number behind."""
    text = document.pages[0].text
    spans = list(read_settings(editor, document))
    if named := spelled_out_name(text):
        editor.put("name", named["name"].strip(), document.evidence(document.pages[0], *named.span("name")))
        spans.append(named.span())
    for start, end in spans:
        text = blanked(text, start, end)
    return replace(document, pages=[Page(1, text)])


def _change_name(editor: Editor, document: Document) -> None:
    """ "Plano Ouro" names a draft with no name, or renames one when the message says so and no more."""
    for sentence in all_sentences(document) if editor.is_typed else []:
        for name in [token for token in sentence.tokens if token.tag == "name"][:1]:
            if editor.draft.name is None or {token.tag for token in sentence.tokens} <= _NAMING:
                editor.put("name", name.text, sentence.source.evidence(name.start, name.end))


def _change(editor: Editor, statement: Statement) -> None:
    draft = editor.draft
    if statement.kind in ("fee", "setup"):
        _change_fee(editor, statement)
    elif statement.kind in ("minimum", "cap"):
        _change_limit(editor, statement)
    elif statement.kind == "denial":
        _remove(editor, statement)
    elif statement.kind == "discount":
        draft.discounts = []
        is_all_it_says = not statement.sentence.tags & {"money", "with", "plus"} and "já" not in statement.quote.lower()
        add_discount(draft, statement, editor.notes, is_an_order=editor.is_typed and is_all_it_says)
        editor.put_whole("discounts", statement)
    elif statement.kind == "phase":
        draft.phases = []
        add_phase(draft, statement, editor.notes)
        editor.put_whole("phases", statement)
    elif statement.kind == "amount":
        _place_amount(editor, statement)


def _change_fee(editor: Editor, statement: Statement) -> None:
    path = "fixed_fee" if statement.kind == "fee" else "setup_fee"
    adds = statement.tags & {"plus", "change.add"} and getattr(editor.draft, path) and not editor.edits
    # In an amendment, "o módulo fiscal custará R$ 200 mensais" is a further fee, not a new value for the old one.
    is_named = bool(statement.tags & {"fee", "setup", "was"})
    of_something_else = statement.tags & {"unit", "count", "usage"} or (
        statement.label and "product" not in statement.tags
    )
    if adds or (of_something_else and not is_named):
        total = (getattr(editor.draft, path) or 0) + statement.price
        add = option(say("prices.add_to", what=field_label(path), total=priced(statement, total)), {path: str(total)})
        editor.notes.ask("prices.bare_amount", statement, None, [add, dismiss(statement)], amount=priced(statement))
    else:
        editor.put_price(path, statement)


def _place_amount(editor: Editor, statement: Statement) -> None:
    """An amount with no word for what it is goes where the old value stands, or in a plan's only price."""
    places = editor.prices()
    if statement.token("was"):
        places = {path: value for path, value in places.items() if value == statement.number("was")}
    if len(places) == 1 and statement.tags & {"was", "change", "pay.noun"} and not statement.label:
        editor.put_price(next(iter(places)), statement)
    else:
        editor.ask_where(statement)


def _limits_meant(draft: PlanDraft, field: str, statement: Statement) -> list[int]:
    holders = [index for index, limit in enumerate(draft.limits) if getattr(limit, field) is not None]
    if named := mentioned(statement, metrics_of(draft)):
        return [index for index in holders if set(draft.limits[index].covers) == set(named)]
    if "invoice" in statement.tags and draft.fixed_fee:
        return [index for index in holders if draft.limits[index].with_fixed_fee]
    return holders


def _change_limit(editor: Editor, statement: Statement) -> None:
    field = "minimum" if statement.kind == "minimum" else "maximum"
    meant = _limits_meant(editor.draft, field, statement)
    may_be_units = field == "minimum" and any(charge.minimum_units for charge in editor.draft.charges)
    if len(meant) == 1:
        editor.put_price(f"limits.{meant[0]}.{field}", statement)
    elif meant or may_be_units or any(getattr(limit, field) is not None for limit in editor.draft.limits):
        editor.ask_where(statement, field)
    else:
        add_limit(editor.draft, statement, editor.notes)
        editor.put_whole("limits", statement)


def _remove(editor: Editor, denial: Statement) -> None:
    kind, at = denial.denied, denial.evidence
    with_allowance = editor.charge_meant(denial.whole, lambda charge: charge.included > 0)
    if kind in ("fee", "setup"):
        editor.put("fixed_fee" if kind == "fee" else "setup_fee", "0", at)
    elif kind in ("discount", "phase"):
        for name in ("phases", "discounts") if kind == "discount" else ("phases",):
            editor.put(name, [], at)
    elif kind in ("minimum", "cap"):
        _remove_limit(editor, denial)
    elif kind == "allowance" and with_allowance is not None:
        editor.put(f"charges.{with_allowance}.included", "0", at)
    elif "rollover" not in denial.tags:
        editor.notes.leftover(denial)


def _remove_limit(editor: Editor, denial: Statement) -> None:
    draft, field = editor.draft, "minimum" if denial.denied == "minimum" else "maximum"
    meant = _limits_meant(draft, field, denial.whole)
    floors = [index for index, charge in enumerate(draft.charges) if charge.minimum_units and field == "minimum"]
    has_another = not meant and any(getattr(limit, field) is not None for limit in draft.limits)
    if len(meant) + len(floors) > 1 or has_another:
        editor.notes.leftover(denial)
    elif floors:
        editor.put(f"charges.{floors[0]}.minimum_units", None, denial.evidence)
    else:
        for index in meant:
            setattr(draft.limits[index], field, None)
        draft.limits = [limit for limit in draft.limits if limit.minimum is not None or limit.maximum is not None]
        editor.put_whole("limits", denial)


def _change_unit(editor: Editor, field: str, statements: Sequence[Statement]) -> None:
    """A new period or currency would reprice the whole plan, so an amount that alone is in one is left out."""
    cues = [cue for cue in of_kind(statements, "cue") if units_in(cue, field)]
    cues = [cue for cue in cues if "word" not in cue.sentence.tags or cue.sentence.tags & {"pay", "invoice", "plan"}]
    own = getattr(editor.draft, field) or _ASSUMED[field]
    amounts = [each for each in of_kind(statements, *PRICED) if set(units_in(each, field)) - {own}]
    if cues or (amounts and not editor.has_untouched_prices()):
        editor.put(field, units_in((cues or amounts)[0], field)[0], (cues or amounts)[0].evidence)
        return
    for amount in amounts:
        editor.notes.placed.add(amount)
        editor.notes.leftover(amount, why="two_periods" if field == "interval" else "two_currencies")


def _ask_about_the_rest(editor: Editor, document: Document, statements: Sequence[Statement]) -> None:
    """A typed message may be about anything, so its leftovers count only when it speaks of prices."""
    metrics = metrics_of(editor.draft)
    doubts = [s for s in statements if s.kind == "leftover" or (s.kind == "remark" and is_a_proviso(s, metrics))]
    left_out, doubts = [s for s in doubts if s.left_out], [s for s in doubts if not s.left_out]
    doubts = [replace(s, tokens=[t for t in s.tokens if not _is_settled(editor, t, s.sentence)]) for s in doubts]
    # One question for each sentence, on all that was not understood in it.
    by_sentence = (
        [*own] for _, own in groupby((doubt for doubt in doubts if doubt.tokens), lambda each: each.sentence)
    )
    doubts = [replace(own[0], tokens=[token for doubt in own for token in doubt.tokens]) for own in by_sentence]
    of_prices = any(_speaks_of_prices(doubt, metrics) for doubt in left_out + doubts)
    reprices = any(edit.path != "name" for edit in editor.edits)
    if reprices or not editor.is_typed or (of_prices and not document.pages[0].text.rstrip().endswith("?")):
        for doubt in left_out + doubts:
            editor.notes.leftover(doubt)
    for sentence in [] if editor.is_typed else all_sentences(document):
        is_an_index = {"aside.adjustment", "percent"} <= tags_of(sentence.words)
        if is_an_index and not sentence.tags & {"money", "aside.penalty"}:
            editor.notes.leftover(Statement("leftover", sentence, sentence.words), why="adjustment")


def _is_settled(editor: Editor, token: Token, sentence: Sentence) -> bool:
    """A word that announces a change that was made, or that names something which stays as it is."""
    if token.note == "correction" or (token.tag == "was" and editor.edits and "quantity" in sentence.tags):
        return True
    if token.tag in AMOUNTS:
        return False
    if token.tag == "discount" or token.text == "pediu":  # only the reason for "baixa a mensalidade pra R$ 790"
        return bool(editor.edits) and "change.move" in sentence.tags and "percent" not in sentence.tags
    if token.tag == "change":  # "sobe a franquia pra 80" gives the new value; "sobe a franquia em 80" does not
        before = [one.tag for one, other in pairwise(sentence.tokens) if other.tag in AMOUNTS]
        return bool(editor.edits and before) and set(before) <= {"for", "to", "was"}
    clause = next((part for part in split_at(sentence.tokens, {"comma", "semicolon"}) if token in part), [])
    is_edited = any(edit.path.endswith(_FIELD_OF.get(token.tag, "?")) for edit in editor.edits)
    is_listed = token.tag in _FIELD_OF and sentence.tokens[-1].tag == "kept" and "money" not in sentence.tags
    return is_listed or "kept" in tags_of(clause) or (is_edited and not sentence.tags & {"money", "percent", "not"})


def _speaks_of_prices(doubt: Statement, metrics: list[str]) -> bool:
    if doubt.tags & (PRICE_WORDS | {"money", "percent", "fee"}):
        return True
    return bool(doubt.tags & {"quantity", "range", "remove"} and mentioned(doubt.whole, metrics))
