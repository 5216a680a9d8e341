"""`replay --check`: each recorded case, run again."""

from evoundo_engine.errors import BadInput
from evoundo_engine.recording.checking import first_mismatch
from evoundo_engine.recording.reader import Recording
from evoundo_tui.cli.batch import Batch
from evoundo_tui.cli.output import Status, say
from evoundo_tui.cli.verdicts import masked


def check_recording(recording: Recording, only: int | None) -> Status:
    if recording.header.masked:
        raise BadInput(f"{recording.path}: it is an export with its secrets masked, so it cannot be run again.")
    checked = 0
    with Batch() as batch:
        while recording.scan(50_000):
            batch.update(f"Read {recording.whole_bytes >> 20:,} MB")
        numbers = list(recording.cases) if only is None else [only]
        for number in numbers:
            run = recording.run(number)
            name = masked(run.opened.given.name, run.latest)
            if run.opened.settings is None:
                say(("• ", "warning"), (name, "name"), "  has no programs to run again, only recorded steps")
                batch.count("with no programs", Status.OK)
                continue
            checked += any(attempt.verdict for attempt in run.attempts)
            try:
                mismatch = first_mismatch(run, run.opened.settings)
            except LookupError, TypeError, AttributeError:  # the engine trusts that a state is a valid harness
                raise BadInput(
                    f"{recording.path}: the recording is damaged: {name} has a state that cannot run."
                ) from None
            if mismatch:
                say(("✗ ", "bad"), (name, "name"), "  differs at ", masked(mismatch, run.latest))
                batch.count("differing", Status.REJECTED)
            elif run.summary is None:
                say(("• ", "warning"), (name, "name"), "  is unfinished; all that it has so far matches")
                batch.count("unfinished", Status.OK)
            else:
                if len(numbers) == 1:
                    say(("✓ ", "good"), (name, "name"), "  runs again just as it was recorded")
                batch.count("matching", Status.OK)
    batch.summarise(err=False)
    if recording.torn:
        say(("note: ", "warning"), "The recording ends in the middle of an event, which was left out.", err=True)
    if not checked:
        raise BadInput(f"{recording.path}: it holds no verdict on programs, so nothing was checked.")
    return batch.status
