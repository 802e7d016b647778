"""CNPJs, CEPs and e-mail addresses, however they are spaced."""

import re

from aira_chat.language import tax_ids
from aira_chat.readers.parties.lexicon import CNPJ_TO_COME
from aira_chat.readers.parties.mentions import Mention, Text

_LEFT_BLANK = re.compile(rf"{tax_ids.CNPJ_LABEL}(?:[_\[{{<●…]|x[x.]|00\.000\.000/0000|(?<=\.{{4}}))")
_TO_COME = re.compile(
    rf"{tax_ids.CNPJ_WORD}[^\d\n.\0]{{0,40}}\b{CNPJ_TO_COME}\b(?![^\n\0]{{0,30}}\0)"
    r"|\b(?:sem|falta o|nao (?:tem|tenho|temos|possui)(?: o)?) cnpj"
)
_EMAIL = re.compile(r"(?<![\w.+'%-])[\w][\w.+'%-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")
_CEP = re.compile(
    r"(?:\bc\.?e\.?p\b|postal code|post ?code|zip(?: code)?"
    r"|codigo postal)[^\d\0]{0,22}?(\d\d[ .]?\d{3}\s{0,2}[.-]?\s{0,2}\d{3}|\d{4}-?\d{3})(?![\d/])"
    r"|(?<![\d./-])(\d\d\.?\d{3} ?- ?\d{3})(?![\d/-]|[.,]\d)"
)


def find_emails(text: Text) -> list[Mention]:
    return (
        [Mention("emails", *at.span(), at[0].lower()) for at in _EMAIL.finditer(text.text)] if "@" in text.text else []
    )


def find_cnpjs(text: Text) -> list[Mention]:
    """Sound ones as `tax_id`, and as `bad_tax_id` those that are plainly meant for one but fail their check."""
    return [
        Mention("tax_id" if value else "bad_tax_id", start, end, value or text.text[start:end])
        for start, end, value in tax_ids.find_cnpjs(text.free, scanned=text.scanned)
    ]


def find_blank_cnpjs(text: Text) -> list[Mention]:
    """A gap in a template, or words that say that the CNPJ is still to come."""
    gaps = [Mention("blank", *at.span(), weight=1) for at in _LEFT_BLANK.finditer(text.free)]
    return gaps + [Mention("blank", *at.span()) for at in _TO_COME.finditer(text.free)]


def find_ceps(text: Text) -> list[Mention]:
    found = []
    for at in _CEP.finditer(text.free):
        group = 1 if at[1] else 2
        digits = re.sub(r"\D", "", at[group]).zfill(8)
        if int(digits) >= 1_000_000:
            found.append(Mention("zip_code", *at.span(group), digits))
    return found
