// Changes to the game's moves. One that is asked for stands until the server has answered it,
// whatever else is pressed meanwhile.

import { Refusal, ask } from "./api.js";
import { keep, match, setup } from "./match.js";
import { rescore } from "./score.js";

/** The moves and the undone moves, as they will be once the server has answered. */
export const planned = () => match.wanted ?? { played: match.state.played, undone: match.undone };

/** `cause` is "move", "undo", "redo", "again" or "new", which also leaves a set-up position. */
export function want(cause, played, undone = []) {
  const isNew = cause === "new" || match.wanted?.isNew;
  match.wanted = { cause, played, undone, isNew };
  keep();
}

export function accept(cause, state, undone = [], isGuess = false) {
  if (cause !== "undo" && cause !== "redo") {
    const last = state.played.length - 1;
    match.guesses = [...match.guesses.filter((ply) => ply < last), ...(isGuess ? [last] : [])];
  }
  Object.assign(match, { state, undone, wanted: null, draft: null });
  rescore(cause);
  keep();
}

/** Have the server make the change that is wanted, and give its cause, if there is one. */
export async function settle(signal) {
  if (!match.wanted) return null;
  const { cause, played, undone, isNew } = match.wanted;
  const fields = { ...setup(played), ...(isNew && { position: undefined }) };
  try {
    accept(cause, await ask("position", fields, signal), undone);
  } catch (error) {
    if (error instanceof Refusal) {
      match.wanted = null;
      keep();
    }
    throw error;
  }
  return cause;
}
