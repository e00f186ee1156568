// Starts the page on the game in its address.

import "./share.js";
import "./theme.js";
import { ask, reporting, run } from "./api.js";
import { $ } from "./dom.js";
import { match } from "./match.js";
import { views, visit } from "./navigation.js";
import { followLink } from "./opening.js";
import { fillPicker } from "./picker.js";
import { showEditor, useDraft } from "./views/edit.js";
import { offerLevels, showPlay } from "./views/play.js";
import { showPractice } from "./views/practice.js";
import { showReview } from "./views/review.js";
import { showTree } from "./views/tree.js";

views.set("play", showPlay).set("review", showReview).set("tree", showTree).set("edit", showEditor);
views.set("practice", showPractice);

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
