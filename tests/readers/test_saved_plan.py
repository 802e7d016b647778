import pytest

from aira_chat.documents.document import Document
from aira_chat.errors import Unreadable
from aira_chat.readers.saved_plan import read_saved_plans

PLAN = '{"name": "Ouro",\n"fixed_fee": "1340.50"}'


@pytest.mark.parametrize("text", [PLAN, f"```json\n{PLAN}\n```", f"// de março\n{PLAN}", f"[{PLAN}]"])
def test_a_saved_plan_as_people_copy_it(text):
    (draft,) = read_saved_plans(Document.typed(text))
    assert (draft.name, str(draft.fixed_fee)) == ("Ouro", "1340.5")


def test_a_broken_one_is_not_read_as_prose():
    with pytest.raises(Unreadable, match=r"JSON.*line 2"):
        read_saved_plans(Document.typed(PLAN.replace("}", ",}")))
