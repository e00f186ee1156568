"""This route serves a game's tree, whose nodes the client can open, or a tree of numbers."""

from random import getrandbits

from unbeatable.engine.budget import SearchLimits
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Player, is_built_in, overrides
from unbeatable.engine.reach import limits_for_a_match
from unbeatable.engine.result import outcome_of
from unbeatable.engine.solver import Solver
from unbeatable.trees.as_svg import as_svg
from unbeatable.trees.captions import Captions, captions_of
from unbeatable.trees.exercise import RANDOM, questions, random_tree
from unbeatable.trees.explain import trace_game, trace_numbers
from unbeatable.trees.forms import is_flat, notice_about
from unbeatable.trees.grow import grow, grow_along
from unbeatable.trees.layout import Spot, centres, spots
from unbeatable.trees.node import Node
from unbeatable.trees.notation import read_branching, read_tree
from unbeatable.trees.numbers import branch_of
from unbeatable.trees.sentences import sentences
from unbeatable.trees.steps import steps
from unbeatable.trees.trace import Method, Trace
from unbeatable.web.api.match import ServedMatch
from unbeatable.web.api.query import MAX_TREE_NODES, Query
from unbeatable.web.api.reply import Json, board_record

_GAP = 0.1
"""Neighbouring nodes stand this far apart. All lengths here are in widths of a node."""

_LEVEL_HEIGHT = 2.5
"""Each level of the tree is this high."""

_PAGE_SIZE = (14, 10)
"""The page has this width and height for the tree."""


def tree(match: ServedMatch, query: Query, solver: Solver) -> Json | str:
    """Search the tree that a query asks for, and return it as JSON for the page or as SVG."""
    method = Method(query.prune, from_right=query.from_right, strict_cuts=query.strict_cuts)
    trace, notice = _of_numbers(query, method) if query.numbers is not None else (None, "")
    if not trace:
        if query.open is None:
            root = grow(match.position, Player.MAX, None, query.fold)
        else:
            root = grow_along(match.position, query.open | {()}, MAX_TREE_NODES, query.fold)
        # A tree may have many leaves, so only that of a small game is proved whatever the time.
        is_small = is_built_in(root.position) and root.position._hook_is_small()
        limits = limits_for_a_match(match.positions[0], query.limits)
        time = None if is_small and limits.is_default_time else limits.time
        trace = trace_game(root, solver, SearchLimits(time), method)
    words = sentences(trace)
    if query.format == "svg":
        return as_svg(trace, words)

    captions, widths, search = captions_of(trace), dict.fromkeys(trace.nodes, 1), steps(trace)
    if query.wrap:
        places = spots(trace.levels, widths, _GAP, _LEVEL_HEIGHT, _PAGE_SIZE)
    else:
        places = {node: Spot(x, 0) for node, x in centres(trace.root, widths, _GAP).items()}
    asked = questions(trace, search) if trace.is_numbers else ()
    return {
        "nodes": [
            _record(node, trace, captions, match)
            | {"x": round(places[node].x, 3), "row": places[node].row}
            for node in trace.nodes
        ],
        "steps": [step._asdict() for step in search],
        "questions": [question._asdict() for question in asked],
        "sentences": words,
        "legend": list(captions.legend()),
        "notice": notice,
        "numbers": str(trace.root.position) if trace.is_numbers else None,
        "picture": as_svg(trace, words) if query.picture else None,
        "can_fold": overrides(trace.root.position, "key"),
        "has_chance": trace.has_chance,
    }


def _of_numbers(query: Query, method: Method) -> tuple[Trace, str]:
    """Search the query's tree of numbers. Return the trace, and any notice of how it was read.

    The page keeps its branching and its root from one tree to the next. So each of those is used
    only for a tree that leaves it open.
    """
    branching = read_branching(query.branching) if query.branching else None
    if (root := Player.__members__.get((query.root or "").upper())) is None and query.root:
        raise InputError("root must be max or min")
    try:
        if (query.numbers or "").strip().lower() == RANDOM:
            seed = getrandbits(32) if query.seed is None else query.seed
            numbers, branching = random_tree(seed, branching, root, method.from_right)
        elif not is_flat(numbers := read_tree(query.numbers or "")):
            branching, root = None, branch_of(numbers).role or root
        trace = trace_numbers(numbers, branching, root, method)
    except InputError as error:
        raise InputError(str(error).replace("--branching", "the branching")) from None
    if len(trace.nodes) > MAX_TREE_NODES:
        raise InputError(f"the page draws trees of up to {MAX_TREE_NODES:,} nodes")
    return trace, notice_about(numbers, branching)


def _record(node: Node, trace: Trace, captions: Captions, match: ServedMatch) -> Json:
    """Return one node as JSON, with all that the page shows of it."""
    finding, view, position = node.finding, match.view(node.position), node.position
    has_outcome = finding and finding.is_exact and not (trace.is_numbers or trace.has_chance)
    sign = -1 if captions.is_flipped else 1
    outcome = outcome_of(sign * node.found.worth.score) if has_outcome else None
    has_mover = node.outcome is None and not node.throws
    return {
        "id": node.id,
        "parent": node.parent.id if node.parent else None,
        "path": node.path,
        "label": captions.move(node),
        "board": board_record(view),
        "text": [] if view else captions.board(node),
        "level": captions.role(node) or None,
        "to_move": position.player_name(position.turn) if has_mover else None,
        "value": captions.value(node),
        "outcome": outcome,
        "window": captions.window(node),
        "note": "" if finding and node.is_cut_off else captions.status(node),
        "open": bool(node.children),
        "can_open": node.is_cut_off,
        "pruned": not finding,
        "odds": captions.odds(node),
        "mirrors": captions.twins(node),
        "repeats": node.repeats and node.repeats.id,
        "rises": node.rises,
        "chosen": node in trace.chosen,
    }
