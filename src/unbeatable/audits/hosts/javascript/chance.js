// Takes over Math.random, so that each outcome can be tried in turn.

const MOST_OUTCOMES = 1_000;
const LONGEST_RECORD = 64;

const COMPARED = /(?<![-+*/%]\s*)\bMath\.random\(\)(?=\s*[<>]=?\s*(0?\.\d+)\s*(?:[);?&|,]|$))/gm;

/** The source, with each `Math.random() < 0.3` made to tell what it is compared with. */
export function withComparisonsShown(source) {
  return source.replace(COMPARED, "Math.random($1)");
}

/** The random choices of one turn. */
export class Roll {
  follow(planned, seed) {
    this.planned = planned;
    this.state = seed >>> 0;
    this.choices = [];
    this.hidden = false;
    this.drawn = null; // A number that the program has, and has not yet rounded.
  }

  /** Whether the program has used chance in a way that `choices` does not show. */
  get isHidden() {
    return this.hidden || this.drawn !== null || this.choices.length < this.planned.length;
  }

  /** One of `count` outcomes. */
  choose(count) {
    if (count < 2) return 0;
    const place = this.choices.length;
    const [planned, of] = this.planned[place] ?? [];
    this.hidden ||= (of ?? count) !== count || place === LONGEST_RECORD;
    const choice = of === count ? planned : Math.floor(this.#fraction() * count);
    if (place < LONGEST_RECORD) this.choices.push([choice, count]);
    return choice;
  }

  /** Put our functions in a context's `Math`, and in place of its `parseInt`. */
  takeOver(global) {
    global.Math.random = (limit) => {
      if (limit > 0 && limit < 1) return this.choose(2) ? (1 + limit) / 2 : limit / 2;
      this.hidden ||= this.drawn !== null;
      return (this.drawn = this.#fraction());
    };
    const roundings = { floor: [0, 0], trunc: [0, 0], ceil: [1, 0], round: [0, 1] };
    for (const [name, shape] of Object.entries(roundings)) {
      global.Math[name] = this.#rounding(global.Math[name], ...shape);
    }
    global.parseInt = this.#rounding(global.parseInt, 0, 0);
  }

  /** A number that is `drawn * n` plus a whole one is known by its digits, and has n outcomes. */
  #rounding(round, first, more) {
    return (number, base) => {
      for (
        let n = 0;
        this.drawn !== null && n <= MOST_OUTCOMES && typeof number === "number";
        n++
      ) {
        const rest = number - this.drawn * n;
        if (n === 0 && Number.isInteger(rest)) break;
        if (Math.abs(rest - Math.round(rest)) < 1e-11 && rest > -0.5) {
          this.drawn = null;
          return Math.round(rest) + first + this.choose(n + more);
        }
      }
      return round(number, base);
    };
  }

  /** A step of a Weyl sequence, mixed, which gives a number between 0 and 1. */
  #fraction() {
    let bits = (this.state = (this.state + 0x9e3779b9) >>> 0);
    for (const factor of [0x85ebca6b, 0xc2b2ae35]) bits = Math.imul(bits ^ (bits >>> 15), factor);
    return (((bits ^ (bits >>> 16)) >>> 0) + Math.SQRT1_2) / 2 ** 32;
  }
}
