"""A damaged file gives a clear error or something that works: never a crash or a hang."""

import io
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pamkit
from keeping.materials import STORED, appearance, corpus, pack, unpack
from pamkit.errors import ModelFileError
from pamkit.model.outline import outline

MODEL, CHECKPOINT = STORED / "hpam2.pamkit", STORED / "gated.checkpoint"
FILES = st.sampled_from(sorted([*STORED.glob("*.pamkit"), *STORED.glob("*.checkpoint")]))
NUMBERS = [-(2**40), -2, -1, 0, 1, 2, 3, 5, 17, 127, 40_000, 2**31 - 1, 2**31, 2**62]
REALS = [np.nan, np.inf, -1.0, 0.0, 1e-300, 1e-20, 1e-12, 0.5, 1.0, 1e12, 1e15, 1e300]
VALUES = st.sampled_from([*NUMBERS, *REALS, None, True, "", "root", "hdp", [], {}, [[]], {"a": 1}])
seeded = settings(max_examples=400, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    return tmp_path_factory.mktemp("damage") / "file"


def opened(path, like):
    return pamkit.load(path) if like.suffix == ".pamkit" else pamkit.Chain.load(path, corpus())


def refused(path, message, like=MODEL):
    with pytest.raises(ModelFileError, match=message) as caught:
        opened(path, like)
    assert str(caught.value).startswith(str(path))
    assert len(str(caught.value)) < len(str(path)) + 150


def fails_clearly_or_works(path, like):
    try:
        model = opened(path, like)
        if isinstance(model, pamkit.Chain):
            model.sweep(2)
            model = model.model(samples=1)
        outline(model)
        shares = model.transform([["x1", "y2", "x1", "z0"], []], threads=1, sweeps=4)
    except pamkit.PamkitError:
        return
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-3)


def test_the_wrong_kind_of_file(target):
    refused(CHECKPOINT, "is a checkpoint, not a model")
    refused(MODEL, "is a model, not a checkpoint", like=CHECKPOINT)
    for content in (b"", b"id,text\n1,hello\n", pickle.dumps({"a": 1})):
        target.write_bytes(content)
        refused(target, "is not a pamkit model")
    refused(pack(target, {"other": 1}, {}), "is not a pamkit model")
    header, arrays = unpack(MODEL)
    refused(pack(target, header | {"format": 2}, {"new": b"?"}), "newer pamkit")
    refused(pack(target, header, arrays, zipfile.ZIP_DEFLATED), "repacked")
    refused(pack(target, "[" * 100_000, arrays), "damaged")


def test_a_file_cut_anywhere(target):
    content = MODEL.read_bytes()
    for size in [*range(50, len(content), 97), len(content) - 1]:
        target.write_bytes(content[:size])
        refused(target, "cut short")


def test_arrays_of_objects_and_of_huge_shapes(target):
    header, arrays = unpack(MODEL)
    refused(pack(target, header, arrays | {"beta": np.array([print])}), "not a plain array")
    for shape in [(10**12,), (0, 10**15), (2000, 2000, 2000)]:
        stream = io.BytesIO()
        claim = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, claim)
        refused(pack(target, header, arrays | {"beta": stream.getvalue()}), "not a plain array")


@pytest.mark.parametrize(
    ("source", "name", "place", "value", "message"),
    [
        (MODEL, "edges/child", 2, 1, "cycle"),
        (MODEL, "edges/child", 2, 4, "repeated"),
        (MODEL, "edges/child", 1, 3, "cannot be reached"),
        (MODEL, "edges/parent", -1, 8, "out of range"),
        (MODEL, "nodes/topics", -1, 0, "not one topic"),
        (MODEL, "alpha", 0, 0, "out of range"),
        (MODEL, "beta", 0, np.nan, "out of range"),
        (MODEL, "counts/word", -1, 24, "out of range"),
        (MODEL, "counts/word", -1, 0, "out of order"),
        (MODEL, "counts/value", 0, -1, "out of range"),
        (CHECKPOINT, "paths", 0, 0, "not a path"),
        (CHECKPOINT, "paths", 0, -1, "not a path"),
        (STORED / "hlda.checkpoint", "open/group", 0, 1, "closed to it"),
    ],
)
def test_named_damage(source, name, place, value, message, target):
    header, arrays = unpack(source)
    arrays[name][place] = value
    refused(pack(target, header, arrays), message, like=source)


@seeded
@given(st.data())
def test_a_changed_byte_is_noticed_or_means_nothing(target, data):
    content = bytearray(MODEL.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    target.write_bytes(content)
    try:
        model = pamkit.load(target)
    except ModelFileError:
        return
    assert appearance(model) == appearance(pamkit.load(MODEL))


@seeded
@given(FILES, st.data())
def test_damaged_arrays(target, source, data):
    header, arrays = unpack(source)
    name = data.draw(st.sampled_from(sorted(arrays)))
    array = arrays.pop(name)
    how = data.draw(st.sampled_from(["one", "one", "all", "shape", "type", "missing"]))
    if how in ("one", "all") and array.size:
        wide, values = (np.int64, NUMBERS) if array.dtype.kind == "i" else (array.dtype, REALS)
        arrays[name] = array.astype(wide)
        place = data.draw(st.integers(0, array.size - 1)) if how == "one" else slice(None)
        with np.errstate(all="ignore"):
            arrays[name].flat[place] = data.draw(st.sampled_from(values))
    elif how == "shape":
        shapes = [array[1:], array[:0], array[::-1], array[..., None], array.repeat(2, axis=-1)]
        arrays[name] = shapes[data.draw(st.integers(0, 4))].copy()
    elif how == "type":
        with np.errstate(all="ignore"):
            arrays[name] = array.astype(data.draw(st.sampled_from(["?", "i1", "u8", "f2", ">f8"])))
    fails_clearly_or_works(pack(target, header, arrays), source)


@seeded
@given(FILES, st.data())
def test_damaged_headers(target, source, data):
    header, arrays = unpack(source)
    holder, key = header, data.draw(st.sampled_from([*header, "spec", "spec"]))
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 4)):
        holder = holder[key]
        key = data.draw(st.sampled_from([*holder] if type(holder) is dict else range(len(holder))))
    if data.draw(st.integers(0, 4)):
        holder[key] = data.draw(VALUES)
    else:
        del holder[key]
    fails_clearly_or_works(pack(target, header, arrays), source)
