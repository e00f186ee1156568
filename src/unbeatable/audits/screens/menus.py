"""This module reads the answers that a program's menu offers, as a person would read them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from unbeatable.audits.protocol import Screen

_LEVELS = (
    r"easy|easiest|random|beginner|novice|dumb|simple|f[aá]cil|aleat[oó]ri[ao]",
    r"medium|medio|normal|moderate|intermediate|average",
    r"hard|hardest|difficult|dif[ií]cil|advanced|smart|inteligente|pro",
    r"impossible|imposs[ií]vel|imposible|unbeatable|invincible|minimax|minmax|alpha.?beta|expert"
    r"|master|insane|perfect|genius|extreme|nightmare|god",
)
"""Each pattern matches the words for one difficulty level. The easiest level comes first."""

_HARD = 2

_WAYS_OUT = re.compile(r"(?i)\b(quit|exit|help|rules|instructions|about|stat\w*|undo|hint|back)\b")
_NOT_AGAINST_IT = re.compile(
    r"(?i)\b(pvp|another (player|person|human)|multi.?player|friend|(two|2).?players"
    r"|(human|player) vs\.? (human|player))\b"
    r"|\b(ai|computer|cpu|bot) vs\.? (ai|computer|cpu|bot)\b|\b(eve|cvc)\b"
    r"|\b([4-9]|1\d) ?(x|×|by) ?([4-9]|1\d)\b"
)
_ASKS_A_LEVEL = re.compile(r"(?i)level|difficult|depth|strength|smart|skill|ahead")
_ASKS_WHO_STARTS = re.compile(r"(?i)first|start|begin")
_ASKS_A_MOVE = re.compile(
    r"(?i)\b(move|row|col|column|position|cell|square|spot|box|coord)"
    r"|\b(1 ?(-|to) ?9|0 ?(-|to) ?8)\b"
)

_SPACE = r"[^\S\n]*"
_OPTION_BREAK = re.compile(
    rf"(?i)\n|[,;/|?]|\bor\b|\band\b|\s(?=[\[(]?\w[.)\]]\s|\d{_SPACE}(for|to|[-:=])\s)"
)
_KEY = re.compile(r"(?<![\w'’-])(\d|(?![aI] [a-z]{2})[A-Za-z])(?![\w'’])")
_QUOTED = re.compile(r"""(?<!\w)['"]([\w-]{1,20})['"]|[\[(](\w)[\])]""")
_ASIDE = re.compile(r"\(\w{2,} [^()]*\)")
_IN_A_LIST = re.compile(r"\w+(?:(?:\s*/\s*|,? or |, )(?:the )?\w+)+")

ANY_ANSWERS = "", "1", "y", "X", "3", "Ann"
"""These answers are tried when no other answer to a question is known to work."""


class Offer(NamedTuple):
    key: str
    label: str


def hardness(label: str) -> int | None:
    """Return the first difficulty level that a label names, since later words may describe it."""
    found = ((re.search(rf"(?i)\b({words})\b", label), at) for at, words in enumerate(_LEVELS))
    return min(((word.start(), at) for word, at in found if word), default=(0, None))[1]


def asks_a_level(screen: Screen) -> bool:
    named = {hardness(offer.label) for offer in _offers(screen.prompt)} - {None}
    return bool(_ASKS_A_LEVEL.search(screen.question) or named)


def asks_a_move(screen: Screen) -> bool:
    """Say whether a screen seems to ask for a move. This only decides what is tried first."""
    return bool(_ASKS_A_MOVE.search(screen.question)) and not (
        asks_who_starts(screen) or _ASKS_A_LEVEL.search(screen.question)
    )


def asks_who_starts(screen: Screen) -> bool:
    return bool(_ASKS_WHO_STARTS.search(screen.question))


def is_a_menu(screen: Screen) -> bool:
    """Say whether a screen seems to be a menu. A lone letter, as in "X to play", is no option."""
    return [len(each) for each in offered(screen)] not in ([], [1]) or (
        "\n" in screen.prompt and bool(_listed_above(screen.prompt.splitlines()))
    )


def offered(screen: Screen) -> list[str]:
    """Return the answers that are worth trying on a screen.

    Difficulty levels come hardest first. An easy or medium level is left out if a harder one is
    offered.
    """
    if screen.is_a_window:
        offers = [Offer(label, label) for label in screen.controls]
    else:
        offers = list(_offers(screen.prompt))
    offers = [offer for offer in offers if not _is_a_way_out(offer.label)]
    offers = [offer for offer in offers if not _NOT_AGAINST_IT.search(offer.label)] or offers
    levels = {offer: hardness(offer.label) for offer in offers}
    known = {level for level in levels.values() if level is not None}
    if known or _ASKS_A_LEVEL.search(screen.question):
        least = min(_HARD, max(known, default=0))
        ranks = {offer: _HARD - 0.5 if level is None else level for offer, level in levels.items()}
        offers = sorted(offers, key=ranks.__getitem__)[::-1]
        offers = [offer for offer in offers if ranks[offer] >= min(least, _HARD - 0.5)]
    return list(dict.fromkeys(offer.key for offer in offers))


def _is_a_way_out(label: str) -> bool:
    """Say whether an offer leaves the game. A word that only describes a level does not count."""
    if not (found := _WAYS_OUT.search(label)):
        return False
    return hardness(label[: found.start()]) is None


def _offers(prompt: str) -> Iterator[Offer]:
    lines = [line for line in prompt.splitlines() if re.search(r"[^\W\d_]{2}|\w/\w|\w or", line)]
    question = lines[-1] if lines else ""
    if re.search(r"(?i)\bname\b", question):
        yield Offer("Ann", "")
    elif re.search(r"(?i)\bcommand\b", question):  # A well-known course has this menu.
        yield from (Offer(f"start {players}", "") for players in ("user hard", "hard user"))
    elif re.search(r"(?i)\bsize\b", question):
        yield Offer("3", "")
    elif listed := _listed_above(lines):
        yield from listed
    elif _ASKS_A_LEVEL.search(question) and (
        ends := re.search(r"(\d+) ?(-|to|and) ?(\d+)", question)
    ):
        yield from (Offer(end, "") for end in (ends[1], ends[3]))
    elif in_line := _in_one_line(question) or _in_one_line(" ".join(lines[-2:])):
        yield from in_line
    elif _ASKS_A_LEVEL.search(question):
        yield Offer("9", "")
    elif _ASKS_WHO_STARTS.search(question) and "?" in question:
        yield from (Offer(key, "") for key in ("y", "n", "yes", "no", "1", "2"))


def _listed_above(lines: list[str]) -> list[Offer]:
    """Return the options of the last menu that has a line for each option."""
    option = (
        r"(?i)\W*(?:(?:press|enter|type|input) )?\W?(\w)(?:\s*[-.):\]=>'\"]| for | to |\s\s)(.*)"
    )
    offers: list[Offer] = []
    for line in reversed(lines[-12:]):
        if found := re.fullmatch(option, line):
            offers.insert(0, Offer(found[1], found[2]))
        elif offers:
            break
    return offers if len(offers) > 1 else []


def _in_one_line(question: str) -> list[Offer]:
    offers = []
    for part in _OPTION_BREAK.split(question):
        quoted = ["".join(found) for found in _QUOTED.findall(part or "")]
        keys = quoted or _KEY.findall(_ASIDE.sub("", part or "")) or _KEY.findall(part or "")
        # In "1 for X", only the 1 is typed; in "player X: H", only the H.
        digits = [key for key in keys if key.isdigit()]
        offers += [Offer(key, part) for key in (quoted or digits[-1:] or keys[-1:])]
    if len(offers) < 2 and len(shouted := re.findall(r"\b[A-Z]{2,}\b", question)) in (2, 3):
        offers += [Offer(word, word) for word in shouted]
    if len(offers) < 2:
        words = [w for found in _IN_A_LIST.findall(question)[-1:] for w in _list_words(found)]
        offers += [Offer(word, word) for word in words]
    return offers


def _list_words(text: str) -> list[str]:
    words = re.findall(r"\w+", text.removeprefix("first, "))
    return [word for word in words if word not in ("or", "the")]
