"""Challenges a model's choice of customer with the words that stand around the CNPJ."""

import re
from collections.abc import Collection

from aira_chat.language.tax_ids import CNPJ
from aira_chat.readers.model.source import Source, Span
from aira_chat.readers.parties import lexicon

_ROOT = 8  # the characters of a CNPJ that all of a company's branches share
_REACH = 220
_BYSTANDERS = lexicon.either(
    "banco, bank, parceir[ao], partner, revenda, indicou, contabil, operad[ao] por, nosso cnpj"
)
_OTHERS = f"{lexicon.PROVIDER_ROLES}|{lexicon.OTHER_ROLES}|emitente|(?P<bystander>{_BYSTANDERS})"
_ROLE = re.compile(rf"\b(?:(?P<other>{_OTHERS})|{lexicon.CUSTOMER_ROLES}|{lexicon.BILLING_HEADINGS})\b")
_NAMING = re.compile(rf"\b{lexicon.NAMING}\b[^.;]{{0,40}}\Z")


def is_someone_else(source: Source, cnpj: str, own_cnpj: Collection[str]) -> bool:
    """Whether it is one of the operator's companies, or the source calls it a provider, a bank or a partner."""
    if any(cnpj[:_ROOT] == own[:_ROOT] for own in own_cnpj):
        return True
    roles = [role for place in source.find(cnpj) if (role := _role_at(source, place))]
    return bool(roles) and all(role["other"] for role in roles)


def _role_at(source: Source, place: Span) -> re.Match[str] | None:
    """The role given by "doravante" after the CNPJ; or else one on its line; or else the last one before it."""
    text, around = source.folded, place.widened(_REACH)
    start = max((other.end() for other in CNPJ.finditer(text, around.start, place.start)), default=around.start)
    end = other.start() if (other := CNPJ.search(text, place.end, around.end)) else around.end

    def names_a_party(role: re.Match[str]) -> bool:
        return bool(_NAMING.search(text, max(role.start() - 60, 0), role.start()))

    after = list(_ROLE.finditer(text, place.end, end))
    # A role that names the party before this one is not this one's.
    before = [
        role for role in _ROLE.finditer(text, start, place.start) if start == around.start or not names_a_party(role)
    ]
    beside = [*reversed(before), *(role for role in after if role["bystander"])]
    on_its_line = [
        role for role in beside if "\n" not in text[min(role.end(), place.end) : max(role.start(), place.start)]
    ]
    # Further off, only a heading counts: "Vendedora:" may just be who is speaking.
    headings = [role for role in reversed(before) if source[Span(*role.span())].isupper() or not role["other"]]
    return next(iter([*filter(names_a_party, after), *on_its_line, *headings]), None)
