"""Brazilian identifiers: CNPJ, CEP and the states."""

import re
from functools import lru_cache

from stdnum.br import cnpj, cpf

from aira_chat.language.words import words

STATES = {
    "AC": "Acre", "AL": "Alagoas", "AP": "Amapá", "AM": "Amazonas", "BA": "Bahia", "CE": "Ceará",
    "DF": "Distrito Federal", "ES": "Espírito Santo", "GO": "Goiás", "MA": "Maranhão", "MT": "Mato Grosso",
    "MS": "Mato Grosso do Sul", "MG": "Minas Gerais", "PA": "Pará", "PB": "Paraíba", "PR": "Paraná",
    "PE": "Pernambuco", "PI": "Piauí", "RJ": "Rio de Janeiro", "RN": "Rio Grande do Norte",
    "RS": "Rio Grande do Sul", "RO": "Rondônia", "RR": "Roraima", "SC": "Santa Catarina", "SP": "São Paulo",
    "SE": "Sergipe", "TO": "Tocantins",
}  # fmt: skip
_STATE_CODES = {tuple(words(written)): code for code, name in STATES.items() for written in (code, name)}


def bare_cnpj(text: str) -> str:
    """Upper case with no punctuation. Letters stay: CNPJs issued since July 2026 may hold them."""
    return re.sub(r"[^0-9A-Z]", "", text.upper())


@lru_cache(maxsize=256)  # a turn validates its draft many times
def is_cnpj(text: str) -> bool:
    bare = bare_cnpj(text)
    return len(set(bare)) > 1 and bool(cnpj.is_valid(bare))


def format_cnpj(bare: str) -> str:
    return f"{bare[:2]}.{bare[2:5]}.{bare[5:8]}/{bare[8:12]}-{bare[12:]}"


def is_cpf(text: str) -> bool:
    bare = bare_cnpj(text)
    return len(bare) == 11 and len(set(bare)) > 1 and bool(cpf.is_valid(bare))


def format_tax_id(bare: str) -> str:
    """A CNPJ or a CPF with its punctuation. A foreign number stays as it is."""
    return format_cnpj(bare) if is_cnpj(bare) else str(cpf.format(bare)) if is_cpf(bare) else bare


def labelled_tax_id(bare: str) -> str:
    return f"{'CNPJ' if is_cnpj(bare) else 'CPF' if is_cpf(bare) else 'ID'} {format_tax_id(bare)}"


def format_cep(bare: str) -> str:
    return f"{bare[:5]}-{bare[5:]}"


def state_code(text: str) -> str | None:
    """ "MG" for "mg" or "Minas Gerais"."""
    return _STATE_CODES.get(tuple(words(text)))
