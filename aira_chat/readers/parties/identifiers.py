"""CNPJs, CEPs and e-mail addresses, however they are spaced."""

import re
from collections.abc import Iterator

from aira_chat.language.brazil import bare_cnpj, is_cnpj
from aira_chat.readers.parties.lexicon import CNPJ_TO_COME
from aira_chat.readers.parties.mentions import Mention, Text

_GAP = r"[\s.,/-]{0,4}"
_DIGITS = re.compile(rf"(?<!\d)(?=(\d(?:{_GAP}\d){{13}})(?!\d))")
_LETTERED = re.compile(
    r"(?<![a-z0-9])(?:[a-z0-9]{2}\s?\.\s?[a-z0-9]{3}\s?\.\s?[a-z0-9]{3}\s?/\s?[a-z0-9]{4}\s?-\s?\d\d"
    r"|[a-z0-9]{8}/?[a-z0-9]{4}-?\d\d|[a-z0-9]{2} [a-z0-9]{3} [a-z0-9]{3} \d{4} \d\d)(?![a-z0-9])"
)
_DICTATED = re.compile(
    r"(?<!\d)\d\d(?:\W|ponto){0,7}(?:\d{3}(?:\W|ponto){0,7}){2}barra\W\d{4}\W(?:traco\W|hifen\W)?\d\d(?!\d)"
)
_PUNCTUATED = re.compile(r"\w\w\.\w{3}\.\w{3}/\w{4}-\d\d")
_CNPJ_WORD = r"\b(?:c\.?n\.?p\.?j|cgc|tax id|cadastro nacional d[ae] pessoas? juridicas?)"
_LEAD = r"(?:[\s.:/()=º°-]|\b(?:mf|me|cpf|sob|o|n|no|nr|numero|de|e|is)\b){0,30}"
_LABELLED = re.compile(rf"{_CNPJ_WORD}{_LEAD}(\d[\d./-]{{8,20}}\d)")
_AFTER_LABEL = re.compile(rf"{_CNPJ_WORD}[^\d\n]{{0,30}}\s*$")
_LEFT_BLANK = re.compile(rf"{_CNPJ_WORD}{_LEAD}(?:[_\[{{<●…]|x[x.]|00\.000\.000/0000|(?<=\.{{4}}))")
_TO_COME = re.compile(
    rf"{_CNPJ_WORD}[^\d\n.\0]{{0,40}}\b{CNPJ_TO_COME}\b(?![^\n\0]{{0,30}}\0)|\b(?:sem|falta o|nao (?:tem|tenho|temos"
    rf"|possui)(?: o)?) cnpj"
)
_LOOKALIKES = str.maketrans("oil|sb", "011158")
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
    found: list[Mention] = []
    for mention in sorted(_candidates(text), key=lambda mention: (mention.start, mention.kind != "tax_id")):
        if not found or mention.start >= found[-1].end:
            found.append(mention)
    return found


def _candidates(text: Text) -> Iterator[Mention]:
    spans = [at.span(1) for at in _DIGITS.finditer(text.free)] + [at.span() for at in _LETTERED.finditer(text.free)]
    for start, end in spans:
        written = text.free[start:end]
        labelled = _AFTER_LABEL.search(text.before(start, 70))
        # One in a hundred runs of digits passes the check by luck, so an unlabelled one must also look the part.
        shaped = re.search(r"/\s?\w{4}\s?-\s?\d\d$|\d{8}\W?00\d\d\W?\d\d$|\W000\d\W{1,3}\d\d$|^\w{8}000\d{3}$", written)
        inside = re.search(r"\d[.-]$", text.before(start, 2))
        if is_cnpj(written) and (labelled or shaped) and not inside:
            yield Mention("tax_id", start, end, bare_cnpj(written))
        elif _PUNCTUATED.fullmatch(written) and len(set(bare_cnpj(written))) > 2:
            mended = written.translate(_LOOKALIKES)
            if is_cnpj(mended) and sum(map(str.isalpha, written)) < 3 and text.scanned:
                yield Mention("tax_id", start, end, bare_cnpj(mended))
            else:
                yield Mention("bad_tax_id", start, end, text.text[start:end])
    for at in _DICTATED.finditer(text.free):
        if is_cnpj(digits := re.sub(r"\D", "", at[0])):
            yield Mention("tax_id", *at.span(), digits)
    for at in _LABELLED.finditer(text.free):
        digits = bare_cnpj(at[1])
        if at[1].isdigit() and len(digits) in (12, 13) and is_cnpj(digits.zfill(14)) and digits[-6:-4] == "00":
            yield Mention("tax_id", *at.span(1), digits.zfill(14))  # a spreadsheet dropped its leading zeros
        elif len(set(digits)) > 2:
            yield Mention("bad_tax_id", *at.span(1), at[1])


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
