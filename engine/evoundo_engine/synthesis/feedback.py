"""What a synthesizer is told about a rejected attempt. Nothing of the hidden states is, not even a count."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Final, Literal, get_args

from evoundo_engine.harness.address import format_address, parse_address
from evoundo_engine.harness.preview import preview
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import trace
from evoundo_engine.recording.events import AttemptClosed
from evoundo_engine.verifier.trials import named_cells
from evoundo_engine.verifier.verdict import Verdict

type FeedbackMode = Literal["regenerate", "generic", "raw", "typed", "exact", "prescriptive", "escalate"]

FEEDBACK_MODES: Final[tuple[FeedbackMode, ...]] = get_args(FeedbackMode.__value__)
DEFAULT_FEEDBACK: Final[FeedbackMode] = "prescriptive"
MAX_LINES: Final = 24  # of one list of faults or steps: the next attempt hears of the rest


def feedback_on(case: Case, verdict: Verdict | None, last: AttemptClosed, mode: FeedbackMode, attempt: int) -> str:
    """For attempt number `attempt`. `verdict` is the latest, on `case`; the `last` attempt may have had none."""
    if mode == "regenerate":
        return ""
    if mode == "escalate":
        mode = "typed" if attempt <= 1 else "exact"
    lines = list(_TELLERS[mode](case, verdict)) if verdict else []
    if last.failure and last.failure != "cancelled":
        lines.append(last.message if mode in ("raw", "exact", "prescriptive") else f"The reply was {last.failure}.")
    # A slot's name can hold a line break, which must not start a line of its own in a prompt.
    return "\n".join(" ".join(line.splitlines()) for line in lines)


def _generic(case: Case, verdict: Verdict) -> Iterator[str]:
    yield "The verifier rejected these programs."


def _raw(case: Case, verdict: Verdict) -> Iterator[str]:
    """What the verifier did, with no diagnosis."""
    yield f"Rejected: {verdict.label}."
    if verdict.dev.total:
        yield f"Development states passed: {verdict.dev}."
    if verdict.counterexample is not None:
        yield "A round trip that failed:"
        yield from _bounded(_steps(case, verdict))


def _steps(case: Case, verdict: Verdict) -> Iterator[str]:
    from evoundo_engine.harness.masking import Masker

    masker = Masker(case)
    for step in masker.mask(trace(case, named_cells(case, verdict.counterexample))):
        effects = [f"{format_address(e.path)} from {preview(e.old, 120)} to {preview(e.new, 120)}" for e in step.edits]
        if slot := step.captured:
            effects.append(f"{format_address(slot.path)} is {preview(slot.value, 120)}")
        yield f"{step.phase} step {step.index + 1}, {case.program(step.phase)[step.index].op}: {'; '.join(effects)}"


def _typed(case: Case, verdict: Verdict) -> Iterator[str]:
    """The paper's D0: the class of each defect, and its surface."""
    yield f"Rejected: {verdict.label}."
    faults = [residual.coarse for residual in verdict.residuals]
    faults = faults or [f"{verdict.label} in {parse_address(address)[0]}" for address in verdict.addresses]
    yield from _bounded(dict.fromkeys(faults))


def _exact(case: Case, verdict: Verdict) -> Iterator[str]:
    """The paper's D1: addresses too, and the order of the writes."""
    yield f"Rejected: {verdict.label}."
    faults = [residual.exact for residual in verdict.residuals]
    yield from _bounded(faults or [f"{verdict.label} at {address}" for address in verdict.addresses])
    if verdict.reason in ("wrong_order", "residual"):
        for phase in ("mutation", "recovery"):
            writes = (format_address(cell) for operation in case.program(phase) for cell in operation.cells)
            yield f"The {phase} writes, in order: {', '.join(_bounded(writes)) or 'nothing'}."


def _prescriptive(case: Case, verdict: Verdict) -> Iterator[str]:
    """Each fault with what to do about it."""
    yield f"Rejected: {verdict.label}."
    yield from _bounded(f"{each.exact}. {each.sentence}" for each in verdict.residuals)
    if verdict.reason != "residual":  # whose message can count the hidden states that passed
        yield verdict.message


def _bounded(lines: Iterable[str]) -> list[str]:
    kept = list(islice(lines, MAX_LINES + 1))
    return kept if len(kept) <= MAX_LINES else [*kept[:MAX_LINES], "and more"]


_TELLERS: Final[dict[FeedbackMode, Callable[[Case, Verdict], Iterator[str]]]] = {
    "generic": _generic,
    "raw": _raw,
    "typed": _typed,
    "exact": _exact,
    "prescriptive": _prescriptive,
}
