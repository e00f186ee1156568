// Draws a tree as cards and lines, either whole or as far as its search has come.

import { picture } from "../board/picture.js";
import { $, classes, html, svg } from "../dom.js";
import { isFlipped } from "../match.js";
import { bringIntoSight, isWiderThanTheStage } from "./camera.js";

const [DROP, LINE] = [44, 15];
const MARKERS = { MAX: "▲", MIN: "▽", CHANCE: "○" };
const ruler = document.createElement("canvas").getContext("2d");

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
  const toggles = onToggle && node.parent && (open || canOpen);
  const last = board && changedCells(node, nodes.get(node.parent));
  const attributes = {
    "data-node": node.id,
    tabindex: -1,
    "aria-expanded": toggles ? open : null,
    onclick: () => toggles && onToggle(node),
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

/** Boards of more cells get larger cards, and so do longer words. */
function sizeOf(list) {
  const [{ board }] = list;
  const notes = list.map(({ mirrors, note, window }) => [mirrors, ...(note ? [note] : window)]);
  const headings = list.flatMap(({ id, label, value }) => [`${id} ${label}`, `${value}mm`]);
  ruler.font = `12px ${getComputedStyle(world).fontFamily}`;
  const words = [...notes.flat(), ...headings].map((text) => ruler.measureText(text).width);
  const typed = list.flatMap(({ text }) => text).map((line) => 7.3 * line.length);
  const columns = board?.columns.length;
  const face = board ? Math.min(150, columns > 3 ? 18 * columns : 52) : Math.max(0, ...typed);
  const [, , across, down] = board ? picture(board).element.getAttribute("viewBox").split(" ") : [];
  const textHeight = LINE * Math.max(...list.map(({ text }) => text.length));
  const faceHeight = board ? Math.min(150, (face * down) / across) : textHeight;
  const lines = Math.max(...notes.map((each) => each.filter(Boolean).length));
  const width = Math.ceil(Math.max(face, 40, Math.min(150, Math.max(...words)))) + 6;
  return { width, height: faceHeight + 60 + LINE * lines };
}

/** The line from a node's parent. Leaves in further rows hang from a trunk on their left. */
function wayDown(node, parent, first, width, top) {
  const [x, bend] = [node.x * width, top(first) - DROP / 2];
  const trunk = node.row ? `H${(first.x - 0.58) * width}V${top(node) - DROP / 2}` : "";
  return `M${parent.x * width} ${top(first) - DROP}V${bend}${trunk}H${x}V${top(node)}`;
}

/** A curve from a node back to the one that it repeats. */
function wayBack(node, target, width, top) {
  const side = node.x >= target.x ? 0.5 : -0.5;
  const [from, to] = [node, target].map((each) => [(each.x + side) * width, top(each) + 16]);
  const bend = from[0] + side * 40;
  return svg("path", { class: "repeat", d: `M${from}C${bend} ${from[1]} ${bend} ${to[1]} ${to}` });
}

/** Without `onToggle`, no node opens or closes. Return the height of a level. */
export function drawNodes(list, onToggle) {
  const { width, height } = sizeOf(list);
  nodes = new Map(list.map((node) => [node.id, { ...node, key: JSON.stringify(node.path) }]));
  const span = (Math.max(...list.map((node) => node.x)) + 0.5) * width;
  if (onToggle && isWiderThanTheStage(span)) {
    // The root stands over the best move, so that the two are seen together.
    nodes.get(list[0].id).x = (list.find((node) => node.parent && node.chosen) ?? list[0]).x;
  }
  const top = (node) => (node.path.length + node.row) * (height + DROP);
  const marks = [];
  for (const node of nodes.values()) {
    const parent = nodes.get(node.parent);
    node.card = cardOf(node, onToggle);
    Object.assign(node.card.style, { left: `${(node.x - 0.5) * width}px`, top: `${top(node)}px` });
    if (!parent) continue;
    node.edge = svg("path", { d: wayDown(node, parent, (parent.first ??= node), width, top) });
    if (node.repeats) marks.push(wayBack(node, nodes.get(node.repeats), width, top));
    if (node.odds) marks.push(svg("text", { x: node.x * width + 5, y: top(node) - 6 }, node.odds));
  }
  const all = [...nodes.values()];
  const weight = ({ chosen, rises, pruned }) => 4 * chosen + 2 * rises + !pruned;
  const edges = [...all].sort((a, b) => weight(a) - weight(b)).map((node) => node.edge);
  world.replaceChildren(
    svg("svg", { class: "edges", "aria-hidden": true }, edges, marks),
    ...all.map((node) => node.card),
  );
  all[0].card.tabIndex = 0;
  world.style.setProperty("--card-width", `${width}px`);
  world.style.setProperty("--card-height", `${height}px`);
  world.style.width = `${span}px`;
  world.style.height = `${Math.max(...all.map(top)) + height + 14}px`;
  return height + DROP;
}

function dress(node, { value, notes, kinds, edge }) {
  const { card, path, to_move: mover } = node;
  card.className = classes("node", ...kinds);
  card.querySelector(".worth b").textContent = typeset(value);
  const lines = [node.mirrors, ...notes.map(typeset)].filter(Boolean);
  card.querySelector(".notes").textContent = lines.join("\n");
  const name = [
    path.length ? `${node.label || node.id}, at depth ${path.length}` : "The root",
    mover && `${mover} to move`,
  ];
  card.setAttribute(
    "aria-label",
    [...name, node.odds && `probability ${node.odds}`, value && `value ${value}`, ...lines]
      .filter(Boolean)
      .join(", "),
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
export function showSteps(steps, focus = steps.at(-1).node) {
  const latest = new Map(steps.map((step) => [step.node, step]));
  const skipped = new Set(steps.flatMap((step) => step.skipped));
  const here = nodes.get(focus);
  for (const node of nodes.values()) {
    if (skipped.has(node.parent)) skipped.add(node.id);
    const step = latest.get(node.id);
    const isSkipped = skipped.has(node.id);
    const window = step?.window.map((limit, side) => `${"αβ"[side]} ${limit}`) ?? [];
    const note = isSkipped || step?.done ? node.note : "";
    const state = isSkipped ? "skipped" : !step ? "unseen-yet" : !step.done && "entered";
    const kinds = [state, step?.done && node.outcome, node === here && "here"];
    const edge = classes(state, node.rises && latest.get(node.parent)?.done && "rises");
    const isGiven = !node.board && !node.text.length && !node.open; // A leaf of a tree of numbers.
    dress(node, {
      value: step?.value ?? (isGiven ? node.value : ""),
      notes: note ? [note] : window,
      kinds,
      edge,
    });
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
