// This is the host of a bot in JavaScript, as protocol.py defines one, in the app's sandbox. It
// shares with Node's host all but the way in which a file is started and stopped.

import { Functions, TooLong } from "../audits/functions.js";
import { withComparisonsShown } from "../audits/randomness.js";
import { Leave, Run } from "../audits/run.js";
import { Terminal, exposing } from "../audits/terminal.js";

/** No sound move takes this many turns of a loop, and a loop that fills the memory does. */
const MOST_STEPS = 600_000_000;
const MOST_FILLED = 20_000_000;
const LOOPS = /\b(while\s*\(|for\s*\((?![^;\n]*\b(?:of|in)\b)[^;\n]*;)(\s*;)?/g;
const IMPORTS = /^import\s+(?:\*\s+as\s+)?(.+?)\s+from\s+(['"].+['"]);?/gm;

const isOwn = (file) => file === "bot.js";

/** Return the source with its lines where they were, and a check of the limits in each loop. */
const prepared = (source) =>
  withComparisonsShown(source.replace(/^\ufeff?(#!.*)?/, ""))
    .replace(
      IMPORTS,
      (_, names, from) => `const ${names.replaceAll(" as ", ": ")} = require(${from});`,
    )
    .replace(/^export (default )?/gm, "")
    .replace(LOOPS, (_, head, isEmpty) => `${head}__step()${isEmpty ? ";" : ","}`);

/** Return a function that answers a request. With `canWait`, that gives a promise of the answer. */
export function javascriptHost(source, seconds, beat, canWait) {
  let [steps, filled, deadline] = [0, 0, Infinity];
  const begin = (most = seconds) =>
    ([steps, filled, deadline] = [0, 0, performance.now() + 1000 * most]);
  const step = () => {
    if (++steps % 4096) return true;
    beat();
    if (steps <= MOST_STEPS && performance.now() <= deadline) return true;
    throw Object.assign(new TooLong(), {
      why: "it loops on and on",
      toString: () => "it loops on",
    });
  };
  const { fill } = Array.prototype;
  Array.prototype.fill = function (...values) {
    if ((filled += this.length) > MOST_FILLED) throw new Error("it takes too much memory");
    return fill.apply(this, values);
  };

  const compiled = new Map();
  /** Start the source, and return its terminal. The arguments are as in Node's `startAtConsole`. */
  function start(run, more, expose, fail) {
    const terminal = new Terminal(run, { env: {}, nextTick: queueMicrotask });
    const require = (name) => {
      const bare = name.replace("node:", "");
      const found = bare === "crypto" ? globals.crypto : terminal.libraries()[bare];
      if (!found) throw new Error(`The app has no module '${name}'`);
      return found;
    };
    const module = { exports: {} };
    const math = Object.getOwnPropertyNames(Math).map((name) => [name, Math[name]]);
    const globals = { ...more, ...terminal.globals(), Math: Object.fromEntries(math), Date };
    Object.assign(globals, { module, exports: module.exports, require, parseInt });
    Object.assign(globals, { __step: step, __expose: expose });
    require.main = expose ? {} : module;
    run.roll.takeOver(globals);
    run.clock.takeOver(globals, run.roll);
    const names = Object.keys(globals).join();
    if (!compiled.has(names)) {
      const kind = /\bawait\b/.test(source) ? "async " : "";
      const body = expose ? exposing(prepared(source)) : prepared(source);
      const whole = `(${names}) => (${kind}function () {${body}\n})()\n//# sourceURL=bot.js`;
      compiled.set(names, (0, eval)(whole));
    }
    begin();
    compiled
      .get(names)(...Object.values(globals))
      ?.catch(fail);
    return terminal;
  }

  /** Play one game to the end of some turns. This yields wherever promises should settle. */
  function* game(wanted, screens) {
    const read = () => {
      run.isOver = true;
      throw new Leave();
    };
    const run = new Run({
      wanted,
      read,
      isOwn,
      write: (screen) => begin() && screens.push(screen),
    });
    const stray = (error) => error instanceof Leave || run.report(error);
    self.onunhandledrejection = (event) => stray(event.reason) && event.preventDefault();
    try {
      try {
        const terminal = start(run, {}, null, stray);
        while (!run.isOver) {
          yield;
          for (const call of run.clock.due()) yield call();
          if (run.screen.error) run.end("crash");
          if (!terminal.isListening) terminal.close();
          terminal.type(run.nextKey());
        }
      } catch (error) {
        if (run.report(error)) run.end(error instanceof TooLong ? "timeout" : "crash");
      }
      run.end("exit");
    } catch (error) {
      if (!(error instanceof Leave)) throw error;
    }
  }

  function playAtOnce(turns) {
    const screens = [];
    if (/\bawait\b|\.then\(/.test(source)) {
      const obstacle = "this browser can't play a game that awaits its input. Use Chromium.";
      return JSON.stringify({ end: "exit", obstacle });
    }
    Array.from(game(turns, screens));
    return screens.join("\n");
  }

  async function playWithPromises(turns) {
    const [screens, { port1, port2 }] = [[], new MessageChannel()];
    for (const moves = game(turns, screens); !moves.next().done;) {
      await new Promise((resolve) => {
        port1.onmessage = resolve;
        port2.postMessage(0);
      });
    }
    port1.close();
    return screens.join("\n");
  }

  const functions = new Functions(source, {
    start: (...given) => void start(...given),
    within: (most, action) => begin(most ?? seconds) && action(),
    isOwn,
  });

  function answer(line) {
    const { play, load, call } = JSON.parse(line);
    beat();
    if (play) return canWait ? playWithPromises(play) : playAtOnce(play);
    if (load) functions.beginLoad(load);
    return JSON.stringify(load ? functions.outline(load.function) : functions.call(call));
  }

  return canWait ? async (line) => answer(line) : answer;
}
