"""Measures how near the model client comes to the ideal rate, against a loopback server that takes a second a reply.

    uv run benchmarks/client.py [--in-flight 256] [--rounds 20]

The ideal is one reply a second for each request in flight. "client" is the synthesizer alone, from prompt to reply.
"repair" is the whole command: starting, reading, judging twice, recording every step and printing too.
"""

import argparse
import asyncio
import json
import multiprocessing
import resource
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec import to_builtins

from evoundo_engine import Request, VllmSynthesizer, load_case
from evoundo_engine.synthesis.solver import solve
from evoundo_tui.bundled import bundled

LATENCY = 1.0
CASE = load_case(bundled("sessions") / "swap-search.json")
REPLY = json.dumps(to_builtins(solve(CASE)))


def serve(listener: socket.socket) -> None:
    """It runs in a process of its own, so that it takes none of the client's time."""
    pieces = [{"delta": {"content": REPLY[start : start + 4]}} for start in range(0, len(REPLY), 4)]
    chunks = [{"choices": [choice]} for choice in [*pieces, {"delta": {}, "finish_reason": "stop"}]]
    events = [f"data: {text}\n\n".encode() for text in [*map(json.dumps, chunks), "[DONE]"]]
    stream = b"".join(b"%x\r\n%s\r\n" % (len(event), event) for event in [*events, b""])

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        if head.startswith(b"get"):
            writer.write(b'HTTP/1.1 200 OK\r\n\r\n{"data": [{"id": "loopback", "max_model_len": 32768}]}')
        else:
            await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            await asyncio.sleep(LATENCY)
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n")
            writer.write(stream)
        writer.close()

    async def forever() -> None:
        await (await asyncio.start_server(answer, sock=listener, backlog=4096)).serve_forever()

    asyncio.run(forever())


def client_alone(url: str, in_flight: int, count: int) -> None:
    model = VllmSynthesizer(url)
    requests = [Request(CASE, "L1", "Rejected.", 1, number, lambda _: None) for number in range(count)]
    with ThreadPoolExecutor(in_flight) as threads:
        assert all(reply == REPLY for reply in threads.map(model, requests))


def whole_command(url: str, in_flight: int, count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "evoundo_tui", "repair", "-", "--json", "--server", url]
        command += ["--in-flight", str(in_flight), "--record", str(Path(folder, "run.jsonl"))]
        cases = (json.dumps(CASE.to_data()) + "\n") * count
        done = subprocess.run(command, input=cases, capture_output=True, text=True, check=True)
    assert done.stdout.count('"attempts": 1') == count


def cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--in-flight", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()

    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
    url, count = f"http://127.0.0.1:{listener.getsockname()[1]}", options.in_flight * options.rounds
    for name, run in (("client", client_alone), ("repair", whole_command)):
        started, cpu = time.perf_counter(), cpu_seconds()
        run(url, options.in_flight, count)
        seconds, cpu = time.perf_counter() - started, cpu_seconds() - cpu
        share = options.rounds * LATENCY / seconds
        print(
            f"{name}: {count / seconds:.0f} a second, {share:.1%} of the ideal, {cpu / count * 1e3:.2f} ms of CPU each"
        )


if __name__ == "__main__":
    main()
