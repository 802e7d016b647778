"""Messages that code settles alone: a plain yes, a picked option, word of a write's fate."""

import re

from aira_chat.interpreter.cues import Cues
from aira_chat.language.amounts import find_amounts
from aira_chat.language.words import fold, words
from aira_chat.readers.intake.review import MODES
from aira_chat.schemas.edits import Question
from aira_chat.subgraphs.vocabulary import is_ordinary

_YES = (
    "sim|confirmo|confirma|confirmar|confirmado|aprovo|aprova|aprovar|aprovado|ok|isso mesmo|esta certo|ta certo"
    "|tudo certo|pode(?: (?:cadastrar|criar|gravar|registrar|confirmar|aprovar|seguir|mandar|enviar|salvar))?"
    "|yes|confirm|confirmed|i confirm|approve|approved|i approve|go ahead"
)
_PLAIN_YES = re.compile(rf"(?:{_YES})(?: (?:{_YES}|por favor|obrigad[oa]|please|thanks)){{0,3}}")
_ORDINALS = [
    names.split() for names in ("primeiro primeira first", "segundo segunda second", "terceiro terceira third")
]
_NUMBERED = re.compile(r"(?:(?:a|o|the|opcao|option) ){0,2}(\d\d?|[a-z]+)(?: (?:opcao|option|one))?")
_DENIALS = {"nao", "not", "nem", "nunca", "menos", "sem", "mas"}
_DID_NOT_ARRIVE = re.compile(
    r"\bnao (?:chegou|esta la|foi (?:criad|gravad|cadastrad)|existe)|\b(?:not|didn t) (?:arrive|there)"
)
_RECORD_ID = re.compile(r"\b(?=[\w-]{0,60}\d)[0-9A-Za-z][\w-]{7,63}\b")


def is_plain_yes(text: str) -> bool:
    """The whole message, with nothing but punctuation besides: "sim, mas..." and "sim?" are not."""
    return len(text) < 100 and not re.search(r"[^\w\s.,!]", text) and bool(_PLAIN_YES.fullmatch(" ".join(words(text))))


def picked_option(text: str, asked: Question | None) -> int | None:
    """By its label, its number, or words that belong to it alone."""
    if not asked:
        return None
    said, options = words(text[:300]), asked.options
    labels = [words(option.label) for option in options]
    if said in labels:
        return labels.index(said)
    if "?" in text or not said:
        return None
    if len(options) == 1 and is_plain_yes(text):
        return 0
    if numbered := _NUMBERED.fullmatch(" ".join(said)):
        for index in range(len(options)):
            if numbered[1] in (str(index + 1), *(_ORDINALS[index] if index < len(_ORDINALS) else ())):
                return index
    return _by_words(said, asked)


def _by_words(said: list[str], asked: Question) -> int | None:
    """Only when the message says nothing else: a denial or a further change is for a reader to see."""
    joined = f" {' '.join(said)} "
    keys = [{" ".join(words(word)) for word in option.words} for option in asked.options]
    own = [key - set().union(*(other for other in keys if other is not key)) for key in keys]
    hits = [index for index, key in enumerate(own) if any(f" {word} " in joined for word in key)]
    if len(hits) != 1:
        named = {word for word in said if not is_ordinary(word)}
        hits = [index for index, key in enumerate(keys) if named and named <= key]
    if len(hits) != 1:
        return None
    known = {*" ".join(keys[hits[0]]).split(), *words(asked.options[hits[0]].label)}
    echoed = {word for word in words(asked.text) if not word.isdigit()}
    harmless = (word in known or (word not in _DENIALS and (word in echoed or is_ordinary(word))) for word in said)
    return hits[0] if all(harmless) else None


def explained_option(text: str, asked: Question) -> int | None:
    """The option that a message names and explains, or only explains: "só o que passar de 400 paga menos"."""
    if any(amount.currency or amount.percent for amount in find_amounts(text)):
        return None
    opening, cues = re.split(r"[,:;.]\s", text, maxsplit=1)[0], Cues(text[:300])
    described = [index for index, mode in enumerate(MODES) if cues(mode)]
    if asked.code == "review.mode" and len(described) == 1 and not _DENIALS & set(words(text)):
        return described[0]
    return _by_words(words(opening), asked)


def says_it_did_not_arrive(text: str) -> bool:
    return bool(_DID_NOT_ARRIVE.search(" ".join(words(text[:300]))))


def record_id_in(text: str) -> str | None:
    """An id given alone, or after the word "id"."""
    found = _RECORD_ID.findall(text[:300])
    return (
        found[0] if len(found) == 1 and (found[0] == text.strip(" .\n") or re.search(r"\bid\b", fold(text))) else None
    )
