"""The seven scenarios of Table I in Piedade and Ravetti's paper, for whichever reader or model is configured.

    python -m bench.table_one [--scenario N] [--verbose]

A case is right, asked (no answer was committed to) or wrong. The cases and their labels are model-written; the
totals of the formulas were computed by LibreOffice. Replies are not cached, so a hosted model bills each run.
"""

import argparse
import json
from collections import Counter
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, Literal

from aira_chat.api_client.abilities import check_plan
from aira_chat.documents.open import open_document
from aira_chat.language.words import slug
from aira_chat.llm.chat import ChatModels
from aira_chat.llm.models import model_for
from aira_chat.pricing.rating import rate
from aira_chat.readers.intake.factory import make_reader
from aira_chat.readers.intake.read import Reading, customers_in, plans_in
from aira_chat.readers.intake.reader import Reader
from aira_chat.schemas.records import Plan
from aira_chat.settings import Settings, load_settings

FIXTURES = Path(__file__).parents[1] / "fixtures" / "table_one"
SCENARIOS = {
    1: "customer, well structured",
    2: "customer, scattered in the text",
    3: "customer, both parties mixed",
    4: "plan, low or medium, in prose",
    5: "plan, low or medium, as a formula",
    6: "plan, high, in prose",
    7: "plan, high, as a formula",
}
COLUMNS = ("cases", "right", "asked", "wrong", "calls", "tokens in", "tokens out")

Case = dict[str, Any]
Outcome = Literal["right", "asked", "wrong"]


def read(case: Case, reader: Reader) -> Reading:
    name = case.get("file", "case.txt")
    document = open_document(name, (FIXTURES / name).read_bytes() if "file" in case else case["text"].encode())
    if "tax_id" in case:
        return customers_in(document, reader)
    return plans_in(document, reader, partial(check_plan, "sandbox"))


def outcome(case: Case, reading: Reading) -> Outcome:
    if "tax_id" in case:
        if given := [customer["tax_id"] for customer in reading.customers if customer["tax_id"]]:
            return "right" if given == [case["tax_id"]] else "wrong"
        return "asked" if case["tax_id"] else "right"
    if reading.status != "ready":
        return "right" if reading.status == case["expect"] else "asked"
    one_plan = case["expect"] == "plan" and len(reading.plans) == 1
    return "right" if one_plan and bills_as_labelled(reading.plans[0], case) else "wrong"


def bills_as_labelled(plan: Plan, case: Case) -> bool:
    labelled = case.get("currency", "BRL") or plan.currency, case.get("interval", "month") or plan.interval
    if (plan.currency, plan.interval, plan.setup_fee) != (*labelled, Decimal(case.get("setup_fee", 0))):
        return False
    keywords = list(case["invoices"][0]["usage"])
    named = {
        metric: next((word for word in keywords if len(keywords) == 1 or word in slug(metric)), None)
        for metric in plan.metrics
    }
    return None not in named.values() and all(
        abs(
            rate(plan, {m: Decimal(invoice["usage"][word]) for m, word in named.items()}).total
            - Decimal(invoice["total"])
        )
        <= Decimal("0.01")
        for invoice in case["invoices"]
    )


def run(settings: Settings, scenario: int, verbose: bool) -> Counter[str]:
    counts: Counter[str] = Counter()

    def on_usage(_role: str, _model: str, sent: int, received: int) -> None:
        counts.update({"calls": 1, "tokens in": sent, "tokens out": received})

    reader = make_reader(settings, ChatModels(settings, on_usage=on_usage) if settings.model else None)
    for case in map(json.loads, (FIXTURES / "cases.jsonl").read_text("utf-8").splitlines()):
        if case["scenario"] == scenario:
            reading = read(case, reader)
            counts.update(["cases", result := outcome(case, reading)])
            counts["faults"] += any(
                each.code in ("model.fell_back", "model.partly_failed") for each in reading.findings
            )
            if verbose and result != "right":
                print(f"  {result} {case['id']}: {' '.join(reading.message.split())[:160]}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scenario", type=int, choices=SCENARIOS, action="append")
    parser.add_argument("--verbose", action="store_true", help="list each case that is not right")
    options, settings = parser.parse_args(), load_settings()
    models = f"{model_for('customer', settings)} for customers, {model_for('plan', settings)} for plans"
    print(f"reader: {settings.reader}; {models}" if settings.model else "reader: built-in; no model")
    print(f"{'':36}" + "".join(f"{column:>11}" for column in COLUMNS))
    total: Counter[str] = Counter()
    for scenario in options.scenario or SCENARIOS:
        total += (counts := run(settings, scenario, options.verbose))
        print(f"{scenario} {SCENARIOS[scenario]:34}" + "".join(f"{counts[column]:>11}" for column in COLUMNS))
    print(f"{'all':36}" + "".join(f"{total[column]:>11}" for column in COLUMNS))
    if total["faults"]:
        print(f"In {total['faults']} cases a model call failed, or a reading was turned away by the checks.")


if __name__ == "__main__":
    main()
