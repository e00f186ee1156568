// An exercise on a tree of numbers. The server sets the questions, and gives each one's reason.

import { Refusal, ask, pause, run } from "../api.js";
import { $, ignoreDoubleTap, offer, onPress } from "../dom.js";
import { keep, match } from "../match.js";
import { sentence } from "../notice.js";
import { fit, frame } from "./camera.js";
import { chosenConventions, conventionsIn, showConventions } from "./conventions.js";
import { cardAt, drawNodes, showSteps, showWhole } from "./nodes.js";
import { METHODS } from "./tree.js";

const EXAMPLE = { numbers: "[[3,12,8],[2,4,6],[14,5,2]]", search: "alpha-beta" };
const ROOTS = ["max", "min"].map((value) => ({ value, label: value.toUpperCase() }));
/** The branching of each level, in the trees that are made at random. */
const SHAPES = ["3,3", "2,2,2", "2,3,2", "3,2,2"];
const TYPING_PAUSE_MS = 400;
/** An average may be rounded, to two decimals or more, if it stays within this share of itself. */
const MOST_ROUNDING = 0.05;

/** The exercise's fields of the address. */
let exercise = EXAMPLE;
/** The reply of /api/tree. */
let tree = null;
let tries = 0;

const progress = () =>
  match.progress?.exercise === JSON.stringify(exercise) ? match.progress.answered : 0;
const answered = () => Math.min(progress(), tree.questions.length);

/** Change the exercise's fields, and say how many of its questions have been `answered`. */
function change(fields, answered) {
  const { numbers, branching, root, search, from, cuts } = { ...exercise, ...fields };
  match.more = exercise = { numbers, branching, root, search, from, cuts };
  match.progress = { exercise: JSON.stringify(exercise), answered };
  keep();
}

/** Give a `hint` under the question in hand, and a `verdict` under a copy of its own question. */
function say({ hint = "", verdict = "", isRight = false }) {
  $("feedback").textContent = hint;
  if (hint) return;
  $("last-answer").hidden = !verdict;
  $("last-question").textContent = $("question").textContent;
  $("verdict").textContent = verdict;
  $("verdict").dataset.kind = isRight ? "right" : "wrong";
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
  const asked = tree.nodes.filter(({ id, parent }) => [id, parent].includes(question.node));
  frame(asked.map(({ path }) => cardAt(path)));
}

function numberIn(text) {
  const plain = text
    .replace(/[≤≥<>=\s]/g, "")
    .replace(/[−–]/, "-")
    .replace(",", ".");
  const [top, bottom = 1] = plain.replace(/∞|inf(inity)?/i, "Infinity").split("/");
  return top ? top / bottom : NaN;
}

function matches(answer, given) {
  const [ours, theirs] = [answer, given].map(numberIn);
  const decimals = /[.,](\d{2,})\s*$/.exec(given)?.[1].length ?? 10;
  const slack = Math.min(0.51 / 10 ** decimals, MOST_ROUNDING * Math.abs(ours));
  return (
    answer === given || ours === theirs || (tree.has_chance && Math.abs(ours - theirs) < slack)
  );
}

function check(given) {
  const { kind, answers, hint, reason } = tree.questions[answered()];
  ignoreDoubleTap();
  if (kind === "value" && Number.isNaN(numberIn(given))) return say({ hint: "Type a number." });
  const isRight = answers.some((answer) => matches(answer, given));
  if (!isRight && kind === "value" && !tries++) return say({ hint: `Not yet. ${hint}` });
  say({ verdict: `${isRight ? "Right." : "No."} ${reason}`, isRight });
  change({}, answered() + 1);
  showQuestion();
  ($("cutting").hidden ? $("answer") : $("cut")).focus({ preventScroll: true });
}

async function load(signal, isFromALink = false) {
  const { numbers = "", branching, root, search } = exercise;
  const prune = search === "alpha-beta";
  const fields = { numbers, branching, root, prune, ...(prune && conventionsIn(exercise)) };
  offer("practice-methods", METHODS, fields.prune ? "pruning" : "minimax");
  say({});
  try {
    // A tree with chance nodes can't be pruned, so it is set as expectiminimax.
    tree = await ask("tree", fields, signal).catch((error) => {
      if (!/under a chance node/.test(error.message)) throw error;
      return ask("tree", { numbers, branching, root }, signal);
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // In a link of an earlier release, a flat list with no branching is one level.
    const leaves = isFromALink && /branching (\d+) for the second/.exec(error.message)?.[1];
    if (leaves) {
      $("branching").value = leaves;
      change({ branching: leaves }, progress());
      return load(signal);
    }
    $("numbers-problem").textContent = sentence(error.message);
    for (const id of ["world", "question"]) $(id).replaceChildren();
    $("answering").hidden = $("cutting").hidden = true;
    tree = null;
    return;
  }
  $("practice-methods").hidden = tree.has_chance;
  $("numbers-problem").textContent = tree.notice;
  showConventions("practice", { ...conventionsIn(exercise), prune: prune && !tree.has_chance });
  offer("practice-roots", ROOTS, { MAX: "max", MIN: "min" }[tree.nodes[0].level] ?? root ?? "max");
  drawNodes(tree.nodes);
  fit(cardAt([]));
  showQuestion();
}

export function showPractice(signal) {
  // A link of an earlier release has its progress as `step`.
  const [{ step }, before] = [match.more, match.progress];
  change(match.more.numbers ? { ...EXAMPLE, search: undefined, ...match.more } : {}, 0);
  change({}, before?.exercise === JSON.stringify(exercise) ? before.answered : Number(step) || 0);
  $("world").replaceChildren();
  $("numbers").value = exercise.numbers ?? "";
  $("branching").value = exercise.branching ?? "";
  return load(signal, true);
}

function restart(fields, delay = 0) {
  change(fields, 0);
  run(async (signal) => {
    await pause(delay, signal);
    await load(signal);
  });
}

for (const id of ["numbers", "branching"]) {
  $(id).addEventListener("input", () =>
    restart({ [id]: $(id).value || undefined }, TYPING_PAUSE_MS),
  );
}
$("practice-roots").addEventListener("change", ({ target }) => restart({ root: target.value }));
$("practice-methods").addEventListener("change", ({ target }) =>
  restart({ search: target.value === "pruning" ? "alpha-beta" : undefined }),
);
$("practice-conventions").addEventListener("change", () => restart(chosenConventions("practice")));
$("answering").addEventListener("submit", (event) => {
  event.preventDefault();
  check($("answer").value);
});
onPress("cut", () => check("yes"));
onPress("go-on", () => check("no"));
onPress("start-over", () => restart({}));
onPress("solution", () => {
  if (!tree) return;
  say({});
  change({}, tree.questions.length);
  showQuestion();
});
onPress("generate", () =>
  run(async (signal) => {
    const branching = SHAPES[Math.floor(Math.random() * SHAPES.length)];
    const fields = {
      numbers: "random",
      branching,
      root: exercise.root,
      ...conventionsIn(exercise),
    };
    const { numbers } = await ask("tree", fields, signal);
    [$("numbers").value, $("branching").value] = [numbers, ""];
    restart({ numbers, branching: undefined });
  }),
);
