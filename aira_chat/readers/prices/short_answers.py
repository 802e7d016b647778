"""Typed replies that are no price rule: a bare amount for the open question, a meter, a way of counting."""

import re
from collections.abc import Iterator

from aira_chat.documents.document import Document
from aira_chat.language.stems import stems
from aira_chat.language.words import fold
from aira_chat.readers.prices.editor import Editor, bills_money
from aira_chat.readers.prices.sentences import sources_of
from aira_chat.readers.prices.tokens import Token
from aira_chat.schemas.plan_values import metric_edits

_AROUND_AN_ANSWER = {"filler", "the", "of", "to", "for", "stop", "comma", "pay"}
_MONEY_FIELDS = ("fixed_fee", "setup_fee", "unit_price", "flat_fee", "minimum", "maximum")
_COUNT_FIELDS = ("included", "up_to", "minimum_units", "package_size")
_IS = r"(?: d[aeo]s? [\w ]{1,40}?| of [\w ]{1,40}?| for [\w ]{1,40}?)?(?::| e| eh| sera| fica| para| pra| is| to| =)"
_METER = re.compile(
    rf"\b(?:medidor|meter)(?:{_IS}\s{{1,3}}|\s(?=\w+_))[\"“'`]?(?P<value>\w[\w.-]{{0,80}}(?<!\.))[\"”'`]?"
)
_METRIC = re.compile(
    r"\b(?:metrica|metric)(?::| e| se chama| para| is| to)\s{1,3}[\"“']?(?P<value>\w[\w ]{0,60})[\"”']?"
)
_WAYS = {
    "sum": "soma|sum",
    "last": "ultim[ao](?: valor| leitura)?|last(?: value)?",
    "max": "maximo|maior valor|pico|max(?:imum)?|peak",
    "unique": "unic[oa]s|distint[oa]s|unique|distinct",
}
_COUNTED = re.compile(
    r"\b(?:agregacao|contagem|conta|contar|conte|aggregation|count)(?::| e| is| by| the| pel[oa]| por| os?| as?"
    r"| de){0,3} (?:"
    + "|".join(f"(?P<{way}>{words})" for way, words in _WAYS.items())
    + r")\b(?: do mes| of the month)?(?! ?(?:de |of )?(?:r?\$|\d))"
)
_BY_VOLUME = re.compile(r"\b(?:por|by) volume\b|^\W*volume\W*$")


def answer_with_amount(editor: Editor, document: Document) -> bool:
    """Puts a message that is one amount and no more where the open question points."""
    source = sources_of(document)[0]
    tokens = [token for token in source.tokens if token.tag not in _AROUND_AN_ANSWER]
    if not tokens or tokens[0].value is None or tokens[0].rival is not None or tokens[0].tag == "alarm":
        return False
    amount, nouns, path = tokens[0], tokens[1:], editor.asked
    index, field = editor.asked_charge(), path.rpartition(".")[2]
    is_a_price = (
        not nouns and amount.tag != "percent" and not (index is not None and bills_money(editor.draft.charges[index]))
    )
    is_a_count = amount.tag == "number" and len(nouns) <= 2 and all(noun.tag in ("word", "unit") for noun in nouns)
    evidence = source.evidence(amount.start, amount.end)
    if amount.note not in ("", editor.draft.currency or "BRL"):
        return False
    if (field in _MONEY_FIELDS and is_a_price) or (
        field in _COUNT_FIELDS and is_a_count and _names_the_metric(editor, nouns)
    ):
        editor.put(path, str(amount.value), evidence)
    elif is_a_price and re.fullmatch(r"charges\.\d+\.tiers\.\d+", path):
        editor.put(path, {"unit_price": str(amount.value)}, evidence)
        if field == "1":  # a lone tier needed no mode
            editor.put(f"charges.{index}.mode", None, evidence)
    return bool(editor.edits)


def _names_the_metric(editor: Editor, nouns: list[Token]) -> bool:
    index = editor.asked_charge()
    return not nouns or (index is not None and stems(nouns[0].text)[0] in stems(editor.draft.charges[index].metric))


def read_settings(editor: Editor, document: Document) -> Iterator[tuple[int, int]]:
    """Sets a charge's meter, metric, aggregation or volume mode, and yields the spans that said so."""
    page = document.pages[0]
    text = fold(page.text)
    for field, pattern in (("meter", _METER), ("metric", _METRIC), ("aggregation", _COUNTED), ("mode", _BY_VOLUME)):
        found = pattern.search(text)
        if not found or re.search(
            r"\b(?:nao|not|desconto)\b[\w ]{0,12}$", text[max(found.start() - 20, 0) : found.start()]
        ):
            continue
        words = page.text[slice(*found.span("value"))].strip() if field in ("meter", "metric") else ""
        value = {"meter": words, "metric": words, "aggregation": found.lastgroup, "mode": "volume"}[field]
        if (index := _charge_named(editor, text, found, field)) is not None:
            for edit in metric_edits(editor.draft, index, field, str(value), document.evidence(page, *found.span())):
                editor.put(edit.path, edit.value, edit.evidence)
            yield found.span()


def _charge_named(editor: Editor, text: str, found: re.Match[str], field: str) -> int | None:
    charges = editor.draft.charges
    fitting = [index for index, charge in enumerate(charges) if field != "mode" or len(charge.tiers) > 1]
    fitting = fitting or list(range(len(charges)))
    rest = text.replace(found["value"], " ") if field in ("meter", "metric") else text
    for words in (set(stems(rest)), set(stems(text))):
        if len(named := [index for index in fitting if words & set(stems(charges[index].metric)[:1])]) == 1:
            return named[0]
    return fitting[0] if len(fitting) == 1 else editor.asked_charge()
