// The dialog in which a game is chosen.

import { Refusal, ask, run } from "./api.js";
import { picture } from "./board/picture.js";
import { $, html } from "./dom.js";
import { BOTH, match } from "./match.js";
import { begin } from "./navigation.js";
import { sentence } from "./notice.js";

let sizes = [];

/** The dialog stays until the game is there, so that none arrives later as a surprise. */
async function choose(game) {
  const closing = new AbortController();
  $("picker").addEventListener("close", () => closing.abort(), { once: true });
  $("size-problem").textContent = "";
  try {
    const found = await ask("position", { game }, closing.signal, false);
    const side = match.side === BOTH ? BOTH : undefined;
    $("picker").close();
    run((signal) => begin({ game: found.game, side }, signal));
  } catch (error) {
    if (closing.signal.aborted) return;
    if (!(error instanceof Refusal)) throw error;
    $("size-problem").textContent = sentence(error.message);
    $("size-problem").scrollIntoView({ block: "nearest" });
  }
}

/** Numbers alone are a size of the game in hand, if it takes so many, or else of K in a row. */
function withFamily(typed) {
  if (!/^\d[\d\sx×,]*$/i.test(typed)) return typed;
  const own = match.state?.game.split(":")[0];
  const shape = (size) => (size.includes(",") ? "list" : size.split(/[x×]/i).length);
  const fitting = sizes
    .map(({ example }) => example.split(":"))
    .filter(([, size]) => shape(size) === shape(typed));
  const [family] = fitting.find(([name]) => name === own) ?? fitting[0] ?? ["mnk"];
  return `${family}:${typed}`;
}

function tile({ name, title, rules, sample }) {
  const face = sample
    ? picture(sample).element
    : html("span", { "aria-hidden": true }, [...title][0]);
  const attributes = { title: rules, "data-game": name, onclick: () => choose(name) };
  return html("li", {}, html("button", attributes, html("span", { class: "face" }, face), title));
}

export function fillPicker(catalogue) {
  sizes = catalogue.sizes;
  $("games").replaceChildren(...catalogue.games.map(tile));
  $("size").placeholder = sizes[0].example;
  $("sizes").textContent = `As in ${sizes.map((size) => size.example).join(", ")}`;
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

$("sized").addEventListener("submit", (event) => {
  event.preventDefault();
  choose(withFamily($("size").value.trim()));
});
