// The dialog in which a game is chosen.

import { Refusal, ask, run } from "./api.js";
import { picture } from "./board/picture.js";
import { $, html } from "./dom.js";
import { BOTH, match } from "./match.js";
import { begin } from "./navigation.js";
import { sentence } from "./notice.js";
import { resume } from "./opening.js";
import { gameOf, latestPlayOf, openPlays } from "./plays.js";
import { gamesMeant } from "./sizes.js";

/** The picker shows at most this many plays that no game's own tile stands for. */
const MOST_OTHER_PLAYS = 6;

let catalogue = { games: [], sizes: [] };

function goOn(play) {
  $("picker").close();
  resume(play);
}

/** The dialog stays until the game is there, so that none arrives later as a surprise. */
async function choose(game) {
  const closing = new AbortController();
  $("picker").addEventListener("close", () => closing.abort(), { once: true });
  $("size-problem").textContent = "";
  try {
    const found = await ask("position", { game }, closing.signal, false);
    const [side, play] = [match.side === BOTH ? BOTH : undefined, latestPlayOf(found.game)];
    if (play) return goOn(play);
    $("picker").close();
    run((signal) => begin({ game: found.game, side }, signal));
  } catch (error) {
    if (closing.signal.aborted) return;
    if (!(error instanceof Refusal)) throw error;
    $("size-problem").textContent = sentence(error.message);
    $("size-problem").scrollIntoView({ block: "nearest" });
  }
}

/** The listed game that has this name, or else the one of which it is another size. */
function listed(name) {
  const family = (text) => text.split(":")[0];
  const { games } = catalogue;
  return (
    games.find((it) => it.name === name) ?? games.find((it) => family(it.name) === family(name))
  );
}

function titleOf(name) {
  const [game, [, size]] = [listed(name), name.split(":")];
  if (game.name === name || !size) return game.title;
  return `${game.title.replace(/ [\d×]+$/, "")} ${size.replaceAll("x", "×")}`;
}

function tile(name, play, isOwn = true) {
  const { rules, sample } = listed(name);
  const [title, board] = [titleOf(name), play?.state?.board ?? sample];
  const face = board
    ? picture(board).element
    : html("span", { "aria-hidden": true }, [...title][0]);
  const attributes = {
    title: rules,
    "data-game": isOwn ? name : null,
    "aria-current": play ? play.kept.id === match.id : name === match.state?.game,
    onclick: () => (play ? goOn(play) : choose(name)),
  };
  const badge = play && html("small", { class: "badge" }, "In progress");
  return html(
    "li",
    {},
    html("button", attributes, html("span", { class: "face" }, face), title, badge),
  );
}

/** A game's tile leads to its latest play. Other plays, as at other sizes, get tiles at the end. */
function showTiles() {
  const plays = openPlays().filter((play) => listed(gameOf(play) ?? ""));
  const own = catalogue.games.map(({ name }) => plays.find((play) => gameOf(play) === name));
  const others = plays.filter((play) => !own.includes(play)).slice(0, MOST_OTHER_PLAYS);
  $("games").replaceChildren(
    ...catalogue.games.map(({ name }, at) => tile(name, own[at])),
    ...others.map((play) => tile(gameOf(play), play, false)),
  );
}

export function fillPicker(reply) {
  catalogue = reply;
  showTiles();
  $("size").placeholder = "4x4";
  $("sizes").textContent =
    `Or name it, as in ${reply.sizes.map((size) => size.example).join(", ")}`;
}

$("choose").addEventListener("click", () => {
  $("size-problem").textContent = "";
  $("meant").replaceChildren();
  showTiles();
  $("picker").showModal();
  $("games").querySelector('[aria-current="true"]')?.focus();
});

$("picker").addEventListener("click", ({ target, clientX: x, clientY: y }) => {
  const { left, right, top, bottom } = $("picker").getBoundingClientRect();
  if (target === $("picker") && (x < left || x > right || y < top || y > bottom)) target.close();
});

$("sized").addEventListener("submit", (event) => {
  event.preventDefault();
  const names = gamesMeant($("size").value.trim(), match.state?.game, catalogue.sizes);
  const button = (name) =>
    html("button", { class: "plain", type: "button", onclick: () => choose(name) }, titleOf(name));
  $("meant").replaceChildren(...(names.length > 1 ? names.map(button) : []));
  if (names.length === 1) return choose(names[0]);
  $("meant").firstChild.focus();
  $("meant").scrollIntoView({ block: "nearest" });
});
