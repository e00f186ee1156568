// Starts Pyodide in a worker, from bytes that it is handed. It fetches nothing itself.

/** The files that any Python needs, under the folder `python`. */
export const FILES = [
  "pyodide.mjs",
  "pyodide.asm.mjs",
  "pyodide.asm.wasm",
  "lock.json",
  "library.zip",
  "app.zip",
];

/**
 * Return an address that holds a module's whole source. The module needs a short `name`, or that
 * address would be its name, and a debugger would copy megabytes into each stack that it records.
 */
export const asModule = (source, name) =>
  `data:text/javascript,${encodeURIComponent(`${source}\n//# sourceURL=${name}`)}`;

/** `files` has the bytes of each of `FILES`. */
export async function startPython(files) {
  const text = (name) => new TextDecoder().decode(files[name]);
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(
    ["pyodide.mjs", "pyodide.asm.mjs"].map((name) => import(asModule(text(name), name))),
  );
  const headers = { "Content-Type": "application/wasm" };
  self.fetch = async (address) => new Response(files[`${address}`.split("/").pop()], { headers });
  const indexURL = "https://pyodide.invalid/";
  const pyodide = await loadPyodide({
    indexURL,
    createPyodideModule,
    lockFileContents: text("lock.json"),
    stdLibURL: `${indexURL}library.zip`,
    env: { PYTHONPATH: "/app", PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1" },
  });
  pyodide.unpackArchive(files["app.zip"], "zip", { extractDir: "/app" });
  pyodide.runPython("import sys; sys.path_importer_cache.clear()");
  return pyodide;
}
