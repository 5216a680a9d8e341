import pytest
from click.testing import CliRunner

from evoundo_engine.study.folder import Folder
from evoundo_engine.study.results import Figure, Summary, Table
from evoundo_tui.cli import cli
from evoundo_tui.screens.debugger import DebuggerScreen
from evoundo_tui.screens.study.overview import StudyScreen
from evoundo_tui.screens.study.tasks import TasksScreen
from tests.study.modelling import all_rows
from tests.study.test_stored_runs import FORMAT_1
from tests.tui.driving import SIZES, driving

FOLDER = Folder(FORMAT_1)


def opened(size=(120, 40), summary=None):
    return driving(lambda: StudyScreen(FOLDER, summary or FOLDER.read_summary()), size)


def choose(app, title):
    return app.press("/").type(title).press("enter", "enter")


@pytest.mark.parametrize("size", SIZES)
def test_a_figure_leads_to_its_tasks_and_a_task_to_its_replay(size):
    with opened(size) as app:
        assert "The paper's rule admits" in app.text
        choose(app, "Diagnosis").press("down", "right", "right", "right")
        app.assert_snapshot("study-table")
        assert "● longer-timeout" in app.press("enter").text
        assert "stratum: S0" in app.text
        app.press("enter").wait_for("attempt")
        assert isinstance(app.app.screen, DebuggerScreen)
        assert "Findings" in app.press("escape", "escape", "escape").text


def test_a_row_of_each_experiment_and_outcome_opens_in_the_debugger():
    ids = list({(row.experiment, row.outcome): row.id for row in all_rows(FORMAT_1)}.values())
    with driving(lambda: TasksScreen(FOLDER, "", Figure("", rows=ids))) as app:
        for _ in ids:
            app.press("enter").wait_for(lambda: isinstance(app.app.screen, DebuggerScreen), timeout=5)
            assert "longer-timeout" in app.text
            app.press("escape", "down")


def test_what_has_no_tasks_says_why():
    with opened() as app:
        assert "Not run: it was not asked for." in choose(app, "holdout").text.splitlines()[-1]
        assert "whose tasks are not public" in choose(app.press("escape"), "Diagnosis").press("right", "enter").text


def test_a_click_picks_a_figure():
    with opened() as app:
        choose(app, "Budget sweep").click("1/1 (100.0%)", times=2)
        assert "D1L0 · B = 1" in app.text


def test_bars_are_to_scale_on_both_sides_of_zero_and_labels_stay_text():
    lines = [
        [Figure(label), Figure(str(value), value)] for label, value in [("[b]\x1b", 20), ("up", 10), ("down", -10)]
    ]
    with opened(summary=Summary([], [], [Table("Signs", "", ["Name", "Δ"], lines)], False)) as app:
        assert "not finished" in app.text
        longest, up, down = (line for line in app.press("enter").text.splitlines() if "▆" in line)
    assert r"[b]\x1b" in longest
    assert abs(longest.count("▆") - 2 * up.count("▆")) <= 1
    assert down.rindex("▆") + 1 == up.index("▆") == longest.index("▆")


def test_with_no_terminal_it_points_to_the_report():
    result = CliRunner().invoke(cli, ["study", "open", str(FORMAT_1)])
    assert (result.exit_code, "report.md" in result.stderr) == (2, True)
