"""Gathers one chat completion as it streams in, and passes its text on to the recording."""

import time
from typing import Any, Final, Literal

from msgspec import Struct

from evoundo_engine.recording.events import Replied, Streamed
from evoundo_engine.synthesis.synthesizer import Request

_FLUSH_SECONDS: Final = 0.1  # smooth enough to watch, and far fewer lines than one for each token


class _Text(Struct):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None  # its name on other servers


class _Choice(Struct):
    delta: _Text | None = None
    message: _Text | None = None  # from a server that does not stream
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Chunk(Struct):
    choices: list[_Choice] = []
    usage: _Usage | None = None
    error: Any = None


class Completion:
    def __init__(self, request: Request) -> None:
        self.finish_reason = ""
        self._request = request
        self._usage = _Usage()
        self._reply: list[str] = []
        self._unrecorded: dict[Literal["reasoning", "reply"], str] = {"reasoning": "", "reply": ""}
        self._started = self._flushed = time.monotonic()

    @property
    def reply(self) -> str:
        return "".join(self._reply)

    def add(self, chunk: Chunk) -> None:
        self._usage = chunk.usage or self._usage
        for choice in chunk.choices[:1]:
            text = choice.delta or choice.message or _Text()
            self._unrecorded["reasoning"] += text.reasoning or text.reasoning_content or ""
            self._unrecorded["reply"] += text.content or ""
            self._reply.append(text.content or "")
            self.finish_reason = choice.finish_reason or self.finish_reason or ("stop" if choice.message else "")
        if time.monotonic() - self._flushed >= _FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        number = self._request.case_number
        if events := [Streamed(number, channel, text) for channel, text in self._unrecorded.items() if text]:
            self._unrecorded = dict.fromkeys(self._unrecorded, "")
            self._flushed = time.monotonic()
            self._request.record(events)

    def replied(self) -> Replied:
        seconds = round(time.monotonic() - self._started, 3)
        tokens = self._usage.prompt_tokens, self._usage.completion_tokens
        return Replied(self._request.case_number, seconds, *tokens, self.finish_reason)
