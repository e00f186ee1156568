// The two lines over the board, which a screen reader reads out when they change.

import { $ } from "./dom.js";

function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

const SLOW_MS = 3000;
const SLOW = "Still searching. The first search of a big game also compiles its solver.";

let timer;

export function tell(headline, detail = "", isBusy = false) {
  clearTimeout(timer);
  if (isBusy) timer = setTimeout(() => write("detail", SLOW), SLOW_MS);
  write("headline", headline);
  write("detail", detail);
  $("status").classList.toggle("busy", isBusy);
}
