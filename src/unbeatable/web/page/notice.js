// The one place where the page tells of a problem.

import { $, capitalised } from "./dom.js";

let timer;

export const sentence = (cause) => capitalised(cause) + (/[.?!]$|\n/.test(cause) ? "" : ".");

/** An "error" stays until the next action, "news" a moment, and a wait until it is over. */
export function notify(text, kind = "error") {
  clearTimeout(timer);
  $("notice").dataset.kind = kind;
  $("notice").classList.toggle("listing", text.includes("\n"));
  if ($("cause").textContent !== text) $("cause").textContent = text;
  if (kind === "news") timer = setTimeout(clearNotice, 1500 + 50 * text.length);
}

export function clearNotice(kind) {
  if (!kind || $("notice").dataset.kind === kind) $("cause").textContent = "";
}

$("dismiss").addEventListener("click", () => clearNotice());
