"""Which files a ledger tracks. A file's name is its path from the ledger's folder, or else its absolute path."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, Self

from evoundo_engine.errors import BadInput
from evoundo_engine.ledger.files import File
from evoundo_engine.ledger.patterns import Matcher, Rule, is_wild
from evoundo_engine.ledger.profile import OTHER, Profile, holds_an_agent, profiles


class Scope:
    """`choices` is what the user and the folder decided; `rules` follows from it, by base, where "" is the folder."""

    def __init__(self, folder: Path, choices: Mapping[str, Any], rules: Mapping[str, list[Rule]]) -> None:
        self.folder = folder
        self.choices = choices
        self.rules = rules
        self._prefix = f"{str(folder).rstrip('/')}/"
        self.matchers = {
            f"{base.rstrip('/')}/" if base else self._prefix: Matcher(each) for base, each in rules.items()
        }

    @classmethod
    def choose(cls, folder: Path, include: Sequence[str] | None, user: bool, earlier: Scope | None) -> Self:
        """Today's scope. All that was chosen before stays, so that no command needs it said again."""
        was: Mapping[str, Any] = earlier.choices if earlier else {"include": [], "home": "", "own": {}}
        home = str(Path.home().resolve()) if user else was["home"]
        patterns = was["include"] if include is None else list(include)
        # A repository that the user did not name is a project, whatever its own config.yaml may look like.
        may_be_own = not (user and (folder / ".git").exists())
        own: dict[str, list[str]] = {}
        for profile in profiles().values():
            bases = {*was["own"].get(profile.name, ())}
            if "" not in bases and (profile.is_named(folder) or (may_be_own and profile.has_signs(folder))):
                bases.add("")
            for variable, path in profile.variables.items():
                if value := os.environ.get(variable):
                    moved = Path(value, path).expanduser().resolve()
                    bases |= {""} if moved == folder else {str(moved)} if user else set()
            own[profile.name] = sorted(bases)
        if may_be_own and not (patterns or any("" in bases for bases in own.values()) or holds_an_agent(folder)):
            own[OTHER] = [""]
        choices = {"include": patterns, "home": home, "own": own}

        around = [rule for profile in profiles().values() for rule in _rules_around(profile)]
        rules = {"": around + [_included(pattern) for pattern in choices["include"]]}
        if home and home != str(folder):
            rules[home] = around
        for profile in profiles().values():
            for base in own[profile.name]:
                rules[base] = [*rules.get(base, ()), *_rules(profile, profile.inside)]
        return cls(folder, choices, rules)

    @classmethod
    def loads(cls, folder: Path, text: str) -> Self:
        choices, rules = json.loads(text)
        return cls(folder, choices, {base: [Rule(*rule) for rule in each] for base, each in rules.items()})

    def dumps(self) -> str:
        return json.dumps([self.choices, self.rules])

    def name_of(self, path: str) -> str:
        return path.removeprefix(self._prefix)

    def rule_for(self, name: str) -> Rule | None:
        return next(filter(None, (matcher.rule for matcher in self._matchers_at(name))), None)

    def tracks(self, name: str, *versions: File) -> bool:
        """A link to a folder is tracked wherever that folder may hold tracked files."""
        is_folder_link = any(file.link and not file.mode for file in versions)
        return any(each.rule or (is_folder_link and each.names != []) for each in self._matchers_at(name))

    def _matchers_at(self, name: str) -> Iterator[Matcher]:
        path = name if name.startswith("/") else self._prefix + name
        return (matcher.at(path[len(base) :]) for base, matcher in self.matchers.items() if path.startswith(base))


def shown(name: str) -> str:
    """A name or path as users read it."""
    home = f"{Path.home().resolve()}/" if name.startswith("/") else "/"
    return f"~/{name[len(home) :]}".rstrip("/") if f"{name}/".startswith(home) else name


def as_text(name: str) -> str:
    """With any byte that is not UTF-8 spelled out, so that JSON can hold it."""
    return name.encode(errors="backslashreplace").decode()


def checked_patterns(include: Iterable[str]) -> list[str]:
    patterns = [include] if isinstance(include, str) else list(include)
    for pattern in patterns:
        parts = PurePosixPath(pattern.removeprefix("!")).parts
        if not parts or parts[0] in ("/", "~") or ".." in parts:
            raise BadInput(f'The pattern "{pattern}" must be a path inside the folder, such as "prompts/**".')
    return patterns


def _included(pattern: str) -> Rule:
    path = PurePosixPath(pattern.removeprefix("!"))
    if pattern.startswith("!"):
        return Rule(str(path), "never")
    return Rule(str(path if is_wild(path.name) else path / "**"), "include")


def _rules_around(profile: Profile) -> Iterator[Rule]:
    yield from _rules(profile, profile.beside)
    for folder in profile.folders:
        yield from _rules(profile, profile.inside, f"{folder}/")


def _rules(profile: Profile, by_role: Mapping[str, Sequence[str]], prefix: str = "") -> Iterator[Rule]:
    return (Rule(prefix + pattern, role, profile.name) for role, patterns in by_role.items() for pattern in patterns)
