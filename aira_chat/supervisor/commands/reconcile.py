"""The command that checks signed documents against the platform: "confere esses contratos"."""

from aira_chat.supervisor.commands.words import Words

_VERB = "confer(?:e|ir)|confira|concili(?:a|e|ar)|reconcil(?:e|ia|ie|iar)|check"
_HARMLESS = frozenset(
    """
    contrato contratos aditivo aditivos documento documentos arquivos assinado assinados todos plataforma contra
    contract contracts amendment amendments document documents files signed all platform against
    """.split()
)


def asks_to_reconcile(words: Words) -> bool:
    """Only when that is the whole message."""
    trial = words.copied()
    names_them = trial.find("contratos?|aditivos?|documentos?|contracts?|amendments?|documents?")
    return bool(trial.take(_VERB if names_them else "concili(?:a|e|ar)|reconcile")) and not trial.left(_HARMLESS)
