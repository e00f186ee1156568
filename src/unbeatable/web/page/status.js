// The two lines over the board, which a screen reader reads out when they change.

import { $ } from "./dom.js";
import { SLOW } from "./transport.js";

function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

const SLOW_MS = 3000;

let timer;
let told = [""];
let holdUp = "";

export function tell(headline, detail = "", isBusy = false) {
  told = [headline, detail, isBusy];
  clearTimeout(timer);
  if (isBusy && !holdUp) timer = setTimeout(() => write("detail", SLOW), SLOW_MS);
  write("headline", (isBusy && holdUp) || headline);
  write("detail", detail);
  $("status").classList.toggle("busy", isBusy);
}

/** While the engine can't be asked, this `headline` stands in place of one that says it is busy. */
export function tellOfHoldUp(headline) {
  if (headline === holdUp) return;
  holdUp = headline;
  tell(...told);
}
