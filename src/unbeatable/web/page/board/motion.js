// Marks that move: the last move's, and one that is being dragged.

import { wantsStillness } from "../dom.js";

const SLOP = 8;
const shifted = (x, y) => `translate(${x}px, ${y}px)`;

function raise(mark) {
  mark.ownerSVGElement.append(mark.parentNode);
}

export function animateMove({ element, boxes, marks, surface }, { cells }) {
  const mark = marks[cells.at(-1)];
  if (!mark || wantsStillness()) return;
  const [from, to] = [boxes[cells[0]], boxes[cells.at(-1)]];
  const come = (transform, duration, easing) =>
    mark.animate({ transform: [transform, "none"] }, { duration, easing });
  element.classList.add("fresh");
  raise(mark);
  if (from !== to) come(shifted(from.cx - to.cx, from.cy - to.cy), 200, "ease-out");
  else if (surface.name === "slots") come(shifted(0, -to.cy), 120 + 40 * to.row, "ease-in");
  else if (surface.name === "lines") mark.classList.add("written");
  else if (surface.name !== "heaps") come("scale(.6)", 160, "ease-out");
}

/** Have a mark follow the pointer that was pressed on it. A press that doesn't move is a click. */
export function drag(press, { element, frame }, mark, { onLift, onDrop }) {
  const scale = frame.width / element.getBoundingClientRect().width;
  const listening = new AbortController();
  let isLifted = false;
  const listen = (type, listener) => {
    const filtered = (event) => event.pointerId === press.pointerId && listener(event);
    addEventListener(type, filtered, { signal: listening.signal });
  };
  const end = (target) => {
    listening.abort();
    mark.style.transform = "";
    if (isLifted && mark.isConnected) onDrop(target);
  };

  listen("pointermove", ({ clientX, clientY }) => {
    const [x, y] = [clientX - press.clientX, clientY - press.clientY];
    if (!isLifted && mark.isConnected && Math.hypot(x, y) > SLOP) {
      isLifted = true;
      raise(mark);
      onLift();
    }
    if (isLifted) mark.style.transform = shifted(x * scale, y * scale);
  });
  listen("pointerup", ({ clientX, clientY }) => end(document.elementFromPoint(clientX, clientY)));
  listen("pointercancel", () => end(null));
}
