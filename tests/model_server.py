"""A stand-in for vLLM on the loopback interface, which answers from a script and remembers what it was asked.

    with ModelServer(["not JSON", status(503), {"witness": [...]}]) as server:
        repair(case, synthesizer=VllmSynthesizer(server.url))

An answer is a reply's text, its data, or a function of the connection such as `stream(...)`, `status(...)` and `hang`.
The last answer of a list repeats. In place of the list, a function may choose an answer from the request's body.
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from msgspec import to_builtins

from evoundo_engine.language.validation import case_from_data
from evoundo_engine.synthesis.solver import solve


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, answers, *, model="test-model", context=32_768, models=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers = answers
        self.models = models or status(200, {"data": [{"id": model, "max_model_len": context}]})
        self.requests = []  # the body of each chat request
        self.headers = []  # of every request
        self.closing = threading.Event()
        self._lock = threading.Lock()

    def answer_to(self, body):
        with self._lock:
            self.requests.append(body)
            number = len(self.requests)
        answer = self.answers(body) if callable(self.answers) else self.answers[min(number, len(self.answers)) - 1]
        return answer if callable(answer) else stream(answer)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._answer("/v1/models", lambda: self.server.models)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._answer("/v1/chat/completions", lambda: self.server.answer_to(body))

    def _answer(self, path, choose):
        self.server.headers.append(dict(self.headers))
        self.close_connection = True
        with suppress(ConnectionError):  # the client cancelled
            (choose() if self.path == path else status(404, {"detail": "Not Found"}))(self)

    def log_message(self, *_):
        pass


def events(parts):
    """Sends each part as a chunk of an event stream. At a `threading.Event` it waits."""

    def send(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", "text/event-stream; charset=utf-8")
        handler.send_header("Transfer-Encoding", "chunked")
        handler.end_headers()
        for part in parts:
            if isinstance(part, threading.Event):
                while not (part.wait(0.02) or handler.server.closing.is_set()):
                    pass
            else:
                data = (part if isinstance(part, str) else f"data: {json.dumps(part)}\n\n").encode()
                handler.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        handler.wfile.write(b"0\r\n\r\n")

    return send


def delta(finish_reason=None, **text):
    return {"choices": [{"index": 0, "delta": text, "finish_reason": finish_reason}]}


def stream(reply, *, reasoning="", finish_reason="stop", gate=None):
    """A reply as vLLM streams it. With a `gate`, the second half waits until that event is set."""
    text = reply if isinstance(reply, str) else json.dumps(to_builtins(reply))
    half = len(text) // 2
    usage = {"prompt_tokens": 100, "completion_tokens": len(text) // 4}
    first = [delta(role="assistant", content=""), delta(reasoning=reasoning), delta(content=text[:half])]
    rest = [delta(finish_reason, content=text[half:]), {"choices": [], "usage": usage}, "data: [DONE]\n\n"]
    return events(first + [gate] * bool(gate) + rest)


def status(code, body=None, **headers):
    if body is None:
        body = {"error": {"message": f"Scripted {code}", "code": code}}
    data = (body if isinstance(body, str) else json.dumps(body)).encode()

    def send(handler):
        handler.send_response(code)
        for name, value in {"Content_Type": "application/json", "Content_Length": len(data), **headers}.items():
            handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(data)

    return send


def hang(handler):
    """Sends nothing, not even headers."""
    handler.server.closing.wait()


def drop(handler):
    """Closes the connection unanswered."""


def solving(body):
    """Chooses the right answer to any repair, by solving the mutation that its prompt shows."""
    lines = body["messages"][-1]["content"].splitlines()
    mutation = next(line.removeprefix("Mutation: ") for line in lines if line.startswith("Mutation: "))
    return solve(case_from_data({"mutation": json.loads(mutation)}))
