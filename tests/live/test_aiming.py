"""Plausible undo functions that fail only on a state that the user's own harness is not in."""

from dataclasses import dataclass, field

import pytest

from evoundo_engine import BadInput, probe


def auth(): ...
def trace(): ...


def by_get(part, key, value):
    def install(harness):
        old = part(harness).get(key)
        part(harness)[key] = value
        return old

    def uninstall(harness, old):
        if old is None:
            del part(harness)[key]
        else:
            part(harness)[key] = old

    return install, uninstall


@pytest.mark.parametrize("value", [5, "text", True, auth, {"impl": "v2"}])
@pytest.mark.parametrize("present", [False, True])
def test_taking_none_for_absent_is_refuted(value, present):
    harness, pair = {"config": {"key": 1} if present else {}}, by_get(lambda h: h["config"], "key", value)
    assert probe(harness, *pair).counterexample == {"config": {"key": None}}
    assert probe(harness, *pair, assume=lambda h: None not in h["config"].values()).admitted


type Quotas = dict[str, int]


@dataclass
class Agent:
    model: str | None = "small"
    retries: int = 3
    limits: dict[str, int] = field(default_factory=dict)
    options: dict[str, int | None] = field(default_factory=dict)
    quotas: Quotas = field(default_factory=dict)


@pytest.mark.parametrize(("name", "value", "admitted"), [("model", "large", False), ("retries", 5, True)])
def test_a_field_is_none_only_where_its_type_allows(name, value, admitted):
    install, _ = by_get(vars, name, value)
    assert probe(Agent(), install, lambda h, old: old is None or setattr(h, name, old)).admitted is admitted


@pytest.mark.parametrize(("name", "admitted"), [("options", False), ("limits", True), ("quotas", True)])
def test_a_typed_map_holds_none_only_where_its_type_allows(name, admitted):
    assert probe(Agent(), *by_get(lambda h: getattr(h, name), "rpm", 60)).admitted is admitted


def test_an_alias_that_only_a_type_checker_can_resolve_leaves_the_other_fields_typed():
    type Hooks = dict[str, NotImported]  # noqa: F821

    @dataclass
    class Hooked(Agent):
        hooks: Hooks = field(default_factory=dict)

    install, _ = by_get(vars, "retries", 5)
    assert probe(Hooked(), install, lambda h, old: old is None or setattr(h, "retries", old)).admitted


def test_code_that_computes_with_a_value_is_not_held_to_none():
    def toggle(harness, _=None):
        harness["config"]["debug"] = not harness["config"]["debug"]

    def count(harness):
        old = dict(harness["config"])
        harness["config"]["counted"] = True
        harness["config"]["calls"] = harness["config"].get("calls", 0) + 1
        return old

    assert probe({"config": {"debug": False}}, toggle, toggle).admitted
    assert probe({"config": {}}, count, lambda h, old: h.update(config=old)).admitted


def test_removing_every_equal_item_and_putting_one_back_is_refuted():
    def install(harness):
        index = harness["chain"].index(trace)
        harness["chain"][:] = [each for each in harness["chain"] if each is not trace]
        return index

    verdict = probe({"chain": [auth, trace]}, install, lambda h, index: h["chain"].insert(index, trace))
    assert verdict.counterexample == {"chain": [trace, trace]}


def test_an_empty_container_that_is_left_behind_is_refuted():
    verdict = probe(
        {"hooks": {"start": [auth]}},
        lambda h: h["hooks"].setdefault("start", []).append(trace),
        lambda h, _: h["hooks"]["start"].pop(),
    )
    assert verdict.counterexample == {"hooks": {}}


def test_an_assumption_that_would_excuse_every_state_is_refused():
    pair = by_get(lambda h: h["config"], "key", 1)
    with pytest.raises(KeyError, match="confg"):
        probe({"config": {}}, *pair, assume=lambda h: h["confg"])
    with pytest.raises(BadInput, match="assume is false"):
        probe({"config": {}}, *pair, assume=lambda h: False)


def test_a_revert_that_takes_no_witness_is_bad_input_and_not_a_residual():
    with pytest.raises(BadInput, match=r"revert\(harness, witness\)"):
        probe({}, lambda h: h.update(a=1), lambda h: h.clear())
