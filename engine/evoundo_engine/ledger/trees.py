"""Files as trees, and the addresses that a profile gives to the paths in them."""

from collections.abc import Iterator
from functools import lru_cache

from evoundo_engine.documents.reading import ParseError, read_value
from evoundo_engine.documents.syntax import Syntax, syntax_of
from evoundo_engine.documents.versions import document_of
from evoundo_engine.harness.tree import ABSENT, Path, Value
from evoundo_engine.ledger.files import NOTHING, File
from evoundo_engine.ledger.profile import OTHER, profiles
from evoundo_engine.ledger.scope import Scope, as_text, shown


def syntax_among(name: str, *files: File) -> Syntax:
    """The syntax of a file with these versions. One that parses settles it for the others."""
    found = (syntax_of(name, text) for file in files if (text := file.text))
    return next((syntax for syntax in found if syntax != "text"), syntax_of(name, ""))


@lru_cache(8)
def tree_of(file: File, syntax: Syntax) -> Value:
    """A dict or a list, where no file and an empty one are `{}`. `ABSENT` if the file can only be handled as text."""
    text = "" if file == NOTHING else file.text
    if syntax == "text" or text is None:
        return ABSENT
    try:
        value = {} if file == NOTHING else _read(text, syntax)
    except ParseError:
        return ABSENT
    return {} if value is None else value if isinstance(value, dict | list) else ABSENT


def parse_error(name: str, file: File) -> ParseError | None:
    syntax = syntax_of(name, "")
    if syntax == "text" or file.data is None:
        return None
    if file.text is None:
        return ParseError(1, "it is not UTF-8 text")
    try:
        _read(file.text, syntax)
    except ParseError as error:
        return error
    return None


def _read(text: str, syntax: Syntax) -> Value:
    """JSON is read in C. Any other parse is shared with the undo and the masking of the same text."""
    return read_value(text, syntax, allow_repeats=True) if syntax == "json" else document_of(text, syntax).root.value


class Addresses:
    """For one file. Its settings spread over the surfaces; any other file is one cell."""

    def __init__(self, scope: Scope, name: str) -> None:
        rule = scope.rule_for(name)
        self.has_settings = not rule or rule.role in ("settings", "include")
        self.whole: tuple[str, str] = ("prompts" if rule and rule.role == "prompts" else "files", as_text(shown(name)))
        self.profile = profiles()[rule.profile if rule else OTHER]

    def of(self, path: Path) -> Path:
        """The address of a path within the file."""
        if not path or not self.has_settings or not isinstance(key := path[0], str):
            return (*self.whole, *path)
        if (surface := self.profile.groups.get(key)) and len(path) > 1 and isinstance(path[1], str):
            return (surface, *path[1:])
        surface = surface or self.profile.keys.get(key, "config")
        return (surface, *path[surface == "middleware" :])

    def paths_at(self, address: Path) -> Iterator[Path]:
        """Each path within the file that could have this address."""
        keys = [*self.profile.groups, *self.profile.keys]
        for path in dict.fromkeys([address[1:], address[2:], *((key, *address[1:]) for key in keys)]):
            if self.of(path) == address:
                yield path
