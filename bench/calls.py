"""What the agent costs: its fixed prompt, and the calls and tokens of each turn of the recorded exchanges.

    python -m bench.calls

Tokens are counted at four characters each. Exits with 1 when a bar is missed.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

import respx

from aira_chat import Assistant
from aira_chat.supervisor.agent import toolbox
from aira_chat.supervisor.agent.session import instructions
from tests.conversations.chat import Chat
from tests.conversations.exchanges import EXCHANGES, script
from tests.fake_model import FakeModel

FORMULA = {"given": [], "turns": [{"text": "cria o plano Faixas: =100+A2*2, A2 são os envios", "replies": []}]}


def tokens(*parts: object) -> int:
    return len(json.dumps(parts, ensure_ascii=False)) // 4


def requests_by_turn(exchange: dict) -> list[list[dict]]:
    with tempfile.TemporaryDirectory() as home, respx.mock(assert_all_called=False) as router:
        model, turns = FakeModel(router, *script(exchange)), []
        settings = model.settings.model_copy(update={"home": Path(home), "database_url": None, "platform": "sandbox"})
        with Assistant(settings.model_copy(update={"platform_url": None})) as assistant:
            chat = Chat(assistant, assistant.context)
            for batch in exchange["given"]:
                chat.do(*batch)
            for turn in exchange["turns"]:
                before = len(model.requests)
                chat.say(turn["text"])
                turns.append(model.requests[before:])
    return turns


def main() -> int:
    by_name = {name: requests_by_turn(exchange) for name, exchange in EXCHANGES.items()}
    turns = [turn for own in by_name.values() for turn in own]
    changes = [turn for name, own in by_name.items() if name.startswith("change-") for turn in own]
    bars = [
        ("tokens of the fixed prompt and tools", tokens(instructions(), toolbox.definitions()), 4000),
        ("most calls for an ordinary change", max(map(len, changes)), 3),
        (f"most calls in any of {len(turns)} turns", max(map(len, turns)), 12),
        ("calls for a formula", len(requests_by_turn(FORMULA)[0]), 0),
    ]
    for what, value, bar in bars:
        print(f"{'MISSED' if value > bar else 'ok':7}{what:44}{value:6}  bar {bar}")
    sent = [sum(tokens(body["messages"], body["tools"]) for body in turn) for turn in turns]
    print(f"prompt tokens in a turn: median {statistics.median(sent):.0f}, most {max(sent)}")
    return int(any(value > bar for _, value, bar in bars))


if __name__ == "__main__":
    sys.exit(main())
