"""Fixtures that run a test on SQLite and on PostgreSQL.

Import them into a test module or a `conftest.py`:

    from tests.databases import database, store  # noqa: F401
"""

import os
import uuid
from contextlib import closing, contextmanager

import pytest

from aira_chat.settings import Settings
from aira_chat.store.store import Store


@contextmanager
def fresh_postgres():
    """The URL of a new, empty database on the server in TEST_POSTGRES_URL."""
    server = os.environ.get("TEST_POSTGRES_URL")
    if not server:
        pytest.skip("no PostgreSQL: set TEST_POSTGRES_URL (`.ci/postgres start FOLDER` starts a server and prints it)")
    import psycopg
    from sqlalchemy import make_url

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def unreachable(url):
    """As when its server stops, the database drops its connections and takes no new one. Other tests' are spared."""
    import psycopg

    name = url.rpartition("/")[2]
    with psycopg.connect(os.environ["TEST_POSTGRES_URL"], autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name])
        yield
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, monkeypatch, own_home):
    """Points the environment, and so any child process, at an empty database. Gives the settings."""
    if request.param == "sqlite":
        yield Settings()
        return
    with fresh_postgres() as url:
        monkeypatch.setenv("AIRA_DATABASE_URL", url)
        yield Settings()


@pytest.fixture
def store(database):
    with closing(Store.open(database)) as opened:
        yield opened
