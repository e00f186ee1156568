// One run of a game in JavaScript: the turns that it is given, and the screens that it shows.

import { Roll } from "./chance.js";
import { Clock } from "./clock.js";

const KEPT_CHARACTERS = 6_000;
const FLOOD = 30_000_000;
const MOST_STATES = 12;
const LACK_OF_OURS = /is not (a function|a constructor|defined)/;

/** Is thrown to take us out of the program, so that it can be run again. */
export class Leave {}

/** One run of the program, from its start. */
export class Run {
  roll = new Roll();
  clock = new Clock();
  isOver = false;
  /** Gives each set of nine things that may be the board, by its name. */
  views = () => ({});
  #played = [];

  /**
   * The host has the turns that are `wanted`, if they are not all played yet. It can `read` the next
   * list, `write` a screen, and say whether a file `isOwn` to the program.
   */
  constructor(host) {
    this.host = host;
    this.#beginTurn();
  }

  /** What the person types or clicks next. `offers` gives the screen's controls and grids. */
  nextKey(offers = () => ({})) {
    if (this.isOver) throw new Leave();
    while (!this.keys.length) {
      this.#endTurn(offers());
      this.#beginTurn();
    }
    this.screen.text += "\f";
    return this.keys.shift();
  }

  print(text) {
    if (this.isOver) throw new Leave();
    this.screen.text += text.replaceAll("\f", "\n");
    if (this.screen.text.length > 100 * KEPT_CHARACTERS) {
      this.screen.text = this.screen.text.slice(-KEPT_CHARACTERS);
    }
    if ((this.printed += text.length) > FLOOD) this.end("flood");
  }

  /** Take note of the board as it stands, since the program may soon clear it. */
  glance() {
    for (const [name, board] of Object.entries(this.views())) {
      const states = (this.screen.views[name] ??= []);
      if (`${states.at(-1)}` !== `${board}`) states.splice(MOST_STATES - 1, 1, board);
    }
  }

  /** Take note of an error of the program's, and return whether it is one. */
  report(error) {
    if (this.isOver) return false;
    const places = `${error?.stack}`.matchAll(/at (?:(\S+) \()?([^\s:()/\\][^:()]*):(\d+):\d+/g);
    const own = [...places].filter(([, , file]) => this.host.isOwn(file));
    const lines = own.map(
      ([, name, file, line]) => `${file}, line ${line}${name ? `, in ${name}` : ""}`,
    );
    this.screen.error ||= `${error}`.split("\n")[0].slice(0, 300);
    this.screen.traceback ||= [...new Set(lines)].slice(0, 6).reverse().join("\n");
    return true;
  }

  end(end) {
    if (!this.isOver) this.#endTurn({ end });
    this.isOver = true;
    throw new Leave();
  }

  #beginTurn() {
    const wanted = (this.host.wanted ??= this.host.read());
    const follows = (turn, at) => at < wanted.length - 1 && turn === JSON.stringify(wanted[at]);
    if (!this.#played.every(follows)) {
      this.isOver = true;
      throw new Leave();
    }
    const turn = wanted[this.#played.length];
    this.screen = { turn: this.#played.length, text: "", views: {} };
    this.#played.push(JSON.stringify(turn));
    this.keys = [...turn.keys];
    this.roll.follow(turn.choices, turn.seed * 16 + this.screen.turn);
    this.printed = 0;
    this.began = performance.now();
  }

  #endTurn(more) {
    this.glance();
    const screen = {
      ...this.screen,
      text: this.screen.text.slice(-KEPT_CHARACTERS),
      choices: this.roll.choices,
      has_hidden_randomness: this.roll.isHidden,
      seconds: (performance.now() - this.began) / 1000,
      ...more,
    };
    if (this.host.isPage && LACK_OF_OURS.test(screen.error ?? "")) screen.obstacle = "x";
    this.host.write(JSON.stringify(screen));
    if (screen.end || this.#played.length === this.host.wanted.length) this.host.wanted = null;
  }
}
