"""A choice under risk against a rival: `unbeatable solve -g examples/patent_race.py --all`."""

from dataclasses import dataclass, replace

from unbeatable import ChanceGame, Player

COSTS = {"wait": 0, "trial": 1, "crash programme": 4}
ODDS = {"trial": 0.25, "crash programme": 0.625}
PATENT = 10


@dataclass(frozen=True)
class PatentRace(ChanceGame[str]):
    """Two firms race for a patent. In turn each waits, or pays for research that may succeed.

    The score is the first firm's profit less the second's, in millions.
    """

    months: int = 4
    spent: int = 0  # The first firm's costs less the second's.
    project: str = ""
    holder: int = 0

    def moves(self) -> list[str]:
        return list(COSTS)

    def chances(self) -> dict[str, float]:
        if not self.project:
            return {}
        return {"success": ODDS[self.project], "failure": 1 - ODDS[self.project]}

    def play(self, move: str) -> "PatentRace":
        if move == "success":
            return replace(self, project="", holder=int(self.turn))
        if move in ("failure", "wait"):
            return replace(self, project="", months=self.months - 1, turn=self.turn.other)
        return replace(self, project=move, spent=self.spent + COSTS[move] * self.turn)

    def outcome(self) -> int | None:
        return PATENT * self.holder - self.spent if self.holder or not self.months else None

    @property
    def max_score(self) -> int:
        return PATENT + 4 * max(COSTS.values())

    def player_name(self, player: Player) -> str:
        return "Us" if player == Player.MAX else "Rival"
