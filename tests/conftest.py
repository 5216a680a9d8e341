import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """No test may see, or write to, the folders of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    redirects = ("XDG_", "EVOUNDO_TUI_", "EVOUNDO_API_", "CLAUDE_", "CODEX_", "GEMINI_", "OPENC", "HERMES_")
    for name in [name for name in os.environ if name.startswith(redirects)]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("HOME", str(home))
    return home


@pytest.fixture
def shared():
    """Outside test data, which may lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the outside test data")
    return folder
