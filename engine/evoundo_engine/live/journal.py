"""A guarded edit in a recording: one case for the edit, and one for each try at undoing it."""

from os import PathLike
from pathlib import Path

from evoundo_engine.errors import Conflict
from evoundo_engine.live.describing import Describer
from evoundo_engine.live.narration import closing, steps_between, trial
from evoundo_engine.live.recorder import RecordedCase
from evoundo_engine.live.snapshot import Snapshot
from evoundo_engine.verifier.verdict import Verdict


class Journal:
    def __init__(self, path: str | PathLike[str], name: str, before: Snapshot) -> None:
        self._path = Path(path).expanduser().absolute()  # the undo may come after a change of folder
        self._name = name
        self._before = before
        self._describer = Describer()
        self._start = self._describer.state(before)
        self._case = RecordedCase(path, name, "guard", self._start)

    def settled(self, after: Snapshot, kept: bool, error: BaseException | None) -> None:
        applied = self._describer.state(after)
        steps = steps_between(self._start, applied, "mutation", "edit")
        verdict: Verdict | None = None
        if kept:
            message = "The edit was kept, and can be undone."
            verdict = Verdict(self._name, True, "sampled", message=message)
        else:
            recovered = self._describer.state(self._before.later())
            steps += steps_between(applied, recovered, "recovery", "roll back")
            cause = "The check failed" if error is None else f"{type(error).__name__} was raised"
            message = f"{cause}, so the edit was rolled back."
            if error is None:
                verdict = Verdict(self._name, False, "refuted", "no_gain", message=message)
        self._case.write([*trial(steps), *closing("kept" if kept else "rolled back", message, verdict)])
        del self._case, self._start  # a change may be held for long

    def undid(self, now: Snapshot, conflict: Conflict | None) -> None:
        name, start = f"undo {self._name}", self._describer.state(now)
        steps = steps_between(start, self._describer.state(now.later()), "recovery", "undo")
        message = str(conflict or "The edit was undone, and other edits were kept.")
        verdict = None if conflict else Verdict(name, True, "sampled", message=message)
        events = [*trial(steps), *closing("conflict" if conflict else "undone", message, verdict)]
        RecordedCase(self._path, name, "undo", start).write(events)
