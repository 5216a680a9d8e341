"""What a synthesizer is told about a rejected attempt."""

from evoundo_engine.verifier.verdict import Verdict


def feedback_on(verdict: Verdict) -> str:
    lines = [f"{residual.exact}. {residual.sentence}" for residual in verdict.residuals]
    return "\n".join([f"Rejected: {verdict.label}.", *(lines or [verdict.message])])
