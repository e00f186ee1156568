// The dialog in which a game is chosen.

import { Refusal, ask, run } from "./api.js";
import { picture } from "./board/picture.js";
import { $, html } from "./dom.js";
import { match } from "./match.js";
import { begin } from "./navigation.js";
import { sentence } from "./notice.js";

function choose(game) {
  $("picker").close();
  run((signal) => begin({ game }, signal));
}

function tile({ name, title, rules, sample }) {
  const face = sample
    ? picture(sample).element
    : html("span", { "aria-hidden": true }, [...title][0]);
  const attributes = { title: rules, "data-game": name, onclick: () => choose(name) };
  return html("li", {}, html("button", attributes, html("span", { class: "face" }, face), title));
}

export function fillPicker({ games, sizes }) {
  $("games").replaceChildren(...games.map(tile));
  $("size").placeholder = sizes[0].example;
  $("sizes").textContent = `As in ${sizes.map((size) => size.example).join(" or ")}`;
}

$("choose").addEventListener("click", () => {
  $("size-problem").textContent = "";
  $("picker").showModal();
  for (const button of $("games").querySelectorAll("button")) {
    const isCurrent = button.dataset.game === match.state?.game;
    button.setAttribute("aria-current", isCurrent);
    if (isCurrent) button.focus();
  }
});

$("picker").addEventListener("click", ({ target, clientX: x, clientY: y }) => {
  const { left, right, top, bottom } = $("picker").getBoundingClientRect();
  if (target === $("picker") && (x < left || x > right || y < top || y > bottom)) target.close();
});

$("sized").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    choose((await ask("position", { game: $("size").value.trim() })).game);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    $("size-problem").textContent = sentence(error.message);
  }
});
