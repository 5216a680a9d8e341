"""What a credential looks like: by the name that it is kept under, or by its shape."""

import re
from collections.abc import Iterator
from functools import lru_cache

from evoundo_engine.harness.tree import Path

# A name must end in one of these, so that `max_tokens` and `token_limit` do not count.
_SECRET_WORD = (
    r"(?:token|secret|password|passwd|passphrase|credentials?|authorization|cookie|[_-](?:pass|pwd|pat|dsn|auth)"
    r"|(?:api|access|private|secret|signing|license|encryption|master|client|app|auth|subscription)[_ -]?key"
    r"|(?-i:[A-Z0-9]_KEY))"
)
_SECRET_NAME = re.compile(rf"(?:{_SECRET_WORD}|^(?:pass|pwd|pat|dsn|auth|bearer))$", re.IGNORECASE)
_SECRET_GROUP = re.compile(
    r"(?i)(?:secrets|credentials|passwords|cookies|api[_-]?keys|(?:^|api|auth|access)[_-]?tokens)$"
)
_FREE_FORM_GROUP = re.compile(r"(?:^|[_.-])(?:env|environment|headers)(?:$|\.)|[a-z]Headers$")
_RANDOM_RUN = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*[0-9])[A-Za-z0-9]{16}|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-")
# `${VAR}`, `$VAR`, `{env:VAR}` and `<placeholder>` point at a secret without holding it.
_REFERENCE = re.compile(r"(?:Bearer )?(?:\$\{\w+\}?|\$[A-Z_][A-Z0-9_]*|\{(?:env|file):[^}]*\}?|<[\w -]+>)")

# In each pattern, the last group that matched is the secret.
_IN_TEXT = [
    re.compile(pattern)
    for pattern in (
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z))",
        r"(?<![A-Za-z0-9])((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|npm_|pypi-"
        r"|tvly-|gsk_|xai-|pplx-|AIza|ya29\.|[0-9]{8,10}:AA)(?=[\w-]{0,80}[0-9A-Z])[\w-]{16,}"
        r"|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,2048}\.eyJ[\w-]{8,}\.[\w-]*)",
        r"\b(?:Bearer|Basic) ((?=[\w.~+/=-]{0,80}[0-9=])[\w.~+/=-]{8,})",
        r"://[^\s/:@]{0,256}:([^\s/@]{1,256})@",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]+)",
        r"(?i)[?&](?:key|sig|signature)=([\w.~%+/-]{8,})",
        rf"""(?i){_SECRET_WORD}\\?["']?[ \t]*[:=][ \t]*"""
        r"""(?:\\"([^"\\\n]+)|"((?:[^"\\\n]|\\.)+)|'([^'\n]+)|(?:Bearer |Basic )?([^\s"'\\,;&{\[][^\s"'\\,;&]{5,}))""",
        rf"""(?i)--[\w-]{{0,40}}?{_SECRET_WORD}(?:[ \t]+["']?|["'],\s*["'])([^\s"'-][^\s"']{{3,}})""",
    )
]


def is_secret(value: str | int, path: Path) -> bool:
    """Whether all of `value` is a credential, going by where it is kept."""
    names = [key for key in path if isinstance(key, str)]
    if isinstance(value, int):
        return bool(names) and value > 999 and names_a_secret(names[-1]) and not names[-1].lower().endswith("token")
    if not names or not value or _REFERENCE.fullmatch(value):
        return False
    if names_a_secret(names[-1]) or any(map(_SECRET_GROUP.search, names[-2:])):
        return True
    # Environment variables and headers take any name, so there a random-looking word is enough.
    free_form = any(map(_FREE_FORM_GROUP.search, names[-2:]))
    return free_form and not value.startswith(("/", "~", ".")) and _RANDOM_RUN.search(value) is not None


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    return _SECRET_NAME.search(name[-40:]) is not None


def secret_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where `text` holds credentials. Spans can overlap."""
    for pattern in _IN_TEXT:
        for match in pattern.finditer(text):
            group = match.lastindex or 0
            if not _REFERENCE.fullmatch(match[group]):
                yield match.span(group)
