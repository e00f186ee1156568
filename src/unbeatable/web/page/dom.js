// Makes elements. Text is only ever added as text, never as markup.

export const $ = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const html = (name, attributes = {}, ...children) =>
  filled(document.createElement(name), attributes, children);

export const svg = (name, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

export const classes = (...names) => names.filter(Boolean).join(" ");

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const wantsStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Unlike `disabled`, this lets a button keep the keyboard's focus. */
export function allow(id, allowed) {
  $(id).setAttribute("aria-disabled", !allowed);
}

export function onPress(id, action) {
  $(id).addEventListener("click", (event) => {
    if ($(id).getAttribute("aria-disabled") === "true") event.preventDefault();
    else action(event);
  });
}

/** Fill a fieldset with radio buttons, from options of `{value, label, picture}`. */
export function offer(id, options, chosen) {
  const list = $(id).lastElementChild;
  const signature = JSON.stringify(options.map(({ value, label }) => [value, label]));
  if (list.dataset.signature !== signature) {
    list.dataset.signature = signature;
    list.replaceChildren(
      ...options.map(({ value, label, picture }) =>
        html(
          "label",
          { title: picture && label },
          html("input", { type: "radio", name: id, value }),
          picture,
          html("span", { class: picture && "unseen" }, label),
        ),
      ),
    );
  }
  for (const input of list.querySelectorAll("input")) input.checked = input.value === chosen;
}

const DOUBLE_TAP_MS = 330;
const SAME_SPOT = 24;
let lastTap = null;
let guarded = null;

/** The tap that is being handled changes what is under it, so a quick second one is ignored. */
export function ignoreDoubleTap() {
  guarded = lastTap;
}

addEventListener(
  "click",
  (event) => {
    const { detail, timeStamp: time, clientX: x, clientY: y } = event;
    const isNear = guarded && Math.hypot(x - guarded.x, y - guarded.y) < SAME_SPOT;
    if (detail && isNear && time - guarded.time < DOUBLE_TAP_MS) {
      event.preventDefault();
      event.stopPropagation();
    } else lastTap = detail ? { time, x, y } : null;
  },
  true,
);
