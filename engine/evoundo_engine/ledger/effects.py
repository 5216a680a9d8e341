"""What differs between two versions of a file, by address."""

import json
from collections.abc import Iterator
from itertools import takewhile

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.diff import Difference, diff
from evoundo_engine.harness.merge_runs import edits
from evoundo_engine.harness.tree import ABSENT, Path, Value, lookup
from evoundo_engine.ledger.files import NOTHING, File, is_shared
from evoundo_engine.ledger.history import Effect
from evoundo_engine.ledger.trees import Addresses, parse_error, syntax_among, tree_of

WHOLE_FILE = ""


def effects_of(name: str, addresses: Addresses, before: File, after: File) -> tuple[list[str], list[Effect]]:
    """The places and the effects of an edit."""
    syntax = syntax_among(name, before, after)
    old, new = tree_of(before, syntax), tree_of(after, syntax)
    differences = [] if ABSENT in (old, new) or type(old) is not type(new) else _spread(diff(old, new), addresses)
    kind = "added" if before == NOTHING else "removed" if after == NOTHING else "changed"
    notes = [] if is_shared(name) else list(_notes(name, before, after, is_tree=ABSENT not in (old, new)))
    if not differences and not notes and kind == "changed":
        notes = ["comments, order or layout"]
    if kind != "changed" and not addresses.has_settings:
        differences = []
    effects = [Effect(each.kind, format_address(addresses.of(each.path))) for each in differences]
    places = [place_of(each.path, old, new) for each in differences]
    if notes or (kind != "changed" and not is_shared(name)):
        effects.insert(0, Effect(kind, format_address(addresses.whole), ", ".join(notes)))
        places = [WHOLE_FILE]
    return list(dict.fromkeys(places)), effects


def place_of(path: Path, *trees: Value) -> str:
    """The path down to its first list, where positions shift. Two places overlap if one starts with the other."""
    maps = takewhile(
        lambda depth: not any(type(lookup(tree, path[:depth])) is list for tree in trees), range(len(path))
    )
    return "".join(json.dumps(str(path[depth])) for depth in maps)


def _spread(differences: list[Difference], addresses: Addresses) -> list[Difference]:
    """A group that came or went whole is named by its members: `tools["github"]`, not `tools["mcpServers"]`."""
    spread = []
    for each in differences:
        old: Value = {} if each.old is ABSENT else each.old
        new: Value = {} if each.new is ABSENT else each.new
        is_group = len(each.path) == 1 and each.path[0] in addresses.profile.groups and type(old) is type(new) is dict
        spread += (is_group and diff(old, new, each.path)) or [each]
    return spread


def _notes(name: str, before: File, after: File, is_tree: bool) -> Iterator[str]:
    if before.link != after.link:
        yield f"a link to {after.link}" if after.link else f"was a link to {before.link}"
    if before.mode != after.mode and before.mode and after.mode:
        yield f"mode {before.mode:o} to {after.mode:o}"
    if unkept := after.unkept or before.unkept:
        yield unkept
    elif is_tree or before.data == after.data:
        return
    elif error := parse_error(name, after):
        yield f"does not parse: {error}"
    elif parse_error(name, before):
        yield "did not parse before"
    elif before.text is not None and after.text is not None:
        runs = edits(before.text.split("\n"), after.text.split("\n"))
        added, removed = sum(run.span.stop - run.span.start for run in runs), sum(run.stop - run.start for run in runs)
        yield f"lines +{added} -{removed}"
    elif before.data is not None and after.data is not None:
        yield "not text"
