// An exercise on a tree of numbers. The server sets the questions, and gives each one's reason.

import { Refusal, ask, pause, run } from "../api.js";
import { $, offer, onPress } from "../dom.js";
import { keep, match } from "../match.js";
import { sentence } from "../notice.js";
import { fit } from "./camera.js";
import { cardAt, drawNodes, showSteps, showWhole } from "./nodes.js";
import { METHODS } from "./tree.js";

const EXAMPLE = { numbers: "[[3,12,8],[2,4,6],[14,5,2]]", search: "alpha-beta" };
const ROOTS = ["max", "min"].map((value) => ({ value, label: value.toUpperCase() }));
/** The branching of each level, in the trees that are made at random. */
const SHAPES = ["33", "222", "232", "322"];
const TYPING_PAUSE_MS = 400;
/** An answer that was rounded to two decimals is right. */
const CLOSE_ENOUGH = 0.0051;

/** The exercise's fields of the address. `step` counts the questions that have been answered. */
let exercise = EXAMPLE;
/** The reply of /api/tree. */
let tree = null;
let tries = 0;

const answered = () => Math.min(Number(exercise.step) || 0, tree.questions.length);

function change(fields) {
  match.more = exercise = { ...exercise, ...fields };
  keep();
}

function say(text, kind = "") {
  $("feedback").textContent = text;
  $("feedback").dataset.kind = kind;
}

/** Show the search as far as the next question, with nothing that would give its answer away. */
function showQuestion() {
  const [question, last] = [answered(), answered() - 1].map((at) => tree.questions[at]);
  $("answering").hidden = question?.kind !== "value";
  $("cutting").hidden = question?.kind !== "cut";
  $("answer").value = "";
  tries = 0;
  if (!question) {
    $("question").textContent = tree.sentences.join(" ");
    return showWhole();
  }
  $("question").textContent = `${answered() + 1} of ${tree.questions.length}. ${question.text}`;
  const steps = tree.steps
    .slice(0, question.after)
    .map((step) => ({ ...step, value: step.done ? step.value : "", window: [] }));
  if (last?.kind === "cut" && last.after === question.after) {
    steps.push({ ...steps.at(-1), skipped: tree.steps[last.after].skipped });
  }
  showSteps(steps, question.node);
}

function numberIn(text) {
  const plain = text
    .replace(/[≤≥<>=\s]/g, "")
    .replace(/[−–]/, "-")
    .replace(",", ".");
  const [top, bottom = 1] = plain.replace(/∞|inf(inity)?/i, "Infinity").split("/");
  return top ? top / bottom : NaN;
}

function check(given) {
  const { kind, answers, hint, reason } = tree.questions[answered()];
  if (kind === "value" && Number.isNaN(numberIn(given))) return say("Type a number.", "wrong");
  const matches = (answer) => {
    const [ours, theirs] = [answer, given].map(numberIn);
    return answer === given || ours === theirs || Math.abs(ours - theirs) < CLOSE_ENOUGH;
  };
  const isRight = answers.some(matches);
  if (!isRight && kind === "value" && !tries++) return say(`Not yet. ${hint}`, "wrong");
  say(`${isRight ? "Right." : "No."} ${reason}`, isRight ? "right" : "wrong");
  change({ step: answered() + 1 });
  showQuestion();
  ($("cutting").hidden ? $("answer") : $("cut")).focus({ preventScroll: true });
}

async function load(signal) {
  const { numbers = "", branching, root, search } = exercise;
  const fields = { numbers, branching, root, prune: search === "alpha-beta" };
  offer("practice-methods", METHODS, fields.prune ? "pruning" : "minimax");
  say("");
  try {
    // A tree with chance nodes can't be pruned, so it is set as expectiminimax.
    tree = await ask("tree", { ...fields, prune: false }, signal);
    if (fields.prune && !tree.has_chance) tree = await ask("tree", fields, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    $("numbers-problem").textContent = sentence(error.message);
    for (const id of ["world", "question"]) $(id).replaceChildren();
    $("answering").hidden = $("cutting").hidden = true;
    tree = null;
    return;
  }
  $("practice-methods").hidden = tree.has_chance;
  $("numbers-problem").textContent = tree.notice;
  offer("practice-roots", ROOTS, root ?? (tree.nodes[0].level === "MIN" ? "min" : "max"));
  drawNodes(tree.nodes);
  fit(cardAt([]));
  showQuestion();
}

export function showPractice(signal) {
  if (match.more.numbers) exercise = match.more;
  change({});
  $("world").replaceChildren();
  $("numbers").value = exercise.numbers ?? "";
  $("branching").value = exercise.branching ?? "";
  return load(signal);
}

function restart(fields, delay = 0) {
  change({ ...fields, step: undefined });
  run(async (signal) => {
    await pause(delay, signal);
    await load(signal);
  });
}

const below = (limit) => Math.floor(Math.random() * limit);
const grown = ([width, ...rest]) =>
  width ? Array.from({ length: Number(width) }, () => grown(rest)) : below(20);

for (const id of ["numbers", "branching"]) {
  $(id).addEventListener("input", () =>
    restart({ [id]: $(id).value || undefined }, TYPING_PAUSE_MS),
  );
}
$("practice-roots").addEventListener("change", ({ target }) => restart({ root: target.value }));
$("practice-methods").addEventListener("change", ({ target }) =>
  restart({ search: target.value === "pruning" ? "alpha-beta" : undefined }),
);
$("answering").addEventListener("submit", (event) => {
  event.preventDefault();
  check($("answer").value);
});
onPress("cut", () => check("yes"));
onPress("go-on", () => check("no"));
onPress("start-over", () => restart({}));
onPress("solution", () => {
  if (!tree) return;
  say("");
  change({ step: tree.questions.length });
  showQuestion();
});
onPress("generate", () => {
  $("numbers").value = JSON.stringify(grown(SHAPES[below(SHAPES.length)]));
  $("branching").value = "";
  restart({ numbers: $("numbers").value, branching: undefined });
});
