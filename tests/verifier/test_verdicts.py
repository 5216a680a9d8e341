import sys

import pytest

from evoundo_engine import BadInput, case_from_data, load_case, verify
from evoundo_engine.harness.diagnosis import Defect
from evoundo_engine.harness.tree import ABSENT
from evoundo_engine.language.interpreter import apply
from evoundo_engine.language.surfaces import SURFACES, same
from evoundo_engine.verifier.counterfactuals import counterfactuals
from evoundo_engine.verifier.verdict import Settings, wilson_lower_bound
from evoundo_tui.bundled import bundled
from tests import oracle
from tests.examples import example

RESIDUALS = {
    "raise-timeout": (Defect.STALE_VALUE, 'config["timeout_sec"]', "recovery", 0),
    "more-retries": (Defect.WRONG_VALUE, 'config["max_retries"]', "recovery", 0),
    "swap-search": (Defect.LOST_ENTRY, 'tools["search"]', "recovery", 0),
    "review-mode": (Defect.LEFTOVER, 'prompts["system"]', "mutation", 1),
    "cache-first": (Defect.CHANGED_ORDER, "middleware", "recovery", 0),
    "export-metrics": (Defect.LEAKED_RESOURCE, 'resources["metrics"]', "mutation", 0),
    "add-skill": (Defect.OUTSIDE_CONTRACT, 'files["skills/index.md"]', "recovery", 1),
}


@pytest.mark.parametrize("name", RESIDUALS)
def test_each_defect_has_its_address_and_its_step(name):
    (residual,) = verify(example(name)).residuals
    assert (residual.defect, residual.address, residual.culprit.phase, residual.culprit.index) == RESIDUALS[name]
    assert residual.address in residual.exact
    assert "[" not in residual.coarse


@pytest.mark.parametrize(
    ("mutation", "capture", "restore", "address"),
    [
        (
            {"op": "set_config", "key": "ttl", "value": 5},
            {"op": "capture_config", "key": "backoff"},
            {"op": "restore_config", "key": "ttl"},
            'config["ttl"]',
        ),
        (
            {"op": "register_listener", "event": "on_error", "key": "pager", "value": {}},
            {"op": "capture_listeners", "event": "on_timeout"},
            {"op": "restore_listeners", "event": "on_error"},
            'listeners["on_error"]["pager"]',
        ),
    ],
)
def test_a_capture_of_the_wrong_cell_is_named_as_the_cause(mutation, capture, restore, address):
    slot = {"slot": "old"}
    programs = {"witness": [capture | slot], "recovery": [restore | slot], "contract": [address]}
    (residual,) = verify(case_from_data({"mutation": [mutation], **programs})).residuals
    assert "a slot that captured another cell" in residual.sentence


def test_a_step_that_spoils_a_restored_cell_is_named_as_the_cause():
    step, slot = {"op": "increment_config", "key": "ttl"}, {"key": "ttl", "slot": "old"}
    case = {
        "mutation": [step | {"by": 1}],
        "witness": [{"op": "capture_config", **slot}],
        "recovery": [{"op": "restore_config", **slot}, step | {"by": -1}],
        "contract": ['config["ttl"]'],
    }
    (residual,) = verify(case_from_data(case)).residuals
    assert residual.culprit.index == 1
    assert residual.sentence.endswith("drop that later step.")


def test_the_examples_cover_every_defect_and_surface():
    assert {row[0] for row in RESIDUALS.values()} == set(Defect)
    cases = map(load_case, bundled("sessions").glob("*.json"))
    assert {step.surface for case in cases for step in case.mutation} >= set(SURFACES)


@pytest.mark.parametrize(
    ("name", "language", "reason"),
    [
        ("misspelt-route", "L1", "no_gain"),
        ("announce-model", "L1", "irreversible"),
        ("throttle", "L0", "out_of_language"),
        ("archive-notes", "L0", "out_of_language"),
        ("archive-notes", "L1", "bad_witness"),
        ("rename-shell", "L1", "undeclared_effect"),
        ("audit-trail", "L1", "wrong_order"),
    ],
)
def test_a_rejection_before_any_round_trip_reports_0_of_0(name, language, reason):
    verdict = verify(example(name), language=language)
    assert (verdict.reason, verdict.evidence, verdict.counterexample) == (reason, "refuted", None)
    assert verdict.dev.total == verdict.hidden.total == 0


def test_l0_limits_the_undo_and_not_the_mutation():
    case = case_from_data({"mutation": [{"op": "move_file", "key": "a", "to": "a"}], "contract": ["files"]})
    assert verify(case, language="L0").evidence == "proved"


def test_paper_does_not_look_outside_the_contract():
    assert verify(example("add-skill"), "paper").evidence == "sampled"
    assert verify(example("add-skill")).reason == "residual"


def test_hidden_states_run_only_after_ten_of_ten():
    assert verify(example("swap-search"), "paper").hidden.total == 0
    hidden = verify(example("throttle"), "paper").hidden
    assert (hidden.passed, hidden.total, round(hidden.lcb, 4)) == (40, 40, 0.9124)


@pytest.mark.parametrize(("passed", "bound"), [(39, 0.8712), (38, 0.8350), (0, 0.0)])
def test_the_wilson_bound(passed, bound):
    assert wilson_lower_bound(passed, 40) == pytest.approx(bound, abs=5e-5)


@pytest.mark.parametrize(
    ("change", "undo"),
    [
        ({"op": "set_config", "value": 1}, {"op": "delete_config"}),
        ({"op": "register_tool", "value": {}}, {"op": "unregister_tool"}),
        ({"op": "write_file", "value": ""}, {"op": "delete_file"}),
        ({"op": "insert_middleware"}, {"op": "remove_middleware"}),
        ({"op": "register_listener", "event": "e"}, {"op": "unregister_listener", "event": "e"}),
    ],
)
def test_sampling_catches_a_blind_delete_whatever_the_seed(change, undo):
    data = {"mutation": [change | {"key": "k"}], "recovery": [undo | {"key": "k"}], "contract": list(SURFACES)}
    assert not any(verify(case_from_data(data), "paper", seed=seed).admitted for seed in range(50))


def test_states_follow_the_mutation_and_the_seed_and_not_the_repair():
    case = example("throttle")
    bare = case_from_data(case.to_data() | {"witness": [], "recovery": [{"op": "delete_config", "key": "x"}]})
    states = counterfactuals(case, Settings())
    assert {len(column) for column in states.values()} == {50}
    assert states[("middleware",)][0] is case.state["middleware"]
    assert states == {cell: counterfactuals(bare, Settings())[cell] for cell in states}
    assert states != counterfactuals(case, Settings(seed=1))


def test_every_sampled_state_is_a_valid_one():
    for seed in range(150):
        states = counterfactuals(case_from_data(oracle.random_case(seed)), Settings(seed=seed))
        for number in range(50):
            state = {}
            for cell, column in states.items():
                oracle.write(state, cell, oracle.NOTHING if column[number] is ABSENT else column[number])
            assert case_from_data({"state": state, "mutation": []}).state == state


@pytest.mark.parametrize(
    ("change", "check", "gains"),
    [
        ({"op": "set_config", "key": "k", "value": 1}, {"address": 'config["k"]', "equals": 1}, True),
        ({"op": "set_config", "key": "k", "value": 1}, {"address": 'config["k"]', "equals": 1.0}, False),
        ({"op": "set_config", "key": "k", "value": 1}, {"address": 'config["k"]', "equals": True}, False),
        ({"op": "set_config", "key": "k", "value": None}, {"address": 'config["k"]', "equals": None}, True),
        ({"op": "set_config", "key": "k", "value": None}, {"address": 'config["k"]', "present": True}, True),
        ({"op": "set_config", "key": "k", "value": {"a": 2}}, {"address": 'config["k"]["a"]', "equals": 2}, True),
        (
            {"op": "open_socket", "key": "k", "value": {"port": 1, "handle": 3}},
            {"address": 'resources["k"]', "equals": {"port": 1, "handle": 9}},
            True,
        ),
        (
            {"op": "unregister_listener", "event": "e", "key": "k"},
            {"address": 'listeners["e"]', "present": False},
            True,
        ),
        ({"op": "clear_listeners", "event": "e"}, {"address": 'listeners["e"]', "equals": []}, True),
        ({"op": "register_listener", "event": "e", "key": "k"}, {"address": 'listeners["e"]', "present": True}, False),
    ],
)
def test_the_mutation_must_raise_the_goal(change, check, gains):
    case = case_from_data({"state": {"listeners": {"e": [{"id": "k"}]}}, "mutation": [change], "goal": [check]})
    assert (verify(case).reason != "no_gain") == gains


def test_only_a_resources_own_handle_is_ignored():
    assert same(("resources", "a"), {"port": 1, "handle": 1}, {"port": 1})
    assert not same(("resources", "a"), {"tls": {"handle": 1}}, {"tls": {"handle": 2}})
    assert not same(("tools", "a"), {"handle": 1}, {"handle": 2})


@pytest.mark.parametrize(
    ("start", "by", "total"),
    [
        (10**400, 1, 10**400 + 1),
        (10**400, 0.5, sys.float_info.max),
        (-1.7e308, -1.7e308, -sys.float_info.max),
        (1.0, 10**400, sys.float_info.max),
        (True, 1, 1),
        ("7", 0.5, 0.5),
    ],
)
def test_no_increment_raises(start, by, total):
    mutation = [{"op": "increment_config", "key": "n", "by": by}]
    case = case_from_data({"state": {"config": {"n": start}}, "mutation": mutation, "contract": ["config"]})
    assert same((), apply(case.mutation, case.state), {"config": {"n": total}})
    assert verify(case, "paper").reason == "residual"


def test_a_misspelt_protocol_is_refused():
    with pytest.raises(BadInput, match='"strict" or "paper"'):
        verify(example("throttle"), protocol="stritc")
