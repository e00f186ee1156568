"""The question that these searches answer: can the attacker force a win within so many turns?"""

from unbeatable.kernels.compiler import helper

NO, YES, STOPPED, UNKNOWN = 0, 1, 2, 3

ATTACK, DEFENCE = 0, 1
"""The sides, as indexes."""

ATTACKING, DEFENDING = 1, 2
"""Who is to move. One of these bits is set in every mode, and a move flips both."""
BOTH = ATTACKING | DEFENDING

CERTAIN = 1 << 24
"""The weight of a full line. Each empty cell halves it."""


@helper
def too_light_to_win(weight: int, attacking: bool) -> bool:
    """The Erdős–Selfridge bound, on the total weight of the attacker's live lines.

    A defender who always takes the heaviest cell keeps the total from rising, so one that is
    under a full line's weight never reaches it. A first move by the attacker at most doubles it.
    """
    return weight < (CERTAIN // 2 if attacking else CERTAIN)
