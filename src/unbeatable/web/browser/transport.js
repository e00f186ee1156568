// Takes the place of the page's transport.js: it carries a request to Python in a worker.

import { clearNotice, notify } from "../notice.js";
import { download } from "./download.js";
import { FILES } from "./python.js";

export const AWAY = "The engine has stopped, or could not be downloaded.";

/** A search that was called off and goes on for this long is in rules that hang. */
const STUCK_MS = 5000;
const SLOW_MS = 700;

/** The replies that the engine worked out when the site was built. */
const prepared = fetch(new URL("../replies.json", import.meta.url))
  .then((reply) => reply.json())
  .catch(() => ({}));

const waiting = new Map();
let count = 0;
let worker = null;
let starting = null;
let isReady = false;

function stop() {
  worker?.terminate();
  [worker, starting, isReady] = [null, null, false];
  for (const resolve of waiting.values()) resolve({});
  waiting.clear();
}

function send(message, transfers) {
  return new Promise((resolve) => {
    waiting.set(++count, resolve);
    worker.postMessage({ ...message, id: count }, transfers);
  });
}

async function start(files) {
  worker = new Worker(new URL("engine.js", import.meta.url), { type: "module" });
  worker.onerror = stop;
  worker.onmessage = ({ data }) => {
    if (data.crash) {
      console.warn(data.crash);
      return stop();
    }
    waiting.get(data.id)(data);
    waiting.delete(data.id);
  };
  isReady = "id" in (await send({ files }, Object.values(files)));
  if (!isReady) return;
  document.documentElement.dataset.engine = "ready";
  navigator.serviceWorker?.register(new URL("../../sw.js", import.meta.url)).catch(console.warn);
}

const engine = () => (starting ??= download(FILES, start).catch(stop));

/** The reply that was prepared for a request, if there is one. */
async function recalled(route, { game, position, moves = [], side, level, ...others } = {}) {
  const replies = await prepared;
  const line = typeof moves === "string" ? moves : moves.join(",");
  const found = replies[`${route} ${game ?? replies.first} ${line}`];
  if (!found || position || Object.keys(others).length) return undefined;
  if (route !== "position") return (level ?? "unbeatable") === "unbeatable" ? found : undefined;
  const isSound =
    [undefined, "both", ...found.players].includes(side) &&
    [undefined, ...replies.levels].includes(level);
  return isSound ? { ...found, side: side ?? null, level: level ?? found.level } : undefined;
}

export async function attempt(route, fields, signal) {
  const known = (route === "games" || !isReady) && (await recalled(route, fields));
  if (known) return { status: 200, content: known };
  if (!isReady) {
    const news = "The engine is still loading. Your game goes on when it is ready.";
    const timer = setTimeout(() => signal?.aborted || notify(news, "loading"), SLOW_MS);
    await engine();
    clearTimeout(timer);
    clearNotice("loading");
  }
  if (!isReady || signal?.aborted) return {};

  const ticket = URL.createObjectURL(new Blob(["wanted"]));
  const answered = send({ route, body: JSON.stringify(fields ?? {}), ticket });
  const id = count;
  const callOff = () => {
    URL.revokeObjectURL(ticket);
    setTimeout(() => waiting.has(id) && stop(), STUCK_MS);
  };
  signal?.addEventListener("abort", callOff, { once: true });
  const { status, text, type } = await answered;
  URL.revokeObjectURL(ticket);
  if (!text) return { status };
  return {
    status,
    content: type === "application/json" ? JSON.parse(text) : new Blob([text], { type }),
  };
}

prepared.then(engine);
