import math

import pytest

from evoundo_engine.documents.reading import MAX_DEPTH, ParseError, line_of, read_value
from evoundo_engine.documents.syntax import syntax_of
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.tree import Opaque

SAME = {
    "json": '{\n  "é😀": 1,\n  "a": {\n    "b": [\n      true,\n      {"c": 1.0}\n    ]\n  }\n}\n',
    "yaml": "# note\né😀: 1\na:\n  b:\n    - true\n    - c: 1.0\n",
    "toml": '# note\n"é😀" = 1\n[a]\nb = [\n  true,\n  {c = 1.0},\n]\n',
}


@pytest.mark.parametrize("syntax", SAME)
@pytest.mark.parametrize("saved", [str, "\ufeff{}".format, lambda text: text.replace("\n", "\r\n"), str.rstrip])
def test_a_file_reads_the_same_however_it_was_saved(syntax, saved):
    text = saved(SAME[syntax])
    assert equivalent(read_value(text, syntax), {"é😀": 1, "a": {"b": [True, {"c": 1.0}]}})
    assert line_of(text, syntax, ("a", "b", 1, "c")) == 6
    assert line_of(text, syntax, ("a", "b", 0)) == 5
    assert line_of(text, syntax, ("a", "missing", 0)) == 3


@pytest.mark.parametrize(
    ("name", "text", "syntax"),
    [
        ("A.JSON", "broken", "json"),
        ("a.Yml", "{}", "yaml"),
        ("a.toml", "", "toml"),
        (".agentrc", "// note\n{a: 1,}", "json"),
        ("notes.md", "[a link](there)", "text"),
        ("log.jsonl", "{}\n", "text"),
    ],
)
def test_syntax_of(name, text, syntax):
    assert syntax_of(name, text) == syntax


@pytest.mark.parametrize(
    ("syntax", "text", "value"),
    [
        ("json", "/* c */ {a: 'it\\'s', $b: [+1, .5, 0xF,], // c\n}", {"a": "it's", "$b": [1, 0.5, 15]}),
        ("json", '["\\ud83d\\ude00", "a\\\nb", "//",]', ["😀", "ab", "//"]),
        ("json", "[1e999, -Infinity, NaN]", [math.inf, -math.inf, math.nan]),
        ("json", f"[{10**400}, {2**64}, {-(2**63) - 1}]", [10**400, 2**64, -(2**63) - 1]),
        (
            "yaml",
            "[on, no, 012, 0o17, 1e3, ~, '1', .inf, 1:30]",
            ["on", "no", 12, 15, 1e3, None, "1", math.inf, "1:30"],
        ),
        ("yaml", "1: a\nnull:\n", {"1": "a", "null": None}),
        ("yaml", "a: &x 1\nb: *x\n", {"a": 1, "b": Opaque("alias", "*x")}),
        ("yaml", "- !!js  f(1)\n- !e\n", [Opaque("tagged", "!!js  f(1)"), Opaque("tagged", "!e")]),
        ("yaml", "2024-01-02", Opaque("date", "2024-01-02")),
        ("yaml", "a: 1\n---\nb: 2\n", [{"a": 1}, {"b": 2}]),
        ("yaml", "# nothing\n", None),
        ("toml", "a = {b.c = 1979-05-27 07:32:00Z}", {"a": {"b": {"c": Opaque("date", "1979-05-27 07:32:00Z")}}}),
        ("toml", "[[a]]\n[a.b]\nc = '''x''''\n[[a]]", {"a": [{"b": {"c": "x'"}}, {}]}),
    ],
)
def test_values(syntax, text, value):
    assert equivalent(read_value(text, syntax), value)


def test_aliases_and_merge_keys_expand_on_request():
    text = "a: &x {k: 1, j: 2}\nb:\n  j: 3\n  <<: *x\nc: *x\n"
    assert read_value(text, "yaml", expand_aliases=True) == {
        "a": {"k": 1, "j": 2},
        "b": {"k": 1, "j": 3},
        "c": {"k": 1, "j": 2},
    }


def test_a_quoted_merge_key_is_a_plain_key():
    assert read_value('"<<": {a: 1}', "yaml", expand_aliases=True) == {"<<": {"a": 1}}


def test_repeated_keys_can_be_allowed():
    assert read_value("{a: 1, a: 2}", "json", allow_repeats=True) == {"a (overridden 1)": 1, "a": 2}


def test_an_alias_bomb_is_harmless():
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    assert len(read_value(bomb, "yaml")) == 31
    with pytest.raises(ParseError, match="aliases expand"):
        read_value(bomb, "yaml", expand_aliases=True)


@pytest.mark.parametrize(
    ("syntax", "text", "line", "problem"),
    [
        ("json", '{"k": "hunter2",\n"k": 2}', 2, '"k" appears twice'),
        ("json", '{"k": 1,\n"k": "\\u003a"}', 2, '"k" appears twice'),
        ("yaml", "k: hunter2\nk: 2", 2, '"k" appears twice'),
        ("toml", 'k = "hunter2"\nk = [\n2]', 2, '"k" appears twice'),
        ("toml", "[k]\n\n[k]\n", 3, '"k" appears twice'),
        ("json", '{\n"k": hunter2}', 2, "expected a value"),
        ("json", '{\n"k": "C:\\Users"}', 2, "backslash"),
        ("json", '{\n"k": 1\n', 2, "ends before"),
        ("json", "```json\n{}\n```", 1, "code fence"),
        ("yaml", "a:\n\tb: 1\n", 2, "a tab"),
        ("toml", "a =\xa01\n", 1, "no-break space"),
        ("toml", "a = 1\rb = 2\r", 1, "CR alone"),
        ("json", '{\n"k": “hunter2”}', 2, "curly quotes"),
        ("yaml", "a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n", 2, "merge conflict"),
        ("json", " ", 1, "no value"),
        ("yaml", 'a: 1\nk: "hunter2\nb: 2\n', 2, "end of stream"),
        ("yaml", "a: 1\nk: *hunter2\n", 2, "no anchor"),
        ("yaml", "é: 1\nk: \0\n", 2, "control characters"),
        ("toml", "a = 1\nk = hunter2\n", 2, "invalid value"),
        ("json", "\n" + "9" * 5000, 2, "digits"),
        ("yaml", "\n" + "9" * 5000, 2, "digits"),
        ("toml", "\na = " + "9" * 5000, 2, "digits"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_name_the_line_and_quote_no_value(syntax, text, line, problem):
    with pytest.raises(ParseError, match=problem) as caught:
        read_value(text, syntax)
    assert caught.value.line == line
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("syntax", "nested"),
    [
        ("json", lambda depth: "[" * depth + '"]\\"["' + "]" * depth),
        ("yaml", lambda depth: "[" * depth + "]" * depth),
        ("yaml", lambda depth: "- " * depth),
        ("toml", lambda depth: "a = " + "[" * (depth - 1) + "]" * (depth - 1)),
        ("toml", lambda depth: "a." * (depth - 1) + "a = 1"),
    ],
)
def test_nesting_has_a_limit(syntax, nested):
    assert read_value(nested(MAX_DEPTH), syntax)
    for depth in (MAX_DEPTH + 1, 50_000):
        with pytest.raises(ParseError, match="nested"):
            read_value(nested(depth), syntax)
