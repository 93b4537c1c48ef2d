import json
import pickle
import time
from pathlib import Path

import jsonschema
import pytest

from pamkit import Spec, preset, registry
from pamkit.errors import SpecError
from pamkit.hooks import Preset
from pamkit.spec import limits
from pamkit.spec.schema import json_schema

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "examples").glob("*.yaml"))
DATA = {"levels": [{"name": "root", "size": 1, "alpha": 0.001}, {"name": "thème", "size": 3}]}
YAML = "levels:\n  - {name: root, size: 1, alpha: 1e-3}\n  - name: thème\n    size: 3\n"
JSON = json.dumps({"$schema": "spec.schema.json"} | DATA, indent="\t", ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("text", "name"), [(YAML, "a.yml"), (JSON, "a.JSON"), (JSON, "a.txt")])
def test_files_as_editors_save_them(read, text, name, newline, encoding):
    assert read(text.replace("\n", newline).encode(encoding), name).to_dict() == DATA


def test_yaml_is_version_1_2(read):
    spec = read("---\nlevels: [{name: root}, {name: a, nodes: [no, on, 2024-01-31, 1:30]}]\n---\n")
    assert [node.name for node in spec.levels[1].nodes] == ["no", "on", "2024-01-31", "1:30"]
    assert read("levels: [{name: root}, {name: a, size: 010}]").levels[1].size == 10


def test_anchors_and_merges(read):
    spec = read("levels: [&top {name: root, exits: 1, beta: 2}, {<<: *top, name: a, size: 2},\n"
                " {name: b, size: 2}]")  # fmt: skip
    assert spec.to_dict()["levels"][1] == {"name": "a", "size": 2, "exits": 1, "beta": 2}


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.yaml", 'a.yaml:1: a spec begins with "levels:" or "preset:", but found nothing'),
        ("- name: root", "a.yaml", "but found a list"),
        (YAML + "    size: 4\n", "a.yaml", 'a.yaml:5: "size" is given twice, first on line 4'),
        ('{"levels": 1,\n"levels": 2}', "a.json", 'a.json:2: "levels" is given twice'),
        ('{"levels": [\n1,\n]}', "a.json", "not valid JSON"),
        (JSON.replace("alpha", "alhpa"), "a.json", 'a.json:7: unknown key "alhpa". Did you mean'),
        ("levels:\n\t- {name: root}", "a.yaml", "a.yaml:2: YAML does not allow a tab"),
        ("levels:\n  - {name: root\n  - {name: a}", "a.yaml", "that starts on line 2"),
        (YAML.replace("name: th", "name:\xa0th"), "a.yaml", "no-break spaces"),
        ("// mine\n" + JSON, "a.json", 'a.json:1: not valid JSON: Expecting value; found "// mine'),
        (YAML + "---\n" + YAML, "a.yaml", "a.yaml:6: a file holds one spec"),
        ("levels: !!python/object/apply:os.getcwd []", "a.yaml", "no use for the tag"),
        ("levels: &loop [*loop]", "a.yaml", "*loop has no &loop"),
        (YAML.encode("cp1252"), "a.yaml", "Save it as UTF-8"),
        (JSON.encode("cp1252"), "a.json", "Save it as UTF-8"),
    ],
)
def test_damaged_files_name_the_cause(refusal, content, name, message):
    assert message in refusal(content, name)


def test_missing_file_and_folder(tmp_path):
    for path in (tmp_path / "absent.yaml", tmp_path):
        with pytest.raises(SpecError, match="cannot read"):
            Spec.read(path)


def test_oversized_files_are_refused_at_once(refusal):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(60))
    started = time.process_time()
    assert "aliases repeat too many values" in refusal(bomb)
    assert "nested too deeply" in refusal("[" * 100_000)
    assert "nested too deeply" in refusal("[" * 100_000, "a.json")
    assert "too large" in refusal("#" * (limits.FILE_BYTES + 1))
    assert time.process_time() - started < 3


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_examples_survive_every_round_trip(path, tmp_path):
    spec = Spec.read(path)
    assert pickle.loads(pickle.dumps(spec)) == spec
    assert Spec.from_dict(json.loads(json.dumps(spec.to_dict()))) == spec
    for name in ("copy.yaml", "copy.json"):
        spec.write(tmp_path / name)
        assert Spec.read(tmp_path / name).to_dict() == spec.to_dict()


def test_the_stored_schema_is_current():
    built_in = [p for p in registry.plugins() if p.distribution == registry.OWN_DISTRIBUTION]
    stored = json.loads((ROOT / "schemas/spec.schema.json").read_text(encoding="utf-8"))
    assert stored == json_schema(built_in), "pamkit schema --built-in > schemas/spec.schema.json"


def test_the_schema_accepts_valid_specs_and_no_misspelt_ones():
    schema = json_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for path in EXAMPLES:
        validator.validate(Spec.read(path).to_dict())
    for name in registry.offers(Preset):
        validator.validate({"preset": name})
        validator.validate(preset(name).to_dict())
    validator.validate({"preset": "hpam2", "options": {"sub_topics": 5}})
    misspelt = {"from": "root", "to": "a", "pattern": {"type": "private_public", "privat": 1}}
    assert not validator.is_valid(DATA | {"connections": [misspelt]})
    assert not validator.is_valid({"preset": "lda", "options": {"sub_topics": 5}})
    assert not validator.is_valid({"levels": [{"name": "root", "alpha": 0}]})
