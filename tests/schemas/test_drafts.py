from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit
from aira_chat.schemas.evidence import Evidence


def test_an_item_that_moves_up_keeps_its_own_evidence():
    names = ["notas", "laudos", "visitas"]
    draft = PlanDraft(
        charges=[{"metric": name} for name in names],
        evidence={f"charges.{index}.metric": Evidence(quote=name) for index, name in enumerate(names)},
    ).edited([Edit(path="charges.1", value=None)])
    assert [draft.evidence[f"charges.{index}.metric"].quote for index in (0, 1)] == ["notas", "visitas"]
    assert "charges.2.metric" not in draft.evidence


def test_an_edit_leaves_the_evidence_of_the_values_beside_it():
    limit = {"covers": ["notas"], "minimum": "50"}
    draft = PlanDraft(charges=[{"metric": "notas"}]).edited(
        [
            Edit(path="limits.0", value=limit, evidence=Evidence(quote="piso de 50")),
            Edit(path="limits.0.maximum", value="90"),
        ]
    )
    assert {path: mark.origin for path, mark in draft.evidence.items()} == {
        "limits.0": "read",
        "limits.0.maximum": "typed",
    }
