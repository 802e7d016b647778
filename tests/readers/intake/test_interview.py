import pytest

from aira_chat.errors import InvalidEdit
from aira_chat.messages import speaking
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.rating import rate
from aira_chat.readers.intake.interview import Interview, start
from aira_chat.readers.intake.review import plan_questions
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Question
from tests.readers.prices.shorthand import line

KNOWN = PlanDraft(name="Ouro", currency="BRL", interval="month")
TO_THE_PRICE = "não|não|notas|inteiras|soma|100"


def after(answers, draft=KNOWN):
    """Through JSON at every turn, as a conversation keeps it."""
    interview = start(draft)
    for answer in filter(None, answers.split("|")):
        assert interview.question.text
        interview = Interview.model_validate_json(interview.answered(answer).model_dump_json())
    return interview


def test_a_flat_plan_takes_three_answers():
    interview = after("R$ 350|não|não")
    assert (interview.question, line(interview.draft), interview.draft.name) == (None, "fee 350", "Ouro")


def test_reaches_a_plan_that_uses_the_whole_schema():
    interview = after(
        "trimestral|USD|490|1.000"
        "|Consultas, medidor consultas_cpf|inteiras|o maior valor|100|0,35|1.000|50 fixo + 25 por pacote de 100"
        "|sem limite|progressivo"
        "|consultas|não|4 por 1.000|sem limite"
        "|Vendas|com frações|soma|não|2%|50.000|1,5%|sem limite|por volume"
        "|nada mais"
        "|um mínimo|200|consultas|um teto|900|consultas|um teto|5.000|a fatura inteira|não"
        "|Corporativo",
        PlanDraft(),
    )
    assert interview.question is None
    assert plan_questions(interview.draft) == []
    assert line(interview.draft) == (
        "USD; quarter; fee 490; setup 1000; cons 100 free, 900:0.35 *:50+25/100; cons *:0.004; "
        "vend volume 50000:0.02 *:0.015; min 200 cons; max 900 cons; max 5000 all"
    )
    plan = build_plan(interview.draft)
    counting = [(charge.meter, charge.aggregation, str(charge.step)) for charge in plan.charges]
    assert counting == [("consultas_cpf", "max", "1"), ("consultas_cpf", "max", "1"), ("vendas", "sum", "0.01")]
    # 490 + (900 x 0.35 + 50 + 2 x 25 + 1,150 x 0.004) + 60,000 x 1.5%
    assert str(rate(plan, {"Consultas": 1150, "Vendas": 60_000}).total) == "1809.60"


def test_speaks_english():
    with speaking("en"):
        interview = after("no|no|GB|0.001|sum|no|5 flat|0|0.25|no limit|graduated|nothing more|no")
    assert (line(interview.draft), str(interview.draft.charges[0].step)) == ("gb 0:5+0 *:0.25", "0.001")


@pytest.mark.parametrize("language", ["pt", "en"])
def test_every_option_is_a_valid_answer(language):
    answers = "1|1|100|0|notas|1|1|0|2|10|1|não|1|não|2|50|1|1|Ouro".split("|")
    with speaking(language):
        interview = start(PlanDraft())
        for answer in answers:
            for option in interview.question.options:
                assert interview.answered(option.label).answers[-1] == option.label
            interview = interview.answered(answer)
    assert line(interview.draft) == "fee 100; nota 10:2 *:1; min 50 all"


@pytest.mark.parametrize(
    ("before", "answer", "hint"),
    [
        ("", "uns 300 ou 400", "só com um número"),
        ("", "-300", "só com um número"),
        ("", "R$ 50 por loja", "só com um número"),
        ("", "1,500", "dois jeitos"),
        ("", "US$ 50", "está em BRL"),
        ("não|não", "R$ 2 por nota", "só o nome"),
        ("não|não|notas", "tanto faz", "unidades inteiras"),
        (TO_THE_PRICE, "R$ 2 ou R$ 3", "um preço só"),
        (TO_THE_PRICE, "R$ 2 por dia", "um preço só"),
        (TO_THE_PRICE, "R$ 2 por loja", "um preço só"),
        (f"{TO_THE_PRICE}|R$ 2 por nota", "50", "maior que 100"),
        (f"{TO_THE_PRICE}|R$ 2|500|R$ 1", "500", "maior que 500"),
        (f"{TO_THE_PRICE}|R$ 2|não|não|mínimo|500|teto", "300", "mínimo é maior que o teto"),
        ("100|não|notas|1|1|0|2|não|não|mínimo|500", "menos as notas", "nomes das partes"),
    ],
)
def test_says_what_is_wrong_with_an_answer(before, answer, hint):
    with pytest.raises(InvalidEdit, match=hint):
        after(before).answered(answer)


def test_limits_must_nest():
    interview = after("100|não|notas|1|1|0|2|não|laudos|1|1|0|3|não|não|mínimo|50|notas e laudos|teto|900")
    with pytest.raises(InvalidEdit, match="se cruzam"):
        interview.answered("notas e valor fixo")


def test_goes_back_one_answer():
    assert after("300|900|voltar") == after("300")
    assert after("voltar") == after("")


def test_asks_again_for_a_period_that_was_in_doubt():
    draft = KNOWN.model_copy(update={"questions": [Question(code="x", text="?", path="interval")]})
    assert start(draft).step == "interval"
