// Runs a bot that is JavaScript, in the sandbox: its whole game, or one of its functions.

import { Roll, withComparisonsShown } from "../audits/chance.js";
import { Leave, Run } from "../audits/run.js";
import { Terminal, consoleFor } from "../audits/terminal.js";

/** No sound move takes this many turns of a loop, and a loop that fills the memory does. */
const MOST_STEPS = 600_000_000;
const MOST_FILLED = 20_000_000;
const LOOPS = /\b(while\s*\(|for\s*\((?![^;\n]*\b(?:of|in)\b)[^;\n]*;)(\s*;)?/g;
const IMPORTS = /^import\s+(?:\*\s+as\s+)?(.+?)\s+from\s+(['"].+['"]);?/gm;
const DECLARED = /\b(?:function\s*\*?|var|let|const)\s+([A-Za-z_$][\w$]*)|,\s*(\w+)\s*=[^=>]/g;

const nothing = () => {};
/** Stands in for a page, which a function may touch as it moves. */
const inert = new Proxy(function () {}, {
  get: (_, name) =>
    name === Symbol.toPrimitive
      ? () => ""
      : name === Symbol.iterator
        ? [].values.bind([])
        : name === "then"
          ? undefined
          : inert,
  apply: () => inert,
  construct: () => inert,
  set: () => true,
});

/** The source with its lines where they were, and a check of the limits in each loop. */
const prepared = (source) =>
  withComparisonsShown(source.replace(/^\ufeff?(#!.*)?/, ""))
    .replace(
      IMPORTS,
      (_, names, from) => `const ${names.replaceAll(" as ", ": ")} = require(${from});`,
    )
    .replace(/^export (default )?/gm, "")
    .replace(LOOPS, (_, head, isEmpty) => `${head}__step()${isEmpty ? ";" : ","}`);

function withLine(error) {
  const line = /bot\.js:(\d+)/.exec(error?.stack);
  return `${error}`.split("\n")[0].slice(0, 300) + (line ? ` (bot.js, line ${line[1]})` : "");
}

function parametersOf(source) {
  const [, list, one] = /^[^(=]*\(([^)]*)\)|^(\w+)/.exec(source);
  const parts = (list ?? one)
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean);
  return parts.map(
    (each, at) => (/^[\w$]+/.exec(each)?.[0] ?? `value${at}`) + (each.includes("=") ? "?" : ""),
  );
}

function refill(old, fresh) {
  fresh.forEach((item, at) => {
    if (Array.isArray(item) && Array.isArray(old[at])) refill(old[at], item);
    else old[at] = item;
  });
  old.length = fresh.length;
}

/** With `canWait`, `play` gives a promise, and so a game may await its input. */
export function javascriptBot(source, seconds, beat, canWait) {
  let [steps, filled, deadline] = [0, 0, Infinity];
  const begin = () => ([steps, filled, deadline] = [0, 0, performance.now() + 1000 * seconds]);
  const step = () => {
    if (++steps % 4096) return true;
    beat();
    if (steps > MOST_STEPS || performance.now() > deadline) throw new Error("it loops on and on");
    return true;
  };
  const { fill } = Array.prototype;
  Array.prototype.fill = function (...values) {
    if ((filled += this.length) > MOST_FILLED) throw new Error("it takes too much memory");
    return fill.apply(this, values);
  };

  const compiled = new Map();
  /** Run the source with these globals. `expose` is given a way to read its variables. */
  function start(globals, roll, expose = nothing) {
    const own = Object.fromEntries(
      Object.getOwnPropertyNames(Math).map((name) => [name, Math[name]]),
    );
    Object.assign(globals, { Math: own, parseInt, __step: step, __expose: expose });
    roll.takeOver(globals);
    const names = Object.keys(globals).join();
    const kind = /\bawait\b/.test(source) ? "async " : "";
    const head = `(${names}) => (${kind}function () { __expose((code) => eval(code));`;
    if (!compiled.has(names))
      compiled.set(names, (0, eval)(`${head}${prepared(source)}\n})()\n//# sourceURL=bot.js`));
    begin();
    return compiled.get(names)(...Object.values(globals));
  }

  /** One game, to the end of the turns. It yields wherever promises should settle. */
  function* game(turns, screens) {
    const read = () => {
      run.isOver = true;
      throw new Leave();
    };
    const host = { wanted: JSON.parse(turns), read, isOwn: (file) => file === "bot.js" };
    const run = new Run({ ...host, write: (screen) => begin() && screens.push(screen) });
    const stray = (error) => error instanceof Leave || run.report(error);
    self.onunhandledrejection = (event) => stray(event.reason) && event.preventDefault();
    const terminal = new Terminal(run);
    const { stdin, stdout, ask: prompt } = terminal;
    const process = {
      stdin,
      stdout,
      stderr: stdout,
      exit: () => run.end("exit"),
      env: {},
      argv: [],
      on: nothing,
    };
    const module = { exports: {} };
    const require = (name) => {
      const found = { ...terminal.libraries(), process }[name.replace("node:", "")];
      if (!found) throw new Error(`Cannot find module '${name}'`);
      return found;
    };
    const console = consoleFor(run);
    const globals = {
      process,
      console,
      prompt,
      alert: console.log,
      module,
      require: Object.assign(require, { main: module }),
    };
    const clocks = { Date: class extends Date {} };
    run.clock.takeOver(clocks);
    try {
      try {
        start({ ...globals, ...clocks }, run.roll)?.catch(stray);
        while (!run.isOver) {
          yield;
          for (const call of run.clock.due()) yield call();
          if (run.screen.error) run.end("crash");
          if (!terminal.isListening) break;
          terminal.type(run.nextKey());
        }
      } catch (error) {
        if (run.report(error)) run.end("crash");
      }
      run.end("exit");
    } catch (error) {
      if (!(error instanceof Leave)) throw error;
    }
  }

  function playAtOnce(turns) {
    const screens = [];
    if (/\bawait\b|\.then\(/.test(source))
      throw new Error("This browser can't play a game that awaits its input.");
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

  const roll = new Roll();
  let evaluate;
  const valueOf = (name) => {
    try {
      return evaluate(name);
    } catch {
      return undefined; // It is inside a function, or the file stopped before it was set.
    }
  };

  /** Load the file as far as it goes with no input, and describe its functions and variables. */
  function outline() {
    const stop = () => {
      throw new Leave();
    };
    const globals = {
      document: inert,
      window: inert,
      console: inert,
      require: () => inert,
      process: inert,
    };
    Object.assign(globals, { module: {}, prompt: stop, alert: nothing, setTimeout: nothing });
    roll.follow([], 0);
    try {
      start(globals, roll, (found) => (evaluate = found))?.catch(nothing);
    } catch (error) {
      if (!evaluate) return JSON.stringify({ error: withLine(error) });
    }
    const [functions, variables] = [{}, {}];
    for (const name of new Set(
      [...source.matchAll(DECLARED)].map(([, one, other]) => one ?? other),
    )) {
      const value = name in globals ? undefined : valueOf(name);
      if (value === inert || value === self[name]) continue;
      if (typeof value === "function") functions[name] = [parametersOf(`${value}`), `${value}`];
      else if (Array.isArray(value) || ["string", "number"].includes(typeof value))
        variables[name] = value;
    }
    return JSON.stringify({ functions, variables });
  }

  function call(request, choose) {
    const [name, given, boards] = JSON.parse(request);
    for (const [board, cells] of Object.entries(structuredClone(boards))) {
      if (Array.isArray(valueOf(board))) refill(valueOf(board), cells);
      else valueOf(`${board} = ${JSON.stringify(cells)}`);
    }
    roll.follow([], Math.random() * 2 ** 32);
    roll.choose = (count) => (count < 2 ? 0 : choose(count));
    begin();
    try {
      const answer = evaluate(name)(...given);
      const after = Object.keys(boards).map((board) => [board, valueOf(board)]);
      const changed = after.filter(
        ([board, now]) => JSON.stringify(now) !== JSON.stringify(boards[board]),
      );
      return JSON.stringify({
        answer,
        given,
        boards: Object.fromEntries(changed),
        isHidden: roll.isHidden,
      });
    } catch (error) {
      const cause = error instanceof Leave ? "it asks for input" : withLine(error);
      return JSON.stringify({ error: cause, isHidden: false });
    }
  }

  return { play: canWait ? playWithPromises : playAtOnce, outline, call };
}
