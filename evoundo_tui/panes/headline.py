"""What went wrong here, or right, in a plain sentence."""

from collections.abc import Callable

from evoundo_engine.recording.cursor import Cursor
from evoundo_tui.marks import attempt_outcome
from evoundo_tui.veil import Veil
from evoundo_tui.widgets.lines import Line, Span


def headline(cursor: Cursor, veil: Veil, key_for: Callable[[str], str], running: bool) -> Line:
    attempt, tape = cursor.attempt, cursor.tape
    if tape and (residuals := tape.trial.ran.residuals):
        here = (each for each in residuals if tape.moment_of(each.culprit) == cursor.position.moment)
        residual = next(here, residuals[0])
        defect = (f"✗ {residual.defect.label.capitalize()}", "bad bold")
        place: Line = [" at ", (veil.address(residual.path), "name")] if residual.path else ()
        return [defect, *place, f". {veil.mask(residual.sentence)}", *_next_move(cursor, key_for)]
    if not attempt.closed:
        return _unfinished(cursor, key_for, running)
    verdict = attempt.verdict
    if tape and verdict and not all(trial.passed for trial in attempt.trials):
        return [
            ("✓ This state comes back,", "good bold"),
            " but not all do.",
            _press(key_for("first_fault"), "one that fails"),
        ]
    label, tone = attempt_outcome(cursor.entry, cursor.position.attempt)
    message = veil.mask(verdict.message if verdict else attempt.closed.message)
    return [
        (f"{label[:2]}{label[2:3].upper()}{label[3:]}.", f"{tone} bold"),
        f" {message}",
        *_next_move(cursor, key_for),
    ]


def _unfinished(cursor: Cursor, key_for: Callable[[str], str], running: bool) -> Line:
    attempt = cursor.attempt
    if not running:
        return [("… Unfinished.", "warning bold"), " The recording holds no verdict on this attempt."]
    if not attempt.prompted or attempt.replied:
        return [("… Working.", "warning bold")]
    doing = "writing its reply" if attempt.reply else "reasoning" if attempt.reasoning else "reading the prompt"
    return [("… The model is " + doing + ".", "warning bold")]


def _next_move(cursor: Cursor, key_for: Callable[[str], str]) -> Line:
    attempts, here = cursor.entry.attempts, cursor.position.attempt
    if attempts[here].admitted or here == len(attempts) - 1:
        return ()
    repaired = here == len(attempts) - 2 and attempts[-1].admitted
    return [_press(key_for("next_attempt"), "the repair" if repaired else "the next attempt")]


def _press(key: str, what: str) -> Span:
    return f" Press {key} for {what}.", "accent"
