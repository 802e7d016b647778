"""What subgraphs may use. None of it writes to the platform."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from aira_chat.api_client.platform import Platform
from aira_chat.documents.document import Document
from aira_chat.readers.intake.reader import Reader
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.proposal import FileRef
from aira_chat.store.proposals import SavedProposal
from aira_chat.subgraphs.task import Task


@dataclass(frozen=True)
class Services:
    platform: Platform
    reader: Reader
    open_file: Callable[[FileRef], Document]
    pending_elsewhere: Callable[[str, str], list[SavedProposal]]
    complete_customer: Callable[[CustomerDraft], CustomerDraft]
    own_cnpj: tuple[str, ...]
    today: Callable[[], date]

    def all_sources(self, task: Task) -> list[Document]:
        """Everything that the task was given: files, then typed text."""
        return [*map(self.open_file, task.files), *map(Document.typed, task.texts)]
