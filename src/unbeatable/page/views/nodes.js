// Draws a tree as cards and lines, either whole or as far as its search has come.

import { picture } from "../board/picture.js";
import { $, classes, html, svg } from "../dom.js";
import { isFlipped } from "../match.js";
import { bringIntoSight, isWiderThanTheStage } from "./camera.js";

const DROP = 46;
const MARKERS = { MAX: "▲", MIN: "▽" };

const world = $("world");
let nodes = new Map();

const typeset = (text) => text.replaceAll("-", "−");

export const cardAt = (path) =>
  [...nodes.values()].find((node) => node.key === JSON.stringify(path))?.card;

function changedCells(node, parent) {
  const before = parent?.board?.cells ?? [];
  const isNew = (cell, at) => cell?.owner && at < before.length && cell.owner !== before[at]?.owner;
  return {
    cells: node.board.cells.flatMap((cell, at) => (isNew(cell, at) ? [at] : [])),
    emptied: [],
  };
}

function cardOf(node, onToggle) {
  const { board, label, text, open, can_open: canOpen } = node;
  const last = board && changedCells(node, nodes.get(node.parent));
  const attributes = {
    "data-node": node.id,
    tabindex: -1,
    "aria-expanded": node.parent && (open || canOpen) ? open : null,
    onclick: () => node.parent && (open || canOpen) && onToggle(node),
  };
  return html(
    "button",
    attributes,
    html("span", { class: "move" }, html("small", {}, node.id), label),
    html(
      "span",
      { class: "face" },
      board
        ? picture(board, { last, flipped: isFlipped() }).element
        : html("code", {}, text.join("\n")),
    ),
    html("span", { class: "worth" }, html("i", {}, MARKERS[node.level]), html("b")),
    html("span", { class: "notes" }),
  );
}

/** Boards of more cells get larger cards. */
function sizeOf(list, isPruned) {
  const [{ board }] = list;
  const lines = list.flatMap(({ text }) => text);
  const textWidth = 6.8 * Math.max(0, ...lines.map((line) => line.length));
  const face = board
    ? Math.min(150, Math.max(72, 18 * board.columns.length))
    : Math.max(72, textWidth);
  const [, , across, down] = board ? picture(board).element.getAttribute("viewBox").split(" ") : [];
  const textHeight = 14 * Math.max(1, ...list.map(({ text }) => text.length));
  const faceHeight = board ? Math.min(150, (face * down) / across) : textHeight;
  return { width: face + (isPruned ? 34 : 18), height: faceHeight + (isPruned ? 100 : 85) };
}

export function drawNodes(list, isPruned, onToggle) {
  const { width, height } = sizeOf(list, isPruned);
  nodes = new Map(list.map((node) => [node.id, { ...node, key: JSON.stringify(node.path) }]));
  const span = (Math.max(...list.map((node) => node.x)) + 0.5) * width;
  if (isWiderThanTheStage(span)) {
    // The root stands over the best move, so that the two are seen together.
    nodes.get(list[0].id).x = (list.find((node) => node.parent && node.chosen) ?? list[0]).x;
  }
  const top = (node) => node.path.length * (height + DROP);
  for (const node of nodes.values()) {
    const parent = nodes.get(node.parent);
    node.card = cardOf(node, onToggle);
    Object.assign(node.card.style, { left: `${(node.x - 0.5) * width}px`, top: `${top(node)}px` });
    const bend = top(node) - DROP / 2;
    const d =
      parent && `M${parent.x * width} ${top(node) - DROP}V${bend}H${node.x * width}V${top(node)}`;
    node.edge = d && svg("path", { d });
  }
  const all = [...nodes.values()];
  const weight = ({ chosen, rises, pruned }) => 4 * chosen + 2 * rises + !pruned;
  const edges = [...all].sort((a, b) => weight(a) - weight(b)).map((node) => node.edge);
  world.replaceChildren(
    svg("svg", { class: "edges", "aria-hidden": true }, edges),
    ...all.map((node) => node.card),
  );
  all[0].card.tabIndex = 0;
  world.style.setProperty("--card-width", `${width}px`);
  world.style.setProperty("--card-height", `${height}px`);
  world.style.width = `${span}px`;
  world.style.height = `${top(all.at(-1)) + height + 14}px`;
  return height + DROP;
}

function dress(node, { value, notes, kinds, edge }) {
  const { card, path, to_move: mover } = node;
  card.className = classes("node", ...kinds);
  card.querySelector(".worth b").textContent = typeset(value);
  card.querySelector(".notes").textContent = typeset(notes.filter(Boolean).join("\n"));
  const name = [
    path.length ? `${node.label}, at depth ${path.length}` : "The root",
    mover && `${mover} to move`,
  ];
  card.setAttribute(
    "aria-label",
    [...name, value && `value ${value}`, ...notes].filter(Boolean).join(", "),
  );
  node.edge?.setAttribute("class", edge);
}

export function showWhole() {
  for (const node of nodes.values()) {
    const { value, window, note, outcome, chosen, pruned, rises } = node;
    const kinds = [outcome, chosen && "chosen", pruned && "skipped"];
    const edge = classes(chosen && "chosen", rises && "rises", pruned && "skipped");
    dress(node, { value, notes: note ? [note] : window, kinds, edge });
  }
}

/** Show the tree as it stands after these steps of its search. */
export function showSteps(steps) {
  const latest = new Map(steps.map((step) => [step.node, step]));
  const skipped = new Set(steps.flatMap((step) => step.skipped));
  const here = nodes.get(steps.at(-1).node);
  for (const node of nodes.values()) {
    if (skipped.has(node.parent)) skipped.add(node.id);
    const step = latest.get(node.id);
    const isSkipped = skipped.has(node.id);
    const window = step?.window.map((limit, side) => `${"αβ"[side]} ${limit}`) ?? [];
    const note = isSkipped || step?.done ? node.note : "";
    const state = isSkipped ? "skipped" : !step ? "unseen-yet" : !step.done && "entered";
    const kinds = [state, step?.done && node.outcome, node === here && "here"];
    const edge = classes(state, node.rises && latest.get(node.parent)?.done && "rises");
    dress(node, { value: step?.value ?? "", notes: note ? [note] : window, kinds, edge });
  }
  bringIntoSight(here.card);
}

world.addEventListener("focusin", ({ target }) => {
  world.querySelector('[tabindex="0"]').tabIndex = -1;
  target.tabIndex = 0;
  if (target.matches(":focus-visible")) bringIntoSight(target);
});

world.addEventListener("keydown", (event) => {
  const node = nodes.get(event.target.dataset.node);
  const [depth, index] = node.id.split(".").map(Number);
  const next = {
    ArrowLeft: nodes.get(`${depth}.${index - 1}`) ?? node,
    ArrowRight: nodes.get(`${depth}.${index + 1}`) ?? node,
    ArrowUp: nodes.get(node.parent) ?? node,
    ArrowDown: [...nodes.values()].find(({ parent }) => parent === node.id) ?? node,
  }[event.key];
  if (!next || event.altKey || event.metaKey) return;
  event.preventDefault();
  next.card.focus({ preventScroll: true });
});
