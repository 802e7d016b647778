"""The name that a text gives to a plan."""

import re
from collections.abc import Sequence

from aira_chat.readers.prices.lexicon import language_of
from aira_chat.readers.prices.patterns import Match, rewrite, rules
from aira_chat.readers.prices.tokens import Token, tokenise

# Plans are often named after words that the lexicon knows: Pro, Plus, Max, Base, Anual.
_PART = "[word unit product for plus fee cap overage free period invoice usage count package]"
_ENDS_A_NAME = {"colon", "comma", "dash", "semicolon", "stop", "with", "since", "from", "money"}
_CALLED = re.compile(
    r"\b(?:cham(?:a|e|ar|ado)(?:-se)?(?: (?:ele|o plano))?(?: de)?|renome(?:ia|ie|ar)(?: o plano)? (?:para|pra|como)"
    r"|nome(?: do plano| dele)?(?: ?:| [ée]| (?:vai |deve )?ser[áa]?| fica| para| pra| de|(?= (?-i:[A-ZÀ-Ú])))"
    r"|(?<=plano )(?:denomin|intitul|batiz)ado(?: de)?|call it|name it|called|named"
    r"|rename(?: it| the plan)? to|name(?: is|:))\s{1,3}(?:plano\s)?[\"“']?(?P<name>\w[\w +&-]{0,40}?)[\"”']?"
    r"(?=\s*(?:$|[,.;:!?\n(]|\s(?:e|com|and|with)\s))",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"\bplano?:?\s{1,3}[\"“'](?P<name>[^\"”'\n]{1,60})[\"”']", re.IGNORECASE)


def _could_be_a_name(token: Token) -> bool:
    if token.tag in ("word", "unit", "product"):
        return token.text[0].isupper()
    return token.text.istitle() and " " not in token.text and (token.tag != "fee" or token.note == "plain")


def _named(match: Match) -> list[Token] | None:
    candidates, following = match["Name"], match["Size"] + match["Next"]
    size = next((at for at, token in enumerate(candidates) if token.tag != "of" and not _could_be_a_name(token)), None)
    name = candidates[:size]
    while name and name[-1].tag == "of":
        name.pop()
    closed = not match["Next"] or match["Next"][0].tag in _ENDS_A_NAME
    if size is None and closed and match["Size"] and match["Size"][0].text.isalnum():
        name += match["Size"]
    elif [token.tag for token in candidates] == ["word"] and closed and not match["Size"]:
        name = candidates  # typed in lower case
        if match.tokens[1].tag == "colon" and match["Next"] and match["Next"][0].tag == "money":
            return None  # "cria um plano: treinamento R$ 800"
    rest = (candidates + following)[len(name) :]
    return [match.tokens[0], *_as_name(name), *rest] if name else None


def _named_plainly(match: Match) -> list[Token] | None:
    """In "o plano Progressivo:", the lone capital marks a name, whatever the word would mean elsewhere."""
    word, name = match.tokens
    is_a_name = word.text.islower() and name.text.isalpha() and name.text.istitle() and name.value is None
    return [word, *_as_name([name])] if is_a_name else None


def _named_in_english(match: Match) -> list[Token] | None:
    is_english = match.tokens[-1].text.lower() == "plan"
    return _as_name(match["Name"]) if is_english and all(map(_could_be_a_name, match["Name"])) else None


def _as_name(parts: list[Token]) -> list[Token]:
    name = Token("name", parts[0].start, parts[-1].end, " ".join(part.text for part in parts))
    return [name, *(part for part in parts if (part.tag, part.note) == ("period", "month"))]


_NAMES = rules(
    (f"plan colon? <Name: {_PART} (of? {_PART}){{0,3}}>? <Size: number>? <Next: .>?", _named),
    ("plan [^name] (?= [colon comma dash semicolon with of] | $)", _named_plainly),
    (f"(^ | (?<=[the filler])) <Name: {_PART}{{1,2}}> plan (?! word)", _named_in_english),
)


def with_names(tokens: Sequence[Token]) -> list[Token]:
    """The tokens, with each plan's name joined into a `name`. Of periods in a name, only "Mensal" is one."""
    return rewrite(tokens, _NAMES)


def period_in(name: str) -> str | None:
    return next((token.note for token in tokenise(name, language_of(name)) if token.tag == "period"), None)


def spelled_out_name(text: str) -> re.Match[str] | None:
    """A name that is given in so many words: "chama de Ouro", 'plano "Ouro 2"'."""
    return _QUOTED.search(text) or _CALLED.search(text)


def read_plan_name(text: str) -> str | None:
    """The first name given to a plan, as in "cadastra essa planilha como plano Corporativo"."""
    if found := spelled_out_name(text):
        return found["name"].strip()
    language = language_of(text)
    lines = (with_names(tokenise(line, language)) for line in text.splitlines())
    return next((token.text for tokens in lines for token in tokens if token.tag == "name"), None)
