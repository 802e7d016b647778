"""The one place that knows which platforms there are."""

from collections.abc import Callable
from datetime import date

from aira_chat.api_client.aira import client as aira
from aira_chat.api_client.http import Api
from aira_chat.api_client.lago import client as lago
from aira_chat.api_client.platform import Platform
from aira_chat.api_client.sandbox import SandboxPlatform
from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.sandbox.app import Sandbox
from aira_chat.settings import Settings
from aira_chat.store.store import Store


def connect(settings: Settings, store: Store, today: Callable[[], date] = date.today) -> Platform:
    """Makes no request."""
    url, key = settings.platform_url, settings.platform_key.get_secret_value().strip() if settings.platform_key else ""
    if settings.platform == "sandbox":
        if not url:
            return SandboxPlatform(Api("http://localhost", {}, transport=Sandbox(store.engine)), store, today)
        return SandboxPlatform(Api(url, {"X-API-KEY": key} if key else {}, key), store, today)
    if not key:
        raise AiraError(say("platform.no_key", platform=settings.platform.title()))
    if settings.platform == "aira":
        root = (url or aira.URL).strip().rstrip("/").removesuffix("/v1")
        return aira.AiraPlatform(Api(root, {"X-API-KEY": key}, key), store, today)
    root = (url or lago.URL).strip().rstrip("/").removesuffix("/api/v1")
    return lago.LagoPlatform(Api(f"{root}/api/v1", {"Authorization": f"Bearer {key}"}, key), store, today)
