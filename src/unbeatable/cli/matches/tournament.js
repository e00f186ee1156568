// This script lets the reader of a tournament's page step through any of its games.

const { names, pieces, start, games } = JSON.parse(document.getElementById("data").textContent);
const [viewer, choice, board, caption, slider] = ["viewer", "choice", "board", "caption", "slider"]
  .map((id) => document.getElementById(id));

function resultOf({ players, score, forfeit }) {
  if (score === 0) return forfeit ? "Both forfeit." : "It is a draw.";
  const [winner, loser] = (score > 0 ? players : [...players].reverse()).map((at) => names[at]);
  return forfeit ? `${loser} forfeits: ${forfeit}` : `${winner} wins.`;
}

// Draw the chosen game after this many of its moves.
function show(moves) {
  const game = games[choice.value];
  slider.max = game.steps.length;
  slider.value = moves;
  const played = game.steps.slice(0, slider.valueAsNumber);
  const picture = [...start];
  for (const [, ...splices] of played) {
    for (const splice of splices) picture.splice(...splice);
  }
  board.innerHTML = picture.map((piece) => pieces[piece]).join("");
  const latest = played.length ? `${played.length}. ${played.at(-1)[0]}.` : "This is the start.";
  caption.textContent = played.length < game.steps.length ? latest : `${latest} ${resultOf(game)}`;
}

// List the games between two bots, and show the first of them.
function choosePair(pair) {
  const options = games.flatMap(({ players, score, forfeit }, index) => {
    if (!pair.every((at) => players.includes(at))) return [];
    const result = ["0–1", forfeit ? "0–0" : "½–½", "1–0"][score + 1];
    return [new Option(`${names[players[0]]} – ${names[players[1]]}: ${result}`, index)];
  });
  choice.replaceChildren(...options);
  viewer.hidden = false;
  show(0);
}

document.getElementById("cross").addEventListener("click", ({ target }) => {
  if (!target.dataset.pair) return;
  choosePair(target.dataset.pair.split(" ").map(Number));
  viewer.scrollIntoView({ block: "nearest" });
  slider.focus({ preventScroll: true });
});
for (const button of viewer.querySelectorAll("[data-step]")) {
  button.addEventListener("click", () => show(slider.valueAsNumber + Number(button.dataset.step)));
}
choice.addEventListener("change", () => show(0));
slider.addEventListener("input", () => show(slider.valueAsNumber));
if (games.length) choosePair(games[0].players);
