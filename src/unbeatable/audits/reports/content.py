"""This module words the reports on a bot and on a class, in parts that text and HTML lay out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from unbeatable.audits.findings import NEEDS_A_LOOK, NO_DEPTH, Fault, Mistake, Side, Verdict
from unbeatable.audits.reports import measures
from unbeatable.audits.reports.report import Audit
from unbeatable.engine.game import Game, Player, is_built_in
from unbeatable.engine.result import Outcome
from unbeatable.engine.words import counted, extent, in_plies, listed
from unbeatable.games.registry import DEFAULT_GAME, load_built_in, names_a_built_in
from unbeatable.system.shell import command_line

DEEDS = {
    "crash": "crashes",
    "illegal": "makes an illegal move",
    "timeout": "runs out of time",
    "memory": "runs out of memory",
}

_RESULTS = (
    "unbeatable",
    "beatable",
    "faulty",
    "timed out",
    "not loaded",
    NEEDS_A_LOOK,
    "unproven",
)


class Heading(NamedTuple):
    text: str
    verdict: Verdict | None = None


class Code(NamedTuple):
    text: str


class Frame(NamedTuple):
    """A frame is one board of a game, just after a move."""

    position: Game[Any]
    caption: str
    latest: tuple[int, ...]
    is_mistake: bool


class Picture(NamedTuple):
    jpeg: str
    """This is the picture in Base64."""


Part = str | Heading | Code | Picture | list[Frame]


def finding(side: Side) -> str:
    """Return the findings on one side in a few words."""
    if side.shortest_loss:
        return f"loses in {in_plies(len(side.shortest_loss))}"
    if side.fault:
        return DEEDS[side.fault.kind] if side.fault.position is not None else "not asked"
    if side.doubt:
        return "no loss found" if side.positions > 1 else "not finished"
    return "never loses"


def loading_fault(audit: Audit) -> Fault | None:
    faults = (side.fault for side in audit.sides.values())
    return next((fault for fault in faults if fault and fault.position is None), None)


def headline(audit: Audit) -> str:
    sides, is_named = audit.sides, not audit._function or audit.bot.endswith(f":{audit._function}")
    bot = audit.bot if is_named else f"{audit.bot}:{audit._function}"
    if fault := loading_fault(audit):
        if fault.kind == "crash":
            return f"{audit.bot} is faulty: it crashes before it has replied to any move."
        verb = "audited" if fault.kind == "unclear" else "loaded"
        return f"{audit.bot} could not be {verb}."
    if audit.verdict == "unbeatable":
        wrong = len(audit.rule_errors or ())
        but = f", but {counted(wrong, 'rule function')} {'is' if wrong == 1 else 'are'} wrong"
        but = ", but it breaks the rules" if audit.method == "program" else but
        return f"{bot} is unbeatable as {' and as '.join(sides)}{but if wrong else ''}."
    if audit.verdict == "unproven":
        return f"{bot} is unproven: no loss was found, but some lines may be unchecked."
    worst = {name: side for name, side in sides.items() if side.verdict == audit.verdict}
    reasons = ", and ".join(f"as {name} it {finding(side)}" for name, side in worst.items())
    return f"{bot} is {audit.verdict}: {reasons}."


def feedback(audit: Audit) -> Iterator[Part]:
    """Yield all of a bot's report that follows the headline."""
    yield from _mark(audit)
    if fault := loading_fault(audit):
        yield from about_a_fault(fault)
        if keys := next(iter(audit.sides.values())).keys:
            yield from _keys("To see it yourself", keys)
    else:
        for name, side in audit.sides.items():
            yield Heading(f"As {name}: {side.verdict}", side.verdict)
            yield from _side(audit, name, side)
        yield from _measures(audit)
        yield from _suspect(audit)
        yield from _rules(audit)
        yield from _causes(audit)
    for title, sentences in ("Assumptions", audit.assumptions), ("Notes", audit.notes):
        if sentences:
            yield Heading(title)
            yield " ".join(sentences)


def _mark(audit: Audit) -> Iterator[Part]:
    if not (scores := audit._scores):
        return
    if scores.points is None:
        yield Heading("No mark yet")
        yield " ".join(why_no_mark(audit))
        if scores.parts:
            yield f"If a teacher agrees, it gets {scores.total:g} out of {scores.out_of:g}:"
    else:
        yield Heading(f"Mark: {scores.points:g} out of {scores.out_of:g}")
    if scores.parts:
        lines = (f"{p.points:4.3g} of {p.out_of:<4.3g} {p.criterion}" for p in scores.parts)
        yield Code("\n".join(lines))
        yield from (f"{part.criterion}: {part.reason}" for part in scores.parts if part.reason)


def why_no_mark(audit: Audit) -> list[str]:
    """Return the sentences that say why a bot that was to be marked has no mark, if it has none."""
    if not (scores := audit._scores) or scores.points is not None:
        return []
    if scores.looks:
        return [*scores.looks]
    if loading_fault(audit):
        return ["It could not be audited."]
    doubts = dict.fromkeys(side.doubt for side in audit.sides.values() if side.doubt)
    return ["It is unproven.", *doubts]


def notes(audit: Audit) -> list[str]:
    """Return the notes for the marker, which say why a bot has no mark or a student has no id."""
    student = audit._student
    unmatched = [f"It is unmatched: {student.doubt}."] if student and student.doubt else []
    return [*why_no_mark(audit), *unmatched, *audit.notes]


def _measures(audit: Audit) -> Iterator[Part]:
    if (figures := audit._figures) and (figures.sees_ahead is not None or figures.tallies):
        yield Heading("Depth and strength")
        if figures.sees_ahead is not None:
            yield measures.sight(audit)
        if miss := figures.first_miss:
            latest = view.picks[miss.played] if (view := miss.position.view()) else ()
            mover = miss.position.player_name(miss.position.turn)
            after = miss.position.after(miss.position.read_move(miss.played))
            yield [Frame(after, f"{mover} {miss.played}?", latest, is_mistake=True)]
        if figures.tallies:
            yield measures.score(audit)
            yield _aligned(measures.tallies(audit))
    if figures and figures.doubt:
        yield figures.doubt
    if sentences := measures.algorithm(audit):
        yield Heading("Algorithm")
        yield sentences


def _aligned(rows: Sequence[Sequence[str]]) -> Code:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return Code("\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def _side(audit: Audit, name: str, side: Side) -> Iterator[Part]:
    asked = counted(side.positions, "position")
    if side.shortest_loss:
        yield from _loss(audit, name, side)
    elif side.verdict == "unbeatable":
        yield f"It never loses: every line was played, through {asked}."
    elif not side.fault and side.positions > 1:
        yield f"No loss was found in {asked}."
    if side.doubt:
        yield side.doubt
    if side.fault:
        yield from about_a_fault(side.fault)
        if side.keys and not side.shortest_loss:
            yield from _keys("To see it yourself", side.keys)
    if miss := side.missed_win:
        yield (
            f"It lets a forced win go in {counted(side.missed_wins, 'position')}. In "
            f"{miss.position} it plays {miss.played}, where {_right_move(miss)}."
        )
    if side.missed_blocks is not None:
        yield f"It misses a block in {side.missed_blocks:,} of {asked}."
    if side.kept_outcome is not None:
        yield f"It keeps the outcome in {side.kept_outcome:.0%} of those proved not to be lost."
    if slow := side.slow_win:
        yield (
            f"It wins more slowly than it could in {counted(side.slow_wins, 'position')}. In "
            f"{slow.position} it plays {slow.played}, where {_right_move(slow)}."
        )


def _right_move(mistake: Mistake, is_the_only: bool = True) -> str:
    moves = listed([mistake.best, *mistake.alternatives], 9, "or")
    if mistake.outcome is Outcome.WIN:
        return f"{moves} wins{extent(None, mistake.plies)}"
    if is_the_only and not mistake.alternatives:
        return f"only {moves} holds the draw"
    return f"{moves} holds the draw"


def frames(start: Game[Any], side: Side) -> list[Frame]:
    found, position = [], start
    for number, move in enumerate(side.shortest_loss or (), 1):
        is_mistake = bool(side.mistake and side.mistake.position == position)
        mark = "?" if is_mistake else ""
        caption = f"{number}. {position.player_name(position.turn)} {move}{mark}"
        latest = view.picks[move] if (view := position.view()) else ()
        position = position.after(position.read_move(move))
        found.append(Frame(position, caption, latest, is_mistake))
    return found


def _loss(audit: Audit, name: str, side: Side) -> Iterator[Part]:
    line, game = side.shortest_loss or (), frames(audit.start, side)
    shortest = "The shortest game found" if side.doubt else "The shortest game"
    yield f"{shortest} that beats it (a ply is one move):"
    yield game
    if jpeg := audit._pictures.get(name):
        yield Picture(jpeg)
    if not (mistake := side.mistake) and side.missed_blocks is not None:
        yield "It loses on both sides from the start, and one of them need not lose."
        return
    if not mistake:
        yield f"No bot can help it: {name} loses to best play from the start."
        return
    ply = next(number for number, frame in enumerate(game) if frame.is_mistake)
    yield (
        f"On move {ply + 1}, playing {mistake.played} throws the game away. In {mistake.position}, "
        f"{_right_move(mistake, side.missed_blocks is None)}."
    )
    yield from _how_it_was_asked(mistake)
    if audit._game is None:
        return
    named = [] if audit._game == DEFAULT_GAME else ["-g", audit._game]
    where = (
        [str(mistake.position)] if is_built_in(audit.start) else ["--moves", "; ".join(line[:ply])]
    )
    yield "To see the true value of each move there:"
    yield Code(command_line(["unbeatable", "explain", *named, *where]))
    if side.keys:
        luck = ""
        if name in audit._loses_by_randomness:
            luck = " (it chooses at random, so this may take a few tries)"
        yield from _keys("To beat it yourself", side.keys, luck)
    elif audit._arguments:
        before = [audit.start, *(frame.position for frame in game)]
        turns = [position.player_name(position.turn) for position in before[:-1]]
        yours = [move for move, turn in zip(line, turns, strict=True) if turn != name]
        you = audit.start.player_name(Player(-mistake.position.turn))
        if names_a_built_in(audit._game) and audit.start != load_built_in(audit._game):
            named += ["--position", str(audit.start)]
        is_random = name in audit._loses_by_randomness
        luck = " (it chooses at random, so type new until it follows)" if is_random else ""
        yield f"To beat it yourself, play {listed(yours, 100)}{luck}:"
        command = ["unbeatable", "play", *named, "--side", you, "--against", *audit._arguments]
        yield Code(command_line(command))


def _keys(purpose: str, keys: Sequence[str], remark: str = "") -> Iterator[Part]:
    yield f"{purpose}, run it, and type or click these in turn{remark}:"
    yield Code("  ".join(f"[{key}]" if key else "[Enter]" for key in keys))


def _suspect(audit: Audit) -> Iterator[Part]:
    if not (suspicion := audit._suspicion):
        return
    if suspect := suspicion.suspect:
        yield Heading(f"Suspect: {suspect.function}, in {suspect.file}")
        yield (
            f"This is the deepest call that is wrong. With the board {suspect.position}, it "
            f"returned {suspect.returned}. Expected: {suspect.expected}. The fault may be anywhere "
            "in this function, and there may be more faults, so audit the bot again after a change."
        )
        numbered = enumerate(suspicion.code, suspicion.first_line)
        yield Code("\n".join(f"{number:>3}  {line}".rstrip() for number, line in numbered))
    else:
        yield Heading("No one suspect")
        yield f"No call can be singled out: {suspicion.reason}."
    if suspicion.search:
        yield "Its search for that move, beside the truth:"
        yield _aligned([["move", "its score", "truth", ""], *suspicion.search])
        if any("mishandled" in row[-1] for row in suspicion.search):
            yield "A mishandled call has the wrong board, turn or bounds, whatever its score."


def about_a_fault(fault: Fault) -> Iterator[Part]:
    """Yield a fault's message, the commands that it suggests, and its traceback."""
    message, _, steps = fault.message.partition("\n")
    if fault.position is None:
        yield message if fault.kind == "load" else message[:1].upper() + message[1:]
    else:
        yield f"In {fault.position} it {DEEDS[fault.kind]}: {message}"
    if steps:
        yield Code(steps)
    if steps and fault.traceback:
        yield "This is what happened:"
    if fault.traceback:
        yield Code(fault.traceback)
    yield from _how_it_was_asked(fault)


def _how_it_was_asked(found: Mistake | Fault) -> Iterator[Part]:
    if found.passed and found.passed != str(found.position):
        yield "It was asked like this:"
        yield Code(found.passed)


def _rules(audit: Audit) -> Iterator[Part]:
    if audit.rule_errors is None:
        return
    if audit.method == "program":
        yield Heading("Rules")
        yield from (f"In {error.position}, {error.message}." for error in audit.rule_errors)
        return
    yield Heading("Rule functions")
    if not audit.rule_errors:
        yield "They agree with the rules in every position."
    for error in audit.rule_errors:
        yield (
            f"{error.function} is wrong in {counted(error.positions, 'position')}. In "
            f"{error.position}, {error.message}."
        )


def _causes(audit: Audit) -> Iterator[Part]:
    for cause in audit.causes:
        title = "Likely cause of the slow wins" if cause.name == NO_DEPTH else "Likely cause"
        yield Heading(f"{title}: it {cause.name}")
        yield f"{cause.evidence} {cause.advice}".strip()
    if (
        audit._is_diagnosed
        and not (audit.causes or audit.suspect)
        and any(side.mistake for side in audit.sides.values())
    ):
        yield Heading("No known cause")
        if not audit._may_search:
            yield (
                "It plays by rules, and none of them gives a right move in the position above. "
                "Add a rule for that kind of position, and audit it again."
            )
            return
        yield (
            "None of the faults that the audit can simulate explains all of its moves. Check "
            "its test for a winner on each row, column and diagonal, for both marks. Take out "
            "any pruning or cache, and audit it again. Check that undoing a move restores "
            "everything, a stored winner too. Then print its score for each move in the position "
            "above, compare with the true values, and follow the first that differs."
        )


def mistakes(audit: Audit) -> list[str]:
    """Return the kinds of mistake that a bot makes, the gravest first. A slow win is none."""
    sides = audit.sides.values()
    if fault := loading_fault(audit):
        return {"unclear": [], "crash": [DEEDS["crash"]]}.get(fault.kind, ["does not load"])
    kinds = [cause.name for cause in audit.causes if cause.name != NO_DEPTH]
    if not kinds and any(side.missed_blocks for side in sides):
        kinds.append("misses a block")
    if (
        not kinds
        and any(side.mistake for side in sides)
        and audit._is_diagnosed
        and not audit.suspect
    ):
        kinds.append("loses for no known cause")
    kinds += [DEEDS[side.fault.kind] for side in sides if side.fault]
    kinds += [
        "allows a move on a taken cell"
        if audit.method == "program"
        else f"has a wrong {e.function}()"
        for e in audit.rule_errors or ()
    ]
    if audit.verdict != "beatable" and any(side.missed_wins for side in sides):
        kinds.append("lets a forced win go")
    return list(dict.fromkeys(kinds))


def remark(audit: Audit) -> str:
    fault, suspect = loading_fault(audit), [f"see {line}" for line in [suspect_line(audit)] if line]
    others = [f"not audited: {listed(audit._other_files, 3)}"] if audit._other_files else []
    found = [fault.message.replace("\n", " ")] if fault else mistakes(audit)
    if not fault and (scores := audit._scores):
        lost = [f"no points for: {p.criterion.lower()}" for p in scores.parts if not p.points]
        reasons = [each[0].lower() + each[1:].rstrip(".") for each in why_no_mark(audit)]
        found = [*reasons, *found] or lost  # A slow win is no mistake, but may cost points.
    copies = [f"same code as {listed(audit.same_as, 3, 'and')}"] if audit.same_as else []
    unmatched = ["unmatched"] if audit._student and not audit.student_id else []
    return "; ".join([*unmatched, *copies, *others, *found, *suspect])


def table(audits: Sequence[Audit]) -> list[list[str]]:
    """Return the table of a class, with a row of headings."""
    names, columns = [] if audits[0]._is_too_big else side_names(audits), measures.columns(audits)
    rows = [["bot", "result", *(f"as {name}" for name in names), *columns, "points", "remarks"]]
    for audit, *figures in zip(audits, *columns.values(), strict=True):
        found = (finding(audit.sides[n]) if n in audit.sides else "not offered" for n in names)
        points = "-" if audit.points is None else f"{audit.points:g}"
        rows.append([whose(audit), audit.result, *found, *figures, points, remark(audit)])
    return rows


def whose(audit: Audit) -> str:
    name = audit.student or audit.submission
    return f"{name} (late)" if audit.late else name


def suspect_line(audit: Audit) -> str:
    suspect = audit.suspect
    return f"{suspect.function}(), in {suspect.file}" if suspect else ""


def side_names(audits: Sequence[Audit]) -> list[str]:
    """Return the names of the sides that any of the bots played, the first mover's first."""
    start = audits[0].start
    names = (start.player_name(Player(turn)) for turn in (start.turn, -start.turn))
    return [name for name in names if any(name in audit.sides for audit in audits)]


def by_result(audits: Sequence[Audit]) -> dict[str, int]:
    counts = Counter(audit.result for audit in audits)
    return {name: counts[name] for name in _RESULTS if counts[name]}


def totals(audits: Sequence[Audit]) -> str:
    counts = ", ".join(
        f"{count:,} {'need a look' if name == NEEDS_A_LOOK and count > 1 else name}"
        for name, count in by_result(audits).items()
    )
    return f"{counted(len(audits), 'bot')}: {counts}."


def by_mistake(audits: Sequence[Audit]) -> list[tuple[str, int]]:
    return Counter(kind for audit in audits for kind in mistakes(audit)).most_common()
