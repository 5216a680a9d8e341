"""How deep JSON text nests, found at the speed of C. A decoder takes more depth than Python's stack can walk."""

_AS_SQUARE = bytes.maketrans(b"{}", b"[]")
_ALL_BUT_BRACKETS_AND_QUOTES = bytes(set(range(256)) - set(b'[]{}"'))


def nests_deeper(valid_json: bytes, limit: int) -> bool:
    if len(valid_json) <= 2 * limit or valid_json.count(b"[") + valid_json.count(b"{") <= limit:
        return False
    unescaped = valid_json.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(_AS_SQUARE, _ALL_BUT_BRACKETS_AND_QUOTES)
    brackets = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    for _ in range(limit):
        brackets = brackets.replace(b"[]", b"")  # the innermost level
    return bool(brackets)
