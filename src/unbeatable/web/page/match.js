// The game that is being played, as the server last described it, and how it is shown.

import { $ } from "./dom.js";
import { linkTo, writeLink } from "./link.js";
import { playWithId, savePlay } from "./plays.js";

export const BOTH = "both";

export const match = {
  /** The reply of /api/position. */
  state: null,
  /** The id under which this play is stored. */
  id: null,
  side: null,
  level: "unbeatable",
  /** Moves that were undone, the next one first. */
  undone: [],
  /** A change to the moves that the server has yet to answer. */
  wanted: null,
  /** Where this game's end stands in the score, and whether it is undone. */
  counted: null,
  /** The side and level of every move so far, if they have had just one. Only such a game counts. */
  terms: null,
  /** The plies at which the engine played a guess. */
  guesses: [],
  /** What the editor holds: its last sound position as `base`, and the `edits` since. */
  draft: null,
  /** The exercise in hand, with how many of its questions are answered. A link starts afresh. */
  progress: null,
  showsValues: false,
  view: "play",
  /** How many moves into the game the review or the tree looks; undefined for its own choice. */
  at: undefined,
  /** The view's own fields of the address. */
  more: {},
};

export const isPerson = (player) => match.side === BOTH || player === match.side;

/** Whether the board is seen from the second player's seat. */
export const isFlipped = () => match.side === match.state.players[1];

/** A board as it is seen from the person's seat, with the `seats` that say who is who on it. */
export function seated(board) {
  const { players, has_chance: hasChance, built_in: isBuiltIn } = match.state;
  const nameOf = (player) => (match.side === BOTH ? player : isPerson(player) ? "You" : "Engine");
  const seats = players.map((it) => (match.side === BOTH ? it : `${nameOf(it)} (${it})`));
  // Pig's columns are headed by the players' names.
  const columns = board?.columns.map((it) => (players.includes(it) ? nameOf(it) : it));
  return {
    board: hasChance && isBuiltIn ? { ...board, columns } : board,
    seats,
    flipped: isFlipped(),
  };
}

/** The fields that tell the server of the game, with these moves played. */
export function setup(turns = match.state.played) {
  const { game, start } = match.state;
  return { game, position: start ?? undefined, moves: turns.map((turn) => turn.move) };
}

export const setupAt = (plies) => setup(match.state.played.slice(0, plies));

export function keep(isNewPage = false) {
  const { side, level, view, at, more, showsValues, state } = match;
  const { id, undone, wanted, counted, terms, guesses, draft, progress } = match;
  const fields = { ...setup(), side, level, view: view !== "play" && view, at, ...more };
  const kept = { id, undone, wanted, counted, terms, guesses, draft, progress };
  writeLink({ ...fields, values: showsValues && "on" }, kept, isNewPage);
  // A link that is only studied, as in the tree, is not a game in progress.
  if (view === "play" || playWithId(id)) {
    const isOpen = !state.result && Boolean(state.played.length || state.start !== null || wanted);
    savePlay({ link: linkTo({ ...setup(), side, level }), kept, isOpen, state });
  }
  $("title").textContent = state.title;
  document.title = `${state.title} · Unbeatable`;
}
