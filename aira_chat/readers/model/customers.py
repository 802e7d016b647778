"""A model's two readings of who the customer is, as grounded drafts."""

import re
from typing import Any

from pydantic import ValidationError

from aira_chat.language.brazil import STATES, bare_cnpj, is_cnpj, state_code
from aira_chat.language.number_words import read_whole
from aira_chat.language.words import fold, words
from aira_chat.readers.model.agent import Task
from aira_chat.readers.model.grounding import Grounding
from aira_chat.readers.model.party_forms import CustomerRecord, Party, PartyList
from aira_chat.readers.model.source import Source, Span
from aira_chat.schemas.drafts import CustomerDraft, cause_of, field_label
from aira_chat.schemas.edits import Changes, Edit, Question
from aira_chat.schemas.evidence import Evidence

FIELDS = tuple(name for name in Party.model_fields if name not in ("role_quote", "country"))
# Not worth a repair: when the source does not hold one of these, it is dropped, and asked for if it is needed.
_DROPPABLE = ("trade_name", "complement", "neighborhood", "state")
_LENGTHS, _SHORTEST = {"tax_id": 14, "zip_code": 8}, {"tax_id": 12, "zip_code": 7}
_LABEL = re.compile(r"(?i)^(?:cnpj|cep)\b\W*")
_BRANCH_ONE = re.compile(r"mil (?:ao contrario|contra|de re|invertido)")
_NO_NUMBER = re.compile(r"\bs\s?[/.]?\s?n[o°.]?(?![a-z])|\b(?:sem|nao tem|nao ha) numero")


def _record(answer: CustomerRecord, grounding: Grounding) -> CustomerDraft:
    return _draft(answer.customer, grounding) if answer.customer else CustomerDraft()


def _party_list(answer: PartyList, grounding: Grounding) -> CustomerDraft:
    customers = [party for party in answer.parties if party.role == "customer"]
    if len(customers) != 1:
        return CustomerDraft()
    others = {bare_cnpj(party.tax_id) for party in answer.parties if party.tax_id and party is not customers[0]}
    if bare_cnpj(customers[0].tax_id or "") in others:
        grounding.fail("one CNPJ is given to two companies")
    return _draft(customers[0], grounding)


RECORD = Task("customer", ("parties", "customer_record"), CustomerRecord, _record)
PARTY_LIST = Task("customer", ("parties", "party_list"), PartyList, _party_list)


def _draft(party: Party, grounding: Grounding) -> CustomerDraft:
    source = grounding.excerpt.source
    role = grounding.places(party.role_quote)
    anchor = (source.find(party.tax_id or "") or role or [Span(0, 0)])[0]
    is_abroad = re.fullmatch("[A-Z]{2}", party.country or "") and not is_cnpj(party.tax_id or "")
    draft = CustomerDraft(country=party.country if is_abroad and party.country else "BR")
    for name in FIELDS:
        given = getattr(party, name)
        found = [each for value in (given if name == "emails" else [given]) if value
                 if (each := _located(name, value, anchor, grounding))]  # fmt: skip
        if found:
            values = [value for value, _ in found]
            changes = _setting(name, values if name == "emails" else values[0], found[0][1], draft.country)
            draft = draft.edited(changes.edits)
            draft.questions += changes.questions
    return draft


def _setting(name: str, value: Any, evidence: Evidence, country: str) -> Changes:
    """A value that stands in the source but is not valid, such as a CNPJ with a wrong digit, is a question."""
    try:
        CustomerDraft.model_validate({"country": country, name: value})
    except ValidationError as error:
        question = Question.of(
            "model.invalid_value",
            path=name,
            evidence=evidence,
            field=field_label(name),
            quote=evidence.quote,
            cause=cause_of(error),
        )
        return Changes(questions=[question])
    return Changes(edits=[Edit(path=name, value=value, evidence=evidence)])


def _located(name: str, value: str, anchor: Span, grounding: Grounding) -> tuple[str, Evidence] | None:
    """The value with its place nearest the anchor."""
    source = grounding.excerpt.source
    places = _places(name, value, source)
    if not places:
        if name not in _DROPPABLE:
            grounding.fail(f'the {name} "{value}" is not in the source; copy it exactly, or leave it out')
        return None
    nearest = min(places, key=lambda span: abs(span.start - anchor.end))
    return _tidied(name, " ".join(value.split())), source.evidence(nearest)


def _tidied(name: str, value: str) -> str:
    if name == "number":
        return "s/n" if _NO_NUMBER.fullmatch(fold(value).rstrip(". ")) else value
    if name not in _LENGTHS:
        return value
    value = _LABEL.sub("", value)
    if len(dictated := _dictated(value)) == _LENGTHS[name] and not is_cnpj(value):
        return dictated
    # A spreadsheet's number cell drops leading zeros.
    return value.zfill(_LENGTHS[name]) if value.isdigit() and len(value) >= _SHORTEST[name] else value


def _dictated(value: str) -> str:
    """The digits of a number said aloud: "zero nove, meia dois, mil ao contrário" is 09620001."""
    said = words(_BRANCH_ONE.sub(" 0001 ", fold(value)))
    digits, index = "", 0
    while index < len(said):
        if not said[index].isdigit() and (whole := read_whole(said, index)):
            digits, index = digits + str(whole[0]), whole[1]
        else:
            digits += said[index] if said[index].isdigit() else "6" if said[index] == "meia" else ""
            index += 1
    return digits


def _places(name: str, value: str, source: Source) -> list[Span]:
    if name == "emails":
        # Punctuation matters here, and a part of a longer address is another address.
        spelled = r"(?:-?[ \t]*\n[ \t]*)?".join(map(re.escape, fold(value.strip())[:254]))
        return list(source.search(re.compile(rf"(?<![\w+-])(?<!\w\.){spelled}(?![\w-]|\.\w)")))
    if name == "state" and (code := state_code(value)):
        return list(source.search(re.compile(rf"\b{code.lower()}\b"))) + source.find(STATES[code])
    if name == "number" and _NO_NUMBER.search(fold(value)):
        return list(source.search(_NO_NUMBER))
    return source.find(value, skipping_words=False)
