// The host of a game in JavaScript, as screen.py describes one. Its arguments are the program's
// file and, for a page, the folder of our npm packages. Each new game runs in a new context.

import fs from "node:fs";
import { runAtConsole } from "./console.js";
import { runPage } from "./page.js";
import { Leave, Run } from "./run.js";

function readLine() {
  const parts = [];
  do {
    const buffer = Buffer.alloc(1 << 16);
    const size = fs.readSync(0, buffer);
    if (!size) process.exit(0);
    parts.push(buffer.toString("utf8", 0, size));
  } while (!parts.at(-1).endsWith("\n"));
  return parts.join("");
}

const [file, libraries] = process.argv.slice(2);
const host = {
  isPage: Boolean(libraries),
  read: () => JSON.parse(readLine()).play,
  write: (screen) => fs.writeFileSync(1, `${screen}\n`),
  isOwn: (name) => fs.existsSync(name) && !name.includes("node_modules"),
};
let run;
const stray = (error) => error instanceof Leave || run.report(error);
process.on("unhandledRejection", stray).on("uncaughtException", stray);

for (;;) {
  run = new Run(host);
  try {
    try {
      await (libraries ? runPage(file, libraries, run) : runAtConsole(file, run));
    } catch (error) {
      if (run.report(error)) run.end("crash");
    }
    run.end("exit");
  } catch (error) {
    if (!(error instanceof Leave)) process.exit(1);
  }
}
