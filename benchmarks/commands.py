"""Times the whole commands that take cases and recordings, on one case and on batches ten times apart.

    uv run benchmarks/commands.py [--peer COMMAND]

COMMAND is the `evoundo` of a scratch environment with `evoundo==0.1.0`. Its `--help` is the yardstick for one case.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from evoundo_engine.study.bank.tasks import generate
from evoundo_engine.study.folder import TASKS, Folder
from evoundo_tui.bundled import bundled

COMMAND = Path(sys.executable).with_name("evoundo-tui")
EXAMPLE = bundled("sessions") / "swap-search.json"


def run(*words):
    """Wall seconds, and peak megabytes. GNU time measures those, since a child's own figure starts at its parent's."""
    started = time.perf_counter()
    command = ["time", "--quiet", "--format=%M", *words]
    result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    assert result.returncode in (0, 1), result.stderr
    return time.perf_counter() - started, int(result.stderr.split()[-1]) / 1024


def one_case(folder, peer):
    recording = folder / "one.jsonl"
    run(COMMAND, "repair", EXAMPLE, "--record", recording)
    commands = {
        "Python alone": [sys.executable, "-c", "pass"],
        "verify": [COMMAND, "verify", EXAMPLE],
        "repair": [COMMAND, "repair", EXAMPLE],
        "diff": [COMMAND, "diff", EXAMPLE],
        "schema": [COMMAND, "schema"],
        "replay --check": [COMMAND, "replay", recording, "--check"],
    } | ({"the peer's --help": [peer, "--help"]} if peer else {})
    rounds = [[run(*words)[0] for words in commands.values()] for _ in range(21)]  # in turns, so noise hits all alike
    for label, times in zip(commands, zip(*rounds, strict=True), strict=True):
        print(f"{label:<20}{1000 * median(times):6.0f} ms")


def batch(folder, size):
    """The study's tasks have no undo, so each is refuted, and then repaired."""
    folder.mkdir()
    Folder(folder).write_cases(TASKS, generate(seed=1, each_family=size // 6))
    cases, repaired, recording = folder / TASKS, folder / "repaired.jsonl", folder / "run.jsonl"
    commands = {
        "verify, refuted": ["verify", cases],
        "repair": ["repair", cases, "--record", recording, "-o", repaired],
        "verify, proved": ["verify", repaired],
        "replay --check": ["replay", recording, "--check"],
        "export": ["export", recording, folder / "shared.jsonl"],
    }
    for label, words in commands.items():
        seconds, megabytes = run(COMMAND, *words)
        print(f"{size:6,} cases  {label:<18}{seconds:6.2f} s {megabytes:5.0f} MB", flush=True)
    print(f"{size:6,} cases  {recording.stat().st_size / size:,.0f} bytes recorded for each")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer")
    peer = parser.parse_args().peer
    with TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, EVOUNDO_TUI_HOME=scratch)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        one_case(Path(scratch), peer)
        for size in (600, 6000):
            batch(Path(scratch, str(size)), size)


if __name__ == "__main__":
    main()
