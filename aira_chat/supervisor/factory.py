"""Puts the assistant's parts together. Only this knows whether a model is set."""

from datetime import date
from functools import lru_cache

from aira_chat.api_client.platform import Platform
from aira_chat.api_client.writer import Writer
from aira_chat.context import Context
from aira_chat.describe import customer_title
from aira_chat.documents.document import Document
from aira_chat.documents.open import open_document
from aira_chat.interpreter.intent import Router
from aira_chat.interpreter.interpreter import Interpreter
from aira_chat.interpreter.model_router import ModelRouter
from aira_chat.interpreter.rules import RuleRouter
from aira_chat.knowledge.web import make_web
from aira_chat.llm.chat import ChatModels
from aira_chat.llm.models import Role, Tool
from aira_chat.messages import Language, language
from aira_chat.readers.intake.factory import make_reader
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.store.measures import measure
from aira_chat.subgraphs.mentions import customers_named
from aira_chat.subgraphs.services import Services
from aira_chat.supervisor.parts import Parts

_DOCUMENTS_KEPT_OPEN = 32


def assemble(context: Context) -> Parts:
    settings, store, platform, precedents = context.settings, context.store, context.platform, context.precedents
    models = ChatModels(settings, store.model_replies, _count_tokens) if settings.model else None
    find_customer = _customer_finder(platform)

    @lru_cache(_DOCUMENTS_KEPT_OPEN)
    def opened(file_id: str, name: str, _language: Language) -> Document:
        return open_document(name, store.files.get(file_id))

    services = Services(
        platform=platform,
        reader=make_reader(settings, models, find_customer, precedents.similar),
        open_file=lambda file: opened(file.id, file.name, language()),
        pending_elsewhere=store.proposals.pending_elsewhere,
        complete_customer=_from_registries if settings.registries else lambda draft: draft,
        own_cnpj=settings.own_cnpj,
        today=date.today,
    )
    router: Router = ModelRouter(models, RuleRouter(), (find_customer,)) if models else RuleRouter()
    return Parts(
        store=store,
        services=services,
        interpreter=Interpreter(router, services),
        writer=Writer(platform, store),
        archive=context.archive,
        precedents=precedents,
        models=models,
        web=make_web(settings),
        language=settings.language,
    )


def _count_tokens(role: Role, model: str, input_tokens: int, output_tokens: int) -> None:
    measure("model", role=role, model=model, input_tokens=input_tokens, output_tokens=output_tokens)


def _from_registries(draft: CustomerDraft) -> CustomerDraft:
    from aira_chat.api_client.registries import Registries

    return Registries().complete(draft)


def _customer_finder(platform: Platform) -> Tool:
    def find_customer(name_or_cnpj: str) -> str:
        """Tells which registered customers have this name or CNPJ."""
        found, _ = customers_named(name_or_cnpj, platform)
        return "\n".join(customer_title(stored.record) for stored in found[:10]) or "None is registered."

    return find_customer
