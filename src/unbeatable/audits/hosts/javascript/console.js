// Runs a game for Node's console.

import { createRequire, isBuiltin } from "node:module";
import path from "node:path";
import vm from "node:vm";
import { nameOf, ownFile, runScript, sourceOf, startModule } from "./scripts.js";
import { Terminal, consoleFor } from "./terminal.js";

const realRequire = createRequire(import.meta.url);
const nothing = () => {};

export async function runAtConsole(file, run) {
  const terminal = new Terminal(run);
  const { stdin, stdout } = terminal;
  const exit = () => run.end("exit");
  const { env, platform, nextTick } = process;
  const ownProcess = {
    stdin,
    stdout,
    stderr: stdout,
    exit,
    env,
    platform,
    nextTick,
    argv: ["node", file],
  };
  Object.assign(ownProcess, { on: nothing, openStdin: () => stdin });

  // Globals are slow to reach in a context, unless Node is recent enough to have this.
  const context = vm.createContext(vm.constants?.DONT_CONTEXTIFY ?? {});
  const global = runScript("globalThis", "", context);
  Object.assign(global, {
    global,
    process: ownProcess,
    console: consoleFor(run),
    prompt: terminal.ask,
  });
  Object.assign(global, {
    alert: global.console.log,
    structuredClone,
    performance,
    queueMicrotask,
    Buffer,
  });
  run.roll.takeOver(global);
  run.clock.takeOver(global);

  const standIns = { ...terminal.libraries(), process: ownProcess };
  const library = (name) => {
    const found = standIns[name.replace("node:", "")] ?? (isBuiltin(name) && realRequire(name));
    if (!found) throw new Error(`Cannot find module '${name}'`);
    return found;
  };
  const modules = new Map();
  const load = (own) => {
    if (own.endsWith(".json")) return JSON.parse(sourceOf(own));
    if (!modules.has(own)) {
      const module = { exports: {} };
      modules.set(own, module);
      const require = (name) =>
        ownFile(name, own) && /^[./]/.test(name) ? load(ownFile(name, own)) : library(name);
      require.main = modules.get(file);
      const wrapped = `(function (exports, require, module, __filename, __dirname) {${sourceOf(own)}\n})`;
      runScript(wrapped, nameOf(own), context)(
        module.exports,
        require,
        module,
        own,
        path.dirname(own),
      );
    }
    return modules.get(own).exports;
  };

  const source = sourceOf(file);
  if (file.endsWith(".mjs") || /^(import|export)\b(?!\s*\()/m.test(source)) {
    await startModule(source, file, context, library);
  } else {
    load(file);
  }
  for (;;) {
    await run.clock.settle((timer) => timer());
    if (run.screen.error) run.end("crash");
    if (!terminal.isListening) return;
    terminal.type(run.nextKey());
  }
}
