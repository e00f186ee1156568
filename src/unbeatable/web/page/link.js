// The page's address, which holds the game.

import { remember } from "./storage.js";

const FIELDS = ["game", "position", "moves", "side", "level", "view", "at", "values"];
/** What a view keeps in the address: a tree's, an exercise's, and the editor's. */
const VIEW_FIELDS = [
  "open",
  "search",
  "fold",
  "step",
  "numbers",
  "branching",
  "root",
  "draft",
  "from",
  "cuts",
];
export const HOME = new URL("..", import.meta.url).pathname;

export function readLink(link) {
  const query = new URLSearchParams(link);
  const read = (names) => Object.fromEntries(names.map((it) => [it, query.get(it) || undefined]));
  return { ...read(FIELDS), more: read(VIEW_FIELDS) };
}

const readable = (text) =>
  encodeURIComponent(text)
    .replace(/%(2C|2F|3A)/g, decodeURIComponent)
    .replaceAll("%20", "+");

const movesAsText = (moves) =>
  moves.every((move) => /^[^\s,[]+$/.test(move)) ? moves.join(",") : JSON.stringify(moves);

export function linkTo(fields) {
  const values = { ...fields, moves: movesAsText(fields.moves) };
  const given = [...FIELDS, ...VIEW_FIELDS].filter((name) => values[name] || values[name] === 0);
  return `?${given.map((name) => `${name}=${readable(values[name])}`).join("&")}`;
}

/** `kept` is what a reload should find again, but a link should not share. */
export function writeLink(fields, kept, isNewPage) {
  const link = linkTo(fields);
  remember("link", link);
  remember("kept", kept);
  try {
    history[isNewPage ? "pushState" : "replaceState"](kept, "", HOME + link);
  } catch {
    // Safari refuses when this is done too often. The next change is written.
  }
}
