"""A case as people would type it: a line for each step of a program, and for each entry of the state."""

from collections.abc import Iterator

from evoundo_engine.documents.dialects import DIALECTS, Dialect
from evoundo_engine.documents.reading import ParseError, read_value
from evoundo_engine.documents.syntax import Syntax
from evoundo_engine.documents.undo import restore_at
from evoundo_engine.errors import BadInput
from evoundo_engine.harness.tree import Value
from evoundo_engine.language.case import Case, Programs


def case_text(case: Case, syntax: Syntax) -> str:
    data, dialect = case.to_data(), DIALECTS[syntax]
    if syntax == "json":
        return _json(data, dialect, 3) + "\n"
    text = "".join(f"{line}\n" for line in (_toml if syntax == "toml" else _yaml)(data, dialect, ()))
    try:
        read_value(text, syntax)
    except ParseError:
        raise BadInput(f"{case.name} holds a value, such as null, that {syntax.upper()} cannot. Use .json.") from None
    return text


def with_programs_of(source: str, text: str, syntax: Syntax) -> str:
    """`text`, with the programs of the case in `source`, and all its other bytes as they are."""
    for part in Programs.__struct_fields__:
        text = restore_at(syntax, text, source, (part,))
    return text


def _json(value: Value, dialect: Dialect, levels: int) -> str:
    if levels and value and isinstance(value, dict):
        lines = [f"{dialect.key(key)} {_json(child, dialect, levels - 1)}" for key, child in value.items()]
    elif levels and value and isinstance(value, list):
        lines = [dialect.spell(item) for item in value]
    else:
        return dialect.spell(value)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n" + ",\n".join("  " + line.replace("\n", "\n  ") for line in lines) + f"\n{closing}"


def _yaml(data: dict[str, Value], dialect: Dialect, path: tuple[str, ...]) -> Iterator[str]:
    indent = "  " * len(path)
    for key, value in data.items():
        if not value or not isinstance(value, dict | list) or len(path) == 2:
            yield f"{indent}{dialect.key(key)} {dialect.spell(value)}"
            continue
        yield indent + dialect.key(key)
        if isinstance(value, dict):
            yield from _yaml(value, dialect, (*path, key))
        else:
            yield from (f"{indent}  - {dialect.spell(item)}" for item in value)


def _toml(data: dict[str, Value], dialect: Dialect, path: tuple[str, ...]) -> Iterator[str]:
    for key, value in data.items():
        if not value or not isinstance(value, dict | list) or len(path) == 2:
            yield f"{dialect.key(*path, key)} {dialect.spell(value)}"
        elif isinstance(value, dict):
            yield from _toml(value, dialect, (*path, key))
        else:
            yield from (f"{dialect.key(*path, key)} [", *(f"  {dialect.spell(item)}," for item in value), "]")
