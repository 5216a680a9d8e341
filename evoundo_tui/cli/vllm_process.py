"""vLLM as a child process, which never outlives the command that started it."""

import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Final, NoReturn, Self

from evoundo_engine.errors import SystemFault
from evoundo_engine.harness.masking import MASK
from evoundo_engine.recording.storage import private_folder

HOST: Final = "127.0.0.1"

_STOP_SECONDS: Final = 30  # to free a GPU, before it is killed
_LOG_PREFIX: Final = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|\(\S+ pid=\d+\)|INFO [\d-]+ [\d:]+ \[\S+\]")
# Unless the user says otherwise, vLLM's workers also talk over the loopback interface, and it reports to nobody.
_ENVIRONMENT: Final = {"VLLM_HOST_IP": HOST, "VLLM_NO_USAGE_STATS": "1", "PYTHONUNBUFFERED": "1"}


class VllmProcess:
    def __init__(self, command: list[str], port: int) -> None:
        self.url = f"http://{HOST}:{port}"
        self.log = private_folder("logs") / f"vllm-{port}.log"
        self._command = command
        self._port = port
        self._key = os.environ.get("EVOUNDO_API_KEY", "").strip()

    def __enter__(self) -> Self:
        try:
            socket.create_server((HOST, self._port)).close()
        except OSError as error:
            raise SystemFault(
                f"Port {self._port}: {os.strerror(error.errno or 0)}. Choose another with --port."
            ) from None
        for ending in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, signal.default_int_handler)
        # The key goes by the environment, since any user can read a command line.
        environment = _ENVIRONMENT | dict(os.environ) | ({"VLLM_API_KEY": self._key} if self._key else {})
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, start_new_session=True
            )
        return self

    def __exit__(self, *_: object) -> None:
        """A second Ctrl-C does not wait."""
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            self._process.terminate()
            self._process.wait(_STOP_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)  # its workers, which would keep the GPU's memory
        self._process.wait()

    def starting(self, advice: str) -> Iterator[str]:
        """The last line of its log, again and again until it answers."""
        while not self._is_healthy():
            if self._process.poll() is not None:
                self._fail("before it was ready", advice)
            yield from self._last_lines(1) or ["Loading vLLM"]
            time.sleep(0.2)

    def wait(self) -> NoReturn:
        self._process.wait()
        self._fail("as it served", "")

    def _is_healthy(self) -> bool:
        with suppress(OSError, HTTPException), closing(HTTPConnection(HOST, self._port, timeout=2)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        return False

    def _fail(self, when: str, advice: str) -> NoReturn:
        headline = f"vLLM ended with status {self._process.returncode} {when}. The end of {self.log}:"
        raise SystemFault("\n".join([headline, *(f"  {line}" for line in self._last_lines(12)), advice]).strip())

    def _last_lines(self, count: int) -> list[str]:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - 2**14))
            text = _LOG_PREFIX.sub("", log.read().decode(errors="replace"))
        text = text.replace(self._key, MASK) if self._key else text
        return [line.strip() for line in text.splitlines() if line.strip()][-count:]
