"""Run the examples of the README and of docs/, with few sweeps and a part of the sample."""

import csv
import re
import runpy
import shlex
import shutil
import sys
import tomllib
from functools import cache
from importlib.metadata import EntryPoint
from importlib.util import find_spec
from inspect import signature
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import openpyxl
import pytest

import pamkit
from pamkit import registry
from pamkit.cli import main
from pamkit.corpus import sample
from pamkit.hooks import Metric, Pattern, Preset
from pamkit.testing import check_model

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(p.relative_to(ROOT).as_posix() for p in ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LIMITS = {"fit": {"sweeps": 2, "threads": 1}, "compare": {"sweeps": 2, "threads": 1, "folds": 1}}
NEEDS = {
    "import pyLDAvis": ["pyLDAvis", "IPython"],
    "from sklearn": ["sklearn"],
    "from distributed": ["distributed"],
}
"""Blocks with these words are compiled but not run where a package is absent."""

pytestmark = pytest.mark.xdist_group("docs")


class Block(NamedTuple):
    language: str
    text: str
    line: int


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, *languages):
    text = text_of(page)
    return [
        Block(found[1], dedent(found[2]), text.count("\n", 0, found.start(2)))
        for found in FENCE.finditer(text)
        if not languages or found[1] in languages
    ]


def commands(block):
    """Yield the arguments of each pamkit command in a block."""
    if block.language in ("", "sh", "bash", "console"):
        for line in block.text.replace("\\\n", " ").splitlines():
            for part in line.removeprefix("$ ").split("&&"):
                if part.strip().startswith("pamkit "):
                    yield shlex.split(part, comments=True)[1:]


@cache
def records(read=sample.docstrings):
    """About 100 of the sample's documents, with five labels."""
    everything = read()
    labels = sorted({label for _, label, _ in everything})
    chosen = labels[:: len(labels) // 5][:5]
    return [r for label in chosen for r in [r for r in everything if r[1] == label][:20]]


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    """A folder with the files that the pages name without making them."""
    folder = tmp_path_factory.mktemp("stand-ins")
    answers = [["id", "text", "journal", "year"]]
    abstracts = [["pmid", "title", "abstract", "journal"]]
    for number, (id_, label, text) in enumerate(records()):
        answers.append([id_, text, label, 2020 + number % 3])
        abstracts.append([id_, " ".join(text.split()[:4]), text, label])
    tables = dict.fromkeys(["answers", "next-year", "held_out"], answers) | {"abstracts": abstracts}
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(folder / f"{name}.xlsx")

    corpus = pamkit.Corpus.read(folder / "answers.csv", label="journal")
    spec = pamkit.preset("hpam2", super_topics=4, sub_topics=8)
    spec.write(folder / "model.yaml")
    for seed, name in enumerate(["m", "seed1", "seed2"]):
        pamkit.fit(spec, corpus, seed=seed, **LIMITS["fit"]).save(folder / f"{name}.pamkit")
    (folder / "study.yaml").write_text(blocks("docs/comparing.md", "yaml")[0].text, "utf-8")
    (folder / "ring.py").write_text(blocks("docs/plugins.md", "python")[0].text, "utf-8")
    (folder / "docs").mkdir()
    (folder / "schemas").mkdir()
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder


def limited(function, limits):
    def call(*given, **options):
        return function(**signature(function).bind(*given, **options).arguments | limits)

    return call


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    """Keep a plugin that a test registers from the other tests."""
    monkeypatch.setattr(registry, "_plugins", registry.plugins())


@pytest.fixture
def folder(stand_ins, tmp_path, monkeypatch):
    """Work in a copy of the stand-ins, where every fit is short."""
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sample, "docstrings", records)
    if find_spec("sklearn"):
        monkeypatch.setattr("pamkit.sklearn.fit", limited(pamkit.fit, LIMITS["fit"]))
    for name, limits in LIMITS.items():
        monkeypatch.setattr(pamkit, name, limited(getattr(pamkit, name), limits))
    yield tmp_path
    sys.modules.pop("ring", None)


@pytest.fixture
def command(folder, capsys):
    """Run a command, which may end in `> FILE` and must succeed."""

    def command(words):
        words, target = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
        limits = [f"--{name}={value}" for name, value in LIMITS.get(words[0], {}).items()]
        capsys.readouterr()
        status, (printed, errors) = main([*words, *limits]), capsys.readouterr()
        assert status == 0, f"pamkit {shlex.join(words)}\n{errors}"
        if target:
            Path(target).write_text(printed, "utf-8")
        if "-o" in words:
            assert Path(words[words.index("-o") + 1]).exists()

    return command


def assumed_names():
    """The variables that pages use without defining them."""
    _, labels, texts = map(list, zip(*records(), strict=True))
    return {
        "__name__": "docs",  # not "__main__", so the Dask example starts no cluster
        "pamkit": pamkit,
        "corpus": pamkit.Corpus.read("answers.csv", label="journal"),
        "model": pamkit.load("m.pamkit"),
        "texts": texts,
        "labels": labels,
        "years": [2020 + number % 3 for number in range(len(texts))],
    }


def absent(block):
    needed = [name for words, names in NEEDS.items() if words in block.text for name in names]
    return [name for name in needed if not find_spec(name)]


def has_examples(page):
    return any(block.language == "python" or any(commands(block)) for block in blocks(page))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)))
def test_the_examples_of_a_page_run_in_order(page, command):
    names = assumed_names()
    for block in blocks(page):
        for words in commands(block):
            command(words)
        if block.language == "python":
            code = compile("\n" * block.line + block.text, ROOT / page, "exec")
            if not absent(block):
                exec(code, names)
    for name, test in names.items():
        if name.startswith("test_"):
            test()


SPECS = [
    pytest.param(block.text, id=f"{page}:{block.line}")
    for page in PAGES
    for block in blocks(page, "yaml")
    if re.search(r"^(levels|preset):", block.text, re.MULTILINE)
]


@pytest.mark.parametrize("text", SPECS)
def test_a_spec_is_valid_and_can_be_fitted(text, command):
    Path("shown.yaml").write_text(text, "utf-8")
    command(["fit", "shown.yaml", "--sample", "-o", "shown.pamkit"])


def test_the_readme_shows_the_spec_that_its_first_command_fits(command):
    first = next(words for block in blocks("README.md") for words in commands(block))
    command(first)
    fitted = pamkit.load(first[first.index("-o") + 1])
    Path("shown.yaml").write_text(blocks("README.md", "yaml")[0].text, "utf-8")
    shown = pamkit.fit("shown.yaml", pamkit.Corpus.sample())
    assert list(shown.graph.edges(data=True)) == list(fitted.graph.edges(data=True))
    assert (shown.topic_word == fitted.topic_word).all()
    assert shown.trace["log_likelihood"][0] == fitted.trace["log_likelihood"][0]


def test_the_tutorial_plugin_loads_from_its_entry_point_and_makes_a_ring(folder):
    project = tomllib.loads(blocks("docs/plugins.md", "toml")[0].text)["project"]
    [(name, target)] = project["entry-points"]["pamkit"].items()
    assert "ring" not in registry.offers(Pattern)
    pamkit.register(EntryPoint(name, target, "pamkit").load())
    assert "ring" in registry.offers(Pattern)

    exec(blocks("docs/plugins.md", "python")[1].text, names := {})
    for child in range(6):
        parents = set(names["model"].graph.predecessors(f"sub/{child}"))
        assert parents == {f"super/{child % 3}", f"super/{(child + 1) % 3}"}


def test_the_example_plugin_passes_the_checks(command):
    plugin = Path("examples/plugin")
    pamkit.register(type("band", (), runpy.run_path(str(plugin / "pamkit_band.py"))))
    assert "banded" in registry.offers(Preset)
    assert "overlap" in registry.offers(Metric)
    command(["fit", str(plugin / "model.yaml"), "--sample", "-o", "band.pamkit"])
    assert 0 <= pamkit.load("band.pamkit").evaluate(metrics=["overlap"])["overlap"] < 1
    check_model("banded", super_topics=3, sub_topics=4)


def prose(page):
    return FENCE.sub("", text_of(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken
