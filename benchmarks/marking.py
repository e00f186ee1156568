"""Marking a Connect Four class"""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import measure, print_row
from tests.audits.samples import of_a_class

BOT = of_a_class("connect4_class")["depth_4.py"]


def main(limit):
    """Each bot is alpha-beta to 4 plies, with its own weights. The peer is the smaller class."""
    print_row(["bots", "marked in", "ratio", "memory", "plies seen"], heading=True)
    runs = []
    for size in 30, 60:
        with TemporaryDirectory() as folder:
            for at in range(size):
                weights = f"(0,0,{1 + at % 3},{4 + at // 3},100)"
                source = BOT.replace("(0,0,2,5,100)", weights)
                Path(folder, f"bot{at}.py").write_text(source)
            arguments = "audit", folder, "-g", "connect4", "--json"
            runs.append(run := measure("unbeatable", *arguments, limit=3600, codes=(1,)))
        assert len([each for each in run.answers if each["points"] is not None]) == size
        seen = dict(Counter(each["sees_ahead"] for each in run.answers))
        ratio = f"{run.seconds / runs[0].seconds:.1f}x"
        print_row([size, f"{run.seconds:.0f} s", ratio, f"{run.megabytes:.0f} MB", seen])
