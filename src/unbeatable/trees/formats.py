"""The formats in which a tree is written."""

from unbeatable.core.errors import InputError
from unbeatable.core.words import quoted
from unbeatable.trees.as_dot import as_dot
from unbeatable.trees.as_json import as_json
from unbeatable.trees.as_svg import as_svg
from unbeatable.trees.as_text import Screen, as_text
from unbeatable.trees.trace import Trace

FORMATS = ("text", "svg", "dot", "json")


def rendered(trace: Trace, words: list[str], format: str, screen: Screen) -> str:
    if format not in FORMATS:
        raise InputError(f"the format must be text, svg, dot or json, not {quoted(str(format))}")
    if format == "text":
        return as_text(trace, words, screen)
    return {"svg": as_svg, "dot": as_dot, "json": as_json}[format](trace, words)
