"""Messages that code settles alone: a plain yes, a picked option, word of a write's fate."""

import re

from aira_chat.language.words import fold, words
from aira_chat.messages import say
from aira_chat.schemas.edits import Option, Question

_YES = (
    "sim|confirmo|confirma|confirmar|confirmado|aprovo|aprova|aprovar|aprovado"
    "|pode (?:cadastrar|criar|gravar|registrar|confirmar|aprovar|salvar)"
    "|yes|confirm|confirmed|i confirm|approve|approved|i approve"
)
# These may only acknowledge what was last said, so they approve only right after the proposal itself.
_ASSENT = "ok|isso mesmo|esta certo|ta certo|tudo certo|pode(?: seguir| mandar| enviar)?|go ahead"
_THANKS = "por favor|obrigad[oa]|please|thanks"
_PLAIN_YES = re.compile(rf"(?:(?:{_ASSENT}) )?(?:{_YES})(?: (?:{_YES}|{_ASSENT}|{_THANKS})){{0,3}}")
_PLAIN_ASSENT = re.compile(rf"(?:{_ASSENT})(?: (?:{_ASSENT}|por favor|please))?")
_ORDINALS = [
    names.split() for names in ("primeiro primeira first", "segundo segunda second", "terceiro terceira third")
]
_NUMBERED = re.compile(r"(?:(?:a|o|the|opcao|option) ){0,2}(\d\d?|[a-z]+)(?: (?:opcao|option|one))?")
_DID_NOT_ARRIVE = re.compile(
    r"\bnao (?:chegou|esta la|foi (?:criad|gravad|cadastrad)|existe)|\b(?:not|didn t) (?:arrive|there)"
)
_RECORD_ID = re.compile(r"\b(?=[\w-]{0,60}\d)[0-9A-Za-z][\w-]{7,63}\b")


def _is_whole(pattern: re.Pattern[str], text: str) -> bool:
    return len(text) < 100 and not re.search(r"[^\w\s.,!]", text) and bool(pattern.fullmatch(" ".join(words(text))))


def is_plain_yes(text: str) -> bool:
    """The whole message, with nothing but punctuation besides: "sim, mas..." and "sim?" are not."""
    return _is_whole(_PLAIN_YES, text)


def is_assent(text: str) -> bool:
    return _is_whole(_PLAIN_ASSENT, text)


def with_something_else(question: Question) -> Question:
    """As the operator sees it: no list of options is ever the only way on."""
    other = [Option(label=say("chat.something_else"))] if question.options else []
    return question.model_copy(update={"options": [*question.options, *other]})


def picked_option(text: str, asked: Question) -> int | None:
    """By its number, its label, or one of its own words. The one past the last is "something else"."""
    said, options = words(text[:300]), with_something_else(asked).options
    labels = [words(option.label) for option in options]
    if said in labels:
        return labels.index(said)
    if "?" in text or not said:
        return None
    if len(asked.options) == 1 and is_plain_yes(text):
        return 0
    if numbered := _NUMBERED.fullmatch(" ".join(said)):
        for index in range(len(options)):
            if numbered[1] in (str(index + 1), *(_ORDINALS[index] if index < len(_ORDINALS) else ())):
                return index
    hits = [index for index, option in enumerate(options) if said in map(words, option.words)]
    return hits[0] if len(hits) == 1 else None


def says_it_did_not_arrive(text: str) -> bool:
    return bool(_DID_NOT_ARRIVE.search(" ".join(words(text[:300]))))


def record_id_in(text: str) -> str | None:
    """An id given alone, or after the word "id"."""
    found = _RECORD_ID.findall(text[:300])
    is_meant = len(found) == 1 and (found[0] == text.strip(" .\n") or re.search(r"\bid\b", fold(text)))
    return found[0] if is_meant else None
