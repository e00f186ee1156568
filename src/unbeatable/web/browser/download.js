// Fetches the files that Python needs, and shows how far that has come.

import { html } from "../dom.js";
import { SIZES } from "./built.js";

const bar = html("progress", { id: "loading", "aria-label": "Loading the engine", hidden: "" });
document.querySelector("header").append(bar);

async function bytesOf(name, onMore) {
  const reply = await fetch(new URL(`../python/${name}`, import.meta.url));
  if (!reply.ok) throw new Error(`${name}: ${reply.status}`);
  const [bytes, reader] = [new Uint8Array(SIZES[name]), reply.body.getReader()];
  let length = 0;
  for (let part; !(part = await reader.read()).done; length += part.value.length) {
    bytes.set(part.value, length);
    onMore(part.value.length);
  }
  if (length < bytes.length) throw new Error(`${name} was cut short`);
  return [name, bytes.buffer];
}

/** Return what `use` makes of the bytes of each file, by name. The bar stays until then. */
export async function download(names, use) {
  const total = names.reduce((sum, name) => sum + SIZES[name], 0);
  Object.assign(bar, { hidden: false, max: total * 1.15, value: 0 });
  try {
    const files = await Promise.all(names.map((name) => bytesOf(name, (n) => (bar.value += n))));
    return await use(Object.fromEntries(files));
  } finally {
    bar.hidden = true;
  }
}
