"""An approved reading as one example for fine-tuning, in the chat format."""

import json
import re
from decimal import Decimal

from aira_chat.context import Context
from aira_chat.drafting.grounding import numbers_in
from aira_chat.errors import AiraError
from aira_chat.knowledge.precedents import Approved, leaves
from aira_chat.language.words import words
from aira_chat.readers.model import passages
from aira_chat.readers.model.source import Source
from aira_chat.schemas.proposal import FileRef

_INSTRUCTIONS = {
    "customer": "Read the source. Answer with its customer as one JSON object, leaving out what it does not state.",
    "plan": "Read the source. Answer with its price rule as one JSON object, in the source's own terms.",
}
_LONGEST_SOURCE = 24_000
# A reader chooses these, and a source does not spell them out.
_CHOSEN = re.compile(
    r"currency|interval|mode|bounds|meter|metric|covers|aggregation|step|per$|country|state|with_|only_|scales_"
)


def example_of(approved: Approved, context: Context) -> dict[str, object] | None:
    """None when its source has been deleted."""
    try:
        source = Source(context.open_file(FileRef(id=approved.source, name=approved.file_name or "message.txt")))
    except AiraError:
        return None
    text = source.text
    if len(text) > _LONGEST_SOURCE:
        about = passages.about_parties if approved.kind == "customer" else passages.about_prices
        text = next((each.text for each in about(source)), text[:_LONGEST_SOURCE])
    added = "".join(f"\n{path} = {value}" for path, value in _not_in(text, approved.reading))
    said = {
        "system": _INSTRUCTIONS[approved.kind],
        "user": f"{text.strip()}\n\nThe operator adds:{added}" if added else text.strip(),
        "assistant": json.dumps(approved.reading, ensure_ascii=False),
    }
    return {"messages": [{"role": role, "content": content} for role, content in said.items()]}


def _not_in(text: str, reading: dict[str, object]) -> list[tuple[str, object]]:
    """Values that the source does not hold go with the question, or the example would teach a model to invent them."""
    numbers, letters = numbers_in(text), "".join(words(text))

    def is_held(value: str) -> bool:
        is_an_amount = re.fullmatch(r"\d{1,7}(\.\d+)?", value)
        return Decimal(value) in numbers | {0} if is_an_amount else "".join(words(value)) in letters

    return [(path, value) for path, value in leaves(reading) if not _CHOSEN.search(path) and not is_held(str(value))]
