"""Finds which command a message is, and says what was not understood when it is none."""

from difflib import SequenceMatcher

from aira_chat.drafting.operations import DEAL_START
from aira_chat.drafting.resolving import GO_ON
from aira_chat.knowledge.lexicon import topics, topics_of
from aira_chat.language.dates import find_dates
from aira_chat.language.swaps import swaps_in
from aira_chat.language.words import words as words_of
from aira_chat.messages import say
from aira_chat.operations.names import customers_called
from aira_chat.schemas.edits import Option, Question
from aira_chat.schemas.operations import OPERATIONS
from aira_chat.schemas.proposal import NotApplied
from aira_chat.supervisor.commands import changes
from aira_chat.supervisor.commands.book_questions import BOOK_QUESTIONS
from aira_chat.supervisor.commands.bulk import stage_for_many
from aira_chat.supervisor.commands.corrections import correct
from aira_chat.supervisor.commands.lists import correct_list
from aira_chat.supervisor.commands.questions import lookup_in
from aira_chat.supervisor.commands.reconcile import asks_to_reconcile
from aira_chat.supervisor.commands.registering import (
    FORMULA,
    is_only_about_a_workbook,
    register_files,
    register_text,
    request_in,
)
from aira_chat.supervisor.commands.staging import row_in_hand, stage
from aira_chat.supervisor.commands.unread import LABELS, doubt, how_to_say
from aira_chat.supervisor.commands.words import FILLER, Words
from aira_chat.supervisor.editing import start_interview
from aira_chat.supervisor.reconciling import reconcile_files
from aira_chat.supervisor.work import Work
from aira_chat.supervisor.writing import discard, resume

# Each is a whole message.
_CONTROLS = {
    "discard": "(?:nao,? )?(?:cancel(?:a|e|ar)?|esquec(?:e|a)|desisto|descart(?:a|e|ar)|deixa (?:pra|para) la"
    "|nao quero mais|never ?mind|forget it|discard)(?: (?:isso|tudo|[ao] (?:cadastro|proposta|rascunho)))?",
    "resume": "retom(?:a|e|ar)|resume",
    "interview": "passo a passo|step by step",
    "help": "ajuda|help|comandos|o que (?:mais )?(?:voce|vc) (?:mais )?(?:faz|(?:sabe|pode|consegue) fazer)"
    "|como funciona|what (?:else )?can you do",
    "thanks": "(?:muito )?obrigad[oa]|valeu|tchau|thanks|thank you|bye",
}
_ASKS = (
    "^(?:e |and )?(?:(?:com|em|de|ate|por) )?"
    "(?:qual|quais|quant[oa]s?|quando|quem|como|o que|por que|what|which|when|who|how)"
)
_POLITELY = "^(?:(?:voce |vc )?(?:pode(?:ria)?|consegue)|vamos|c(?:an|ould) you)"
_DELETES = "(?:apag(?:a|ue|ar)|exclu(?:i|a|ir)|delet(?:a|e|ar)) (?:[ao] |the )?(?:cliente|plano|contrato|customer|plan)"
_ON_APPROVING = {"sim", "nao", "confirmo", "cadastrar", "yes", "no"}
_LONGEST_COMMAND = 2_000


def is_a_whole_command(work: Work) -> bool:
    """Whether a model would add nothing: a documented command parsed to its last word, or a formula."""
    text, task = work.turn.text, work.conversation.task
    if FORMULA.search(text) and not work.documents:
        today, beside = work.context.today(), text.rpartition(")")[2]
        return not (changes.further_request(text[:_LONGEST_COMMAND], today) or find_dates(beside, today))
    if len(text) > _LONGEST_COMMAND:
        return False
    words = Words(text, work.context.today())
    if asks_to_reconcile(words):
        return True
    if work.documents:
        return not task and not _is_a_question(words) and is_only_about_a_workbook(work)
    if _control(words) in ("discard", "resume", "interview"):
        return True
    if task or _is_a_question(words):
        return False
    parsed = [changes.parse(clause, work.context.today()) for clause in changes.clauses(text)]
    return bool(parsed) and all(
        each and each.customer and not each.words.left() and _is_known(work, each) for each in parsed
    )


def _is_known(work: Work, parsed: changes.Parsed) -> bool:
    """A name that fits nobody may hold words that the command did not understand."""
    return len(customers_called(work.book, parsed.customer or "")[0]) == 1


def run(work: Work) -> None:
    if work.beside is not None:
        return _apply_beside(work)
    turn, task = work.turn, work.conversation.task
    turn.decided_by = "commands"
    words = Words(turn.text[:_LONGEST_COMMAND], work.context.today())
    if not work.documents and (control := _control(words)):
        return _obey(work, control)
    if asks_to_reconcile(words):
        return reconcile_files(work)
    if not work.documents and correct_list(work, turn.text):
        return None
    if answer := lookup_in(work, words, BOOK_QUESTIONS):
        return turn.said.append(answer())
    if _is_a_question(words):
        work.question = turn.text
        return None
    if work.documents:
        return register_files(work, request_in(turn.text, work), work.documents)
    if stage_for_many(work, words) or _stage_changes(work) or _register_or_correct(work):
        return None
    if task and task.refused:
        work.conversation.task = None
    return _not_understood(work, words)


def _control(words: Words) -> str | None:
    for name, pattern in _CONTROLS.items():
        trial = words.copied()
        if trial.take(pattern) and not trial.left(frozenset({"melhor", "certo"})):
            return name
    return (
        "help"
        if not words.left()
        and not set(words_of(words.text)) & {"sim", "ok", "certo"}
        and words.find("^(?:oi|ola|bom dia|boa tarde|boa noite|hi|hello)|^$")
        else None
    )


def _obey(work: Work, control: str) -> None:
    task = work.conversation.task
    if control == "discard" and task and not task.refused:
        discard(work)
    elif control == "resume":
        resume(work)
    elif control == "interview":
        start_interview(work)
    else:
        work.conversation.task = None if task and task.refused else task
        work.tell({"discard": "chat.nothing_in_hand", "help": "chat.abilities", "thanks": "chat.thanks"}[control])


def _is_a_question(words: Words) -> bool:
    is_marked = "?" in words.text[:400] and not FORMULA.search(words.text)
    return bool((is_marked and not words.find(_POLITELY) and "@" not in words.text) or words.find(_ASKS))


def _stage_changes(work: Work) -> bool:
    text, today = work.turn.text, work.context.today()
    if len(text) > _LONGEST_COMMAND or FORMULA.search(text):
        return False
    clauses = changes.clauses(text)
    parsed = [changes.parse(clause, today) for clause in clauses]
    if not (commands := [each for each in parsed if each]) or (not parsed[0] and request_in(text, work).has_verb):
        return False
    first, has_a_task = commands[0], bool(work.conversation.task and work.conversation.task.items)
    is_about_the_draft = not first.customer or (
        first.command.read
        and first.command.op != "start_deal"
        and row_in_hand(work, first.customer) is not None
        and not _is_a_step(first)
    )
    if has_a_task and is_about_the_draft and first.command.op not in ("undo", "correct_plan"):
        return False
    stage(work, commands)
    others = [
        quote for clause, each in zip(clauses, parsed, strict=True) if not each for quote in Words(clause, today).left()
    ]
    doubt(work, work.task.items[-1], others)
    return True


def _is_a_step(parsed: changes.Parsed) -> bool:
    """A price from a date of its own is a step of a ramp, and no correction of the deal's price or start."""
    has_a_date = any(edit.path == "fields.from" and edit.value != DEAL_START for edit in parsed.edits)
    return parsed.command.op == "change_prices" and has_a_date


def _register_or_correct(work: Work) -> bool:
    """In mid-task, only a verb of registering, or a plan's name before a colon, begins something new."""
    text, task = work.turn.text, work.conversation.task
    request = request_in(text, work)
    opens_a_plan = (
        request.subject == "plan"
        and bool(request.pasted.strip())
        and task
        and all(item.plan and item.plan.has_prices for item in task.items)
    )
    gives_more = request.subject or (any(each.isdigit() for each in text[:300]) and "@" in text and len(text) > 80)
    if (
        task
        and task.items
        and not (request.only or opens_a_plan or (request.has_verb and gives_more and task.has_content))
    ):
        return correct(work, text) or (task.refused and register_text(work, request))
    if register_text(work, request):
        return True
    return _update_of_the_last_customer(work)


def _update_of_the_last_customer(work: Work) -> bool:
    """ "Ops, o número é 210", right after that customer was registered."""
    conversation, words = work.conversation, Words(work.turn.text[:200], work.context.today())
    opening = words.take("(?:e-?mail|cep|numero|bairro|complemento|endereco) (?:e|para|pra) .+")
    if not (opening and conversation.recent and conversation.approved) or conversation.task or words.left():
        return False
    work.start_task().add("update_customer", fields={"customer": conversation.recent}, unread=[work.turn.text])
    work.changed = True
    return True


def _apply_beside(work: Work) -> None:
    """The words that came with a source, now that it has been read."""
    text, work.beside, work.changed = work.beside or "", None, True
    is_typed = not work.turn.files
    if work.task.items and not correct_list(work, text) and not correct(work, text, of_customer=not is_typed):
        doubt(work, work.task.items[-1], Words(text, work.context.today()).left(LABELS))


def _not_understood(work: Work, words: Words) -> None:
    """A message that may have been meant for the draft holds its proposal back until the operator says otherwise."""
    turn, task, said = work.turn, work.conversation.task, set(words_of(words.text))
    if words.find(_DELETES):
        return work.tell("chat.delete")
    is_a_topic = topics_of(turn.text) and not changes.opens_with_an_order(turn.text)
    if not task and is_a_topic and not any(each.isdigit() for each in turn.text) and len(said) < 8:
        work.question = turn.text
        return None
    nearest = _nearest_command(turn.text)
    is_idle_talk = (
        not words.left()
        or turn.text.isdigit()
        or (len(said) <= 5 and said & _ON_APPROVING and not words.find(r"[\x01-\x03]") and not any(swaps_in(turn.text)))
    )
    if task and work.conversation.proposal and not is_idle_talk:
        keep = [Option(label=say("chat.keep_the_proposal"))]
        task.leave(turn.text[:_LONGEST_COMMAND], say("chat.not_understood"))
        task.items[0].questions.append(
            Question.of(GO_ON, options=keep, words=f"“{turn.text[:200]}”", help=how_to_say(work, nearest))
        )
        work.changed = True
        return None
    if task and said == {"nao"} and not task.asked:
        return discard(work)
    turn.not_applied.append(NotApplied(quote=turn.text[:_LONGEST_COMMAND], reason=say("chat.not_understood")))
    turn.form = nearest
    return (
        work.tell("chat.nothing_taken")
        if task
        else turn.said.append(" ".join([say("chat.cannot_help"), how_to_say(work, nearest)]))
    )


def _nearest_command(text: str) -> str | None:
    """The operation whose example shares the most words with the message."""
    said = [word for word in words_of(text[:300]) if word not in FILLER and not word.isdigit()]

    def likeness(op: str) -> int:
        example = [word for word in words_of(say(f"ops.{op}_example"))[:7] if word not in FILLER]
        return sum(any(SequenceMatcher(None, word, other).ratio() > 0.8 for other in example) for word in said)

    best = max(OPERATIONS, key=likeness)
    return best if likeness(best) else None


def after_the_archive(work: Work, answer: str, was_found: bool) -> None:
    conversation, text = work.conversation, work.turn.text
    work.turn.said.append(answer)
    is_on_contracts = any(not topics()[name].broad for name in topics_of(text))
    if not was_found:
        work.turn.not_applied.append(NotApplied(quote=text[:_LONGEST_COMMAND], reason=say("chat.not_answered")))
    if not (was_found or is_on_contracts or len(conversation.questions) > 1 or conversation.last_files):
        work.tell("chat.abilities")
    elif not (was_found or work.context.models):
        work.tell("chat.questions_in_the_guide")
