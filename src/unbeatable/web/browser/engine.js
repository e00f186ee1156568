// The worker in which Python answers the page's requests, one at a time.

import { startPython } from "./python.js";

let reply;

/** A kernel's entry. It works in Python's own memory, with its constants at `base`. */
function instantiator(pyodide) {
  return (code, base, stackTop, watch) => {
    const kept = watch.copy(); // Pyodide frees an argument when the call returns.
    const env = {
      __linear_memory: pyodide._module.memory,
      __memory_base: base,
      __stack_pointer: new WebAssembly.Global({ value: "i32", mutable: true }, stackTop),
      __indirect_function_table: new WebAssembly.Table({ element: "anyfunc", initial: 0 }),
      watch: () => kept(),
    };
    return new WebAssembly.Instance(new WebAssembly.Module(code.toJs()), { env }).exports.run;
  };
}

/** A busy worker gets no messages, so the page calls a request off by revoking an address. */
function isWanted(ticket) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", ticket, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

addEventListener("message", async ({ data: { files, id, route, body, ticket } }) => {
  try {
    if (files) {
      const pyodide = await startPython(files);
      reply = pyodide.pyimport("unbeatable.web.browser.engine").start(instantiator(pyodide));
      return postMessage({ id });
    }
    if (!isWanted(ticket)) return postMessage({ id, status: 503 });
    const found = reply(route, body, () => isWanted(ticket));
    const [status, text, type] = found.toJs();
    found.destroy();
    postMessage({ id, status, text, type });
  } catch (error) {
    postMessage({ id, crash: `${error}` });
  }
});
