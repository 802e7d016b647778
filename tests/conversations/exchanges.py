"""The conversations in `fixtures/exchanges`, with the replies of a large model answering recorded requests offline.

The requests are model-written. Each file has the operations `given` beforehand, the operator's `turns` with the model's
`replies`, and the `totals` that each customer must then be billed over `months`, at that `usage`.
"""

import json
from pathlib import Path

from tests.fake_model import calls

EXCHANGES = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in sorted((Path(__file__).parents[2] / "fixtures" / "exchanges").glob("*.json"))
}


def script(exchange):
    replies = [reply for turn in exchange["turns"] for reply in turn["replies"]]
    return [
        calls(*((call["name"], call["arguments"]) for call in reply["tool_calls"]))
        if "tool_calls" in reply
        else reply["content"]
        for reply in replies
    ]
