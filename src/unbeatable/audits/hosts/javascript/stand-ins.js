// This module supplies the parts of a browser and of p5.js that a game needs and jsdom lacks.

/** This object can be read, set, called or constructed in any way, and does nothing. */
const anything = new Proxy(function () {}, {
  get: (_, name) =>
    name === Symbol.toPrimitive ? () => 0 : name === Symbol.iterator ? [][name].bind([]) : anything,
  set: () => true,
  apply: () => anything,
  construct: () => anything,
});

export function addBrowserParts(window, run) {
  const tell = (text = "") => (run.glance(), run.print(`${text}\n`));
  Object.assign(window, {
    alert: tell,
    confirm: (text) => (tell(text), run.nextKey(() => ({ controls: ["OK", "Cancel"] })) === "OK"),
    prompt: (text) => (tell(text), run.nextKey()),
    matchMedia: () => ({ matches: false, addEventListener() {}, addListener() {} }),
    structuredClone,
  });
  for (const name of [
    "Audio",
    "AudioContext",
    "XMLHttpRequest",
    "WebSocket",
    "fetch",
    "confetti",
    "swal",
    "Swal",
  ]) {
    window[name] = anything;
  }
  const { HTMLElement, HTMLCanvasElement, HTMLMediaElement, Node } = window;
  const text = Object.getOwnPropertyDescriptor(Node.prototype, "textContent");
  Object.defineProperty(HTMLElement.prototype, "innerText", text);
  for (const name of ["animate", "scrollIntoView", "showModal", "close"])
    HTMLElement.prototype[name] = anything;
  Object.assign(HTMLMediaElement.prototype, { play: anything, pause: anything, load: anything });
  HTMLCanvasElement.prototype.getContext = function () {
    return new Proxy({ canvas: this }, { get: (own, name) => own[name] ?? anything });
  };
  HTMLCanvasElement.prototype.getBoundingClientRect = function () {
    const { width, height } = this;
    return { x: 0, y: 0, left: 0, top: 0, right: width, bottom: height, width, height };
  };
  for (const side of ["Width", "Height"]) {
    for (const kind of ["client", "offset"]) {
      Object.defineProperty(HTMLCanvasElement.prototype, kind + side, {
        get() {
          return this[side.toLowerCase()];
        },
      });
    }
  }
}

/** Turn off jQuery's animations, and add methods from its older versions and its plug-ins. */
export function adaptJQuery($) {
  $.fx.off = true;
  $.fn.extend({ modal: anything, tooltip: anything, effect: anything, andSelf: $.fn.addBack });
  $.fn.load = function (action) {
    return this.on("load", action);
  };
  $.fn.size = function () {
    return this.length;
  };
}

/** Create the elements that a script without a page looks for. A query for many gets nine. */
export function addMissingElements(document) {
  const find = (selector) => document.body.querySelectorAll(selector);
  const made = (selector, count) => {
    const last = selector
      .trim()
      .split(/[\s>]+/)
      .at(-1);
    for (let at = 0; at < count && (at || !find(last).length); at++) {
      const element = document.createElement(/^[a-z]\w*/i.exec(last)?.[0] ?? "div");
      element.id = /#([-\w]+)/.exec(last)?.[1] ?? at;
      element.className = [...last.matchAll(/\.([-\w]+)/g)].map(([, name]) => name).join(" ");
      for (const [, name] of last.matchAll(/\[([-\w]+)\]/g)) element.setAttribute(name, "");
      document.body.append(element);
    }
    return find(last);
  };
  const byId = document.getElementById.bind(document);
  Object.assign(document, {
    querySelectorAll: (selector) => made(selector, 9),
    querySelector: (selector) => made(selector, 1)[0],
    getElementsByClassName: (name) => made(`.${name}`, 9),
    getElementsByTagName: (name) => made(name, 9),
    getElementById: (id) =>
      byId(id) ?? document.body.appendChild(Object.assign(document.createElement("div"), { id })),
  });
}

/** Add a stand-in for p5.js that draws nothing, and return the function that starts the sketch. */
export function addP5(window, sources, run) {
  const { document, Math: math } = window;
  const hooks = /^(preload|setup|draw|mouse[A-Z]\w+|key[A-Z]\w+|touch[A-Z]\w+)$/;
  for (const [, name] of sources.join("\n").matchAll(/(?<![.\w$])([a-z]\w*(?=\()|[A-Z_]{2,}\b)/g)) {
    if (!(name in window || hooks.test(name))) window[name] = math[name] ?? anything;
  }
  const element =
    (tag) =>
    (label = "") => {
      const own = document.body.appendChild(
        Object.assign(document.createElement(tag), { textContent: label }),
      );
      const onPress = (action) => (own.addEventListener("click", action), wrapper);
      const working = { mousePressed: onPress, mouseClicked: onPress };
      const wrapper = new Proxy(working, { get: (_, name) => working[name] ?? (() => wrapper) });
      return wrapper;
    };
  let isLooping = true;
  const frame = (isDue = isLooping) => isDue && (window.frameCount++, window.draw?.());
  Object.assign(window, {
    ...{
      windowWidth: 600,
      windowHeight: 600,
      mouseX: 0,
      mouseY: 0,
      frameCount: 0,
      mouseIsPressed: false,
    },
    int: math.trunc,
    millis: () => run.clock.now,
    print: window.console.log,
    noLoop: () => (isLooping = false),
    loop: () => (isLooping = true),
    redraw: () => frame(true),
    createButton: element("button"),
    constrain: (number, low, high) => Math.min(Math.max(number, low), high),
    random: (low = 1, high) => {
      if (Array.isArray(low)) return low[run.roll.choose(low.length)];
      return high === undefined ? math.random() * low : low + math.random() * (high - low);
    },
    createCanvas: (width, height) => {
      Object.assign(window, { width, height });
      const canvas = document.body.appendChild(
        Object.assign(document.createElement("canvas"), { width, height }),
      );
      const handlers = {
        mousedown: "mousePressed",
        mouseup: "mouseReleased",
        click: "mouseClicked",
      };
      for (const [type, name] of Object.entries(handlers)) {
        canvas.addEventListener(type, (event) => {
          Object.assign(window, {
            mouseX: event.clientX,
            mouseY: event.clientY,
            mouseIsPressed: type === "mousedown",
          });
          window[name]?.(event);
          frame();
        });
      }
      return anything;
    },
  });
  return () => {
    window.preload?.();
    window.setup?.();
    frame(true);
    window.setInterval(frame, 500);
  };
}
