import itertools
import json
import subprocess
import sys

import numpy as np
import pytest

import pamkit
from pamkit import registry
from pamkit.compiler.expand import expand
from pamkit.errors import SpecError
from pamkit.hooks import Metric, Options, Pattern, Preset, Size
from pamkit.spec import limits
from pamkit.spec.schema import json_schema

SPEC = (
    "levels: [{name: root}, {name: a, size: 2}]\nconnections: [{from: root, to: a, pattern: toy}]"
)
WORKING = """
from pamkit import preset
from pamkit.hooks import Options, Preset, hookimpl

@hookimpl
def pamkit_presets():
    return [Preset(name, Options, lambda options: preset("lda", topics=2)) for name in NAMES]
"""
INSTALLED = {
    "a_missing_import": "import a_module_that_is_absent",
    "b_exits": "raise SystemExit(3)",
    "c_raises": WORKING,
    "d_wrong_return": WORKING.replace("return [", "return [1] or ["),
    "e_misspelt_hook": WORKING.replace("pamkit_presets", "pamkit_preset"),
    "f_unmarked": WORKING.replace("@hookimpl", ""),
    "g_clashes": WORKING + "NAMES = ['pam', 'spare']",
    "h_works": WORKING + "NAMES = ['tiny']",
}


def test_installed_plugins_fail_alone(tmp_path, monkeypatch, caplog):
    for name, source in INSTALLED.items():
        (tmp_path / f"{name}.py").write_text(source)
    metadata = tmp_path / "extras-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: extras\nVersion: 1\n")
    lines = ["[pamkit]", *(f"{name} = {name}" for name in INSTALLED)]
    (metadata / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "_plugins", [])

    assert pamkit.preset("tiny") == pamkit.preset("spare") == pamkit.preset("lda", topics=2)
    assert len(pamkit.preset("pam").levels) == 3
    broken = [plugin.name for plugin in registry.plugins() if plugin.problems]
    assert broken == list(INSTALLED)[:-1]
    assert all(f'plugin "{name}"' in caplog.text for name in broken)
    with pytest.raises(SpecError, match="Plugins with problems: a_missing_import"):
        pamkit.preset("absent")


def test_registering_again_replaces(offer, caplog):
    for score in (1, 2):
        offer(metrics=[Metric("toy", Options, lambda context, options, score=score: score)])
    assert registry.find(Metric, "toy").function(None, Options()) == 2
    assert not caplog.text


@pytest.mark.parametrize(
    "edges",
    [
        [(0, 1), (0, 0)],
        {(0, 0), (0, 1)},
        np.array([[0, 0], [0, 1]], dtype=np.uint8),
        zip(np.zeros(2, dtype=int), np.arange(2), strict=True),
    ],
)
def test_a_pattern_may_return_any_pairs(offer, read, edges):
    shared = itertools.tee(edges) if isinstance(edges, zip) else (edges, edges)
    results = iter(shared)
    offer(patterns=[Pattern("toy", Options, lambda parents, children, options: next(results))])
    assert expand(read(SPEC)).child.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (lambda: None, "must return (parent, child) pairs"),
        (lambda: [0, 1], "an edge is [parent, child]"),
        (lambda: np.ones((2, 2)), "index or name"),
        (lambda: np.array([[0, 2]]), "run from 0 to 1"),
        (lambda: itertools.repeat((0, 0)), "too many edges"),
        (lambda: 1 / 0, 'pattern "toy" failed: ZeroDivisionError'),
    ],
)
def test_what_a_pattern_returns_is_checked(offer, refusal, monkeypatch, edges, message):
    monkeypatch.setattr(limits, "EDGES", 100)
    offer(patterns=[Pattern("toy", Options, lambda parents, children, options: edges())])
    assert refusal(SPEC).startswith("model.yaml:2: ")
    assert message in refusal(SPEC)


def test_a_plugin_supplies_help_and_schema(offer):
    class Wide(Options):
        breadth: Size = 3

    def wide(options):
        """One broad
        level.

        More detail."""

    offer(presets=[Preset("toy", Wide, wide)])
    assert registry.find(Preset, "toy").help == "One broad level."
    assert '"breadth"' in json.dumps(json_schema())
    with pytest.raises(SpecError, match=r'preset "toy": .* found nothing'):
        pamkit.preset("toy")


def test_specs_and_plugins_load_without_numba_or_scipy():
    code = "import sys, pamkit; pamkit.preset('pam'); print({'numba', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
