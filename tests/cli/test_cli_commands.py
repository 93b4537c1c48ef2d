"""fit, topics and transform, as typed."""

import csv
import json
import re

import numpy as np
import pytest

import pamkit
from keeping.materials import EXAMPLES, PRESETS, STORED, corpus, corpus_for
from pamkit.cli import output, transform
from pamkit.model import outline as outlines
from pamkit.progress import bar

FIT = "fit hpam2 --sweeps 5 --threads 1 answers.csv"


def test_fit_saves_under_a_new_name_and_prints_what_topics_prints(command, folder):
    status, printed, notices = command(FIT)
    assert status == 0
    assert "Sampling" in notices
    assert "\r" not in notices
    assert notices.count("empty document") == 1
    assert command("topics answers-hpam2.pamkit")[1] == printed
    assert "answers-hpam2-2.pamkit" in command(FIT)[2]
    assert len({path.read_bytes() for path in folder.glob("*.pamkit")}) == 1


def test_fit_passes_its_flags_on(command, folder):
    flags = "--seed 4 --start random --rounds 2 --fixed-priors --extra-stop-words x1,x2"
    _, printed, notices = command(f"{FIT} {flags} -o m.pamkit --report --json --quiet")
    documents = pamkit.Corpus.read("answers.csv", extra_stop_words=["x1", "x2"])
    options = {"start": "random", "rounds": 2, "learn_priors": False}
    pamkit.fit("hpam2", documents, 5, 4, 1, **options).save("python.pamkit")
    assert (folder / "m.pamkit").read_bytes() == (folder / "python.pamkit").read_bytes()
    assert "<html" in (folder / json.loads(printed)["report"]).read_text("utf-8")
    assert all(line.startswith("warning: ") for line in notices.splitlines())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit lda missing.csv -o nowhere/m.pamkit", "does not exist"),
        ("fit lda missing.csv --checkpoint nowhere/c", "does not exist"),
        ("fit lda missing.csv --report nowhere/r.html", "does not exist"),
        ("fit lda answers.csv -o ./answers.csv", "it is the corpus"),
        ("fit spec.yaml answers.csv -o spec.yaml", "it is the spec"),
        ("fit lda answers.csv -o m --checkpoint m", "two outputs"),
        ("fit lda --report answers.csv", "put it before --report"),
        ("fit lda answers.csv --checkpoint spec.yaml", "not a pamkit checkpoint"),
        ("fit lda", "give a CORPUS"),
        ("fit lda answers.csv --sample", "not both"),
        ("fit lda --sample --text x", "--text does not apply"),
        ("fit lda answers.csv --sweeps many", "not a whole number"),
        ("topics answers.csv", "not a pamkit model"),
        ("topics missing.pamkit", "missing.pamkit"),
        ("topics model --level subs", 'Did you mean "sub"'),
        ("topics model --name Sports", "ID=NAME"),
        ("topics model --name super/0=A --name super/9=B", "no node"),
        ("transform model answers.csv -o answers.csv", "it is the corpus"),
        ("transform model answers.csv -o model", "it is the model"),
        ("transform model answers.csv -o out.xlsx", "writes CSV"),
        ("transform model answers.csv -o out.csv --text nothing", "nothing"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(line, message, command, folder):
    (folder / "spec.yaml").write_text("preset: lda\n")
    (folder / "model").write_bytes((STORED / "hpam2.pamkit").read_bytes())
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, printed, notices = command(line)
    assert status in (1, 2)
    assert not printed
    assert message in notices
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_names_are_saved_and_removed(command):
    command(f"{FIT} -o m")
    assert "super/3 a = b" in command("topics m --name", "super/3=a = b")[1]
    [node] = json.loads(command("topics m --json --words 2 --node", "a = b")[1])["nodes"]
    assert node["words"] == pamkit.load("m").node("super/3").top_words(2)
    command("topics m --name super/3=")
    assert pamkit.load("m").names == {}


@pytest.mark.parametrize("level", [None, "super"])
def test_transform_writes_what_python_returns(level, command, folder, monkeypatch):
    monkeypatch.setattr(transform, "BATCH_DOCUMENTS", 2)
    rows = [["=1+1", "x1 x2 y3"], ["007", ""], ['a,"b"\nc', "z1 unheard"]]
    with (folder / "new.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "text"], *rows])
    flags = [STORED / "hpam2.pamkit", "new.csv", *(["--level", level] if level else [])]
    notices = command("transform -o out.csv --threads 1", *flags)[2]
    assert "1 empty document" in notices
    assert "20.0%" in notices
    with (folder / "out.csv").open(newline="") as file:
        header, *written = csv.reader(file)
    model = pamkit.load(flags[0])
    assert header == ["id", *(each.id for each in (model.nodes(level) if level else model.topics))]
    assert [row[0] for row in written] == ["'=1+1", "007", rows[2][0]]
    expected = model.transform([text for _, text in rows], level, threads=1)
    np.testing.assert_allclose(np.array([row[1:] for row in written], float), expected, rtol=1e-6)
    assert command("transform", *flags)[1] == (folder / "out.csv").read_text()


@pytest.mark.parametrize("source", [*PRESETS, *EXAMPLES], ids=lambda s: getattr(s, "name", s))
def test_an_outline_leaves_out_no_topic(source):
    spec = pamkit.spec.resolve(source)
    model = pamkit.fit(spec, corpus_for(spec), sweeps=3, threads=1)
    text = outlines.outline(model, everything=True)
    for each in [*model.topics, *model.nodes()[1:]]:
        assert re.search(rf"^ *{re.escape(each.id)}\*? ", text, re.MULTILINE)
    for node in model.nodes()[:: len(model.nodes()) - 1]:
        assert outlines.outline(model, node=node.id).startswith(node.id)


def test_an_outline_is_ordered_and_marks_what_it_repeats():
    lines = outlines.outline(pamkit.load(STORED / "pam.pamkit")).splitlines()
    shares = [float(line.split()[1].rstrip("%")) for line in lines if line.startswith("super/")]
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(100, abs=0.11)
    subs = [line.split()[0] for line in lines if line.startswith("  sub/")]
    assert all("*" in sub for sub in subs if subs.count(sub) > 1)


def test_a_large_tree_is_summed_up():
    import networkx as nx

    spec = pamkit.Spec.from_graph(nx.balanced_tree(7, 3, nx.DiGraph), exits=1)
    model = pamkit.fit(spec, corpus(200), sweeps=1, threads=1, start="random")
    short, full = outlines.outline(model), outlines.outline(model, everything=True)
    assert "smaller" in short
    assert short.count("\n") < 170 < 400 < full.count("\n")


def test_an_outline_escapes_control_characters():
    documents = pamkit.Corpus.from_tokens([["\x1b[2J", "a\nb", "\u202ec", "می\u200cرود"]] * 3)
    model = pamkit.fit(pamkit.preset("lda", topics=2), documents, sweeps=1, threads=1)
    model.rename({"topic/0": "\x07bell"})
    text = outlines.outline(model)
    assert not set(text) & set("\x1b\u202e\x07")
    assert "a\\nb" in text
    assert "می\u200cرود" in text


@pytest.mark.parametrize(("seconds", "shown"), [(1e9, False), (0, True)])
def test_a_log_gets_whole_lines_of_progress_now_and_then(seconds, shown, capsys, monkeypatch):
    monkeypatch.setattr(output, "LOG_SECONDS", seconds)
    with output.showing_notices(), bar("Working", 1000, "steps", True) as working:
        for _ in range(1000):
            working.update()
            working.refresh()
    first, *rest = capsys.readouterr().err.split("\n")[:-1]
    assert first == "Working..."
    assert bool(rest) == shown
    assert all(line.startswith("Working: ") for line in rest)


def test_fit_on_a_cluster_gives_the_same_file(command, folder):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
        assert command(f"{FIT} -o there --scheduler", cluster.scheduler_address)[0] == 0
    command(f"{FIT} -o here")
    assert (folder / "there").read_bytes() == (folder / "here").read_bytes()
