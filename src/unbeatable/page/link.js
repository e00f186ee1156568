// The page's address, which holds the game.

import { recall, remember } from "./storage.js";

const FIELDS = ["game", "position", "moves", "side", "level", "view", "at", "values"];

/** A home screen's icon opens the last game that was played. */
export function readLink() {
  const isResumed = location.search === "?resume";
  const query = new URLSearchParams(isResumed ? (recall("link") ?? "") : location.search);
  return Object.fromEntries(FIELDS.map((name) => [name, query.get(name) || undefined]));
}

const readable = (text) =>
  encodeURIComponent(text)
    .replace(/%(2C|2F|3A)/g, decodeURIComponent)
    .replaceAll("%20", "+");

const movesAsText = (moves) =>
  moves.every((move) => /^[^\s,[]+$/.test(move)) ? moves.join(",") : JSON.stringify(moves);

export function linkTo(fields) {
  const values = { ...fields, moves: movesAsText(fields.moves) };
  const given = FIELDS.filter((name) => values[name] || values[name] === 0);
  return `?${given.map((name) => `${name}=${readable(values[name])}`).join("&")}`;
}

/** `kept` is what a reload should find again, but a link should not share. */
export function writeLink(fields, kept, isNewPage) {
  const link = linkTo(fields);
  remember("link", link);
  try {
    history[isNewPage ? "pushState" : "replaceState"](kept, "", `/${link}`);
  } catch {
    // Safari refuses when this is done too often. The next change is written.
  }
}
