"""Comments that stand between entries.

A comment goes with the entry below it. That alone would lose one written later above an entry that now goes, and
would double one that has passed to a neighbour. So they are counted too.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from evoundo_engine.documents.dialects import Dialect
from evoundo_engine.documents.layout import BREAKS, Member


class Line(Struct, eq=False):
    """An entry of the new text."""

    now: Member | None
    lead: str
    body: str
    trail: str = ""
    gap: str = ""


def settle_comments(lines: list[Line], versions: Sequence[list[Member]], dialect: Dialect) -> list[str]:
    """Mends the leads of `lines`, given the members after, now and before. Returns comments left over for the end."""
    after, now, before = (_count((member.lead for member in members), dialect) for members in versions)
    if not now and not before:
        return []
    wanted = now + before - after
    written = _count((line.lead for line in lines), dialect)
    surplus, missing = written - (wanted | before), (wanted & now) - written
    for line in lines:
        own = dialect.comment.findall(line.now.lead) if line.now else []
        for comment in dialect.comment.findall(line.lead):
            if surplus[comment] > 0 and comment not in own:
                surplus[comment] -= 1
                line.lead = re.sub(rf"\r?\n[ \t]*{re.escape(comment)}(?=\r?\n)", "", line.lead, count=1)

    kept = sorted(((line.now.entry.start, line) for line in lines if line.now), key=lambda pair: pair[0])
    left_over: list[str] = []
    for member in reversed(versions[1]):
        heir = bisect_left(kept, member.entry.start, key=lambda pair: pair[0])
        if heir < len(kept) and kept[heir][0] == member.entry.start:
            continue
        for comment in reversed(dialect.comment.findall(member.lead)):
            if missing[comment] > 0:
                missing[comment] -= 1
                if heir < len(kept):
                    _put_above(kept[heir][1], comment)
                else:
                    left_over.insert(0, comment)
    return left_over


def _put_above(line: Line, comment: str) -> None:
    below = line.lead if line.lead.startswith(BREAKS) else "\n" + line.lead
    last = below.rpartition("\n")[2]
    line.lead = "\n" + last[: len(last) - len(last.lstrip())] + comment + below


def _count(leads: Iterable[str], dialect: Dialect) -> Counter[str]:
    return Counter(dialect.comment.findall("\n".join(leads)))
