from types import SimpleNamespace

import pytest

import pamkit
from pamkit import registry
from pamkit.errors import SpecError
from pamkit.hooks import hookimpl


@pytest.fixture
def offer(monkeypatch):
    """Register a plugin for one test, as in `offer(patterns=[Pattern(...)])`."""
    monkeypatch.setattr(registry, "_plugins", registry.plugins())

    def offer(name="test", **records):
        def hook(result):
            return hookimpl(lambda: result)

        hooks = {f"pamkit_{kind}": hook(result) for kind, result in records.items()}
        pamkit.register(SimpleNamespace(__name__=name, **hooks))

    return offer


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Save text or bytes in the working folder, and read it as a spec."""
    monkeypatch.chdir(tmp_path)

    def read(content, name="model.yaml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pamkit.Spec.read(name)

    return read


@pytest.fixture
def refusal(read):
    """Return the message with which a file is refused."""

    def refusal(content, name="model.yaml"):
        with pytest.raises(SpecError) as caught:
            read(content, name)
        return str(caught.value)

    return refusal
