import io
import json
import os
import subprocess
import sys

import pytest

import pamkit
from pamkit.cli import main, show
from pamkit.hooks import Options, Preset


def test_show_prints_a_spec_that_can_be_saved(capsys, read):
    assert main(["show", "gated", "--set", "learn=[alpha]", "--set", "sub.size=7"]) == 0
    assert read(capsys.readouterr().out) == pamkit.preset("gated", sub_topics=7, learn=["alpha"])


def test_check_counts_what_is_known(capsys, read):
    assert main(["check", "hpam2", "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["nodes"], summary["edges"], summary["topics"]) == (31, 210, 31)

    read("levels: [{name: root}, {name: label, observed: true}, {name: sub, size: 5}]")
    assert main(["check", "model.yaml"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["root", "1", "?", "0"] in rows
    assert ["sub", "5", "0", "5"] in rows


def test_plugins_lists_offers_options_and_problems(capsys, offer):
    offer(presets=[Preset("pam", Options, dict)])
    assert main(["plugins"]) == 0
    listing = capsys.readouterr().out
    assert "hpam1" in listing and 'preset "pam" is left out' in listing
    assert main(["plugins", "hpam1"]) == 0
    assert "level_prior" in capsys.readouterr().out


def test_schema_prints_json(capsys):
    assert main(["schema"]) == 0
    assert "Level" in json.loads(capsys.readouterr().out)["$defs"]


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["shwo"], 'Did you mean "show"?'),
        (["show", "absent.yaml"], "cannot read absent.yaml"),
        (["show", "pam", "--set", "sub_topics"], "KEY=VALUE"),
        (["show", "pam", "--set", "sub_topics=many"], "must be a whole number"),
        (["show", "pam", "--set", "learn=[alpha"], "setting learn"),
        (["plugins", "hpam3"], "Did you mean"),
    ],
)
def test_a_mistake_is_a_message_on_standard_error(capsys, argv, message):
    assert main(argv) != 0
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out


def test_ctrl_c(monkeypatch):
    def interrupt(arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(show, "run", interrupt)
    assert main(["show", "pam"]) == 130


@pytest.mark.parametrize(
    ("terminal", "expected"), [(True, rb"th\xe8me"), (False, "thème".encode())]
)
def test_output_survives_an_ascii_locale(monkeypatch, terminal, expected):
    class Screen(io.BytesIO):
        def isatty(self):
            return terminal

    screen = Screen()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(screen, encoding="ascii"))
    assert main(["show", "lda", "--set", "topic.name=thème"]) == 0
    assert expected in screen.getvalue()


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "pamkit", "show", "pam"]
    assert subprocess.run(command, stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


def test_help_imports_nothing_heavy():
    code = (
        "import sys, pamkit.cli; pamkit.cli.main(['--version']); pamkit.cli.main(['--help']);"
        "print({'numpy', 'pydantic', 'numba', 'networkx'} & {*sys.modules})"
    )
    lines = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert (lines[0], lines[-1]) == (f"pamkit {pamkit.__version__}", "set()")
