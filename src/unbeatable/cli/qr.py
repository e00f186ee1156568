"""A QR code as text."""

from itertools import zip_longest

import click
import segno

_HALVES = {(True, True): " ", (True, False): "▄", (False, True): "▀", (False, False): "█"}
"""By whether the upper and the lower module are dark. The ink is light, as on most terminals."""


def qr_code(text: str, unicode: bool) -> str:
    code = segno.make(text, error="l", micro=False)
    rows = [[bool(dark) for dark in row] for row in code.matrix_iter(border=2)]
    if unicode:
        pairs = zip_longest(rows[::2], rows[1::2], fillvalue=[False] * len(rows))
        lines = ["".join(map(_HALVES.__getitem__, zip(*pair, strict=True))) for pair in pairs]
    else:
        lines = ["".join("  " if dark else "##" for dark in row) for row in rows]
    return "\n".join(click.style(line, fg="bright_white", bg="black") for line in lines)
