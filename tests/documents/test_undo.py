import json

import pytest

from evoundo_engine.documents.undo import TextConflict, changed_paths, restore_at, undo_text

# Each holds the syntax, then the text before the change, after it, now, and once the change is undone.
UNDONE = {
    "one line": ("json", '{"a": 1, "b": 2}', '{"b": 2}', '{"b": 3, "c": 4}', '{"a": 1, "b": 3, "c": 4}'),
    "minified": ("json", '{"a":[1]}', '{"a":[1,2],"b":1}', '{"a":[1,2,3],"b":1}', '{"a":[1,3]}'),
    "padded": ("json", "{ a: 1, b: 2 }", "{ b: 2 }", "{ b: 3 }", "{ a: 1, b: 3 }"),
    "last comma goes": (
        "json",
        '{\n\t"a": 1 // one\n}',
        '{\n\t"a": 1, // one\n\t"b": 2\n}',
        '{\n\t"a": "${A}", // one\n\t"b": 2\n}',
        '{\n\t"a": "${A}" // one\n}',
    ),
    "spelling and comments return": (
        "json",
        "{\n  a: 1,\n  /* why,\n     oh why */\n  'é': 0x10, // hex\n}\n",
        "{\n  a: 1,\n}\n",
        "{\n  a: 2,\n  c: 3,\n}\n",
        "{\n  a: 2,\n  /* why,\n     oh why */\n  'é': 0x10, // hex\n  c: 3,\n}\n",
    ),
    "commas first": (
        "json",
        '[ "a"\n, "b"\n]',
        '[ "a"\n, "b"\n, "x"\n]',
        '[ "z"\n, "a"\n, "b"\n, "x"\n, "y" ]',
        '[ "z"\n, "a"\n, "b"\n, "y" ]',
    ),
    "reformatted since": (
        "json",
        '{\n  "a": {\n    "x": 1\n  },\n  "b": 2\n}\n',
        '{\n  "b": 2\n}\n',
        '{\n\t"b": 2\n}\n',
        '{\n\t"a": {\n\t\t"x": 1\n\t},\n\t"b": 2\n}\n',
    ),
    "minified since": (
        "json",
        '{\n  "a": {\n    "x": 1\n  },\n  "b": 1\n}',
        '{\n  "b": 2\n}',
        '{"b":2,"c":3}',
        '{"a":{"x":1},"b":1,"c":3}',
    ),
    "reformatting is undone": (
        "json",
        '{\n  "a": 1\n}',
        '{\n    "a": 1\n}',
        '{\n    "a": 1,\n    "b": [\n        2\n    ]\n}',
        '{\n  "a": 1,\n  "b": [\n      2\n  ]\n}',
    ),
    "emptied": ("json", '{"a": ["x"]}', '{"a": ["x", "y"]}', '{"a": [\n  "y"\n]}', '{"a": []}'),
    "refilled": ("json", '{"a": [\n  1\n]}', '{"a": []}', '{"a": [], "b": 1}', '{"a": [\n  1\n], "b": 1}'),
    "key order": ("json", '{"*": 1, "rm": 2}', '{"rm": 2, "*": 1}', '{"rm": 3, "*": 1}', '{"*": 1, "rm": 3}'),
    "a comment alone": ("json", "[\n1 // a\n]", "[\n1 // b\n]", "[\n1, // b\n2\n]", "[\n1, // a\n2\n]"),
    "a later comment outlives its entry": (
        "json",
        '{\n  "a": 1\n}',
        '{\n  "a": 1,\n  "b": 2\n}',
        '{\n  "a": 1,\n  // mine\n  "b": 2\n}',
        '{\n  "a": 1\n  // mine\n}',
    ),
    "a later comment on a replaced item": ("json", "[\n1,\n]", "[\n2,\n]", "[\n2, // c\n]", "[\n1, // c\n]"),
    "a comment between key and value": ("json", "{a: // c\n1}", "{a: 1}", "{a: 2}", "{a: // c\n2}"),
    "a comment added above a table that was a pair": (
        "toml",
        "a.x = 1\na.y = 1\n",
        "a.y = 1\n\n[a.x]\nk = 1\n",
        "a.y = 2\n\n# c\n[a.x]\nk = 1\n",
        "# c\na.x = 1\na.y = 2\n",
    ),
    "an empty file": ("json", "", '{"a": 1}\n', '{"a": 1, "b": 2}\n', '{"b": 2}\n'),
    "an emptied file": ("json", '{"a": 1}\n', "", '{"b": 2}\n', '{"a": 1, "b": 2}\n'),
    "a repeated key": ("json", "{a: 1, b: 1, a: 2}", "{a: 1, b: 1, a: 3}", "{a: 1, b: 2, a: 3}", "{a: 1, b: 2, a: 2}"),
    "a key takes its repeats": ("json", "{b: 1}", "{b: 1, a: 2}", "{a: 1, b: 1, a: 2}", "{b: 1}"),
    "broken by the change": ("json", "{\na: 1,\nb: 1}", "{\na: ,\nb: 1}", "{\na: ,\nb: 2}", "{\na: 1,\nb: 2}"),
    "saved on Windows since": ("yaml", "a: 1\nb: 1\n", "b: 1\n", "\ufeffb: 2\r\n", "\ufeffa: 1\r\nb: 2\r\n"),
    "line ends alone": ("text", "a\r\n", "a\n", "a\nb\n", "a\r\nb\r\n"),
    "mixed line ends": ("yaml", "a: 1\r\nb: 1\r\n", "a: 1\r\n", "a: 1\r\nc: 1\n", "a: 1\r\nb: 1\r\nc: 1\n"),
    "no final newline": ("text", "a", "a\nb", "a\nb\nc", "a\nc"),
    "block shrinks to nothing": ("yaml", "a:\n- x\n", "a:\n- x\n- y\n", "a: # c\n- y\n", "a: [] # c\n"),
    "empty grows": ("yaml", "a:\n  x: 1\n", "a: {}\n", "a: {} # c\n", "a: # c\n  x: 1\n"),
    "grew from empty": ("yaml", "a: []\n", "a:\n  - x\n", "a:\n  - x\n  - y\n", "a:\n  - y\n"),
    "into flow": (
        "yaml",
        "a:\n  - p, q\n  - k: 'v'\n  - y\n",
        "a:\n  - y\n",
        "a: [y]\n",
        "a: [\"p, q\", {k: 'v'}, y]\n",
    ),
    "into block": ("yaml", "a: {x: 0x1, y: 2}\n", "a: {y: 2}\n", "a:\n  y: 2\n", "a:\n  x: 0x1\n  y: 2\n"),
    "first key of an item": ("yaml", "- a: 1\n  b: 2\n", "- b: 2\n", "- b: 2 # c\n", "- a: 1\n  b: 2 # c\n"),
    "reindented since": (
        "yaml",
        "a:\n- x: |\n    t\n- y\n",
        "a:\n- y\n",
        "a:\n    - y\n",
        "a:\n    - x: |\n        t\n    - y\n",
    ),
    "inside a block of text": (
        "yaml",
        "p:\n  q: |\n    a\n    b\n",
        "p:\n  q: |\n    A\n    b\n",
        "p:\n    q: | # c\n      A\n      B\n",
        "p:\n    q: | # c\n      a\n      B\n",
    ),
    "text that ended the file": ("yaml", "a: |\n  t\nb: 1", "a: |\n  t\n", "a: |\n  u", "a: |-\n  u\nb: 1"),
    "text that keeps blank lines": (
        "yaml",
        "a: |+\n  t\n\nb: 1\n",
        "b: 1\n",
        "c: 1\nb: 1\n",
        "c: 1\na: |+\n  t\n\nb: 1\n",
    ),
    "anchors and tags": (
        "yaml",
        "a: 1\nt: !!js x()\n",
        "a: 2\n",
        "a: &n 2\nb: *n\n",
        "a: &n 1\nt: !!js x()\nb: *n\n",
    ),
    "merge keys": (
        "yaml",
        "d: &d\n  x: 1\ne:\n  <<: *d\n",
        "d: &d\n  x: 1\ne: {}\n",
        "d: &d\n  x: 1\ne:\n  y: 2\n",
        "d: &d\n  x: 1\ne:\n  <<: *d\n  y: 2\n",
    ),
    "the header stays on top": (
        "yaml",
        "# h\nx: 1\na: 1\n",
        "# h\na: 1\n",
        "# h\nz: 1\na: 1\n",
        "# h\nz: 1\nx: 1\na: 1\n",
    ),
    "documents": (
        "yaml",
        "a: 1\n---\nb: 1\n",
        "a: 1\n",
        "a: 1\n---\nc: 1\n",
        "a: 1\n---\nb: 1\n---\nc: 1\n",
    ),
    "the first document": ("yaml", "a: 1\n---\nb: 1\n", "b: 1\n", "b: 1 # c\n", "a: 1\n---\nb: 1 # c\n"),
    "a second document since": (
        "yaml",
        "a: [1]\nb: 1\n",
        "a: [1, 2]\nb: 1\n",
        "a: [1, 2, 3]\nb: 1\n---\nc: 1\n",
        "a: [1, 3]\nb: 1\n---\nc: 1\n",
    ),
    "one of several documents": (
        "yaml",
        "a: 1\n",
        "a: 1\n---\nb: 1\n",
        "a: 1 # c\nz: 1\n---\nb: 1\n",
        "a: 1 # c\nz: 1\n",
    ),
    "dotted keys": ("toml", "a.x = 1\na.y = 1\n", "a.x = 1\n", "a.x = 1\na.z = 1\n", "a.x = 1\na.y = 1\na.z = 1\n"),
    "dotted keys became a table": (
        "toml",
        "a.x = 1\na.y = 0x1\n",
        "a.x = 1\n",
        "[a]\nx = 1\n",
        "[a]\nx = 1\ny = 0x1\n",
    ),
    "a table became inline": (
        "toml",
        "[a]\nx = 1\ny = 'v'\n",
        "[a]\nx = 1\n",
        "a = { x = 1 }\n",
        "a = { x = 1, y = 'v' }\n",
    ),
    "inline became a table": ("toml", "a = {x = 1, y = 2}\n", "a = {x = 1}\n", "[a]\nx = 1\n", "[a]\nx = 1\ny = 2\n"),
    "dotted inside inline": ("toml", "a = {b.x=1, c=1}", "a = {b.x=2, c=1}", "a = {b.x=2, c=2}", "a = {b.x=1, c=2}"),
    "a top key returns above the tables": ("toml", "k = 1\n", "", "[t]\nx = 1\n", "k = 1\n[t]\nx = 1\n"),
    "a split table": (
        "toml",
        "[a.x]\nk = 1\n\n[b]\n\n# about y\n[a.y]\nk = 1\n",
        "[a.x]\nk = 1\n\n[b]\n",
        "[a.x]\nk = 1\n\n[b]\nk = 2\n",
        "[a.x]\nk = 1\n\n[b]\nk = 2\n\n# about y\n[a.y]\nk = 1\n",
    ),
    "a header that later keys need": ("toml", "", "[f]\na = true\n", "[f]\na = true\nb = true\n", "[f]\nb = true\n"),
    "arrays of tables": (
        "toml",
        "[[h]]\nid = 'a'\n[h.env]\nk = 1\n[[h]]\nid = 'b'\n",
        "[[h]]\nid = 'a'\n[[h]]\nid = 'b'\n",
        "[[h]]\nid = 'b'\n[[h]]\nid = 'a'\n",
        "[[h]]\nid = 'b'\n[[h]]\nid = 'a'\n[h.env]\nk = 1\n",
    ),
    "the last of an array of tables": (
        "toml",
        "[[h]]\na = 1\n",
        "[[h]]\na = 1\n[[h]]\nb = 1\n",
        "[[h]]\nb = 1\n",
        "h = []\n",
    ),
    "a table returns in place of a pair": (
        "toml",
        "[a] # c\nx = 1\n",
        "a = 1 # c\n",
        "a = 1 # d\nb = 1\n",
        "b = 1\n[a] # d\nx = 1\n",
    ),
}


@pytest.mark.parametrize("name", UNDONE)
def test_undo_keeps_every_other_byte(name):
    syntax, before, after, now, expected = UNDONE[name]
    assert undo_text(syntax, before, after, now) == expected
    assert undo_text(syntax, before, after, after) == before


@pytest.mark.parametrize(
    ("syntax", "before", "after", "now", "paths"),
    [
        ("json", "{a: {b: 1}}", "{a: {b: 2}}", "{a: {b: 3}}", [("a", "b")]),
        ("json", "{}", "{write: {model: 'm'}}", "{writer: {model: 'm'}}", [("write",)]),
        ("json", "{ask: [], deny: []}", "{ask: ['rm'], deny: []}", "{ask: [], deny: ['rm']}", [("ask",)]),
        ("json", "{\na: 1}", "{\na: 2}", "{\na: 2", [()]),
        ("json", "{\na: ,\nb: 1}", "{\na: 1,\nb: 1}", "{\na: 1,\nb: 2}", [()]),
        ("toml", "a = 1 # x\n", "a = 1 # y\n", "a = 1 # z\n", [()]),
        ("yaml", "z: 1\n", "z: 1\na: &n 1\n", "z: 1\na: &n 1\nb: *n\n", [("a",)]),
        ("yaml", "{a: 1, b: 1, c: 1}", "{b: 1, a: 1, c: 1}", "{b: 1, c: 1, a: 1}", [()]),
        ("text", "a\n", "b\n", "c\n", [()]),
    ],
)
def test_overlaps_are_refused(syntax, before, after, now, paths):
    with pytest.raises(TextConflict) as caught:
        undo_text(syntax, before, after, now)
    assert caught.value.paths == paths


@pytest.mark.parametrize(
    ("syntax", "earlier", "now", "path", "expected"),
    [
        ("json", "{a: 0x1, b: 1} // x", "{a: 2, b: 2} // y", ("a",), "{a: 0x1, b: 2} // y"),
        ("json", "{a: {x: 1, y: 2}}", "{b: 1}", ("a", "y"), "{a: {y: 2}, b: 1}"),
        ("json", "['a', 'b', 'c']", "['a', 'c', 'd']", (1,), "['a', 'b', 'c', 'd']"),
        ("json", "['a', 'b']", "['a', 'c', 'd']", (1,), "['a', 'b', 'd']"),
        ("json", "['a']", "['z', 'a']", (0,), "['a']"),
        ("json", "[{m: 1, t: 1}]", "['z', {m: 1, t: 2}]", (1, "t"), "['z', {m: 1, t: 1}]"),
        ("yaml", "a: 1\n# why\nb: 1\nc: 1\n", "a: 2\nc: 2\n", ("b",), "a: 2\n# why\nb: 1\nc: 2\n"),
        ("yaml", "- id: x\n- id: y\n", "- id: y\n  k: 1\n", ("x",), "- id: x\n- id: y\n  k: 1\n"),
        ("toml", "[t]\n", "[t]\nx = 1\ny = 1\n", ("t", "x"), "[t]\ny = 1\n"),
        ("toml", "k = 1\n\n[t]\nx = 1\n", "k = 2\n", ("t",), "k = 2\n\n[t]\nx = 1\n"),
        ("text", "a", "b", (), "a"),
    ],
)
def test_one_address_goes_back(syntax, earlier, now, path, expected):
    assert restore_at(syntax, now, earlier, path) == expected


@pytest.mark.parametrize(
    ("before", "after", "paths"),
    [
        ("{a: 1}", "{a: 1}", []),
        ("{a: 1, b: [1]}", "{a: 2, b: [1, 2]}", [("a",), ("b", 1)]),
        ("{a: 1, b: 1}", "{b: 1, a: 1}", [()]),
        ("{a: 1}", "{a: 1} // c", [()]),
        ("{a: 1}", "{a: ", [()]),
        ("", "{a: 1}", [("a",)]),
    ],
)
def test_changed_paths(before, after, paths):
    assert changed_paths("json", before, after) == paths


@pytest.mark.parametrize("first", ['["/a", "/b"]', '["/a"]'])
@pytest.mark.parametrize("later", ['["/a", "/b", "/c"]', '["/b"]'])
def test_a_renamed_table_is_not_split_from_its_later_edits(first, later):
    before, after = f"[sandbox]\nroots = {first}\n", '[profiles.fast]\nroots = ["/a", "/b"]\n'
    with pytest.raises(TextConflict):
        undo_text("toml", before, after, f"[profiles.fast]\nroots = {later}\n")


@pytest.mark.parametrize(
    ("before", "after", "now", "undone"),
    [
        ("a", "a\nb\n", "a\nb\nc\n", "a\nc\n"),
        ("a\n", "a", "a\nc", "a\nc"),
        ("a\nb", "a\nb\n", "A\nb\n", "A\nb"),
        ("", "a\n", "a\nb\n", "b\n"),
    ],
)
def test_a_last_line_with_no_line_end_is_a_line_like_any_other(before, after, now, undone):
    assert undo_text("text", before, after, now) == undone


@pytest.mark.parametrize("shape", [list, dict.fromkeys])
def test_an_append_is_undone_under_later_appends(shape):
    before, after, now, undone = (json.dumps({"allow": shape(keys)}, indent=2) for keys in ("a", "ab", "abc", "ac"))
    assert undo_text("json", before, after, now) == undone
