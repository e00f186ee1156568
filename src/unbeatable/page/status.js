// The two lines over the board, which a screen reader reads out when they change.

import { $ } from "./dom.js";

function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

export function tell(headline, detail = "", isBusy = false) {
  write("headline", headline);
  write("detail", detail);
  $("status").classList.toggle("busy", isBusy);
}
