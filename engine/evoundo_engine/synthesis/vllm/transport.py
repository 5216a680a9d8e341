"""HTTP to the model server: patient with one that is busy, quick to cancel, and never redirected."""

import io
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, responses
from threading import Event as Signal
from typing import Any, Final, cast

from msgspec import DecodeError, json

from evoundo_engine.errors import SystemFault
from evoundo_engine.synthesis.synthesizer import Cancelled
from evoundo_engine.synthesis.vllm.endpoint import KEY_VARIABLE, Endpoint

RETRY_WAITS = (0.5, 1.5, 4.0)  # seconds
_LONGEST_WAIT: Final = 4.5  # whatever Retry-After asks, so that all the waits stay under 15 s
_CONNECT_SECONDS: Final = 3  # short, since nothing can cancel a connect
_LISTING_SECONDS: Final = 15  # a GET is never queued behind the model
_POLL_SECONDS: Final = 0.2  # how soon a request that hears nothing sees that it was cancelled
_MAX_RESPONSE_BYTES: Final = 2**27  # a stream of 128,000 tokens takes about a third of that


class ServerFault(SystemFault):
    def __init__(self, message: str, status: int = 0, *, passing: bool = False, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.passing = passing or status in (408, 429) or status >= 500  # so it is worth asking again
        self.retry_after = retry_after


def retrying[T](call: Callable[[], T], cancel: Signal) -> T:
    waits = iter(RETRY_WAITS)
    while not cancel.is_set():
        try:
            return call()
        except ServerFault as fault:
            if not fault.passing:
                raise
            if (wait := next(waits, None)) is None:
                raise ServerFault(f"{fault} It was tried {len(RETRY_WAITS) + 1} times.") from None
            cancel.wait(min(max(wait, fault.retry_after), _LONGEST_WAIT))
    raise Cancelled


class Transport:
    """Threads share one. Each request has a connection of its own, and closing it makes vLLM stop writing."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._tls = ssl.create_default_context() if endpoint.secure else None
        self._last_heard = 0.0  # by any request: one that waits in the queue of a working server has not timed out

    @contextmanager
    def request(
        self, path: str, body: bytes | None, cancel: Signal, on_silence: Callable[[], None] = lambda: None
    ) -> Iterator[Response]:
        """A successful response, to be read inside the block."""
        headers = {"Content-Type": "application/json", "Connection": "close"}
        if self._endpoint.authorization:
            headers["Authorization"] = self._endpoint.authorization
        timeout = self._timeout if body else min(self._timeout, _LISTING_SECONDS)
        with closing(self._connection()) as connection:
            with self._translated():
                connection.connect()
                connection.request("POST" if body else "GET", self._endpoint.path + path, body, headers)
                stream = _Stream(connection.sock, self._watch(timeout, cancel, on_silence))
                raw = HTTPResponse(cast(socket.socket, stream))
                raw.begin()
                if raw.status != 200:
                    raise self._refusal(raw)
            yield Response(raw, self._translated)

    def fault(self, problem: str, status: int = 0, **details: Any) -> ServerFault:
        return ServerFault(f"The model server at {self._endpoint.url} {problem}", status, **details)

    def quote(self, error: object) -> str:
        """The message in an error's body, which has several shapes, as the end of a sentence."""
        while isinstance(error, dict):
            error = error.get("error") or error.get("message") or error.get("detail") or ""
        text = " ".join(self._endpoint.redact(str(error)).split())[:400].rstrip(".")
        return f": {text}." if text else "."

    def _connection(self) -> HTTPConnection:
        host, port, timeout = self._endpoint.host, self._endpoint.port, min(self._timeout, _CONNECT_SECONDS)
        if self._tls:
            return HTTPSConnection(host, port or 443, timeout=timeout, context=self._tls)
        return HTTPConnection(host, port or 80, timeout=timeout)

    def _watch(self, timeout: float, cancel: Signal, on_silence: Callable[[], None]) -> Callable[[bool], None]:
        started = time.monotonic()

        def after_read(heard: bool) -> None:
            if heard:
                self._last_heard = time.monotonic()
            elif time.monotonic() - max(started, self._last_heard) > timeout:
                raise self.fault(f"timed out: it sent nothing for {timeout:g} s.", passing=True)
            else:
                on_silence()
            if cancel.is_set():
                raise Cancelled

        return after_read

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except ConnectionRefusedError:
            raise self.fault("refused the connection. Is it running? `evoundo-tui serve` starts one.") from None
        except TimeoutError:
            raise self.fault("timed out before it took the request.", passing=True) from None
        except ConnectionError, HTTPException, ssl.SSLEOFError:
            raise self.fault("dropped the connection.", passing=True) from None
        except OSError as error:
            raise self.fault(f"cannot be reached{self.quote(error.strerror or error)}") from None

    def _refusal(self, response: HTTPResponse) -> ServerFault:
        status, body = response.status, response.read(2**16).decode(errors="replace")
        try:
            detail = self.quote(json.decode(body))
        except DecodeError, RecursionError:
            detail = "." if body.lstrip().startswith("<") else self.quote(body)  # a proxy's page says nothing more
        if status in (401, 403):
            detail += f" Set {KEY_VARIABLE} to its key."
        elif 300 <= status < 400:
            detail = f", a redirect, which is never followed{self.quote(response.getheader('Location', ''))}"
        wait = response.getheader("Retry-After", "")[:9]
        problem = f"answered {status} {responses.get(status, '')}".rstrip() + detail
        return self.fault(problem, status, retry_after=int(wait) if wait.isdecimal() else 0)


class Response:
    def __init__(self, raw: HTTPResponse, translated: Callable[[], Any]) -> None:
        self._raw = raw
        self._translated = translated

    def documents(self) -> Iterator[bytes]:
        """The JSON text of each server-sent event as it arrives, or of a plain response."""
        with self._translated():
            if "event-stream" not in self._raw.getheader("Content-Type", ""):
                yield self._raw.read()
                return
            unfinished = b""
            while data := self._raw.read1():  # quicker than reading a chunked response by lines
                *lines, unfinished = (unfinished + data).split(b"\n")
                for line in lines:
                    if line.startswith(b"data:"):
                        if line[5:].strip() == b"[DONE]":
                            return
                        yield line[5:]


class _Stream(io.RawIOBase):
    """A socket's bytes, for `HTTPResponse`. It waits in short spells, since a file cannot be read past a timeout."""

    def __init__(self, sock: socket.socket, after_read: Callable[[bool], None]) -> None:
        sock.settimeout(_POLL_SECONDS)
        self._socket = sock
        self._after_read = after_read
        self._total = 0

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            try:
                count = self._socket.recv_into(buffer)
            except TimeoutError:
                self._after_read(False)
                continue
            self._after_read(True)
            self._total += count
            if self._total > _MAX_RESPONSE_BYTES:
                raise OSError(f"its response is larger than the limit of {_MAX_RESPONSE_BYTES >> 20} MiB")
            return count
