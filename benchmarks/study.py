"""Times the study that needs no model, and the opening of its results.

    uv run benchmarks/study.py

It runs the whole command on the generated tasks, and then on 600 and 6,000 of a user's own.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from evoundo_engine.study.bank.tasks import generate
from evoundo_engine.study.folder import TASKS, Folder


def time_run(label: str, out: Path, *options: str | Path) -> None:
    used, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, "-m", "evoundo_tui", "study", "run", "--out", out, *options]
    subprocess.run(command, check=True, capture_output=True)
    wall, now = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = now.ru_utime + now.ru_stime - used.ru_utime - used.ru_stime
    print(f"{label:<34}{wall:6.2f} s, of CPU {cpu:6.2f} s")


def time_opening(folder: Folder) -> None:
    started = time.process_time()
    summary = folder.read_summary()
    read = time.process_time()
    figures = (figure for table in summary.tables for line in table.lines for figure in line)
    rows = folder.rows(max((figure.rows + figure.others for figure in figures), key=len))
    listed = time.process_time()
    folder.case_of(rows[-1])
    loaded = time.process_time()
    print(
        f"  tables {read - started:.3f} s, the {len(rows):,} rows of a figure {listed - read:.3f} s, "
        f"the case of a row {loaded - listed:.3f} s"
    )


def main() -> None:
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        time_run("generated tasks", root / "generated")
        time_opening(Folder(root / "generated"))
        time_run("the same again, finished already", root / "generated")
        for each_family in (100, 1000):
            Folder(root).write_cases(TASKS, generate(1, each_family))
            time_run(f"{6 * each_family:,} own tasks", root / str(each_family), "--tasks", root / TASKS)
            time_opening(Folder(root / str(each_family)))


if __name__ == "__main__":
    main()
