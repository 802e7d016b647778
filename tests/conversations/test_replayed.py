from datetime import date
from decimal import Decimal

import pytest

from aira_chat.context import Context
from tests.conversations.exchanges import EXCHANGES, script


@pytest.mark.parametrize("name", EXCHANGES)
def test_a_recorded_exchange_bills_what_was_meant(with_model, monkeypatch, name):
    monkeypatch.setattr(Context, "today", lambda _: date(2026, 12, 31))  # the day of the recording
    exchange = EXCHANGES[name]
    chat, model = with_model(*script(exchange))
    for batch in exchange["given"]:
        chat.do(*batch)
    for turn in exchange["turns"]:
        chat.say(turn["text"])
    chat.approve()
    assert len(model.requests) == len(script(exchange))
    for tax_id, totals in exchange["totals"].items():
        billed = chat.totals(*exchange["months"], tax_id, **exchange["usage"])
        assert [*map(Decimal, billed.split())] == [*map(Decimal, totals.split())]
