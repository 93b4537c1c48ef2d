"""New documents in a trained model's vocabulary."""

import pickle

import pytest

from pamkit.corpus import Corpus, Encoder, encode
from pamkit.errors import CorpusError


def encoder_of(corpus, **options):
    return Encoder(corpus.vocabulary, corpus.preprocessing, **options)


@pytest.fixture
def encoder():
    return encoder_of(Corpus.from_texts(["The red fox", "A blue whale"]))


def test_every_kind_of_input_gives_the_same_words(encoder):
    texts = ["The RED fox's zebra", "unheard words", ""]
    word_lists = [["The", "RED", "fox's", ",", "zebra"], ["unheard", "words"], []]
    for data in texts, word_lists, {"text": texts}, Corpus.from_texts(texts):
        new = encoder.encode(data)
        assert list(new) == [["red", "fox"], [], []]
        assert new.vocabulary is encoder.vocabulary
        assert (new.summary.unknown_tokens, new.summary.empty_documents) == (3, 2)
        assert "unknown to the model (60.0%)" in str(new.summary)
        assert encoder.encode(new).summary == new.summary


def test_only_unknown_words_and_no_documents(encoder):
    assert encoder.encode(["zebra herd"]).summary.unknown_share == 1
    assert len(encoder.encode([])) == 0


def test_one_string_or_flat_list_is_refused(encoder):
    for data in "red fox", ["red", "fox"]:
        with pytest.raises(CorpusError, match="a list of word lists"):
            encoder.encode(data)


def test_a_new_corpus_loses_no_word_to_its_own_pruning(monkeypatch):
    monkeypatch.setattr("pamkit.corpus.tokens.BLOCK_TOKENS", 7)
    trained = Corpus.from_texts(["the x rare common"], stop_words=None, min_length=1)
    texts = ["common filler"] * 300 + ["rare the common x"]
    new = Corpus.from_texts(texts)
    assert new[-1] == ["common"]
    for data in new, new[-2:], pickle.loads(pickle.dumps(new)), texts[-1:]:
        encoded = encode(data, trained.vocabulary, trained.preprocessing)
        assert encoded[-1] == ["rare", "the", "common", "x"]


def test_a_model_of_word_lists_takes_texts_too():
    encoder = encoder_of(Corpus.from_tokens([["New_York", "fox", "7"]]))
    assert encoder.encode(["New_York has 7 (Fox)"])[0] == ["New_York", "7", "fox"]
    assert encoder.encode([["Fox", "fox"]])[0] == ["fox"]


def test_a_custom_tokeniser_is_needed_again_for_texts():
    trained = Corpus.from_texts(["C++ F#"], tokeniser=str.split)
    encoder = encoder_of(trained)
    for data in ["C++ code"], Corpus.from_texts(["C++ code"]):
        with pytest.raises(CorpusError, match="your own tokeniser"):
            encoder.encode(data)
    assert encoder.encode([["C++"]])[0] == ["C++"]
    assert encoder.encode(Corpus.from_texts(["C++ code"], tokeniser=str.split))[0] == ["C++"]
    assert encoder_of(trained, tokeniser=str.split).encode(["F# code"])[0] == ["F#"]


def test_lost_letter_case_is_refused():
    trained = Corpus.from_texts(["Apple pie"], lowercase=False)
    with pytest.raises(CorpusError, match="letter case"):
        encoder_of(trained).encode(Corpus.from_texts(["Apple tart"]))
    new = Corpus.from_texts(["Apple tart"], preprocessing=trained.preprocessing)
    assert encoder_of(trained).encode(new)[0] == ["Apple"]


def test_next_years_file_is_read_by_the_models_columns(tmp_path, caplog):
    path = tmp_path / "a.csv"
    path.write_text("Title,Body\nfox,the blue whale swims\n")
    encoder = encoder_of(Corpus.read(path, text=["title", "body"]))
    assert encoder.read(path)[0] == ["fox", "blue", "whale", "swims"]
    encoder.encode(Corpus.read(path))
    assert 'trained on "Title", "Body"' in caplog.text
    path.write_text("text\nblue fox\n")
    assert encoder.read(path)[0] == ["blue", "fox"]


@pytest.mark.parametrize("size", [7, 1000, 1700])
def test_batches_add_up_to_the_file(tmp_path, encoder, size):
    path = tmp_path / "a.csv"
    path.write_text("label,text\n" + "".join(f"{n},{'fox ' * (n % 3)}\n" for n in range(2100)))
    batches, whole = list(encoder.read_batches(path, size=size)), encoder.read(path)
    assert {len(batch) for batch in batches[:-1]} == {size}
    assert [words for batch in batches for words in batch] == list(whole)
    assert [id_ for batch in batches for id_ in batch.ids] == whole.ids == whole.labels


def test_batches_come_before_the_file_is_read_to_its_end(tmp_path, encoder):
    (tmp_path / "a.jsonl").write_text('{"text": "fox"}\n' * 5000 + "{broken")
    batches = encoder.read_batches(tmp_path / "a.jsonl", size=1000)
    assert len(next(batches)) == 1000
    with pytest.raises(CorpusError, match="line 5001"):
        list(batches)


def test_a_call_does_not_walk_the_vocabulary():
    class Counting(list):
        walks = 0

        def __iter__(self):
            self.walks += 1
            return super().__iter__()

    trained = Corpus.from_texts(["red fox"])
    vocabulary = Counting(trained.vocabulary)
    encoder = Encoder(vocabulary, trained.preprocessing)
    for data in ["red fox"], [["red"]], trained:
        encoder.encode(data)
    assert vocabulary.walks == 1


def test_an_encoder_pickles(encoder):
    assert pickle.loads(pickle.dumps(encoder)).encode(["a fox"])[0] == ["fox"]
