// Loads a file of JavaScript, and calls its functions, as protocol.py describes. Node and the app
// both use this.

import { Clock } from "./clock.js";
import { failureOf } from "./errors.js";
import { Roll } from "./randomness.js";
import { Leave } from "./run.js";

const DECLARED = /\b(?:function\s*\*?|class|var|let|const)\s+([A-Za-z_$][\w$]*)|,\s*(\w+)\s*=[^=>]/g;
const SHORT_TEXT = /(['"`])([^'"`\\\n]{0,3})\1/g;
const BLANK = /(?:\.fill\(|\] *[!=]==? *|\[ *(?=(['"]).?\1 *,))(null|0|(['"`]).?\3)/g;
const NUMBERED = /Array\(9\)\.keys\(\)|0, *1, *2, *3, *4, *5, *6, *7, *8/;
const LONGEST_LIST = 400;
const ABSENT = {};

/** This is thrown by a host to stop a call that has had its time. */
export class TooLong {}

/** A function may touch a page as it moves. This stands for the page, and does nothing. */
function inertPage(onUse) {
  const special = { [Symbol.toPrimitive]: () => "", [Symbol.iterator]: () => [].values() };
  const inert = new Proxy(function () {}, {
    get: (_, name) => (onUse(), name === "then" ? undefined : (special[name] ?? inert)),
    apply: () => (onUse(), inert),
    construct: () => inert,
    set: () => true,
  });
  return { document: inert, window: inert, localStorage: inert, $: inert };
}

/** Return the name and the kind of each parameter of a function, or of a class's constructor. */
function parametersOf(value) {
  const source = `${value}`.replace(/^class\b[^]*?(\bconstructor\b|$)/, "");
  const [, list, one] = /^[^(=]*\(([^)]*)\)|^(\w+)/.exec(source) ?? [];
  const parts = (list ?? one ?? "").split(",").filter((each) => each.trim());
  return parts.map((each, at) => [
    /^\s*([\w$]+)/.exec(each)?.[1] ?? `value${at}`,
    each.includes("=") ? "optional" : "required",
  ]);
}

/** Return a value as JSON can hold it. */
function plain(value, depth = 3) {
  if (value !== Object(value)) return typeof value === "bigint" ? Number(value) : (value ?? null);
  if (!depth || typeof value === "function") return {};
  const inside = (each) => plain(each, depth - 1);
  if (Array.isArray(value)) return Array.from(value.slice(0, LONGEST_LIST), inside);
  const fields = Object.entries(value).slice(0, 20);
  return Object.fromEntries(fields.map(([name, each]) => [name, inside(each)]));
}

/** Return a board that adds whatever is written into it to a list. */
function watched(board, written) {
  if (board !== Object(board)) return board;
  const rows = Array.isArray(board) ? board.map((row) => watched(row, written)) : board;
  const set = (cells, at, mark) => (written.add(mark), Reflect.set(cells, at, mark));
  return new Proxy(rows, { set });
}

function refill(old, fresh) {
  fresh.forEach((item, at) => {
    if (Array.isArray(item) && Array.isArray(old[at])) refill(old[at], item);
    else old[at] = item;
  });
  old.length = fresh.length;
}

export class Functions {
  #roll = new Roll();

  /**
   * The host can `start` the file, given a run, some more globals, and a function to which it hands
   * the file's own `eval`. It can run an action `within` some seconds, and say if a file `isOwn`.
   */
  constructor(source, host) {
    this.source = source;
    this.host = host;
  }

  /** Run the file until it ends or asks for input. The result may be a promise to wait for. */
  beginLoad({ script: [choices, seed] }) {
    const leave = (why) => {
      throw Object.assign(new Leave(), { why });
    };
    const run = {
      roll: this.#roll,
      clock: new Clock(),
      print: () => {},
      nextKey: () => leave("asks for input"),
      end: () => leave("calls exit()"),
    };
    Object.assign(this, { evaluate: null, error: null, hasUsedAPage: false, calls: new Map() });
    this.#roll.follow(choices, seed);
    const page = inertPage(() => (this.hasUsedAPage = true));
    const fail = (error) => (this.error ??= error);
    try {
      return this.host.start(run, page, (evaluate) => (this.evaluate = evaluate), fail)?.catch(fail);
    } catch (error) {
      fail(error);
    }
  }

  /** Return the outline of the file that has been loaded. `wanted` is a function's name, or null. */
  outline(wanted) {
    const { error, source } = this;
    const isForgiven = this.evaluate && (error instanceof Leave || this.hasUsedAPage);
    if (error && !isForgiven) return failureOf(error, this.host.isOwn);
    const names = new Set([...source.matchAll(DECLARED)].map(([, one, other]) => one ?? other));
    const [functions, values, methods] = [{}, {}, []];
    for (const name of [...names, "module.exports"]) {
      const value = this.#valueOf(name);
      const isOwn = typeof value === "function" && !`${value}`.includes("[native code]");
      if (isOwn && !Object.values(functions).includes(value)) {
        functions[name] = value;
        for (const method of Object.getOwnPropertyNames(value.prototype ?? {}).slice(1)) {
          const found = Object.getOwnPropertyDescriptor(value.prototype, method).value;
          if (typeof found === "function") functions[`${name}.${method}`] = found;
          methods.push(`${name}.${method}`);
        }
      } else if (name === "module.exports") {
        for (const [key, each] of Object.entries(value ?? {})) {
          if (typeof each === "function" && !names.has(key)) functions[`${name}.${key}`] = each;
        }
      } else if (Array.isArray(value) || value !== Object(value)) {
        if (typeof value !== "string" || value.length <= 12) values[name] = plain(value, 2);
      }
    }
    const own = Object.keys(functions);
    if (wanted && typeof this.#valueOf(wanted) === "function") {
      functions[wanted] = this.#valueOf(wanted);
    }
    const short = own.map((name) => name.split(".").at(-1));
    const usesOf = (body) => short.filter((name) => body.split(/[^\w$]+/).includes(name));
    const bodyOf = (name) => `${functions[name]}`.replace(/^[^)]*\)/, "");
    const each = (pattern, read) => [...new Set([...source.matchAll(pattern)].map(read))];
    const blankIn = ([, , blank, quote]) => (quote ? blank.slice(1, -1) : JSON.parse(blank));
    return {
      functions: Object.fromEntries(
        Object.entries(functions).map(([name, value]) => [name, parametersOf(value)]),
      ),
      methods,
      own_functions: own.filter((name) => !name.includes(".") && !/^[A-Z][a-z]/.test(name)),
      values,
      uses: Object.fromEntries(own.map((name, at) => [short[at], usesOf(bodyOf(name))])),
      constants: [...each(SHORT_TEXT, (found) => found[2]), ...each(/\b\d\b/g, Number)],
      blanks: each(BLANK, blankIn),
      numbers_its_cells: NUMBERED.test(source),
      depth_step: each(/depth *([-+]) *1/g, ([, sign]) => +`${sign}1`).reduce((a, b) => a + b, 0),
      members: [...short, ...each(/\bthis\.(\w+) *=[^=]/g, ([, field]) => field)],
      unset_names: error ? [...names] : [],
      skipped: error ? [`The rest of the file was skipped where it ${error.why ?? "failed"}.`] : [],
      choices: this.#roll.choices,
      has_hidden_randomness: this.#roll.isHidden,
    };
  }

  /** Return the value of one of the file's names, or `ABSENT` if that name is not in its scope. */
  #valueOf(name) {
    try {
      return name in globalThis ? ABSENT : this.evaluate(name);
    } catch {
      return ABSENT;
    }
  }

  call({ expression, arguments: given, global_board: name, script, seconds, watches }) {
    const written = new Set();
    let board = watches ? watched(given.board, written) : given.board;
    const [before, old] = [JSON.stringify(given.board), name ? this.#valueOf(name) : ABSENT];
    if (Array.isArray(old) && Array.isArray(board) && !watches) {
      refill(old, board);
      board = old;
    } else if (Array.isArray(old) || old !== Object(old)) {
      this.#assign(name, old, board);
    }
    const [choices, seed] = script ?? [[], Math.random() * 2 ** 32];
    this.#roll.follow(choices, seed);
    const returned = {};
    const began = performance.now();
    try {
      if (!this.calls.has(expression)) {
        this.calls.set(expression, this.evaluate(`(board, me, you, empties) => (${expression}\n)`));
      }
      const action = () => this.calls.get(expression)(board, given.me, given.you, given.empties);
      const answer = this.host.within(seconds, action);
      returned.answer = plain(answer);
      returned.shown = `${JSON.stringify(answer === undefined ? answer : returned.answer)}`;
      if (typeof answer?.then === "function") {
        answer.catch(() => {});
        returned.obstacle = "the function is async, and the audit can only call a plain one.";
      }
    } catch (error) {
      if (error instanceof TooLong) Object.assign(returned, { end: "timeout", error: error.why });
      else if (error instanceof Leave) Object.assign(returned, { end: "left", error: error.why });
      else Object.assign(returned, { end: "crash" }, failureOf(error, this.host.isOwn));
    }
    const isReplaced = Array.isArray(old) && JSON.stringify(board) === before && !watches;
    return {
      ...returned,
      shown: returned.shown?.slice(0, 80) ?? "",
      board: plain(isReplaced ? this.#valueOf(name) : board),
      written: [...written].filter((mark) => ["string", "number"].includes(typeof mark)),
      choices: this.#roll.choices,
      has_hidden_randomness: this.#roll.isHidden || this.#roll.readings === 1,
      seconds: (performance.now() - began) / 1000,
    };
  }

  /** Make a global variable hold a board. If the variable is a constant, refill its array. */
  #assign(name, old, board) {
    try {
      this.evaluate(`(value) => (${name} = value)`)(board);
    } catch {
      if (Array.isArray(old) && Array.isArray(board)) refill(old, board);
    }
  }
}
