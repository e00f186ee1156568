// This module opens what the address asks for: a link, or a play that the browser has kept.

import { Refusal, ask, run } from "./api.js";
import { $ } from "./dom.js";
import { HOME, readLink } from "./link.js";
import { keep, match } from "./match.js";
import { load, reveal, takeUp, views } from "./navigation.js";
import { notify, sentence } from "./notice.js";
import { latestPlayOf, openPlays, playWithId } from "./plays.js";
import { recall, remember } from "./storage.js";
import { showPosition } from "./views/play.js";

/** If the engine has not answered in this time, the board is drawn as it was last seen. */
const PATIENCE_MS = 100;

const namedFields = ({ more, ...fields }) =>
  Object.entries({ ...fields, ...more }).flatMap(([name, value]) => (value ? [name] : []));

/**
 * Return the play that the bare address opens: the last one, if it is in progress. A server that
 * has been started with another first game opens on that game instead.
 */
async function playAtHome(signal) {
  const { game } = await ask("position", {}, signal);
  const isSameHome = (recall("home") ?? game) === game;
  remember("home", game);
  const last = playWithId(recall("kept")?.id);
  return isSameHome && last?.isOpen ? last : latestPlayOf(game);
}

/** Return the fields of the address, brought up to date with the play that it stands for. */
async function wantedLink(signal) {
  const text = location.search === "?resume" ? (recall("link") ?? "") : location.search;
  const link = readLink(text);
  // A reload that failed may have lost the history's state, and a home screen's icon has none.
  const kept = history.state ?? (text === recall("link") ? recall("kept") : null);
  const named = namedFields(link).join();
  let play = playWithId(kept?.id);
  if (!kept && named === "") play = await playAtHome(signal);
  else if (!kept && named === "game") play = latestPlayOf(link.game);
  else if (!kept) play = openPlays().find((each) => each.link === text);
  if (!play) return { ...link, kept };

  const { game, position, moves = "", side, level } = readLink(play.link);
  const isOnTheWay = `${moves},`.startsWith(link.moves ? `${link.moves},` : "");
  const view = isOnTheWay ? link : { view: link.view, values: link.values, more: {} };
  return { ...view, game, position, moves, side, level, kept: play.kept, state: play.state };
}

/** Load as much of a link as can be used. Return the first refusal, if a part was left out. */
async function loadSomething({ game, position, moves, side, level }, signal) {
  let refusal;
  const whole = { game, position, moves };
  // A link that was cut short has only part of its last move.
  const shorter = { ...whole, moves: moves?.replace(/,?[^,]*$/, "") };
  for (const fields of [
    { ...whole, side, level },
    { ...whole, side },
    { ...whole, level },
    whole,
    { ...shorter, side, level },
    shorter,
    { game, position },
    { game },
    {},
  ]) {
    try {
      await load(fields, signal);
      return refusal;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

function showAsLastSeen({ state, side, level, kept }) {
  takeUp({ ...state, side, level });
  Object.assign(match, kept);
  reveal("play");
  showPosition(false);
}

export async function followLink(signal) {
  const cause = $("cause").textContent || undefined;
  const link = await wantedLink(signal);
  match.showsValues = Boolean(link.values);
  const timer = link.state && setTimeout(() => signal.aborted || showAsLastSeen(link), PATIENCE_MS);
  const problem = await loadSomething(link, signal).finally(() => clearTimeout(timer));
  const refusal = problem?.message ?? cause;
  if (refusal) {
    // A play whose moves are no longer legal goes on from the part that is. After any other fault,
    // such as a mistake in a user's rules, the stored play is left whole.
    const isIllegal = problem?.status === 400 && link.game === match.state.game;
    if (isIllegal && link.kept?.id) match.id = link.kept.id;
    // The address is left as it is, so that it can be put right.
    notify(`Part of this link can't be used. ${sentence(refusal)}`);
    return reveal("play")(signal);
  }
  Object.assign(match, link.kept);
  const at = /^\d+$/.test(link.at) ? Math.min(link.at, match.state.played.length) : undefined;
  const show = views.has(link.view) ? reveal(link.view, at) : reveal("play");
  match.more = link.more;
  keep();
  return show(signal);
}

/** Go on with a play that is in progress. The Back button returns to the one that is left. */
export function resume({ link, kept }) {
  const address = new URLSearchParams(link);
  address.delete("view");
  if (match.showsValues) address.set("values", "on");
  history.pushState(kept, "", `${HOME}?${address}`);
  run(followLink);
}

// A tab that comes back to the front catches up with the moves that another has made in its play.
addEventListener("focus", () => {
  const moves = (state) => JSON.stringify(state.played);
  const stored = match.state && playWithId(match.id)?.state;
  if (stored && moves(stored) !== moves(match.state)) run(followLink);
});
