// The position editor. The server applies each stroke, and says whether a game can get there.

import { Refusal, ask, pause, run } from "../api.js";
import { showBoard } from "../board/board.js";
import { swatch } from "../board/marks.js";
import { $, allow, capitalised, offer, onPress } from "../dom.js";
import { BOTH, isFlipped, keep, match, setupAt } from "../match.js";
import { begin } from "../navigation.js";
import { sentence } from "../notice.js";
import { tell } from "../status.js";

const ERASER = "empty";
const TYPING_PAUSE_MS = 350;

/** The reply of /api/edit. */
let draft;
let brush;

function allowUse(isAllowed) {
  for (const id of ["adopt", "explore"]) allow(id, isAllowed);
}

function showDraft() {
  const { board, text, brushes, problem } = draft;
  if (!brushes.some(({ name }) => name === brush)) brush = brushes[0]?.name;
  const onCell = brush && ((row, column) => paint(row, column));
  showBoard({ board, text, onCell, flipped: isFlipped() });
  const options = brushes.map(({ name, cell }) => ({
    value: name,
    label: capitalised(name),
    picture: cell && swatch(cell),
  }));
  offer("brushes", options, brush);
  offer(
    "turns",
    match.state.players.map((value) => ({ value, label: value })),
    draft.to_move,
  );
  $("brushes").hidden = !brush;
  $("clear").hidden = !brushes.some(({ name }) => name === ERASER);
  const help = brush ? "Choose a brush, and tap the board." : "Change the text of the position.";
  tell(problem ? "Not yet a position" : "Set up a position", problem ? sentence(problem) : help);
  allowUse(!problem);
}

async function refresh(signal, isTyping = false) {
  const { base, edits } = match.draft;
  try {
    draft = await ask("edit", { ...base, edits }, signal);
  } catch (error) {
    if (error instanceof Refusal) edits.pop();
    throw error;
  }
  if (!draft.problem)
    match.draft = { base: { game: base.game, position: draft.position }, edits: [] };
  keep();
  if (!isTyping) $("written").value = draft.position;
  showDraft();
}

function apply(edit) {
  match.draft.edits.push(edit);
  run(refresh);
}

/** A second tap with the same brush takes the mark off again. */
function paint(row, column) {
  const { board, brushes } = draft;
  const there = board.cells[row * board.columns.length + column];
  const { cell } = brushes.find(({ name }) => name === brush);
  const isSame =
    cell && there?.owner === cell.owner && there.mark.toLowerCase() === cell.mark.toLowerCase();
  apply({ brush: isSame ? ERASER : brush, row, column });
}

function type() {
  match.draft.edits = match.draft.edits.filter((edit) => !("text" in edit));
  match.draft.edits.push({ text: $("written").value });
  allowUse(true);
  run(async (signal) => {
    await pause(TYPING_PAUSE_MS, signal);
    await refresh(signal, true);
  });
}

async function use(view, signal) {
  await refresh(signal, true);
  const side = match.side === BOTH ? BOTH : undefined;
  if (!draft.problem) await begin({ ...match.draft.base, side }, signal, view);
}

/** A draft is kept until the game moves on, or another move of it is chosen to start from. */
export function showEditor(signal) {
  if (!match.draft || match.at !== undefined) match.draft = { base: setupAt(match.at), edits: [] };
  match.at = undefined;
  return refresh(signal);
}

$("brushes").addEventListener("change", ({ target }) => (brush = target.value));
$("turns").addEventListener("change", ({ target }) => apply({ turn: target.value }));
$("written").addEventListener("input", type);
onPress("clear", () => apply({ brush: ERASER }));
onPress("reset", () => {
  match.draft = { base: { game: match.state.game }, edits: [] };
  run(refresh);
});
onPress("adopt", () => run((signal) => use("play", signal)));
onPress("explore", () => run((signal) => use("tree", signal)));
