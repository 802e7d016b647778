"""`aira-chat mcp`."""

from importlib.util import find_spec

from aira_chat.context import local_actor
from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.operations.approvers import is_listed
from aira_chat.settings import Settings


def serve(settings: Settings, actor: str | None, url: str) -> None:
    """With sign-in, a proposal of the system user's would wait where nobody could open it."""
    if not find_spec("mcp"):
        raise AiraError(say("mcp.not_installed"))
    if settings.allowed_users and not (actor and "@" in actor and is_listed(actor, settings.allowed_users)):
        raise AiraError(say("mcp.needs_actor"))
    if actor and not settings.allowed_users:
        raise AiraError(say("mcp.no_sign_in"))
    from aira_chat.mcp.server import serve

    serve(settings, actor.lower() if actor else local_actor(), url)
