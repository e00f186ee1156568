// The running score, for each game and opponent.

import { $, html } from "./dom.js";
import { BOTH, match } from "./match.js";
import { keysUnder, recall, remember } from "./storage.js";

const key = () => `score.${match.state.game}.${match.side === BOTH ? BOTH : match.level}`;
const currentTerms = () => `${key()} ${match.side}`;
const tally = (name) => ({ won: 0, drawn: 0, lost: 0, ...recall(name) });

function add(name, column, games) {
  const score = tally(name);
  remember(name, { ...score, [column]: Math.max(0, score[column] + games) });
}

/**
 * A game that was played here from the usual start, on one side and at one level, counts when a
 * move ends it, and not while that end is undone.
 * Between two people, the score is the first player's.
 */
export function rescore(cause) {
  const { result, players, start, played } = match.state;
  const { counted } = match;
  const terms = currentTerms();
  if (cause === "move") match.terms = played.length === 1 || match.terms === terms ? terms : null;
  if (cause === "undo" || cause === "redo") {
    if (counted && counted.isUndone === Boolean(result)) {
      add(counted.name, counted.column, result ? 1 : -1);
      counted.isUndone = !result;
    }
  } else if (cause === "move" && result && start === null && match.terms) {
    const you = match.side === BOTH ? players[0] : match.side;
    const column = result.winner === null ? "drawn" : result.winner === you ? "won" : "lost";
    match.counted = { name: key(), column, isUndone: false };
    add(key(), column, 1);
  } else {
    match.counted = null;
  }
}

/** Whether no game of this kind has been counted yet, at any level. */
export const isFirstGame = () => !keysUnder(`score.${match.state.game}.`).length;

function whyNotCounted() {
  const { start, played, result } = match.state;
  if (result ? match.counted : start === null && (!played.length || match.terms === currentTerms()))
    return "";
  const cause =
    start === null ? "in full here, on one side and at one level" : "from the usual start";
  return `This game isn't scored, since it was not played ${cause}.`;
}

export function showScore() {
  $("uncounted").textContent = whyNotCounted();
  const { won, drawn, lost } = tally(key());
  const [first, second] = match.side === BOTH ? match.state.players : ["You", "Engine"];
  const entry = (name, games) => html("div", {}, html("dt", {}, name), html("dd", {}, games));
  $("score").replaceChildren(entry(first, won), entry("Draws", drawn), entry(second, lost));
}
