"""What each mode tells a model, read from the prompts themselves."""

import pytest
from msgspec import structs

from evoundo_engine import case_from_data, repair
from evoundo_engine.synthesis.feedback import FEEDBACK_MODES, MAX_LINES
from evoundo_engine.synthesis.loop import RepairLoop, Strategy
from evoundo_engine.synthesis.vllm.prompts import Prompts
from evoundo_engine.verifier import judging
from evoundo_engine.verifier.verdict import Settings
from tests.examples import example

CASE = example("swap-search")
FACTS = {
    "rejection": "ejected",
    "reason": "residual",
    "values": "to absent",
    "defect": "lost entry",
    "address": 'tools["search"]',
    "order": "writes, in order",
    "advice": "capture it first",
}


def requests(case, mode, settings=None, reply="", budget=2):
    seen = []
    strategy = Strategy(lambda request: seen.append(request) or reply, budget, mode)
    RepairLoop.start(case, settings or Settings(), strategy).run(strategy)
    return seen


def task(request):
    return Prompts().messages(request)[-1]["content"]


@pytest.mark.parametrize(
    ("mode", "told"),
    [
        ("regenerate", set()),
        ("generic", {"rejection"}),
        ("raw", {"rejection", "reason", "address", "values"}),
        ("typed", {"rejection", "reason", "defect"}),
        ("exact", {"rejection", "reason", "defect", "address", "order"}),
        ("prescriptive", {"rejection", "reason", "defect", "address", "advice"}),
    ],
)
def test_each_mode_tells_what_it_should_and_no_more(mode, told):
    feedback = requests(CASE, mode)[0].feedback
    assert {fact for fact, words in FACTS.items() if words in feedback} == told


@pytest.mark.parametrize("name", ["archive-notes", "audit-trail", "cache-first", "export-metrics", "rename-shell"])
@pytest.mark.parametrize("mode", ["generic", "typed"])
def test_coarse_modes_name_no_key_or_step_even_after_a_malformed_reply(mode, name):
    for request in requests(example(name), mode, reply={"recovery": [{"op": "set_config", "key": "k"}]}):
        assert not set(request.feedback) & set('["0123456789')


def test_escalate_starts_coarse_and_turns_exact():
    first, second = requests(CASE, "escalate")
    assert first.feedback == requests(CASE, "typed")[0].feedback
    assert second.feedback == requests(CASE, "exact")[1].feedback != requests(CASE, "typed")[1].feedback


def test_regenerate_sees_nothing_of_any_attempt():
    first, second = map(task, requests(CASE, "regenerate"))
    assert first == second
    assert "unregister_tool" not in first
    assert "unregister_tool" in task(requests(CASE, "generic")[0])


def test_the_modes_differ_only_in_what_they_say_of_the_rejection():
    bare = task(requests(CASE, "regenerate")[0]).split("\n\n")
    for mode in FEEDBACK_MODES[1:]:
        state, rejected, *rest = task(requests(CASE, mode)[0]).split("\n\n")
        assert [state, *rest] == bare
        assert rejected.endswith(requests(CASE, mode)[0].feedback)


@pytest.mark.parametrize("mode", FEEDBACK_MODES)
@pytest.mark.parametrize("settings", [Settings(), Settings("paper"), Settings("paper", development=1)])
def test_no_prompt_depends_on_the_hidden_states(mode, settings, monkeypatch):
    before = list(map(task, requests(CASE, mode, settings)))
    generate = judging.counterfactuals

    def with_other_hidden_states(case, settings):
        columns = generate(case, settings).items()
        return {cell: column[: settings.development] + [{"canary": 1}] * settings.hidden for cell, column in columns}

    monkeypatch.setattr(judging, "counterfactuals", with_other_hidden_states)
    assert list(map(task, requests(CASE, mode, settings))) == before != []


def test_a_raw_trace_masks_a_secret_even_where_it_is_cut_short():
    secret = "q7" * 100
    state = {"config": {"copy": secret, "password": secret}}
    case = case_from_data(
        {"state": state, "mutation": [{"op": "delete_config", "key": "copy"}], "contract": ["config"]}
    )
    feedback = requests(case, "raw", Settings("paper"))[0].feedback
    assert 'config["copy"] from "<masked>" to absent' in feedback


@pytest.mark.parametrize("mode", FEEDBACK_MODES)
def test_feedback_is_bounded(mode):
    case = case_from_data({"mutation": [{"op": "delete_config", "key": f"k{number}"} for number in range(500)]})
    for variant in (case, structs.replace(case, contract=["config"])):
        assert len(requests(variant, mode, Settings("paper"), budget=1)[0].feedback) < 200 * MAX_LINES
        assert repair(variant, feedback=mode).verdict.admitted
