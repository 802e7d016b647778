"""Opens the platform that the settings name. Each is a package here, whose `client` module has a `connect`."""

from collections.abc import Callable
from datetime import date
from importlib import import_module

from aira_chat.api_client.platform import Platform
from aira_chat.settings import Settings
from aira_chat.store.store import Store


def connect(settings: Settings, store: Store, today: Callable[[], date] = date.today) -> Platform:
    """Makes no request."""
    client = import_module(f"aira_chat.api_client.{settings.platform}.client")
    platform: Platform = client.connect(settings, store, today)
    return platform
