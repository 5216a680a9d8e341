from collections.abc import Iterator

import click

from evoundo_engine.harness.address import format_address
from evoundo_engine.harness.diagnosis import Residual
from evoundo_engine.harness.diff import Difference, diff
from evoundo_engine.harness.merge_runs import edits
from evoundo_engine.harness.preview import preview
from evoundo_engine.harness.resemblance import near_miss
from evoundo_engine.language.files import load_case
from evoundo_engine.language.interpreter import trace
from evoundo_engine.verifier.checks import bad_witness
from evoundo_engine.verifier.judging import contract_of, judge
from evoundo_engine.verifier.trials import named_cells, residuals_of
from evoundo_engine.verifier.verdict import Settings
from evoundo_tui.cli import options
from evoundo_tui.cli.output import Span, Status, say
from evoundo_tui.cli.verdicts import masked, say_headline, state_text

_WIDEST_VALUE = 2000


@click.command("diff")
@click.argument("file", metavar="CASE", type=click.Path(readable=False))
@options.case_name
@options.judging
@click.option("--own", is_flag=True, help="Use the case's own state, even where there is a counterexample.")
def command(file: str, name: str | None, settings: Settings, own: bool) -> Status:
    """Print the pre-state (-) against the recovered state (+), on the counterexample where there is one."""
    case = load_case(file, name)
    verdict = judge(case, settings)
    status = Status.OK if verdict.admitted else Status.REJECTED
    say_headline(verdict)
    if verdict.reason not in (None, "residual"):
        say(masked(verdict.message, case))
    if bad_witness(case):
        say("The recovery cannot run, so there is no recovered state to show.")
        return status

    state = case.state if own or verdict.counterexample is None else verdict.counterexample
    place = "the case's own state" if state is case.state else f"the counterexample {state_text(masked(state, case))}"
    start = named_cells(case, state)
    residuals = residuals_of(case, trace(case, start), "strict", contract_of(case))
    say(f"On {place}", ":" if residuals else ", everything comes back.")
    for residual in masked(residuals, case):
        say()
        for line in _residual_lines(residual):
            say(*line)
    return status


def _residual_lines(residual: Residual) -> Iterator[list[Span]]:
    culprit = f"{residual.culprit.phase} step {residual.culprit.index + 1}"
    yield [(residual.address, "name"), "  ", (residual.defect.label, "warning"), (f", from {culprit}", "dim")]
    differences = diff(residual.before, residual.recovered, residual.path)
    if not differences:
        yield ["  The two values are different secrets."]
    for difference in differences:
        if difference.path != residual.path:
            yield [(f"  {format_address(difference.path)}", "dim")]
        yield from _difference_lines(difference)
    yield [f"  {residual.sentence}"]


def _difference_lines(difference: Difference) -> Iterator[list[Span]]:
    old, new = difference.old, difference.new
    if difference.kind == "moved":
        yield [(f"  ↕ from position {difference.old_index} to {difference.new_index}", "warning")]
    elif isinstance(old, str) and isinstance(new, str) and "\n" in old + new:
        old_lines, new_lines = old.split("\n"), new.split("\n")
        for start, stop, span in edits(old_lines, new_lines):
            yield [(f"  at line {start + 1}", "dim")]
            for line in old_lines[start:stop]:
                yield [(f"  -{line}", "bad")]
            for line in new_lines[span]:
                yield [(f"  +{line}", "good")]
    else:
        yield [(f"  - {preview(old, _WIDEST_VALUE)}", "bad")]
        yield [(f"  + {preview(new, _WIDEST_VALUE)}", "good")]
        if aspect := near_miss(old, new):
            yield [(f"    They differ {aspect}.", "dim")]
