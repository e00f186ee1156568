// This module reads a size that was typed with no game's name, such as `4x4` or `5`.

/** These games have one size of their own, and are a K in a row at any other. */
const FAMILY_OF = { tictactoe: "mnk", gomoku: "mnk" };
const LINE_LENGTHS = [3, 4, 5];

/** Return the sizes that some numbers may stand for in a family, which has this `usage`. */
function sizesIn(usage, numbers, isAList) {
  const parts = usage.replace(/^[^:]*:/, "").split("x");
  if (usage.includes(",")) return isAList || numbers.length === 1 ? [numbers.join(",")] : [];
  if (isAList || numbers.length > parts.length) return [];
  const isABoard = usage.includes("COLSxROWS");
  const given = isABoard && numbers.length === 1 ? [numbers[0], numbers[0]] : numbers;
  if (given.length === parts.length || usage.includes("[xK]")) return [given.join("x")];
  if (!isABoard) return [];
  const lengths = LINE_LENGTHS.filter((k) => k <= Math.max(...given));
  return (lengths.length ? lengths : [Math.max(...given)]).map((k) => [...given, k].join("x"));
}

/**
 * Return the names of the games that a text may mean, given the `sizes` that the server lists.
 * Numbers alone are a size of the `current` game if it has such a size, and otherwise of any game.
 */
export function gamesMeant(typed, current, sizes) {
  if (!/^\d+(\s*[x×*,\s]\s*\d+)*$/i.test(typed)) return [typed];
  const numbers = typed.match(/\d+/g).map(Number);
  const own = FAMILY_OF[current] ?? current?.split(":")[0];
  const names = sizes.flatMap(({ usage, example }) => {
    const [family] = example.split(":");
    const isAList = typed.includes(",") || (usage.includes(",") && /^[\d\s]+$/.test(typed));
    return sizesIn(usage, numbers, isAList).map((size) => `${family}:${size}`);
  });
  const ofThisGame = names.filter((name) => name.startsWith(`${own}:`));
  return ofThisGame.length ? ofThisGame : names.length ? names : [`mnk:${typed}`];
}
