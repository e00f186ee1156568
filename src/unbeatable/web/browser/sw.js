// The service worker. The build puts VERSION and FILES above this line.
//
// All of a version's files are in a folder of its own name, and are cached together or not at all,
// so two versions never mix. The one before is kept, for any page that is still open.

/* global VERSION, FILES */

const PREFIX = `unbeatable ${self.registration.scope} `;
const CACHE = PREFIX + VERSION;

async function install() {
  const page = await fetch("./", { cache: "no-cache" });
  if (!(await page.clone().text()).includes(VERSION)) throw new Error("the site has changed again");
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES).catch(async (error) => {
    if (!(await cache.match("./"))) await caches.delete(CACHE); // Or it would pass for a version.
    throw error;
  });
  await cache.put("./", page);
  await self.skipWaiting();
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
addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "GET" && request.url.startsWith(self.registration.scope)) {
    event.respondWith(answer(request));
  }
});
