"""What goes back to a client."""

import json
from typing import NamedTuple, Self


class Reply(NamedTuple):
    status: int
    body: bytes
    media_type: str = "application/json"

    @classmethod
    def of(cls, content: object) -> Self:
        """Text is a picture in SVG."""
        if isinstance(content, str):
            return cls(200, content.encode(), "image/svg+xml")
        return cls(200, json.dumps(content, separators=(",", ":")).encode())

    @classmethod
    def refusal(cls, status: int, cause: str) -> Self:
        return cls(status, json.dumps({"error": cause}).encode())
