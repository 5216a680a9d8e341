import copy
from collections import deque
from dataclasses import dataclass, replace

import pydantic
import pytest

from evoundo_engine import BadInput, Conflict, guard


def auth(): ...
def trace(): ...
def limit(): ...


def kept(harness, edit):
    with guard(harness) as change:
        edit(harness)
    return change


def test_undo_is_in_place_and_keeps_later_edits():
    config, chain = {"a": 1, "b": 2, "c": 3}, [auth]
    harness = {"config": config, "middleware": chain, "allow": {"read"}}
    with guard(harness) as change:
        del config["b"]
        config["a"] = 5
        chain.insert(0, limit)
        harness["allow"].add("write")
    config["d"] = 4
    chain.append(trace)
    harness["allow"].add("exec")
    change.undo()
    assert list(config.items()) == [("a", 1), ("b", 2), ("c", 3), ("d", 4)]
    assert chain == [auth, trace]
    assert harness == {"config": config, "middleware": chain, "allow": {"read", "exec"}}
    assert change.undone


def test_a_conflict_touches_nothing_and_the_undo_can_be_tried_again():
    harness = {"first": {"a": 1}, "middleware": [{"id": "trace", "level": 1}]}
    with guard(harness) as change:
        harness["first"]["a"] = harness["middleware"][0]["level"] = 2
    later = kept(harness, lambda h: h["middleware"][0].update(level=3))
    with pytest.raises(Conflict) as raised:
        change.undo()
    assert raised.value.addresses == ['middleware["trace"]["level"]']
    assert harness == {"first": {"a": 2}, "middleware": [{"id": "trace", "level": 3}]}
    later.undo()
    change.undo()
    assert harness == {"first": {"a": 1}, "middleware": [{"id": "trace", "level": 1}]}


def test_a_later_true_is_not_the_one_that_the_change_wrote():
    harness = {"level": 0}
    change = kept(harness, lambda h: h.update(level=1))
    harness["level"] = True
    with pytest.raises(Conflict):
        change.undo()


def test_a_second_undo_and_that_of_a_rolled_back_edit_do_nothing():
    harness = {}
    change = kept(harness, lambda h: h.update(a=1))
    with guard(harness, check=lambda _: False) as dropped:
        harness["b"] = 1
        with pytest.raises(BadInput, match="still open"):
            dropped.undo()
    change.undo()
    harness.update(a=1, b=1)
    change.undo()
    dropped.undo()
    assert harness == {"a": 1, "b": 1}


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
@pytest.mark.parametrize("set_aside", [False, True])
def test_undo_follows_a_container_into_the_copy_that_replaced_it(duplicate, set_aside):
    harness = {"agent": {"config": {"a": 1}, "hooks": [{"run": "x", "on": "start"}]}}
    with guard(harness) as change:
        harness["agent"]["config"]["b"] = 2
        harness["agent"]["hooks"][0]["run"] = "y"
    if set_aside:
        harness["backup"] = harness["agent"]
    agent = harness["agent"] = duplicate(harness["agent"])
    agent["config"]["c"] = 3
    change.undo()
    assert harness["agent"] is agent
    assert agent == {"config": {"a": 1, "c": 3}, "hooks": [{"run": "x", "on": "start"}]}


def test_a_change_that_replaced_a_container_gives_back_the_original_if_it_can():
    chain = [auth]
    harness = {"middleware": chain, "config": {"a": 1}}
    change = kept(harness, lambda h: h.update(middleware=[*chain, limit], config={**h["config"], "b": 2}))
    config = harness["config"]
    config["c"] = 3
    change.undo()
    assert harness["middleware"] is chain
    assert harness["config"] is config
    assert harness == {"middleware": [auth], "config": {"a": 1, "c": 3}}


def test_what_was_edited_and_then_removed_comes_back_as_it_was():
    tool = {"args": {"depth": 1}}
    tool["self"] = tool
    harness = {"tools": {"search": tool}}
    change = kept(harness, lambda h: h["tools"].pop("search")["args"].clear())
    harness["later"] = 1
    change.undo()
    assert harness["tools"]["search"] is tool is tool["self"]
    assert tool["args"] == {"depth": 1}


def test_undo_follows_a_container_that_moved_and_conflicts_if_it_went():
    harness = {"tools": {"a": {"depth": 1}, "b": {"depth": 1}}}
    moved, gone = (kept(harness, lambda h, key=key: h["tools"][key].update(depth=2)) for key in "ab")
    harness["tools"] = {"renamed": harness["tools"]["a"]}
    moved.undo()
    with pytest.raises(Conflict, match=r'tools\["b"\]'):
        gone.undo()
    assert harness == {"tools": {"renamed": {"depth": 1}}}


def test_a_later_edit_inside_what_the_change_added_is_a_conflict():
    harness = {"tools": {}}
    change = kept(harness, lambda h: h["tools"].update(search={"depth": 1}))
    harness["tools"]["search"]["depth"] = 2
    with pytest.raises(Conflict):
        change.undo()


def test_a_listener_added_later_to_the_same_new_event_stays():
    harness = {"listeners": {}}
    change = kept(harness, lambda h: h["listeners"].setdefault("error", []).append(auth))
    (listeners := harness["listeners"]["error"]).append(trace)
    change.undo()
    assert harness["listeners"]["error"] is listeners
    assert listeners == [trace]


def test_frozen_values_are_made_anew_and_not_written():
    @dataclass(frozen=True)
    class Config:
        retries: int = 1
        model: str = "small"

    harness = {"config": Config(), "chain": (), "unused": ()}
    change = kept(harness, lambda h: h.update(config=Config(retries=2), chain=(auth,)))
    newest = harness["config"] = replace(harness["config"], model="large")
    harness["chain"] += (trace,)
    change.undo()
    assert harness == {"config": Config(1, "large"), "chain": (trace,), "unused": ()}
    assert newest == Config(2, "large")


def test_pydantic_fields_merge_with_what_counts_as_set():
    class Settings(pydantic.BaseModel, validate_assignment=True):
        retries: int = 3
        model: str = "small"

    settings = Settings()
    change = kept(settings, lambda s: setattr(s, "retries", 5))
    settings.model = "large"
    change.undo()
    assert (settings.retries, settings.model_dump(exclude_unset=True)) == (3, {"model": "large"})


def test_a_bound_method_is_the_same_one_each_time():
    class Pager:
        def page(self): ...

    pager = Pager()
    harness = {"hook": None}
    change = kept(harness, lambda h: h.update(hook=pager.page))
    harness["hook"] = pager.page
    change.undo()
    assert harness == {"hook": None}


def test_prompt_lines_merge():
    harness = {"system": "Be brief.\nBe kind.\n"}
    change = kept(harness, lambda h: h.update(system="Cite.\n" + h["system"]))
    harness["system"] += "No jokes.\n"
    change.undo()
    assert harness["system"] == "Be brief.\nBe kind.\nNo jokes.\n"


def test_a_very_deep_or_much_shared_addition_can_be_undone():
    deep, ladder = [], []
    for _ in range(5000):
        deep = [deep]
    for _ in range(50):
        ladder = [ladder, ladder]
    harness = {}
    change = kept(harness, lambda h: h.update(deep=deep, ladder=ladder))
    harness["later"] = 1
    change.undo()
    assert harness == {"later": 1}


def test_a_conflict_quotes_no_secret():
    token = "ghp_" + "a1B2" * 9
    harness = {"users": {token: 1}}
    change = kept(harness, lambda h: h["users"].update({token: 2}))
    harness["users"][token] = 3
    with pytest.raises(Conflict) as raised:
        change.undo()
    assert token not in str(raised.value)


def test_later_edits_are_not_carried_into_an_object_of_another_class():
    @dataclass
    class Config:
        retries: int = 1

    harness = {"config": (original := Config())}
    change = kept(harness, lambda h: h.update(config={"retries": 2}))
    harness["config"]["model"] = "large"
    with pytest.raises(Conflict, match="at config"):
        change.undo()
    del harness["config"]["model"]
    harness["later"] = 1
    change.undo()
    assert harness["config"] is original


def test_a_back_reference_does_not_return_to_the_copy_that_was_left_behind():
    agent = {"tools": {}}
    agent["tools"]["search"] = {"owner": agent}
    harness = {"agent": agent}
    change = kept(harness, lambda h: h["agent"]["tools"].clear())
    harness["agent"] = copy.deepcopy(agent)
    with pytest.raises(Conflict, match="at agent"):
        change.undo()
    assert harness == {"agent": {"tools": {}}}


def test_one_container_is_not_turned_into_both_of_those_that_it_displaced():
    harness = {"planner": {"model": "a"}, "critic": {"model": "b"}}
    both = {"model": "c"}
    change = kept(harness, lambda h: h.update(planner=both, critic=both))
    both["seed"] = 1
    with pytest.raises(Conflict):
        change.undo()
    del both["seed"]
    harness["later"] = 1
    change.undo()
    assert harness == {"planner": {"model": "a"}, "critic": {"model": "b"}, "later": 1}


def test_an_undo_in_a_copy_keeps_the_copys_own_containers():
    harness = {"agent": {"hooks": [auth], "config": {"a": 1}}}
    change = kept(harness, lambda h: h["agent"]["hooks"].append(trace))
    harness["agent"] = copy.deepcopy(harness["agent"])
    hooks = harness["agent"]["hooks"]
    change.undo()
    assert harness["agent"]["hooks"] is hooks
    assert hooks == [auth]


def test_later_items_of_a_new_deque_do_not_end_up_in_a_list():
    harness = {"queues": []}
    change = kept(harness, lambda h: h["queues"].append(deque(["mine"])))
    harness["queues"][0].append("later")
    harness["queues"].append("more")
    with pytest.raises(Conflict):
        change.undo()
    assert harness == {"queues": [deque(["mine", "later"]), "more"]}
