"""A model that fills in whatever schema it is sent, at random."""

import json
import random

import pytest

from aira_chat.documents.document import Document
from aira_chat.readers.intake.factory import make_reader
from aira_chat.readers.intake.read import customers_in, plans_in
from aira_chat.settings import Settings

TEXT = (
    "Alfa Ltda, CNPJ 11.222.333/0001-81 e Beta Ltda, CNPJ 11.444.777/0001-61. Vigência desde 01/03/2030. "
    "Pensei em R$ 300, opa, risca isso, R$ 280; R$ 4 por nota até 50, zero depois, 5% de algo."
)
INVENTED = ["R$ 999", "Gama Ltda", "45.723.174/0001-10", "x@gama.example", "2031-01-01"], ["999", "12.5", "7"]
COPIED = [TEXT, TEXT, "nota", "R$ 4", "charges.0.tiers.0.unit_price", "limits.0"], ["300", "280", "4", "50", "0", "5"]


class Inventor:
    def __init__(self, seed, texts, numbers):
        self.random, self.texts, self.numbers = random.Random(seed), texts, numbers

    def ask(self, role, instructions, content, schema, tools=()):
        root = schema.model_json_schema()
        return schema.model_validate_json(json.dumps(self.filled(root, root.get("$defs", {}))))

    def filled(self, node, named, name=""):
        pick = self.random.choice
        if "$ref" in node:
            return self.filled(named[node["$ref"].rpartition("/")[2]], named)
        if "anyOf" in node:
            return self.filled(pick(node["anyOf"]), named, name)
        if "enum" in node:
            return pick(node["enum"])
        if "properties" in node:
            kept = [key for key in node["properties"] if key in node.get("required", ()) or self.random.random() < 0.3]
            return {key: self.filled(node["properties"][key], named, key) for key in kept}
        if node["type"] == "array":
            return [self.filled(node["items"], named) for _ in range(pick([1, 1, 2]))]
        words = self.numbers if name == "value" else self.texts
        return {"string": pick(words), "integer": pick([0, 1, 2]), "boolean": pick([True, False])}.get(node["type"])


def test_invented_values_get_nothing_to_ready():
    document = Document.typed(TEXT)
    for seed in range(15):
        reader = make_reader(Settings(), Inventor(seed, *INVENTED))
        plans, customers = plans_in(document, reader, lambda _: []), customers_in(document, reader)
        assert (plans.status, plans.plans, customers.status) == ("question", [], "question")
        assert not any(customer["tax_id"] for customer in customers.customers)


@pytest.mark.parametrize("mode", ["auto", "model"])
def test_the_sources_own_words_in_any_arrangement_give_usable_drafts(mode):
    document = Document.typed(TEXT)
    for seed in range(20):
        reader = make_reader(Settings(reader=mode), Inventor(seed, *COPIED))
        assert plans_in(document, reader, lambda _: []).status != "ready"
