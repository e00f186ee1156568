// Goes from one view, or one game, to another.

import { ask } from "./api.js";
import { lockBoard } from "./board/board.js";
import { keep, match } from "./match.js";
import { settle } from "./moves.js";
import { newPlayId } from "./plays.js";

/** By name, what shows each view. Each takes the signal of the task that runs it. */
export const views = new Map();

/** A game with chance has no review. */
const isOffered = (view) => view !== "review" || !match.state.has_chance;

export function reveal(view, at) {
  if (!isOffered(view)) return reveal("play");
  Object.assign(match, { view, at, more: {} });
  lockBoard();
  document.body.dataset.view = view;
  for (const part of document.querySelectorAll("[data-in]")) {
    part.hidden = !part.dataset.in.split(" ").includes(view);
  }
  for (const tab of document.querySelectorAll("nav button")) {
    tab.setAttribute("aria-current", tab.dataset.view === view ? "page" : "false");
    tab.hidden = !isOffered(tab.dataset.view);
  }
  return views.get(view);
}

/** The browser's Back button returns to the view that is left. */
export async function visit(view, signal, at) {
  await settle(signal);
  const isNewPage = view !== match.view;
  const show = reveal(view, at);
  keep(isNewPage);
  scrollTo(0, 0);
  if (!document.activeElement.checkVisibility?.()) {
    document.querySelector("[aria-current=page]").focus();
  }
  await show(signal);
}

/** Take up a game. With no side named, the person has the next move. */
export function takeUp(state) {
  const side = state.side ?? state.to_move ?? state.players[0];
  Object.assign(match, { state, side, level: state.level });
  Object.assign(match, { undone: [], wanted: null, counted: null, draft: null });
  Object.assign(match, { id: newPlayId(), terms: null, guesses: [] });
}

export async function load(fields, signal) {
  takeUp(await ask("position", fields, signal));
}

/** Start on another game or position. The browser's Back button returns to the old one. */
export async function begin(fields, signal, view = "play") {
  await load({ level: match.level, ...fields }, signal);
  reveal(view);
  keep(true);
  await visit(view, signal);
}
