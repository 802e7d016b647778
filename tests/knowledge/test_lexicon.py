import pytest

from aira_chat.knowledge import lexicon


def topics_of(text):
    return {term[1:] for term in lexicon.terms(text, lexicon.language_of(text)) if term[0] == lexicon.TOPIC}


@pytest.mark.parametrize("words", ["rescisão RESCISOES rescisao", "reajuste reajustados reajustarão", "índice indices"])
def test_forms_of_a_word_share_a_stem_with_or_without_accents(words):
    assert len({word.stem for word in lexicon.split(words, "pt")}) == 1


@pytest.mark.parametrize("words", ["índice indicado", "foro forem", "vence vencida", "mensal mensalidade"])
def test_words_that_only_look_alike_do_not(words):
    assert len({word.stem for word in lexicon.split(words, "pt")}) == 2


def test_a_number_is_the_same_however_it_is_written():
    assert [word.stem for word in lexicon.split("1.800,00 1800 1,800.00", "pt")] == ["1800"] * 3


def test_both_languages_give_the_same_topics():
    assert topics_of("what is the late fee?") == topics_of("qual a multa por atraso?") == {"late", "fine", "payment"}


def test_correcting_arrears_is_no_price_adjustment():
    assert "adjustment" in topics_of("Os valores serão corrigidos pelo IGP-M.")
    assert "adjustment" not in topics_of("Os valores em atraso serão corrigidos pelo IGP-M.")


def test_every_topic_that_another_names_exists():
    topics = lexicon.topics()
    named = {name for one in topics.values() for name in (*one.also, *one.means, *one.beside, *one.beside.values())}
    assert named - set(topics) == set()
