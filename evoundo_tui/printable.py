"""The one place that makes users' and models' text safe to show: no character in it can drive the terminal."""

import re

# C0 and C1 controls, lone surrogates, and the invisible marks that break lines or reverse the text around them.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


def printable(text: str) -> str:
    """One line of `text`, with each control character, a newline too, written as its escape."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
