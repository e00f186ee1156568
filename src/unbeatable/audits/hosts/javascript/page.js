// Runs a page in jsdom. Only its own scripts are run, and it can't reach the network.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { withComparisonsShown } from "./randomness.js";
import { consoleFor } from "./terminal.js";
import { Controls } from "./controls.js";
import { nameOf, ownFile, runScript, sourceOf, startModule, variableViews } from "./scripts.js";
import { adaptJQuery, addBrowserParts, addMissingElements, addP5 } from "./stand-ins.js";

const LIBRARY = /(^|\/)(jquery|bootstrap|popper|p5)\b[^/]*$/i;

const isRemote = (name) => !/^[./]/.test(name);

export async function runPage(file, libraries, run) {
  const require = createRequire(path.join(libraries, "package.json"));
  const { JSDOM, VirtualConsole } = require("jsdom");
  const isScript = file.endsWith("js");
  const html = isScript ? "" : fs.readFileSync(file, "utf8").replace(/<style[^]*?<\/style>/gi, "");
  const virtualConsole = new VirtualConsole();
  virtualConsole.on(
    "jsdomError",
    (error) => error.type === "unhandled-exception" && run.report(error.cause),
  );
  const dom = new JSDOM(html, {
    runScripts: "outside-only",
    url: "http://page.invalid/",
    virtualConsole,
  });
  const { window } = dom;
  const { document } = window;
  const context = dom.getInternalVMContext();
  const attempt = (action) => {
    try {
      action();
    } catch (error) {
      if (!run.report(error)) throw error;
    }
  };

  try {
    await new Promise((resolve) => window.addEventListener("load", resolve));
    const controls = new Controls(window);
    const scripts = isScript ? [{ file, source: sourceOf(file) }] : scriptsOf(document, file);
    const sources = scripts.map((each) => each.source);
    const mentions = (pattern) => sources.some((source) => pattern.test(source));
    addBrowserParts(window, run);
    window.console = consoleFor(run);
    run.clock.takeOver(window);
    if (isScript) addMissingElements(document);
    if (/jquery/i.test(html) || (isScript && mentions(/\$\(/))) {
      runScript(fs.readFileSync(require.resolve("jquery"), "utf8"), "node_modules", context);
      adaptJQuery(window.$);
    }
    run.roll.takeOver(window);
    const startSketch = mentions(/\bcreateCanvas\(/) ? addP5(window, sources, run) : () => {};
    const variables = variableViews(sources, context);
    run.views = () => ({ ...controls.views(), ...variables() });

    for (const script of scripts) {
      if (script.isModule) await startModule(script.source, script.file, context, () => ({}), isRemote);
      else attempt(() => runScript(script.source, nameOf(script.file), context));
    }
    controls.compileHandlers();
    document.dispatchEvent(new window.Event("DOMContentLoaded", { bubbles: true }));
    window.dispatchEvent(new window.Event("load"));
    attempt(startSketch);
    for (;;) {
      await run.clock.settle((timer) => attempt(() => (run.glance(), timer())));
      const key = run.nextKey(() => controls.offers());
      controls.compileHandlers();
      attempt(() => controls.use(key));
    }
  } finally {
    window.close();
  }
}

/** Return the page's own scripts, in the order in which a browser runs them. */
function scriptsOf(document, page) {
  const found = [...document.scripts].flatMap((script) => {
    const address = script.getAttribute("src")?.replace(/[?#].*/, "");
    const isModule = script.type === "module";
    const isLate = isModule || (Boolean(address) && script.hasAttribute("defer"));
    if (!/^(module|.*javascript|)$/.test(script.type) || LIBRARY.test(address ?? "")) return [];
    const file = address ? ownFile(address.replace(/^\//, ""), page) : page;
    if (!file) return [];
    return [
      {
        file,
        isModule,
        isLate,
        source: address ? sourceOf(file) : withComparisonsShown(script.text),
      },
    ];
  });
  return found.sort((a, b) => a.isLate - b.isLate);
}
