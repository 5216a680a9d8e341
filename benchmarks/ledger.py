"""Times the ledger's whole commands, and measures its storage. Usage: python benchmarks/ledger.py [CHANGES]"""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from evoundo_engine import Ledger

COMMAND = str(Path(sys.executable).with_name("evoundo-tui"))
RUNS = 9


def timed(label, *words, prepare=lambda: None, status=0, program=COMMAND):
    """Prints the median of wall time and of CPU time."""
    walls, cpus = [], []
    for _ in range(RUNS + 1):  # the first compiles the modules
        prepare()
        cpu, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        result = subprocess.run([program, *map(str, words)], capture_output=True, stdin=subprocess.DEVNULL, check=False)
        walls.append(time.perf_counter() - start)
        cpus.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu)
        assert result.returncode == status, result.stderr
    wall, cpu = (statistics.median(times[1:]) * 1000 for times in (walls, cpus))
    print(f"{label:<58}{wall:6.0f} ms {cpu:6.0f} ms CPU", flush=True)


def with_skills(folder, files):
    for number in range(files):
        path = folder / f".claude/skills/skill-{number // 5}/part-{number % 5}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"Skill {number}\n" + "Do the thing, and check it.\n" * 60)
    return folder


def time_record(root, files):
    folder = with_skills(root / f"files-{files}", files)
    Ledger(folder).record()
    timed(f"record, {files:,} files, unchanged", "record", folder)
    edit = folder / ".claude/settings.json"
    timed("record, one of them changed", "record", folder, prepare=lambda: edit.write_text(f'{{"n": {time.time()}}}'))


def time_history(root, label, name, changes, render, keys):
    """Each change sets one of the file's keys. The first sets one that no other does, and the second is blocked."""
    folder, rng = root / label, random.Random(0)
    file = folder / name
    file.parent.mkdir(parents=True)
    values = {f"key_{number}": f"value {rng.getrandbits(64):x}" for number in range(keys)}
    file.write_text(render(values))
    ledger = Ledger(folder)
    ledger.record()
    baseline = ledger.path.stat().st_size
    for number in range(changes):
        values[f"key_{number if number < 2 else rng.randrange(1, keys)}"] = f"value {rng.getrandbits(64):x}"
        if number == changes - 1:
            values["key_1"] = "last"
        file.write_text(render(values))
        ledger.record()
    each = (ledger.path.stat().st_size - baseline) / changes
    print(
        f"\n{changes:,} changes to a {label} file of {file.stat().st_size:,} bytes: {each:,.0f} bytes stored for each"
    )
    timed("log", "log", folder)
    with_skills(folder, 1000)
    ledger.record()
    timed("log, whose newest change added 1,000 files", "log", folder)
    timed("undo of an old change that is blocked", "undo", 2, folder, status=1)
    timed("show of the oldest", "show", 1, folder)
    ledger.undo(1)
    timed("undo of the oldest", "undo", 1, folder, prepare=lambda: ledger.undo(ledger.log(1)[0].change.id))
    timed("purge of the oldest", "purge", 1, folder)


def as_lines(separator):
    return lambda values: "".join(f'{key}{separator}"{value}"\n' for key, value in values.items())


def main():
    changes = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        os.environ.update(HOME=scratch, EVOUNDO_TUI_HOME=str(root / "store"))
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        timed("Python and click alone", "-c", "import click", program=sys.executable)
        time_record(root, 1000)
        time_record(root, 10_000)
        time_history(root, "JSON", ".claude/settings.json", changes, lambda values: json.dumps(values, indent=2), 300)
        time_history(root, "TOML", ".codex/config.toml", changes // 50, as_lines(" = "), 300)
        time_history(root, "YAML", ".hermes/config.yaml", changes // 50, as_lines(": "), 300)
        time_history(root, "text", "CLAUDE.md", changes // 50, as_lines(" is "), 3000)


if __name__ == "__main__":
    main()
