// This module answers requests with what the engine worked out when the app was built, so that a
// first game needs no Python. web/site/prepared.py describes the two files.

/** Return a function that gives a file's content, and that fetches it again after a failure. */
function file(name, read) {
  let content;
  return () =>
    (content ??= fetch(new URL(`../${name}`, import.meta.url))
      .then(read)
      .catch(() => void (content = undefined)));
}

const starts = file("starts.json", (reply) => reply.json());
const graphs = file("graphs.bin", (reply) =>
  new Response(reply.body.pipeThrough(new DecompressionStream("gzip"))).json(),
);

/** This settles once both files have arrived. */
export const prepared = Promise.all([starts(), graphs()]);

/**
 * Return the node and the state that some moves lead to. Return nothing if a move is not in the
 * graph, or if a position comes up again, since the rules of repetition are the engine's.
 */
function follow(start, graph, moves) {
  let [node, state] = [graph[0], start];
  const seen = new Set([node]);
  for (const move of moves) {
    const at = state.legal.findIndex((each) => each.move === move);
    if (at < 0 || !node) return undefined;
    const [index, last] = node.next[at];
    node = graph[index];
    if (seen.has(node)) return undefined;
    seen.add(node);
    const played = [...state.played, { move, label: state.legal[at].label, player: state.to_move }];
    const board = node.board ? { ...start.board, ...node.board } : start.board;
    state = { ...start, board, ...node.state, played, last };
  }
  return { node, state };
}

/** Return the reply to a request, or nothing if only the engine can give it. */
export async function preparedReply(route, fields = {}) {
  const { game, moves = [], side, level = "unbeatable", seed, ...others } = fields;
  const { games, starts: states } = (await starts()) ?? {};
  if (!games || route === "games") return games;
  const name = game ?? games.games[0].name;
  const isPlain = Object.values(others).every((value) => value === undefined);
  if (!isPlain || !Object.hasOwn(states, name) || !games.levels.includes(level)) return undefined;

  const [start, line] = [states[name], Array.isArray(moves) ? moves : moves.split(",")];
  const played = line.filter(Boolean);
  const graph = (played.length || route === "move" ? (await graphs())?.[name] : null) ?? [];
  const { node, state } = follow(start, graph, played) ?? {};
  if (route === "position" && state && [undefined, "both", ...state.players].includes(side)) {
    return { ...state, side: side ?? null, level };
  }
  if (route !== "move" || !node?.choices) return undefined;
  const choices = node.choices[level];
  const move = choices[(seed ?? Math.floor(Math.random() * choices.length)) % choices.length];
  const after = follow(start, graph, [...played, move])?.state;
  const isBest = level === "unbeatable";
  const judged = { exact: isBest && node.exact, advice: isBest ? node.advice : null };
  return after && { ...after.played.at(-1), ...judged, after };
}
