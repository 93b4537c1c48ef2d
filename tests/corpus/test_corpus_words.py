"""Tokenising, stop words and pruning."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pamkit.corpus import Corpus, Preprocessing
from pamkit.corpus.pruning import default_min_documents
from pamkit.corpus.tokenise import words_of
from pamkit.errors import CorpusError


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("我 爱 北京 的 猫。", "我 爱 北京 的 猫"),
        ("猫 が 東京 コーヒー を 飲む", "猫 が 東京 コーヒー を 飲む"),
        ("हिन्दी भाषा की किताबें।", "हिन्दी भाषा की किताबें"),
        (unicodedata.normalize("NFD", "Café naïve Việt"), "café naïve việt"),
        ("Don't, don\u2019t: women\u2019s O'Brien 'quoted'", "women o'brien quoted"),
        ("l'hôpital d\u2019Arles", "hôpital arles"),
        ("B12 costs 1,200 x-rays in snake_case", "b12 costs rays snake case"),
        ("\ufb01nal co\u00adoperate\u00a0İzmir 👍\ufe0f", "final cooperate izmir"),
        ('<p class="x">Caf&eacute;&nbsp;open<br/>see https://example.org/page', "café open see"),
        ("dose <b and effect> small", "dose effect small"),
        ("computer research system", "computer research system"),
    ],
)
def test_words(text, words):
    assert Corpus.from_texts([text])[0] == words.split()


@settings(deadline=None, derandomize=True, database=None)
@given(st.text("aSl1'\u2019 _-.\né\u0301猫कि\u200c\u00a0", max_size=30), st.booleans())
def test_cutting_into_pieces_first_changes_no_word(text, lowercase):
    corpus = Corpus.from_texts([text, "word"], stop_words=None, min_length=1, lowercase=lowercase)
    assert corpus[0] == words_of(text, lowercase)


def test_text_without_spaces_is_reported(caplog):
    Corpus.from_texts(["我今天在北京的公园里看到一只猫。"])
    assert "Segment them first" in caplog.text


def test_stop_words_from_a_list_a_file_or_in_addition(tmp_path):
    (tmp_path / "stop.txt").write_text("\ufeffRed, fox  # animals\r\n", encoding="utf-8")
    for options, words in [
        ({"stop_words": ["RED"]}, "the fox runs"),
        ({"stop_words": tmp_path / "stop.txt"}, "the runs"),
        ({"stop_words": f"english,{tmp_path / 'stop.txt'}"}, "runs"),
        ({"extra_stop_words": ["fox"]}, "red runs"),
        ({"stop_words": "none"}, "the red fox runs"),
        ({"lowercase": False}, "red Fox runs"),
    ]:
        assert Corpus.from_texts(["The red Fox runs"], **options)[0] == words.split()


def test_another_language():
    pytest.importorskip("stop_words")
    assert Corpus.from_texts(["Der Hund und die Katze"], stop_words="de")[0] == ["hund", "katze"]
    with pytest.raises(CorpusError, match='Did you mean "german"'):
        Corpus.from_texts(["Hund"], stop_words="germen")


def test_pruning_by_documents_not_tokens():
    texts = ["all rare rare rare pair", "all pair trio trio", "all trio", "all trio", ""]
    corpus = Corpus.from_texts(texts, stop_words=None, min_documents=2, max_share=0.9)
    assert corpus.vocabulary == ["pair", "trio"]
    summary = corpus.summary
    assert (summary.rare_words, summary.rare_tokens, summary.common_words) == (1, 3, ("all",))
    assert Corpus.from_texts(texts, max_words=1).vocabulary == ["trio"]


def test_the_default_threshold_grows_with_the_corpus():
    assert list(map(default_min_documents, [0, 10, 224, 225, 2025, 200_000])) == [1, 1, 1, 2, 5, 5]
    assert Corpus.from_texts(["common"] * 300 + ["once"], stop_words=None).vocabulary == ["common"]


def test_preprocessing_is_plain_data_even_with_a_tokeniser():
    rules = Corpus.from_texts(["A|b c"], tokeniser=lambda text: text.split("|")).preprocessing
    assert rules.tokeniser == "custom"
    assert Preprocessing.model_validate_json(rules.model_dump_json()) == rules
