// What lies under the marks. Each surface has a `draw`, and may differ from the usual in the rest.

import { classes, svg } from "../dom.js";
import { colourClass, lettering, mark, ownerClass, stick } from "./marks.js";

export const CELL = 100;

const range = (length) => Array.from({ length }, (_, index) => index);
const rectangle = ({ x, y, width, height }, attributes, inset = 0) =>
  svg("rect", {
    x: x + inset,
    y: y + inset,
    width: width - 2 * inset,
    height: height - 2 * inset,
    ...attributes,
  });
const whole = ({ width, height }) => ({ x: 0, y: 0, width, height });
const ring = (box, kind, r) => svg("circle", { class: kind, cx: box.cx, cy: box.cy, r });

const USUAL = {
  cellHeight: CELL,
  /** Whether the second player sees it turned round. */
  turns: false,
  mark: (cell) => mark(cell),
  tint: (box, kind) => rectangle(box, { class: kind, rx: 12 }, 7),
};

const lines = {
  draw({ columns, rows, width, height }) {
    const downs = range(columns - 1).map((at) => `M${(at + 1) * CELL} 6V${height - 6}`);
    const alongs = range(rows - 1).map((at) => `M6 ${(at + 1) * CELL}H${width - 6}`);
    return svg("path", { class: "grid", d: [...downs, ...alongs].join("") });
  },
};

const stones = (radius) => ({
  mark: (cell) => mark(cell, radius),
  tint: (box, kind) => ring(box, `${kind} halo`, radius * 1.25),
});

const crossings = {
  ...stones(43),
  draw(layout) {
    const { columns, rows, width, height } = layout;
    const downs = range(columns).map((at) => `M${(at + 0.5) * CELL} 50V${height - 50}`);
    const alongs = range(rows).map((at) => `M50 ${(at + 0.5) * CELL}H${width - 50}`);
    return [
      rectangle(whole(layout), { class: "wood", rx: 30 }, -6),
      svg("path", { class: "groove", d: [...downs, ...alongs].join("") }),
    ];
  },
};

const points = {
  ...stones(29),
  draw(layout, { edges }) {
    const { boxes } = layout;
    const joins = edges.map(
      (ends) => `M${ends.map((at) => [boxes[at].cx, boxes[at].cy]).join("L")}`,
    );
    return [
      rectangle(whole(layout), { class: "wood", rx: 16 }),
      svg("path", { class: "groove", d: joins.join("") }),
      boxes.map((box) => ring(box, "point", 6)),
    ];
  },
};

const chequered = {
  turns: true,
  labelsInside: true,
  mark: (cell) => mark(cell, 36),
  tint: (box, kind) => rectangle(box, { class: kind }),
  draw(layout) {
    const darks = layout.boxes.filter(({ row, column }) => (row + column) % 2);
    const d = darks.map(({ x, y }) => `M${x} ${y}h${CELL}v${CELL}h${-CELL}z`).join("");
    return [rectangle(whole(layout), { class: "light" }), svg("path", { class: "dark", d })];
  },
};

const slots = {
  ...stones(38),
  draw: (layout) => [
    rectangle(whole(layout), { class: "rack", rx: 22 }, -4),
    layout.boxes.map((box) => ring(box, "hole", 38)),
  ],
};

const MOST_SEEDS = 40;
const GOLDEN_ANGLE = 2.39996;

/** A pit's count, and as many seeds, packed as a sunflower's are. */
function seeds(cell, box) {
  const count = Math.min(Number(cell.mark) || 0, MOST_SEEDS);
  const stretch = box.height / 190;
  const spacing = Math.min(12.5, 28 / Math.sqrt(count));
  const heap = range(count).map((at) => {
    const reach = count > 1 ? spacing * Math.sqrt(at + 0.5) : 0;
    const [cx, cy] = [Math.cos(at * GOLDEN_ANGLE) * reach, Math.sin(at * GOLDEN_ANGLE) * reach];
    return svg("circle", {
      class: "seed",
      cx,
      cy: cy * 1.15 * stretch - 26,
      r: count > 12 ? 6.5 : 8,
    });
  });
  const number = lettering(cell.mark, 38, { y: box.height / 2 - 50 });
  return svg("g", { class: classes("mark", ownerClass(cell), colourClass(cell)) }, heap, number);
}

const pits = {
  cellHeight: 190,
  turns: true,
  labelsOver: true,
  mark: seeds,
  tint: (box, kind) => rectangle(box, { class: `${kind} rim`, rx: 44 }, 6),
  /** An empty cell is no pit, and a pit that is alone in its column is a store, which fills it. */
  reshape(boxes, { cells }, height) {
    return boxes.map((box, index) => {
      if (!cells[index]) return null;
      const shared = boxes.some((it, at) => at !== index && cells[at] && it.column === box.column);
      return shared ? box : { ...box, y: 0, height, cy: height / 2 };
    });
  },
  draw: (layout) => [
    rectangle(whole(layout), { class: "wood", rx: 56 }, -10),
    layout.boxes.map((box) => box && rectangle(box, { class: "pit", rx: 44 }, 6)),
  ],
};

const heaps = {
  labelsBeside: true,
  tint: () => null,
  trace: (box) => svg("g", { class: "gone", transform: `translate(${box.cx} ${box.cy})` }, stick()),
  draw: ({ rows, width }) =>
    range(rows).map((row) =>
      rectangle({ x: 0, y: row * CELL, width, height: CELL }, { class: "shelf", rx: 16 }, 3),
    ),
};

const SURFACES = { lines, crossings, points, chequered, slots, pits, heaps };

export function surfaceOf({ surface, edges }) {
  const name = surface === "lines" && edges.length ? "points" : surface;
  return { ...USUAL, ...SURFACES[name], name };
}
