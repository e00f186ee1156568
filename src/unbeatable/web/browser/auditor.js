// This is the sandbox's worker. It starts Python, and gives it a way to run a bot that is JavaScript.

import { javascriptHost } from "./scripts.js";
import { startPython } from "./python.js";

const [SIGINT, SIGNAL_MS, BEAT_MS] = [2, 50, 500];

export async function audit({ files, source, isPython, options, seconds }, port) {
  let [lastBeat, lastSignal] = [0, 0];
  const beat = () => {
    if (performance.now() < lastBeat + BEAT_MS) return;
    lastBeat = performance.now();
    port.postMessage({});
  };
  const crash = (error) =>
    port.postMessage({ crash: `${error}`.trim().split("\n").at(-1).slice(0, 300) });
  try {
    const pyodide = await startPython(files);
    pyodide.unpackArchive(files["audits.zip"], "zip", { extractDir: "/app" });
    pyodide.FS.writeFile("/lib/whole.zip", new Uint8Array(files["python_stdlib.zip"]));
    const PastedBot = pyodide.runPython(`
import signal, sys
sys.path.append("/lib/whole.zip")
signal.signal(signal.SIGINT, lambda *_: None)
from unbeatable.web.browser.audit import PastedBot
PastedBot`);
    // Python reads [0] often, even in a loop that never ends. Pyodide asks for a typed array, so a
    // new version may not take this.
    pyodide.setInterruptBuffer({
      get 0() {
        if (performance.now() < lastSignal + SIGNAL_MS) return 0;
        lastSignal = performance.now();
        beat();
        return SIGINT;
      },
      set 0(_) {},
    });
    const megabytes = () => pyodide._module.memory.buffer.byteLength / 1e6;
    const canWait = "Suspending" in WebAssembly;
    const runSync = canWait && pyodide.pyimport("pyodide.ffi").run_sync;
    const sandbox = { megabytes, answer: javascriptHost(source, seconds, beat, canWait) };
    if (canWait)
      sandbox.answer = pyodide.runPython("lambda wait, ask: lambda line: wait(ask(line))")(
        runSync,
        sandbox.answer,
      );
    const bot = PastedBot(source, isPython, options, seconds, sandbox);
    const answer = async (request) =>
      canWait && !isPython ? bot.answer.callPromising(request) : bot.answer(request);
    port.onmessage = ({ data }) =>
      answer(data).then((text) => port.postMessage({ answer: text }), crash);
  } catch (error) {
    crash(error);
  }
}
