"""Company names: their legal forms, and when two are the same."""

import re

from aira_chat.language.words import fold, words

# For folded text. Unlike "me" or "sa", a plain form is no ordinary word.
PLAIN_FORM = r"(?:ltda|s\.\s?a|s/a|eirell?i|inc|llc|ltd|gmbh)"
_FORM = (
    rf"(?:{PLAIN_FORM}|limitada|sa|epp|me|mei|slu|s/s|s\.s|s/c|sociedade\ssimples|&\scia"
    r"|sociedade\s(?:individual\s)?de\sadvo(?:gados|cacia)|advogados(?:\sassociados)?)(?![\w/]|-[a-z]{4})\.?"
)
LEGAL_FORMS = re.compile(rf"(?<=[\s-])({_FORM})(?:[ -]{{1,3}}{_FORM}){{0,3}}")
_FORM_WORDS = frozenset("ltda limitada sa me mei epp eireli cia ss spe inc ltd llc".split())
_LINKS = frozenset("a o as os e de da do das dos and of the s".split())
CONNECTORS = frozenset("de da do das dos e & em di del della du van von of and the para por com sem no na d".split())
GENERIC_WORDS = frozenset(
    """
    ltda limitada eireli epp mei slu cia sociedade empresaria simples anonima unipessoal individual responsabilidade
    empresa companhia comercio comercial industria industrial servicos servico sistemas tecnologia solucoes brasil
    brasileira grupo participacoes holding consultoria assessoria administracao gestao digital municipio municipal
    prefeitura estado associados advogados produtos inc llc ltd das dos para com the and matriz filial pessoa fisica
    juridica direito publico privado interno dados nome porte tipo natureza nacional federal
    """.split()
)


def has_form(name: str) -> bool:
    return bool(LEGAL_FORMS.search(fold(name)))


def bare_name(name: str) -> list[str]:
    """Its folded words, less the legal form and the connectors."""
    return [word for word in words(LEGAL_FORMS.sub("", fold(name))) if word not in CONNECTORS]


def name_words(name: str) -> list[str]:
    """The words to look a record up by. Unlike `bare_name`, it drops a legal form wherever it stands."""
    return [word for word in words(name) if word not in _FORM_WORDS and word not in _LINKS]


def short_name(name: str) -> str:
    """ "Padaria Estrela" for "PADARIA ESTRELA LTDA."."""
    kept = [word for word in name.split() if "".join(words(word)) not in _FORM_WORDS | {""}] or [name]
    return " ".join(word.lower() if fold(word) in _LINKS else word.title() if name.isupper() else word for word in kept)


def distinctive(name: str) -> list[str]:
    return [word for word in words(name) if len(word) > 2 and word not in GENERIC_WORDS]


def same_name(one: str, other: str) -> bool:
    """Equal but for the legal form, or one the opening words of the other."""
    short, long = sorted((bare_name(one), bare_name(other)), key=len)
    if not short or long[: len(short)] != short:
        return False
    return len(short) == len(long) or not (has_form(one) and has_form(other))
