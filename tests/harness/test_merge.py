import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evoundo_engine.harness.merge import identical, merge
from evoundo_engine.harness.tree import ABSENT


def hook(command, matcher="Bash", **more):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, **more}]}


def undone(before, after, now):
    merged = merge(after, now, before)
    assert merged.conflicts == []
    return merged.value


@pytest.mark.parametrize(
    ("before", "after", "now", "expected"),
    [
        ("g", "gx", "gxy", "gy"),
        ("abc", "d", "de", "abce"),
        ("abc", "d", "ed", "eabc"),
        ("x", "xx", "xxy", "xy"),
        ("ax", "xax", "xaxy", "axy"),
        ("abc", "ac", "zacy", "zabcy"),
        ("abc", "ac", "c", "bc"),
        ("ab", "b", "eb", "eab"),
        ("ab", "a", "ba", "ba"),
        ("abc", "a", "ab", "abc"),
        ("abc", "bca", "bcad", "abcd"),
        ("abcdef", "bacdef", "bacdfe", "abcdfe"),
        ("ab", "abx", "xba", "ba"),
        ("a", "axy", "axzy", "az"),
        ("a", "ax", "a", "a"),
    ],
)
def test_items_return_to_their_place(before, after, now, expected):
    assert undone(list(before), list(after), list(now)) == list(expected)


@pytest.mark.parametrize(
    ("before", "after", "now", "expected"),
    [
        ({"a": 1, "b": 2, "c": 3}, {"a": 1, "c": 3}, {"a": 1, "c": 4, "d": 5}, {"a": 1, "b": 2, "c": 4, "d": 5}),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}, {"b": 3, "a": 1, "c": 1}, {"a": 1, "b": 3, "c": 1}),
        ({"a": 1}, {"a": True}, {"a": True, "b": None}, {"a": 1, "b": None}),
        ([hook("a", timeout=1)], [hook("a", timeout=2)], [hook("b", timeout=2)], [hook("b", timeout=1)]),
        ([hook("g")], [hook("g"), hook("x")], [hook("g"), hook("x"), hook("y")], [hook("g"), hook("y")]),
        ([hook("a")], [hook("b")], [hook("b"), hook("a")], [hook("a")]),
        ({}, {"hooks": {"Stop": ["x"]}}, {"hooks": {"Stop": ["x", "y"]}}, {"hooks": {"Stop": ["y"]}}),
        ({"hooks": None}, {"hooks": ["x"]}, {"hooks": ["x", "y"]}, {"hooks": ["y"]}),
        ({}, {"env": {"A": "1"}}, {"env": {"A": "1", "B": "2"}}, {"env": {"B": "2"}}),
        ("Be brief.", "Be brief.\nA", "Be brief.\nA\nB", "Be brief.\nB"),
        ("a\nb\nc\n", "a\nB\nc\n", "a\nB\nC\n", "a\nb\nC\n"),
        ("a\nb\n", "a\n", "a\nc\n", "a\nb\nc\n"),
        ("x\n", "x\n\n# A\na\n", "x\n\n# A\na\n\n# B\nb\n", "x\n\n# B\nb\n"),
        (ABSENT, 1, 1, ABSENT),
        (
            [hook("a"), hook("k")],
            [hook("k"), hook("x")],
            [hook("k"), hook("y"), hook("x")],
            [hook("a"), hook("k"), hook("y")],
        ),
    ],
)
def test_later_work_stays(before, after, now, expected):
    assert identical(undone(before, after, now), expected)


@pytest.mark.parametrize(
    ("before", "after", "now", "expected"),
    [
        ("--port 1", "--port 2", "--port 2 -v", "--port 1 -v"),
        ("--port 1 -v", "--port 1", "--port 2", "--port 2 -v"),
        ("-e A -e B", "-e B", "-e B -e C", "-e A -e B -e C"),
        ("--a 1 --b 1", "--a 2 --b 1", "--a 2 --b 2", "--a 1 --b 2"),
        ("pkg", "-y pkg", "-y pkg@2", "pkg@2"),
        ("--port 1", "--port 2", "--port 3", None),
        ("run", "run --port 2", "run --port 3", None),
        ("run", "run --port 2", "run --port 3 2", None),
        ("--port 1", "--port 2", "--jobs 2", None),
        ("run --port 1", "run --port 2", "run", None),
    ],
)
def test_arguments_keep_their_meaning(before, after, now, expected):
    merged = merge(after.split(), now.split(), before.split(), ("args",))
    assert merged.value == (expected or now).split()
    assert merged.conflicts == ([] if expected else [("args",)])


@pytest.mark.parametrize(
    ("before", "after", "now", "path"),
    [
        ({"a": 1}, {"a": 2}, {"a": 3}, ("a",)),
        ({"a": 0}, {"a": 1}, {"a": 1.0}, ("a",)),
        ({"a": 1}, {"a": 2}, {}, ("a",)),
        ({"a": 1}, {}, {"a": 2}, ("a",)),
        ("x", "a", "a\nb", ()),
        ("a\nb\n", "x\na\nb\n", "a\nb\nx\n", ()),
        ("x\na\nb\n", "a\nb\n", "a\nb\nx\n", ()),
        ({}, {"old": {"model": "m"}}, {"new": {"model": "m"}}, ("old",)),
        ("a\nb", "a\nc", "a\nd", ()),
        ({}, {"s": {"command": "x"}}, {"s": {"command": "x", "env": {}}}, ("s",)),
        ({}, {"s": {"command": ["x"]}}, {"s": {"command": ["x"], "env": {}}}, ("s",)),
        (["k", "a"], ["k", "b"], ["k", "c"], (1,)),
        (["k"], ["k", "b"], ["k", "c"], (1,)),
        (["k", "a"], ["k", "b"], ["k"], ()),
        (list("xa"), list("xax"), list("ax"), (1,)),
        (list("abc"), list("bac"), list("bca"), ()),
        ([], [hook("a")], [hook("a", timeout=1)], (0,)),
        ([{"id": "a", "n": 1}], [{"id": "a", "n": 2}], [], ("a",)),
        ([{"id": "a", "n": 1}], [], [{"id": "a", "n": 2}], ("a",)),
    ],
)
def test_overlaps_are_conflicts_and_keep_ours(before, after, now, path):
    merged = merge(after, now, before)
    assert path in merged.conflicts
    assert identical(merged.value, now)


def test_what_is_untouched_is_the_same_object():
    auth, trace, late = object(), object(), object()
    now = {"config": {"n": [1]}, "chain": [auth, trace, late]}
    value = undone({"config": {"n": [1]}, "chain": [auth]}, {"config": {"n": [1]}, "chain": [auth, trace]}, now)
    assert value["config"] is now["config"]
    assert value["chain"] == [auth, late]


trees = st.recursive(
    st.sampled_from([1, True, None, "a", "b", "-v", "a\nb", "b\na\n"]),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from(["id", "x", "y", "z"]), inner),
    max_leaves=12,
)


@settings(max_examples=300)
@given(trees, trees)
def test_one_side_alone_always_wins(first, second):
    assert identical(undone(first, second, second), first)
    assert undone(first, first, second) is second


distinct = st.lists(st.sampled_from("abcdefg"), unique=True)


@settings(max_examples=300)
@given(distinct, distinct, distinct)
def test_a_clean_merge_holds_what_both_sides_meant(base, ours, theirs):
    merged = merge(base, ours, theirs)
    if not merged.conflicts:
        assert sorted(merged.value) == sorted({*ours} & {*theirs} | {*ours, *theirs} - {*base})
        steady = [item for item in ours if item in merged.value]
        if [item for item in base if item in theirs] == [item for item in theirs if item in base]:
            assert [item for item in merged.value if item in ours] == steady
