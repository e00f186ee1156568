// Talks to the server. One task runs at a time: a new one stops the last, and so its search.

import { clearNotice, notify, sentence } from "./notice.js";
import { tellOfHoldUp } from "./status.js";
import { AWAY, attempt } from "./transport.js";

const RETRY_MS = 1500;

export class Refusal extends Error {}

let current = new AbortController();

/** Run a task, and show any refusal that it gets. */
export async function reporting(task, signal) {
  try {
    await task(signal);
  } catch (error) {
    if (signal?.aborted) return;
    if (!(error instanceof Refusal)) throw error;
    notify(sentence(error.message));
  }
}

/** Run `task(signal)` in place of whatever is running. */
export function run(task) {
  current.abort();
  current = new AbortController();
  clearNotice("error");
  return reporting(task, current.signal);
}

export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}

/** For each cause of a wait, this has the headline and the notice. */
const WAITS = {
  away: ["Waiting for the engine", `${AWAY} Your game is kept, and goes on when it is back.`],
  busy: [
    "Waiting for the engine",
    "The server is busy. Your game is kept, and goes on in a moment.",
  ],
  loading: [
    "The engine is loading",
    "The engine is still loading. Your game goes on when it is ready.",
  ],
};

function showWait(cause) {
  const [headline, notice] = WAITS[cause] ?? [""];
  tellOfHoldUp(headline);
  if (cause) notify(notice, cause);
  else Object.keys(WAITS).forEach(clearNotice);
}

/** The server's answer. It is asked again and again while it is away or busy, if `isPatient`. */
export async function ask(route, fields, signal, isPatient = true) {
  let hasWaited = false;
  const onWait = (cause) => {
    if (signal?.aborted) return;
    hasWaited = true;
    showWait(cause);
  };
  const endWait = () => hasWaited && showWait();
  signal?.addEventListener("abort", endWait);
  try {
    for (;;) {
      const { status, content } = await attempt(route, fields, signal, onWait);
      signal?.throwIfAborted();
      if (status === 200) return content;
      if (status !== 503 && content?.error)
        throw Object.assign(new Refusal(content.error), { status });
      if (status >= 400 && status < 500) throw new Refusal(`the server answered ${status}`);
      if (!isPatient) throw new Refusal(AWAY);
      onWait(status === 503 ? "busy" : "away");
      await pause(RETRY_MS, signal);
    }
  } finally {
    signal?.removeEventListener("abort", endWait);
    if (!signal?.aborted) endWait();
  }
}
