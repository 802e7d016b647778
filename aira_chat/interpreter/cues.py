"""Finding the cues of `cues.toml` in the part of a message that makes the request."""

import re
import tomllib
from functools import cache
from pathlib import Path

from aira_chat.language.words import fold
from aira_chat.subgraphs.vocabulary import is_ordinary

_REQUEST_CHARACTERS = 200
_OFTEN_MISTYPED = """
    cadastra cadastrar cadastro cliente plano planos contrato reajuste reajusta aditivo encerra encerrar email cancela
"""
_PASSIVE = re.compile(r"\bsejam? (\w{2,15}[ai])d[oa]s?\b")  # "que seja encerrado" asks for "encerrar"
_SOFTENERS = re.compile(r"^(?:(?:por favor|favor|pode|melhor|entao|vamos|please) ){1,2}")
_NO_TYPO = {"contato", "ciente", "encera"}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    cues = tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))
    return {name: re.compile(rf"(?<![\w@])(?:{'|'.join(forms)})(?![\w@])") for name, forms in cues.items()}


@cache
def _typos() -> dict[str, str]:
    """Two letters swapped or, in a long word, an inner one left out."""
    typos = {}
    for word in _OFTEN_MISTYPED.split():
        for at in range(1, len(word) - 1):
            typos[word[:at] + word[at + 1] + word[at] + word[at + 2 :]] = word
            if len(word) > 6:
                typos[word[:at] + word[at + 1 :]] = word
    return {typo: word for typo, word in typos.items() if typo not in _NO_TYPO and not is_ordinary(typo)}


def request_in(text: str) -> str:
    """The opening of the message. What follows a colon or a line break is pasted matter, and never routes."""
    opening = re.sub(
        r"^(?:oi|ol[aá]|bom dia|boa tarde|boa noite|hi|hello)\b[^\n]{0,20}\n\s*", "", text.strip(), flags=re.I
    )
    if len(opening) < 80 and opening.endswith("?") and not re.search(r"[\d\n]", opening):
        return opening  # "contrato da Fulana: qual a multa?"
    return re.split(r":(?!\d)|\n", opening[:_REQUEST_CHARACTERS], maxsplit=1)[0]


class Cues:
    def __init__(self, text: str) -> None:
        spelt = re.sub(r"[a-z]{5,9}", lambda word: _typos().get(word[0], word[0]), fold(text))
        self.said = _PASSIVE.sub(r"\1r", spelt)

    def place(self, name: str) -> int | None:
        found = _patterns()[name].search(self.said)
        return found.start() if found else None

    def opens_a_clause(self, *names: str) -> bool:
        """As the verb of a request does: "a Fulana pode encerrar?" requests nothing."""
        clauses = re.split(r"[^\w\s%)]\s", self.said)
        clauses += [_SOFTENERS.sub("", clause) for clause in clauses]
        return any(_patterns()[name].match(clause) for clause in clauses for name in names)

    def after_the_verb(self) -> "Cues":
        """What follows the last verb of registering, which is where its object stands."""
        verbs = (
            found for found in _patterns()["create"].finditer(self.said) if not found[0].startswith(("nov", "new"))
        )
        return Cues(self.said[max((verb.start() for verb in verbs), default=0) :])

    def __call__(self, *names: str) -> bool:
        """Whether any of the cues is there."""
        return any(self.place(name) is not None for name in names)
