// Runs bytecode.py in Pyodide, since only its own Python can write the bytecode that it reads.

import fs from "node:fs";
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/work", process.argv[2]);
pyodide.runPython(fs.readFileSync(new URL("bytecode.py", import.meta.url), "utf8"));
