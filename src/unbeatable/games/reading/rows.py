"""Splits one written row, or a board on one line, into the symbols of its cells."""

import re

_LIST_ITEM = re.compile(r"""'[^']*'|"[^"]*"|[^\s,;'"]+""")
_SEPARATOR = re.compile(r"[,;\t]")


def split_list(text: str) -> list[str]:
    """The items of a Python, JSON or NumPy list, without its brackets."""
    return _LIST_ITEM.findall(text)


def split_fields(text: str) -> list[str]:
    return _SEPARATOR.split(text)


def split_row(text: str, width: int) -> list[str]:
    """The symbols in `text`. Where it can be read in two ways, the one that gives `width`."""
    bare = text.strip()
    if bare.startswith(("[", "(")) and "|" not in bare:
        boxes = re.findall(r"[\[(]([^][()]*)[])]", bare)
        return split_list(boxes[0]) if len(boxes) == 1 else boxes
    if "|" in bare:
        return _split_at_bars(text, width)
    if _SEPARATOR.search(text.strip(" ")):
        fields = split_fields(text)
        while len(fields) > width and not fields[-1].strip():
            fields.pop()
        if len(fields) > 1:
            return fields

    words = bare.split()
    if len(words) == width:
        return words
    spaces_are_cells = not set(".-_") & set(bare)
    if spaces_are_cells and len(text.rstrip()) <= width <= len(text):
        return list(text[:width])
    if len(words) == 1 and not re.search(r"-\d", bare):
        return list(bare)
    return list(bare) if spaces_are_cells and "  " in bare else words


def _split_at_bars(text: str, width: int) -> list[str]:
    pieces = text.split("|")
    if len(pieces) > width + 2:
        pieces = text.replace("||", "|").split("|")
    if len(pieces) == 3 and len(pieces[0]) < 4 and len(pieces[1]) == 2 * width + 1:
        return list(pieces[1][1::2])  # | X O X |
    if len(pieces) > width and not pieces[0].strip():
        del pieces[0]
        if not pieces[-1].strip() and (len(pieces) > width or not pieces[-1]):
            del pieces[-1]
    return pieces
