"""Edit and fork, and saving."""

import sys
from contextlib import nullcontext

import pytest

from evoundo_engine import load_case, verify
from evoundo_engine.recording.export import export
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.storage import automatic_recordings
from evoundo_tui.cli.rechecking import check_recording
from tests.tui.recordings import AWKWARD, record, replaying


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return record(tmp_path / "run.jsonl", "throttle", "swap-search")


def idle(app, text):
    return app.wait_for(lambda: text in app.text and not app.app.screen.session.busy)


def test_an_edit_is_a_new_attempt_in_a_copy_and_repair_goes_on_from_it(run):
    original = run.read_bytes()
    with replaying(run, case=1) as app:
        app.press("e", *["down"] * 6).type("//")  # the restore
        idle(app.press("ctrl+s"), "attempt 2 of 2  ✗ residual")
        assert "2 your edit" in app.text
        assert "never read" in app.text
        idle(app.press("r"), "attempt 3 of 3  ✓ proved")
        assert "needs no repair" in app.press("r").text
        idle(app.press("<", "R"), "attempt 5 of 5  ✓ proved")
        assert "4 back to 0" in app.press("1", "z").text
    assert run.read_bytes() == original
    (copy,) = automatic_recordings()
    with Recording(copy) as recording:
        assert check_recording(recording, None) == 0
        assert recording.cases[1].summary.attempts == 5


def test_a_mistake_shows_at_its_line_and_the_draft_is_kept(run):
    with replaying(run, (80, 24), case=1) as app:
        app.press("e", "down", "down", *["right"] * 12).type("q").press("up", "ctrl+s")
        assert "✗ line 3: witness[0].op" in app.text
        assert 'Did you mean "capture_config"?' in " ".join(app.text.split())
        assert app.app.focused.cursor_location == (2, 0)
        assert "attempt 0 of 1" in app.press("escape").text
        assert "qcapture_config" in app.press("e").text
    assert not automatic_recordings()


@pytest.mark.parametrize(
    ("new", "outcome"),
    [
        ("release_socket", "attempt 2 of 2"),
        ("nonsense", "✗ line 6: recovery[0].op"),
        ("unregister_tool", "Nothing was changed"),
    ],
)
def test_the_users_own_editor(run, monkeypatch, tmp_path, new, outcome):
    script = tmp_path / "editor.py"
    script.write_text(
        f"import sys\nt = open(sys.argv[1]).read()\nopen(sys.argv[1], 'w').write(t.replace('unregister_tool', {new!r}))"
    )
    monkeypatch.setenv("VISUAL", f"{sys.executable} -S {script}")
    with replaying(run, case=1) as app:
        monkeypatch.setattr(app.app, "suspend", nullcontext)
        app.press("E").wait_for(outcome)


def test_saving_the_repair_and_the_counterexample_asks_before_replacing_a_file(run, tmp_path):
    repaired = tmp_path / "swap-search-repaired.json"
    repaired.write_text("mine")
    with replaying(run, case=1) as app:
        assert "Save attempt 1 (admitted) as" in app.press("s").text
        assert "exists. Replace it?" in app.press("enter").text
        app.press("n")
        assert repaired.read_text() == "mine"
        assert "Saved" in app.press("s", "enter", "y").text
        app.press("S", "enter")
        assert "its folder does not exist" in app.press("s", "home").type("no/").press("enter").text
    assert verify(load_case(repaired)).evidence == "proved"
    small = load_case(tmp_path / "swap-search-counterexample.json")
    assert (list(small.state), verify(small).reason) == (["tools"], "residual")


def test_a_masked_export_is_never_saved_edited_or_run(tmp_path):
    with Recording(record(tmp_path / "private", AWKWARD)) as recording:
        recording.scan()
        export(recording, tmp_path / "shared")
    with replaying(tmp_path / "shared") as app:
        assert all("can be viewed but not run or saved" in app.press(key).text for key in "sSeEr")
