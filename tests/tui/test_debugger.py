"""Each feature of the debugger, by its keys."""

import re

import pytest

from evoundo_engine import case_from_data, guard, probe
from evoundo_engine.recording.cursor import Position
from evoundo_tui.printable import printable
from tests.tui.recordings import AWKWARD, AWKWARD_SECRETS, record, replaying


@pytest.fixture
def run(tmp_path):
    return record(tmp_path / "run.jsonl", "swap-search")


def position(app):
    return app.app.screen.cursor.position


def line_with(app, text):
    return next(line for line in app.text.splitlines() if text in line)


def test_it_opens_on_the_culprit_and_says_what_is_wrong(run):
    with replaying(run) as app:
        assert 'Lost entry at tools["search"]. It existed before the mutation' in app.text
        assert re.search(r'▶ unregister_tool "search" +✗ culprit', app.text)
        assert re.search(r'timeout +config\["timeout_sec"\] +∅ absent +unread', app.text)
        opening = app.text
        assert re.search(r"∅ absent +read", app.press("n").text)
        assert app.press("p").text == opening


def test_every_move_has_its_reverse(run):
    moves = [
        ("<", (0, 0, 0)), ("p", (0, 0, 0)), ("n", (0, 0, 1)), ("N", (0, 0, 3)), ("P", (0, 0, 1)), ("t", (0, 1, 0)),
        ("T", (0, 0, 0)), ("L", (0, 0, 4)), ("H", (0, 0, 0)), ("]", (1, 0, 0)), (">", (1, 9, 6)), ("f", (0, 10, 4)),
        ("]", (1, 0, 0)), ("(", (0, 10, 4)), ("]", (1, 0, 0)), ("[", (0, 10, 4)),
    ]  # fmt: skip
    with replaying(run) as app:
        assert [(key, position(app.press(key))) for key, _ in moves] == moves
        first = position(app.press("<", ")"))
        assert first.moment == 4
        assert first == app.app.screen.cursor.first_fault()


def test_playing_runs_to_either_end_at_the_chosen_speed(run):
    with replaying(run) as app:
        assert "Speed: 30 a second" in app.type("+++++").text
        app.press("<", "n", "n", "backspace").wait_for(lambda: position(app) == (0, 0, 0) and "playing" not in app.text)
        app.press("space").wait_for(lambda: position(app) > (0, 0, 1))
        assert "playing 30/s" in app.text
        assert "playing" not in app.press("space").text


def test_the_mouse_scrubs_selects_and_presses_keys(run):
    with replaying(run) as app:
        app.run(app.pilot.click(offset=(84, 38)))
        assert position(app) == (1, 9, 6)
        assert position(app.click("state 3")) == (1, 2, 0)
        assert position(app.click("register_tool  ", times=2)) == (1, 2, 4)
        assert position(app.click("next")) == (1, 2, 5)
        assert "Changes to the programs" in app.click("Transcript").text


def test_breakpoints_stop_a_continue_in_both_directions(run):
    with replaying(run) as app:
        assert "●" in line_with(app.press("<", "down", "b"), "set_config")
        assert position(app.press("c")) == (0, 0, 2)
        assert "Stopped at mutation step 1." in app.press("c").text
        assert position(app.press("C")) == (0, 0, 2)
        assert position(app.press("b", "c")) == (1, 9, 6)
        assert position(app.press("B").type("lost").press("enter", "C")) == (0, 10, 4)
        assert position(app.press("B").type("proved").press("enter", "c")) == (1, 0, 0)


def test_a_watchpoint_stops_where_the_value_changes(run):
    with replaying(run) as app:
        assert 'tools["search"]' in line_with(app.press("<", "5", "end", "w"), "◆")
        assert [position(app.press(key)).moment for key in "ccC"] == [3, 4, 3]
        assert "an address is a surface followed by keys" in app.press("W").type("tools[").press("enter").text
        assert position(app.press("W").type("config").press("enter", "C")).moment == 2


def test_a_value_leads_to_its_writer_and_a_restore_to_its_capture(run):
    with replaying(run) as app:
        assert position(app.press("n", "o")) == (0, 10, 1)
        assert position(app.press("7", "enter")) == (0, 10, 4)
        assert position(app.press("5", "home", "enter")) == (0, 10, 2)
        assert position(app.press("6", "enter")) == (0, 10, 1)
        assert "No step has changed this value" in app.press("5", "o").text


def test_attempts_and_trials_are_selected_by_moving_in_their_panes(run):
    with replaying(run) as app:
        assert position(app.press("1", "down")) == (1, 0, 0)
        assert position(app.press("2", "down", "down")) == (1, 2, 0)
        assert "hidden         40/40" in app.text
        assert "Rejected: residual" in app.press("1", "enter").text
        assert "[Program]" in app.press("3").text


def test_diff_compares_before_with_recovered_or_any_two_points(run):
    with replaying(run) as app:
        assert re.search(r"- before the change +│ \+ after the undo", app.press("d").text)
        assert '- tools["search"]  removed' in app.text
        assert "- before the change   + after the undo" in app.press("u").text
        assert "No differences." in app.press("escape", "<", "d").text
        assert re.search(r"- 30 +│ \+ 60", app.press("escape", "m", "n", "n", "d").text)


def test_filters_and_search(run):
    with replaying(run) as app:
        assert "read_file" not in app.press("<").text
        assert 'tools["read_file"]' in app.press("a", "z").text
        assert "Attempts" not in app.text
        app.press("/").type("sandbox").press("enter")
        assert 'tools["shell"]' in app.text
        assert "read_file" not in app.text
        app.press("escape", "ctrl+f").type("tools").press("enter")
        found = [line_with(app.press(*keys), "▏").split()[1] for keys in ([], ["."], [","], [","])]
        assert found == [f'tools["{name}"]' for name in ("read_file", "shell", "read_file", "search")]
        assert "Attempts" in app.press("escape", "escape").text


def test_a_value_is_viewed_and_copied_whole(run):
    with replaying(run) as app:
        assert '"max_results": 5' in app.press("up", "v").text
        assert app.press("escape", "y").app.clipboard == '{"impl": "web.search_v2", "max_results": 5}'
        assert app.press("Y").app.clipboard == 'tools["search"]'


def test_a_small_terminal_reaches_every_pane_and_survives_resizing(run):
    with replaying(run, (80, 24)) as app:
        fronts = [re.findall(r"\[(\w+)\] ", app.press("tab").text) for _ in range(7)]
        assert {name for names in fronts for name in names} == {pane.title for pane in app.app.screen.desk.panes}
        small = app.text
        assert "recovered  absent" in app.resize(10, 4).resize(160, 50).text
        assert app.resize(80, 24).text.splitlines()[:12] == small.splitlines()[:12]


@pytest.mark.parametrize(
    ("name", "culprit"),
    [("announce-model", "call_external"), ("rename-shell", "rename_tool"), ("misspelt-route", "goal")],
)
def test_a_rejection_with_no_trial_marks_its_culprit(tmp_path, name, culprit):
    with replaying(record(tmp_path / "r", name)) as app:
        assert culprit in line_with(app, "✗ culprit")
        assert "▏" in line_with(app.press("home", "f"), "✗ culprit")


def test_text_stays_text_and_secrets_stay_masked_until_revealed(tmp_path):
    with replaying(record(tmp_path / "r", AWKWARD), (240, 40)) as app:
        tour = ["<", *"NNN", "d", "escape", "a", "a", "end", "v", "escape", "y", "]", "4", "3", "[", "7", "v", "escape"]
        screens = "".join(app.press(key).text for key in tour) + app.app.clipboard
        assert [secret for secret in AWKWARD_SECRETS if secret in screens] == []
        assert printable(screens.replace("\n", "")) == screens.replace("\n", "")
        for text in ["awkward [bold]name[/]", r'config["[red]\u001b[2J"]', r"漢字\x9b31m", "→ [b]", "<masked>"]:
            assert text in screens
        assert "hold a secret" in app.press("e").text
        revealed = app.press("*", "<", *"NNN").text
        assert [secret for secret in AWKWARD_SECRETS if secret not in revealed] == []
        assert "hunter2" not in app.press("*").text


def test_runs_of_live_objects_show_their_labelled_steps(tmp_path):
    harness = {"agent": {"limits": {"retries": 3}}, "hooks": [print]}
    with guard(harness, record=tmp_path / "guard"):
        harness["agent"]["limits"]["retries"] = 5
    with replaying(tmp_path / "guard") as app:
        assert re.search(r'▶ .*change agent\["limits"\]\["retries"\]', app.press("n").text)
        assert re.search(r'▶~ agent\["limits"\]\["retries"\] +3 +5', app.text)
        assert "✗" not in app.text
        assert "has no programs" in app.press("e").text

    probe(harness, lambda h: h["hooks"].append(len), lambda h, _: None, record=tmp_path / "probe")
    with replaying(tmp_path / "probe") as app:
        assert "✗ Leftover at hooks" in app.text
        assert "✗ culprit" in app.text


def test_a_torn_recording_opens_with_a_notice_and_a_followed_one_grows(run, tmp_path):
    whole, growing = run.read_bytes(), tmp_path / "growing.jsonl"
    cut = whole.index(b'"author":"solver","feedback":"Rej') + 5
    growing.write_bytes(whole[:cut])
    with replaying(growing) as app:
        app.wait_for("ends in the middle of an event")
        assert "attempt 0 of 0" in app.text
    with replaying(growing, follow=True) as app, growing.open("ab", buffering=0) as file:
        assert "following" in app.text
        file.write(whole[cut:])
        app.wait_for("attempt 1 of 1  ✓ proved")


def test_damage_is_reported_where_it_is_met_and_the_rest_still_shows(run):
    head, _, tail = run.read_text().rpartition('"phase":"recovery"')
    run.write_text(f'{head}"phase":7{tail}')
    with replaying(run) as app:
        assert "the recording is damaged" in app.press(">").text
        assert position(app.press("]")) == Position(1)


def test_following_moves_on_to_each_new_case_until_the_user_steps(tmp_path):
    def edit(name):
        with guard(harness, record=tmp_path / "r", name=name):
            harness[name] = 1

    harness = {}
    edit("first")
    with replaying(tmp_path / "r", follow=True) as app:
        edit("second")
        assert app.wait_for("case 2 of 2").text.startswith(" second ")
        assert "Witness" not in app.text
        app.press("n")
        edit("third")
        assert app.wait_for("case 2 of 3").text.startswith(" second ")


def test_a_pane_that_was_out_of_view_catches_up_before_it_is_used(tmp_path):
    with replaying(record(tmp_path / "r", "rename-shell"), (80, 24)) as app:  # only its repair has trials
        assert "None ran" in app.press("]", "2", "end", "3", "[", "2").text
        assert "▏" in line_with(app.press("]", "3", "end", "2", "f"), "✗ culprit")


@pytest.mark.parametrize(
    "hiding_place",
    [
        {"password": "correct-horse-7"},
        {"notes": "text " * 5000 + "password: correct-horse-7"},
        {"args": ["x"] * 99 + ["--token", "correct-horse-7"]},
        {"env": {"name": "API_KEY", "value": "correct-horse-7"}},
    ],
)
def test_no_frame_shows_a_copy_of_a_secret_that_is_still_to_be_found(tmp_path, monkeypatch, hiding_place):
    monkeypatch.setattr("evoundo_tui.screens.debugger.secrets._TURN_SECONDS", 0)
    config = {f"key_{number}": "text" for number in range(5000)} | hiding_place
    mutation = [{"op": "set_config", "key": "note", "value": "correct-horse-7"}]
    case = case_from_data({"state": {"config": config}, "mutation": mutation, "contract": ["config"]})
    frames = []
    with replaying(record(tmp_path / "r", case)) as app:
        app.wait_for(lambda: frames.append(app.text) or '"note" = "<masked>"' in frames[-1])
    assert not any("correct-horse" in frame for frame in frames)
