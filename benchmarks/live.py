"""Times `guard` against one `copy.deepcopy`, and `probe` and `undo` by the clock. Each is the best of several runs."""

import copy
import tempfile
import time
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from evoundo_engine import guard, probe

MISSING = object()


@dataclass
class Tool:
    name: str
    run: object
    tags: list = field(default_factory=list)


SHAPES = {
    "numbers": lambda size: {f"key{n}": n for n in range(size)},
    "functions": lambda size: {f"key{n}": lambda: None for n in range(size)},
    "tiny dicts": lambda size: {f"key{n}": {"on": True} for n in range(size)},
    "empty lists": lambda size: {f"key{n}": [] for n in range(size)},
    "set members": lambda size: {"allowed": {f"key{n}" for n in range(size)}},
    "tuples": lambda size: {f"key{n}": ("host", n) for n in range(size)},
    "tool specs": lambda size: {
        f"key{n}": {"impl": f"tool{n}", "schema": {"type": "object", "required": ["query"]}} for n in range(size)
    },
    "dataclasses": lambda size: {f"key{n}": Tool(f"tool{n}", print) for n in range(size)},
}


def harness_of(tools):
    return {"config": {"retries": 3}, "middleware": [{"id": "auth"}, {"id": "trace"}], "tools": tools}


def best(function, runs=9):
    """In milliseconds of CPU time."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times) * 1000


def edit(harness, keep=True, numbers=count(), **options):  # noqa: B008
    with guard(harness, check=lambda _: keep, **options) as change:
        harness["tools"][f"new{next(numbers)}"] = {"impl": "new"}
    return change


def install(harness):
    witness = harness["config"].get("timeout", MISSING), harness["tools"].get("search", MISSING)
    harness["config"]["timeout"] = 60
    harness["tools"]["search"] = {"impl": "search_v2"}
    harness["middleware"].insert(0, {"id": "limit"})
    return witness


def uninstall(harness, witness):
    del harness["middleware"][0]
    for (surface, key), old in zip([("config", "timeout"), ("tools", "search")], witness, strict=True):
        if old is MISSING:
            del harness[surface][key]
        else:
            harness[surface][key] = old


def blind_uninstall(harness, witness):
    del harness["middleware"][0], harness["config"]["timeout"], harness["tools"]["search"]


def time_guard(label, harness):
    copying = best(lambda: copy.deepcopy(harness))
    kept, dropped = best(lambda: edit(harness)), best(lambda: edit(harness, keep=False))
    changes = [edit(harness) for _ in range(4)]
    undo = best(lambda: changes.pop(0).undo(), runs=3)
    print(
        f"{label:22} deepcopy {copying:7.1f} ms   kept {kept / copying:.2f}×   rolled back {dropped / copying:.2f}×"
        f"   undo under later edits {undo / copying:.2f}×"
    )


def time_probe(size):
    harness = harness_of(SHAPES["tool specs"](size))
    for revert, admitted in (uninstall, True), (blind_uninstall, False):
        verdict = probe(harness, install, revert)
        assert verdict.admitted is admitted
        took = best(lambda revert=revert: probe(harness, install, revert), runs=9 if size < 1000 else 1)
        print(f"probe, {size:6,} tools   {verdict.label:8} on {verdict.dev.total} states   {took:8.1f} ms")


def time_recording(guards):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.jsonl")
        took = best(lambda: [edit(harness_of({}), record=path) for _ in range(guards)], runs=1)
    print(f"{guards:5,} guards in one recording   {took / guards:.2f} ms each")


if __name__ == "__main__":
    for shape, make in SHAPES.items():
        time_guard(f"10,000 {shape}", harness_of(make(10_000)))
    time_guard("100,000 tiny dicts", harness_of(SHAPES["tiny dicts"](100_000)))
    for size in (5, 100, 10_000):
        time_probe(size)
    for guards in (300, 3000):
        time_recording(guards)
