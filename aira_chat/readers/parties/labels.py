"""The labels of forms and the headings of lists, and the field that each one names."""

import re
from functools import lru_cache

from aira_chat.language.words import words
from aira_chat.readers.parties.lexicon import either

_FIELDS = {
    "tax_id": """
        (?:(?:n|no|numero) (?:d[eo] )?)?(?:inscricao no )?(?:cnpj|c n p j)(?: (?:ou )?(?:mf|me|cpf|n|no|number))?,
        (?:cpf|cgc) (?:ou )?cnpj, cgc,
        (?:brazilian )?tax (?:id|number)(?: cnpj)?, cnpj tax id, numero de inscricao, documento, doc, document
    """,
    "legal_name": """
        (?:nome (?:ou )?)?(?:razao(?: social)?|ra?z social)(?: nome)?, nome empresarial, denominacao(?: social)?,
        firma, empresa, sociedade, entidade,
        nome d[ao] (?:empresa|entidade|instituicao|condominio|organizacao), instituicao, organizacao, x nome, org,
        (?:legal|registered|company|corporate|business|account|entity|legal entity) name,
        company, legal entity, organi[sz]ation
    """,
    "trade_name": """
        (?:(?:nome|n) (?:de )?)?fant(?:asia)?, titulo do estabelecimento(?: nome de fantasia)?, x fant, apelido,
        nome (?:comercial|reduzido), trad(?:e|ing) name, dba, doing business as
    """,
    "emails": r"(?:\w+ ){0,2}(?:e mail|email)s?(?: \w+){0,4}, (?:endereco|correio) eletronico",
    "street": """
        (?:logradouro|rua|endereco)(?: e numero)?, rua av(?:enida)?, end, ender, sede, domicilio, x lgr,
        street(?: address)?, address(?: line)?(?: 1)?
    """,
    "number": "numero, n, no, nr, nro, num, number",
    "complement": "complemento, compl, comp, x cpl, complement, address (?:line )?2",
    "neighborhood": "bairro(?: distrito)?, distrito, x bairro, neighbou?rhood, district",
    "city": "(?:cidade|cid|municipio|mun|localidade|city|town)(?: (?:e )?(?:uf|estado|state))?, x mun",
    "state": "uf, u f, estado(?: uf)?, est, state(?: province)?, province",
    "zip_code": "cep, c e p, codigo postal, zip(?: code)?, postal code, postcode",
}  # fmt: skip
_LABEL = re.compile("|".join(f"(?P<{field}>{either(forms)})" for field, forms in _FIELDS.items()))
_CUSTOMER = either(
    "cliente, contratante, tomadora?, assinante, compradora?, sacado, pagador, destinatario, customer, client"
)
_WHOSE = re.compile(
    rf"^(?:{_CUSTOMER}|empresa|company|billing|bill to|registered|(?:em )?qual(?: e)?(?: [ao])?|sua|seu|nov[ao]) "
)
_WHICH = re.compile(
    rf"(?: (?:(?:d[aeo]|para|p) )?(?:sua |fica a )?(?:{_CUSTOMER}|empresa|sede|fiscal|completo|comercial|principal"
    rf"|cobranca|faturamento|obrigatorio)){{1,2}}$"
)
_PLAIN_NAME = re.compile(rf"(?:nome d[ao] )?{_CUSTOMER}(?: name)?|nome|name")
_OTHER = re.compile(
    either(r"""
        (?:inscricao|inscr|insc) \w+, i\s?e, i\s?m, telefones?, tel, fone, celular, whatsapp, contato, responsavel,
        representante(?: legal)?, cargo, cpf, rg, pais, site, data(?: \w+){0,3}, plano, valor, vencimento, porte,
        situacao(?: cadastral)?, parte, papel, qualidade, phone, contact, country
    """)
)


@lru_cache(maxsize=4096)
def _bare(label: str) -> str:
    return " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))) if len(label) < 60 and "@" not in label else ""


@lru_cache(maxsize=4096)
def field_of(label: str) -> str | None:
    """The customer's field that the whole of the text is a label for."""
    bare = _bare(label)
    core = _WHICH.sub("", bare)
    found = _LABEL.fullmatch(bare) or _LABEL.fullmatch(core) or _LABEL.fullmatch(_WHOSE.sub("", core))
    return found.lastgroup if found else None


def may_be_a_name(label: str) -> bool:
    """Labels such as "Nome" and "Cliente", which stand for the legal name only when nothing else does."""
    return bool(_PLAIN_NAME.fullmatch(_bare(label)))


def is_label(text: str) -> bool:
    return bool(field_of(text) or _OTHER.fullmatch(_bare(text)) or _bare(text) in ("nome", "name"))


def is_gap(text: str) -> bool:
    """Whether only space, or the label of a form, stands between two values."""
    return not text.strip() or is_label(text)
