// Draws a board as SVG, large or small.

import { svg } from "../dom.js";
import { mark } from "./marks.js";
import { CELL, surfaceOf } from "./surfaces.js";

/** Each cell's box, with the row and the column in which it is seen. */
function layoutOf(board, surface, isFlipped) {
  const [columns, rows] = [board.columns.length, board.rows.length];
  const [width, height] = [columns * CELL, rows * surface.cellHeight];
  const boxes = board.cells.map((_, index) => {
    const seen = isFlipped ? board.cells.length - 1 - index : index;
    const [row, column] = [Math.floor(seen / columns), seen % columns];
    const [x, y] = [column * CELL, row * surface.cellHeight];
    const middle = { cx: x + CELL / 2, cy: y + surface.cellHeight / 2 };
    return { row, column, x, y, width: CELL, height: surface.cellHeight, ...middle };
  });
  return { columns, rows, width, height, boxes: surface.reshape?.(boxes, board, height) ?? boxes };
}

function labels(board, surface, { height }, margin, isFlipped) {
  const seen = (names) => (isFlipped ? [...names].reverse() : names);
  const label = (text, x, y) => svg("text", { class: "coordinate", x, y, dy: ".35em" }, text);
  const across = (names, y, shift = CELL / 2) =>
    seen(names).map((text, at) => label(text, at * CELL + shift, y));
  const down = (x, shift = CELL / 2) =>
    seen(board.rows).map((text, at) => label(text, x, at * surface.cellHeight + shift));

  if (surface.labelsInside) return [across(board.columns, height - 13, 90), down(10, 14)];
  if (surface.labelsBeside) return down(-margin / 2);
  const [over, under] = board.footer.length
    ? seen([board.columns, board.footer])
    : [board.columns, []];
  const gap = margin * (surface.labelsOver ? 0.7 : 0.55);
  return [across(over, -gap), across(under, height + gap), surface.labelsOver ? [] : down(-gap)];
}

/** A stroke through each straight run of decisive cells. */
function winningLines({ cells }, { boxes }) {
  const decisive = boxes.filter((box, index) => box && cells[index]?.decisive);
  const at = (row, column) => decisive.find((box) => box.row === row && box.column === column);
  const runs = decisive.flatMap((first) =>
    [
      [0, 1],
      [1, 0],
      [1, 1],
      [1, -1],
    ].map(([down, right]) => {
      const run = [];
      if (at(first.row - down, first.column - right)) return run;
      for (let box = first; box; box = at(box.row + down, box.column + right)) run.push(box);
      return run;
    }),
  );
  const shortest = Math.max(2, Math.min(3, Math.max(...runs.map((run) => run.length))));
  return runs
    .filter((run) => run.length >= shortest)
    .map((run) => `M${run[0].cx} ${run[0].cy}L${run.at(-1).cx} ${run.at(-1).cy}`)
    .map((d) => svg("path", { class: "winning-line", d, pathLength: 1 }));
}

/** The heavier lines between blocks, the large marks over them, and a stroke through any line. */
function blocksOf({ blocks: [across, down], block_marks: marks }, layout, isFlipped) {
  const [columns, rows] = [layout.columns / across, layout.rows / down];
  const [width, height] = [layout.width / columns, layout.height / rows];
  const boxes = Array.from({ length: columns * rows }, (_, index) => {
    const seen = isFlipped ? columns * rows - 1 - index : index;
    const [row, column] = [Math.floor(seen / columns), seen % columns];
    const [x, y] = [column * width, row * height];
    return { row, column, x, y, cx: x + width / 2, cy: y + height / 2 };
  });
  const d = boxes
    .map(({ x, y }) => (x ? `M${x} ${y}v${height}` : "") + (y ? `M${x} ${y}h${width}` : ""))
    .join("");
  const large = (cell, { x, y, cx, cy }) => [
    svg("rect", { class: "veil", x: x + 6, y: y + 6, width: width - 12, height: height - 12 }),
    svg(
      "g",
      { transform: `translate(${cx} ${cy}) scale(${1.2 * Math.min(across, down)})` },
      mark(cell),
    ),
  ];
  return [
    marks.map((cell, at) => cell && large(cell, boxes[at])),
    svg("path", { class: "block-lines", d }),
    svg("g", { class: "over-blocks" }, winningLines({ cells: marks }, { boxes })),
  ];
}

/** The board, with the colour that it names for each mark. */
function coloured(board) {
  const paint = (cell) =>
    cell?.owner ? { ...cell, colour: board.colours[+(cell.owner < 0)] } : cell;
  if (!board.colours) return board;
  return { ...board, cells: board.cells.map(paint), block_marks: board.block_marks.map(paint) };
}

/** The picture, with what it takes to lay buttons over it and to move its marks. */
export function picture(plain, { last, flipped = false, labelled = false } = {}) {
  const board = coloured(plain);
  const surface = surfaceOf(board);
  const isFlipped = flipped && surface.turns;
  const layout = layoutOf(board, surface, isFlipped);
  const { boxes, width, height } = layout;
  const margin = surface.labelsInside ? 0 : labelled ? 0.06 * Math.max(width, height, 300) : 12;
  const labelSize = surface.labelsInside ? Math.min(22, width / 32) : Math.min(margin * 0.58, 48);
  const sides = surface.labelsOver ? 12 : margin;
  const frame = { x: -sides, y: -margin, width: width + 2 * sides, height: height + 2 * margin };

  const tinted = (indices, kind) => indices.map((at) => boxes[at] && surface.tint(boxes[at], kind));
  const decisive = board.cells.flatMap((cell, index) => (cell?.decisive ? [index] : []));
  const marks = board.cells.map((cell, index) => cell && surface.mark(cell, boxes[index]));
  const placed = (mark, at) =>
    mark && svg("g", { transform: `translate(${boxes[at].cx} ${boxes[at].cy})` }, mark);
  const element = svg(
    "svg",
    {
      class: `picture ${surface.name}`,
      viewBox: [frame.x, frame.y, frame.width, frame.height].join(" "),
      "aria-hidden": true,
    },
    surface.draw(layout, board),
    (last?.cells ?? [])
      .filter((at) => !decisive.includes(at))
      .map((at) => tinted([at], board.cells[at] ? "last" : "last vacant")),
    tinted(decisive, "decisive"),
    tinted(board.in_play, "in-play"),
    board.in_play.map((at) =>
      svg("circle", { class: "dot", cx: boxes[at].cx, cy: boxes[at].cy, r: 7 }),
    ),
    tinted([...new Set(last?.sown)], "sown"),
    surface.trace && last?.emptied.map((at) => surface.trace(boxes[at])),
    labelled &&
      svg("g", { "font-size": labelSize }, labels(board, surface, layout, margin, isFlipped)),
    winningLines(board, layout),
    marks.map(placed),
    board.blocks && blocksOf(board, layout, isFlipped),
  );
  return { element, frame, boxes, marks, surface, board };
}
