// The running score, for each game and opponent.

import { $, html } from "./dom.js";
import { BOTH, match, setup } from "./match.js";
import { recall, remember } from "./storage.js";

const key = () => `score.${match.state.game}.${match.side === BOTH ? BOTH : match.level}`;
const tally = (name) => ({ won: 0, drawn: 0, lost: 0, ...recall(name) });
const thisGame = () => JSON.stringify(setup());

function add(name, column, games) {
  const score = tally(name);
  remember(name, { ...score, [column]: Math.max(0, score[column] + games) });
}

/** Between two people, the score is the first player's. */
export function countGame() {
  const { result, players } = match.state;
  const you = match.side === BOTH ? players[0] : match.side;
  const column = result.winner === null ? "drawn" : result.winner === you ? "won" : "lost";
  add(key(), column, 1);
  remember("counted", { game: thisGame(), name: key(), column });
}

/** A game whose end is undone no longer counts. */
export function uncountGame() {
  const counted = recall("counted");
  if (counted?.game !== thisGame()) return;
  add(counted.name, counted.column, -1);
  remember("counted", null);
}

export function showScore() {
  const { won, drawn, lost } = tally(key());
  const [first, second] = match.side === BOTH ? match.state.players : ["You", "Engine"];
  const entry = (name, games) => html("div", {}, html("dt", {}, name), html("dd", {}, games));
  $("score").replaceChildren(entry(first, won), entry("Draws", drawn), entry(second, lost));
}
