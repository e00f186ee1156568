// The browser keeps each play, which is one game from its first move on, under an id of its own.
//
// An entry in the browser's history names its play by that id, and holds only the view. So Back
// never takes a game back, and a link from a friend never replaces a game of one's own.

import { keysUnder, recall, remember } from "./storage.js";

/** This many finished or abandoned plays are kept, so that the Back button still finds them. */
const MOST_CLOSED = 40;

export const newPlayId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Return the play with this id, as `savePlay` stored it, or null if there is none. */
export const playWithId = (id) => (id ? recall(`play.${id}`) : null);

const allPlays = () =>
  keysUnder("play.")
    .map(recall)
    .filter((play) => play?.link && play.kept)
    .sort((a, b) => b.time - a.time);

/** Return the plays that are in progress, with the latest first. */
export const openPlays = () => allPlays().filter((play) => play.isOpen);

export const gameOf = (play) => new URLSearchParams(play.link).get("game");

export const latestPlayOf = (game) => openPlays().find((play) => gameOf(play) === game);

/**
 * Store a play. It has its `link`, what is `kept` beside that, whether it `isOpen`, and the `state`
 * from which its board can be drawn before the engine has loaded.
 */
export function savePlay(play) {
  if (!playWithId(play.kept.id)) {
    const closed = allPlays().filter(({ isOpen }) => !isOpen);
    for (const { kept } of closed.slice(MOST_CLOSED)) remember(`play.${kept.id}`, undefined);
  }
  remember(`play.${play.kept.id}`, { ...play, version: 1, time: Date.now() });
}

export function abandonPlay(id) {
  const play = playWithId(id);
  if (play) savePlay({ ...play, isOpen: false });
}

/** A last link that no play stands for, as in storage from before plays, is made into one. */
function adoptTheLastLink() {
  const [link, id] = [recall("link"), recall("kept")?.id];
  const isKnown = id && link?.startsWith(playWithId(id)?.link ?? "");
  if (isKnown || !/[?&](moves|position)=/.test(link)) return;
  const kept = id ? null : recall("kept");
  const isOver = kept?.counted && !kept.counted.isUndone;
  remember("kept", { ...kept, id: newPlayId() });
  savePlay({ link, kept: recall("kept"), isOpen: !isOver });
}

adoptTheLastLink();
