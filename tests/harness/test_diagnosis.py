"""Diagnosis of plain trees, whose lists have no ids and which no program made."""

import pytest

from evoundo_engine.harness.address import Region
from evoundo_engine.harness.diagnosis import diagnose


def hook(command, timeout=10):
    return {"matcher": "Bash", "hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def settings(*hooks):
    return {"hooks": {"PreToolUse": list(hooks)}}


GUARD, LINT, LOG = hook("guard.sh"), hook("lint.sh"), hook("log.sh")
LIST = 'hooks["PreToolUse"]'


@pytest.mark.parametrize(
    ("applied", "recovered", "found"),
    [
        ([GUARD, LINT, LOG], [GUARD, LINT], []),
        ([GUARD, LINT, LINT], [GUARD, LINT, LINT], [("leftover", f"{LIST}[2]", "mutation")]),
        ([GUARD, LINT, LOG], [LINT], [("lost_entry", f"{LIST}[0]", "recovery")]),
        ([GUARD], [GUARD], [("lost_entry", f"{LIST}[1]", "mutation")]),
        ([LINT], [LINT, GUARD], [("changed_order", LIST, "recovery")]),
        (
            [GUARD, hook("lint.sh", 60)],
            [GUARD, hook("lint.sh", 30)],
            [("stale_value", f'{LIST}[1]["hooks"][0]["timeout"]', "recovery")],
        ),
    ],
)
def test_residuals_in_a_list_of_hooks(applied, recovered, found):
    residuals = diagnose(settings(GUARD, LINT), settings(*applied), settings(*recovered))
    assert [(each.defect, each.address, each.culprit.phase) for each in residuals] == found


def test_damage_outside_a_contract():
    (residual,) = diagnose({"a": 1, "b": 1}, {"a": 2, "b": 1}, {"a": 1}, contract=Region([("a",)]))
    assert (residual.defect, residual.address) == ("outside_contract", "b")
