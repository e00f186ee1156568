"""A hundred sound programs each get a losing move, a crash or an unusual prompt in their loop.

What each program really does is found apart from the auditor: its loop is a function of the keys,
and so a plain search can play every game against it.
"""

import json
from functools import cache
from random import Random

import pytest

from tests.audits.samples import SEARCH
from tests.support import json_lines

PROMPTS = {
    "a number": ('int(input("Your move (1-9): ")) - 1', lambda at: [f"{at + 1}"]),
    "three words": ('int(input("Square (0-8): "))', lambda at: [f"{at}"]),
    "no words": ('"789456123".index(input())', lambda at: ["789456123"[at]]),
    "two lines": (
        '3 * int(input("Row: ")) + int(input("Column: "))',
        lambda at: [f"{at // 3}", f"{at % 3}"],
    ),
    "marks in it": ('int(input("X O X > ")) - 1', lambda at: [f"{at + 1}"]),
    "a row of digits": ('int(input("1 2 3\\n4 5 6\\n7 8 9\\n? ")) - 1', lambda at: [f"{at + 1}"]),
    "a question": ('int(input("Where now? (y/n is no answer) ")) - 1', lambda at: [f"{at + 1}"]),
    "a comma": (
        'sum(n * int(part) for n, part in zip((3, 1), input("r,c: ").split(","))) - 4',
        lambda at: [f"{at // 3 + 1},{at % 3 + 1}"],
    ),
    "words": (
        '"nw n ne w c e sw s se".split().index(input("Compass: "))',
        lambda at: [["nw", "n", "ne", "w", "c", "e", "sw", "s", "se"][at]],
    ),
}
"""Each prompt is an expression that reads a cell, with the function that gives a cell's keys."""

BOARDS = [
    'print("\\n".join(" | ".join(cells[at : at + 3]) for at in (0, 3, 6)))',
    'print("\\n".join(" ".join(cells[at : at + 3]).replace("   ", " . ") for at in (0, 3, 6)))',
    'print("\\n-+-+-\\n".join("|".join(cells[at : at + 3]) for at in (0, 3, 6)))',
    "print([c if c != ' ' else at for at, c in enumerate(cells)])",
]

LOOP = """
def best_move(board):
    return best(board, "X", "O")[0]

def is_over(cells):
    return has_line(cells, "X") or has_line(cells, "O") or " " not in cells

def play():
    cells, typed = [" "] * 9, []
    if {opens}:
        cells[0] = "X"
    {board}
    while not is_over(cells):
        at = {prompt}
        if cells[at] != " ":
            continue
        cells[at] = "O"
        typed.append(at)
        {after_ours}
        if not is_over(cells):
            reply = best_move(cells)
            {instead}
            cells[reply] = "X"
        {board}
        {after_its}
    return cells

if __name__ == "__main__":
    play()
"""


def program(seed):
    """Return a program's source, and the function that gives the keys for a cell."""
    random = Random(seed)
    prompt, keys = PROMPTS[random.choice([*PROMPTS])]
    cell, other = random.sample(range(1, 9), 2)
    when = random.choice(
        [
            f"at == {cell}",
            f"typed == [{cell}]",
            f"typed[:2] == [{cell}, {other}]",
            f"len(typed) == {random.randint(1, 4)}",
            f"len(typed) == 3 and at == {cell}",
            "is_over(cells)",
            '" " not in cells',
        ]
    )
    parts = dict.fromkeys(["after_ours", "instead", "after_its"], "pass")
    if seed % 3 == 0:
        parts["instead"] = f'reply = cells.index(" ") if {when} else reply'
    elif seed % 3 == 1:
        crash = random.choice(["1 / 0", "undefined_name", "cells[9]", "int('x')", "{}[at]"])
        parts[random.choice([*parts])] = f"{when} and {crash}"
    # A program that opens has far fewer games, so most of them do.
    loop = LOOP.format(opens=seed % 10 > 0, board=random.choice(BOARDS), prompt=prompt, **parts)
    return SEARCH + loop, keys


class WaitingError(Exception):
    pass


@cache
def shared_search():
    exec(SEARCH, names := {})
    return names


def truth_of(source, keys):
    """Return the set of the ways in which a program's games end: `held`, `lost` or `crashed`."""
    names = {**shared_search(), "__name__": "planted", "print": lambda *_: None}
    exec(source.removeprefix(SEARCH), names)
    ends, lines = set(), [[]]
    for line in lines:
        typed = [key for at in line for key in keys(at)]

        def answer(*_, typed=typed):
            if not typed:
                raise WaitingError
            return typed.pop(0)

        names["input"] = answer
        try:
            ends.add("lost" if names["has_line"](names["play"](), "O") else "held")
        except WaitingError as waiting:
            cells = waiting.__traceback__.tb_next.tb_frame.f_locals["cells"]
            lines += [[*line, at] for at in range(9) if cells[at] == " "]
        except Exception:
            ends.add("crashed")
    return ends


@pytest.mark.slow
@pytest.mark.parametrize(
    "first", [0, *(pytest.param(n, marks=pytest.mark.sweep) for n in range(10, 100, 10))]
)
def test_no_planted_fault_is_missed_and_no_sound_program_is_blamed(first, cli, write):
    programs = {seed: program(seed) for seed in range(first, first + 10)}
    write({f"c/{seed:02}.py": source for seed, (source, _) in programs.items()})
    records = json_lines(cli("audit", "c", "--json", "--threads", 1).out)
    for record, (source, keys) in zip(records, programs.values(), strict=True):
        ends = truth_of(source, keys)
        allowed = {"unproven"} | ({"unbeatable"} if ends == {"held"} else set())
        allowed |= {"beatable"} if "lost" in ends else set()
        allowed |= {"faulty"} if "crashed" in ends else set()
        assert record["verdict"] in allowed, (ends, source, json.dumps(record["sides"]))
        if ends == {"held"} and "Compass" not in source:
            assert record["verdict"] == "unbeatable", (source, json.dumps(record["sides"]))
