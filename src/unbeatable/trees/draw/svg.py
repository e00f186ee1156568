"""This module makes pieces of SVG that know their size, so that a layout can't overlap them.

Styles are written as attributes and not as CSS, because slide programs read attributes, and
attributes can't leak into a notebook's own styles.
"""

from collections.abc import Iterable
from math import fsum
from string import ascii_lowercase, digits
from typing import NamedTuple

from unbeatable.engine.words import printable
from unbeatable.trees.draw.widths import text_width

INK, GREY, RULE, PAPER = "#1f2328", "#57606a", "#afb8c1", "#ffffff"

_SANS = "Helvetica, Arial, 'Liberation Sans', Roboto, sans-serif"
_MONO = "Menlo, Consolas, 'DejaVu Sans Mono', monospace"
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})
_EMS = (
    dict.fromkeys(ascii_lowercase + digits + "+−<>=≈≤≥αβ#_*?", 0.61)
    | dict.fromkeys(" .,:;'|ijlI/", 0.31)
    | dict.fromkeys("frt()[]-", 0.39)
    | dict.fromkeys("mwMW@%", 1.0)
)
"""This maps a character to an upper bound on its width, in ems."""
_LINE = 1.3
_MARGIN = 16


class Drawing(NamedTuple):
    """A `Drawing` is SVG markup that stays inside the box from (0, 0) to its width and height."""

    width: float
    height: float
    markup: str = ""

    def at(self, x: float, y: float) -> str:
        """Return the markup, moved so that its top left corner is at (x, y)."""
        if not (self.markup and (x or y)):
            return self.markup
        return tag("g", self.markup, transform=f"translate({number(x)} {number(y)})")

    def centred_on(self, x: float, y: float) -> str:
        """Return the markup, moved so that its centre is at (x, y)."""
        return self.at(x - self.width / 2, y - self.height / 2)

    def scaled(self, factor: float) -> "Drawing":
        markup = tag("g", self.markup, transform=f"scale({number(factor)})")
        return Drawing(self.width * factor, self.height * factor, markup)


def number(value: float) -> str:
    """Format a number for SVG, with at most two decimal places."""
    return f"{value:.2f}".rstrip("0").rstrip(".")


def escaped(text: str) -> str:
    """Return a text as ASCII with XML entities.

    The result is safe inside any element or attribute, and in any encoding.
    """
    return printable(text).translate(_ENTITIES).encode("ascii", "xmlcharrefreplace").decode()


def tag(name: str, markup: str | None = None, /, **attributes: str | float | None) -> str:
    """Return an SVG element with this name, inner markup and attributes.

    An attribute such as `stroke_width` is written `stroke-width`. One that is None is left out.
    """
    written = "".join(
        f' {key.replace("_", "-")}="{escaped(value) if isinstance(value, str) else number(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}/>" if markup is None else f"<{name}{written}>{markup}</{name}>"


def path(*steps: str | float, **style: str | float | None) -> str:
    """Return a `path` element with these commands and coordinates. By default it has no fill."""
    shape = " ".join(step if isinstance(step, str) else number(step) for step in steps)
    return tag("path", d=shape, **{"fill": "none", **style})


def _ems(text: str) -> float:
    """Return an upper bound on a text's width in ems, in Helvetica or Arial.

    The width has to be estimated, because SVG can't measure its own text.
    """
    # The built-in `sum` rounds floats differently in different versions of Python.
    return fsum(_EMS.get(c) or (0.8 if c.isascii() else 1.1) for c in text)


def words(
    text: str, size: float, fill: str = INK, bold: bool = False, anchor: str = "middle"
) -> Drawing:
    """Draw one line of text at a font size."""
    width = _ems(printable(text)) * size
    markup = tag(
        "text",
        escaped(text),
        x=width / 2 if anchor == "middle" else None,
        y=size,
        font_size=size,
        font_weight="bold" if bold else None,
        text_anchor=anchor,
        fill=fill,
    )
    return Drawing(width, size * _LINE, markup if text else "")


def paragraph(text: str, size: float, width: float, fill: str = INK) -> Drawing:
    """Draw text that is wrapped to a width and aligned on the left."""
    lines: list[str] = []
    for word in text.split():
        if lines and _ems(f"{lines[-1]} {word}") * size <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return stack([words(line, size, fill, anchor="start") for line in lines], centred=False)


def typewritten(lines: list[str], size: float) -> Drawing:
    """Draw lines in a monospaced font, so that their characters stand under each other."""
    markup = "".join(
        tag("text", escaped(line), y=size * (1 + row * _LINE), **{"xml:space": "preserve"})
        for row, line in enumerate(lines)
    )
    widths = (0.62 * text_width(line) + 0.4 * sum(not c.isascii() for c in line) for line in lines)
    markup = tag("g", markup, font_family=_MONO, font_size=size, fill=INK)
    return Drawing(size * max(widths, default=0), size * _LINE * len(lines), markup)


def stack(parts: Iterable[Drawing], gap: float = 0, centred: bool = True) -> Drawing:
    """Return one drawing with the parts one under another, `gap` apart."""
    shown = [part for part in parts if part.height]
    width = max((part.width for part in shown), default=0)
    y, markup = 0.0, []
    for part in shown:
        markup.append(part.at((width - part.width) / 2 if centred else 0, y))
        y += part.height + gap
    return Drawing(width, max(0, y - gap), "".join(markup))


def row(parts: Iterable[Drawing], gap: float = 0) -> Drawing:
    """Return one drawing with the parts side by side, `gap` apart."""
    shown = [part for part in parts if part.width]
    height = max((part.height for part in shown), default=0)
    x, markup = 0.0, []
    for part in shown:
        markup.append(part.at(x, (height - part.height) / 2))
        x += part.width + gap
    return Drawing(max(0, x - gap), height, "".join(markup))


def document(drawing: Drawing, title: str, description: str = "") -> str:
    """Return a drawing as a whole SVG file, with a margin, and a title for screen readers."""
    width, height = round(drawing.width) + 2 * _MARGIN, round(drawing.height) + 2 * _MARGIN
    content = [
        tag("title", escaped(title)),
        tag("desc", escaped(description)) if description else "",
        tag("rect", width=width, height=height, fill=PAPER),
        drawing.at(_MARGIN, _MARGIN),
    ]
    svg = tag(
        "svg",
        "\n".join(["", *filter(None, content), ""]),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        role="img",
        font_family=_SANS,
    )
    return svg + "\n"
