import pytest

from tests.fuzzing import KINDS, faults


@pytest.mark.parametrize("kind", KINDS)
def test_any_input_ends_in_a_proposal_a_question_or_a_refusal(chat, kind):
    assert list(faults(chat, kind, range(60))) == []
