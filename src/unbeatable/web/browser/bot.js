// The view "Your bot": paste one, see it proved or beaten, and play against it.

import { ask, pause, run } from "../api.js";
import { annotate, showBoard } from "../board/board.js";
import { $, allow, html, onPress, svg } from "../dom.js";
import { match } from "../match.js";
import { views } from "../navigation.js";
import { notify } from "../notice.js";
import { tell } from "../status.js";
import { recall, remember } from "../storage.js";
import { auditInSandbox, openSandbox } from "./sandbox.js";

const GAME = "tictactoe";
const MOST_CHARACTERS = 200_000;
const MOVE_SECONDS = 30;
const THOUGHT_MS = 350;
const VERDICTS = {
  unbeatable: "Your bot can't lose",
  beatable: "Your bot can be beaten",
  faulty: "Your bot has a fault",
  unproven: "Your bot is not proved",
};

const UNJUDGED = "Your bot could not be audited here";

const icon = (d) =>
  svg("svg", { class: "icon", "aria-hidden": true, viewBox: "0 0 24 24" }, svg("path", { d }));
const button = (id, kind, text) => html("button", { id, class: kind }, text);
const typing = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };

document
  .querySelector("nav")
  .append(html("button", { "data-view": "bot" }, icon("m8 6-6 6 6 6m8-12 6 6-6 6"), "Your bot"));
$("table").dataset.in += " bot";
document
  .querySelector("main")
  .append(
    html("ol", { id: "listing", tabindex: 0, "aria-label": "The audited code", hidden: "" }),
    html(
      "section",
      { class: "panel", "data-in": "bot", "aria-label": "Your bot", hidden: "" },
      html(
        "div",
        { id: "bot-steps", class: "pair", hidden: "" },
        button("bot-earlier", "plain", "Earlier"),
        button("bot-later", "plain", "Later"),
      ),
      html(
        "div",
        { id: "bot-sides", class: "pair", hidden: "" },
        button("bot-as-O", "plain", "Play it as X"),
        button("bot-as-X", "plain", "Play it as O"),
      ),
      html("div", { id: "bot-report", class: "card", hidden: "" }),
      html(
        "div",
        { class: "card" },
        html(
          "label",
          { class: "field" },
          "Paste or drop a tic-tac-toe bot: Python or JavaScript, a function or a console game",
          html("textarea", { id: "code", rows: 10, wrap: "off", ...typing }),
        ),
        html(
          "label",
          { class: "field" },
          "A function's name or options, if the audit asks for them",
          html("input", { id: "options", placeholder: "--marks O,X,nothing", ...typing }),
        ),
        button("audit", "primary", "Audit it"),
        html(
          "p",
          { class: "small" },
          "The code stays on this device, and runs with no network. A bot could fool this audit, so it is for learning, not for marks.",
        ),
      ),
    ),
  );

/** The last audit's report, with the `bot` that it is of. */
let report = null;
/** How many plies of the game that beats the bot are shown. */
let plies = 0;
/** While an audit runs, this has what `stops` it and its latest `news`. */
let auditing = null;
/** While the bot is played, this has what `stops` its sandbox, and the function that `asks` it. */
let playing = null;

function isPython(source) {
  if (/^\s*def \w+\(.*\).*:/m.test(source)) return true;
  const count = (signs) => source.match(signs)?.length ?? 0;
  return (
    count(/^\s*(def |elif |from \S+ import |import \w+$|print\()|:\s*$/gm) >
    count(/[{;]\s*$|=>|\bfunction\b/gm)
  );
}

function save() {
  remember("bot", { version: 1, source: $("code").value, options: $("options").value });
}

async function show(moves, signal, more = {}) {
  const state = await ask("position", { game: GAME, moves }, signal);
  showBoard({ ...state, legal: [], onNote: () => {}, ...more });
  return state;
}

/** Show the audited code with its lines numbered, scrolled to any that the report names. */
function showListing({ bot, line, suspect }) {
  const item = (text, at) =>
    html(
      "li",
      { class: suspect.includes(at + 1) ? "suspect" : null },
      at + 1 === line ? html("mark", {}, text) : text || " ",
    );
  $("listing").replaceChildren(...bot.source.split("\n").map(item));
  const named = $("listing").children[(line ?? suspect[0]) - 1];
  $("listing").scrollTop = named ? named.offsetTop - 60 : 0;
}

function showReport() {
  $("bot-report").hidden = $("listing").hidden = !report?.parts;
  $("bot-steps").hidden = !report?.loss;
  $("bot-sides").hidden = !Object.keys(report?.levels ?? {}).length;
  if (!report?.parts) return;
  showListing(report);
  const tags = { heading: "h3", code: "pre", text: "p" };
  const parts = report.parts.map(([kind, text]) =>
    html(tags[kind] ?? "p", { tabindex: kind === "code" ? 0 : null }, `${text}`),
  );
  $("bot-report").replaceChildren(html("p", {}, html("b", {}, `${report.headline}`)), ...parts);
  for (const side of ["X", "O"]) allow(`bot-as-${side}`, side in report.levels);
}

/** The game that beats the bot, as far as some ply; or just the verdict, if none does. */
async function showLoss(ply, signal) {
  const { moves = [], mistake, better, side } = report.loss ?? {};
  plies = ply;
  allow("bot-earlier", ply > 0);
  allow("bot-later", ply < moves.length);
  const { played, result, legal } = await show(moves.slice(0, ply), signal);
  const last = played.at(-1);
  let detail = last
    ? `Move ${ply}: ${last.player === side ? "your bot" : last.player} plays ${last.label}.`
    : "";
  if (ply - 1 === mistake) {
    detail += ` That loses, and ${better} would not.`;
    annotate({ hint: legal.find(({ move }) => move === better) });
  }
  const verdict = report.result === "needs a look" ? UNJUDGED : VERDICTS[report.verdict];
  tell(verdict, `${detail} ${result?.text ?? ""}`.trim());
}

function stopPlaying() {
  playing?.stops.abort();
  playing = null;
}

/** Ask the bot itself for its move, since an audit may have stopped before it met this position. */
async function botsMove(side, moves, signal) {
  const stops = new AbortController();
  playing ??= { stops, asks: openSandbox(report.bot, stops.signal, () => {}) };
  // If the player goes elsewhere meanwhile, the bot is not left to think.
  signal.addEventListener("abort", stopPlaying);
  const seed = 1 + Math.floor(Math.random() * 2 ** 30);
  const thought = playing.asks({ moves, level: report.levels[side], seed });
  const [answer] = await Promise.all([thought, pause(THOUGHT_MS, signal)]);
  signal.removeEventListener("abort", stopPlaying);
  if (answer.error) stopPlaying();
  return answer;
}

async function playOn(side, moves, signal) {
  const state = await show(moves, signal, { isNew: true });
  if (state.result)
    return tell(
      state.result.winner === side ? "Your bot wins" : state.result.winner ? "You win!" : "A draw",
    );
  if (state.to_move !== side) {
    const onMove = ({ move }) => run((next) => playOn(side, [...moves, move], next));
    showBoard({ ...state, isNew: true, onMove, onNote: () => {} });
    return tell(`Your move, ${state.to_move}`, "You are playing your bot.");
  }
  tell("Your bot is thinking");
  const { move, error } = await botsMove(side, moves, signal);
  return error ? tell("Your bot can't move", `${error}`) : playOn(side, [...moves, move], signal);
}

/** An audit is no task of the page's, so it goes on while other views are visited. */
async function audit() {
  const [source, began] = [$("code").value, performance.now()];
  if (!source.trim()) return notify("Paste a bot first.");
  if (source.length > MOST_CHARACTERS) return notify("A bot may have 200,000 characters.");
  auditing?.stops.abort();
  const stops = new AbortController();
  [report, auditing] = [null, { stops, news: "Starting the sandbox." }];
  tell("Auditing", auditing.news, true);
  run(showBot);
  scrollTo(0, 0);
  const onNews = () => {
    auditing.news = `Playing every line: ${Math.round((performance.now() - began) / 1000)} s.`;
    if (match.view === "bot") tell("Auditing", auditing.news, true);
  };
  const seconds = Number($("audit").dataset.seconds ?? MOVE_SECONDS);
  const bot = { source, isPython: isPython(source), options: $("options").value.trim(), seconds };
  try {
    report = { ...(await auditInSandbox(bot, stops.signal, onNews)), bot };
  } catch (error) {
    if (stops.signal.aborted) return undefined;
    throw error;
  }
  [auditing, plies] = [null, (report.loss?.mistake ?? -1) + 1];
  return match.view === "bot" ? run(showBot) : notify("Your bot's audit has finished.", "news");
}

async function showBot(signal) {
  const saved = recall("bot");
  $("code").value ||= saved?.source ?? "";
  $("options").value ||= saved?.options ?? "";
  $("title").textContent = "Tic-tac-toe";
  stopPlaying();
  showReport();
  if (report?.parts) return showLoss(plies, signal);
  await show([], signal);
  if (auditing) return tell("Auditing", auditing.news, true);
  if (report) return tell("The audit could not finish", `${report.error}`);
  return tell("Is your bot unbeatable?", "Paste its code, and see every line played.");
}

views.set("bot", showBot);

for (const id of ["code", "options"]) $(id).addEventListener("input", save);
$("code").addEventListener("drop", async (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  if (file.size > 4 * MOST_CHARACTERS) return notify("A bot may have 200,000 characters.");
  $("code").value = await file.text();
  save();
});
onPress("audit", audit);
onPress("bot-earlier", () => run((signal) => showLoss(plies - 1, signal)));
onPress("bot-later", () => run((signal) => showLoss(plies + 1, signal)));
for (const side of ["X", "O"])
  onPress(`bot-as-${side}`, () => run((signal) => playOn(side, [], signal)));
