"""All that passed between the loop and an attempt's author, as it arrives."""

from collections.abc import Iterator

from evoundo_engine.harness.preview import preview
from evoundo_engine.recording.run import Attempt
from evoundo_tui.panes.attempts import program_changes
from evoundo_tui.panes.pane import Pane, Scene, Subject
from evoundo_tui.widgets.lines import Line, wrap
from evoundo_tui.widgets.prose import Flowing


class TranscriptPane(Pane[Line], Flowing):
    TITLE = "Transcript"
    HELP = (
        "The feedback that the attempt was given and, from a model, the sampling settings, the exact prompt, its "
        "reasoning and its reply. While the last line is selected, the pane keeps up with a reply that is arriving."
    )

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.empty = "Nobody was asked: these programs came with the case."
        self._attempt: Attempt | None = None
        self._events_read = 0
        self._wrapped: dict[tuple[str, int, bool], list[Line]] = {}
        self._tailing = False

    def sync(self) -> None:
        attempt = self.cursor.attempt
        if attempt is not self._attempt:
            self._wrapped.clear()
            self.index, self._tailing = 0, attempt.closed is None or attempt.case is None
        elif attempt.events_read == self._events_read:
            return
        self._attempt, self._events_read = attempt, attempt.events_read
        self.note = [(_usage(attempt), "dim")] if attempt.replied else ()
        self.reflow()

    def highlight(self) -> None:
        self._tailing = self.index == len(self.items) - 1

    def flow(self, width: int) -> Iterator[Line]:
        if not (attempt := self._attempt):
            return
        lines = list(self._sections(attempt, width))[:-1]
        self.index = len(lines) if self._tailing else self.index
        yield from lines

    def _sections(self, attempt: Attempt, width: int) -> Iterator[Line]:
        if changes := list(program_changes(self.cursor, self.cursor.position.attempt, self.app.veil)):
            yield [("Changes to the programs", "accent bold")]
            yield from (piece for part, line in changes for piece in wrap([(f"{part:<9}", "dim"), *line], width))
            yield ()
        yield from self._section("Feedback", attempt.opened.feedback, width)
        if prompted := attempt.prompted:
            sampling = ", ".join(f"{name} {preview(value)}" for name, value in prompted.sampling.items())
            yield from self._section("Model", "\n".join(filter(None, [prompted.model, sampling])), width)
            for message in prompted.messages:
                yield from self._section(f"Prompt: {message.get('role', '')}", message.get("content", ""), width)
        arriving = attempt.closed is None and attempt.replied is None
        yield from self._section("Reasoning", attempt.reasoning, width, arriving and not attempt.reply)
        yield from self._section("Reply", attempt.reply, width, arriving)
        if attempt.closed and attempt.closed.failure:
            yield from self._section(attempt.closed.failure.capitalize(), attempt.closed.message, width)

    def _section(self, title: str, text: str, width: int, growing: bool = False) -> Iterator[Line]:
        if not text:
            return
        yield [(title, "accent bold")]
        # The last word may be the start of a secret, which is not known for one until it is whole.
        text = text[: max(text.rfind(" "), text.rfind("\n"), text.rfind(","), 0)] + " ▌" if growing else text
        veil = self.app.veil
        if (key := (text, width, veil.revealed)) not in self._wrapped:
            lines: list[Line] = list(wrap([veil.mask(text)], width))
            if growing:
                yield from [*lines, ()]
                return
            self._wrapped[key] = lines
        yield from [*self._wrapped[key], ()]

    def subject(self) -> Subject | None:
        attempt, veil = self.cursor.attempt, self.app.veil
        text = attempt.reply or attempt.opened.feedback
        return Subject((), lambda: {"reply" if attempt.reply else "feedback": veil.mask(text)}) if text else None


def _usage(attempt: Attempt) -> str:
    assert attempt.replied
    replied = attempt.replied
    tokens = f"{replied.prompt_tokens:,} tokens in, {replied.completion_tokens:,} out"
    return " · ".join(filter(None, [tokens, f"{replied.seconds:.1f} s", replied.finish_reason]))
