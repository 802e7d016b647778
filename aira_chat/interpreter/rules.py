"""The router that needs no model."""

import re
from typing import Literal

from aira_chat.interpreter.cues import Cues, request_in
from aira_chat.interpreter.intent import Intent, Kind, Situation
from aira_chat.language.words import fold
from aira_chat.readers.intake.review import MODES
from aira_chat.subgraphs.mentions import possible_names, without_plan
from aira_chat.subgraphs.task import CONTRACT_CHANGES, REGISTRABLE, Goal

_FORMULA = re.compile(
    r"=\s?[-+(]{0,4}\s?(?:[^\W\d][\w.]{0,40}\(|(?:[\d.,%]{1,20}\s?[-+*/]\s?\(?){0,9}\$?[A-Za-z]{1,2}\$?\d)"
)
_TAG_QUESTION = re.compile(r", (?:t[aá]|ok|pode ser|beleza|blz|tudo bem)\?\s*$", re.IGNORECASE)  # it asks nothing
_NEW_VALUE = re.compile(r"\s(?:para|pra|to|é|is)\s")
_THE_TASK = re.compile(r"\b(?:cadastro|plano?|contrato|contract)\b|\bnao [^,.]{0,20}(?:cadastrar|criar|lancar)\b")
_COMMANDS = ("create", "change", "correct", "end", "subscribe")


class RuleRouter:
    def route(self, text: str, situation: Situation) -> Intent:
        text = _TAG_QUESTION.sub("", text)
        request = request_in(text.replace(":", " ", 1) if situation.goal == "unclear" and len(text) < 30 else text)
        cues = Cues(request)
        if kind := _certain(text, cues, situation):
            return Intent(kind=kind, sure=True, customer=_customer_words(kind, request, text), plan=request)
        kind = _lookup(cues, situation) or _change(cues, Cues(text[:400]), situation) or _remaining(cues, situation)
        return Intent(kind=kind, customer=_customer_words(kind, request, text), plan=request)


def _customer_words(kind: Kind, request: str, text: str) -> str:
    """In an update, what follows "para" is the new value, whose words are no customer's name."""
    named = without_plan(request)
    if kind in ("update", *CONTRACT_CHANGES) and not possible_names(named):
        named = without_plan(text[:400])  # "encerra o contrato: Fulana, em junho"
    before_value = _NEW_VALUE.split(named)[0]
    return before_value if kind == "update" else named


def _certain(text: str, cues: Cues, situation: Situation) -> Kind | None:
    if not text.strip():
        return _for_files(cues, situation) if situation.has_files else "help"
    whole = Cues(text[:200])
    if not situation.has_files and (
        whole("cancel") or _gives_up(text, situation) or (whole("refuse") and not situation.question)
    ):
        return "cancel"
    for kind in ("interview", "resume"):
        if len(text) < 60 and cues(kind):
            return kind
    wants_help = (len(text) < 90 and whole("help")) or (len(text) < 200 and whole("asks_what_for"))
    if wants_help and not (whole(*_COMMANDS) or re.search(r"[\d@]", text) or situation.has_files):
        return "help"
    hands_it_over = cues("polite") or not text.rstrip().endswith("?")
    if situation.has_files and cues("amendment") and hands_it_over and not cues("asks", "wonders", "checks_whether"):
        return "amendment"
    if _FORMULA.search(text):
        return "continue" if situation.goal in ("plan", "contract") and not cues("create") else "plan"
    if (
        cues("create")
        and not _is_question(cues)
        and not cues("correct", "amendment", "replay")
        and not _is_a_change(cues)
    ):
        return _object(cues)
    return None


def _gives_up(text: str, situation: Situation) -> bool:
    """In mid-task, "cancela o cadastro" drops the task, and "cancela o desconto" only a part of it."""
    if "?" in text or _holds_data(text) or not Cues(text).opens_a_clause("gives_up"):
        return False
    rest = Cues(_THE_TASK.sub("", fold(text)) if situation.goal else text)
    return not rest("customer_field", "contract_field", "create", "interview")


def _is_a_change(cues: Cues) -> bool:
    """ "Registra o distrato" and "sobe 6% os preços" create nothing; "cadastra o contrato, com reajuste" does."""
    places = [(place, name) for name in ("end", "adjust", *REGISTRABLE) if (place := cues.place(name)) is not None]
    return bool(places) and min(places)[1] not in REGISTRABLE


def _holds_data(text: str) -> bool:
    return len(text) > 100 or bool(re.search(r"[\d@]|(?<=\w )[A-ZÀ-Ú]", text))


def _object(cues: Cues) -> Goal | Literal["documents"] | None:
    """What is to be registered: the first thing named, unless a customer and a plan are both."""
    on_a_plan = (
        cues("on_a_plan") and not cues("turns_into") and (cues("customer") or possible_names(without_plan(cues.said)))
    )
    if (on_a_plan or cues("together")) and not cues("only"):
        return "contract"
    if cues("onboard") and not cues("only", "contract"):
        return "documents"  # as much as they hold
    if not cues("only") and (rest := cues.after_the_verb())(*REGISTRABLE):
        cues = rest
    places = [(place, goal) for goal in REGISTRABLE if (place := cues.place(goal)) is not None]
    if (only := cues.place("only")) is not None:
        places = [(place, goal) for place, goal in places if place > only]
    return min(places)[1] if places else "contract" if cues("everything") else None


def _is_question(cues: Cues) -> bool:
    marked, commands = "?" in cues.said, cues(*_COMMANDS, "adjust")
    if (marked and cues("asks")) or (cues("checks_whether") and not cues("create")):
        return True
    if commands and cues.opens_a_clause(*_COMMANDS, "adjust", "polite"):
        return False
    if cues("create", "vaguely_creates") and not cues("status"):
        return cues("wonders") and marked
    return marked or (cues("wonders") and "$" not in cues.said) or (cues("asks") and not commands)


def _lookup(cues: Cues, situation: Situation) -> Kind | None:
    answers = "@" in cues.said or (situation.options and cues(*MODES))
    if situation.question and answers and "?" not in cues.said:
        return None  # an answer, however it opens
    if cues("thanks"):
        return "thanks"
    if cues("delete") and not situation.goal:
        return "delete"
    if situation.has_files and cues("replay"):
        return "replay"
    # "Consegue deixar em 3,99?" and "o e-mail é a@b, serve?" go on with the task in hand.
    goes_on = situation.goal and not cues("asks", "wonders", "checks_whether") and re.search(r"[\d@]", cues.said)
    asking = _is_question(cues) and not (goes_on and (cues.opens_a_clause("polite") or "@" in cues.said))
    if cues("simulate") and (asking or not cues(*_COMMANDS)) and not situation.has_files:
        return "simulate"
    if cues("export"):
        return "export"
    names_a_list = (cues("renewals") and not situation.goal) or (cues("plans") and len(cues.said.split()) < 4)
    if not (asking or cues("show") or (names_a_list and not cues(*_COMMANDS))):
        return None
    if situation.has_files:
        return "question" if asking else None
    if cues("renewals"):
        return "renewals"
    if cues("customers", "plans"):
        return "customers" if cues("customers") else "plans"
    return "status" if (cues("status") and not cues("clause")) or not asking else "question"


def _change(cues: Cues, whole: Cues, situation: Situation) -> Kind | None:
    """A change to a registered record. In mid-task, the same words correct the draft instead."""
    if situation.goal not in (None, "unclear") and not (
        cues("someones_contract") or (cues("amendment") and situation.has_files)
    ):
        return None
    if cues("amendment"):
        return "amendment"
    if cues("subscribe") and cues("on_a_plan"):
        return "contract"
    if cues("adjust"):
        return "adjustment"
    if cues("end"):
        return "ending"
    if not cues("change", "correct"):
        return None
    if whole("customer_field") and not whole("contract_field"):
        return "update"
    if whole("contract_field"):
        return "correction" if cues("correct") else "amendment"
    return "update" if cues("customer") else None


def _remaining(cues: Cues, situation: Situation) -> Kind:
    short = len(cues.said.split()) <= 4 and not (re.search(r"\d", cues.said) or possible_names(cues.said))
    names_the_goal = (
        cues("only") or situation.goal == "unclear" or (not situation.goal and (short or situation.has_files))
    )
    if names_the_goal and (goal := _object(cues)):
        return "documents" if goal == "contract" and situation.has_files else goal
    if situation.has_files:
        return _for_files(cues, situation)
    return "documents" if situation.goal in (None, "unclear") else "continue"


def _for_files(cues: Cues, situation: Situation) -> Kind:
    """A file answers an open question; beside a finished proposal it starts something new."""
    joins = situation.goal not in (None, "unclear") and (situation.question or cues("adds_a_file"))
    return "continue" if joins else "documents"
