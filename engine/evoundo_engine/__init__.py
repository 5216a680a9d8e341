"""Check, explain and repair the undo of an agent's changes to its own harness."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evoundo_engine.errors import BadInput as BadInput
    from evoundo_engine.errors import Conflict as Conflict
    from evoundo_engine.errors import SystemFault as SystemFault
    from evoundo_engine.language.case import Case as Case
    from evoundo_engine.language.case import Programs as Programs
    from evoundo_engine.language.files import load_case as load_case
    from evoundo_engine.language.saving import save_case as save_case
    from evoundo_engine.language.validation import case_from_data as case_from_data
    from evoundo_engine.ledger.ledger import Ledger as Ledger
    from evoundo_engine.live.guarding import guard as guard
    from evoundo_engine.live.probing import assert_reversible as assert_reversible
    from evoundo_engine.live.probing import probe as probe
    from evoundo_engine.synthesis.loop import repair as repair
    from evoundo_engine.synthesis.outcome import Outcome as Outcome
    from evoundo_engine.synthesis.synthesizer import Cancelled as Cancelled
    from evoundo_engine.synthesis.synthesizer import NoCandidate as NoCandidate
    from evoundo_engine.synthesis.synthesizer import Request as Request
    from evoundo_engine.synthesis.synthesizer import Synthesizer as Synthesizer
    from evoundo_engine.synthesis.vllm import VllmSynthesizer as VllmSynthesizer
    from evoundo_engine.verifier.judging import verify as verify
    from evoundo_engine.verifier.verdict import Verdict as Verdict

# Names load on first use, so that a command pays only for what it runs.
_MODULES = {
    "BadInput": "errors",
    "Cancelled": "synthesis.synthesizer",
    "Case": "language.case",
    "Conflict": "errors",
    "Ledger": "ledger.ledger",
    "NoCandidate": "synthesis.synthesizer",
    "Outcome": "synthesis.outcome",
    "Programs": "language.case",
    "Request": "synthesis.synthesizer",
    "Synthesizer": "synthesis.synthesizer",
    "SystemFault": "errors",
    "Verdict": "verifier.verdict",
    "VllmSynthesizer": "synthesis.vllm",
    "assert_reversible": "live.probing",
    "case_from_data": "language.validation",
    "guard": "live.guarding",
    "load_case": "language.files",
    "probe": "live.probing",
    "repair": "synthesis.loop",
    "save_case": "language.saving",
    "verify": "verifier.judging",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return value
