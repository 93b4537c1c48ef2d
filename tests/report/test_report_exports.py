import csv
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import pamkit
from pamkit.cli import main
from pamkit.report import tables


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_tables_tell_own_share_from_branch_share(emitting, corpus, tmp_path, format):
    files = emitting.export(tmp_path / "out", format, corpus, words=3)
    nodes, edges, words, documents = map(getattr(pd, f"read_{format}"), files)
    assert nodes.own_share.sum() == pytest.approx(1)
    assert nodes.groupby("level").branch_share.sum().tolist() == pytest.approx([1, 1, 1])
    arriving = edges.groupby("child").share.sum()
    assert np.allclose(arriving, nodes.set_index("node").branch_share[arriving.index])
    assert np.allclose(edges.groupby("parent").share_of_parent.sum(), 1)
    assert words.word.tolist() == [word for topic in emitting.topics for word in topic.top_words(3)]
    assert documents.id.tolist() == corpus.ids
    assert documents.Wave.astype(str).tolist() == corpus.metadata["Wave"]
    assert np.allclose(documents.filter(like="own:"), emitting.doc_topic)
    assert np.allclose(documents.filter(like="branch:sub"), emitting.doc_nodes("sub"))


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_the_long_table_has_a_row_for_each_document_and_node(model, tmp_path, format):
    table = getattr(pd, f"read_{format}")(model.export(tmp_path, format, long=True)[-1])
    assert len(table) == 121 * 8
    assert np.allclose(table.groupby("row").own_share.sum(), 1)
    assert np.allclose(table.groupby(["row", "level"]).branch_share.sum(), 1)


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_is_a_formula(awkward, tmp_path, separator):
    model, corpus = awkward
    model.prevalence().write(tmp_path / "prevalence.csv")
    model.export(tmp_path, corpus=corpus)
    for path in tmp_path.iterdir():
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_a_failed_export_replaces_no_table(model, emitting, tmp_path, monkeypatch):
    before = {path: path.read_bytes() for path in model.export(tmp_path)}
    write = tables.write_parts

    def fill_the_disk(path, format, parts):
        if "row" in (parts := list(parts))[0]:
            raise OSError("no space left")
        write(path, format, parts)

    monkeypatch.setattr(tables, "write_parts", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        emitting.export(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_graphml_reads_back(awkward, tmp_path):
    model, _ = awkward
    graph = nx.read_graphml(*model.export(tmp_path / "graph.graphml"))
    assert set(graph.edges) == set(model.graph.edges)
    assert graph.nodes["sub/0"]["label"] == model.node("sub/0").name
    assert graph.nodes["sub/0"]["own_share"] == model.node("sub/0").own_share


def test_pyldavis_keeps_the_order_of_topics(emitting):
    prepared = emitting.to_pyldavis(lambda_step=0.5)
    assert np.allclose(prepared.topic_coordinates.Freq, [100 * t.share for t in emitting.topics])
    for number, topic in enumerate(emitting.topics, 1):
        top = emitting.vocabulary.index(prepared.sorted_terms(number).Term.iloc[0])
        assert topic.word_probabilities[top] == topic.word_probabilities.max()
    assert json.loads(prepared.to_json())["topic.order"] == list(range(1, 8))


def test_the_pyldavis_page_keeps_words_as_text(awkward, tmp_path):
    [path] = awkward[0].export(tmp_path / "view.html")
    assert "window.ran" in path.read_text("utf-8")
    assert "<script>window.ran" not in path.read_text("utf-8")


@pytest.fixture
def folder(model, corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("m.pamkit")
    columns = {"text": corpus.excerpts, "wave": corpus.metadata["Wave"]}
    pd.DataFrame(columns).to_csv("documents.csv", index=False)
    pamkit.preset("pam").write("spec.yaml")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "file", "text"),
    [
        ("report m.pamkit -o r.html --title Mine", "r.html", "<h1>Mine</h1>"),
        ("report m.pamkit documents.csv -o r.html", "r.html", "and then some"),
        ("figure m.pamkit -o f.svg", "f.svg", "whale"),
        ("figure spec.yaml -o f.svg", "f.svg", "super/0"),
        ("figure pam --set sub_topics=44 -o f.svg", "f.svg", "40 more"),
        ("export m.pamkit documents.csv -o out", "out/documents.csv", '"wave"'),
        ("export m.pamkit -o g.graphml", "g.graphml", "branch_share"),
        ("export m.pamkit documents.csv --by wave --level sub -o p.csv", "p.csv", '"10","sub/4"'),
        ("export m.pamkit --by label -o p.csv", "p.csv", '"sea","super/1"'),
    ],
)
def test_commands(folder, command, file, text):
    assert main(command.split()) == 0
    assert text in (folder / file).read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("report m.pamkit -o m.pamkit", "ends in .html"),
        ("report m.pamkit -o missing/r.html", "does not exist"),
        ("report spec.yaml -o r.html", "not a pamkit model"),
        ("figure m.pamkit -o m.pamkit", "cannot write"),
        ("figure m.pamkit --set a=1 -o f.svg", "fitted model"),
        ("figure pam --under super/1 -o f.svg", "fitted model"),
        ("export m.pamkit documents.csv -o .", "it is the corpus"),
        ("export m.pamkit documents.csv --by wave -o documents.csv", "it is the corpus"),
        ("export m.pamkit -o out.csv", "name a folder"),
        ("export m.pamkit -o m.pamkit --to graphml", "it is the model"),
        ("export m.pamkit --by wave -o p.csv", "give the corpus"),
        ("export m.pamkit --level sub -o out", "goes with --by"),
    ],
)
def test_a_mistaken_command_changes_nothing(folder, capsys, command, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(command.split()) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
