// Runs a program's files in a context, and finds the variables that may be its board.

import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import { withComparisonsShown } from "./chance.js";

const compiled = new Map();

export function sourceOf(file) {
  return withComparisonsShown(fs.readFileSync(file, "utf8").replace(/^\ufeff?(#!.*)?/, ""));
}

/** `name` is what a traceback calls it. Each source is compiled once, for all games. */
export function runScript(source, name, context) {
  if (!compiled.has(source)) compiled.set(source, new vm.Script(source, { filename: name }));
  return compiled.get(source).runInContext(context);
}

export function nameOf(file) {
  return path.relative(".", file);
}

export function ownFile(name, from) {
  const start = path.resolve(path.dirname(from), name);
  const isFile = (each) => fs.statSync(each, { throwIfNoEntry: false })?.isFile();
  return [start, `${start}.js`, `${start}/index.js`].find(isFile);
}

/** Start an ES module, which may await input. `library` gives what is not the program's own. */
export async function startModule(source, file, context, library) {
  const modules = new Map();
  const parse = (text, identifier) => new vm.SourceTextModule(text, { context, identifier });
  const wrap = (exports) => {
    const values = { ...exports, default: exports };
    const fill = function () {
      for (const [name, value] of Object.entries(values)) this.setExport(name, value);
    };
    return new vm.SyntheticModule(Object.keys(values), fill, { context });
  };
  const main = parse(source, nameOf(file));
  await main.link((name, importer) => {
    const own = /^[./]/.test(name) && ownFile(name, importer.identifier);
    if (!own) return wrap(library(name));
    if (!modules.has(own)) modules.set(own, parse(sourceOf(own), nameOf(own)));
    return modules.get(own);
  });
  main.evaluate(); // A failure is an unhandled rejection, which the host reports.
}

/** Return a function that reads the boards among the globals that some sources declare. */
export function variableViews(sources, context) {
  const declared = /(?:\b(?:var|let|const)\s+|^\s*)([A-Za-z_$][\w$]*)\s*(?=[=;,])/gm;
  const names = new Set([...sources.join("\n").matchAll(declared)].map(([, name]) => name));
  const getters = [...names].flatMap((name) => {
    try {
      return [[name, runScript(`() => typeof ${name} === "object" && ${name}`, "", context)]];
    } catch {
      return []; // It is a keyword.
    }
  });
  return () => {
    const values = getters.flatMap(([name, get]) => {
      try {
        return [[name, get()]];
      } catch {
        return []; // It is not set yet.
      }
    });
    return Object.fromEntries(boardsIn(values, "variable ", 2));
  };
}

function* boardsIn(entries, prefix, depth) {
  for (const [name, value] of entries) {
    if (Array.isArray(value)) {
      const rows =
        value.length === 3
          ? value.flatMap((row) => (Array.isArray(row) ? [...row] : []))
          : [...value];
      const cells = rows.length === 10 ? rows.slice(1) : rows;
      const isPlain = cells.every((cell) => cell !== Object(cell));
      if (cells.length === 9 && isPlain) yield [prefix + name, cells.map(String)];
    } else if (depth && Object.prototype.toString.call(value) === "[object Object]") {
      yield* boardsIn(Object.entries(value).slice(0, 50), `${prefix}${name}.`, depth - 1);
    }
  }
}
