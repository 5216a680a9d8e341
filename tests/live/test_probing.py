import asyncio
import copy
import enum
import shlex
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import pydantic
import pytest

from evoundo_engine import BadInput, assert_reversible, probe
from evoundo_engine.recording.reader import Recording

MISSING = object()


def auth(): ...
def limit(): ...


def make():
    return {
        "config": {"retries": 3, "model": "small"},
        "tools": {"search": {"impl": "v1"}},
        "middleware": [auth],
        "listeners": {},
    }


def setter(surface, key, value):
    def install(harness):
        old = harness[surface].get(key, MISSING)
        harness[surface][key] = value
        return old

    return install


def restorer(surface, key):
    def uninstall(harness, old):
        if old is MISSING:
            del harness[surface][key]
        else:
            harness[surface][key] = old

    return uninstall


def nothing(*_): ...


def defects(verdict):
    return [(residual.defect, residual.address) for residual in verdict.residuals]


@pytest.mark.parametrize("entry", [("config", "retries", 5), ("config", "new", "x"), ("tools", "search", {"a": [1]})])
def test_a_true_undo_is_sampled(entry):
    verdict = probe(make(), apply=setter(*entry), revert=restorer(*entry[:2]))
    assert (verdict.admitted, verdict.evidence, verdict.reason, verdict.counterexample) == (True, "sampled", None, None)
    assert verdict.dev.passed == verdict.dev.total > 4


def test_a_blind_delete_is_refuted_on_the_least_state_that_had_the_entry():
    harness = make()
    verdict = probe(harness, setter("config", "timeout", 60), lambda h, _: h["config"].pop("timeout"))
    assert (verdict.admitted, verdict.evidence, verdict.reason) == (False, "refuted", "residual")
    assert verdict.counterexample == {"config": {"timeout": 61}}
    assert defects(verdict) == [("lost_entry", 'config["timeout"]')]
    assert harness == make()


def test_a_hard_coded_value_is_refuted_even_where_apply_writes_what_is_there():
    for written, defect in (5, "stale_value"), (3, "leftover"):
        verdict = probe(make(), setter("config", "retries", written), lambda h, _: h["config"].update(retries=3))
        assert defects(verdict) == [(defect, 'config["retries"]')]


def test_an_undo_that_takes_zero_for_absent_is_refuted():
    def uninstall(harness, old):
        restorer("config", "retries")(harness, old or MISSING)

    assert probe(make(), setter("config", "retries", 5), uninstall).counterexample == {"config": {"retries": 0}}


def test_clearing_the_map_is_refuted_though_it_is_empty_today():
    def uninstall(harness, old):
        harness["tools"] = {} if old is MISSING else {"x": old}

    assert defects(probe({"tools": {}}, setter("tools", "x", 1), uninstall)) == [("lost_entry", 'tools["x_other"]')]


def test_a_removal_is_tested_though_today_there_is_nothing_to_remove():
    verdict = probe(make(), lambda h: h["config"].pop("proxy", None), nothing)
    assert defects(verdict) == [("lost_entry", 'config["proxy"]')]


def test_lists_get_other_items_and_the_same_one():
    def append(harness):
        harness["middleware"].append(limit)

    assert probe(make(), append, lambda h, _: h["middleware"].pop()).admitted
    assert not probe({"middleware": []}, append, lambda h, _: h["middleware"].pop(0)).admitted
    verdict = probe(make(), append, lambda h, _: h["middleware"].remove(limit))
    assert defects(verdict) == [("changed_order", "middleware")]
    assert verdict.counterexample["middleware"][0] is limit
    assert len(verdict.counterexample["middleware"]) == 2


def test_putting_an_item_back_at_the_end_is_refuted():
    def remove(harness):
        return harness["chain"].pop([each["id"] for each in harness["chain"]].index("trace"))

    verdict = probe({"chain": [{"id": "trace", "level": 1}]}, remove, lambda h, item: h["chain"].append(item))
    assert verdict.counterexample == {"chain": [{"id": "trace"}, {"id": "trace_other2"}]}
    assert verdict.skipped


def test_sets_and_tuples_are_aimed_at():
    verdict = probe({"allow": {"a"}}, lambda h: h["allow"].add("b"), lambda h, _: h["allow"].discard("b"))
    assert verdict.counterexample == {"allow": {"b"}}

    def extend(harness):
        harness["stops"] += ("b",)

    assert probe({"stops": ("a",)}, extend, lambda h, _: h.update(stops=h["stops"][:-1])).admitted
    verdict = probe({"stops": ("a",)}, extend, lambda h, _: h.update(stops=list(h["stops"][:-1])))
    assert defects(verdict) == [("wrong_value", "stops")]
    assert "another type" in verdict.message


def test_true_does_not_pass_for_one():
    verdict = probe({"config": {"n": 1}}, setter("config", "n", 5), lambda h, old: h["config"].update(n=old == 1))
    assert verdict.dev.passed == 0


def test_a_state_that_apply_refuses_is_skipped_and_counted():
    def install(harness):
        harness["config"]["retries"] += 1

    verdict = probe(make(), install, lambda h, _: h["config"].update(retries=h["config"]["retries"] - 1))
    assert verdict.admitted
    assert verdict.skipped == 2  # absent, and None


def test_an_apply_that_stops_halfway_is_refuted():
    def install(harness):
        harness["middleware"].append(limit)
        harness["config"]["retries"] += 1

    def uninstall(harness, _):
        harness["middleware"].pop()
        harness["config"]["retries"] -= 1

    verdict = probe(make(), install, uninstall)
    assert "apply raises KeyError halfway" in verdict.message
    assert probe(make(), install, uninstall, assume=lambda h: h["config"]["retries"] >= 0).admitted


def test_an_apply_that_refuses_the_harness_itself_raises():
    with pytest.raises(KeyError, match="nowhere"):
        probe(make(), lambda h: h["nowhere"], nothing)


def test_a_revert_that_raises_is_refuted_even_if_all_is_back():
    def uninstall(harness, old):
        restorer("config", "x")(harness, old)
        raise OSError("gone")

    verdict = probe(make(), setter("config", "x", 1), uninstall)
    assert (verdict.admitted, type(verdict.error)) == (False, OSError)
    assert "revert raises OSError" in verdict.message
    assert "OSError: gone" in str(verdict)


def test_an_apply_that_changes_nothing_is_no_pass():
    verdict = probe(make(), lambda h: {**h, "x": 1}, nothing)
    assert (verdict.admitted, verdict.reason) == (False, "no_gain")


def test_restoring_a_deep_copy_is_a_true_undo():
    def install(harness):
        witness = copy.deepcopy(harness)
        harness["tools"]["search"] = {"impl": "v2"}
        harness["middleware"] = [limit, *harness["middleware"]]
        return witness

    harness = make() | {"root": Path("a"), "nan": float("nan"), "keys": {(1, 2): {3}}, "loop": (loop := [])}
    loop.append(loop)
    assert probe(harness, install, lambda h, witness: h.update(witness)).admitted


@pytest.mark.parametrize("harness", [{"listeners": {}}, {"hooks": defaultdict(list)}])
def test_an_event_left_with_no_listeners_is_no_leftover(harness):
    (name,) = harness
    verdict = probe(
        harness, lambda h: h[name].setdefault("error", []).append(auth), lambda h, _: h[name]["error"].pop()
    )
    assert verdict.admitted


@dataclass
class Checked:
    mode: str = "fast"

    def __post_init__(self):
        if self.mode not in ("fast", "safe"):
            raise ValueError(self.mode)


class Typed(msgspec.Struct):
    mode: Literal["fast", "safe"] = "fast"
    retries: Annotated[int, msgspec.Meta(ge=1)] = 1


class Validated(pydantic.BaseModel, validate_assignment=True):
    mode: Literal["fast", "safe"] = "fast"

    @cached_property
    def label(self):
        return "label"


@pytest.mark.parametrize(
    ("config", "with_mode"),
    [
        (Checked(), lambda config, mode: replace(config, mode=mode)),
        (Typed(), lambda config, mode: msgspec.convert({"mode": mode, "retries": config.retries}, Typed)),
        (Validated(), lambda config, mode: config.label and (setattr(config, "mode", mode) or config)),
    ],
)
def test_a_value_that_the_type_forbids_refutes_nothing(config, with_mode):
    def install(harness):
        old = harness["config"].mode
        harness["config"] = with_mode(harness["config"], "safe")
        return old

    assert probe({"config": config}, install, lambda h, old: h.update(config=with_mode(h["config"], old))).admitted
    verdict = probe({"config": config}, install, lambda h, _: h.update(config=with_mode(h["config"], "fast")))
    assert verdict.counterexample["config"].mode == "safe"
    assert config.mode == "fast"


def test_an_enum_gets_its_other_members():
    level = enum.Enum("level", "LOW HIGH")
    holder = Checked()
    holder.mode = level.LOW
    assert not probe(holder, lambda h: setattr(h, "mode", level.LOW), nothing).admitted


def test_methods_are_bound_to_the_copy():
    @dataclass
    class Agent:
        hooks: list = field(default_factory=list)

        def log(self): ...

        def mute(self):
            index = self.hooks.index(self.log)
            del self.hooks[index]
            return index

        def unmute(self, index):
            self.hooks.insert(index, self.log)

    agent = Agent()
    agent.hooks.append(agent.log)
    assert probe(agent, Agent.mute, Agent.unmute).admitted


def test_an_apply_that_reaches_past_its_copy_is_refused_and_its_edit_put_back():
    harness = make()
    with pytest.raises(BadInput, match="the harness itself, at config"):
        probe(harness, lambda _: harness["config"].clear(), nothing)
    assert harness == make()


def test_a_shared_object_is_put_back_and_reported():
    class Registry:
        def __init__(self):
            self._tools = {}

    def install(harness):
        harness["registry"]._tools["search"] = auth

    harness = {"registry": Registry()}
    verdict = probe(harness, install, nothing)
    assert not verdict.admitted
    assert 'registry["_tools"]' in verdict.message
    assert list(verdict.unseen) == ["registry"]
    assert defects(probe(harness, install, nothing, look_into=[Registry])) == [
        ("leftover", 'registry["_tools"]["search"]')
    ]
    assert harness["registry"]._tools == {}
    with pytest.raises(BadInput, match="on the way"):
        probe({}, install, nothing, look_into=[harness["registry"]])


def test_async_functions_are_awaited_also_under_a_running_loop():
    async def install(harness):
        await asyncio.sleep(0)
        return setter("config", "x", 1)(harness)

    async def uninstall(harness, old):
        restorer("config", "x")(harness, old)

    async def main():
        return probe(make(), install, uninstall).admitted, probe(make(), install, nothing).admitted

    assert probe(make(), install, uninstall).admitted
    assert asyncio.run(main()) == (True, False)


def test_a_large_state_shrinks_to_what_matters():
    harness = {"config": {f"key{n}": n for n in range(2000)}, "notes": list(range(500))}

    def uninstall(harness, old):
        if "key777" not in harness["config"]:
            restorer("config", "x")(harness, old)

    assert probe(harness, setter("config", "x", 1), uninstall).counterexample == {"config": {"key777": 777}}


def test_the_assertion_shows_the_counterexample_and_how_to_replay_it_but_no_secret(scratch_home):
    secret = "correct-horse-42"

    def uninstall(harness, old):
        harness["config"]["copy"] = old
        raise ValueError(f"cannot use {old}")

    with pytest.raises(AssertionError) as raised:
        assert_reversible({"config": {"api_key": secret}}, setter("config", "api_key", "other-secret-1"), uninstall)
    text = str(raised.value)
    assert 'counterexample: {"config": {' in text
    assert "revert raises ValueError" in text
    assert secret not in text
    assert "other-secret-1" not in text
    program, command, path = shlex.split(text.rpartition("replay it: ")[2])
    assert (program, command, Path(path).is_relative_to(scratch_home)) == ("evoundo-tui", "replay", True)
    with Recording(path) as recording:
        recording.scan()
        assert recording.run(0).attempts[0].trials[-1].ran.kind == "counterexample"


def test_a_passing_assertion_writes_nothing(scratch_home):
    assert assert_reversible(make(), setter("config", "x", 1), restorer("config", "x")).admitted
    assert not list(scratch_home.iterdir())


def test_a_set_of_secrets_is_masked():
    verdict = probe({"api_keys": {"first-key-1"}}, lambda h: h["api_keys"].clear(), nothing)
    assert 'counterexample: {"api_keys": ["<masked>", "<type set>"]}' in str(verdict)
    assert "first-key" not in str(verdict) + repr(verdict)


def test_each_position_of_a_mixed_tuple_keeps_its_meaning():
    def install(harness):
        harness["hooks"].append(auth)
        host, port = harness["server"][0]
        harness["server"][0] = host, port + 1

    def uninstall(harness, _):
        harness["hooks"].pop()
        harness["server"][0] = "localhost", 80

    harness = {"hooks": [], "server": [("localhost", 80)]}
    verdict = probe(harness, install, uninstall)
    assert [len(address) for address in verdict.counterexample["server"]] == [2]


def test_a_subclass_of_a_number_is_compared_by_value():
    class Rate(float):
        pass

    def scale(harness, factor):
        harness["rate"] = Rate(harness["rate"] * factor)

    assert probe({"rate": Rate(3)}, lambda h: scale(h, 2), lambda h, _: scale(h, 0.5)).admitted
    assert not probe({"rate": Rate(3)}, lambda h: scale(h, 2), lambda h, _: scale(h, 0.25)).admitted
