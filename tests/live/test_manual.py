import re
from pathlib import Path

import pytest

from evoundo_engine import assert_reversible

PAGE = (Path(__file__).parents[2] / "docs" / "live.md").read_text()


def test_the_code_in_the_manual_runs_and_fails_as_shown():
    names = {"__name__": "manual"}
    for code in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(code, names)
    with pytest.raises(AssertionError) as raised:
        assert_reversible({"tools": {}}, names["install"], names["uninstall"])
    assert str(raised.value).partition("replay it")[0] in PAGE
