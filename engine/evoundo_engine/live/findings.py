"""What a probe found, and how that reads."""

from typing import Any, Final

from evoundo_engine.harness.masking import Masker
from evoundo_engine.harness.preview import preview
from evoundo_engine.live.trials import Trial
from evoundo_engine.verifier.verdict import Verdict

_SHOWN_RESIDUALS: Final = 5


class ProbeVerdict(Verdict, frozen=True):
    """Its `counterexample` is a live harness, to try the functions on. Its residuals hold descriptions."""

    skipped: int = 0  # states that were no test, as when `apply` refuses one
    unseen: dict[str, Any] = {}  # noqa: RUF012 (by address, the objects that the copies share with the harness)
    error: Exception | None = None  # what `apply` or `revert` raised on the counterexample
    report: str = ""  # all this in words, with secrets masked

    def __repr__(self) -> str:
        """pytest prints this when an assertion fails, so it must hold no secret."""
        return f"<{self.label}: {self.message}>"

    def __str__(self) -> str:
        return self.report


def report(verdict: Verdict, skipped: int, own: Trial, failure: Trial | None) -> str:
    """`verdict` holds the counterexample as a description."""
    scores = f"{verdict.dev} states came back" + f", {skipped:,} skipped" * (skipped > 0)
    lines = [f"{verdict.name}: {verdict.label} ({scores})"]
    if failure is None:
        return "\n".join([*lines, f"  {verdict.message}"])
    masker = Masker(*own.described[:2], *failure.described)
    lines.append(f"  counterexample: {preview(masker.mask(verdict.counterexample), 400)}")
    for residual in masker.mask(verdict.residuals[:_SHOWN_RESIDUALS]):
        if residual.before is not residual.recovered or residual.path:
            values = f"was {preview(residual.before, 100)}, comes back as {preview(residual.recovered, 100)}"
            lines.append(f"  {residual.defect.label} at {residual.address or 'the top level'}: {values}")
        lines.append(f"    {residual.sentence}")
    if len(verdict.residuals) > _SHOWN_RESIDUALS:
        lines.append(f"  and {len(verdict.residuals) - _SHOWN_RESIDUALS:,} more")
    if failure.error:
        from traceback import extract_tb, format_exception_only

        frame = extract_tb(failure.error.__traceback__)[-1]
        said = preview(masker.mask(format_exception_only(failure.error)[0].strip()), 300)
        lines.append(f"  raised at {frame.filename}:{frame.lineno}: {said}")
    return "\n".join(lines)
