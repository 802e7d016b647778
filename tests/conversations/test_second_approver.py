import shutil
from pathlib import Path

import pytest

from aira_chat import AiraError, Assistant, Settings
from tests.conversations.chat import CEDRO_TEXT, contract
from tests.databases import database  # noqa: F401
from tests.operations.desk import CEDRO, customer, deal, op, plan

ANA, BIA, CAIO = "ana@farol.example", "bia@farol.example", "caio@auditoria.example"


@pytest.fixture
def team(monkeypatch):
    monkeypatch.setenv("AIRA_APPROVERS", f"{ANA}, {BIA.upper()}, auditoria.example")
    with Assistant() as assistant:
        yield assistant


def proposed(team, *operations, thread="t1", actor=ANA):
    return team.propose(thread, operations or [customer(), plan(), deal()], actor=actor).proposal


def waiting_for(team, actor):
    return [each.proposal.id for each in team.to_approve(actor=actor)]


def written(team):
    return {(line["author"], line["actor"]) for line in team.context.store.audit.entries()}


def test_only_a_second_person_has_it_written_and_the_audit_names_both(database):  # noqa: F811
    with Assistant(Settings(approvers=(ANA, BIA))) as team:
        proposal = proposed(team)
        for own in (team.approve("t1", proposal.id, actor=ANA), team.send("t1", "sim", actor=ANA)):
            assert (own.state, own.outcomes, own.proposal.id) == ("confirm", [], proposal.id)
            assert "não pode aprová-la" in own.reply and f"outra pessoa: {BIA}." in own.reply
        assert (team.report(), waiting_for(team, ANA), waiting_for(team, BIA)) == ([], [], [proposal.id])

        assert [each.outcome for each in team.approve("t1", proposal.id, actor=BIA).outcomes] == ["written"] * 3
        assert (written(team), waiting_for(team, BIA)) == ({(ANA, BIA)}, [])
        assert team.current("t1", actor=ANA).notes == [f"{BIA} aprovou a proposta."]
        assert team.approve("t1", proposal.id, actor=BIA).outcomes == []


@pytest.mark.parametrize(
    ("actor", "may"),
    [
        (CAIO, True),
        ("Bia@Farol.example", True),
        ("ANA@farol.example", False),
        ("davi@farol.example", False),
        ("caio@sub.auditoria.example", False),
        ("caio@outra-auditoria.example", False),
    ],
)
def test_who_may_approve(team, actor, may):
    proposal = proposed(team)
    assert waiting_for(team, actor) == [proposal.id] * may
    try:
        outcomes = team.approve("t1", proposal.id, actor=actor).outcomes
    except AiraError:
        outcomes = []
    assert bool(outcomes) == bool(team.report()) == may


def test_an_approver_is_let_in_for_the_proposal_alone(team):
    mine, other = proposed(team), proposed(team, plan("Leve"), thread="t2")
    for intrusion in (
        lambda: team.send("t1", "sim", actor=BIA),
        lambda: team.propose("t1", [plan("Outro")], actor=BIA, add=True),
        lambda: team.current("t1", actor=BIA),
        lambda: team.delete("t1", actor=BIA),
        lambda: team.approve("t1", other.id, actor=BIA),
        lambda: team.review("t1", "unknown", actor=BIA),
        lambda: team.review("t1", mine.id, actor="davi@farol.example"),
    ):
        with pytest.raises(AiraError, match="de outro operador"):
            intrusion()

    assert team.send("t1", "cadastra o cliente Sigilosa Ltda", actor=ANA).state == "question"
    for late in (team.review("t1", mine.id, actor=BIA), team.approve("t1", mine.id, actor=BIA)):
        assert (late.state, late.reply) == ("idle", "Essa proposta foi substituída por outra. Nada foi gravado.")


def test_the_approver_sees_the_source_and_its_evidence(team):
    name, data = contract("A mensalidade é de R$ 800,00.")
    proposal = team.send("t1", "cadastra esse contrato", [(name, data)], actor=ANA).proposal
    seen = team.review("t1", proposal.id, actor=BIA).proposal
    assert (seen.id, seen.authors, team.download(seen.files[0])) == (proposal.id, [ANA], data)
    assert "800,00" in seen.writes[1].evidence["fixed_fee"].quote


def test_the_author_is_told_the_reason_once_and_can_mend_the_draft(team):
    proposal = team.send("t1", CEDRO_TEXT, actor=ANA).proposal
    rejected = team.reject("t1", proposal.id, actor=BIA, reason="o número\né 210")
    told = f"{BIA} rejeitou a proposta: “o número é 210”"
    assert "retomar" not in rejected.reply and waiting_for(team, CAIO) == []
    assert told in team.current("t1", actor=ANA).reply
    assert told in team.send("t1", "retomar", actor=ANA).reply

    mended = team.send("t1", "o número é 210", actor=ANA)
    assert told not in mended.reply
    team.approve("t1", mended.proposal.id, actor=BIA)
    assert team.context.platform.find_customer(CEDRO, None).record.number == "210"


def test_an_approver_who_edits_is_an_author_from_then_on(team):
    first = proposed(team)
    edited = team.edit("t1", first.id, {0: {"customer.number": "7"}}, actor=BIA).proposal
    again = team.edit("t1", edited.id, {0: {"customer.number": "8"}}, actor=ANA).proposal
    assert edited.authors == again.authors == [ANA, BIA]
    assert [team.approve("t1", again.id, actor=each).outcomes for each in (ANA, BIA)] == [[], []]
    assert team.approve("t1", edited.id, actor=CAIO).outcomes == []
    assert [each.owner for each in team.to_approve(actor=CAIO)] == [ANA]

    team.approve("t1", again.id, actor=CAIO)
    assert written(team) == {(f"{ANA}, {BIA}", CAIO)}


@pytest.mark.parametrize("values", [{"customer.zip_code": "1"}, {"customer.street": None}])
def test_an_edit_that_does_not_hold_makes_no_author(team, values):
    proposal = proposed(team)
    after = team.edit("t1", proposal.id, {0: values}, actor=BIA).proposal
    assert (after.id, after.authors) == (proposal.id, [ANA])
    assert team.approve("t1", proposal.id, actor=BIA).state == "idle"


def test_a_proposal_made_again_for_a_changed_platform_is_still_its_authors(team):
    team.approve("t1", proposed(team).id, actor=BIA)
    discount = proposed(team, op("give_discount", "2040-02-01", percent="10"))
    pause = proposed(team, op("pause", "2040-03-01", until="2040-03-31"), thread="t2")
    team.approve("t2", pause.id, actor=BIA)

    again = team.approve("t1", discount.id, actor=BIA)
    assert (again.outcomes, again.proposal.authors) == ([], [ANA])
    assert team.approve("t1", again.proposal.id, actor=ANA).outcomes == []
    assert team.approve("t1", again.proposal.id, actor=BIA).state == "idle"


def test_when_every_approver_is_an_author_the_reply_says_so():
    with Assistant(Settings(approvers=(ANA,))) as team:
        assert "ninguém pode aprová-la" in team.propose("t1", [plan()], actor=ANA).reply


def test_a_proposal_that_an_earlier_release_left_waiting_needs_a_second_person_too():
    shutil.copytree(Path(__file__).parents[2] / "fixtures" / "releases" / "1", Settings().home)
    with Assistant(Settings(approvers=("ana", "bia"))) as team:
        (saved,) = team.to_approve(actor="bia")
        assert team.approve("amending", saved.proposal.id, actor="ana").outcomes == []
        assert team.approve("amending", saved.proposal.id, actor="bia").state == "idle"
        assert ("ana", "bia") in written(team)


def test_unset_nothing_changes():
    with Assistant() as alone:
        proposal = proposed(alone)
        assert alone.to_approve(actor=BIA) == []
        with pytest.raises(AiraError):
            alone.approve("t1", proposal.id, actor=BIA)
        assert alone.approve("t1", proposal.id, actor=ANA).state == "idle"
        assert written(alone) == {(ANA, ANA)}
