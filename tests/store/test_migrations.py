import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Engine, event, text

from aira_chat.errors import AiraError
from aira_chat.settings import Settings
from aira_chat.store.store import Store
from aira_chat.store.tables import metadata
from tests.processes import CONTEXT, PATIENCE, exit_codes, start


def test_the_migrations_build_the_tables_that_the_code_uses(store):
    def declared(name, kind, _):
        return kind != "table" or name in metadata.tables

    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts={"include_name": declared}), metadata) == []


def test_one_process_can_create_several_databases_at_once(tmp_path):
    def create(name):
        with closing(Store.open(Settings(home=tmp_path / name))) as opened:
            return opened.threads.open("t1", name, "title").owner

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(create, "abcd")) == list("abcd")


def open_with_the_others(settings, barrier):
    barrier.wait(PATIENCE)
    Store.open(settings).threads.open(str(os.getpid()), "ana", "title")


def test_several_processes_start_at_once_on_an_empty_database(database):
    barrier = CONTEXT.Barrier(3)
    assert exit_codes(*[start(open_with_the_others, database, barrier) for _ in range(3)]) == [0, 0, 0]
    with closing(Store.open(database)) as store:
        assert len(store.threads.list("ana")) == 3


def die_while_migrating(settings):
    @event.listens_for(Engine, "after_cursor_execute")
    def die(connection, cursor, statement, *_):
        if "CREATE TABLE audit" in statement:
            os.kill(os.getpid(), signal.SIGKILL)

    Store.open(settings)


def test_a_kill_in_mid_migration_leaves_nothing_in_the_way(database):
    assert exit_codes(start(die_while_migrating, database)) == [-signal.SIGKILL]
    with closing(Store.open(database)) as store:
        assert store.audit.entries() == []


def test_a_database_from_a_later_version_is_refused(store, database):
    with store.engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(AiraError, match=r"versão mais nova do Aira Chat \(esquema 9999"):
        Store.open(database)


def test_a_current_sqlite_database_is_in_wal_mode_and_opens_without_alembic():
    with closing(Store.open(Settings())) as store, store.engine.connect() as connection:
        assert connection.scalar(text("PRAGMA journal_mode")) == "wal"
    code = "import sys; from aira_chat.store.store import *; Store.open(Settings()); print('alembic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize(
    "url", ["segredo", "mysql://ana:segredo@db.test/aira", "postgresql://ana:segredo@db.test:x/aira"]
)
def test_a_bad_database_url_is_named_without_its_password(url):
    with pytest.raises(AiraError, match="AIRA_DATABASE_URL precisa") as raised:
        Store.open(Settings(database_url=url))
    assert "segredo" not in str(raised.value)


def test_an_absent_postgres_is_named_without_its_password(tmp_path):
    with pytest.raises(AiraError, match="abrir o banco de dados em AIRA_DATABASE_URL") as raised:
        Store.open(Settings(database_url=f"postgres://ana:segredo@/aira?host={tmp_path}"))
    assert "segredo" not in str(raised.value)


def test_a_damaged_file_or_folder_is_named(tmp_path):
    (tmp_path / "aira-chat.db").write_bytes(b"this is not a database" * 100)
    for home in (tmp_path, tmp_path / "aira-chat.db"):
        with pytest.raises(AiraError, match="Não consegui abrir o banco de dados"):
            Store.open(Settings(home=home))
