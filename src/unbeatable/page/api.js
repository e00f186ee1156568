// Talks to the server. One task runs at a time: a new one stops the last, and so its search.

import { clearNotice, notify, sentence } from "./notice.js";

const RETRY_MS = 1500;
const GONE = "The server isn't answering. Your game is kept, and goes on when the server is back.";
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

/** The server's answer. It is asked again and again while it is away or busy. */
export async function ask(route, fields, signal) {
  const headers = { "Content-Type": "application/json" };
  const request = fields && { method: "POST", headers, body: JSON.stringify(fields) };
  for (;;) {
    const { status, content } = await attempt(`/api/${route}`, { ...request, signal });
    signal?.throwIfAborted();
    if (status === 200) {
      clearNotice("waiting");
      return content;
    }
    if (status !== 503 && content?.error) throw new Refusal(content.error);
    if (status >= 400 && status < 500) throw new Refusal(`the server answered ${status}`);
    notify(status === 503 ? BUSY : GONE, "waiting");
    await pause(RETRY_MS, signal);
  }
}

async function attempt(address, request) {
  try {
    const reply = await fetch(address, request);
    const isJson = reply.headers.get("Content-Type") === "application/json";
    return { status: reply.status, content: await (isJson ? reply.json() : reply.blob()) };
  } catch {
    return {};
  }
}
