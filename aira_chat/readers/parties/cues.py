"""Words that say something of a party, and words that mark where one party's data ends."""

import re

from aira_chat.readers.parties import lexicon
from aira_chat.readers.parties.mentions import Mention, Text

_FILLER = (
    r"(?:[\s,:\"“(-]|\b(?:[ao]s?|e|eh|is|the|our|noss[ao]|sua|nov[ao]|new|uma?|ess[ae]|est[ae]|ai|aqui|empresa"
    r"|sociedade|firma|cliente|customer|filial|matriz|subsidiary|brazilian|cnpj|n[o°]|d[ao]|contratante)\b){0,24}"
)
_OPENING = re.compile(_FILLER)
_ALIAS = re.compile(
    rf"\((?:doravante\s|[ao]\s|the\s)?[\"“]([^\"”\n]{{2,30}})[\"”]|\b{lexicon.NAMING}\s(?:(?:denominad[ao]"
    rf"|designad[ao]|simplesmente|apenas|de|como)\s){{0,4}}[\"“]?([^\W\d]{{2,25}})"
)
_NO_ALIAS = re.compile(rf"{lexicon.ANY_ROLE}(?:e?s)?|parte.*|contrato.*")
_TO_SUPPLIERS = re.compile(rf"\b{lexicon.TO_SUPPLIERS}\b")
_MARKS = {
    "side": re.compile(rf"\b{lexicon.OTHER_SIDE}\b"),
    "person": re.compile(rf"\b{lexicon.REPRESENTED}\b"),
    "people": re.compile(rf"^[\W\d]{{0,8}}(?:dados\sd[ao]s?\s)?{lexicon.PEOPLE_HEADINGS}\W{{0,3}}$", re.MULTILINE),
    "signers": re.compile(r"\b(?:signatari[ao]s?|assinaturas|assinam|firmantes)\s?:"),
    "closing": re.compile(rf"^(?:{lexicon.CLOSINGS}\b[^\n\0]{{0,20}}|--)$|^{lexicon.CLOSINGS},", re.MULTILINE),
    "clause": re.compile(r"^\W{0,3}(?:clausula|clause|section)\b|\b(?:d?o\s)?objeto\s?:|^\d{1,2}\."
        r"(?:\d{1,2}\.?)?\s(?=[^\n]{45})", re.MULTILINE),
    "postscript": re.compile(r"^(?:p\.? ?s\.?|em tempo|obs\.?) ?:", re.MULTILINE),
    "ours": re.compile(rf"\b{lexicon.OURS}\b"),
    "addressee": re.compile(rf"^(?:{lexicon.ADDRESSEE}\b|ao?(?=\n))", re.MULTILINE),
}  # fmt: skip
_BEFORE = {re.compile(rf"\b{words}\b"): weight for words, weight in lexicon.BEFORE_A_PARTY.items()}
_AFTER = {
    re.compile(rf"(?:[\s,)\"”(-]|\b(?:que|ja|ora)\b){{1,10}}({words})\b"): weight
    for words, weight in lexicon.AFTER_A_PARTY.items()
}


def find_marks(text: Text) -> list[Mention]:
    marks = [Mention(kind, *at.span()) for kind, pattern in _MARKS.items() for at in pattern.finditer(text.free)]
    return marks + [Mention("addressee", *at.span()) for at in re.finditer(r"(?m)^(?:À|Ao)(?= [A-ZÀ-Þ])", text.text)]


def writes_to_suppliers(text: Text) -> bool:
    """Whether the text opens as a customer's notice to those who bill it."""
    return bool(_TO_SUPPLIERS.search(text.folded, 0, 300))


def find_aliases(text: Text) -> list[Mention]:
    """Short names that a contract gives its parties, other than the usual roles."""
    found = (text.mention("alias", *at.span(1 if at[1] else 2)) for at in _ALIAS.finditer(text.free))
    return [
        alias
        for alias in found
        if alias.value[:1].isupper() and not _NO_ALIAS.fullmatch(text.folded, alias.start, alias.end)
    ]


def find_leads(text: Text) -> list[Mention]:
    """Phrases that say something of the company that comes next. Of two that overlap, the wider one holds."""
    found = [
        Mention("lead", *at.span(), weight=weight) for cue, weight in _BEFORE.items() for at in cue.finditer(text.free)
    ]
    kept: list[Mention] = []
    for lead in sorted(found, key=lambda lead: (lead.start, -lead.end)):
        if not kept or lead.start >= kept[-1].end:
            kept.append(lead)
    return kept


def weight_after(text: Text, position: int) -> int:
    """What the words that follow say of the company that was just named."""
    return next((weight for cue, weight in _AFTER.items() if cue.match(text.free, position)), 0)


def opening_after(text: Text, position: int) -> int:
    """Where a name would start, past articles and punctuation."""
    at = _OPENING.match(text.free, position)
    return at.end() if at else position
