// Runs a file for Node's console, with our stand-ins in place of the terminal.

import { isBuiltin, createRequire } from "node:module";
import path from "node:path";
import vm from "node:vm";
import { isAModule, nameOf, resolved, runScript, sourceOf, startModule } from "./scripts.js";
import { Terminal, exposing } from "./terminal.js";

const realRequire = createRequire(import.meta.url);
const FROM_NODE = "Buffer URL TextEncoder TextDecoder structuredClone queueMicrotask".split(" ");

/**
 * Start a file in a new context, and return its terminal. The context also gets `more` globals.
 * If there is an `expose`, it is given the file's own `eval`, and `fail` is told of a late error.
 */
export async function startAtConsole(file, run, more = {}, expose = null, fail = null) {
  const terminal = new Terminal(run, process);
  // Globals are slow to reach in a context, unless Node is recent enough to have this.
  const context = vm.createContext(vm.constants?.DONT_CONTEXTIFY ?? {});
  const global = runScript("globalThis", "", context);
  const fromNode = Object.fromEntries(FROM_NODE.map((name) => [name, globalThis[name]]));
  Object.assign(global, fromNode, more, terminal.globals(), { global, __expose: expose });
  run.roll.takeOver(global);
  run.clock.takeOver(global, run.roll);

  const standIns = terminal.libraries();
  const modules = new Map();
  const mainSource = expose ? exposing(sourceOf(file)) : sourceOf(file);
  const library = (name, from) => {
    const bare = name.replace("node:", "");
    if (bare === "crypto") return run.roll.unlisted(realRequire(name));
    return standIns[bare] ?? (isBuiltin(name) ? realRequire(name) : load(resolved(name, from)));
  };
  const load = (own) => {
    if (own.endsWith(".json")) return JSON.parse(sourceOf(own));
    if (!modules.has(own)) {
      const module = { exports: {} };
      modules.set(own, module);
      const require = (name) => library(name, own);
      require.main = expose ? {} : modules.get(file);
      const source = own === file ? mainSource : sourceOf(own);
      const wrapped = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
      const start = runScript(wrapped, nameOf(own), context);
      start.call(module.exports, module.exports, require, module, own, path.dirname(own));
    }
    return modules.get(own).exports;
  };

  if (isAModule(file)) {
    const isOurs = (name) => isBuiltin(name) || name in standIns;
    await startModule(mainSource, file, context, library, isOurs, fail);
  } else {
    load(file);
  }
  return terminal;
}

export async function runAtConsole(file, run) {
  const terminal = await startAtConsole(file, run);
  for (;;) {
    await run.clock.settle((timer) => timer());
    if (run.screen.error) run.end("crash");
    if (!terminal.isListening) return terminal.close();
    terminal.type(run.nextKey());
  }
}
