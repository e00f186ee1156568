// This script runs bytecode.py in Pyodide, since only that Python can write bytecode for itself.
// Its arguments are Pyodide's folder and the folder of the build.

import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [folder, work] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(path.join(folder, "pyodide.mjs")));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/work", work);
pyodide.mountNodeFS("/app", path.join(work, "app"));
pyodide.runPython(fs.readFileSync(new URL("bytecode.py", import.meta.url), "utf8"));
