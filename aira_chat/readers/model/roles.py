"""Challenges a model's choice of customer with the words that stand around the CNPJ."""

import re
from collections.abc import Collection

from aira_chat.readers.model.source import Source, Span

_ROOT = 8  # the characters of a CNPJ that all of a company's branches share
_REACH = 220
_OTHERS = (
    r"contratad[ao]|prestador|fornecedor|licenciante|locador|cedente|beneficiari|emitente|operadora|provedor|constituida"
    r"|banco\b|bank\b|parceir|partner|intervenien|anuente|fiador|avalista|garantidor|indica[dc]|indicou|revend|contabil"
    r"|provider|supplier|vendor|licensor|operada por|nosso cnpj|nossa chave|chave pix"
)
_CUSTOMERS = (
    r"contratante|tomador|licenciad[ao]|locatari|assinante|pagador|sacado|cliente|aderente|comprador|destinatari"
    r"|constituinte|customer|client\b|licensee|subscriber|bill.to|fatur"
)
_ROLE = re.compile(rf"\b(?:(?P<other>{_OTHERS})|{_CUSTOMERS})")
_NAMING = re.compile(r"\b(?:doravante|hereinafter|denominad[ao]|designad[ao]|na qualidade de|dit[ao])\b[^.;]{0,40}\Z")
_ANY_CNPJ = re.compile(r"\w\w\.\w{3}\.\s?\w{3}\s?/\s?\w{4}\s?-\s?\d\d|(?<!\d)\d{14}(?!\d)")


def is_someone_else(source: Source, cnpj: str, own_cnpj: Collection[str]) -> bool:
    """Whether it is one of the operator's companies, or the source calls it a provider, a bank or a partner."""
    if any(cnpj[:_ROOT] == own[:_ROOT] for own in own_cnpj):
        return True
    roles = [role for place in source.find(cnpj) if (role := _role_at(source, place))]
    return bool(roles) and all(role["other"] for role in roles)


def _role_at(source: Source, place: Span) -> re.Match[str] | None:
    """The role given by "doravante" after the CNPJ; or else the last one before it; or else the first after it."""
    text, around = source.folded, place.widened(_REACH)
    start = max((other.end() for other in _ANY_CNPJ.finditer(text, around.start, place.start)), default=around.start)
    end = other.start() if (other := _ANY_CNPJ.search(text, place.end, around.end)) else around.end

    def names_a_party(role: re.Match[str]) -> bool:
        return bool(_NAMING.search(text, max(role.start() - 60, 0), role.start()))

    after = list(_ROLE.finditer(text, place.end, end))
    # A role that names the party before this one is not this one's.
    before = [
        role for role in _ROLE.finditer(text, start, place.start) if start == around.start or not names_a_party(role)
    ]
    unlabelled = [role for role in after if ":" not in text[role.end() : role.end() + 3]]
    return next(iter([*filter(names_a_party, after), *reversed(before), *unlabelled]), None)
