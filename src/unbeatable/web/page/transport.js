// Carries a request to the server. The site with no server has another file in this one's place.

const CHECK_MS = 2000;

export const AWAY = "The server isn't answering.";
export const SLOW = "Still searching. The first search of a big game also compiles its solver.";

/**
 * One try at a route: the reply's `status` and `content`, or neither if there is none.
 * A search may take long, so meanwhile `onWait` is called if the server answers nothing at all.
 */
export async function attempt(route, fields, signal, onWait) {
  const headers = { "Content-Type": "application/json" };
  const request = fields && { method: "POST", headers, body: JSON.stringify(fields) };
  let isOver = false;
  const checks = setInterval(() => {
    const check = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(CHECK_MS) };
    fetch(import.meta.url, check).catch(() => isOver || onWait("away"));
  }, CHECK_MS);
  try {
    const reply = await fetch(`/api/${route}`, { ...request, signal });
    const isJson = reply.headers.get("Content-Type") === "application/json";
    return { status: reply.status, content: await (isJson ? reply.json() : reply.blob()) };
  } catch {
    return {};
  } finally {
    isOver = true;
    clearInterval(checks);
  }
}
