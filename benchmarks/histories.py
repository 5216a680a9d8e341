"""Undoes each edit of real config files under later edits, through the ledger, and prints the counts.

    python benchmarks/histories.py FOLDER

FOLDER holds a JSON Lines file for each history, oldest version first. A row has `file` (a name), `text`, and
`undo_after`, which maps a number of later edits to the value that the undo should give, or to null where those edits
touched the same place. A list item that returns may stand anywhere in its list.
"""

import json
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from evoundo_engine import Conflict, Ledger
from evoundo_engine.documents.reading import read_value
from evoundo_engine.documents.syntax import syntax_of
from evoundo_engine.harness.equivalence import equivalent, fingerprint
from evoundo_engine.harness.tree import Value

COLUMNS = ("edits", "separable", "undone", "missed", "wrong", "also undone", "refused")


def undo(name: str, texts: list[str]) -> tuple[str, bool, float]:
    """Records the versions and undoes the second. Gives the file's text, whether it was refused, and the seconds."""
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "harness", name)
        file.parent.mkdir()
        ledger = Ledger(file.parent, include=["**"], store=Path(scratch, "store"))
        changes = []
        for text in texts:
            file.write_bytes(text.encode())
            changes.append(ledger.record())
        assert changes[1] is not None
        refused, start = False, time.perf_counter()
        try:
            ledger.undo(changes[1].id)
        except Conflict:
            refused = True
        return file.read_bytes().decode(), refused, time.perf_counter() - start


def value_of(name: str, text: str) -> Value:
    """As an agent reads the file, where the last of a repeated key wins."""
    value = read_value(text, syntax_of(name, text), allow_repeats=True)
    return json.loads(json.dumps(value), object_hook=lambda map: {k: map[k] for k in map if "(overridden" not in k})


def matches(value: Value, expected: Value, now: Value) -> bool:
    if isinstance(value, dict) and isinstance(expected, dict):
        now = now if isinstance(now, dict) else {}
        return value.keys() == expected.keys() and all(
            matches(value[key], expected[key], now.get(key)) for key in value
        )
    if isinstance(value, list) and isinstance(expected, list) and isinstance(now, list):
        got, wanted, stayed = ([*map(fingerprint, items)] for items in (value, expected, now))
        in_order = [item for item in got if item in stayed] == [item for item in wanted if item in stayed]
        return in_order and Counter(got) == Counter(wanted)
    return equivalent(value, expected)


def judge(name: str, texts: list[str], expected: Value) -> tuple[str, float]:
    text, refused, seconds = undo(name, texts)
    if refused:
        return "wrong" if text != texts[-1] else "refused" if expected is None else "missed", seconds
    if expected is None:
        return "also undone", seconds
    return "undone" if matches(value_of(name, text), expected, value_of(name, texts[-1])) else "wrong", seconds


def main(folder: Path) -> int:
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    times = []
    for history in sorted(folder.glob("*.jsonl")):
        rows = [json.loads(line) for line in history.read_bytes().splitlines()]
        for index, row in enumerate(rows):
            for later, expected in row["undo_after"].items():
                texts = [version["text"] for version in rows[index - 1 : index + int(later) + 1]]
                outcome, seconds = judge(row["file"], texts, expected)
                times.append(seconds)
                counts[int(later)].update(["edits", outcome] + ["separable"] * (expected is not None))
                if outcome in ("missed", "wrong"):
                    print(f"{outcome}: {history.name}, row {index}, under {later} later edits")
    if not times:
        sys.exit(f"{folder} holds no histories.")
    print("later edits", *(f"{column:>11}" for column in COLUMNS))
    for later, count in sorted(counts.items()):
        print(f"{later:>11}", *(f"{count[column]:>11}" for column in COLUMNS))
    print(f"Ledger.undo: median {median(times) * 1000:.1f} ms, slowest {max(times) * 1000:.1f} ms")
    return int(any(count["missed"] or count["wrong"] for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
