// The position editor. The server applies each stroke, and says whether a game can get there.

import { ask, pause, run } from "../api.js";
import { showBoard } from "../board/board.js";
import { mark } from "../board/marks.js";
import { $, allow, capitalised, offer, onPress, svg } from "../dom.js";
import { BOTH, isFlipped, match, setup } from "../match.js";
import { begin, visit } from "../navigation.js";
import { sentence } from "../notice.js";
import { tell } from "../status.js";

const ERASER = "empty";
const TYPING_PAUSE_MS = 350;

/** The last position that was sound, and the edits since then. */
let base, edits;
let draft;
let brush;

const swatch = (cell) =>
  svg("svg", { class: "picture", viewBox: "-50 -50 100 100", "aria-hidden": true }, mark(cell));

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
  allow("adopt", !problem);
}

async function refresh(signal, isTyping = false) {
  draft = await ask("edit", { ...base, edits }, signal);
  if (!draft.problem) [base, edits] = [{ game: base.game, position: draft.position }, []];
  if (!isTyping) $("written").value = draft.position;
  showDraft();
}

function apply(edit) {
  edits = [...edits, edit];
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

function startFrom(fields, signal) {
  [base, edits] = [fields, []];
  return refresh(signal);
}

function type() {
  edits = [...edits.filter((edit) => !("text" in edit)), { text: $("written").value }];
  allow("adopt", true);
  run(async (signal) => {
    await pause(TYPING_PAUSE_MS, signal);
    await refresh(signal, true);
  });
}

export const showEditor = (signal) => startFrom(setup(), signal);

$("brushes").addEventListener("change", ({ target }) => (brush = target.value));
$("turns").addEventListener("change", ({ target }) => apply({ turn: target.value }));
$("written").addEventListener("input", type);
onPress("clear", () => apply({ brush: ERASER }));
onPress("reset", () => run((signal) => startFrom({ game: base.game }, signal)));
onPress("adopt", (event) => {
  event.preventDefault();
  run(async (signal) => {
    await refresh(signal, true);
    if (draft.problem) return;
    await begin({ ...base, side: match.side === BOTH ? BOTH : undefined }, signal);
    await visit("play", signal);
  });
});
