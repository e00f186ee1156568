// The buttons that lie over a picture, for fingers, the keyboard and screen readers.

import { html } from "../dom.js";
import { nameOf } from "./marks.js";

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** A cell's place, and what is on it. */
export function describe({ columns, rows, footer, cells, surface }, index) {
  const [row, column] = [Math.floor(index / columns.length), index % columns.length];
  const heading = (footer.length && row === rows.length - 1 ? footer : columns)[column];
  let place = heading + rows[row];
  if (["pits", "heaps"].includes(surface)) place = `${rows[row]} ${heading}`;
  if (surface === "slots") place = `column ${heading}, level ${rows.length - row}`;
  const decisive = cells[index]?.decisive ? ", ended the game" : "";
  return `${place}, ${nameOf(cells[index])}${decisive}`;
}

/** The grid, and its buttons by cell. One of them is in the tab order, and arrows reach the rest. */
export function cellGrid({ boxes, frame }, home) {
  const percent = (length, whole) => `${(100 * length) / whole}%`;
  const buttons = boxes.map((box, index) => {
    if (!box) return null;
    const button = html("button", {
      class: "cell",
      role: "gridcell",
      tabindex: -1,
      "data-cell": index,
    });
    Object.assign(button.style, {
      left: percent(box.x - frame.x, frame.width),
      top: percent(box.y - frame.y, frame.height),
      width: percent(box.width, frame.width),
      height: percent(box.height, frame.height),
    });
    return button;
  });
  const rows = [];
  boxes.forEach((box, index) => box && ((rows[box.row] ??= [])[box.column] = buttons[index]));

  let stop = buttons[home] ?? buttons.find(Boolean);
  stop?.setAttribute("tabindex", 0);
  const onfocusin = ({ target }) => {
    stop.tabIndex = -1;
    (stop = target).tabIndex = 0;
  };
  const onkeydown = (event) => {
    if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [down, right] = ARROWS[event.key];
    const { row, column } = boxes[event.target.dataset.cell];
    const next = rows[row + down]?.[column + right];
    // A store stands in one row, but is beside both.
    (next ?? (right ? rows.map((line) => line[column + right]).find(Boolean) : null))?.focus();
  };
  const lines = rows.map((line) => html("div", { role: "row" }, line));
  const grid = html("div", { role: "grid", "aria-label": "Board", onfocusin, onkeydown }, lines);
  return { grid, buttons, stop };
}
