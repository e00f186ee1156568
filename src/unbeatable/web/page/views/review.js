// Going over a game, move by move. It opens on the move that decided it.

import { ask, run } from "../api.js";
import { annotate, showBoard, tag } from "../board/board.js";
import { $, allow, classes, html, onPress } from "../dom.js";
import { keep, match, seated, setup, setupAt } from "../match.js";
import { begin, visit } from "../navigation.js";
import { tell } from "../status.js";

const FAULTS = { loses: "??", "misses a win": "?" };

/** The seconds of a second look at a game that the first could not solve. */
const LONGER = 10;

/** The reply of /api/review, and the state that it is of. */
let review = {};

function entry(move, index) {
  const { label, player, fault, text } = move;
  const attributes = {
    class: classes(fault && "faulty", index === review.key && "key"),
    "aria-label": [`${index + 1}. ${player}, ${label} ${text}`, fault && "a mistake"]
      .filter(Boolean)
      .join(", "),
    onclick: () => go(index),
  };
  const name = html("span", { class: "name" }, label, fault && html("b", {}, FAULTS[fault]));
  const value = move.outcome !== "unknown" && tag(move);
  return html("li", {}, html("button", attributes, html("small", {}, index + 1), name, value));
}

/** The board from which a move was made, with that move tinted and a better one ringed. */
async function showMove(index, signal) {
  match.at = index;
  keep();
  const move = review.moves[index];
  allow("earlier", index > 0);
  allow("later", Boolean(move));

  const state = await ask("position", setupAt(index), signal);
  const { text, legal, result } = state;
  const find = (wanted) => legal.find((it) => it.move === wanted?.move);
  const last = move ? { cells: find(move).cells, emptied: [] } : state.last;
  // A mark that is placed is shown too: it hides nothing.
  const isPlaced = move && last.cells.length === 1 && !state.board.cells[last.cells[0]];
  const { board } = isPlaced ? await ask("position", setupAt(index + 1), signal) : state;
  showBoard({ ...seated(board), text, last });
  annotate({
    hint: find(move?.better),
    marked: [move, move?.better].filter(Boolean).map((value) => ({ ...value, ...find(value) })),
  });
  if (move) tell(`Move ${index + 1}: ${move.player} plays ${move.label}`, move.comment);
  else tell(result ? "The end" : "The game so far", result?.text);

  [...$("judged").children].forEach((item, at) => {
    item.firstChild.setAttribute("aria-current", at === index);
    if (at === index) $("judged").scrollTop = item.offsetTop - $("judged").clientHeight / 2;
  });
  allow("retry", !result);
  allow("branch", !result);
}

const go = (index) => run((signal) => showMove(index, signal));

export async function showReview(signal, time) {
  const { state } = match;
  for (const id of ["earlier", "later", "retry", "branch"]) allow(id, false);
  if (review.state !== state || time) {
    $("longer").hidden = true;
    showBoard({ ...state, ...seated(state.board), legal: [] });
    $("finding").textContent = "";
    $("judged").replaceChildren();
    tell("Going over the game", "", true);
    try {
      review = { ...(await ask("review", { ...setup(), time }, signal)), state, time };
    } catch (error) {
      if (!signal.aborted) tell("There is no review");
      throw error;
    }
    if (time) match.at = undefined;
  }
  $("finding").textContent = review.text;
  $("judged").replaceChildren(...review.moves.map(entry));
  $("longer").hidden = review.exact || Boolean(review.time);
  await showMove(match.at ?? review.key ?? state.played.length, signal);
}

onPress("longer", () => run((signal) => showReview(signal, LONGER)));
onPress("earlier", () => go(match.at - 1));
onPress("later", () => go(match.at + 1));
onPress("branch", () => run((signal) => visit("tree", signal, match.at)));
onPress("retry", () => run((signal) => begin({ ...setupAt(match.at), side: match.side }, signal)));

addEventListener("keydown", ({ key, target, altKey, metaKey }) => {
  const button = { ArrowLeft: "earlier", ArrowRight: "later" }[key];
  const isFree = !altKey && !metaKey && !target.closest("#board, dialog");
  if (match.view === "review" && button && isFree) $(button).click();
});
