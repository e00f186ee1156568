"""This module wraps a JavaScript bot in a Python file, so that the Python audit can call it.

The file has the bot's variables, and a Python function that calls each JavaScript function. After
its `return`, each wrapper lists the names and the constants that the original uses. The audit reads
those to work out how to call the function.
"""

import json
import keyword
import re
import signal
from typing import Any

from unbeatable.audits.hosts.python.randomness import Roll

_TEXT = re.compile(r"""(['"`])([^'"`\\\n]{0,3})\1""")
_EMPTY_CELL = re.compile(r"""(?:\.fill\(|\] *[!=]==? *)(null|0|(['"`]).?\2)""")
_NUMBERED = re.compile(r"Array\(9\)\.keys\(\)|0, *1, *2, *3, *4, *5, *6, *7, *8")
_ONE_CELL = "index", "idx", "move", "bestMove", "position", "pos", "cell", "spot", "id"
_ROW_AND_COLUMN = ("row", "col"), ("row", "column"), ("i", "j"), ("r", "c"), ("x", "y")

_sandbox: Any = None
"""This JavaScript object calls the bot's functions. `connect` sets it."""


class JavaScriptError(Exception):
    pass


def connect(sandbox: Any) -> None:
    """Take the JavaScript object through which `call` reaches the bot's functions."""
    global _sandbox
    _sandbox = sandbox


def _name(name: str) -> str:
    """Return a JavaScript name in a form that Python accepts."""
    return f"{name}_" if keyword.iskeyword(name) else name.replace("$", "_")


def as_python(outline: dict[str, Any]) -> str:
    """Return the source of the Python file that wraps a bot.

    `outline` has the bot's `variables`, and the parameters and source of each of its `functions`.
    """
    lines = [f"from {__name__} import JavaScriptError as _Error, call as _call"]
    if "error" in outline:
        return f"{lines[0]}\nraise _Error({outline['error']!r})\n"
    lines += [f"{_name(name)} = {value!r}" for name, value in outline["variables"].items()]
    for name, (parameters, source) in outline["functions"].items():
        plain = [_name(each.rstrip("?")) for each in parameters]
        first_optional = next((at for at, p in enumerate(parameters) if "?" in p), len(plain))
        signature = [*plain[:first_optional], *(f"{each}=..." for each in plain[first_optional:])]
        body = source.partition(")")[2]
        hints = [_name(n) for n in outline["functions"] if re.search(rf"\b{re.escape(n)}\b", body)]
        hints += [repr(text) for _, text in _TEXT.findall(body)]
        hints += [f"depth {sign} 1" for sign in re.findall(r"depth *([-+]) *1", body)]
        hints += [
            f"[{'None' if blank == 'null' else repr(blank[1:-1]) if quote else 0}] * 9"
            for blank, quote in _EMPTY_CELL.findall(body)
        ]
        if "Math.random" in body:
            hints.append("random")
        lines.append(f"def {_name(name)}({', '.join(signature)}):")
        lines.append(f"    return _call(globals(), {name!r}, {', '.join(plain)})")
        lines.append(f"    [{', '.join(hints)}]")
        if _NUMBERED.search(source):
            lines.append("    cells = list(range(9))")
    return "\n".join(lines) + "\n"


def call(names: dict[str, Any], function: str, *arguments: Any) -> Any:
    """Call one of the bot's JavaScript functions, and return its move.

    The lists among `names` and `arguments` may be boards. JavaScript gets copies of them, and any
    change to a copy is made to the Python list too.
    """
    given = [each for each in arguments if each is not ...]
    boards = {name: value for name, value in names.items() if isinstance(value, list)}
    roll = Roll.current
    request = json.dumps([function, given, boards], default=str).replace("Infinity", "1e999")
    reply = json.loads(_sandbox.call(request, lambda count: roll.choose(count) if roll else 0))
    signal.raise_signal(signal.SIGINT)  # No alarm rings in JavaScript, so look at the clock now.
    if roll:
        roll.hidden |= reply["isHidden"]
    if "error" in reply:
        raise JavaScriptError(reply["error"])
    changed = [*zip(given, reply["given"], strict=True)]
    for old, new in [*changed, *((boards[name], new) for name, new in reply["boards"].items())]:
        if isinstance(old, list) and isinstance(new, list):
            old[:] = new
    return _move_in(reply.get("answer"))


def _move_in(answer: Any) -> Any:
    """Return the move in an object such as `{index: 4, score: 0}` or `{row: 1, col: 1}`."""
    if not isinstance(answer, dict):
        return answer
    for row, column in _ROW_AND_COLUMN:
        if row in answer and column in answer:
            return answer[row], answer[column]
    return next((_move_in(answer[key]) for key in _ONE_CELL if key in answer), answer)
