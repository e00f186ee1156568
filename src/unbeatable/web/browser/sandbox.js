// Runs one audit where the pasted code can reach nothing: in a worker, inside a frame that has no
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
    const worker = new Worker("${asModule(FIRST).replaceAll("'", "%27")}", { type: "module" });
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
  return asModule(source);
}

/** The report on `bot`, or one with just an `error`. `onNews` is told how the audit is going. */
export async function auditInSandbox(bot, signal, onNews) {
  const frame = html("iframe", { sandbox: "allow-scripts", srcdoc: FRAME, hidden: "" });
  const { port1, port2 } = new MessageChannel();
  let timer;
  try {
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
    return await new Promise((resolve, reject) => {
      const expect = (milliseconds) => {
        clearTimeout(timer);
        timer = setTimeout(() => resolve({ error: LOST }), milliseconds);
      };
      expect(4 * SILENCE_MS);
      signal.addEventListener("abort", () => reject(signal.reason));
      port1.onmessage = ({ data }) => {
        expect(SILENCE_MS);
        if (data.report) resolve(JSON.parse(data.report));
        else if (data.crash) resolve({ error: `${LOST} ${data.crash}` });
        else onNews();
      };
    });
  } catch (error) {
    signal.throwIfAborted();
    return { error: `The auditor could not be downloaded (${error.message}). Try again.` };
  } finally {
    clearTimeout(timer);
    port1.close();
    frame.remove();
  }
}
