"""Undo on seeded random files."""

import re
from collections import Counter
from random import Random

import pytest

from evoundo_engine.documents.reading import read_value
from evoundo_engine.documents.undo import TextConflict, changed_paths, restore_at, undo_text
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.merge import identical, merge
from evoundo_engine.harness.tree import lookup
from tests.documents.random_files import WRITERS, Author, edited

ROUNDS = 200
OF_VALUES = ["add", "add", "remove", "content"]
OF_ANYTHING = [*OF_VALUES, "above", "beside", "replace", "move", "inline", "spelling"]


def histories(kinds, first_edits):
    """A file, the file after a change, the file after later edits, and those edits."""
    for seed in range(ROUNDS):
        random = Random(seed)
        author = Author(random)
        versions = [author.item(random.choice([1, 2, 3]), "map")]
        for count in first_edits, random.choice([1, 2, 3]):
            version, edits = versions[-1], []
            for _ in range(count):
                edits.append(author.edit(version, kinds))
                version = edited(version, edits[-1:])
            versions.append(version)
        yield random, versions, edits


def tidied(text):
    """Without what the writers add by position, so that no edit owns it: anchors, and some blank space."""
    return re.sub(r" &a\d+|(?<=[{[])\s+(?=[]}])|\n(?=\n(?:#.*\n)?\[)", "", text).strip("\n")


def notes(text):
    return Counter(re.findall(r"é\d+", text))


@pytest.mark.parametrize("syntax", WRITERS)
def test_the_text_is_as_if_the_change_had_never_been_made(syntax):
    compared = 0
    for _, versions, later in histories(OF_VALUES, 1):
        try:
            expected = WRITERS[syntax](edited(versions[0], later))
            text = undo_text(syntax, *map(WRITERS[syntax], versions))
        except LookupError, TextConflict:
            continue
        # Two insertions at one place have no one right order.
        if identical(read_value(text, syntax), read_value(expected, syntax)):
            compared += 1
            assert tidied(text) == tidied(expected)
    assert compared > ROUNDS / 3


@pytest.mark.parametrize("syntax", WRITERS)
def test_whatever_merges_can_be_written(syntax):
    indents = ["  ", "  ", "    ", *["\t", ""] * (syntax == "json")]
    for random, versions, _ in histories(OF_ANYTHING, 2):
        before, after, now = (WRITERS[syntax](version, random.choice(indents)) for version in versions)
        now = random.choice([now, now, now.rstrip(), now.replace("\n", "\r\n")])
        old, base, ours = (read_value(text.replace("\r", ""), syntax) for text in (before, after, now))
        merged = merge(base, ours, old)
        try:
            text = undo_text(syntax, before, after, now)
        except TextConflict:
            assert merged.conflicts or equivalent(base, old)
        else:
            assert equivalent(read_value(text, syntax), merged.value)
            assert max(notes(text).values(), default=0) <= 1


@pytest.mark.parametrize("syntax", WRITERS)
def test_any_changed_key_can_be_put_back(syntax):
    for _, versions, _ in histories(OF_ANYTHING, 1):
        earlier, _, now = map(WRITERS[syntax], versions)
        for path in changed_paths(syntax, earlier, now):
            value = read_value(restore_at(syntax, now, earlier, path), syntax)
            if all(isinstance(key, str) for key in path):
                assert equivalent(lookup(value, path), lookup(read_value(earlier, syntax), path))
