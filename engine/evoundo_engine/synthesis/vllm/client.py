"""Asks a model for programs, through the chat API that vLLM serves."""

import math
import re
from os import PathLike
from threading import Event as Signal
from threading import Lock
from typing import Any, Final

from msgspec import DecodeError, Struct, json

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.preview import preview
from evoundo_engine.recording.events import Prompted
from evoundo_engine.synthesis.replies import refuse_cut_off
from evoundo_engine.synthesis.sampling import DEFAULT_EFFORT, DEFAULT_TEMPERATURE, DEFAULT_TIMEOUT, Effort
from evoundo_engine.synthesis.synthesizer import NoCandidate, Request
from evoundo_engine.synthesis.vllm.completion import Chunk, Completion
from evoundo_engine.synthesis.vllm.endpoint import Endpoint
from evoundo_engine.synthesis.vllm.prompts import Prompts
from evoundo_engine.synthesis.vllm.schema import reply_schema
from evoundo_engine.synthesis.vllm.transport import ServerFault, Transport, retrying

_MAX_TOKENS: Final = 8_192  # room to reason. By default a reply also takes no more than a quarter of the context
# About a token each: part of a word, a pair of marks, a digit, or two bytes of other text.
_TOKEN: Final = re.compile(rb" ?[A-Za-z]{1,6}| ?[!-/:-@\[-`{-~]{1,2}|[\x80-\xff]{1,2}|.", re.DOTALL)
_MARGIN: Final = 1.1  # tokenizers differ
_TOO_LONG: Final = re.compile(r"context length|max_model_len|maximum model length")


class _Model(Struct):
    id: str
    max_model_len: int | None = None


class _Models(Struct):
    data: list[_Model]


class VllmSynthesizer:
    """Threads may share one. It first contacts the server when it is first needed."""

    __name__ = "model"  # the author of its attempts

    def __init__(
        self,
        url: str,
        model: str | None = None,
        *,
        temperature: float = DEFAULT_TEMPERATURE,
        reasoning_effort: Effort = DEFAULT_EFFORT,
        max_tokens: int | None = None,
        constrained: bool = True,
        prompts: str | PathLike[str] | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        if not 0 <= temperature < math.inf or not timeout > 0:
            raise BadInput("The temperature is a number from 0 up, and the timeout one above 0.")
        self.prompts = Prompts(prompts)
        self._transport = Transport(Endpoint(url), timeout)
        self._name = model
        self._sampling = {"temperature": temperature, "reasoning_effort": reasoning_effort}
        if reasoning_effort == "unset":  # some models know other levels, and refuse these
            del self._sampling["reasoning_effort"]
        self._max_tokens = max_tokens
        self._constrained = constrained
        self._served: list[_Model] | None = None
        self._discovery = Lock()

    @property
    def model(self) -> str:
        return self._name or self._discover(Signal()).id

    def describe(self) -> dict[str, Any]:
        """All that decides its replies, but for the model."""
        limits = {"max_tokens": self._max_tokens, "constrained": self._constrained}
        return self._sampling | limits | {"prompts": self.prompts.digest}

    def __call__(self, request: Request) -> str:
        model = self._discover(request.cancel)
        messages = self.prompts.messages(request)
        limit = self._token_limit(messages, model.max_model_len)
        # With no seed, each attempt samples afresh. A seed would also kill a CPU engine that reads a prompt in chunks.
        sampling = self._sampling | {"max_completion_tokens": limit}
        body: dict[str, Any] = {"model": model.id, "messages": messages, **sampling}
        body |= {"stream": True, "stream_options": {"include_usage": True}}
        if self._constrained:
            schema = reply_schema(request.language, request.proposing)
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "undo", "schema": schema}}
        prompted = Prompted(request.case_number, model.id, messages, sampling | {"constrained": self._constrained})
        try:
            completion = retrying(lambda: self._complete(request, prompted, json.encode(body)), request.cancel)
        except ServerFault as fault:
            if fault.status == 400 and _TOO_LONG.search(str(fault)):
                raise NoCandidate("too long", str(fault), final=True) from None
            if fault.status == 404 and self._served and model not in self._served:
                raise ServerFault(f"{fault} It serves {preview([each.id for each in self._served], 200)}.") from None
            raise
        request.record([completion.replied()])
        refuse_cut_off(completion.finish_reason)
        return completion.reply

    def _complete(self, request: Request, prompted: Prompted, body: bytes) -> Completion:
        request.record([prompted])
        completion = Completion(request)
        try:
            with self._transport.request("/chat/completions", body, request.cancel, completion.flush) as response:
                for document in response.documents():
                    chunk = self._decode(document, Chunk)
                    if chunk.error:
                        code = chunk.error.get("code") if isinstance(chunk.error, dict) else None
                        problem = f"failed as it answered{self._transport.quote(chunk.error)}"
                        raise self._transport.fault(problem, code if isinstance(code, int) else 500)
                    completion.add(chunk)
        finally:
            completion.flush()
        if completion.finish_reason in ("", "abort", "error"):
            raise self._transport.fault("stopped before the end of its reply.", passing=True)
        return completion

    def _discover(self, cancel: Signal) -> _Model:
        def list_models() -> list[_Model]:
            with self._transport.request("/models", None, cancel) as response:
                return self._decode(b"".join(response.documents()), _Models).data

        with self._discovery:
            if self._served is None:
                try:
                    self._served = retrying(list_models, cancel)
                except ServerFault as fault:
                    if fault.status != 404 or not self._name:  # a gateway may serve a model without listing it
                        raise
                    self._served = []
        if self._name:
            return next((each for each in self._served if each.id == self._name), _Model(self._name))
        if not self._served:
            raise self._transport.fault("lists no model.")
        return self._served[0]

    def _decode[T](self, document: bytes, kind: type[T]) -> T:
        try:
            return json.decode(document, type=kind)
        except DecodeError, UnicodeDecodeError, RecursionError:
            raise self._transport.fault("sent something other than the OpenAI API's JSON.", passing=True) from None

    def _token_limit(self, messages: list[dict[str, str]], context: int | None) -> int:
        """The most that the reply may take. It refuses a prompt that leaves too little of the context."""
        if not context:
            return self._max_tokens or _MAX_TOKENS
        usual = min(_MAX_TOKENS, context // 4)
        limit = self._max_tokens or usual
        text = "".join(message["content"] for message in messages).encode()
        if len(text) + limit <= context:  # no token is shorter than a byte
            return limit
        tokens = math.ceil(_TOKEN.subn(b"", text)[1] * _MARGIN)
        if tokens + min(limit, usual) > context:
            needs = f"The prompt takes about {tokens:,} tokens and the reply up to {min(limit, usual):,}"
            raise NoCandidate("too long", f"{needs}, but the model's context holds {context:,}.", final=True)
        return min(limit, context - tokens)
