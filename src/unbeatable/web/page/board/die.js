// The last throw of a game with chance: a die, or a token with the outcome's name.

import { $, html, svg, wantsStillness } from "../dom.js";

const CORNERS = [0, 8, 2, 6];
/** For each face, its pips' places in a grid of three by three. */
const PIPS = [[4], [0, 8], [0, 4, 8], CORNERS, [...CORNERS, 4], [...CORNERS, 3, 5]];
const TUMBLE_MS = 90;

export const ROLL_MS = 5 * TUMBLE_MS;

let timers = [];

function face(label) {
  const pips = /^[1-6]$/.test(label) && PIPS[label - 1];
  if (!pips) return html("b", {}, label);
  const pip = (at) => svg("circle", { cx: 1 + (at % 3), cy: 1 + Math.floor(at / 3), r: 0.36 });
  return svg("svg", { viewBox: "0 0 4 4" }, pips.map(pip));
}

/** `label` is the outcome, if there has been a throw. With `isNew` the die tumbles first. */
export function showDie(hasChance, label = "", isNew = false) {
  const die = $("die");
  const show = (shown) => die.replaceChildren(face(shown));
  timers.forEach(clearTimeout);
  die.hidden = !hasChance;
  die.setAttribute("aria-label", label ? `The last throw: ${label}` : "No throw yet");
  if (!isNew || wantsStillness()) return show(label);
  const faces = /^[1-6]$/.test(label) ? ["3", "6", "2", "5", label] : [label];
  timers = faces.map((each, at) => setTimeout(show, at * TUMBLE_MS, each));
  die.animate(
    { rotate: ["-1turn", "0turn"], scale: [0.6, 1] },
    { duration: ROLL_MS, easing: "ease-out" },
  );
}
