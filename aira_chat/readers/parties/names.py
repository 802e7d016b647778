"""Company names: after a label, before a legal form such as "Ltda", or before the words that qualify a party."""

import re
from collections.abc import Iterable, Iterator

from aira_chat.language.brazil import STATES
from aira_chat.language.names import CONNECTORS, GENERIC_WORDS, LEGAL_FORMS, bare_name, has_form
from aira_chat.language.places import states_with
from aira_chat.language.sentences import NAME_ABBREVIATIONS
from aira_chat.language.words import fold, words
from aira_chat.readers.parties import lexicon
from aira_chat.readers.parties.cities import city_at
from aira_chat.readers.parties.cues import weight_after
from aira_chat.readers.parties.labels import is_label
from aira_chat.readers.parties.mentions import TAKEN, Mention, Text, is_blank

LABELLED, FIRM, GUESSED = 3, 2, 1  # a name's weight

_HEAD = re.compile(rf"\b(?:{lexicon.PUBLIC_HEADS}|{lexicon.PRIVATE_HEADS})\b")
_PUBLIC = re.compile(rf"{lexicon.PUBLIC_HEADS}\b|.*\bmunicipal\b|estado d|uniao$|distrito federal")
_QUALIFIER = re.compile(rf"\b{lexicon.QUALIFIERS}\b")
_QUALIFIED = re.compile(
    rf"(?:,\s+estado\s+d[^,]{{3,25}})?[\s,.(/-]{{0,6}}(?:{lexicon.QUALIFIERS}\b|{lexicon.THROUGH}|{TAKEN})"
    rf"|,\s(?:situad|localizad)[ao]|\n{lexicon.STREET_TYPES}\b"
)
_INTRODUCED = re.compile(r"(?:(?:^|[\n:;]|\.\s)\s*[ao]\s+|(?::|\bentre|\blado,?|\bcelebram)\s+(?:[ao]\s+)?)$")
_ROLE = re.compile(rf"{lexicon.ANY_ROLE}s?")
_ROLES_IN_NAMES = re.compile(
    r"locadora|operadora|seguradora|corretora|provedora?|empreiteira|fornecedora|prestadora|franqueadora"
)
_TOKEN = re.compile(r"\n|[^\s\0]+|\0+")
_STATE_TAIL = re.compile(rf"\s*[/–-]\s*(?:{'|'.join([*STATES, *STATES.values()])})$", re.IGNORECASE)
_TITLE = re.compile(
    r"\b(?:contrato|termo|proposta|aditivo|extrato|ficha|anexo|pedido|ordem|nota|dados|recibo|cadastro|comprovante)\b"
)
_REST = re.compile(r"[^\n:,(.]{1,70}(?:[,(.]| CNPJ)")
_TOWN = re.compile(r"\b(?:municipio|prefeitura|camara)(?:\smunicipal)?\sd[eo]\s")
_TYPED_NAME = re.compile(
    r"\b(?:(?:cadastr\w+|registr\w+|fech\w+\scom)\s[ao]|cliente|customer|empresa):?\s(?!cliente|empresa|nov[ao]\s)"
    rf"([\w&' ]{{5,60}}?)(?=[\s,(-]{{1,3}}(?:(?:com\s|de\s)?(?:o\s)?cnpj\b|{TAKEN}))"
)
_ENCOUNTER = re.compile(rf"{lexicon.ENCOUNTERS}\s(?:com|n[ao]|em|para|por)\s")
_OF_EMPRESA = lexicon.word_set("de brasileira nacional estadual municipal metropolitana publica")
_LONGEST = 170


def is_public(name: str) -> bool:
    return bool(_PUBLIC.match(fold(name))) and not has_form(name)


def find_firm_names(text: Text, labelled: Iterable[Mention]) -> list[Mention]:
    """Names that leave no doubt. Takes them from the text."""
    found = text.take([name for value in labelled if value.kind == "legal_name" and (name := _labelled(text, value))])
    found += text.take(list(_towns_among_parties(text)))
    found += text.take(list(_lower_case_names(text))) if text.typed else []
    by_form = []
    for form in LEGAL_FORMS.finditer(text.free):
        if _is_form(text, form) and (name := name_before(text, form.start(), form.end())):
            by_form.append(name)
    found += text.take(_apart(by_form))
    by_head = []
    for head in _HEAD.finditer(text.free):
        name = name_after(text, head.start())
        if name and name.end > head.end() and _is_a_party(text, name):
            start = name_before(text, name.end, name.end) if not is_public(name.value) else None
            by_head.append(_named(text, min(name.start, start.start if start else name.start), name.end, FIRM) or name)
    return found + text.take(_apart(by_head))


def _is_a_party(text: Text, name: Mention) -> bool:
    """Whether an institution is qualified, introduced or said to act, and not just spoken of."""
    introduced = _INTRODUCED.search(text.before(name.start, 20))
    return bool(introduced or _QUALIFIED.match(text.free, name.end) or weight_after(text, name.end))


def _lower_case_names(text: Text) -> Iterator[Mention]:
    """In "cadastra a padaria pão quente, cnpj ...", only the words on either side show the name."""
    for at in _TYPED_NAME.finditer(text.free):
        written = text.text[at.start(1) : at.end(1)]
        first, *rest = written.split()
        plain = rest and first not in CONNECTORS and rest[-1] not in CONNECTORS
        if plain and written.islower() and all(_fits(word, any_case=True) for word in written.split()):
            yield text.mention("legal_name", *at.span(1), FIRM if has_form(written) else GUESSED)


def _towns_among_parties(text: Text) -> Iterator[Mention]:
    """In "Município de Pilar e Posto Sol Ltda", only the list of cities shows where the first name ends."""
    for at in _TOWN.finditer(text.free):
        city = city_at(text, at.end())
        if (
            city
            and re.match(r"(?:\s?[/-]\s?[a-z]{2})?\s+[ex]\s", text.free[city.end : city.end + 10])
            and text.text[at.start()].isupper()
        ):
            yield text.mention("legal_name", at.start(), city.end, FIRM)


def find_guessed_names(text: Text, cnpjs: Iterable[Mention], openings: Iterable[int]) -> list[Mention]:
    """Capitalised words before a CNPJ or a qualification, or after one of the `openings`, such as a role's label."""
    found = []
    for anchor in [*(at.start() for at in _QUALIFIER.finditer(text.free)), *(cnpj.start for cnpj in cnpjs)]:
        lead = text.text[max(0, anchor - 6) : anchor]
        end = anchor - len(lead) + len(lead.rstrip(" \n,(–—-|·"))
        name = None if "\n\n" in text.text[end:anchor] else name_before(text, end, end)
        is_title = name and "\n" in text.text[end:anchor] and (_TITLE.search(fold(name.value)) or " " not in name.value)
        if name and not is_title and not _only_describes(text, name):
            found.append(name)
    found += [name for opening in openings if (name := name_after(text, opening))]
    return text.take(_apart(found))


def _only_describes(text: Text, name: Mention) -> bool:
    """The registry's own name, a state, or the town of a branch."""
    registry = re.search("cadastro (?:nacional|de pessoa)", text.folded[max(0, name.start - 20) : name.end])
    town = states_with(name.value) and re.search(
        r"\b(?:filial|matriz|unidade|loja) (?:de|em) $", text.before(name.start)
    )
    return bool(registry or town or name.value in STATES or len(name.value) == 1)


def institutions(text: Text) -> list[Mention]:
    """Names such as "Associação dos Moradores do Vale", wherever they stand."""
    heads = _HEAD.finditer(text.free)
    return [name for head in heads if (name := name_after(text, head.start())) and name.end > head.end()]


def _apart(names: list[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    for name in sorted(names, key=lambda name: (name.start, -name.end)):
        if not kept or name.start >= kept[-1].end:
            kept.append(name)
    return kept


def _is_form(text: Text, form: re.Match[str]) -> bool:
    written, bare = text.text[form.start() : form.end(1)].rstrip("."), form[1].rstrip(".").split()[0]
    if bare not in lexicon.CAPITAL_FORMS:
        return True
    if len(bare) > 3 or bare == "inc":
        return written[0].isupper()
    return written == bare.upper() or bool(
        re.match(r"[,\s]+(?:cnpj|\0)", text.free[form.end() : form.end() + 8]) and written == bare
    )


def _named(text: Text, start: int, end: int, weight: int) -> Mention | None:
    if weight == GUESSED and text.text[start:end].isupper():  # a sole trader's name holds a CPF, or the CNPJ's root
        start -= 11 * bool(re.search(r"[:\n] ?\d\d\.\d{3}\.\d{3} $", text.before(start, 13)))
        end += 12 * bool(re.match(r" \d{11},", text.free[end : end + 13]))
    name = text.mention("legal_name", start, end, weight)
    last = words(name.value)[-1:]
    if (
        name.value.endswith(".") and last not in (["ltda"], ["a"], ["s"], ["cia"], ["inc"], ["ltd"])
    ) or name.value.upper().endswith("/A."):
        name = text.mention("legal_name", name.start, name.end - 1, weight)
    if is_public(name.value):
        name.value = _STATE_TAIL.sub("", name.value)
    generic = all(
        word in GENERIC_WORDS
        or word in CONNECTORS
        or word in ("s", "a", "me", "sa")
        or (weight < FIRM and word in lexicon.OPENERS)
        for word in words(name.value)
    )
    if is_blank(name.value) or is_label(name.value) or not any(map(str.isalpha, name.value)):
        return None
    return (
        None
        if generic and (weight < FIRM or len(bare_name(name.value)) < 2 or fold(name.value).startswith("sociedade"))
        else name
    )


def _labelled(text: Text, value: Mention) -> Mention | None:
    """The value to the end of its line, or on to the legal form when the name runs over several lines."""
    end = value.end
    if stop := re.compile(rf"[\s,(|-]+{lexicon.QUALIFIERS}\b|[\s,(|-]*{TAKEN}|\s[(|·]|;").search(
        text.free, value.start, end
    ):
        end = stop.start()
    form = next(
        (at for at in LEGAL_FORMS.finditer(text.free, value.start, value.start + _LONGEST) if _is_form(text, at)), None
    )
    if (form and form.start() < end) or (
        form and not stop and re.fullmatch(r"(?:\n[^\n:\0]{0,45}){1,2}", text.free[end : form.start()])
    ):
        end = form.end()
    elif comma := re.search(r",\s(?![A-ZÀ-Þ])|\.\s", text.text[value.start : end]):
        end = value.start + comma.start()
    elif not stop and (rest := re.compile(r"\n([A-ZÀ-Þ][^\W\d]+)\n(?=[^\n:]{1,30}:)").match(text.text, end)):
        end = end if is_label(rest[1]) or rest[1].isupper() != value.value.isupper() else rest.end(1)
    article = re.match(r"(?:[ée] )?[ao] (?=[A-ZÀ-Þ])|[ée] ", value.value)
    return _named(text, value.start + (article.end() if article else 0), end, LABELLED)


def _fits(token: str, *, any_case: bool = False) -> bool:
    """Whether a word may be part of a name."""
    bare = fold(token).strip(".,\"'“”()")
    if (
        TAKEN in token
        or bare.partition("/")[0] in lexicon.NOT_IN_NAMES
        or (_ROLE.fullmatch(bare) and not _ROLES_IN_NAMES.fullmatch(bare))
    ):
        return False
    if bare in lexicon.OPENERS and token.islower():
        return False
    if re.search(r"[:;@$|·•=\[\]{}<>?º°ª]|__|\d[./-]\d|\d{5}|^\d+[.)]$", token):
        return False
    return bare in CONNECTORS or (
        any(map(str.isalnum, bare)) and (any_case or token != token.lower() or bare[0].isdigit())
    )


def _ends_sentence(token: str) -> bool:
    bare = fold(token).rstrip(".")
    return token.endswith(".") and not (len(bare) < 2 or "." in bare or bare in NAME_ABBREVIATIONS)


def _tokens(text: Text, start: int, end: int) -> list[tuple[int, str]]:
    found = _TOKEN.finditer(text.free, max(0, start), end)
    return [(at.start(), at[0] if TAKEN in at[0] else text.text[at.start() : at.end()]) for at in found]


def name_before(text: Text, anchor: int, end: int) -> Mention | None:
    """Walks back from a legal form, which runs from `anchor` to `end`, or from the name's last word."""
    tokens = _tokens(text, anchor - _LONGEST, anchor)
    spoken = [token for _, token in tokens if token not in ("\n", "-", "–")]
    any_case = end > anchor and bool(spoken) and spoken[-1].islower() and fold(spoken[-1]) not in CONNECTORS
    kept: list[tuple[int, str]] = []
    for index in reversed(range(len(tokens))):
        position, token = tokens[index]
        after = [word for _, word in reversed(kept)]
        if token == "\n":
            if not _wraps(text, position, len(after)):
                break
        elif token in ("-", "–", "/"):
            if len(after) > (end == anchor) or (after and not after[0].isupper()):
                break
        elif _goes_back_over(token, after, tokens[index - 1][1] if index else "", any_case):
            kept.append((position, token))
            if token[0] in '("“':
                break
        else:
            break
    while kept and _only_leads_in(text, *kept[-1], alone=len(kept) == 1):
        kept.pop()
    if not kept:
        return None
    return _named(text, kept[-1][0] + (kept[-1][1][0] == "("), end, FIRM if end > anchor else GUESSED)


def _only_leads_in(text: Text, position: int, token: str, *, alone: bool) -> bool:
    bare = fold(token).rstrip(",")
    opens_sentence = not text.sentence_before(position, 12).rpartition("\n")[2].strip()
    shouted = token.isupper() and len(token) > 1
    is_opener = (
        bare in lexicon.OPENERS
        and opens_sentence
        and (token.endswith(",") or (len(bare) > 3 and bare not in ("dados", "certo") and not shouted))
    )
    tells_of_it = opens_sentence and not shouted and bool(_ENCOUNTER.match(text.folded, position))
    return bare in CONNECTORS or is_opener or tells_of_it or (alone and token.endswith(","))


def _goes_back_over(token: str, after: list[str], previous: str, any_case: bool) -> bool:
    bare, following = fold(token), [fold(word) for word in after]
    if bare in ("a", "o"):  # an initial among initials, or else an article
        return token.isupper() and any(
            len(word.rstrip(".")) == 1 and fold(word) != "e" for word in [previous, *after[:1]] if word != "\n"
        )
    if bare == "empresa":
        return token == "Empresa" or (token.isupper() and bool(_OF_EMPRESA.intersection(following[:1])))
    if bare == "social" and fold(previous) == "razao":
        return False
    if token.endswith(","):  # as in "Dias, Melo e Prado" or "Indústria, Comércio e Serviços"
        return (
            len(after) > 2
            and following[1] in ("e", "&")
            and _fits(token)
            and not has_form(f" {token}")
            and not token[0].isdigit()
        )
    if after and (
        _ends_sentence(token) or token[-1] in ')"”!' or re.fullmatch(r"ltda\.?|s[./]a\.?|eireli|\w+/[a-z]{2}", bare)
    ):
        return False
    if bare in ("com", "para", "por", "no", "na", "em", "sem") and not (previous[:1].isupper() and _fits(previous)):
        return False
    return _fits(token, any_case=any_case) and token[-1] != ")"


def _wraps(text: Text, newline: int, words_after: int) -> bool:
    """Whether a name may have begun on the line that ends here."""
    start = text.line_start(newline)
    line, below = text.text[start:newline], text.text[newline + 1 : newline + 40].split(" ")[0]
    last = line.rpartition(" ")[2]
    if not line or words_after == 0:
        return bool(line)
    if len(last) > 3 and len(below) > 3 and last.isupper() != below.isupper():
        return False
    label, colon, _ = fold(line).rpartition(":")
    if colon:
        return bool(_ROLE.search(label[-30:]) or "parte" in label[-12:])
    if not all(_fits(word) for word in line.split()):
        return len(line) > 35 and not (_TITLE.match(fold(line)) and line.isupper())
    above = text.folded[text.line_start(start - 1) : max(0, start - 1)].strip(" :")
    return words_after < 2 or bool(_ROLE.fullmatch(above.rpartition(" ")[2])) or len(line) > 45


def _goes_on(text: Text, newline: int) -> bool:
    """Whether the next line opens with the rest of a name: a few words, and then what qualifies it."""
    rest = _REST.match(text.text, newline + 1)
    return bool(
        rest and (_QUALIFIER.search(text.folded, newline, rest.end() + 30) or newline - text.line_start(newline) > 45)
    )


def name_after(text: Text, start: int) -> Mention | None:
    """The capitalised words from here on."""
    kept: list[tuple[int, str]] = []
    for position, token in _tokens(text, start, start + _LONGEST):
        if token == "\n":
            if not kept or not _goes_on(text, position):
                break
        elif token in ("-", "–") and kept:
            acronym = re.compile(r"\s+[A-ZÀ-Þ]{2,12}(?=[,.\n]|\s+(?:CNPJ|[–-]|[a-z]))").match(text.text, position + 1)
            if not acronym or not _fits(acronym[0].strip()):
                break
        elif kept and re.fullmatch(r"d[ao] \d+[ªº]", f"{fold(kept[-1][1])} {token}"):  # "da 9ª Região"
            kept.append((position, token))
        elif _fits(token) and token[0] != "(" and fold(token) not in ("a", "o", "com", "para", "por", "no", "na"):
            kept.append((position, token))
            if token[-1] in ",)" or _ends_sentence(token):
                break
        else:
            break
    while kept and fold(kept[-1][1]) in CONNECTORS:
        kept.pop()
    if not kept or not kept[0][1].strip('"“')[:1].isupper():
        return None
    return _named(text, kept[0][0], kept[-1][0] + len(kept[-1][1].rstrip(")")), GUESSED)
