"""Numbers whose shape alone says that they are no price: tax ids, phones, addresses, times and references."""

import re

from aira_chat.language.brazil import STATES
from aira_chat.language.tax_ids import CNPJ, CPF

_NOT_A_PRICE = r"(?![\d%]|[.,]\d|\s?(?:reais|mil\b|k\b|centavos|cada|por\b|/\s?m))"
_REFERENCE = (
    r"n\.?[º°]|n[uú]mero|#|cl[aá]usulas?|par[aá]grafo|§|art(?:igo|\.)|inciso|lei|decreto|anexo|schedule|se[cç][aã]o|section"
    r"|clause"
    r"|ramal|ext\.|protocolo|c[oó]d(?:igo|\.)|vers[aã]o|cep|ag[eê]ncia|port[aã]o|sala|conj(?:unto|\.)|apto\.?|andar"
    r"|po(?: is)?|ref\.?|account|order form|(?-i:Pedido)(?= \d{4})"
    r"|contrato|aditivo|aditamento|proposta|or[cç]amento|oportunidade|ticket|id"
)
_ORDINAL = r"(?:primeir|segund|terceir|quart|quint|sext|s[eé]tim|oitav|non|d[eé]cim)a"
_SHAPES = (
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    r"\b(?:https?://|www\.)\S{1,300}",
    rf"{CNPJ.pattern}|{CPF.pattern}|\b\d{{11,14}}\b",
    r"(?:\+\d\d\s?)?\(\d\d\)\s?\d{4,5}[- ]?\d{4}\b|\+\d\d[ \d-]{9,15}\d|\b0800[ -]?\d{3}[ -]?\d{4}",
    r"\b(?:tel|telefone|fone|cel|celular|phone)\W{1,3}[\d -]{7,14}\d",
    r"\b\d\d\.?\d{3}-\d{3}\b(?![.,]\d)",  # CEP
    r"^\[[\d/:, ]{4,22}\][^:\n$]{1,30}:|^[\d/]{5,10},? \d\d:\d\d - [^:\n$]{1,30}:",  # who spoke in a chat, and when
    r"^(?:de|para|cc|from|to|enviad[oa](?: em)?|sent|date|data):(?![ \t]*(?:r?\$|\d+\b(?![/ ]\w)))[^\n$%]{0,200}$",
    r"\b\d\d?(?::\d\d){1,2}h?\b|\b\d\d?h\d\d\b|\b\d\d?\s?[ap]m\b|\b(?:[àa]s|das) \d\d?h\b|\b(?:24|12"
    r"|8)\s?[x/]\s?[57]\b",
    r"\b\d\d?h ?(?:[-–]|[àa]s?) ?\d\d?h\b|\b\d\d?[º°]? andar\b",
    r"\bat[eé] o \d\d?[º°o] dia(?: [uú]til)?(?= *[.,;]| d[eo] (?:cada )?m[eê]s)",  # a due day
    r"(?<!por )(?<!cada )(?<![and]o )\bdia \d\d?(?=[.,;]?(?: de cada m[eê]s| ?$)|[.,;] )|\b\d\d?-day terms",
    r"\bpaga(?:m|mento) em \d\d? dias(?=[.,;]|$)",
    r"\b(?:às|das|pelas) (?:duas|tr[eê]s|quatro|cinco|seis|sete|oito|nove|dez|onze)(?= da (?:tarde|manh[aã]|noite)"
    r"|[.,!]|$)",
    r"\b(?:rua|avenida|av\.|alameda|rodovia|travessa|pra[cç]a|estrada) (?:d[aeo]s? )?(?-i:[A-ZÀ-Ú0-9])"
    r"[^\n$,;]{0,50}(?:\n(?-i:[A-ZÀ-Ú])[^\d\n$,;:]{1,25})?"
    rf",\s(?:n\.?[º°o]\s?)?\d[\d.]{{0,6}}{_NOT_A_PRICE}",
    r"^(?:endere[cç]o|logradouro|n[uú]mero|complemento|bairro|inscri[cç][aã]o (?:estadual|municipal)|address)"
    r"[\t:][^\n$%]{0,200}$",
    r"^(?:pedido|ordem|autoriza[cç][aã]o|cota[cç][aã]o|proposta|termo|formul[aá]rio)"
    r"(?: de)?(?: [^\W\d]{4,12})? \d{3,12}$",
    r"(?:(?<=plano )|(?<=novo ))chamad[oa] (?-i:[A-ZÀ-Ú])\w{0,40}",  # its name, and no helpdesk ticket
    # A clause's number and its title in capitals, which often names what the clause goes on to state.
    r"^[ \t#*]{0,8}(?-i:CL[AÁ]USULA|Cl[aá]usula) [\wª°.]{1,14}(?: (?-i:[A-ZÀ-Ú]){4,9}\b)?"
    r"(?:\s?[-–—:.]\s?(?-i:[A-ZÀ-Ú ,]{3,70})(?=[.:\n]|$))?",
    rf"\bpar[aá]grafo (?:[uú]nico|primeiro)|\bcl[aá]usula {_ORDINAL}|^{_ORDINAL} [-–]"
    r"|\bprimeiro (?:termo )?adit(?:ivo|amento)"
    r"|\b\d\d?[º°] (?:termo )?adit(?:ivo|amento)",
    rf"(?<![\w/])(?<!por )(?<!per )(?<!cada )"
    rf"(?:{_REFERENCE})\s?:?\s?\d{{1,12}}(?:[./-]\d{{1,6}}){{0,4}}[ºª°]?{_NOT_A_PRICE}",
    r"\b(?:sub)?ite(?:m|ns) (?:\d\d?(?:\.\d\d?){1,3}|(?-i:[IVX]{1,4}))\b"
    r"|\b(?:p[aá]gina|p[aá]g\.|page) \d{1,4}(?: (?:de|of) \d{1,4})?$",
    r"^[ \t]{0,8}(?:\(?\d\d?(?:\.\d\d?){0,3}[.)]|\d\d? ?[-–](?= [^\d\sR]))(?=\s)",  # list numbers
    r"(?:^|(?<=\. ))\d\d?(?:\.\d\d?){1,3}\.?(?= (?:[-–] )?(?-i:[A-ZÀ-Ú](?:[a-zà-ú]| [A-Za-z])))",
    r"(?<!\S)\(?(?:[ivx]{1,4}|[a-h])\)(?=\s)|(?<!\S)(?-i:[IVX]{1,4}) [-–](?=\s)",
    rf"^(?-i:[A-H])\.(?= )|^obs\.? ?\d(?=:)|(?<=[a-zà-ú])/(?-i:{'|'.join(STATES)})\b",
    r"(?<=1) \((?:um|uma|one)\)|(?<=\d[º°ª]) \([a-zà-ú ]{4,30}\)",  # said again in words that are no amount
    r"(?<![\d.,/-])\d{1,6}(?:\.\d{3,6}){0,2}/(?:19|20)\d\d(?:-\d\d)?\b(?<!\b\d\d/\d{4})(?<!\b\d/\d{4})",  # 054/2024
    r"(?<![\d.,])0\d{3,12}\b|\b(?!USD|BRL|EUR|GBP)(?-i:[A-Z]{2,5})(?:-\d{2,6}){1,3}\b(?![.,]\d)",  # codes
)
_PLAIN = re.compile("|".join(f"(?:{shape})" for shape in _SHAPES), re.IGNORECASE | re.MULTILINE)


def without_plain_numbers(text: str) -> str:
    """The text with each plain number blanked out, so that offsets still hold."""
    return _PLAIN.sub(lambda match: re.sub(r"[^\n\t]", " ", match[0]), text)
