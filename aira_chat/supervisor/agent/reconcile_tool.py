"""The tool that checks signed documents against the platform."""

from aira_chat.readers.model.agent import tagged
from aira_chat.store.measures import count_of
from aira_chat.supervisor.agent.session import Session
from aira_chat.supervisor.agent.toolbox import tool
from aira_chat.supervisor.reconciling import reconcile_files
from aira_chat.supervisor.work import Work

_CHARACTERS = 3_000


@tool
def reconcile(work: Work, session: Session, words: str) -> str:
    """Checks the attached signed contracts and amendments against what the platform bills, as the operator's `words`
    ask. Shows the differences and stages their mending."""
    session.grounds.asked_for.append(session.grounds.quote(words))
    before = count_of("model")
    told = len(work.turn.said)
    reconcile_files(work)
    session.calls_for_files += count_of("model") - before
    session.has_staged |= work.changed
    results = tagged("document", "\n".join(work.turn.said[told:])[:_CHARACTERS])
    return f"{results}\nThe operator has been shown this."
