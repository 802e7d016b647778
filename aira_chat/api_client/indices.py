"""Monthly IPCA, IGP-M and INPC from Banco Central's time series (SGS). Only a series' number and two dates are sent."""

import json
from datetime import date, datetime
from decimal import Decimal

import httpx

from aira_chat.api_client.http import USER_AGENT
from aira_chat.language.words import words
from aira_chat.store.cache import Cache

URL = "https://api.bcb.gov.br/dados/serie/bcdata.sgs.{}/dados"
TIMEOUT_SECONDS = 10
_SERIES = {"ipca": 433, "igpm": 189, "inpc": 188}


class Unanswered(Exception):
    """The service is down, or gave something other than a series."""


def index_key(name: str | None) -> str:
    """The same for "IGP-M", "igpm" and "IGP-M/FGV"."""
    return "".join(word for word in words(name or "") if word not in ("ibge", "fgv"))


def is_published(index: str) -> bool:
    return index_key(index) in _SERIES


class Indices:
    """It lasts for one request, in which nothing is asked twice. A month once published is kept in the cache."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._found: dict[tuple[int, date, date], dict[date, Decimal]] = {}
        self._is_down = False

    def rates(self, index: str, months: list[date]) -> dict[date, Decimal]:
        """The percentage of each month that has one, by the month's first day. Raises `Unanswered`."""
        series = _SERIES[index_key(index)]
        if (asked := (series, months[0], months[-1])) not in self._found:
            key = f"sgs {series}"
            known: dict[str, str] = json.loads(self._cache.get(key) or "{}")
            if any(str(month) not in known for month in months):
                known |= self._fetch(*asked)
                self._cache.put(key, json.dumps(known))
            self._found[asked] = {month: Decimal(known[str(month)]) for month in months if str(month) in known}
        return self._found[asked]

    def _fetch(self, series: int, first: date, last: date) -> dict[str, str]:
        if self._is_down:
            raise Unanswered
        query = {"formato": "json", "dataInicial": f"{first:%d/%m/%Y}", "dataFinal": f"{last:%d/%m/%Y}"}
        try:
            response = httpx.get(
                URL.format(series), params=query, headers={"User-Agent": USER_AGENT}, timeout=TIMEOUT_SECONDS
            )
            rows = [] if response.status_code == 404 else response.raise_for_status().json()  # 404 is an empty range
            rates = {datetime.strptime(row["data"], "%d/%m/%Y").date(): str(row["valor"] or "") for row in rows}
            return {str(month): rate for month, rate in rates.items() if rate and abs(Decimal(rate)) < 100}
        except (httpx.HTTPError, ValueError, ArithmeticError, TypeError, KeyError) as error:
            self._is_down = True
            raise Unanswered from error
