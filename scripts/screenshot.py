"""Makes docs/debugger.svg from the real app: `python scripts/screenshot.py`."""

import asyncio
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from evoundo_engine import load_case, repair
from evoundo_tui.app import EvoUndoApp
from evoundo_tui.bundled import bundled
from evoundo_tui.screens.opening import recording_screen

PICTURE = Path(__file__).parents[1] / "docs" / "debugger.svg"


async def screenshot(recording: Path) -> str:
    app = EvoUndoApp(lambda: recording_screen(recording))
    async with app.run_test(size=(120, 34)) as pilot:
        await pilot.pause()
        return app.export_screenshot(title="evoundo-tui debug sessions/swap-search.json")


def self_contained(svg: str) -> str:
    """It fetches no font, and keeps its spaces in any viewer."""
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "Menlo, Consolas, DejaVu Sans Mono, monospace")
    return svg.replace("<text ", '<text xml:space="preserve" ')


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder  # the default theme and keys
        os.environ.pop("NO_COLOR", None)
        repair(load_case(bundled("sessions") / "swap-search.json"), record=Path(folder, "run.jsonl"))
        PICTURE.write_text(self_contained(asyncio.run(screenshot(Path(folder, "run.jsonl")))), "utf-8")
