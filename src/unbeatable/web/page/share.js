// Hands the page's address to someone else.

import { $ } from "./dom.js";
import { notify } from "./notice.js";

$("share").addEventListener("click", async () => {
  const url = location.href;
  try {
    if (navigator.share && matchMedia("(pointer: coarse)").matches) {
      await navigator.share({ title: document.title, url });
    } else {
      await navigator.clipboard.writeText(url);
      notify("The link is copied.", "news");
    }
  } catch (error) {
    // Over plain HTTP, browsers allow neither of those.
    if (error.name !== "AbortError") prompt("Copy this link:", url);
  }
});
