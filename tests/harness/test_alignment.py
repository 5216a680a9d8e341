from hypothesis import given
from hypothesis import strategies as st

from evoundo_engine.harness.alignment import align, match_in_order, moved
from evoundo_engine.harness.diff import diff

letters = st.lists(st.sampled_from("abcde"), max_size=12)


def hook(matcher, command, **more):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, **more}]}


def test_equal_items_pair_with_the_one_in_their_place():
    assert align(list("xaxbx"), list("axbx")) == {1: 0, 2: 1, 3: 2, 4: 3}
    assert align(list("pxaxq"), list("raxs")) == {2: 1, 3: 2}


def test_numbers_and_booleans_are_not_each_other():
    assert align([1, True, 1.0], [1.0, 1, True]) == {0: 1, 1: 2, 2: 0}


def test_an_id_outweighs_content():
    old = [{"id": "a", "x": 1, "y": 1}, {"id": "b", "x": 2}]
    assert align(old, [{"id": "b", "x": 1, "y": 1}, {"id": "c", "x": 2}]) == {1: 0}


def test_an_edit_inside_a_hook_with_no_id_is_reported_there():
    old = [hook("Bash", "guard.sh", timeout=5), hook("Bash", "log.sh", timeout=5)]
    new = [hook("Edit", "format.sh"), hook("Bash", "log.sh", timeout=9)]
    assert [(found.kind, found.path) for found in diff(old, new)] == [
        ("removed", (0,)),
        ("added", (0,)),
        ("changed", (1, "hooks", 0, "timeout")),
    ]


def test_items_with_different_names_are_different():
    assert align([{"name": "a", "on": True, "n": 1}], [{"name": "b", "on": True, "n": 1}]) == {}


def test_a_long_list_with_every_item_edited_and_moved():
    old = [{"kind": "rule", "path": index, "on": True} for index in range(3000)]
    new = [item | {"on": False} for item in reversed(old)]
    assert align(old, new) == {index: 2999 - index for index in range(3000)}


@given(letters, letters)
def test_as_many_equal_items_pair_as_can(old, new):
    pairs = align(old, new)
    assert all(old[index] == new[other] for index, other in pairs.items())
    assert len(set(pairs.values())) == sum(min(old.count(letter), new.count(letter)) for letter in set(old))


@given(letters, letters)
def test_matching_in_order_moves_nothing(old, new):
    pairs = match_in_order(old, new)
    assert all(old[index] == new[other] for index, other in pairs.items())
    assert [pairs[index] for index in sorted(pairs)] == sorted(set(pairs.values()))


def test_the_fewest_items_count_as_moved():
    assert moved({0: 3, 1: 0, 2: 1, 3: 2}) == {0}
