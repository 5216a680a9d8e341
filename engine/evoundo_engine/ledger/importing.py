"""Puts a past before the ledger's first record, from git or from an older copy of a file."""

from collections.abc import Sequence
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from evoundo_engine.errors import BadInput
from evoundo_engine.ledger import git
from evoundo_engine.ledger.describing import describe
from evoundo_engine.ledger.files import MAX_FILE_BYTES, NOTHING, TOO_LARGE, File, is_shared, read_whole
from evoundo_engine.ledger.history import Change
from evoundo_engine.ledger.scope import shown
from evoundo_engine.ledger.session import Session
from evoundo_engine.ledger.shared import tracked_part
from evoundo_engine.ledger.versions import NO_VERSION, Version, outline


class _Step(NamedTuple):
    time: float
    message: str
    pairs: dict[str, tuple[Version, Version]]


def import_git(session: Session) -> list[Change]:
    """The first commit is the new baseline. A file that git does not know is never taken for one that was created."""
    store, scope = session.store, session.scope
    if store.get("git"):
        raise BadInput(f"{shown(str(scope.folder))}: its git history is imported already.")
    started = float(store.get("started") or 0)
    versions: dict[str, Version] = {}
    steps = []
    commits = git.commits(scope.folder, next(iter(scope.matchers.values())).names or ["."])
    with git.object_reader(scope.folder, MAX_FILE_BYTES) as read:
        for commit in (commit for commit in commits if commit.time <= started):
            pairs = {}
            for name, (mode, object_id) in commit.files.items():
                if scope.rule_for(name) and not is_shared(name) and (not mode or S_ISREG(mode)):
                    file = _committed(session, name, mode, read(object_id)) if mode else NOTHING
                    old = versions.get(name, NO_VERSION)
                    versions[name] = store.versions.save(file, old)
                    pairs[name] = (old, versions[name])
            steps += [_Step(commit.time, commit.title, pairs)] if pairs else []
    uncommitted = {name: (old, session.history.earliest(name)) for name, old in versions.items() if old != NO_VERSION}
    changes = _prepend(session, [*steps[1:], _Step(started, "edits since the last commit", uncommitted)])
    if changes:
        store.put("git", "imported")
    return changes


def import_copy(session: Session, copy: Path, name: str | None) -> list[Change]:
    file = read_whole(copy)
    if file.data is None:
        raise BadInput(f"{copy}: {f'it {file.unkept}' if file.unkept else 'there is no such file'}.")
    name = _guess_name(session, copy) if name is None else _tracked_name(session, name)
    earliest = session.history.earliest(name)
    if is_shared(name):
        file = tracked_part(Path(name).name, file)
    else:  # a copy's own mode says nothing about the original's
        file = File(file.data, outline(earliest).mode or file.mode, outline(earliest).link)
    pairs = {name: (session.store.versions.save(file, earliest), earliest)}
    return _prepend(session, [_Step(copy.stat().st_mtime, f"edits since {copy.name}", pairs)])


def _committed(session: Session, name: str, git_mode: int, data: bytes | None) -> File:
    """Git keeps only whether a file is executable, so the rest of the mode is today's."""
    known = outline(session.history.earliest(name))
    mode = known.mode or 0o644
    if bool(git_mode & 0o100) != bool(mode & 0o100):
        mode = mode | (mode & 0o444) >> 2 if git_mode & 0o100 else mode & ~0o111
    if data is None:
        return known if known.unkept else File(None, mode, known.link, TOO_LARGE)
    return File(data, mode, known.link)


def _tracked_name(session: Session, given: str) -> str:
    path = Path(given).expanduser()
    for base in (session.scope.folder, Path.cwd()):
        name = session.scope.name_of(str((base / path).parent.resolve() / path.name))
        if given in session.tracked or session.scope.rule_for(name):
            return given if given in session.tracked else name
    raise BadInput(f"{given} is not a tracked file. Add it with `record --include`.")


def _guess_name(session: Session, copy: Path) -> str:
    others = [name for name in session.tracked if (session.scope.folder / name).resolve() != copy.resolve()]
    names = [name for name in others if Path(name).name in copy.name]
    names = names or [name for name in others if Path(name).stem in copy.name and Path(name).suffix == copy.suffix]
    near = [name for name in names if (session.scope.folder / name).parent.resolve() == copy.parent.resolve()]
    if len(near or names) != 1:
        choices = f" It could be {' or '.join(map(shown, names[:5]))}." if names else ""
        raise BadInput(f"{copy}: say which file it is a copy of, with --of.{choices}")
    return (near or names)[0]


def _prepend(session: Session, steps: Sequence[_Step]) -> list[Change]:
    steps = [step._replace(pairs={n: pair for n, pair in step.pairs.items() if pair[0] != pair[1]}) for step in steps]
    steps = [step for step in steps if step.pairs]
    oldest = session.history.oldest()
    changes = []
    for position, step in enumerate(steps, min(oldest.position if oldest else 0, 0) - len(steps)):
        blank = Change(len(session.history) + 1, step.time, step.message, [], position)
        changes.append(describe(session, blank, step.pairs))
        session.history.add(changes[-1])
    return changes
