// Runs a pasted bot where its code can reach nothing: in a worker, inside a frame that has no
// origin of its own, and so no storage, and whose policy allows no request.

import { html } from "../dom.js";
import { download } from "./download.js";
import { FILES, asModule } from "./python.js";

/** The worker reports many times a second. After this much silence, it has hung or crashed. */
const SILENCE_MS = 15_000;
const LOST = "The bot hung, or used so much memory or depth that the browser stopped it.";

const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data:; worker-src data:";
const FIRST =
  "onmessage = ({ data, ports }) => import(data.code).then((it) => it.audit(data, ports[0]))";
const FRAME = `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><script>
  onmessage = ({ data, ports }) => {
    const worker = new Worker("${asModule(FIRST, "first.js").replaceAll("'", "%27")}", { type: "module" });
    worker.postMessage(data, [...ports, ...Object.values(data.files)]);
  };
</script>`;

/** A module as an address that holds all of it, with those that it imports. */
async function bundled(address) {
  const reply = await fetch(address);
  if (!reply.ok) throw new Error(`${address}: ${reply.status}`);
  let source = await reply.text();
  for (const [, name] of [...source.matchAll(/^import .* from "(.+)";$/gm)]) {
    const file = name.startsWith("node:")
      ? new URL("node.js", import.meta.url)
      : new URL(name, address);
    source = source.replace(`"${name}"`, JSON.stringify(await bundled(file)));
  }
  return asModule(source, address.pathname.split("/").at(-1));
}

/**
 * Start a sandbox for a `bot`, which lasts until the signal ends it. Return a function that takes a
 * request of web/browser/audit.py's, and gives its answer or one with just an `error`.
 * `onNews` is called again and again while the sandbox is at work.
 */
export function openSandbox(bot, signal, onNews) {
  const frame = html("iframe", { sandbox: "allow-scripts", srcdoc: FRAME, hidden: "" });
  const { port1, port2 } = new MessageChannel();
  signal.addEventListener("abort", () => {
    port1.close();
    frame.remove();
  });

  async function start() {
    const [code, files] = await Promise.all([
      bundled(new URL("auditor.js", import.meta.url)),
      download([...FILES, "audits.zip", "python_stdlib.zip"], (bytes) => bytes),
    ]);
    signal.throwIfAborted();
    await new Promise((resolve) => {
      frame.onload = resolve;
      document.body.append(frame);
    });
    frame.contentWindow.postMessage({ ...bot, code, files }, "*", [port2, ...Object.values(files)]);
  }

  function answerTo(request) {
    let timer;
    return new Promise((resolve, reject) => {
      const expect = (milliseconds) => {
        clearTimeout(timer);
        timer = setTimeout(() => resolve({ error: LOST }), milliseconds);
      };
      expect(4 * SILENCE_MS);
      signal.addEventListener("abort", () => reject(signal.reason));
      port1.onmessage = ({ data }) => {
        expect(SILENCE_MS);
        if (data.answer) resolve(JSON.parse(data.answer));
        else if (data.crash) resolve({ error: `${LOST} ${data.crash}` });
        else onNews();
      };
      port1.postMessage(JSON.stringify(request));
    }).finally(() => clearTimeout(timer));
  }

  // Each request waits for the one before it, so that no answer is taken for another's.
  let latest = start();
  return (request) =>
    (latest = latest.then(() => answerTo(request))).catch((error) => {
      signal.throwIfAborted();
      return { error: `The auditor could not be downloaded (${error.message}). Try again.` };
    });
}

/** Return the report on a `bot`, from a sandbox of its own. */
export async function auditInSandbox(bot, signal, onNews) {
  const ending = new AbortController();
  try {
    return await openSandbox(
      bot,
      AbortSignal.any([signal, ending.signal]),
      onNews,
    )({ audit: true });
  } finally {
    ending.abort();
  }
}
