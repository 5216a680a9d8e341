"""What a scope holds today: the files that are tracked, and those that are in trouble."""

from pathlib import Path
from typing import NamedTuple

from evoundo_engine.errors import BadInput
from evoundo_engine.ledger.files import read_tracked
from evoundo_engine.ledger.scanning import Scan
from evoundo_engine.ledger.scope import Scope, shown
from evoundo_engine.ledger.trees import parse_error


class Survey(NamedTuple):
    tracked: dict[str, list[str]]  # by whose files they are, as in "Codex, user"
    unparsed: list[str]  # a sentence for each
    unkept: list[str]  # likewise, for each file of which there can be no copy
    covers_user: bool

    @property
    def left_out(self) -> str:
        others = "all other files" if self.covers_user else "all other files, those outside this folder too"
        return f"Not tracked: transcripts, caches, logins, and {others}. Add files with --include PATTERN."


def survey(scope: Scope) -> Survey:
    found = Scan(scope)
    result = Survey({}, [], [f"{shown(name)} could not be read" for name in found.blind], bool(scope.choices["home"]))
    for name in sorted(found.signatures):
        if rule := scope.rule_for(name):
            owner = (rule.profile or "no known agent") + (", user" if name.startswith("/") else "")
            result.tracked.setdefault(owner, []).append(shown(name))
            _check(scope.folder, name, result)
    return result


def _check(folder: Path, name: str, result: Survey) -> None:
    try:
        file = read_tracked(folder / name)
    except BadInput as error:
        result.unkept.append(f"{shown(name)} holds a login and does not parse ({error})")
        return
    if file.unkept:
        result.unkept.append(f"{shown(name)} {file.unkept}")
    elif problem := parse_error(name, file):
        result.unparsed.append(f"{shown(name)}, {problem}")
