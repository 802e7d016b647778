"""What the parent graph's steps work with."""

from dataclasses import dataclass

from aira_chat.api_client.writer import Writer
from aira_chat.interpreter.interpreter import Interpreter
from aira_chat.knowledge.archive import Archive
from aira_chat.knowledge.precedents import Precedents
from aira_chat.knowledge.web import Web
from aira_chat.llm.models import Models
from aira_chat.messages import Language
from aira_chat.schemas.proposal import Proposal
from aira_chat.store.store import Store
from aira_chat.subgraphs.services import Services
from aira_chat.supervisor.state import Conversation


@dataclass(frozen=True)
class Parts:
    store: Store
    services: Services
    interpreter: Interpreter
    writer: Writer
    archive: Archive
    precedents: Precedents
    models: Models | None
    web: Web | None
    language: Language

    def waiting(self, conversation: Conversation) -> Proposal | None:
        saved = conversation.proposal and self.store.proposals.get(conversation.proposal)
        return saved.proposal if saved else None
