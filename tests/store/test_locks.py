import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import text

from aira_chat.settings import Settings
from aira_chat.store.store import Store
from tests.databases import fresh_postgres
from tests.processes import CONTEXT, PATIENCE, exit_codes, start


def count_up(settings, barrier):
    """Reads, waits and writes, which loses counts unless the lock holds."""
    store = Store.open(settings)

    def add_one(_):
        with store.lock("counter"):
            seen = int(store.cache.get("count") or 0)
            time.sleep(0.002)
            store.cache.put("count", str(seen + 1))

    barrier.wait(PATIENCE)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(20)))


def test_a_lock_holds_across_threads_and_processes(store, database):
    barrier = CONTEXT.Barrier(2)
    assert exit_codes(*[start(count_up, database, barrier) for _ in range(2)]) == [0, 0]
    assert store.cache.get("count") == "40"


def hold(settings, held):
    with Store.open(settings).lock("job"):
        held.set()
        time.sleep(PATIENCE)


def test_a_lock_is_freed_when_its_process_is_killed(store, database):
    def take():
        with store.lock("job"):
            return "taken"

    holder = start(hold, database, held := CONTEXT.Event())
    assert held.wait(PATIENCE)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(take)
        with store.lock("another job"), pytest.raises(TimeoutError):
            waiting.result(0.1)
        holder.kill()
        assert waiting.result(PATIENCE) == "taken"
    assert exit_codes(holder) == [-signal.SIGKILL]


def test_an_error_frees_the_lock_for_another_replica(store, database):
    with pytest.raises(KeyError), store.lock("../any name \0"):
        raise KeyError
    with closing(Store.open(database)) as other, other.lock("../any name \0"):
        other.cache.put("got", "it")
    assert store.cache.get("got") == "it"


def test_locks_work_again_after_postgres_drops_its_connections():
    others = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database()"
    with fresh_postgres() as url, closing(Store.open(Settings(database_url=url))) as store:
        with store.lock("job"), store.engine.connect() as connection:
            connection.execute(text(f"{others} AND pid <> pg_backend_pid()"))
        with store.lock("job"):
            store.cache.put("got", "it")
        assert store.cache.get("got") == "it"
