"""Times the real command in a pseudo-terminal of 120 by 40: first frames, steps, and recordings of a million events.

    python benchmarks/debugger.py [frames] [steps] [million]

A key's time runs from when it is written to the last byte that it causes. Memory is read from /proc, so it needs Linux.
"""

import fcntl
import json
import os
import pty
import random
import re
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from evoundo_engine import case_from_data, load_case, repair
from evoundo_tui.bundled import bundled

EXAMPLE = bundled("sessions") / "swap-search.json"
COMMAND = [sys.executable, "-m", "evoundo_tui"]
BARE_APP = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("first frame")

Bare().run()
"""
QUIET_SECONDS = 0.06  # with no output for this long, a redraw is over


class Terminal:
    def __init__(self, command):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, start_new_session=True)
        os.close(slave)

    def wait_for(self, text):
        """Seconds since the start."""
        seen = b""
        while text.encode() not in seen:
            assert select.select([self.master], [], [], 60)[0], f"never saw {text!r}"
            seen = seen[-100:] + os.read(self.master, 2**16)
        return time.perf_counter() - self.started

    def settle(self, quiet=QUIET_SECONDS):
        """When the last output came."""
        last = time.perf_counter()
        while select.select([self.master], [], [], quiet)[0]:
            os.read(self.master, 2**16)
            last = time.perf_counter()
        return last

    def send(self, keys):
        """Milliseconds until the screen is redrawn, or `None` if nothing on it changed."""
        start = time.perf_counter()
        os.write(self.master, keys.encode())
        return 1000 * (self.settle() - start) if select.select([self.master], [], [], 1)[0] else None

    def cpu_seconds(self):
        return (
            sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{self.process.pid}/task").glob("*/schedstat"))
            / 1e9
        )

    def peak_megabytes(self):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1024

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)


def compare_first_frames(runs, rounds=9):
    """The first run is the baseline. They take turns, so that a busy machine slows all alike."""
    walls, cpus = {name: [] for name in runs}, {name: [] for name in runs}
    for _ in range(rounds):
        for name, (command, text) in runs.items():
            with Terminal(command) as terminal:
                walls[name].append(terminal.wait_for(text))
                cpus[name].append(terminal.cpu_seconds())
    first = next(iter(runs))
    for name in runs:
        wall, cpu = median(walls[name]), median(cpus[name])
        ratios = f"{wall / median(walls[first]):.2f}× (CPU {cpu / median(cpus[first]):.2f}×)"
        print(f"  {name:<34}{1000 * wall:6.0f} ms  {ratios}")


def report_keys(name, terminal, keys):
    terminal.settle(1)
    cpu = terminal.cpu_seconds()
    times = [each for each in map(terminal.send, keys) if each is not None]
    report(name, terminal, times, (terminal.cpu_seconds() - cpu) / len(keys))


def report(name, terminal, times, cpu):
    spread = f"median {median(times):5.1f} ms, 95th percentile {quantiles(times, n=20)[-1]:5.1f} ms"
    print(f"  {name:<34}{spread}, CPU {1000 * cpu:4.1f} ms, peak {terminal.peak_megabytes():.0f} MB")


def recorded(case, path):
    repair(case, record=path)
    return path


def wide_case(keys):
    """It sets `keys` keys, and its undo deletes the first of them."""
    names = [f"key_{number}" for number in range(keys)]
    return case_from_data(
        {
            "name": "wide",
            "mutation": [{"op": "set_config", "key": name, "value": 1} for name in names],
            "witness": [{"op": "capture_config", "key": name, "slot": name} for name in names[1:]],
            "recovery": [{"op": "delete_config", "key": names[0]}]
            + [{"op": "restore_config", "key": name, "slot": name} for name in names[1:]],
            "contract": ["config"],
        }
    )


def repeated(source, path, as_cases):
    """A million events: the source's one case again and again, or its attempts."""
    header, opened, *rest = source.read_text().splitlines(keepends=True)
    with path.open("w") as file:
        file.write(header + ("" if as_cases else opened))
        for number in range(-(-1_000_000 // len(rest))):
            block = "".join([opened, *rest] if as_cases else rest)
            file.write(block.replace('"case":0', f'"case":{number}') if as_cases else block)
    return path


def frames(folder):
    print("First frame, with its content")
    small = recorded(load_case(EXAMPLE), folder / "frames.jsonl")
    compare_first_frames(
        {
            "a bare Textual app": ([sys.executable, "-c", BARE_APP], "first frame"),
            "home": (COMMAND, "swap-search"),
            "debug": ([*COMMAND, "debug", EXAMPLE], "culprit"),
            "replay": ([*COMMAND, "replay", small], "culprit"),
        }
    )


def steps(folder):
    print("A step")
    data = json.loads(EXAMPLE.read_text())
    data["state"]["config"] |= {f"setting_{number}": f"value {number}" for number in range(100_000)}
    large = recorded(case_from_data(data), folder / "large.jsonl")
    runs = {
        "a small case": (recorded(load_case(EXAMPLE), folder / "steps.jsonl"), ""),
        "100,000 addresses": (large, ""),
        "100,000 addresses, all listed": (large, "a"),
        "a mutation of 300 keys": (recorded(wide_case(300), folder / "wide.jsonl"), ""),
    }
    for name, (path, first_keys) in runs.items():
        with Terminal([*COMMAND, "replay", path]) as terminal:
            terminal.wait_for("culprit")
            terminal.send("<" + first_keys)
            report_keys(name, terminal, "n" * 100 + "p" * 30)


def million(folder):
    small, wide = recorded(load_case(EXAMPLE), folder / "one.jsonl"), recorded(wide_case(300), folder / "300.jsonl")
    widest = recorded(wide_case(10_000), folder / "limit.jsonl")  # the longest programs that a case may have
    batch = repeated(small, folder / "batch.jsonl", as_cases=True)
    single = {
        "one case, of short trials": repeated(small, folder / "short.jsonl", as_cases=False),
        "one case, of 899-step trials": repeated(wide, folder / "long.jsonl", as_cases=False),
        "one case, of 29,999-step trials": repeated(widest, folder / "longest.jsonl", as_cases=False),
    }
    print("A million events: first frame")
    runs = {"a small recording": ([*COMMAND, "replay", small], "culprit")}
    runs["a batch of cases"] = ([*COMMAND, "replay", batch], "swap-search")
    compare_first_frames(runs | {name: ([*COMMAND, "replay", path], "culprit") for name, path in single.items()}, 5)

    print("A million events: a jump, once indexed")
    chance = random.Random(0)
    for name, path in single.items():
        with Terminal([*COMMAND, "replay", path]) as terminal:
            terminal.wait_for("culprit")
            print(f"  {name:<34}indexed after {terminal.settle(1) - terminal.started:.1f} s")
            columns = chance.sample(range(2, 84), 60)
            report_keys(name, terminal, [f"\x1b[<0;{x};39M\x1b[<0;{x};39m" for x in columns])  # clicks on the timeline
    with Terminal([*COMMAND, "replay", batch]) as terminal:
        terminal.wait_for("swap-search")
        print(f"  {'a batch of cases':<34}indexed after {terminal.settle(1) - terminal.started:.1f} s")
        times, cpus = [], []
        for y in chance.sample(range(4, 38), 30):
            terminal.send(f"\x1b[<0;120;{y}M\x1b[<0;120;{y}m")  # a click on the scroll bar
            cpu = terminal.cpu_seconds()
            times.append(terminal.send("\r"))
            cpus.append(terminal.cpu_seconds() - cpu)
            terminal.send("l")
        report("opening any of its cases", terminal, times, sum(cpus) / len(cpus))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, EVOUNDO_TUI_HOME=scratch, XDG_CONFIG_HOME=scratch, TERM="xterm-256color")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for part in (frames, steps, million):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(scratch))
