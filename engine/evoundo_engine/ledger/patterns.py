"""Glob patterns, matched one name at a time, so that a walk enters only the folders that can hold a match."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Final, NamedTuple

STAGED_SUFFIX: Final = ".evoundo-tmp"

# Logins with their backups, litter, and ledgers, in any folder. Only a pattern that spells such a name out reaches it.
_LOGINS: Final = (
    r"(?:\.env|(?:\.credentials|(?:mcp-)?auth|auth-profiles|oauth_creds|\.anthropic_oauth)\.json)(?:[.-].*)?"
    r"|mcp-(?:oauth-)?tokens.*|\.claude\.json\..+|\.(?:envrc|netrc|npmrc|pypirc|git-credentials|ssh|aws|gnupg)"
    r"|id_(?:rsa|ecdsa|ed25519)"
)
_UNWANTED = re.compile(
    rf"{_LOGINS}|\.git|\.venv|node_modules|__pycache__|\.DS_Store|\.(?:mypy|pytest|ruff)_cache|\..*\.sw[opx]|.*~|\.#.*"
    rf"|.*\.tmp\.[0-9a-f.]+|.*{re.escape(STAGED_SUFFIX)}|.*-[0-9a-f]{{12}}\.(?:lock|sqlite3(?:-journal)?)"
)
_TRACKING = ("settings", "prompts", "files", "include")  # of several that match, the first stands


class Rule(NamedTuple):
    """`role` is one that tracks, or "never", or "left_out", which hides a name from `include`'s wildcards alone."""

    pattern: str
    role: str
    profile: str = ""


class Matcher:
    """The rules that are still alive at one path, each with what is left of its pattern."""

    def __init__(self, rules: Iterable[Rule], known: dict[frozenset[Rule], Matcher] | None = None) -> None:
        self._known = {} if known is None else known
        self._named: dict[str, list[Rule]] = {}
        self._wild: dict[str, list[Rule]] = {}
        self._steps: dict[tuple[str | bool, ...], Matcher] = {}
        self._ended: list[Rule] = []
        for rule in rules:
            self._add(rule)

    @cached_property
    def rule(self) -> Rule | None:
        """The rule that tracks a file at this path. A known agent's goes before one of no profile."""
        tracking = (rule for rule in self._ended if rule.role in _TRACKING)
        return min(tracking, key=lambda rule: (_TRACKING.index(rule.role), rule.profile or "~"), default=None)

    @cached_property
    def names(self) -> list[str] | None:
        """The only names that can lead to a tracked file, or `None` if the folder must be listed."""
        if any(rule.role in _TRACKING for rules in self._wild.values() for rule in rules):
            return None
        return [name for name, rules in self._named.items() if any(rule.role in _TRACKING for rule in rules)]

    def step(self, name: str) -> Matcher:
        unwanted = _UNWANTED.fullmatch(name) is not None
        globs = () if unwanted else [glob for glob in self._wild if glob == "**" or fnmatchcase(name, glob)]
        key = (name in self._named and name, *globs)
        if key not in self._steps:
            self._steps[key] = self._after(self._named.get(name, []), [r for glob in globs for r in self._wild[glob]])
        return self._steps[key]

    def at(self, path: str) -> Matcher:
        for name in path.split("/"):
            self = self.step(name)
        return self

    def _add(self, rule: Rule) -> None:
        head, _, rest = rule.pattern.partition("/")
        tail = Rule(rest, rule.role, rule.profile)
        if not head:
            self._ended.append(rule)
        elif head == "**":
            self._wild.setdefault(head, []).append(rule)
            self._add(tail)
        else:
            (self._wild if is_wild(head) else self._named).setdefault(head, []).append(tail)

    def _after(self, named: list[Rule], wild: list[Rule]) -> Matcher:
        ended = {rule.role for rule in named + wild if not rule.pattern}
        if "left_out" in ended:
            wild = [rule for rule in wild if rule.role != "include"]
        rules = frozenset(() if "never" in ended else named + wild)
        if rules not in self._known:
            self._known[rules] = Matcher(rules, self._known)
        return self._known[rules]


def is_login(name: str) -> bool:
    return re.fullmatch(_LOGINS, name) is not None


def is_wild(name: str) -> bool:
    return "*" in name or "?" in name or "[" in name
