"""What an operator's answer or correction says about a customer."""

import re
from collections.abc import Iterator

from aira_chat.documents.document import Document
from aira_chat.language.brazil import bare_cnpj, is_cnpj, is_cpf, state_code
from aira_chat.language.names import has_form, same_name
from aira_chat.language.places import states_with
from aira_chat.language.swaps import swaps_in
from aira_chat.language.words import fold, words
from aira_chat.readers.parties.addresses import ADDRESS_FIELDS, INTRODUCED, house_number, with_state
from aira_chat.readers.parties.customer import read_customer
from aira_chat.readers.parties.labels import field_of
from aira_chat.readers.parties.lexicon import OPENERS, either, word_set
from aira_chat.readers.parties.mentions import Mention, Text
from aira_chat.readers.parties.names import FIRM, LABELLED
from aira_chat.readers.parties.reading import Reading
from aira_chat.readers.parties.streets import read_street
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.edits import Changes, Edit, Question

_FIELD = either("""
    razao(?: social)?, nome(?: de)? fantasia, fantasia, nome(?! (?:de )?fantasia)(?: da empresa| do cliente)?,
    logradouro, rua, numero, num, n[o°](?! numero), complemento, compl, bairro, cidade, municipio, estado, uf, cep,
    (?:legal|company|trade) name, name, (?:street )?number, street(?! number), complement, neighbou?rhood, city, state,
    zip(?: code)?, postal code
""")
_CHANGE = either(
    "troc\\w+, mud\\w+, alter\\w+, corrig\\w+, corrij\\w+, atualiz\\w+, coloc\\w+, poe, bota, change, set, update,"
    " correct, fix, make"
)
_RIGHT = (
    r"(?:\s(?:(?:o\s)?(?:cert|corret)[ao]|nov[ao]|del[ae]s?|na\sverdade|agora|que|la|ai|mesmo"
    r"|(?:es)?ta\s(?:errad|incorret)[ao],?))*"
)
_STATED = re.compile(
    rf"(?:(?P<verb>\b{_CHANGE})\s(?:[ao]\s|the\s)?"
    r"|(?:^|(?<=[,;.:!\n])|\b(?:e|mas|and|but|n?[ao]|the|nao|sim|consta)\s|(?<=\d\s))\s?(?:[-*•]\s)?)"
    rf"(?P<field>{_FIELD})\b{_RIGHT}"
    rf"(?P<whose>\s(?:d[aeo]|of|from)\s[^,;\n]{{1,60}}?(?=\s(?:para|pra|to|e|is)\s))?"
    r"(?P<link>\s?[:=]\s?|\.\s|,?\s(?:e|eh|is|para|pra|por|to|should\sbe|deve\sser|passa\sa\sser|mudou\spara|fica|fique|seja)\s|\s)"
)
_VALUE_END = re.compile(
    rf"[;\n!]|,?\s(?:e\s|and\s)?(?:nao|not)\s|(?:,|\se|\sand|\.)\s(?:{_CHANGE}\s)?(?:[ao]\s|the\s)?(?:{_FIELD}"
    rf"|e-?mail|cnpj|endereco)\b|,?\s(?:por\sfavor|pfv?|please|obrigad[ao])\b|$"
)
_ALSO = either(r"adicion\w+, acrescent\w+, inclu\w+, tambem, mais um, outro e-?mail, add, also, too, copia")
_ADD = re.compile(rf"\b{_ALSO}\b")
_REMOVE = either("remov\\w+, tir[ae]r?, exclu\\w+, apag\\w+, delete, drop, sem, nao tem")
_REMOVED_FIELD = re.compile(
    rf"\b(?:{_REMOVE}|no(?!\s(?:complemento|bairro|nome)))\s(?:[ao]\s|the\s)?(complemento?|bairro|neighbou?rhood|nome\sfantasia|trade\sname)\b"
)
_DROPPED = re.compile(
    rf"\b(?:{_REMOVE}|nao(?:\s(?:e|us[ae]|mand[ae]\sp(?:ro|ara\so)))?|not|em\svez\sde|no\slugar\sde|instead\sof)\s(?:[ao]\s|the\s)?(?:e-?mail\s)?$"
)
_REPLACED = re.compile(r"\s(?:por|para|pra|pelo|to|with)\s")
_LOOSE = {
    "complement": re.compile(r"\b(?:(?:sala|conjunto|bloco|galpao|loja|apto?) (?:\d{1,5}|[b-d])|\d\d?[o°] andar)\b"),
    "number": re.compile(r"\bs/n\b"),
}
_PREFIX = re.compile(r"\W*(?:(?:e|eh|it.?s|it\sis|fica\s(?:em|n[ao]))\s(?:[ao]\s)?)?")
_PRICE_TALK = re.compile(r"\$|%|\b(?:plano|plan|preco|price|faixa|tier|metrica|mensalidade|franquia)\b")
_NOT_A_VALUE = word_set("""
    sim nao yes no ok sei cancela cancelar cancel espera depois obrigado obrigada valeu oi ola hi hello thanks ajuda
    help qual quais como quanto que what how why quero preciso pode vou tenho lista listar mostra cadastra errado
    errada certo know wrong bom boa cliente um ta esta estava era parece continua vem termina comeca tem mudou
""")


def read_customer_changes(document: Document, draft: CustomerDraft, asked: Question | None = None) -> Changes:
    """Empty when the message says nothing of the customer."""
    if document.name is not None:
        return _from_file(document, draft)
    reading = Reading.of(document, list(document.pages), ())
    text = Text(reading.text.text, typed=True)
    addresses = [each for party in reading.parties for each in party.nearby + party.distant if each.kind == "address"]
    stated = dict(_stated(text, [address for address in addresses if {"street", "city"} <= address.parts.keys()]))
    found = (
        {}
        if "?" in text.text and not stated and not reading.companies and "@" not in text.text
        else _found(reading, addresses, draft, stated)
    )
    values = (
        _loose_parts(text, draft, found | stated) | found | stated or _swapped(text, draft) or _bare(text, draft, asked)
    )
    if ("city" in values and not draft.state) or (
        "city" in values and draft.state not in states_with(values["city"].value)
    ):
        values = with_state(values)
    edits = [Edit(path=path, value=at.value or None, evidence=reading.evidence(at)) for path, at in values.items()]
    if draft.street and "street" in values and values.keys() & {"city", "zip_code"}:
        edits += _cleared(draft, values)
    elif "city" in values and not draft.city and words(values["city"].value) == words(draft.neighborhood or ""):
        edits.append(Edit(path="neighborhood", value=None))  # what was taken for the neighbourhood was the city
    edits += _email_edits(reading, draft)
    bad = [party.cnpj for party in reading.parties if party.cnpj and not party.tax_id] or _bad_bare_cnpj(text, draft)
    questions = [
        Question.of("parties.bad_cnpj", path="tax_id", cnpj=cnpj.value) for cnpj in bad[:1] if "tax_id" not in values
    ]
    return Changes(edits=edits, questions=questions)


def _from_file(document: Document, draft: CustomerDraft) -> Changes:
    """A file sent as an answer, such as the CNPJ card, gives what it holds of this same customer."""
    read = read_customer(document)
    if draft.tax_id and read.tax_id and draft.tax_id != read.tax_id:
        return Changes()
    paths = [path for path in read.evidence if getattr(read, path) != getattr(draft, path)]
    edits = [Edit(path=path, value=getattr(read, path), evidence=read.evidence[path]) for path in paths]
    return Changes(edits=edits, findings=read.findings)


def _found(
    reading: Reading, addresses: list[Mention], draft: CustomerDraft, stated: dict[str, Mention]
) -> dict[str, Mention]:
    """Values that show what they are by their form: a CNPJ, an address, a name that ends in "Ltda"."""
    values: dict[str, Mention] = {}
    parties = [party for party in reading.parties if party.score > -3]
    cnpjs = [party.cnpj for party in parties if party.cnpj and party.tax_id]
    if len(fresh := [cnpj for cnpj in cnpjs if cnpj.value != draft.tax_id] or cnpjs) == 1:
        values["tax_id"] = fresh[0]
    for address in sorted(addresses, key=lambda each: (each.weight, each.start)):
        in_passing = address.parts.keys() <= {"city", "state"} and address.weight < INTRODUCED and address.start > 12
        if (address.weight or len(addresses) == 1) and not in_passing:
            values |= address.parts
    for party in parties:
        name = party.name
        # In "muda o e-mail da Alfa Ltda", the name only says whose e-mail it is.
        if name and not re.search(r"\b(?:d[aeo]|of|for)\s$", reading.text.before(name.start, 6)):
            known = draft.legal_name and same_name(draft.legal_name, name.value) and not has_form(name.value)
            if not known and (name.weight >= FIRM or (party.cnpj and not draft.legal_name)):
                values["legal_name"] = name
        if party.trade_name:
            values["trade_name"] = party.trade_name
    overlapping = [path for path, at in values.items() for said in stated.values() if said.start <= at.start < said.end]
    return {path: at for path, at in values.items() if path not in overlapping or path in ("state", "number")}


def _stated(text: Text, addresses: list[Mention]) -> Iterator[tuple[str, Mention]]:
    """Values given by their field's name: "o número é 250", "troca o bairro para Centro"."""
    for at in _REMOVED_FIELD.finditer(text.folded):
        yield field_of(at[1]) or "", Mention("", *at.span())
    for at in _STATED.finditer(text.folded):
        field = field_of(at["field"].removeprefix("street ")) or "legal_name"
        end = _VALUE_END.search(text.folded, at.end())
        value = text.mention(field, at.end(), end.start() if end else len(text.text), LABELLED)
        bare_link = not at["link"].strip()
        counts_something = at["whose"] and not at["verb"] and text.text[at.start("whose") : at.end("whose")].islower()
        if counts_something and not re.search("empresa|cliente|endereco|sede|rua|casa|imovel|predio", at["whose"]):
            continue
        if "?" in value.value or _PRICE_TALK.search(at[0] + fold(value.value)):
            continue
        if bare_link and (
            field in ("street", "legal_name") or words(value.value)[:1] in (["de"], ["do"], ["da"], ["of"])
        ):
            continue
        if bare_link and any(address.start < at.start("field") < address.end for address in addresses):
            continue  # a whole address reads its own words: "Rua Um, 10, Cidade Alta, Natal"
        if field == "street":
            yield from read_street(text, value.start, {}).items()
        elif checked := _checked(field, value):
            yield field, checked


def _loose_parts(text: Text, draft: CustomerDraft, given: dict[str, Mention]) -> dict[str, Mention]:
    """What shows its field with no label, even apart from an address: "faltou a sala 12", "põe s/n"."""
    if "?" in text.text or "street" in given or not draft.street or _PRICE_TALK.search(text.folded):
        return {}
    parts = {}
    for field, pattern in _LOOSE.items():
        found = list(pattern.finditer(text.folded))
        if len(found) == 1 and not _DROPPED.search(text.before(found[0].start(), 40)):
            parts[field] = text.mention(field, *found[0].span())
    return parts


def _checked(field: str, value: Mention) -> Mention | None:
    """The value as its field holds it, or None when it is not one."""
    written = value.value if field == "legal_name" and has_form(value.value) else value.value.rstrip(".")
    end = value.end
    if field not in ("legal_name", "trade_name", "complement"):
        written = re.split(r",|\s[-–]\s" + "|/" * (field == "city"), written)[0].strip()
        end = value.start + len(written)  # what follows may be the rest of the address
    if field == "number":
        written = house_number(written) or ""
    elif field == "state":
        written = state_code(written) or ""
    elif field == "zip_code":
        written = re.sub(r"[\s.-]", "", written) if re.fullmatch(r"\d\d\.?\d{3}[\s-]?\d{3}", written) else ""
    elif field == "city" and not states_with(written) and re.fullmatch(r".+[ -]\w\w", written):
        written = written[:-3] if state_code(written[-2:]) else written
    if (
        not written
        or len(written) > 150
        or (field != "state" and set(words(written)[:1]) & _NOT_A_VALUE - {"bom", "boa"})
    ):
        return None
    return Mention(field, value.start, end, written)


def _swapped(text: Text, draft: CustomerDraft) -> dict[str, Mention]:
    """A correction that quotes the wrong value: "não é Santos, é Guarujá", "troca 205 por 250"."""
    for old, new in swaps_in(text.text):
        wrong = words(text.text[slice(*old)])
        fields = [
            field
            for field in ("legal_name", "trade_name", *ADDRESS_FIELDS)
            if wrong and words(getattr(draft, field) or "") == wrong
        ]
        if len(fields) == 1 and (value := _checked(fields[0], text.mention(fields[0], *new))):
            return {fields[0]: value}
    return {}


def _bare(text: Text, draft: CustomerDraft, asked: Question | None) -> dict[str, Mention]:
    """A value with no label, which is known by being what was missing."""
    prefix = _PREFIX.match(text.folded)
    value = text.mention("", prefix.end() if prefix else 0, len(text.text.rstrip()))
    wanted = [asked.path] if asked and asked.path in CustomerDraft.model_fields else draft.missing
    if house_number(value.value) == "s/n":
        wanted = ["number"]
    if not value.value or re.search(r"[?@\n]", value.value) or _PRICE_TALK.search(text.folded):
        return {}
    if "tax_id" in wanted and (is_cnpj(value.value) or is_cpf(value.value)) and len(value.value) < 25:
        return {"tax_id": Mention("tax_id", value.start, value.end, bare_cnpj(value.value))}
    if len(re.sub(r"\D", "", value.value)) > 10:  # a mistyped CNPJ, or a telephone
        return {}
    for field in ("zip_code", "number", "state", "city"):
        checked = _checked(field, value) if field in wanted else None
        if (
            checked
            and (field != "city" or states_with(checked.value))
            and (field != "number" or "street" not in wanted)
        ):
            return {field: checked} | (
                {"city": value} if field == "state" and "city" in wanted and states_with(value.value) else {}
            )
    if (
        set(words(value.value)) & _NOT_A_VALUE - {"bom", "boa"}
        or text.folded.startswith(("bom dia", "boa "))
        or len(words(value.value)) > 12
    ):
        return {}
    if (
        "street" in wanted
        and "number" in (parts := read_street(text, value.start, {}))
        and parts["street"].value[0].isalpha()
    ):
        return parts
    free_text = [
        field
        for field in wanted
        if field in ("legal_name", "trade_name", "street", "city", "complement", "neighborhood")
    ]
    chatter = value.value.islower() and (len(value.value) < 5 or bool(OPENERS & set(words(value.value))))
    long_words = [word for word in value.value.split() if len(word) > 3]
    is_titled = 2 * sum(word[0].isupper() for word in long_words) > len(long_words)
    name_like = value.value[0].isupper() and is_titled and "legal_name" in free_text and len(value.value.split()) > 1
    if free_text and any(map(str.isalpha, value.value)) and (name_like or (len(wanted) == 1 and not chatter)):
        return {"legal_name" if name_like else free_text[0]: value}
    return {}


def _bad_bare_cnpj(text: Text, draft: CustomerDraft) -> list[Mention]:
    digits = re.search(r"(?<![\d./-])\d[\d./-]{11,18}\d", text.text)
    return (
        [Mention("", *digits.span(), digits[0])]
        if digits and not draft.tax_id and 12 < len(bare_cnpj(digits[0])) < 16
        else []
    )


def _cleared(draft: CustomerDraft, values: dict[str, Mention]) -> list[Edit]:
    """A whole new address keeps nothing of the old one."""
    return [
        Edit(path=path, value=None)
        for path in ADDRESS_FIELDS
        if path not in values and getattr(draft, path) and (path not in ("city", "state") or "city" in values)
    ]


def _email_edits(reading: Reading, draft: CustomerDraft) -> list[Edit]:
    text = reading.text
    written = sorted(
        (each for party in reading.parties for each in party.nearby + party.distant if each.kind == "emails"),
        key=lambda each: each.start,
    )
    dropped = {
        email.value
        for email in written
        if _DROPPED.search(text.before(email.start, 40))
        or (email is not written[-1] and _REPLACED.match(text.folded, email.end))
    }
    new = [email for email in written if email.value not in dropped]
    if not written or (text.text.rstrip().endswith("?") and all(email.value in draft.emails for email in written)):
        return []
    keeps_others = _ADD.search(text.folded) or dropped & set(draft.emails)
    kept = [email for email in draft.emails if keeps_others and email not in dropped]
    emails = list(dict.fromkeys(kept + [email.value for email in new]))
    return (
        [Edit(path="emails", value=[*emails], evidence=reading.evidence((new or written)[0]))]
        if new or keeps_others
        else []
    )
