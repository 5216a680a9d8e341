"""Where the server is, and the credentials for it, which go into a header and nowhere else."""

import os
import re
from base64 import b64encode
from typing import Final
from urllib.parse import unquote, urlsplit

from evoundo_engine.errors import BadInput
from evoundo_engine.harness.masking import MASK

KEY_VARIABLE: Final = "EVOUNDO_API_KEY"

_PRINTABLE: Final = re.compile(r"[!-~]*")


class Endpoint:
    def __init__(self, url: str) -> None:
        url = url.strip()
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            self.port = parts.port
            self.host = (parts.hostname or "").encode("idna").decode()
            # A password with a bare /, ? or # in it spills out of the login, and would be shown.
            spilled = parts.query or parts.fragment or "@" in parts.path
            valid = parts.scheme in ("http", "https") and self.host and _PRINTABLE.fullmatch(self.host + parts.path)
        except ValueError:
            valid = False
        if not valid or spilled:
            raise BadInput("The server's URL should look like http://127.0.0.1:8000, with or without /v1.")
        self.secure = parts.scheme == "https"
        self.path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1") + "/v1"
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{self.path}"

        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not _PRINTABLE.fullmatch(key):
            raise BadInput(f"{KEY_VARIABLE} holds a space or another character that no key has.")
        password = unquote(parts.password or "")
        login = b64encode(f"{unquote(parts.username)}:{password}".encode()).decode() if parts.username else ""
        self.authorization = f"Bearer {key}" if key else login and f"Basic {login}"
        self._secrets = [secret for secret in (key, login, password) if secret]

    def redact(self, text: str) -> str:
        """A server's words, which may quote the header that it refused."""
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text
