import pytest

from keeping.materials import corpus
from pamkit.cli import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with answers.csv in it."""
    rows = [f"{number:03},{' '.join(words)}\n" for number, words in enumerate(corpus(40))]
    (tmp_path / "answers.csv").write_text("id,text\n" + "".join(rows))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(folder, capsys):
    """Run a command line; return its status, standard output and standard error."""
    return lambda line, *more: (main([*line.split(), *map(str, more)]), *capsys.readouterr())
