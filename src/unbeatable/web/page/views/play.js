// Playing a game: the moves, the engine's replies, undo and redo, hints and values.

import { ask, pause, run } from "../api.js";
import { annotate, lockBoard, showBoard, tag } from "../board/board.js";
import { ROLL_MS, showDie } from "../board/die.js";
import { $, allow, capitalised, html, ignoreDoubleTap, offer, onPress } from "../dom.js";
import { BOTH, isPerson, keep, match, seated, setup } from "../match.js";
import { accept, planned, settle, want } from "../moves.js";
import { visit } from "../navigation.js";
import { abandonPlay, newPlayId } from "../plays.js";
import { isFirstGame, showScore } from "../score.js";
import { tell } from "../status.js";

/** The engine takes at least this long, so that its move is seen apart from yours. */
const LEAST_THOUGHT_MS = 190;
/** Where the same spot may be tapped again, it waits until that is no longer a double tap. */
const LEAST_FOR_A_SECOND_TAP_MS = 350;
/** The engine waits this much longer after a move whose effect is told, so that it can be read. */
const READING_MS = 900;

const INSTRUCTIONS = {
  slots: "Tap a column.",
  pits: "Tap a pit on your side.",
  heaps: "Tap a stick to take it and those to its right.",
};

let levels = [];
/** Whether the person has slid a piece, and so knows how. */
let hasSlid = false;
/** The reply of /api/solve for a position, and which position that is. */
let solved = {};
/** How long the last move takes to be seen. */
let showingMs = 0;
/** When the last move was tapped, or made by the engine. */
let movedAt = 0;

const isPersonsTurn = ({ result, throws, to_move: mover } = match.state) =>
  !result && !throws && isPerson(mover);
const isOwn = ({ player, thrown }) => isPerson(player) && !thrown;
const lastOwnMove = () => planned().played.findLastIndex(isOwn);

export function offerLevels(names = levels) {
  levels = names;
  offer(
    "levels",
    levels.map((value) => ({ value, label: capitalised(value) })),
    match.level,
  );
}

function headline() {
  const { result, to_move: mover, played, check } = match.state;
  if (result) {
    if (result.winner === null) return "A draw";
    if (match.side === BOTH) return `${result.winner} wins`;
    return isPerson(result.winner) ? "You win!" : "The engine wins";
  }
  if (match.state.throws) return "Rolling";
  if (!isPerson(mover)) return "The engine is thinking";
  const again = played.at(-1)?.player === mover ? " again" : "";
  const turn = match.side === BOTH ? `${mover} to move${again}` : `Your move${again}, ${mover}`;
  return check ? `${turn}: check` : turn;
}

/** How to make a move, until one of its kind has been seen. */
function instruction() {
  const { played, board, legal } = match.state;
  if (!isPersonsTurn()) return "";
  if (legal.some(({ cells }) => cells.length > 1)) {
    return hasSlid ? "" : "Drag a piece, or tap it and then where it goes.";
  }
  if (lastOwnMove() >= 0 || played.length > 1) return "";
  if (legal.every(({ cells }) => !cells.length)) return "Choose a move.";
  const isCounted = board.surface === "heaps" && board.columns.length === 1;
  return isCounted ? "Tap a row." : (INSTRUCTIONS[board.surface] ?? "Tap a cell.");
}

/** The verdict, where it says more than the headline does. */
const manner = ({ text, tally }) => tally || (/(wins|a draw)\.$/.test(text) ? "" : text);

function lastMove() {
  const { played, result, last } = match.state;
  const effect = last?.effect ?? "";
  const { player } = played.at(-1) ?? {};
  const run = played.slice(played.findLastIndex((turn) => turn.player !== player) + 1);
  const who = match.side === BOTH ? player : isPerson(player) ? "You" : "The engine";
  if (played.at(-1)?.thrown) return `${who} threw ${played.at(-1).label}${effect}.`;
  const isGuess = match.guesses.includes(played.length - 1);
  const moves = run
    .slice(match.state.has_chance ? -1 : -6)
    .map(({ label }) => label)
    .join(", then ");
  const remark = (isGuess && !result ? ", its best guess" : "") + effect;
  const news = moves && `${who} played ${moves}${remark}.`;
  return `${news} ${result ? manner(result) : instruction()}`.trim();
}

function showControls() {
  const { state } = match;
  const sides = state.players.map((value) => ({ value, label: value }));
  offer("sides", [...sides, { value: BOTH, label: "Both sides" }], match.side);
  offerLevels();
  $("levels").disabled = match.side === BOTH;
  // Of a user's game it may not be known whether it is too big, until the engine has had to guess.
  const isTooBig = state.may_guess && (state.built_in || match.guesses.length > 0);
  $("guessing").hidden = !isTooBig || match.level !== "unbeatable" || match.side === BOTH;
  $("title").textContent = state.title;
  $("rules").textContent = state.rules;
  $("board-keys").hidden = !state.board;
  $("why-switch").checked = match.showsValues;
  $("key").hidden = !match.showsValues;
  $("ended").hidden = !state.result;
  $("why").hidden = state.has_chance;
  $("playing").classList.toggle("first-game", isFirstGame() && !state.result && !!state.rules);
  allow("undo", lastOwnMove() >= 0);
  allow("redo", planned().undone.length > 0);
  allow("hint", isPersonsTurn() && !match.wanted);
  showScore();
}

export function showPosition(isNew) {
  const { text, last, legal } = match.state;
  const moves = isPersonsTurn() && !match.wanted ? legal : [];
  const onNote = (note) => tell(headline(), note ?? lastMove());
  const shown = { ...seated(match.state.board), text, last, isNew };
  showingMs = showBoard({ ...shown, legal: moves, onMove: play, onNote });
  const { played, has_chance: hasChance } = match.state;
  if (isNew && played.at(-1)?.thrown) showingMs += ROLL_MS + READING_MS / 3;
  if (isNew && last?.effect) showingMs += READING_MS;
  showDie(
    hasChance,
    played.findLast(({ thrown }) => thrown)?.label,
    isNew && played.at(-1)?.thrown,
  );
  showControls();
  showKey();
  tell(headline(), lastMove(), !match.state.result && !isPersonsTurn());
}

function showKey(verdict = "") {
  if (match.state.has_chance)
    return $("key").replaceChildren(
      verdict,
      " A number is the expected score: the higher, the better.",
    );
  const entries = { win: "W", draw: "D", loss: "L" };
  const key = Object.entries(entries).flatMap(([outcome, letter]) => [
    tag({ outcome, tag: letter }),
    ` ${outcome}${outcome === "loss" ? "." : ","} `,
  ]);
  const numbers = "A number counts both sides' moves to the end, or with a sign, the margin.";
  $("key").replaceChildren(...(verdict ? [html("b", {}, verdict)] : []), ...key, numbers);
}

async function showValues(signal) {
  if (!match.showsValues || !isPersonsTurn()) return;
  if (solved.state !== match.state) {
    showKey("Solving each move…");
    solved = { answer: await ask("solve", setup(), signal), state: match.state };
  }
  const { moves, text } = solved.answer;
  const open = moves.filter(({ outcome }) => outcome === "unknown").length;
  const unproved =
    open && open < moves.length ? ` Not proved: ${open} of ${moves.length} moves.` : "";
  annotate({ values: moves });
  showKey(text + unproved);
}

/** Let the engine and the dice move, until it is a person's turn. */
async function carryOn(signal) {
  try {
    while (!match.state.result && !isPersonsTurn()) {
      const thought = ask("move", { ...setup(), level: match.level }, signal);
      const { board, last } = match.state;
      const isSpotTaken = board?.surface === "lines" && last?.cells.length !== 0;
      const due = movedAt + (isSpotTaken ? LEAST_THOUGHT_MS : LEAST_FOR_A_SECOND_TAP_MS);
      const least = Math.max(0, due - performance.now()) + showingMs;
      const [{ after, advice, exact }] = await Promise.all([thought, pause(least, signal)]);
      movedAt = performance.now();
      accept("move", after, [], Boolean(advice) && !exact);
      showPosition(true);
    }
  } catch (error) {
    if (!signal.aborted) tell("The engine can't move", "Undo, or start a new game.");
    throw error;
  }
  await showValues(signal);
}

export async function showPlay(signal) {
  let cause;
  showControls();
  try {
    cause = await settle(signal);
  } finally {
    if (!signal.aborted) showPosition(cause === "move" || cause === "redo");
  }
  await carryOn(signal);
}

function goTo(cause, played, undone) {
  movedAt = performance.now();
  want(cause, played, undone);
  lockBoard(cause === "move" ? played.at(-1).cells : []);
  run(showPlay);
}

function play(move) {
  hasSlid ||= move.cells.length > 1;
  ignoreDoubleTap();
  goTo("move", [...match.state.played, { ...move, player: match.state.to_move }]);
}

function undo() {
  const [{ played, undone }, plies] = [planned(), lastOwnMove()];
  goTo("undo", played.slice(0, plies), [...played.slice(plies), ...undone]);
}

function redo() {
  const { played, undone } = planned();
  const next = undone.findIndex((turn, at) => at > 0 && isOwn(turn));
  const plies = next < 0 ? undone.length : next;
  goTo("redo", [...played, ...undone.slice(0, plies)], undone.slice(plies));
}

/** The browser's Back button leads to the game that was left. */
function restart(cause, side = match.side) {
  if (match.state.played.length || match.state.start !== null) keep(true);
  abandonPlay(match.id);
  Object.assign(match, { side, id: newPlayId(), counted: null });
  goTo(cause, []);
}

async function hint(signal) {
  showPosition(false);
  tell(headline(), "Looking for the best move.", true);
  try {
    const { move, label, advice } = await ask("move", { ...setup(), seed: 0 }, signal);
    annotate({ hint: match.state.legal.find((legal) => legal.move === move) });
    tell(headline(), `Hint: ${label}. ${advice}`);
  } catch (error) {
    if (!signal.aborted) tell(headline(), lastMove());
    throw error;
  }
  await showValues(signal);
}

function change(settings) {
  Object.assign(match, settings);
  keep();
  run(showPlay);
}

onPress("undo", undo);
onPress("redo", redo);
onPress("hint", () => run(hint));
onPress("new", () => restart("new"));
onPress("again", () => {
  $("new").focus({ preventScroll: true });
  ignoreDoubleTap();
  restart("again");
});
onPress("why", () => run((signal) => visit("review", signal)));
$("why-switch").addEventListener("change", ({ target }) => change({ showsValues: target.checked }));
$("levels").addEventListener("change", ({ target: { value: level } }) => {
  // If only the engine has moved, it starts again at the new level, so that the game counts.
  const isUnderWay = lastOwnMove() >= 0 || planned().undone.length > 0;
  if (isUnderWay || !match.terms) return change({ level });
  match.level = level;
  restart("again");
});
$("sides").addEventListener("change", ({ target: { value: side } }) => {
  const isUnderWay = !match.state.result && (lastOwnMove() >= 0 || side === BOTH);
  if (isUnderWay) change({ side });
  else restart("again", side);
  scrollTo(0, 0);
});

addEventListener("keydown", (event) => {
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (!match.state || match.view !== "play" || $("picker").open || isModified) return;
  document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toUpperCase())}"]`)?.click();
});
