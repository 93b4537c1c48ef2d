import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pamkit
from pamkit.cli import main
from pamkit.comparison import jobs
from pamkit.comparison.folds import split
from pamkit.comparison.means import means_of
from pamkit.comparison.study import read_study

LDA = {"preset": "lda", "grid": {"topics": [1, 3]}}
QUICK = {"folds": 2, "sweeps": 5, "metrics": ["completion_perplexity"], "threads": 1}


@pytest.fixture(autouse=True)
def without_matplotlib(request, monkeypatch):
    """Figures are slow, so only their own test draws them."""
    if "figures" not in request.node.name:
        monkeypatch.setitem(sys.modules, "matplotlib", None)


@pytest.fixture
def started(monkeypatch):
    """The jobs that have been run."""
    seen, run = [], jobs.run
    monkeypatch.setattr(jobs, "run", lambda job, *rest: seen.append(job) or run(job, *rest))
    return seen


@pytest.fixture
def texts(themed, tmp_path):
    path = tmp_path / "texts.txt"
    path.write_text("\n".join(map(" ".join, themed)))
    return str(path)


def test_folds_are_stratified_and_keep_held_out_words_out_of_the_vocabulary(themed):
    documents = [[*words, f"only{number}"] for number, words in enumerate(themed)]
    folds = split(pamkit.Corpus.from_tokens(documents, labels=themed.labels), 5, 0)
    assert sorted(id for fold in folds for id in fold.held_out.ids) == sorted(themed.ids)
    for fold in folds:
        assert sorted(fold.held_out.labels) == sorted(["ant", "bee", "cat"] * 6)
        assert not {f"only{id}" for id in fold.held_out.ids} & set(fold.training.vocabulary)
        assert fold.held_out.summary.unknown_tokens == 18


def test_a_run_is_a_fit_and_its_evaluation_on_any_number_of_threads(themed):
    options = QUICK | {"sweeps": [3, 12], "seeds": [4]}
    rows = pamkit.compare([LDA], themed, **options).rows
    assert rows == pamkit.compare([LDA], themed, **options | {"threads": 2}).rows
    fold = split(themed, 2, 0)[1]
    model = pamkit.fit(pamkit.preset("lda", topics=3), fold.training, 12, seed=4, threads=1)
    assert [rows[-1][key] for key in ("topics", "sweeps", "fold", "seed")] == [3, 12, 1, 4]
    assert rows[-1]["value"] == model.evaluate(fold.held_out, seed=4)["completion_perplexity"]


def test_a_rerun_does_only_what_is_missing_or_stale(themed, tmp_path, started, offer_metric):
    def runs(study=(LDA,), corpus=themed, **changes):
        started.clear()
        pamkit.compare(study, corpus, tmp_path, **QUICK | changes)
        return len(started)

    assert runs([LDA, LDA | {"name": "again"}]) == 4
    assert runs() == 0
    next((tmp_path / "cache").iterdir()).write_text('{"scores": ')
    assert runs() == 1
    assert runs(grid={"topics": [3, 4]}) == 2
    assert runs(seeds=[0, 1]) == runs(sweeps=6) == runs(start="random") == 4
    assert runs(corpus=themed[1:]) == runs([LDA | {"options": {"beta": 1}}]) == 4
    assert runs(metrics={"completion_perplexity": {"sweeps": 8}}) == 4
    for edited in (lambda context, options: 1), (lambda context, options: 2):
        offer_metric("mine", edited)
        assert (runs(metrics="mine"), runs(metrics="mine")) == (4, 0)


def test_a_failing_run_loses_no_other_and_is_tried_again(themed, tmp_path, started, offer_metric):
    offer_metric("fragile", lambda context, options: 1 / (len(context.model.topics) - 1))
    for _ in range(2):
        found = pamkit.compare([LDA], themed, tmp_path, **QUICK | {"metrics": "fragile"})
        assert [row["value"] for row in found.rows] == [0.5, 0.5]
        assert found.failures[1].startswith('lda topics=1, fold 1, seed 0: metric "fragile" failed')
    assert len(started) == 4 + 2
    with pytest.raises(pamkit.PamkitError, match=r"every run failed.*needs the truth"):
        pamkit.compare([LDA], themed, **QUICK | {"metrics": "recovery"})


def test_errors_count_folds_not_seeds_and_pairing_removes_a_folds_difficulty():
    values = [
        ((model, 1, "score"), fold, gain + 10 * fold + noise)
        for model, gain in (("a", 0), ("b", 1))
        for fold in range(3)
        for noise in (-1, 1)
    ]
    first, second = means_of(values)
    assert (first.runs, first.mean, second.mean, first.paired_error) == (6, 10, 11, 0)
    assert first.standard_error == pytest.approx(10 / np.sqrt(3))
    assert means_of(values[:2])[0].standard_error == pytest.approx(1)
    assert means_of(values[:1])[0].standard_error is None


def test_tables_come_without_matplotlib_and_hold_no_formula(themed, tmp_path, caplog):
    options = QUICK | {"metrics": "empirical_likelihood"}
    found = pamkit.compare([LDA | {"name": "=1+1"}], themed, tmp_path, **options)
    with (tmp_path / "results.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["value"]) for row in rows] == [row["value"] for row in found.rows]
    assert {row["model"] for row in rows} == {"'=1+1"}
    assert "topics=3" in (tmp_path / "means.md").read_text(encoding="utf-8")
    assert "needs matplotlib" in caplog.text


def test_figures_show_the_means(themed, tmp_path):
    pytest.importorskip("matplotlib")
    study = [LDA, {"preset": "pam", "name": "$pam^$", "sweeps": [1, 2]}]
    metrics = ["empirical_likelihood", "mutual_information"]
    found = pamkit.compare(
        {"models": study, "sweeps": 2}, themed, tmp_path, folds=2, metrics=metrics
    )
    names = {*metrics, "by_sweeps", "likelihood_and_information"}
    assert {path.stem for path in tmp_path.glob("*.png")} == names
    [axes] = found.figures()["mutual_information"].axes
    means = [row["mean"] for row in found.means if row["metric"] == "mutual_information"]
    assert axes.lines[0].get_xydata().tolist() == [[1, means[0]], [3, means[1]]]
    assert axes.lines[-1].get_ydata()[0] == means[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", 's.yaml:1: a study begins with "models:"'),
        ("models: [lda]\nfold: 3", 's.yaml:2: unknown key "fold". Did you mean "folds"'),
        ("models:\n- lda\n- hpam3", 's.yaml:3: there is no preset or spec file named "hpam3"'),
        ("models:\n- lda\n- name: x", 's.yaml:3: a model needs either "preset" or "spec"'),
        ("models:\n- preset: lda\n  grid:\n    beta: 1\n    topics: [2, 0]", "s.yaml:5: .*least 1"),
        ("models:\n- preset: lda\n  options:\n    topic: 2", 's.yaml:4: .*Did you mean "topics"'),
        ("models: [pam, lda]\ngrid: {sub_topics: [2]}", "s.yaml:2: for lda, unknown key"),
        ("models: [lda]\nmetrics:\n- nodes\n- node", 's.yaml:4: .*unknown metric "node"'),
        ("models:\n- {preset: lda, name: a}\n- {preset: pam, name: a}", "s.yaml:3: two models"),
        ("models: [lda]\nsweeps: 1,000", "s.yaml:2: .*without commas"),
    ],
)
def test_a_mistake_in_a_study_has_its_line(text, message, tmp_path):
    (tmp_path / "s.yaml").write_text(text)
    with pytest.raises(pamkit.PamkitError, match=message):
        read_study(tmp_path / "s.yaml", {})


def test_spec_files_are_found_beside_the_study(tmp_path):
    pamkit.preset("pam").write(tmp_path / "mine.yaml")
    (tmp_path / "s.yaml").write_text("models: [mine.yaml]\ngrid: {sub.size: [2, 4]}")
    study = read_study(tmp_path / "s.yaml", {})
    found = [(each.model, each.spec.levels[-1].size) for each in study.configurations]
    assert found == [("mine", 2), ("mine", 4)]


def test_the_papers_study_can_be_shortened():
    path = Path(__file__).parents[2] / "examples" / "study" / "study.yaml"
    configurations = read_study(path, {"sweeps": 20}).configurations
    paper = [each for each in configurations if each.group == "paper"]
    assert {each.model for each in paper} == {"LDA", "PAM", "hPAM1", "hPAM2", "hLDA"}
    assert {each.start for each in paper} == {"random"}
    assert {tuple(each.sweeps) for each in configurations} == {(20,), (10, 20)}


def test_a_cluster_gives_the_same_results(texts, tmp_path, capsys):
    distributed = pytest.importorskip("distributed")

    def means(folder, *more):
        command = ["compare", "pam", "hpam2", texts, "--grid", "sub_topics=2,3", "--sweeps", "5"]
        assert main([*command, "--folds", "2", "--json", "-o", str(tmp_path / folder), *more]) == 0
        return json.loads(capsys.readouterr().out)["means"]

    local = means("local", "--threads", "1")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(
        n_workers=2, scheduler_kwargs={"dashboard": False}, **settings
    ) as cluster:
        assert means("spread", "--scheduler", cluster.scheduler_address) == local


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_an_unguarded_script_and_keeps_finished_runs(texts, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, signal, pamkit\n"
        "from pamkit.comparison.store import Store\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "write = Store.write\n"
        "Store.write = lambda *given: (write(*given), os.kill(os.getpid(), signal.SIGINT))\n"
        "models = [{'preset': 'lda', 'sweeps': sweeps, 'options': {'topics': topics}}\n"
        "          for topics, sweeps in [(2, 10**9), (3, 1)]]\n"
        f"pamkit.compare(models, pamkit.Corpus.read({texts!r}), 'out', folds=1, threads=2)\n"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, timeout=300)
    assert done.returncode == -signal.SIGINT, done.stderr
    assert len(list((tmp_path / "out" / "cache").glob("*.json"))) == 1
