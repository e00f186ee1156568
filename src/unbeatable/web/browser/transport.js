// Takes the place of the page's transport.js: it carries a request to Python in a worker.

import { download } from "./download.js";
import { isOutdated, storeTheEngine, storeThePage } from "./offline.js";
import { prepared, preparedReply } from "./prepared.js";
import { FILES } from "./python.js";

export const AWAY = "The engine has stopped, or could not be downloaded.";
export const SLOW = "The engine is still searching.";

/** A search that was called off and goes on for this long is in rules that hang. */
const STUCK_MS = 5000;
const NOTICEABLE_MS = 500;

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
  storeTheEngine();
}

/** After an update, the host may lack this version's engine, but the update has stored its own. */
const giveUp = () => (isOutdated() ? location.reload() : stop());

const engine = () => (starting ??= download(FILES, start).catch(giveUp));

export async function attempt(route, fields, signal, onWait) {
  const known = await preparedReply(route, fields);
  if (known) return { status: 200, content: known };
  if (!isReady) {
    const timer = setTimeout(() => onWait?.("loading"), NOTICEABLE_MS);
    await engine();
    clearTimeout(timer);
    if (isReady) onWait?.();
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

// The download would slow the first board, so it waits until that has all it needs.
prepared.then(() => {
  storeThePage();
  engine();
});
