"""Does an existence check stay flat as customers grow from 100 to 10,000?

    python -m bench.existence [CUSTOMERS]

Fills two throw-away sandboxes through the writer and times checks on them in turn, so that the ratio holds on a
busy machine. With TEST_POSTGRES_URL set, does the same on PostgreSQL. For Aira and Lago it counts the requests
that the tests' fakes receive. Exits with 1 when a check is not flat.
"""

import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import date
from pathlib import Path

import httpx

from aira_chat.api_client.aira.client import AiraPlatform
from aira_chat.api_client.connect import connect
from aira_chat.api_client.http import Api
from aira_chat.api_client.lago.client import LagoPlatform
from aira_chat.api_client.platform import Platform
from aira_chat.api_client.writer import Writer
from aira_chat.settings import Settings
from aira_chat.store.store import Store
from tests.api_client import fake_aira, fake_lago
from tests.api_client.records import customer, propose, results, tax_id
from tests.api_client.world import Network
from tests.databases import fresh_postgres

FEW = 100
CHECKS = 500
FLAT = 1.5


def throw_away_store(stack: ExitStack, postgres: bool) -> tuple[Settings, Store]:
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    url = stack.enter_context(fresh_postgres()) if postgres else None
    settings = Settings(home=home, database_url=url, platform="sandbox", platform_url=None)
    return settings, stack.enter_context(closing(Store.open(settings)))


def filled_sandbox(stack: ExitStack, postgres: bool, size: int) -> Platform:
    settings, store = throw_away_store(stack, postgres)
    platform = connect(settings, store)
    proposal = propose(platform, *(customer(tax_id=tax_id(number)) for number in range(size)))
    start = time.perf_counter()
    assert results(Writer(platform, store).run(proposal, "bench")) == ["written"] * size
    seconds = time.perf_counter() - start
    print(f"  wrote and read back {size:,} customers in {seconds:.1f} s, {1000 * seconds / size:.1f} ms each")
    return platform


def time_ratio(postgres: bool, many: int) -> float:
    print("sandbox on", "PostgreSQL" if postgres else "SQLite")
    with ExitStack() as stack:
        platforms = {size: filled_sandbox(stack, postgres, size) for size in (FEW, many)}
        seconds: dict[int, list[float]] = {size: [] for size in platforms}
        for check in range(CHECKS):
            for size, platform in platforms.items():
                start = time.perf_counter()
                present, absent = (platform.find_customer(tax_id(n)) for n in (check * 37 % size, size + check))
                seconds[size].append((time.perf_counter() - start) / 2)
                assert present and not absent
    small, large = (statistics.median(seconds[size]) for size in (FEW, many))
    print(f"  a check: {1000 * small:.2f} ms at {FEW}, {1000 * large:.2f} ms at {many:,}; ratio {large / small:.2f}")
    return large / small


def requests_for_a_check(name: str, size: int, store: Store) -> tuple[int, int]:
    """The first check and a later one, for an absent customer among those made by someone else: the worst case."""
    if name == "aira":
        fake, kind, url, headers = fake_aira.FakeAira(), AiraPlatform, "", {"X-API-KEY": fake_aira.KEY}
        for number in range(size):
            fake.add_customer(f"crm-{number}", f"Padaria {number}", {"taxId": tax_id(number)})
    else:
        fake, kind, url = fake_lago.FakeLago(), LagoPlatform, "/api/v1"
        headers = {"Authorization": f"Bearer {fake_lago.KEY}"}
        for number in range(size):
            fake.customers[number] = {"external_id": f"crm-{number}", "tax_identification_number": tax_id(number)}
    network = Network(fake)
    platform = kind(
        Api(f"https://billing.test{url}", headers, transport=httpx.MockTransport(network)), store, date.today
    )
    platform.find_customer(tax_id(size), "Padaria Nova Ltda.")
    first = len(network.requests)
    platform.find_customer(tax_id(size + 1), "Padaria Velha Ltda.")
    return first, len(network.requests) - first


def request_ratio(name: str, many: int) -> float:
    with ExitStack() as stack:
        _, store = throw_away_store(stack, postgres=False)
        (_, small), (first, large) = (requests_for_a_check(name, size, store) for size in (FEW, many))
    print(f"{name}: {small} requests a check at {FEW}, {large} at {many:,} (the first check takes {first})")
    return large / small


def main() -> None:
    many = int(sys.argv[1]) if sys.argv[1:] else 10_000
    ratios = [time_ratio(False, many)]
    if os.environ.get("TEST_POSTGRES_URL"):
        ratios.append(time_ratio(True, many))
    ratios += [request_ratio(name, many) for name in ("aira", "lago")]
    sys.exit(max(ratios) > FLAT)


if __name__ == "__main__":
    main()
