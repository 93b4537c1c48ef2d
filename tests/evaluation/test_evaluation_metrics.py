import json
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest

import pamkit
from pamkit import registry
from pamkit.cli import main
from pamkit.evaluation import (
    agreement,
    blocks,
    diagnose,
    mutual_information,
    node_coherence,
)
from pamkit.hooks import Options, Preset


def test_scores_of_a_model_that_found_the_themes(flat, themed):
    scores = flat.evaluate(themed[60:], threads=1)
    assert scores["completion_perplexity"] == pytest.approx(12, rel=0.05)
    assert scores["empirical_likelihood:per_token"] == pytest.approx(
        -np.log(12 * 3 ** (1 / 30)), 0.02
    )
    assert scores["mutual_information"] == pytest.approx(np.log2(3), abs=0.03)
    assert scores["held_out_mutual_information:topic"] == pytest.approx(np.log2(3), abs=0.03)
    assert scores["joint_likelihood"] == flat.trace["log_likelihood"][-1]
    assert (scores["diversity"], scores["coverage"], scores["nodes"]) == (1, 1, 3)
    assert scores == flat.evaluate(list(themed[60:]), threads=2) | {
        name: value for name, value in scores.items() if name.startswith("held_out")
    }


@pytest.mark.parametrize("preset", registry.offers(Preset))
def test_every_preset_has_the_same_finite_scores(preset, themed):
    model = pamkit.fit(preset, themed[:60], sweeps=10, threads=1)
    scores = model.evaluate([*themed[60:], [], ["unheard"]], threads=1)
    assert np.isfinite(list(scores.values())).all()
    assert 11 < scores["completion_perplexity"] < 40
    assert scores["empirical_likelihood"] < 0 <= scores["mutual_information"] <= np.log2(3)
    assert list(node_coherence(model, themed)) == [node.id for node in model.nodes()]


def test_only_unknown_words_are_reported_and_not_scored(flat):
    scores = flat.evaluate([["unheard"], []])
    assert "completion_perplexity" not in scores and "empirical_likelihood" not in scores
    assert (scores["coverage"], scores["coverage:empty_documents"]) == (0, 2)


def test_scoring_the_training_documents_is_pointed_out(flat, themed, caplog):
    flat.evaluate(themed[:60], "coverage")
    assert "training documents" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((None, "completion_perplexity"), "needs held-out documents"),
        (([["unheard"]], "empirical_likelihood"), "words that the model knows"),
        (([["ant1"]], "held_out_mutual_information"), "needs documents with labels"),
        ((None, ["coherense"]), 'Did you mean "coherence"'),
        ((None, {"diversity": {"word": 3}}), 'Did you mean "words"'),
        ((None, 3), "by its name"),
        (("one string",), "string"),
    ],
)
def test_mistakes_name_their_cause(flat, arguments, message):
    with pytest.raises(pamkit.PamkitError, match=message):
        flat.evaluate(*arguments)


def test_mutual_information_weighs_tokens_and_leaves_out_those_that_skip():
    shares, lengths = np.array([[1, 0], [0, 0.5], [0.5, 0.5]]), np.array([10, 60, 99])
    quarter = -0.25 * np.log2(0.25) - 0.75 * np.log2(0.75)
    assert mutual_information(shares, lengths, ["a", "b", None]) == pytest.approx(quarter)
    assert mutual_information(shares, lengths, ["a", "a", "a"]) == 0
    assert mutual_information(0 * shares, lengths, ["a", "b", "a"]) == 0


def test_coherence_is_npmi_over_documents(flat, monkeypatch):
    rng = np.random.default_rng(1)
    documents = [set(rng.choice(flat.vocabulary, 12).tolist()) for _ in range(41)]

    def npmi(*pair):
        first, second, both = (
            np.mean([set(words) <= found for found in documents])
            for words in (pair[:1], pair[1:], pair)
        )
        return np.log(both / first / second) / -np.log(both) if both else -1

    wanted = {
        node.id: np.mean([npmi(*pair) for pair in combinations(node.top_words(4), 2)])
        for node in flat.nodes()
    }
    monkeypatch.setattr(blocks, "CELLS", 200)
    assert node_coherence(flat, [*map(sorted, documents), []], 4) == pytest.approx(wanted)
    for uninformative in [list(flat.vocabulary)], [["unheard"]]:
        assert set(node_coherence(flat, uninformative).values()) == {0}


def test_a_plugins_metric_takes_options_and_its_fault_stops_no_other(flat, offer_metric, caplog):
    class Scale(Options):
        by: int = 2

    offer_metric("mine", lambda context, options: {"": 1, "part": options.by}, Scale)
    offer_metric("broken", lambda context, options: 1 / 0)
    assert flat.evaluate(metrics={"mine": {"by": 5}}) == {"mine": 1, "mine:part": 5}
    assert flat.evaluate()["mine:part"] == 2
    assert 'metric "broken" failed: ZeroDivisionError' in caplog.text


def test_listing_metrics_imports_nothing_heavy():
    code = (
        "import sys, pamkit_models.metrics; sys.exit(bool({'numba', 'scipy'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_align_matches_themes_across_sizes_and_vocabularies(flat, themed):
    documents = [["aardvark", *words] for words in themed if words[0][:3] != "bee"]
    other = pamkit.fit(pamkit.preset("lda", topics=2), documents, sweeps=50, threads=1)
    alignment = pamkit.align(flat, other)
    for node in flat.nodes("topic"):
        theme = node.top_words(1)[0][:3]
        if theme == "bee":
            assert alignment.unmatched == ([node.id], [])
        else:
            assert other.node(alignment[node.id]).top_words(1)[0][:3] == theme
            assert alignment.similarity[node.id] > 0.9
    assert agreement([flat, flat])["topic"] == pytest.approx(1)
    assert 0.7 < agreement([flat, other])["topic"] < 0.85  # a sixth of the tokens have no match

    deep = pamkit.fit("pam", themed, sweeps=1, threads=1)
    assert pamkit.align(flat, deep).levels == {"root": "root", "topic": "sub"}
    assert pamkit.align(flat, deep, {"topic": "super"})["topic/0"].startswith("super/")
    with pytest.raises(pamkit.PamkitError, match="no word in common"):
        pamkit.align(flat, pamkit.fit("lda", [["unheard"]], sweeps=1, threads=1))


def test_recovery_tells_a_fit_from_a_random_start():
    spec = pamkit.preset("lda", topics=4, alpha=0.1, beta=0.02)
    corpus, truth = pamkit.simulate(spec, documents=150, length=50, vocabulary=200)
    fitted = pamkit.fit(spec, corpus, sweeps=60, threads=1)
    unfitted = pamkit.fit(spec, corpus, sweeps=0, threads=1, start="random")
    perfect, good, poor = (model.evaluate(truth=truth) for model in (truth, fitted, unfitted))
    assert [perfect["recovery"], perfect["recovery:edges"]] == pytest.approx([1, 1])
    assert poor["recovery"] < 0.7 < 0.95 < min(good["recovery"], good["recovery:edges"])


def test_diagnose_speaks_only_of_real_trouble(flat, themed):
    assert diagnose(flat) == []
    [early] = diagnose(pamkit.fit(flat.spec, themed, sweeps=5, threads=1))
    assert "still climbing" in early

    one_theme = pamkit.fit(flat.spec, [["same"] * 200], sweeps=300, threads=1, learn_priors=False)
    assert 'Level "topic" has collapsed' in diagnose(one_theme)[0]

    rising = pamkit.fit(flat.spec, themed, sweeps=100, threads=1)
    rising.trace["log_likelihood"] = np.linspace(-4, -3, 11) * len(themed.words)
    assert "rose by 0.20 a token" in diagnose(rising)[0]


def test_the_command_gives_the_same_scores(flat, themed, tmp_path, capsys):
    model, texts = str(tmp_path / "m.pamkit"), tmp_path / "new.txt"
    flat.save(model)
    texts.write_text("\n".join(map(" ".join, themed[60:])))
    metric = ["--metric", "empirical_likelihood.samples=50"]
    assert main(["evaluate", model, str(texts), *metric, "--against", model, "--json"]) == 0
    wanted = flat.evaluate(themed[60:], {"empirical_likelihood": {"samples": 50}})
    wanted |= {"agreement:root": 1, "agreement:topic": 1}
    assert json.loads(capsys.readouterr().out) == pytest.approx(wanted)
    assert main(["evaluate", model]) == 0
    assert "mutual_information:topic" in capsys.readouterr().out
    assert main(["evaluate", model, *metric]) == 1
    assert "needs held-out documents" in capsys.readouterr().err
