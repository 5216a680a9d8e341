"""What one attempt changed in the programs of another."""

from collections.abc import Iterator
from typing import Literal

from msgspec import to_builtins

from evoundo_engine.harness.diff import diff
from evoundo_engine.harness.equivalence import fingerprint
from evoundo_engine.language.case import Programs


def program_diff(old: Programs, new: Programs) -> Iterator[tuple[str, Literal["-", "+", "↕"], str]]:
    """Each changed line, as its part ("witness", "recovery" or "contract"), its sign and its text."""
    for part in Programs.__struct_fields__:
        before, after = getattr(old, part), getattr(new, part)
        # As fingerprints, operations are compared whole.
        old_lines, new_lines = ([fingerprint(to_builtins(line)) for line in lines] for lines in (before, after))
        for change in diff(old_lines, new_lines):
            if change.new_index is None:
                yield part, "-", str(before[change.old_index])
            else:
                yield part, "↕" if change.kind == "moved" else "+", str(after[change.new_index])
