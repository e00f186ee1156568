// Starts the page on the game in its address.

import "./share.js";
import "./theme.js";
import { Refusal, ask, reporting, run } from "./api.js";
import { $ } from "./dom.js";
import { readLink } from "./link.js";
import { keep, match } from "./match.js";
import { load, reveal, views, visit } from "./navigation.js";
import { notify, sentence } from "./notice.js";
import { fillPicker } from "./picker.js";
import { showEditor, useDraft } from "./views/edit.js";
import { offerLevels, showPlay } from "./views/play.js";
import { showPractice } from "./views/practice.js";
import { showReview } from "./views/review.js";
import { showTree } from "./views/tree.js";

views.set("play", showPlay).set("review", showReview).set("tree", showTree).set("edit", showEditor);
views.set("practice", showPractice);

/** The first refusal, if the game or the position had to be left out to get a board. */
async function loadSomething({ game, position, moves, side, level }, signal) {
  let refusal;
  const whole = { game, position, moves };
  // A link that was cut short has only part of its last move.
  const shorter = { ...whole, moves: moves?.replace(/,?[^,]*$/, "") };
  for (const fields of [
    { ...whole, side, level },
    { ...whole, side },
    { ...whole, level },
    whole,
    { ...shorter, side, level },
    shorter,
    { game, position },
    { game },
    {},
  ]) {
    try {
      await load(fields, signal);
      return refusal;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

async function followLink(signal) {
  const link = readLink();
  const cause = $("cause").textContent || undefined;
  const refusal = (await loadSomething(link, signal))?.message ?? cause;
  match.showsValues = Boolean(link.values);
  if (refusal) {
    // The address is left as it is, so that it can be put right.
    notify(`Part of this link can't be used. ${sentence(refusal)}`);
    return reveal("play")(signal);
  }
  Object.assign(match, link.kept);
  const at = /^\d+$/.test(link.at) ? Math.min(link.at, match.state.played.length) : undefined;
  const show = views.has(link.view) ? reveal(link.view, at) : reveal("play");
  match.more = link.more;
  keep();
  return show(signal);
}

for (const tab of document.querySelectorAll("nav button")) {
  tab.addEventListener("click", () => {
    // The tree and the editor start from the move that is being reviewed.
    const { view } = tab.dataset;
    const at = match.view === "review" && view !== "play" ? match.at : undefined;
    const isOfTheDraft = match.view === "edit" && view === "tree" && match.draft?.isChanged;
    if (isOfTheDraft) run((signal) => useDraft(view, signal));
    else if (match.state) run((signal) => visit(view, signal, at));
  });
}

addEventListener("popstate", () => {
  $("cause").textContent = "";
  $("picker").close();
  run(followLink);
});

run(followLink);
reporting(async () => {
  const catalogue = await ask("games");
  fillPicker(catalogue);
  offerLevels(catalogue.levels);
});
