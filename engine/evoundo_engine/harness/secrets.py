"""What a credential looks like: by the name that it is kept under, or by its shape."""

import re
from collections.abc import Iterator
from functools import lru_cache

from evoundo_engine.harness.tree import Path

# A name must end in one of these, so that `max_tokens` and `token_limit` do not count.
_SECRET_WORD = (
    r"(?:token|secret|password|passwd|passphrase|mnemonic|credentials?|authorization|cookie"
    r"|[_-](?:pass|pwd|pat|dsn|auth)|(?-i:[A-Z0-9]_KEY)"
    r"|(?:api|access|private|secret|signing|license|encryption|master|client|app|auth|subscription)[_ -]?key)"
)
_SECRET_NAME = re.compile(rf"(?:{_SECRET_WORD}|^(?:pass|pwd|pat|dsn|auth|bearer))$", re.IGNORECASE)
_SECRET_GROUP = re.compile(
    r"(?i)(?:secrets|credentials|passwords|cookies|api[_-]?keys|(?:^|api|auth|access)[_-]?tokens)$"
)
_ABOUT_A_SECRET = frozenset({"description", "impl", "provider", "source", "type"})  # such a group's other members

# A name with one of these anywhere, as in `API_KEY_PROD`, marks a secret only where the value looks random too.
_HINT = r"(?i:key|token|secret|pass|auth|credential|session|cookie|jwt|refresh|access|webhook)"
_HINTING_NAME = re.compile(rf"{_HINT}|(?:^|[_.-])(?:env|environment|headers)(?:$|\.)|[a-z]Headers$")
_RANDOM = r"(?:(?<![A-Za-z0-9])(?=[A-Za-z]*+[0-9])(?=[0-9]*+[A-Za-z])[A-Za-z0-9]{16}|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-)"
_RANDOM_RUN = re.compile(_RANDOM)
_RANDOM_WORD = rf"((?=[\w+/-]{{0,24}}?{_RANDOM})[\w+/-]+=*)"

_NO_SECRET = re.compile(
    # These point at a secret without holding it: a variable, a command, a template, a vault's entry, a file.
    r"(?:Bearer )?(?:\$\{[\w:.]+?(?::?-)?\}?|\$(?:[A-Z_][A-Z0-9_]*|[0-9]|[a-z_]*(?:token|key|secret))|%\w+%"
    r"|\$\([^)]*\)?|\$?\{\{[^}]*\}*|\{(?:env|file):[^}]*\}?|<[\w /|-]+>)|op://.+|os\.environ/\w+"
    r"|(?:~|\.\.?|\$HOME|/(?:home|Users|etc|run|var|opt))/[\w./ -]+"
    # And these are settings, as in `"auth": "oauth"` or `"**/credentials": "deny"`.
    r"|(?i:none|null|true|false|yes|no|on|off|auto|always|never|allow|deny|ask|oauth2?|include|required|optional)"
)

_SCHEME = r"(?:(?:Bearer|Basic|Bot|Token|ApiKey) )?+"
_QUOTED = r"""\\"([^"\\\n]+)|"{1,3}((?:[^"\\\n]|\\.)+)|'{1,3}([^'\n]+)"""
_BARE = r"""(?![a-z_.]+[(\[]|\$\()([^\s"'\\,;&{\[][^\s"'\\,;&]{5,})"""  # but no call, as in `token = read()`

# In each pattern, the last group that matched is the secret. It needs one of the marks in its key, so most of them are
# never compiled, or run on a short text.
_IN_TEXT = {
    "-----BEGIN": r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|\Z))",
    "- _ AIza ya29 :AA AKIA ASIA eyJ": (
        r"(?<![A-Za-z0-9])((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|pypi-|tvly-|gsk_"
        r"|(?:hf|npm|sbp|dop_v1|shpat|whsec)_(?=[A-Za-z0-9]{16})|xai-|pplx-|AIza|ya29\.|(?:bot)?[0-9]{8,10}:AA)"
        r"(?=[\w-]{0,80}[0-9A-Z])[\w-]{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,2048}+\.eyJ[\w-]{8,}\.[\w-]*)"
    ),
    "Bearer Basic": r"\b(?:Bearer|Basic) ((?=[\w.~+/=-]{0,80}[0-9=])[\w.~+/=-]{8,})",
    "@": rf"""://(?:[^\s/:@]{{0,256}}+:([^\s/"']{{1,256}})|(?={_RANDOM})(\w+))@""",
    ".com/": r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|office\.com/webhookb2)/([\w/@-]+)",
    # Hosted MCP servers and webhooks keep their key in the path. On a code host, such a word is a commit.
    "://": (
        r"""://(?![\w.-]{0,64}(?:github|gitlab|bitbucket|codeberg|huggingface))[^\s"'?#]{1,256}?/"""
        r"([0-9a-f]{32,}+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b"
    ),
    "=": rf"""(?i:[?&](?:key|sig|signature)=)([\w.~%+/-]{{8,}})|\b[A-Z][A-Z0-9_]++=["']?{_RANDOM_WORD}""",
    "= :": (
        rf"""(?i)(?:{_SECRET_WORD}|\b(?-i:PASS|Pwd)(?==))\\?["']?\]?(?:: str\b)?[ \t]*+(?::=|=>|:\*\*|[:=])[ \t]*+"""
        rf"(?:[>|]-?\n[ \t]+)?(?:{_QUOTED}|{_SCHEME}{_BARE})"
    ),
    "--": (
        rf"(?i)(?<![\w-])--(?!no-)[\w-]{{0,40}}?{_SECRET_WORD}"
        r"""(?:[ \t]+["']?|["'],\s*["'])([^\s"'-][^\s"']{3,})"""
    ),
    "curl mysql sshpass password": (
        r"""(?:curl\b[^\n]{0,200}? (?:-u|--user)[ =]?["']?[^\s:"']{0,256}+:|sshpass -p ?["']?"""
        r"""|mysql[a-z]{0,8} [^\n]{0,200}?(?<= )-p["']?|login \S{1,256}+\s++password )([^\s"']{3,})"""
        r"|<password>([^<\n]+)"
    ),
}
_BY_MARKS = [(marks.split(), pattern) for marks, pattern in _IN_TEXT.items()]
_AFTER_A_HINT = rf"{_HINT}[\w-]{{0,24}}+\W{{1,8}}?(?:is )?{_RANDOM_WORD}"
_LONG_WORD = re.compile(r"(?<![\w+-])[\w+-]{16,}")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")


def is_secret(value: str | int, path: Path) -> bool:
    """Whether all of `value` is a credential, going by where it is kept."""
    names = [key for key in path if isinstance(key, str)][-2:]
    if not names or not value:
        return False
    if isinstance(value, int):
        return value > 999 and names_a_secret(names[-1]) and not names[-1].lower().endswith("token")
    if _NO_SECRET.fullmatch(value):
        return False
    if names_a_secret(names[-1]) or (names[-1] not in _ABOUT_A_SECRET and any(map(_names_a_group, names))):
        return True
    # Environment variables and headers take any name, so there too a random-looking word is enough.
    return (
        _RANDOM_RUN.search(value) is not None
        and len(value.split(maxsplit=2)) <= 2  # longer text is searched instead
        and not value.startswith(("/", "~", "."))
        and any(map(_HINTING_NAME.search, names))
    )


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    return _SECRET_NAME.search(name[-40:]) is not None


@lru_cache(maxsize=4096)
def _names_a_group(name: str) -> bool:
    return _SECRET_GROUP.search(name[-40:]) is not None


def secret_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where `text` holds credentials. Spans can overlap."""
    patterns = [pattern for marks, pattern in _BY_MARKS if any(map(text.__contains__, marks))]
    long_words = list(_LONG_WORD.finditer(text))
    if any(_RANDOM_RUN.search(word[0]) for word in long_words):
        patterns.append(_AFTER_A_HINT)
    for pattern in patterns:
        for match in re.finditer(pattern, text):
            group = match.lastindex or 0
            if not _NO_SECRET.fullmatch(match[group]):
                yield match.span(group)
    for word in long_words:
        if len(word[0]) >= 20 and any(map(_is_scrambled, _LONG_RUN.findall(word[0]))):
            yield word.span()


def _is_scrambled(run: str) -> bool:
    """Most keys change case every two or three characters. A camel-case name does so less, and a hash never."""
    return run != run.lower() and run != run.upper() and len(run) < 3 * len(_SYLLABLE.findall(run))
