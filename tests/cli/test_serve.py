"""`serve`, with a script in the place of the `vllm` command."""

import json
import os
import select
import signal
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from evoundo_tui.cli import cli, serve

# Its worker ignores the request to stop, and holds a pipe open for as long as it lives.
FAKE_VLLM = """
import json, os, subprocess, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

if "broken" in sys.argv:
    sys.exit("(APIServer pid=1) CUDA out of memory, with key " + os.environ["VLLM_API_KEY"])
with open(os.environ["PIPE"], "w") as pipe:
    print(json.dumps([sys.argv[1:], os.environ["VLLM_API_KEY"]]), file=pipe, flush=True)
    subprocess.Popen(["sleep", "60"], stdout=pipe)

class Health(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()

HTTPServer(("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1])), Health).serve_forever()
"""


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


@pytest.fixture
def vllm(tmp_path, monkeypatch):
    script = tmp_path / "vllm"
    script.write_text(f"#!{sys.executable}\n{FAKE_VLLM}")
    script.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("EVOUNDO_API_KEY", "open-sesame")


def run(*arguments):
    return CliRunner().invoke(cli, ["serve", *arguments], catch_exceptions=False)


def start(*arguments):
    command = [sys.executable, "-m", "evoundo_tui", "serve", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_the_default_is_the_papers_model_on_an_h200():
    assert run("--print").stdout == (
        "vllm serve openai/gpt-oss-120b --host 127.0.0.1 --port 8000 --tensor-parallel-size 1 "
        "--max-num-batched-tokens 8192 --max-cudagraph-capture-size 2048\n"
    )


def test_flags_are_passed_on():
    result = run(
        "--print", "--model", "a b", "--tensor-parallel-size", "2", "--data-parallel-size", "4", "--dtype=half"
    )
    assert result.stdout == (
        "vllm serve 'a b' --host 127.0.0.1 --port 8000 --tensor-parallel-size 2 --data-parallel-size 4 --dtype=half\n"
    )


@pytest.mark.parametrize(("argument", "words"), [("--host=0.0.0.0", "127.0.0.1 alone"), ("a/b", "--model a/b")])
def test_it_refuses_another_host_or_a_stray_model(argument, words):
    result = run("--print", argument)
    assert result.exit_code == 2
    assert words in result.stderr


def test_it_says_what_to_do_with_no_vllm(monkeypatch):
    monkeypatch.setattr(serve.shutil, "which", lambda *_, **__: None)
    result = run()
    assert result.exit_code == 3
    assert ".[vllm]" in result.stderr


def test_it_says_what_to_do_with_no_gpu(vllm, monkeypatch):
    monkeypatch.setattr(serve, "_GPU_DEVICES", ())
    result = run()
    assert result.exit_code == 3
    assert "no GPU" in result.stderr


def test_a_port_in_use_is_not_taken_for_a_ready_server(vllm):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = run("--model", "small", "--port", str(listener.getsockname()[1]))
    assert result.exit_code == 3
    assert "Choose another with --port" in result.stderr


def test_a_failed_start_shows_the_end_of_the_log(vllm, port):
    with start("--model", "broken", "--port", port) as process:
        assert "\n  CUDA out of memory, with key <masked>" in process.communicate(timeout=20)[1]
    assert process.returncode == 3


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_it_serves_until_it_is_stopped_and_leaves_nothing_running(ending, vllm, port, tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "pipe")
    monkeypatch.setenv("PIPE", str(tmp_path / "pipe"))
    with start("--model", "small", "--port", port) as process, (tmp_path / "pipe").open() as pipe:
        arguments, key = json.loads(pipe.readline())
        ready = process.stdout.readline()
        process.send_signal(ending)
        assert process.wait(10) == 0
        assert select.select([pipe], [], [], 5)[0]
    assert f"--server http://127.0.0.1:{port}" in ready
    assert (key, key in arguments) == ("open-sesame", False)
