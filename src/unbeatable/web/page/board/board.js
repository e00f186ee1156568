// The large board. It knows no rules: it is told the legal moves, and the cells that make each.

import { $, classes, html } from "../dom.js";
import { cellGrid, describe } from "./cells.js";
import { ownerClass, swatch } from "./marks.js";
import { animateMove, drag } from "./motion.js";
import { picture } from "./picture.js";
import { sow } from "./sowing.js";

/** In pixels. A finger on a smaller cell has to tap it twice. */
const SMALLEST_SURE_TAP = 30;

/** Where more moves than this have a value, those that are not proved get no question mark. */
const MOST_DOUBTS = 9;

const FULL = "That column is full.";
const NOT_THERE = "That is not a legal move.";

const root = $("board");
const offers = html("div", { class: "offers", role: "group", "aria-label": "Moves" });

let shown = {};
let drawn = null;
let buttons = [];
let notes = {};
/** The cells of a move that have been picked so far. */
let picked = [];
let pointer = "mouse";
let lastDrop = 0;
/** Whether the keyboard was on the board when its buttons were last taken away. */
let hadFocus = false;

const startsWith = (cells, start) => start.every((cell, at) => cells[at] === cell);
const movesFrom = (start) => shown.legal.filter(({ cells }) => startsWith(cells, start));
const cellOf = (element) => Number(element?.closest(".cell")?.dataset.cell ?? NaN);

function noteFocus() {
  const focused = document.activeElement;
  hadFocus = root.contains(focused) || (hadFocus && focused === document.body);
}

/**
 * Show `board`, or else `text`. `onMove` gets one of the `legal` moves; for an editor, `onCell`
 * gets a row and a column. `onNote` gets a word of advice, or null when that is over.
 * `isNew` shows the `last` move being made, and the answer is how long to wait for that.
 * `seats` names the two players, for a board on which each has a side.
 */
export function showBoard(what) {
  const { board, text, last, flipped, isNew, seats } = (shown = { legal: [], ...what });
  noteFocus();
  const home = cellOf(root.querySelector('.cell[tabindex="0"]'));
  [picked, notes, buttons] = [[], {}, []];
  drawn = board && picture(board, { last, flipped, labelled: true });
  if (!drawn) {
    root.replaceChildren(
      html("pre", { tabindex: 0, role: "group", "aria-label": "Position" }, text),
      offers,
    );
    annotate({});
    if (hadFocus) offers.firstChild?.focus({ preventScroll: true });
    return 0;
  }

  const cells = cellGrid(drawn, home);
  const frame = html("div", { class: `frame ${drawn.surface.name}` }, drawn.element, cells.grid);
  frame.style.setProperty("--aspect", drawn.frame.width / drawn.frame.height);
  frame.style.setProperty("--cells", drawn.frame.width / 100);
  buttons = cells.buttons;
  const status = board.status && html("p", { class: "caption", role: "status" }, board.status);
  const [far, near] = drawn.surface.name === "pits" && seats ? seatsAt(board, seats) : [];
  root.replaceChildren(...[far, frame, near, status, offers].filter(Boolean));
  annotate({});
  if (hadFocus) cells.stop?.focus({ preventScroll: true });
  if (isNew && last?.sown) return sow(drawn, last);
  if (isNew && last) animateMove(drawn, last);
  return 0;
}

/** The captions over and under a board of pits, which say whose pits each row has. */
function seatsAt({ cells }, seats) {
  return [0, drawn.boxes.reduce((most, box) => Math.max(most, box?.row ?? 0), 0)].map((row) => {
    const owners = new Set(
      cells.flatMap((it, at) => (drawn.boxes[at]?.row === row ? it.owner : [])),
    );
    const [owner] = owners;
    if (owners.size !== 1 || !owner) return null;
    const kind = classes("caption seat mark", ownerClass({ owner }));
    return html("p", { class: kind }, seats[owner > 0 ? 0 : 1]);
  });
}

/** Take no more moves until the next `showBoard`. The cells of a move that was `sent` stay lit. */
export function lockBoard(sent = []) {
  noteFocus();
  shown = { ...shown, legal: [], onCell: null };
  [picked, notes] = [[], { sent }];
  annotate({});
}

/**
 * Add the `values` of the legal moves, best first; or a move to point to as the `hint`; or values
 * with cells of their own, which are `marked` where each move ends.
 */
export function annotate(more) {
  notes = { ...notes, ...more };
  const open = new Map(movesFrom(picked).map((move) => [move.move, move]));
  const next = new Set([...open.values()].map(({ cells }) => cells[picked.length]));
  const sources = new Set(shown.legal.flatMap(({ cells }) => (cells.length > 1 ? [cells[0]] : [])));
  const values = new Map();
  for (const value of notes.values ?? []) {
    const cell = open.get(value.move)?.cells[picked.length];
    if (!values.has(cell)) values.set(cell, value);
  }
  for (const value of notes.marked?.toReversed() ?? []) {
    if (value.outcome !== "unknown") values.set(value.cells.at(-1), value);
  }

  buttons.forEach((button, index) => {
    if (!button) return;
    const value = values.get(index);
    const isTagged = value && (value.outcome !== "unknown" || values.size <= MOST_DOUBTS);
    const states = {
      picked: picked.includes(index),
      "last move": shown.last?.cells.includes(index),
      hint: notes.hint?.cells.includes(index),
    };
    const isPlayable = Boolean(shown.onCell) || states.picked || next.has(aimed(index));
    button.className = classes(
      "cell",
      isPlayable && "playable",
      sources.has(index) && "source",
      picked.length && next.has(index) && "target",
      (states.picked || notes.sent?.includes(index)) && "picked",
      states.hint && "hinted",
      shown.board.cells[index] && "taken",
    );
    const name = [describe(shown.board, index), ...Object.keys(states).filter((it) => states[it])];
    if (value)
      name.push(
        name[0].startsWith(`${value.label},`) ? value.text : `move ${value.label} ${value.text}`,
      );
    button.setAttribute("aria-label", name.join(", "));
    button.setAttribute("aria-disabled", !isPlayable && !sources.has(index));
    button.replaceChildren(...(isTagged ? [tag(value)] : []));
  });
  const whole = [...open.values()].filter(({ cells }) => cells.length === picked.length);
  offerMoves(picked.length && whole.length === 1 ? [] : whole);
}

export const tag = ({ outcome, tag: text }) =>
  html("span", { class: `tag ${outcome}`, "aria-hidden": true }, text);

/** A button for each move that needs no more cells: a pass, a promotion, or one with no picture. */
function offerMoves(moves) {
  const focused = offers.contains(document.activeElement) && document.activeElement.dataset.move;
  const values = new Map(notes.values?.map((value) => [value.move, value]));
  const button = ({ move, label, becomes }, at) => {
    const value = values.get(move);
    const isHint = notes.hint?.move === move;
    const attributes = {
      class: classes("plain", isHint && "hinted"),
      "data-move": move,
      "aria-label": [label, value?.text, isHint && "hint"].filter(Boolean).join(", "),
      onclick: () => shown.onMove(moves[at]),
    };
    return html("button", attributes, becomes && swatch(becomes), label, value && tag(value));
  };
  const isChoice = picked.length > 0 && moves.length > 0;
  const cancel = html("button", { class: "cancel", onclick: putDown }, "Cancel");
  offers.replaceChildren(...moves.map(button), ...(isChoice ? [cancel] : []));
  offers.classList.toggle("floating", isChoice);
  [...offers.children].find((it) => it.dataset.move === focused)?.focus({ preventScroll: true });
}

/** Where marks drop, any cell of a column stands for the one that a mark would land on. */
function aimed(index) {
  if (shown.board.surface !== "slots") return index;
  const columns = shown.board.columns.length;
  const landings = movesFrom(picked).map(({ cells }) => cells[picked.length]);
  if (landings.includes(index)) return index;
  return landings.find((cell) => cell % columns === index % columns) ?? index;
}

function pick(cell, isSure = true) {
  if (!shown.legal.length) return;
  const [isRepeat, wasHolding] = [picked.at(-1) === cell, picked.length > 0];
  const tries = isRepeat ? [picked] : [[...picked, cell], [cell]];
  picked = tries.find((cells) => movesFrom(cells).length) ?? [];
  const moves = picked.length ? movesFrom(picked) : [];
  const whole = moves.filter(({ cells }) => cells.length === picked.length);
  const isOnly = whole.length === 1 && (isRepeat || (moves.length === 1 && isSure));
  if (isOnly) return shown.onMove(whole[0]);
  if (isRepeat) picked = [];
  annotate({});
  const refusal = shown.board.surface === "slots" ? FULL : "No legal move starts there.";
  if (!moves.length) shown.onNote(wasHolding ? NOT_THERE : refusal);
  else if (whole.length === 1) shown.onNote(`Tap it again to play ${whole[0].label}.`);
  else shown.onNote(whole.length && !isRepeat ? "Choose a move." : null);
  if (offers.classList.contains("floating")) offers.firstChild.focus({ preventScroll: true });
}

root.addEventListener("click", (event) => {
  const cell = cellOf(event.target);
  if (Number.isNaN(cell) || event.timeStamp - lastDrop < 50) return;
  const columns = shown.board.columns.length;
  if (shown.onCell) return shown.onCell(Math.floor(cell / columns), cell % columns);
  const isFinger = event.detail > 0 && pointer === "touch";
  pick(aimed(cell), !isFinger || buttons[cell].offsetWidth >= SMALLEST_SURE_TAP);
});

root.addEventListener("pointerdown", (event) => {
  pointer = event.pointerType;
  const from = cellOf(event.target);
  if (event.button || !buttons[from]?.matches(".source") || !drawn.marks[from]) return;
  drag(event, drawn, drawn.marks[from], {
    onLift() {
      picked = [from];
      annotate({});
    },
    onDrop(target) {
      lastDrop = performance.now();
      if (movesFrom([from, cellOf(target)]).length) pick(cellOf(target));
      else if (cellOf(target) !== from) shown.onNote(NOT_THERE);
    },
  });
});

root.addEventListener("pointerover", ({ target }) => {
  root.querySelector(".aimed")?.classList.remove("aimed");
  if (target.closest(".playable")) buttons[aimed(cellOf(target))].classList.add("aimed");
});
root.addEventListener("pointerleave", () =>
  root.querySelector(".aimed")?.classList.remove("aimed"),
);

function putDown() {
  buttons[picked.at(-1)].focus({ preventScroll: true });
  picked = [];
  annotate({});
  shown.onNote(null);
}

root.addEventListener("keydown", ({ key }) => key === "Escape" && picked.length && putDown());
