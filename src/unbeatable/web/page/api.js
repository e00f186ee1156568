// Talks to the server. One task runs at a time: a new one stops the last, and so its search.

import { clearNotice, notify, sentence } from "./notice.js";
import { AWAY, attempt } from "./transport.js";

const RETRY_MS = 1500;
const GONE = `${AWAY} Your game is kept, and goes on when it is back.`;
const BUSY = "The server is busy. Your game is kept, and goes on in a moment.";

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

/** The server's answer. It is asked again and again while it is away or busy, if `isPatient`. */
export async function ask(route, fields, signal, isPatient = true) {
  for (;;) {
    const onSilence = () => notify(GONE, "waiting");
    const { status, content } = await attempt(route, fields, signal, onSilence);
    signal?.throwIfAborted();
    if (status === 200) {
      clearNotice("waiting");
      return content;
    }
    if (status !== 503 && content?.error) throw new Refusal(content.error);
    if (status >= 400 && status < 500) throw new Refusal(`the server answered ${status}`);
    if (!isPatient) throw new Refusal(AWAY);
    notify(status === 503 ? BUSY : GONE, "waiting");
    await pause(RETRY_MS, signal);
  }
}
