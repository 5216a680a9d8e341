"""Drives the real app by its keys, and reads its screen as text."""

import asyncio
import os
import time
from contextlib import contextmanager
from pathlib import Path

from textual import events
from textual.keys import _character_to_key, key_to_character

from evoundo_tui.app import EvoUndoApp

SNAPSHOTS = Path(__file__).with_name("snapshots")
SIZES = [(120, 40), (80, 24)]


class Driver:
    """Each method returns once the screen is up to date."""

    def __init__(self, pilot, run):
        self.pilot, self.app, self.run = pilot, pilot.app, run

    def press(self, *keys):
        """Keys are characters, or names such as "enter" and "ctrl+f"."""
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            event = events.Key(name, key if len(key) == 1 else key_to_character(key))
            self.call(lambda event=event: self.app.post_message(event))
        return self

    def type(self, text):
        return self.press(*text)

    def click(self, text, times=1):
        """Clicks the first place where the screen shows `text`."""
        y, line = next((y, line) for y, line in enumerate(self.text.splitlines()) if text in line)
        self.run(self.pilot.click(offset=(line.index(text), y), times=times))
        return self.call(lambda: None)

    def resize(self, width, height):
        self.run(self.pilot.resize_terminal(width, height))
        return self.call(lambda: None)

    def call(self, function):
        """Runs `function` as the app would."""

        async def settled():
            function()
            for _ in range(3):  # a key can push a screen, whose messages lead to more
                done = asyncio.Event()
                if self.app._exit or not self.app.call_later(done.set):
                    break
                await asyncio.wait([asyncio.ensure_future(done.wait())], timeout=2)
                await self.pilot._wait_for_screen()
                for screen in self.app.screen_stack:
                    screen._on_timer_update()
            if self.app._exception:
                raise self.app._exception

        self.run(settled())
        return self

    def wait_for(self, wanted, timeout=20):
        """Until the screen shows a text, or a function returns true."""
        deadline = time.monotonic() + timeout
        while not (wanted() if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"never saw {wanted!r} in:\n{self.text}"
            self.run(asyncio.sleep(0.01))
            self.call(lambda: None)
        return self

    @property
    def text(self):
        async def read():
            update = self.app.screen._compositor.render_update(True, self.app._background_screens)
            return ["".join(strip.text for strip in line).rstrip() for line in update.strips]

        return "\n".join(self.run(read())) + "\n"

    def assert_snapshot(self, name):
        """Compares with snapshots/NAME-WIDTHxHEIGHT.txt. Run with UPDATE_SNAPSHOTS=1 to write it anew."""
        path = SNAPSHOTS / f"{name}-{self.app.size.width}x{self.app.size.height}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(self.text, "utf-8")
        assert self.text == path.read_text("utf-8")

    def save_picture(self, path):
        async def export():
            return self.app.export_screenshot()

        Path(path).write_text(self.run(export()), "utf-8")


@contextmanager
def driving(first, size=(120, 40)):
    """`first` makes the first screen."""
    with asyncio.Runner() as runner:
        session = EvoUndoApp(first).run_test(size=size)
        driver = Driver(runner.run(session.__aenter__()), runner.run)
        try:
            yield driver.call(lambda: None)
        finally:
            runner.run(session.__aexit__(None, None, None))
