// Takes over Math.random, so that each outcome can be tried in turn.

const MOST_OUTCOMES = 1_000;
const LONGEST_RECORD = 64;

const COMPARED = /(?<![-+*/%]\s*)\bMath\.random\(\)(?=\s*[<>]=?\s*(0?\.\d+)\s*(?:[);?&|,]|$))/gm;

/** Return the source, with each `Math.random() < 0.3` made to tell what it is compared with. */
export function withComparisonsShown(source) {
  return source.replace(COMPARED, "Math.random($1)");
}

/** A roll records the random choices of one turn or call. */
export class Roll {
  follow(planned, seed) {
    this.planned = planned;
    this.state = seed >>> 0;
    this.choices = [];
    this.hidden = false;
    this.drawn = null; // The program holds this number, and has not yet rounded it.
    this.readings = 0; // The program has read the clock this often.
  }

  /** Say whether the program has used randomness in a way that `choices` does not show. */
  get isHidden() {
    return this.hidden || this.drawn !== null || this.choices.length < this.planned.length;
  }

  /** Return one of `count` outcomes, as it was planned if it was. */
  choose(count) {
    if (count < 2) return 0;
    const place = this.choices.length;
    const [planned, of] = this.planned[place] ?? [];
    this.hidden ||= (of ?? count) !== count || place === LONGEST_RECORD;
    const choice = of === count ? planned : Math.floor(this.#fraction() * count);
    if (place < LONGEST_RECORD) this.choices.push([choice, count]);
    return choice;
  }

  /** Return a library such as `crypto`, in a form whose use counts as hidden randomness. */
  unlisted(library) {
    const get = (_, name) => {
      const member = library[name];
      if (typeof member !== "function" || !/random/i.test(String(name))) return member;
      return (...given) => ((this.hidden = true), member.apply(library, given));
    };
    return new Proxy({ ...library }, { get });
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
    const value = this.unlisted(global.crypto ?? crypto);
    Object.defineProperty(global, "crypto", { value, enumerable: true, writable: true });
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

  /** Return a number between 0 and 1, by mixing the next step of a Weyl sequence. */
  #fraction() {
    let bits = (this.state = (this.state + 0x9e3779b9) >>> 0);
    for (const factor of [0x85ebca6b, 0xc2b2ae35]) bits = Math.imul(bits ^ (bits >>> 15), factor);
    return (((bits ^ (bits >>> 16)) >>> 0) + Math.SQRT1_2) / 2 ** 32;
  }
}
