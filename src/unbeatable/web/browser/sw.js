// The service worker. The build puts VERSION and FILES above this line.
//
// All of a version's files are in a folder of its own name, so two versions never mix. A first visit
// stores the page at once, and the engine when the page asks. An update is stored whole or not at
// all. The version before it is kept, for any page that is still open.

/* global VERSION, FILES */

const PREFIX = `unbeatable ${self.registration.scope} `;
const CACHE = PREFIX + VERSION;
const OF_THE_PAGE = FILES.filter((file) => !file.includes("/python/"));

async function missingFrom(cache) {
  const stored = new Set((await cache.keys()).map(({ url }) => url));
  return FILES.filter((file) => !stored.has(new URL(file, location).href));
}

async function install() {
  const page = await fetch("./", { cache: "no-cache" });
  if (!(await page.clone().text()).includes(VERSION)) throw new Error("the site has changed again");
  const cache = await caches.open(CACHE);
  await cache.addAll(self.registration.active ? FILES : OF_THE_PAGE).catch(async (error) => {
    if (!(await cache.match("./"))) await caches.delete(CACHE); // Or it would pass for a version.
    throw error;
  });
  await cache.put("./", page);
  await self.skipWaiting();
}

/** Store the rest of the app if the `whole` is asked for, and tell the page whether it is all here. */
async function store({ data: part, ports: [port] }) {
  const cache = await caches.open(CACHE);
  const missing = await missingFrom(cache);
  if (part === "whole") await cache.addAll(missing).catch(console.warn);
  const isComplete = !(await missingFrom(cache)).length;
  port.postMessage({ wasMissing: missing.length > 0, isComplete });
}

async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function answer(request) {
  const path = new URL(request.url).pathname.replace(/index\.html$/, "");
  const isThePage = path === new URL(self.registration.scope).pathname;
  const own = await caches.match(isThePage ? "./" : request, {
    cacheName: CACHE,
    ignoreVary: true,
  });
  return own ?? (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(activate()));
addEventListener("message", (event) => event.waitUntil(store(event)));
addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "GET" && request.url.startsWith(self.registration.scope)) {
    event.respondWith(answer(request));
  }
});
