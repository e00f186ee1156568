"""This module draws a tree in TikZ, as a file that LaTeX can compile alone or `\\input`."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate

from unbeatable.engine.errors import InputError
from unbeatable.engine.words import printable
from unbeatable.trees.captions import LINES, Captions, captions_of
from unbeatable.trees.layout import centres
from unbeatable.trees.node import Node
from unbeatable.trees.trace import Trace

# Lengths are in points.
_LETTER, _LINE, _GAP, _DROP, _PADDING = 5.5, 11, 8, 30, 7
_LARGEST = 8_000
"""TeX can't measure much more than twice this."""

_MATHS = {
    "α": r"\alpha",
    "β": r"\beta",
    "≤": r"\leq",
    "≥": r"\geq",
    "∞": r"\infty",
    "→": r"\to",
    "≈": r"\approx",
    "×": r"\times",
    "−": "-",
    **{sign: sign for sign in "<>|-"},
}
_ESCAPES = {sign: f"${{{command}}}$" for sign, command in _MATHS.items()} | {
    sign: rf"{{\ttfamily\char{ord(sign)}}}" for sign in '\\{}$^~"`'
}
_ESCAPES |= {sign: f"\\{sign}" for sign in "&#%_"} | {"[": "{[}", "]": "{]}"}
_KNOWN_TO_LATEX = re.compile(
    "[ -~ßæÆøØœŒłŁ]|[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]"
)

_OPENING = r"""% This tree is from Unbeatable. Compile it alone, or \input it with tikz loaded.
\expandafter\ifx\csname @nodocument\endcsname\relax\def\endoftree{}\else
\documentclass{article}\usepackage[landscape, margin=2cm]{geometry}\usepackage{tikz}
\pagestyle{empty}\def\endoftree{\end{document}}
\begin{document}\fi
"""

_STYLES = (
    r"x=1pt, y=-1pt, font=\small, "
    "card/.style={draw, rounded corners, align=center, anchor=north}, "
    "chance/.style={rounded corners=9pt, inner xsep=6pt}, chosen/.style={very thick}, "
    "skipped/.style={dashed, black!55}, rises/.style={latex-}"
)

_SHRUNK_TO_FIT = r"""\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
\ifdim\ht0>0.75\textheight\sbox0{\resizebox{!}{0.75\textheight}{\usebox0}}\fi
\begin{center}\usebox0\end{center}"""


def as_tikz(trace: Trace, sentences: list[str]) -> str:
    """Return a searched tree as LaTeX, with its title, the sentences and a legend."""
    captions = captions_of(trace)
    legend = " ".join([*captions.legend(), captions.about_the_choice(LINES)])
    lines = [
        rf"{_OPENING}\begingroup\par\medskip\noindent\textbf{{{_escaped(captions.title)}}}\par",
        rf"\sbox0{{\begin{{tikzpicture}}[{_STYLES}]",
        *_picture(trace, captions),
        r"\end{tikzpicture}}",
        _SHRUNK_TO_FIT,
        r"\noindent",
        *map(_escaped, sentences),
        rf"\par\smallskip\noindent{{\small {_escaped(legend)}\par}}",
        r"\endgroup\endoftree",
    ]
    return "\n".join(lines) + "\n"


def _picture(trace: Trace, captions: Captions) -> Iterator[str]:
    cards = {node: _card(node, captions) for node in trace.nodes}
    widths = {
        node: _PADDING + _LETTER * max(length for length, _ in card) for node, card in cards.items()
    }
    across = centres(trace.root, widths, _GAP)
    heights = (_LINE * max(len(cards[node]) for node in level) for level in trace.levels)
    tops = [0, *accumulate(height + _PADDING + _DROP for height in heights)]
    if max(*across.values(), tops[-1]) > _LARGEST:
        raise InputError("this tree is too big for LaTeX; draw a part of it, or write SVG")
    for level, top in zip(trace.levels, tops, strict=False):
        label = r"\\".join(map(_escaped, captions.level(level)))
        yield rf"\node[anchor=north east, align=center] at ({-2 * _GAP}, {top}) {{{label}}};"
        for node in level:
            look = "chosen" if node in trace.chosen else "" if node.finding else "skipped"
            style = ", ".join(filter(None, ["card", "chance" if node.throws else "", look]))
            text = r"\\".join(line for _, line in cards[node])
            yield rf"\node[{style}] ({_name(node)}) at ({across[node]:.1f}, {top}) {{{text}}};"
            if node.parent:
                style = ", ".join(filter(None, [look, "rises" if node.rises else ""]))
                odds = captions.odds(node)
                odds = odds and rf" node[pos=0.7, fill=white, inner sep=1pt] {{{_escaped(odds)}}}"
                top_end, foot = f"({_name(node.parent)}.south)", f"({_name(node)}.north)"
                yield rf"\draw[{style}] {top_end} --{odds} {foot};"


def _name(node: Node) -> str:
    return f"n{node.depth}-{node.index}"


def _card(node: Node, captions: Captions) -> list[tuple[int, str]]:
    """Return the lines of a node, each with the number of letters that it is as wide as."""
    board = [
        (len(row), rf"\texttt{{{_escaped(row).replace(' ', '~')}}}") for row in captions.board(node)
    ]
    level = {captions.role(each) for each in node.parent.children} if node.parent else set()
    role = captions.role(node) if len(level - {""}) > 1 else ""
    above = f"{node.id} {captions.move(node)}".strip(), role
    below = (
        captions.value(node),
        *captions.window(node),
        captions.twins(node),
        captions.status(node),
    )
    heading, notes = (
        [(_width_of(line), _escaped(line)) for line in lines if line] for lines in (above, below)
    )
    return [(heading[0][0], rf"{{\scriptsize {heading[0][1]}}}"), *heading[1:], *board, *notes]


def _width_of(text: str) -> int:
    return sum(1 if each.isascii() else 2 if _is_printed(each) else 6 for each in text)


def _is_printed(sign: str) -> bool:
    return sign in _ESCAPES or bool(_KNOWN_TO_LATEX.fullmatch(unicodedata.normalize("NFD", sign)))


def _escaped(text: str) -> str:
    """Return text that stays text in LaTeX. Where pdfLaTeX lacks a sign, it prints its number."""
    signs = (
        _ESCAPES.get(sign, sign)
        if _is_printed(sign)
        else rf"\ifdefined\Umathchar {sign}\else{{U+{ord(sign):04X}}}\fi{{}}"
        for sign in unicodedata.normalize("NFC", printable(text))
    )
    return re.sub(r"(?<=[A-Za-z])\$\{-\}\$(?=[A-Za-z])", "-", "".join(signs))
