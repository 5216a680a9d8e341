"""Times `verify` against the peer, the paper's authors' package, and on large mutations.

    uv run benchmarks/verify.py SPEED_CASES_FOLDER --peer-python PYTHON --peer-script SCRIPT

PYTHON is that of a scratch environment with `evoundo==0.1.0`. SCRIPT takes a case, and prints the median CPU seconds
of the peer's 50-state verification of it. Without those two, only our side is timed.
"""

import argparse
import statistics
import subprocess
import time
from pathlib import Path

from evoundo_engine import Case, case_from_data, load_case, verify
from evoundo_engine.synthesis.solver import solve
from evoundo_engine.verifier.verdict import PROTOCOLS, Protocol

ROUNDS = 7


def median_seconds(case: Case, protocol: Protocol) -> float:
    """Each call has a seed of its own, so it generates and runs 50 new states."""
    samples: list[float] = []
    while len(samples) < 5 or sum(samples) < 0.5:
        started = time.process_time()
        verdict = verify(case, protocol, seed=len(samples))
        samples.append(time.process_time() - started)
        assert (verdict.admitted, verdict.dev.passed, verdict.hidden.passed) == (True, 10, 40)
    return statistics.median(samples)


def sound_case(mutation: list[dict[str, object]]) -> Case:
    case = case_from_data({"mutation": mutation})
    return case.with_programs(solve(case))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer-python")
    parser.add_argument("--peer-script")
    arguments = parser.parse_args()

    for name in ("small", "medium", "large"):
        file = arguments.folder / f"{name}.json"
        command = [arguments.peer_python, arguments.peer_script, file]
        # The sides take turns, and each keeps its best round, since a shared machine's speed drifts.
        rounds = [
            {protocol: median_seconds(load_case(file), protocol) for protocol in PROTOCOLS}
            | {"peer": float(subprocess.check_output(command)) if arguments.peer_python else 0}
            for _ in range(ROUNDS)
        ]
        for protocol in PROTOCOLS:
            ours, peer = (min(each[side] for each in rounds) for side in (protocol, "peer"))
            ratio = f"   peer {peer * 1e3:7.1f} ms   {peer / ours:6,.0f}×" if peer else ""
            print(f"{name:<7}{protocol:<7}{ours * 1e3:6.3f} ms{ratio}")

    for count in (300, 3000):
        case = sound_case([{"op": "set_config", "key": f"k{n}", "value": n} for n in range(count)])
        print(f"prove {count:,} keys: {median_seconds(case, 'strict') * 1e3:.1f} ms")
    for count in (14, 140):
        case = sound_case([{"op": "insert_middleware", "key": f"m{n}", "index": n // 2} for n in range(count)])
        print(f"prove {count} middleware entries: {median_seconds(case, 'strict') * 1e3:.1f} ms")


if __name__ == "__main__":
    main()
