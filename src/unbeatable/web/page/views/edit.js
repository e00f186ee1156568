// The position editor. The server applies each stroke, and says whether a game can get there.

import { Refusal, ask, pause, run } from "../api.js";
import { showBoard } from "../board/board.js";
import { swatch } from "../board/marks.js";
import { $, allow, capitalised, offer, onPress } from "../dom.js";
import { BOTH, isFlipped, keep, match, setupAt } from "../match.js";
import { begin } from "../navigation.js";
import { notify, sentence } from "../notice.js";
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
  const { board, text, brushes, problem, warning } = draft;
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
  showProblem(problem ?? warning);
  allowUse(!problem);
}

function showProblem(cause) {
  $("problem").textContent = cause ? sentence(cause) : "";
  if (document.activeElement === $("written")) $("problem").scrollIntoView({ block: "nearest" });
}

/** A side that was chosen to move stays so, whatever is painted afterwards. */
async function refresh(signal, isTyping = false) {
  const { base, edits, turn, isChanged } = match.draft;
  try {
    draft = await ask("edit", { ...base, edits: turn ? [...edits, { turn }] : edits }, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const refused = edits.pop();
    if (refused && "text" in refused) {
      showProblem(error.message);
      allowUse(false);
    }
    throw error;
  }
  if (!draft.problem) {
    Object.assign(match.draft, { base: { game: base.game, position: draft.position }, edits: [] });
  }
  const text = draft.typed ?? draft.position;
  match.more = { draft: isChanged && text };
  keep();
  if (!isTyping) $("written").value = text;
  showDraft();
}

function apply(change) {
  Object.assign(match.draft, change, { isChanged: true });
  run(refresh);
}

const stroke = (edit, more) => apply({ edits: [...match.draft.edits, edit], ...more });

/** A second tap with the same brush takes the mark off again. */
function paint(row, column) {
  const { board, brushes } = draft;
  const there = board.cells[row * board.columns.length + column];
  const { cell } = brushes.find(({ name }) => name === brush);
  const isSame =
    cell && there?.owner === cell.owner && there.mark.toLowerCase() === cell.mark.toLowerCase();
  stroke({ brush: isSame ? ERASER : brush, row, column });
}

function type() {
  const text = $("written").value;
  Object.assign(match.draft, { edits: [{ text }], turn: null, isChanged: true });
  match.more = { draft: text };
  keep();
  allowUse(true);
  run(async (signal) => {
    await pause(TYPING_PAUSE_MS, signal);
    await refresh(signal, true);
  });
}

export async function useDraft(view, signal) {
  await refresh(signal, true);
  if (draft.problem) return notify(sentence(draft.problem));
  const side = match.side === BOTH ? BOTH : undefined;
  await begin({ ...match.draft.base, side }, signal, view);
}

/** A draft that has been changed is kept until the game moves on. */
export function showEditor(signal) {
  if (!match.draft?.isChanged) {
    const { draft: text } = match.more;
    const edits = text ? [{ text }] : [];
    const base = match.at === undefined && match.draft ? match.draft.base : setupAt(match.at);
    match.draft = { base, edits, isChanged: Boolean(text) };
  }
  match.at = undefined;
  return refresh(signal);
}

$("brushes").addEventListener("change", ({ target }) => (brush = target.value));
$("turns").addEventListener("change", ({ target }) => apply({ turn: target.value }));
$("written").addEventListener("input", type);
onPress("clear", () => stroke({ brush: ERASER }, { turn: null }));
onPress("reset", () => apply({ base: { game: match.state.game }, edits: [], turn: null }));
onPress("adopt", () => run((signal) => useDraft("play", signal)));
onPress("explore", () => run((signal) => useDraft("tree", signal)));
