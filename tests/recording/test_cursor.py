import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evoundo_engine.harness.diagnosis import Defect
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.tree import lookup
from evoundo_engine.language.case import Case
from evoundo_engine.language.interpreter import Edit, Step, apply, round_trip
from evoundo_engine.language.surfaces import same
from evoundo_engine.recording.breakpoints import OnChange, OnDefect, OnStep, OnVerdict, search
from evoundo_engine.recording.cursor import Cursor, Position
from evoundo_engine.recording.events import AttemptOpened, CaseOpened, Stepped, TrialRan
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.writer import Writer
from tests.tui.recordings import record

NAMES = ["swap-search", "cache-first", "rename-shell", "audit-trail", "export-metrics", "throttle"]
MOVES = ["by_step", "by_phase", "by_trial", "by_attempt"]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    with Recording(record(tmp_path_factory.mktemp("cursor") / "run.jsonl", *NAMES)) as recording:
        recording.scan()
        yield recording


def stops(cursor, breakpoints, direction):
    found = []
    while stop := next(filter(None, search(cursor, breakpoints, direction)), None):
        cursor.go(stop.position)
        found.append(stop.position)
    return found


@settings(max_examples=60)
@given(
    case=st.integers(0, len(NAMES) - 1),
    moves=st.lists(st.tuples(st.sampled_from(MOVES), st.sampled_from([1, -1])) | st.integers(0, 200), max_size=25),
)
def test_any_path_to_a_step_gives_the_state_that_running_the_programs_does(recording, case, moves):
    cursor = Cursor(recording, case)
    for move in moves:
        cursor.go(
            cursor.at_tick(move) if isinstance(move, int) else getattr(cursor, move[0])(move[1]) or cursor.position
        )
        if cursor.tape:
            done = round_trip(cursor.attempt.case)[: cursor.position.moment]
            assert same((), cursor.state, apply(done, cursor.tape.trial.state_after(0)))


@pytest.mark.parametrize("case", range(len(NAMES)))
def test_stepping_visits_every_tick_once_in_each_direction(recording, case):
    cursor, forward, backward = Cursor(recording, case), [Position(0)], []
    while position := cursor.by_step(1):
        cursor.go(position)
        forward.append(position)
    while position := cursor.by_step(-1):
        cursor.go(position)
        backward.append(position)
    assert forward == sorted(set(forward)) == [cursor.at_tick(tick) for tick in range(cursor.ticks)]
    assert backward == forward[-2::-1]


def test_the_first_fault_is_the_culprit_on_the_counterexample(recording):
    cursor = Cursor(recording, 0)
    cursor.go(Position(1, 3, 2))
    cursor.go(cursor.first_fault())
    assert (cursor.tape.trial.ran.kind, cursor.step.phase, cursor.step.index) == ("counterexample", "recovery", 0)
    assert Cursor(recording, NAMES.index("throttle")).first_fault() is None


def test_a_phase_is_stepped_over_in_either_direction(recording):
    cursor = Cursor(recording, 0)
    cursor.go(Position(0, 0, 2))
    assert (cursor.by_phase(1), cursor.by_phase(-1)) == (Position(0, 0, 3), Position(0, 0, 1))


def changes(path):
    return lambda trial, at: at > 0 and not same(path, *(lookup(trial.state_after(n), path) for n in (at - 1, at)))


@pytest.mark.parametrize(
    ("cause", "applies"),
    [
        (
            OnStep("mutation", 1),
            lambda trial, at: at > 0 and (trial.steps[at - 1].phase, trial.steps[at - 1].index) == ("mutation", 1),
        ),
        (OnChange(("tools", "search", "impl")), changes(("tools", "search", "impl"))),
        (OnChange(("tools",)), changes(("tools",))),
    ],
)
def test_continuing_either_way_stops_just_where_single_steps_would(recording, cause, applies):
    cursor = Cursor(recording, 0)
    every = map(cursor.at_tick, range(cursor.ticks))
    expected = [at for at in every if applies(cursor.attempt_at(at.attempt).trials[at.trial], at.moment)]
    assert len(expected) > 20
    assert stops(cursor, [cause], 1) == expected
    assert stops(cursor, [cause], -1) == expected[-2::-1]


def test_a_verdict_breakpoint_stops_once_in_its_attempt(recording):
    assert stops(Cursor(recording, 0), [OnVerdict("residual"), OnVerdict("proved")], 1) == [(0, 10, 4), (1, 0, 0)]


def test_a_defect_breakpoint_stops_at_the_culprits_of_that_defect_alone(recording):
    cursor = Cursor(recording, 0)
    failed = [index for index, trial in enumerate(cursor.attempt.trials) if not trial.passed]
    assert stops(cursor, [OnDefect(Defect.LEAKED_RESOURCE)], 1) == []
    assert stops(cursor, [OnDefect(Defect.LOST_ENTRY)], 1) == [Position(0, index, 4) for index in failed]


def test_edits_at_any_depth_and_inside_lists_are_followed(tmp_path):
    state = {"a": {"b": {"c": 1}, "items": [{"id": "x", "n": 1}, {"id": "y"}]}}
    edits = [Edit(("a", "b", "c"), 1, 2), Edit(("a", "items", "x", "n"), 1, 5), Edit(("a", "b"), {"c": 2}, [])]
    steps = [Stepped(0, Step("mutation", index, [edit])) for index, edit in enumerate(edits)]
    with Writer.create(tmp_path / "r", "") as writer:
        writer.write(
            [CaseOpened(0, Case(state=state, mutation=[])), AttemptOpened(0, "me"), TrialRan(0, "own", 3), *steps]
        )
    with Recording(tmp_path / "r") as recording:
        recording.scan()
        tape = Cursor(recording, 0).tape
        assert tape.roots == [("a", "b"), ("a", "items")]
        assert all(equivalent(tape.value((), moment), tape.trial.state_after(moment)) for moment in range(4))
        assert tape.changes(("a", "b", "c")) == [1, 3]


def test_an_attempt_grows_with_its_file_and_an_interrupted_one_is_replaced(tmp_path):
    with Writer.create(tmp_path / "r", "") as writer, Recording(tmp_path / "r") as recording:
        writer.write([CaseOpened(0, Case(mutation=[])), AttemptOpened(0, "first")])
        recording.scan()
        cursor = Cursor(recording, 0)
        assert cursor.tape is None
        writer.write([TrialRan(0, "own", 1), Stepped(0, Step("mutation", 0))])
        recording.scan()
        cursor.go(cursor.by_step(1))
        assert cursor.position == Position(0, 0, 1)
        writer.write([AttemptOpened(0, "second")])
        recording.scan()
        cursor.go(cursor.position)
        assert (cursor.attempt.opened.author, cursor.position, cursor.ticks) == ("second", Position(0), 1)
