// What a console game's stand-ins need of Node's own modules, for a browser.

export class EventEmitter {
  #listeners = {};

  on(name, listener) {
    this.#listeners[name] = [...(this.#listeners[name] ?? []), listener];
    return this;
  }

  off(name, listener) {
    this.#listeners[name] = this.#listeners[name]?.filter((each) => each !== listener);
    return this;
  }

  once(name, listener) {
    const first = (...values) => this.off(name, first) && listener(...values);
    return this.on(name, first);
  }

  emit(name, ...values) {
    for (const listener of this.#listeners[name] ?? []) listener(...values);
  }

  listenerCount(name) {
    return this.#listeners[name]?.length ?? 0;
  }
}

const shown = (value) =>
  value === Object(value) ? JSON.stringify(value)?.replaceAll('"', "'") : `${value}`;

function format(...values) {
  const first = typeof values[0] === "string" ? values.shift() : null;
  const filled = first?.replace(/%[sdi]/g, (sign) => (values.length ? values.shift() : sign));
  return [...(first === null ? [] : [filled]), ...values.map(shown)].join(" ");
}

export default { format };
