"""Measures how many rejected cases a model repairs, in each feedback mode.

    uv run benchmarks/rescue.py --server URL --out FOLDER --feedback typed prescriptive

The cases are the study's injected defects, of a seed that the prompts were not tuned on. Each mode has a recording in
FOLDER, so the same command goes on after an interruption, and a larger --count adds to it.
"""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path

from evoundo_engine import Outcome, VllmSynthesizer, verify
from evoundo_engine.study.bank.selection import Bank
from evoundo_engine.study.bank.tasks import generate
from evoundo_engine.study.experiments.defects import injected
from evoundo_engine.synthesis.batch import RepairBatch
from evoundo_engine.synthesis.feedback import DEFAULT_FEEDBACK, FEEDBACK_MODES
from evoundo_engine.synthesis.strategy import DEFAULT_BUDGET, Strategy
from evoundo_engine.verifier.verdict import Settings, wilson_lower_bound


def report(mode: str, outcomes: list[Outcome], budget: int) -> None:
    total = len(outcomes)
    rescued = [outcome.attempts for outcome in outcomes if outcome.verdict.admitted]
    low, high = wilson_lower_bound(len(rescued), total), 1 - wilson_lower_bound(total - len(rescued), total)
    within = [sum(attempts <= limit for attempts in rescued) for limit in range(1, budget + 1)]
    calls = sum(outcome.calls for outcome in outcomes)
    tokens = sum(outcome.completion_tokens for outcome in outcomes)
    labels = Counter(attempt.label for outcome in outcomes for attempt in outcome.history[1:])
    print(f"{mode}: {len(rescued)} of {total} rescued (95% interval {low:.0%} to {high:.0%}), by attempt {within}")
    print(f"  {calls} calls, {tokens} tokens written: {', '.join(f'{n} {label}' for label, n in labels.most_common())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--server", required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--feedback", nargs="+", choices=FEEDBACK_MODES, default=[DEFAULT_FEEDBACK])
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--count", type=int, default=24)
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET)
    parser.add_argument("--in-flight", type=int, default=16)
    parser.add_argument("--prompts", type=Path)
    options = parser.parse_args()

    defects = injected(Bank(options.seed, generate(options.seed, 20), holdout=[]))
    cases = list(islice((case for _, case in defects if not verify(case).admitted), options.count))
    model = VllmSynthesizer(options.server, prompts=options.prompts)
    print(f"{model.model}, on {len(cases)} cases from {cases[0].name} to {cases[-1].name}")
    options.out.mkdir(parents=True, exist_ok=True)
    for mode in options.feedback:
        strategy, record = Strategy(model, options.budget, mode), options.out / f"{mode}.jsonl"
        with RepairBatch(cases, Settings(), strategy, record=record, title=mode, in_flight=options.in_flight) as batch:
            report(mode, list(batch), options.budget)


if __name__ == "__main__":
    main()
