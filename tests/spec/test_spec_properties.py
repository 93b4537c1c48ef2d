"""Damaged input gives a spec or a SpecError, and nothing else."""

from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pamkit import Spec
from pamkit.errors import SpecError
from pamkit.spec import resolve

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.yaml"))
SPECS = [Spec.read(path) for path in EXAMPLES]
SYNTAX = [
    *"[]{},:-#&*!|>'\"%@\\?\t\n \0",
    "---",
    "<<: ",
    "&a ",
    "*a",
    "%YAML 9.9\n",
    '"\\U99999999"',
]
KEYS = [
    *("levels", "connections", "level_distribution", "preset", "options", "name", "size", "nodes"),
    *("alpha", "beta", "exits", "emits", "gate", "seeds", "observed", "process", "learn"),
    *("from", "to", "pattern", "type", "edges", "root", "sub", "explicit", "full", "hpam2"),
]
words = st.sampled_from(KEYS) | st.text(max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 4) | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=5,
)
seeded = settings(
    max_examples=200,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


@seeded
@given(st.sampled_from(SPECS), st.sampled_from(["a.yaml", "a.json"]), st.data())
def test_damaged_bytes(read, tmp_path, spec, name, data):
    spec.write(tmp_path / name)
    content = (tmp_path / name).read_bytes()
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        patch = data.draw(st.sampled_from(SYNTAX).map(str.encode) | st.binary(max_size=3))
        content = content[:start] + patch + content[start + data.draw(st.integers(0, 9)) :]
    try:
        read(content, name)
    except SpecError as error:
        assert str(error).startswith(f"{name}:")


@seeded
@given(st.sampled_from(SPECS), words, values, st.data())
def test_damaged_values(spec, key, value, data):
    document = spec.to_dict()
    holder = data.draw(st.sampled_from(list(containers(document))))
    places = [*holder, key] if isinstance(holder, dict) else range(len(holder))
    holder[data.draw(st.sampled_from(places))] = value
    try:
        accepted = Spec.from_dict(document)
    except SpecError:
        return
    assert Spec.from_dict(accepted.to_dict()).to_dict() == accepted.to_dict()


@seeded
@given(st.sampled_from(["pam", *SPECS]), st.lists(words | st.just("0"), max_size=4), values)
def test_damaged_settings(source, steps, value):
    with suppress(SpecError):
        resolve(source, {".".join(steps): value})


@seeded
@given(st.text(min_size=1) | st.text("0123456789.e+-_xo:, nul~?#\x85", min_size=1, max_size=5))
def test_any_name_is_written_as_it_is_read(read, name):
    try:
        spec = Spec.from_dict({"levels": [{"name": "root"}, {"name": "a", "nodes": [name]}]})
    except SpecError:
        return
    assert read(spec.to_yaml()) == spec
