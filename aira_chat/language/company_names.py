"""Company names, compared by the words that tell one from another."""

from aira_chat.language.words import fold, words

LINKS = set("a o as os e de da do das dos and of the s".split())
COMPANY_FORMS = set("ltda limitada sa me mei epp eireli cia ss spe inc ltd llc".split())


def name_words(name: str) -> list[str]:
    return [word for word in words(name) if word not in COMPANY_FORMS and word not in LINKS]


def short_name(name: str) -> str:
    """ "Padaria Estrela" for "PADARIA ESTRELA LTDA."."""
    kept = [word for word in name.split() if "".join(words(word)) not in COMPANY_FORMS | {""}] or [name]
    return " ".join(word.lower() if fold(word) in LINKS else word.title() if name.isupper() else word for word in kept)
