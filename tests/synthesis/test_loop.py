import json
from threading import Event

import pytest
from msgspec import to_builtins

from evoundo_engine import BadInput, NoCandidate, Programs, case_from_data, repair
from evoundo_engine.harness.masking import MASK
from evoundo_engine.language.operations import CaptureConfig, SetConfig
from evoundo_engine.recording.checking import first_mismatch
from evoundo_engine.recording.reader import Recording
from evoundo_engine.recording.writer import Writer
from evoundo_engine.synthesis.loop import RepairLoop, Strategy
from evoundo_engine.synthesis.solver import solve
from evoundo_engine.verifier.verdict import Settings
from tests.examples import example

CASE = example("swap-search")
RIGHT = to_builtins(solve(CASE))
PROPOSAL = {"mutation": to_builtins(CASE.mutation)} | RIGHT


class Scripted:
    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []

    def __call__(self, request):
        self.requests.append(request)
        return self.replies.pop(0)


def labels(outcome):
    return [report.label for report in outcome.history]


@pytest.mark.parametrize(
    "reply", [solve(CASE), RIGHT, json.dumps(RIGHT), f"Here it is:\n```json\n{json.dumps(RIGHT, indent=1)}\n```\nDone."]
)
def test_a_reply_takes_any_of_its_forms(reply):
    outcome = repair(CASE, synthesizer=Scripted(reply))
    assert (labels(outcome), outcome.case.programs) == (["residual", "proved"], solve(CASE))


@pytest.mark.parametrize(
    ("reply", "label", "words"),
    [
        (" \n", "empty", "is empty"),
        ('{"witness": [', "malformed", "cannot be used"),
        ("[" * 5000, "malformed", "cannot be used"),
        ("[]", "malformed", "expected one object"),
        (None, "malformed", "expected one object"),
        ({"recovery": [{"op": "undo_it"}]}, "malformed", "no such operation"),
        (PROPOSAL, "malformed", "the mutation is frozen"),
        (RIGHT | {"goal": []}, "malformed", "no such field"),
        (Programs(recovery=[CaptureConfig("a", slot="a")]), "malformed", "a recovery holds only"),
        (Programs(recovery=[SetConfig("a", float("nan"))]), "malformed", "must be finite"),
        (Programs(recovery=[SetConfig("a", object())]), "malformed", "JSON has no form"),
        (Programs(contract=["nowhere"]), "malformed", "no such surface"),
        (RIGHT | {"contract": [f'config["{MASK}"]']}, "malformed", "mask of a secret"),
        (
            '{"recovery": [{"op": "set_config", "key": "a", "value": "\\u003cmasked>"}]}',
            "malformed",
            "mask of a secret",
        ),
        (CASE.programs, "repeated", "programs of attempt 0"),
    ],
)
def test_an_unusable_reply_uses_up_an_attempt_and_changes_nothing(reply, label, words):
    outcome = repair(CASE, synthesizer=Scripted(reply), budget=1)
    assert (labels(outcome), outcome.case, outcome.verdict.reason) == (["residual", label], CASE, "residual")
    assert words in outcome.message
    assert labels(repair(CASE, synthesizer=Scripted(reply, RIGHT))) == ["residual", label, "proved"]


def test_replies_that_differ_only_in_a_type_are_not_repeats():
    replies = [{"recovery": [{"op": "set_config", "key": "a", "value": value}]} for value in (1, True, 1.0, 1)]
    outcome = repair(CASE, synthesizer=Scripted(*replies))
    assert labels(outcome)[1:] == ["undeclared effect"] * 3 + ["repeated"]


def test_a_final_failure_ends_the_loop():
    def giving_up(request):
        raise NoCandidate("stuck", "No idea.", final=True)

    assert labels(repair(CASE, synthesizer=giving_up)) == ["residual", "stuck"]


def test_a_cancelled_loop_can_run_again():
    strategy, cancel = Strategy(Scripted(RIGHT)), Event()
    loop = RepairLoop.start(CASE, Settings(), strategy)
    cancel.set()
    assert labels(loop.run(strategy, cancel)) == ["residual", "cancelled"]
    assert labels(loop.run(strategy)) == ["residual", "cancelled", "proved"]


@pytest.mark.parametrize(("stop", "attempts"), [(True, 0), (False, 1)])
def test_a_failure_on_the_hidden_states_can_end_the_case(stop, attempts):
    settings, strategy = Settings("paper", development=1), Strategy(Scripted(RIGHT), stop_on_hidden=stop)
    outcome = RepairLoop.start(CASE, settings, strategy).run(strategy)
    assert (outcome.first_verdict.dev.passed, outcome.first_verdict.admitted, outcome.attempts) == (1, False, attempts)


def test_a_proposal_enters_the_loop_with_its_mutation_frozen(tmp_path):
    flawed = PROPOSAL | to_builtins(CASE.programs)
    model = Scripted(RIGHT, flawed, PROPOSAL, RIGHT)
    strategy = Strategy(model)
    with Writer.create(tmp_path / "run.jsonl", "") as writer:
        outcome = RepairLoop.start(CASE, Settings(), strategy, writer, proposing=True).run(strategy)
    assert labels(outcome) == ["malformed", "residual", "malformed", "proved"]
    assert [(request.proposing, len(request.case.mutation)) for request in model.requests] == [
        *[(True, 0)] * 2,
        *[(False, 2)] * 2,
    ]
    with Recording(writer.path) as recording:
        recording.scan()
        run = recording.run(0)
        assert run.latest == outcome.case == CASE.with_programs(solve(CASE))
        assert first_mismatch(run, Settings()) is None


def test_a_task_with_no_usable_proposal_is_not_admitted():
    task, strategy = case_from_data({"instruction": "x"}, needs_mutation=False), Strategy(Scripted({"mutation": []}), 0)
    outcome = RepairLoop.start(task, Settings(), strategy, proposing=True).run(strategy)
    assert (outcome.verdict.admitted, outcome.label, outcome.attempts) == (False, "malformed", 0)


def test_an_unknown_feedback_mode_is_bad_input():
    with pytest.raises(BadInput, match="one of regenerate"):
        repair(CASE, feedback="loud")
