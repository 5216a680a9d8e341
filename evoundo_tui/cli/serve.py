import os
import shlex
import shutil
import sysconfig
from pathlib import Path
from typing import Final

import click

from evoundo_engine.errors import SystemFault
from evoundo_tui.cli.output import Progress, Status, say
from evoundo_tui.cli.vllm_process import HOST, VllmProcess

PAPER_MODEL: Final = "openai/gpt-oss-120b"
_H200_FLAGS: Final = ["--max-num-batched-tokens", "8192", "--max-cudagraph-capture-size", "2048"]  # vLLM's recipe
_GPU_DEVICES: Final = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and either under WSL

_ELSEWHERE: Final = (
    "To use a GPU elsewhere, run there what `evoundo-tui serve --print` prints, forward its port with ssh -L, and pass "
    "--server. With no --server, the solver repairs cases and needs no model."
)
_NO_VLLM: Final = (
    "vLLM is not installed. Put `vllm` on the PATH or, on Linux, run `uv tool install --python 3.14 '.[vllm]'` in a "
    f"clone of evoundo-tui.\n{_ELSEWHERE}"
)
_NO_GPU: Final = (
    "This machine has no GPU. With a CPU build of vLLM on the PATH, name a small model, as in "
    f"--model HuggingFaceTB/SmolLM2-1.7B-Instruct.\n{_ELSEWHERE}"
)


@click.command("serve", context_settings={"ignore_unknown_options": True})
@click.option(
    "--model", default=PAPER_MODEL, show_default=True, metavar="NAME", help="A Hugging Face name or a folder."
)
@click.option(
    "--port", type=click.IntRange(1, 65_535), default=8000, show_default=True, metavar="N", help=f"On {HOST}."
)
@click.option("--tensor-parallel-size", type=click.IntRange(min=1), default=1, metavar="N", help="GPUs for each copy.")
@click.option("--data-parallel-size", type=click.IntRange(min=1), metavar="N", help="Copies, behind the one URL.")
@click.option("--print", "only_print", is_flag=True, help="Print the vLLM command, and start nothing.")
@click.argument("flags", metavar="[VLLM_FLAG]...", nargs=-1, type=click.UNPROCESSED)
def command(
    model: str,
    port: int,
    tensor_parallel_size: int,
    data_parallel_size: int | None,
    only_print: bool,
    flags: tuple[str, ...],
) -> Status:
    """Start vLLM for this machine alone, until Ctrl-C. The default is the paper's model, as set up for one H200.

    Any other flag goes to `vllm serve`. If EVOUNDO_API_KEY is set, the server asks for that key.
    """
    if any(flag.partition("=")[0] == "--host" for flag in flags):
        raise click.UsageError(f"It listens on {HOST} alone, since vLLM's key does not guard every route. Use ssh -L.")
    if flags and not flags[0].startswith("-"):
        raise click.UsageError(f"To choose the model, use --model {flags[0]}")
    arguments = [
        "serve",
        model,
        "--host",
        HOST,
        "--port",
        str(port),
        "--tensor-parallel-size",
        str(tensor_parallel_size),
    ]
    arguments += ["--data-parallel-size", str(data_parallel_size)] if data_parallel_size else []
    arguments += [*(_H200_FLAGS if model == PAPER_MODEL else []), *flags]
    if only_print:
        say(shlex.join(["vllm", *arguments]))
        return Status.OK

    # An install as a tool keeps the extra's commands beside its own Python, off the PATH.
    vllm = shutil.which("vllm", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    has_gpu = any(Path(device).exists() for device in _GPU_DEVICES)
    if not vllm:
        raise SystemFault(_NO_VLLM)
    if model == PAPER_MODEL and not has_gpu:  # before it downloads 60 GB
        raise SystemFault(f"{PAPER_MODEL} needs a GPU with 80 GB. {_NO_GPU}")
    _serve(VllmProcess([vllm, *arguments], port), model, "" if has_gpu else _NO_GPU)
    return Status.OK


def _serve(server: VllmProcess, model: str, advice: str) -> None:
    with server:
        say(f"Starting {model}. ", (f"vLLM's log is {server.log}", "dim"), err=True)
        with Progress() as progress:
            for line in server.starting(advice):
                progress.update(line[: shutil.get_terminal_size().columns - 12])
        try:
            say(("Ready. ", "good"), f"Use it with --server {server.url}, and stop it with Ctrl-C.")
            server.wait()
        except KeyboardInterrupt:
            say("Stopping vLLM.", err=True)
