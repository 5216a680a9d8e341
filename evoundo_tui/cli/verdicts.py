"""Verdicts and programs as lines of text, and as JSON."""

from typing import Any

from msgspec import structs, to_builtins

from evoundo_engine.harness.diagnosis import Residual
from evoundo_engine.harness.preview import preview
from evoundo_engine.language.case import Case
from evoundo_engine.language.surfaces import State
from evoundo_engine.verifier.verdict import Verdict
from evoundo_tui.cli.output import Tone, say


def masked[T](value: T, case: Case) -> T:
    """`value` without its secrets, or any that it shares with the case."""
    from evoundo_engine.harness.masking import Masker

    return Masker(case.state, case.mutation, case.recovery).mask(value)


def verdict_data(verdict: Verdict, case: Case) -> dict[str, Any]:
    if not verdict.admitted:
        verdict = structs.replace(masked(verdict, case), name=verdict.name)
    data: dict[str, Any] = to_builtins(verdict)
    data["residuals"] = [
        {"defect": each.defect, "address": each.address, "phase": each.culprit.phase, "index": each.culprit.index}
        | {"sentence": each.sentence}
        for each in verdict.residuals
    ]
    return data


def say_headline(verdict: Verdict, note: str = "") -> None:
    tone: Tone = "good" if verdict.admitted else "bad"
    scores = [f"{name} {score}" for name, score in (("dev", verdict.dev), ("hidden", verdict.hidden)) if score.total]
    details = ", ".join(filter(None, [note, *scores]))
    mark = "✓ " if verdict.admitted else "✗ "
    say((mark, tone), (verdict.name, "name"), "  ", (verdict.label, tone), (details and f"  ({details})", "dim"))


def say_explanation(verdict: Verdict, case: Case) -> None:
    """Why `case` was rejected."""
    verdict, case = masked((verdict, structs.replace(case, state={})), case)
    for residual in verdict.residuals[:5]:
        _say_residual(residual, case)
    if len(verdict.residuals) > 5:
        say((f"    and {len(verdict.residuals) - 5:,} more, which `evoundo-tui diff` lists", "dim"))
    if not verdict.residuals:
        say(f"    {verdict.message}")
    if verdict.counterexample is not None:
        say(("    counterexample: ", "dim"), state_text(verdict.counterexample))


def state_text(state: State) -> str:
    return preview(state, 200) if state else "{} (an empty harness)"


def _say_residual(residual: Residual, case: Case) -> None:
    culprit = residual.culprit
    values = f": was {preview(residual.before)}, comes back as {preview(residual.recovered)}"
    say("    ", (residual.defect.label, "bad"), " at ", (residual.address, "name"), values)
    say((f"      {culprit.phase} step {culprit.index + 1}: ", "dim"), str(case.program(culprit.phase)[culprit.index]))
    say(f"      {residual.sentence}")
