// This module has the service worker store the app, and says how much of it works offline.

import { $, html } from "../dom.js";
import { notify } from "../notice.js";

const PARTLY = "The first part of the app now works offline. The rest is not stored yet.";
const WHOLLY = "The whole app works offline.";
const BY_THE_MENU = "To install it, choose Install or Add to Home Screen in the browser's menu.";

const workers = navigator.serviceWorker;
const words = html("p", { id: "offline", class: "small", role: "status" });
const button = html("button", { id: "install", class: "plain", hidden: "" }, "Install the app");
$("playing").append(words, button);

const isInstalled = () => matchMedia("(display-mode: standalone)").matches;
let isWhole = false;

/** Ask the service worker to store the `page` or the `whole` app, and say what it then has. */
async function store(part) {
  const { active } = await workers.ready;
  const { port1, port2 } = new MessageChannel();
  active.postMessage(part, [port2]);
  const { wasMissing, isComplete } = await new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
  });
  isWhole ||= isComplete;
  words.textContent = isWhole ? `${WHOLLY} ${isInstalled() ? "" : BY_THE_MENU}` : PARTLY;
  if (isComplete && wasMissing && !isInstalled()) {
    notify("The whole app now works offline, and can be installed.", "news");
  }
}

export function storeThePage() {
  const script = new URL("../../sw.js", import.meta.url);
  workers?.register(script).then(() => store("page"), console.warn);
}

/** The engine's files have just been fetched, so the browser has no need to fetch them again. */
export const storeTheEngine = () => workers && store("whole");

const firstController = workers?.controller;

/** Say whether an update has taken over from the version that served this page. */
export const isOutdated = () => Boolean(firstController) && firstController !== workers.controller;

addEventListener("beforeinstallprompt", (offer) => {
  button.hidden = false;
  button.onclick = () => {
    button.hidden = true;
    offer.prompt();
  };
});
