// This module shows a pit's seeds being sown, one after another.

import { svg, wantsStillness } from "../dom.js";

const SEED_MS = 220;
const LONGEST_MS = 1600;
/** The last seed is seen to land for this long, before any capture is shown. */
const REST_MS = 250;

/**
 * Sow a move's seeds on a picture of the `board` that the move led to. The move has the cells as
 * they were `before` it, and those that are `sown`. Return how many milliseconds that will take.
 */
export function sow({ element, boxes, marks, surface, board }, { cells: [source], sown, before }) {
  if (wantsStillness() || !sown.length || !boxes[source]) return 0;
  const counts = before.map((cell, at) => (at === source ? 0 : Number(cell?.mark)));
  const show = (at, count) => {
    if (!marks[at]) return;
    const mark = surface.mark({ ...board.cells[at], mark: `${count}` }, boxes[at]);
    marks[at].replaceWith(mark);
    marks[at] = mark;
  };
  before.forEach((cell, at) => cell && show(at, at === source ? 0 : cell.mark));

  const duration = Math.min(SEED_MS, LONGEST_MS / sown.length);
  const over = (at) => `translate(${boxes[at].cx}px, ${boxes[at].cy - 26}px)`;
  const seed = element.appendChild(svg("circle", { class: "flying", r: 13 }));
  sown.forEach((at, turn) => {
    const transform = [over(sown[turn - 1] ?? source), over(at)];
    const timing = { delay: turn * duration, duration, easing: "ease-in-out", fill: "forwards" };
    seed.animate({ transform }, timing).onfinish = () => show(at, ++counts[at]);
  });
  const whole = sown.length * duration;
  seed.animate({ opacity: [1, 0] }, { delay: whole, duration: REST_MS }).onfinish = () => {
    seed.remove();
    board.cells.forEach((cell, at) => cell && show(at, cell.mark));
  };
  return whole + REST_MS;
}
