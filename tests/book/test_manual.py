import re
from pathlib import Path

from tests.book.team import PLANS

PAGE = (Path(__file__).parents[2] / "docs" / "book.md").read_text("utf-8")


def sentences(section):
    rows = re.findall(r"^\|.*", PAGE.split(f"## {section}\n")[1].split("\n## ")[0], re.M)
    return re.findall(r"`(.+?)`", "".join(rows))


def test_the_pages_sentences_work_in_the_order_given(open_chat):
    chat = open_chat(given=PLANS)
    reply = chat.say("importa", ("carteira.csv", re.search(r"```csv\n(.*?)```", PAGE, re.S)[1].encode()))
    assert reply.proposal, reply.reply
    for sentence in sentences("Import"):
        before = chat.last.proposal.id
        assert chat.say(sentence).proposal, chat.last.reply
        assert chat.last.proposal.id != before, sentence
    assert chat.each("plan", "due_day") == [("Cedro", "Pro", 10), ("Ipê", "Leve", 5)]
    chat.approve()
    for sentence in sentences("Bulk changes") + sentences("Adjustment by index"):
        assert not chat.say(sentence).proposal.not_applied, sentence
        assert chat.approve().state == "idle"
    for sentence in sentences("Questions"):
        assert len(chat.say(sentence).downloads) == 2, sentence
    assert chat.mrr("2040-06-15") == {"Cedro": "810", "Ipê": "400"}
    assert chat.mrr("2041-04-01") == {"Cedro": "940.50", "Ipê": "1045"}
