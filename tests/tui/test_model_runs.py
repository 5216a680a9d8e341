"""The debugger while a model works."""

from contextlib import contextmanager
from threading import Event

from evoundo_engine import VllmSynthesizer, repair
from evoundo_engine.synthesis.strategy import Strategy
from evoundo_engine.verifier.verdict import Settings
from evoundo_tui.screens.debugger import DebuggerScreen
from evoundo_tui.session import Session
from evoundo_tui.widgets.lines import plain
from tests.examples import example
from tests.model_server import ModelServer, hang, status, stream
from tests.tui.driving import driving

CASE = example("swap-search")
FIX = {part: repair(CASE).case.to_data()[part] for part in ("witness", "recovery", "contract")}


@contextmanager
def repairing(answers):
    with ModelServer(answers) as server:
        strategy = Strategy(VllmSynthesizer(server.url))
        with driving(lambda: DebuggerScreen(Session.repairing(CASE, Settings(), strategy, None))) as app:
            yield app, server


def test_a_reply_shows_as_it_arrives_and_keys_work_meanwhile():
    gate = Event()
    with repairing([stream(FIX, reasoning="The [tool] may be there already, so I capture it.", gate=gate)]) as (
        app,
        server,
    ):
        app.wait_for("The [tool] may be")
        assert "The model is" in app.text
        assert "x cancel" in app.text
        assert "✗ culprit" in app.press("[").text
        app.press(">")
        gate.set()
        app.wait_for("attempt 1 of 1  ✓ proved")
        assert "[Program]" in app.text
        app.press("4", "z", "home")
        assert "temperature" in app.text
        assert "tokens in" in app.text
        shown = "".join(map(plain, app.app.screen.desk.transcript.items))
        for message in server.requests[0]["messages"]:
            assert "".join(message["content"].split()) in "".join(shown.split())


def test_each_kind_of_failed_attempt_is_named():
    given = {part: CASE.to_data()[part] for part in FIX}
    with repairing(["not \x1b[31m JSON", stream("{", finish_reason="length"), "", given]) as (app, _):
        app.wait_for("attempt 4 of 4  ✗ repeated")
        assert all(f"✗ {kind}" in app.text for kind in ("malformed", "cut off", "empty"))
        assert r"not \x1b[31m JSON" in app.press("[", "[", "[").text
        assert "✗ Malformed." in app.text


def test_an_attempt_is_cancelled_and_the_solver_takes_over():
    with repairing([hang]) as (app, _):
        app.wait_for("reading the prompt").press("x").wait_for("✗ cancelled")
        app.wait_for(lambda: not app.app.screen.session.busy).press("R").wait_for("attempt 2 of 2  ✓ proved")


def test_a_server_fault_is_told_and_stands_until_a_retry_works():
    with repairing([status(401), FIX]) as (app, _):
        app.wait_for("to try again")
        assert "401" in app.app.fault
        app.press("r").wait_for("attempt 1 of 1  ✓ proved").wait_for(lambda: not app.app.fault)
