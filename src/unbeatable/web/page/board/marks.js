// Draws what stands on a cell, in a box of 100 by 100 whose middle is at (0, 0).

import { classes, svg } from "../dom.js";

const FOOT = "M25 87h50v-6a5 5 0 0 0-5-5H30a5 5 0 0 0-5 5z";
const ball = (x, y) => `M${x - 4.5} ${y}a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z`;

/** In Unicode's order, each with its outlines and then the lines that are drawn on it. */
const PIECES = [
  {
    name: "king",
    shapes: [
      "M46 46V27h-8v-8h8v-8h8v8h8v8h-8v19z",
      "M32 76l-2-10c-8-7-13-13-11-21 3-11 19-12 31 0 12-12 28-11 31 0 2 8-3 14-11 21l-2 10z",
    ],
    lines: "M33 66h34M50 48v18",
  },
  {
    name: "queen",
    shapes: [
      "M32 76 16 33l18 18-1-28 12 26 5-31 5 31 12-26-1 28 18-18-16 43z",
      [ball(16, 31), ball(33, 21), ball(50, 16), ball(67, 21), ball(84, 31)].join(""),
    ],
    lines: "M32 67h36",
  },
  {
    name: "rook",
    shapes: ["M31 76l4-8V41l-8-7V17h10v8h8v-8h10v8h8v-8h10v17l-8 7v27l4 8z"],
    lines: "M37 41h26M37 68h26",
  },
  {
    name: "bishop",
    shapes: [
      "M34 76l5-10c-6-3-9-8-9-15 0-10 10-20 20-29 10 9 20 19 20 29 0 7-3 12-9 15l5 10z",
      ball(50, 17),
    ],
    lines: "M41 66h18M57 37l-8 13",
  },
  {
    name: "knight",
    shapes: [
      "M32 76c0-12 13-18 16-31-4 5-10 5-14 8l-4 6c-6 0-11-3-12-9l14-22 2-14 10 8c21 0 31 20 28 54z",
    ],
    lines: "M37 35v1M55 31c7 6 10 18 10 36",
  },
  {
    name: "pawn",
    shapes: ["M33 76c2-9 10-13 10-26h-6v-6h6a12 12 0 1 1 14 0h6v6h-6c0 13 8 17 10 26z"],
    lines: "",
  },
];
const WHITE_KING = 0x2654;

function pieceOf({ figure = "" }) {
  const index = figure.codePointAt(0) - WHITE_KING;
  if (!(index >= 0 && index < 2 * PIECES.length)) return null;
  return { ...PIECES[index % PIECES.length], colour: index < PIECES.length ? "white" : "black" };
}

const isSign = (cell) => /^[XOxo]$/.test(cell.mark);
const isFading = (cell) => /^[xo]$/.test(cell.mark);
const isStick = (cell) => cell.mark === "I" && !cell.owner;

export const ownerClass = ({ owner }) => ({ 1: "first", "-1": "second" })[owner];

export const colourClass = ({ colour }) => colour && `is-${colour}`;

/** What a screen reader calls it. */
export function nameOf(cell) {
  if (!cell) return "empty";
  const piece = pieceOf(cell);
  if (piece) return `${piece.colour} ${piece.name}`;
  return isStick(cell) ? "stick" : isFading(cell) ? `small ${cell.mark}` : cell.mark;
}

function sign(mark, reach) {
  const stroke = { class: "sign", pathLength: 1 };
  if (/o/i.test(mark)) return svg("circle", { ...stroke, r: reach * 1.12 });
  const [from, span] = [-reach, 2 * reach];
  return [
    svg("path", { ...stroke, d: `M${from} ${from}l${span} ${span}` }),
    svg("path", { ...stroke, d: `M${reach} ${from}l${-span} ${span}` }),
  ];
}

export function lettering(text, size, attributes = {}) {
  const fitted = Math.min(size, (2.4 * size) / [...text].length);
  return svg("text", { "font-size": fitted, dy: ".35em", ...attributes }, text);
}

function chessman({ shapes, lines, colour }) {
  const parts = [...shapes, FOOT].map((d) => svg("path", { d }));
  const attributes = { class: `chessman ${colour}`, transform: "translate(-50 -50)" };
  return svg("g", attributes, parts, lines && svg("path", { class: "engraving", d: lines }));
}

export const stick = () => [
  svg("rect", { class: "stick", x: -6, y: -30, width: 12, height: 70, rx: 4 }),
  svg("ellipse", { class: "stick-head", cy: -30, rx: 9.5, ry: 12 }),
];

function shapeOf(cell, asStone) {
  const piece = pieceOf(cell);
  if (piece) return chessman(piece);
  if (isStick(cell)) return stick();
  const text = cell.figure ?? cell.mark;
  if (!asStone)
    return isSign(cell) ? sign(cell.mark, isFading(cell) ? 16 : 24) : lettering(text, 56);
  const face = isSign(cell) ? sign(cell.mark, asStone * 0.36) : lettering(text, asStone);
  return svg("g", { class: "stone" }, svg("circle", { class: "disc", r: asStone }), face);
}

/** With a radius in `asStone`, the mark is engraved on a disc. */
export function mark(cell, asStone = 0) {
  const kind = classes("mark", ownerClass(cell), colourClass(cell), isFading(cell) && "fading");
  // Black and white would each be lost on the paper of one theme, unless they are on a disc.
  const radius = asStone || (["black", "white"].includes(cell.colour) ? 36 : 0);
  return svg("g", { class: kind }, shapeOf(cell, radius));
}

/** A mark by itself, for a button. */
export const swatch = (cell) =>
  svg(
    "svg",
    { class: "picture swatch", viewBox: "-50 -50 100 100", "aria-hidden": true },
    mark(cell),
  );
