import json

import jsonschema
import pytest

from evoundo_engine import BadInput, case_from_data, load_case, repair
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.language import files
from evoundo_engine.language.files import read_cases
from evoundo_engine.language.saving import CaseSaver, save_case
from evoundo_engine.language.schema import case_schema
from evoundo_tui.bundled import bundled
from tests.examples import example, example_path

SET = {"op": "set_config", "key": "k", "value": 1}
YAML = """\
# Why we raise it.
state:
  config: {timeout_sec: 30, debug: on}  # measured
  tools:
mutation:
  - op: set_config
    key: timeout_sec
    value: 60
witness:
recovery:
  - op: set_config
    key: timeout_sec
    value: 30
contract:
  - config["timeout_sec"]
"""


def fault(tmp_path, text, name="case.json"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(BadInput) as error:
        load_case(tmp_path / name)
    return str(error.value).removeprefix(f"{tmp_path}/")


@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".yaml", ".toml"])
def test_a_case_reads_the_same_however_it_was_saved(tmp_path, suffix):
    save_case(example("throttle"), tmp_path / f"clean{suffix}")
    text = (tmp_path / f"clean{suffix}").read_text()
    messy = tmp_path / f"MESSY{suffix.upper()}"
    messy.write_bytes(("\ufeff\n \n" + text + "\n\n").replace("\n", "\r\n").encode())
    assert load_case(messy) == load_case(tmp_path / f"clean{suffix}") == example("throttle")


@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".yaml", ".toml"])
def test_awkward_values_survive_saving(tmp_path, suffix):
    config = {"on": "no", "1e3": "0o7", "": 1.0, "a.b": [1e300, True, {}], 'q"\n': "\x1b\x7f\x85\u2028é😀", "<<": []}
    case = case_from_data({"name": "x", "state": {"config": config, "tools": {}}, "mutation": [SET]})
    save_case(case, tmp_path / f"x{suffix}")
    assert equivalent(load_case(tmp_path / f"x{suffix}").to_data(), case.to_data())
    assert (tmp_path / f"x{suffix}").stat().st_mode & 0o777 == 0o600


def test_a_repair_saved_over_its_case_keeps_the_comments_and_the_mode(tmp_path):
    file = tmp_path / "case.yaml"
    file.write_text(YAML)
    file.chmod(0o640)
    repaired = repair(load_case(file)).case
    save_case(repaired, file)
    assert load_case(file) == repaired
    assert file.read_text().startswith(YAML[: YAML.index("witness")])
    assert file.stat().st_mode & 0o777 == 0o640


def test_a_save_that_fails_leaves_the_old_file_and_no_other(tmp_path):
    file = tmp_path / "case.toml"
    file.write_text("old")
    with pytest.raises(BadInput, match="null"):
        save_case(case_from_data({"mutation": [SET | {"value": None}]}), file)
    with pytest.raises(BadInput, match="jsonl"), CaseSaver(file) as saver:  # noqa: PT012
        saver.add(example("throttle"))
        saver.add(example("throttle"))
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("case.toml", "old")]


def test_a_missing_name_comes_from_the_file_and_line(tmp_path):
    (tmp_path / "batch.jsonl").write_text('{"mutation": []}\n\n{"mutation": 3}\n{"mutation": []}')
    first, broken, last = read_cases(tmp_path / "batch.jsonl")
    assert (first.name, last.name) == ("batch:1", "batch:4")
    assert str(broken).endswith("batch.jsonl:3: mutation is 3: expected a list.")
    assert load_case(tmp_path / "batch.jsonl", "batch:4") == last


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"mutation": [SET | {"op": "set_confg"}]}, 'mutation[0].op is "set_confg": there is no such operation. Did'),
        ({"mutation": [SET | {"vaule": 1}]}, 'mutation[0].vaule: there is no such field. Did you mean "value"?'),
        ({"mutation": [{"op": "set_config", "key": "k"}]}, "mutation[0].value: it is missing."),
        ({"mutation": [SET | {"key": 3}]}, "mutation[0].key is 3: expected `str`, got `int`."),
        ({"mutation": [SET | {"op": "set_prompt"}]}, "mutation[0].value is 1: expected `str`"),
        ({"mutation": [{"op": "increment_config", "key": "k", "by": True}]}, "mutation[0].by is true: expected"),
        ({"mutation": [{"op": "move_middleware", "key": "k", "index": -1}]}, "mutation[0].index is -1: expected"),
        ({"mutation": [{"op": "move_middleware", "key": "k", "index": -(10**30)}]}, "mutation[0].index is -1000"),
        ({"mutation": [{"op": "register_listener", "event": "e", "key": "k", "index": 0}]}, "mutation[0].index: th"),
        ({"mutation": [SET | {"value": float("nan")}]}, "mutation[0].value is nan: a number must be finite."),
        ({"mutation": [], "witness": [SET]}, 'witness[0].op is "set_config": a witness holds only captures.'),
        ({"mutation": [], "recovery": [{"op": "call_external", "key": "k"}]}, 'recovery[0].op is "call_external"'),
        ({"mutation": [], "recovry": []}, 'recovry: there is no such field. Did you mean "recovery"?'),
        ({"mutation": [], "state": {"tool": {}}}, 'state.tool: there is no such surface. Did you mean "tools"?'),
        ({"mutation": [], "state": {"files": {"a b": 1}}}, 'state.files["a b"] is 1: expected text.'),
        ({"mutation": [], "state": {"middleware": [{"id": "a"}] * 2}}, 'state.middleware[1].id is "a": an earlier'),
        ({"mutation": [], "state": {"listeners": {"e": ["a"]}}}, 'state.listeners.e[0] is "a": expected an object'),
        ({"mutation": [], "state": {"prompts": {"a": "\ud800"}}}, "state.prompts.a: it holds half of a surrogate"),
        ({"mutation": [], "state": {"tools": {"api_key": "hunter2"}}}, 'state.tools.api_key is "<masked>"'),
        ({"mutation": [], "contract": ["config.k"]}, 'contract[0] is "config.k": an address is a surface followed'),
        ({"mutation": [], "contract": ["confg"]}, 'contract[0] is "confg": there is no such surface. Did you mean'),
        ({"mutation": [], "goal": [{"address": "tools"}]}, 'goal[0]: a check has either "present" or "equals".'),
        ({"state": {}}, "mutation: it is missing."),
        ([], "the case is []: expected one object."),
    ],
)
def test_a_mistake_names_its_field_and_value(tmp_path, data, message):
    assert fault(tmp_path, json.dumps(data)).startswith(f"case.json:1: {message}")


@pytest.mark.parametrize(
    ("name", "text", "start"),
    [
        ("c.json", example_path("throttle").read_text().replace("restore_middleware", "restor"), "c.json:{line}: rec"),
        ("c.yaml", YAML.replace("value: 30", "valu: restor"), "c.yaml:{line}: recovery[0].valu"),
        ("c.toml", 'name = "x"\n\n[[mutation]]\nkey = "k"\nop = "restor"\n', "c.toml:{line}: mutation[0].op"),
        ("c.toml", "mutation = []\nstate.config.restor = 2027-01-04\n", "c.toml:{line}: state.config.restor"),
        ("c.json", '{\n"mutation": [],\n"name": restor}', "c.json:{line}: "),
        ("c.json", '{"name": "a",\n"mutation": [],\n"name": "restor"}', "c.json:{line}: "),
    ],
)
def test_a_mistake_names_its_line(tmp_path, name, text, start):
    line = text[: text.rindex("restor")].count("\n") + 1
    assert fault(tmp_path, text, name).startswith(start.format(line=line))


def test_what_is_not_a_case_file_is_named_as_such(tmp_path):
    assert fault(tmp_path, " \n") == "case.json: it is empty."
    assert "Save the file as UTF-8" in fault(tmp_path, '{"mutation": []}'.encode("utf-16"))
    assert "holds 2 cases" in fault(tmp_path, '{"mutation": []}\n' * 2, "two.jsonl")
    with pytest.raises(BadInput, match="Is a directory"):
        load_case(tmp_path)


def test_a_case_spread_over_lines_is_one_mistake(tmp_path):
    (tmp_path / "batch.jsonl").write_text(example_path("throttle").read_text() + '{"mutation": []}\n')
    refused, read = read_cases(tmp_path / "batch.jsonl")
    assert "one object on one line" in str(refused)
    assert read.mutation == []


def test_past_a_limit_it_refuses(tmp_path, monkeypatch):
    assert "100" in fault(tmp_path, '{"mutation": [], "state": {"config": {"a": ' + "[" * 10**5 + "]" * 10**5 + "}}}")
    assert "limit is 10,000" in fault(tmp_path, json.dumps({"mutation": [SET] * 10_001}))
    assert "limit of 1,000" in fault(
        tmp_path, json.dumps({"mutation": [{"op": "remove_middleware", "key": "a"}] * 1001})
    )
    assert "digits" in fault(tmp_path, json.dumps({"mutation": [SET | {"value": 10**4000}]}))
    monkeypatch.setattr(files, "MAX_CASE_BYTES", 100)
    (tmp_path / "big.jsonl").write_text(json.dumps({"mutation": [SET] * 20}) + '\n{"mutation": []}\n')
    refused, read = read_cases(tmp_path / "big.jsonl")
    assert "larger than the limit" in str(refused)
    assert read.name == "big:2"


def test_the_schema_takes_the_examples_and_refuses_mistakes():
    validator = jsonschema.Draft202012Validator(case_schema())
    validator.check_schema(case_schema())
    for file in bundled("sessions").glob("*.json"):
        validator.validate(json.loads(file.read_text()) | {"$schema": "case.schema.json"})
    for wrong in (
        {"witness": [SET]},
        {"state": {"tool": {}}},
        {"contract": ["config.k"]},
        {"state": {"files": {"a": 1}}},
    ):
        assert not validator.is_valid({"mutation": []} | wrong)
