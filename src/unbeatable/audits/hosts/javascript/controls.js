// This module finds what a person can see and click on a page: sets of nine cells, and controls.

const MOST_CONTROLS = 30;
const MOST_GROUPS = 5;
const CLICKS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];

const attributesOf = (cell) =>
  [cell, ...cell.querySelectorAll("*")].flatMap((each) =>
    [...each.attributes].flatMap(({ name, value }) =>
      value.split(/\s+/).map((word) => `${name}=${word}`),
    ),
  );

const textOf = (element) =>
  (element.textContent.trim() || element.value || "").replace(/\s+/g, " ");

function isHidden(element) {
  const hides = (each) =>
    each.hidden || /display:\s*none|visibility:\s*hidden/.test(each.getAttribute("style"));
  return Boolean(element) && (hides(element) || isHidden(element.parentElement));
}

export class Controls {
  /** This maps a selector to its nine elements, and to the attributes that each had at first. */
  #groups = new Map();
  #listening = new WeakSet();
  #compiled = new WeakSet();

  constructor(window) {
    this.window = window;
    this.document = window.document;
    const listening = this.#listening;
    const { addEventListener } = window.EventTarget.prototype;
    window.Element.prototype.addEventListener = function (type, ...rest) {
      if (CLICKS.includes(type)) listening.add(this);
      return addEventListener.call(this, type, ...rest);
    };
  }

  /** Compile attributes such as `onclick`, which jsdom ignores unless it runs the scripts. */
  compileHandlers() {
    for (const element of this.document.documentElement.querySelectorAll(
      "[onclick], [onchange], [onmousedown], [onload], [onsubmit]",
    )) {
      for (const { name, value } of this.#compiled.has(element) ? [] : element.attributes) {
        if (name.startsWith("on")) element[name] ??= this.window.Function("event", value);
      }
      this.#compiled.add(element);
    }
  }

  /** Return two views of each set of cells: their text, and the attribute values they gained. */
  views() {
    const views = {};
    for (const selector of this.#selectors()) {
      const cells = this.#cells(selector);
      const { first } = this.#groups.get(selector);
      const added = (cell, at) => attributesOf(cell).filter((each) => !first[at].has(each));
      if (cells.length !== 9) continue;
      views[`text of ${selector}`] = cells.map(textOf);
      views[`look of ${selector}`] = cells.map((cell, at) =>
        [...new Set(added(cell, at))].sort().join(" "),
      );
    }
    return views;
  }

  offers() {
    const grids = this.#selectors().map((selector) =>
      Array.from({ length: 9 }, (_, at) => `#${at}${selector}`),
    );
    const canvas = this.document.documentElement.querySelector("canvas");
    if (canvas) {
      const side = Math.min(canvas.width, canvas.height);
      for (const [width, height] of [
        [side, side],
        [canvas.width, canvas.height],
      ]) {
        const centres = (size) => [1, 3, 5].map((sixths) => Math.round((size * sixths) / 6));
        grids.push(centres(height).flatMap((y) => centres(width).map((x) => `@${x},${y}`)));
      }
    }
    return { controls: [...this.#controls().keys()].slice(0, MOST_CONTROLS), grids };
  }

  use(key) {
    const [, at, selector] = /^#(\d)(.+)/.exec(key) ?? [];
    const [, x, y] = /^@(\d+),(\d+)$/.exec(key) ?? [];
    if (selector) this.#click(this.#cells(selector)[at]);
    else if (x)
      this.#click(this.document.documentElement.querySelector("canvas"), Number(x), Number(y));
    else this.#controls().get(key)?.();
  }

  #selectors() {
    const isStale = [...this.#groups.keys()].every(
      (selector) => this.#cells(selector).length !== 9,
    );
    if (isStale) this.#findGroups();
    return [...this.#groups.keys()];
  }

  #findGroups() {
    const found = new Map();
    for (const element of this.document.body?.querySelectorAll("*") ?? []) {
      const parent = element.parentElement;
      const selectors = [element.localName, ...[...element.classList].map((name) => `.${name}`)];
      if (parent.id) selectors.push(`#${parent.id} > ${element.localName}`);
      selectors.push(
        `${[parent.localName, ...parent.classList].slice(0, 2).join(".")} > ${element.localName}`,
      );
      for (const selector of selectors.filter(
        (each) => /^[-\w.#> ]+$/.test(each) && !/[.#]\d/.test(each),
      )) {
        found.set(selector, [...(found.get(selector) ?? []), element]);
      }
    }
    this.#groups.clear();
    const firsts = new Set();
    for (const [selector, cells] of found) {
      const isBoard = cells.length === 9 && cells.every((cell) => textOf(cell).length < 3);
      if (isBoard && !firsts.has(cells[0]) && firsts.size < MOST_GROUPS) {
        firsts.add(cells[0]);
        this.#groups.set(selector, {
          cells,
          first: cells.map((cell) => new Set(attributesOf(cell))),
        });
      }
    }
  }

  /** Return a selector's cells, and look them up again if the page has redrawn its board. */
  #cells(selector) {
    const known = this.#groups.get(selector)?.cells;
    return known?.every((cell) => cell.isConnected)
      ? known
      : [...this.document.documentElement.querySelectorAll(selector)];
  }

  /** Return a map from each control's label to its action. Fill in any empty text field too. */
  #controls() {
    const cells = this.#selectors().flatMap((selector) => this.#cells(selector));
    const controls = new Map();
    const add = (label, action) =>
      label && controls.set(controls.has(label) ? `${label} (2)` : label, action);
    const set = (element, value) => () => {
      element.value = value;
      for (const type of ["input", "change"])
        element.dispatchEvent(new this.window.Event(type, { bubbles: true }));
    };
    for (const element of this.document.body?.querySelectorAll("*") ?? []) {
      const isControl =
        element.matches("button, input, option") || this.#listening.has(element) || element.onclick;
      if (
        !isControl ||
        element.disabled ||
        cells.some((cell) => cell.contains(element) || element.contains(cell))
      )
        continue;
      if (isHidden(element.labels?.[0] ?? element) || element.localName === "canvas") continue;
      const label =
        (element.labels?.[0] && textOf(element.labels[0])) ||
        textOf(element) ||
        element.alt ||
        element.id;
      if (element.localName === "option")
        add(textOf(element), set(element.closest("select, datalist"), element.value));
      else if (element.type === "range") add("hardest", set(element, element.max || 100));
      else if (element.type === "text") element.value ||= "Ann";
      else add(label.slice(0, 40), () => this.#click(element));
    }
    return controls;
  }

  #click(element, x = 1, y = 1) {
    for (const type of element && !element.disabled && element.style?.pointerEvents !== "none"
      ? CLICKS
      : []) {
      const event = new this.window.MouseEvent(type, {
        bubbles: true,
        cancelable: true,
        clientX: x,
        clientY: y,
      });
      for (const name of ["offset", "page", "layer"]) {
        Object.defineProperties(event, { [`${name}X`]: { value: x }, [`${name}Y`]: { value: y } });
      }
      element.dispatchEvent(event);
    }
  }
}
