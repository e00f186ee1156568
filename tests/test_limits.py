"""Input past a stated limit is refused before it can fill the memory."""

import json
import lzma
import subprocess
import sys
import tracemalloc
from zipfile import ZipFile

import pytest

from unbeatable.cli.main import run

pytestmark = pytest.mark.slow

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (300_000_000, 300_000_000))
from unbeatable.cli.main import run
sys.exit(any(run(line.split()) != 2 for line in json.load(sys.stdin)))
"""

REFUSALS = {
    "solve -g mnk:999999999x999999999x5": "1 to 19 columns",
    "solve -g mnk:3x3x999999": "1 to 3 cells",
    "solve -g connect4:99999x9": "1 to 19 columns",
    "solve -g nim 999999999": "1,000 sticks",
    "solve -g kalah:999999999x4": "8 pits",
    "solve --threads 257": "1 to 256",
    "solve --memory 65537": "65,536 MB",
    "solve --depth 1000001": "1,000,000 plies",
    f"solve -g chess {'1' * 20_001}": "20,000 characters",
    "solve --file huge": "100,000,000",
    "solve --file long": "20,000 characters",
    "explain --tree long": "1,000,000 characters",
    "explain --tree wide": "20,000 nodes",
    f"explain --tree {'[' * 200}": "100 levels",
    "explain -g gomoku --depth 9": "20,000 nodes",
    "explain -g achi --depth 1000": "20,000 nodes",
    "count -g misere:9x9x4": "too many positions",
    "count -g kalah --memory 5": "memory limit",
    "audit class": "5,000 entries",
    "audit vast.zip": "the limit is 2,000,000,000",
    "audit huge.json": "100,000,000",
    "audit class/0.py --rubric huge": "100,000,000",
    "book vast.xz --check": "100,000,000",
    "book new.db -g gomoku --plies 9": "300,000 moves in all; give --plies 2",
    "solve -g pig:999999999": "1,000",
    "match --games 999999999": "1,000,000",
    "match pair --games 999999999": "the limit is 1,000,000",
    "match class": "5,000 entries",
    "explain --tree random --branching 999,999": "20,000 nodes",
    "explain --tree graph": "30,000 characters",
    "verify huge": "certificate",
    "verify bomb": "unpacks to too much",
    "verify board": "does not fit its board",
}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_each_limit_is_named_under_a_cap_on_memory(tmp_path):
    for name in "huge", "huge.json":
        with (tmp_path / name).open("wb") as file:
            file.truncate(10**10)
    (tmp_path / "vast.xz").write_bytes(lzma.compress(bytes(10**6), preset=0) * 10_000)
    with ZipFile(tmp_path / "vast.zip", "w") as zipped:
        zipped.writestr("bot.py", "")
        zipped.getinfo("bot.py").file_size = 10**10
    (tmp_path / "long").write_text("[" * 2_000_000)
    (tmp_path / "wide").write_text(f"[{'1,' * 400_000}]")
    (tmp_path / "graph").write_text("digraph {" + "a -> b;" * 100_000 + "}")
    claim = {"format": "unbeatable certificate", "version": 1, "kind": "grid", "to_move": "X"}
    claim |= {"game": "mnk:3x3x3", "position": ".../.../...", "outcome": "draw"}
    zeros = lzma.compress(bytes(50_000_000), preset=0)
    (tmp_path / "bomb").write_bytes(f"{json.dumps(claim)}\n".encode() + zeros)
    claim |= {"game": "mnk:17x17x3", "position": "/".join(["." * 17] * 17)}
    (tmp_path / "board").write_bytes(f"{json.dumps(claim)}\n".encode() + lzma.compress(b""))
    (tmp_path / "pair").mkdir()
    for name in "pair/a.py", "pair/b.py":
        (tmp_path / name).touch()
    (tmp_path / "class").mkdir()
    for number in range(5_001):
        (tmp_path / f"class/{number}.py").touch()
    done = subprocess.run(
        [sys.executable, "-c", CAPPED],
        input=json.dumps(list(REFUSALS)),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    for limit, error in zip(REFUSALS.values(), done.stderr.splitlines(), strict=True):
        assert limit in error


def test_a_longer_file_takes_no_more_memory(tmp_path, monkeypatch):
    def peak(lines):
        (file := tmp_path / "positions.txt").write_text("XOX/O../XO.\n" * lines)
        tracemalloc.start()
        try:
            assert run(["solve", "--file", str(file), "--json"]) == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    with (tmp_path / "results").open("w") as results:
        monkeypatch.setattr(sys, "stdout", results)
        _, short, long = map(peak, (200, 200, 2000))
    assert long < short + 200_000
