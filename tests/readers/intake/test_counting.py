import pytest

from aira_chat.documents.document import Document
from aira_chat.pricing.build import as_built, build_plan
from aira_chat.readers.intake.builtin import BuiltinReader
from aira_chat.readers.intake.read import plans_in
from aira_chat.readers.intake.review import counting_questions
from aira_chat.readers.prices import read_plan_changes
from aira_chat.schemas.drafts import PlanDraft


def drafted(text):
    return BuiltinReader().plans(Document.typed(text), {})[0]


@pytest.mark.parametrize(
    "text",
    [
        "R$ 30 por usuário",
        "R$ 45 por licença por mês",
        "R$ 59 por veículo rastreado",
        "R$ 0,40 por GB armazenado",
        "$12 per seat per month",
        "$0.02 per GB stored",
        "A2 são os usuários: =A2*30",
    ],
)
def test_a_level_is_asked_how_it_is_counted(text):
    draft = drafted(text)
    (question,) = counting_questions(draft)
    assert counting_questions(as_built(draft)) == [question]
    answers = [draft.edited(option.edits) for option in question.options]
    assert [build_plan(each).charges[0].aggregation for each in answers] == ["last", "max", "unique", "sum"]
    assert not any(map(counting_questions, answers))


@pytest.mark.parametrize("text", ["R$ 2 por boleto", "R$ 3 por consulta de veículo", "R$ 0,10 por GB trafegado"])
def test_a_flow_is_not_asked_about(text):
    assert counting_questions(drafted(text)) == []


def test_nothing_is_asked_once_the_operator_or_a_registered_plan_has_said():
    draft = drafted("R$ 30 por usuário")
    told = draft.changed(read_plan_changes(Document.typed("conta pela soma"), draft, None))
    assert counting_questions(told) == counting_questions(PlanDraft.of(build_plan(draft))) == []


def test_reading_alone_warns_and_is_ready():
    reading = plans_in(Document.typed("R$ 30 por usuário"), BuiltinReader(), lambda _: [])
    warnings = [finding.code for finding in reading.findings if finding.severity == "warning"]
    assert (reading.status, warnings) == ("ready", ["review.counting_unstated"])
