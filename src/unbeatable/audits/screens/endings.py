"""This module says why a program ended, or why no game could be played against it."""

import re

from unbeatable.audits.findings import Fault, FaultKind, NoBotError, NoGameError
from unbeatable.audits.protocol import Screen, Turn
from unbeatable.audits.screens.dialogue import Keys, is_about_the_input
from unbeatable.audits.screens.explorer import Explorer
from unbeatable.engine.words import listed, quoted, shortened

_LAST_LINES = 12

_ERROR = re.compile(r"(?i)exception|error\b|went wrong")
"""A program that has caught an error usually prints one of these words."""

_RESULT = re.compile(r"(?i)\b(wins?|won|winner|lose|lost|draw|tie)\b(?![.(:]\w|\()")
"""These words announce a game's result, unless they name a function or a file in a traceback."""

_WANTS_ARGUMENTS = (
    "it looks for arguments on its command line, and without them it ends before it asks for a "
    'move. Give the command that starts it, with its arguments, as --program "...".'
)


def last_words(screen: Screen) -> str:
    return " ".join(screen.prompt.splitlines()[-2:])


def tells_of_an_error(screen: Screen) -> bool:
    """Say whether a program has failed, or has printed an error and no result as it ended."""
    is_printed = _ERROR.search(screen.prompt) and not _RESULT.search(screen.prompt)
    return bool(screen.error or is_printed)


def fault_of(screen: Screen, when: str) -> Fault:
    """Return the fault that a screen's end shows. It happened at the time that `when` names."""
    if screen.obstacle:
        return Fault("unclear", screen.obstacle, screen.failure)
    if screen.end == "exit":
        said = f", with the words {quoted(last_words(screen), 150)}" if screen.prompt else ""
        message = f"it stopped {when}, though the game was not over{said}"
        return Fault("crash", message, screen.failure)
    if screen.end == "flood":
        line = screen.prompt.rpartition("\n")[0].rpartition("\n")[2] or screen.prompt[-40:]
        message = f"it floods its output, with lines like {quoted(line)}"
        return Fault("crash", message, screen.traceback)
    kind: FaultKind = screen.end if screen.end in ("timeout", "memory") else "crash"
    return Fault(kind, screen.error, screen.traceback)


def why_no_game(explorer: Explorer, has_a_window: bool) -> NoBotError:
    """Return the error for a program in which the explorer found no game."""
    first = explorer.run(Turn(()))
    if first.end:
        return _why_it_never_asked(first, has_a_window)
    if first.cannot_be_parsed and not (first.obstacle or explorer.has_seen_our_marks):
        return NoBotError(Fault("load", first.error, first.traceback))
    if crash := explorer.sure_crash():
        keys, screen = crash
        message = f"it crashes at the first move that is typed: {screen.error}"
        return NoBotError(Fault("crash", message, screen.traceback), keys)
    if explorer.rival_typings:
        ways = listed([quoted(" ".join(keys)) for keys in explorer.rival_typings], 2, "and")
        return _no_game(
            f"two ways of typing fit it equally well, but neither fits it wholly: {ways} may each "
            "name the top left cell. Make it refuse the way that is not its own, and audit it "
            "again."
        )
    if obstacles := [each for _, each in explorer.failures if each.obstacle]:
        # An obstacle that has ended a run, such as a lack of time, is the likeliest cause.
        return NoGameError(fault_of(max(obstacles, key=lambda each: bool(each.end)), ""))
    for keys, screen in explorer.failures:
        if not is_about_the_input(screen):
            fault = fault_of(screen, "")
            return _no_game(
                f"no game could be played. It failed after the keys {_typed(keys)}, which may not "
                "be what it wants.",
                fault._in_full,
            )
    keys, screen = explorer.furthest or ((), first)
    if screen.obstacle:
        return NoGameError(fault_of(screen, ""))
    if screen.is_a_window and not explorer.has_seen_a_board:
        return _no_game(
            "its board can't be read, since no nine widgets and no variable of nine cells hold it."
        )
    if explorer.has_seen_our_marks:
        return _no_game(
            "it takes our moves, but shows no reply to them. It may be a game for two people.",
            excerpt(screen),
        )
    after = f" after the answers {_typed(keys)}" if keys else ""
    how = "no click" if screen.is_a_window else f"no usual way of typing a move{after}"
    crashes = (each for _, each in explorer.failures if each.error)
    details = crash_.failure if (crash_ := next(crashes, None)) else excerpt(screen)
    return _no_game(f"{how} put a mark on a board that could be read.", details)


def _why_it_never_asked(first: Screen, has_a_window: bool) -> NoBotError:
    if first.obstacle:
        fault = fault_of(first, "")
        return NoGameError(fault) if first.end == "exit" else NoBotError(fault)
    if first.reads_arguments and first.end in ("exit", "crash"):
        return _no_game(_WANTS_ARGUMENTS, first.failure or excerpt(first))
    if first.end == "timeout" and has_a_window:
        message = (
            "it never waits for a click in a way that the audit's stand-in for its window knows."
        )
        return _no_game(message, first.failure)
    if first.end == "exit":
        return _no_game("it ends without asking for a move.", excerpt(first))
    fault = fault_of(first, "")
    message = (
        fault.message if first.end == "crash" else f"before it asks for anything, {fault.message}"
    )
    return NoBotError(
        Fault("timeout" if first.end == "timeout" else "load", message, fault.traceback)
    )


def _no_game(message: str, details: str = "") -> NoGameError:
    return NoGameError(Fault("unclear", message, details))


def _typed(keys: Keys) -> str:
    return ", ".join(quoted(key) if key else "Enter" for key in keys)


def excerpt(screen: Screen) -> str:
    """Return the last lines that a program printed."""
    return "\n".join(shortened(line, 100) for line in screen.prompt.splitlines()[-_LAST_LINES:])
