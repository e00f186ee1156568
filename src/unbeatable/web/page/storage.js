// What the browser keeps between visits. The page works without it, as in a private window.

const session = new Map();

export function recall(key) {
  if (session.has(key)) return session.get(key);
  try {
    return JSON.parse(localStorage.getItem(`unbeatable.${key}`));
  } catch {
    return null;
  }
}

/** A key whose value is undefined is forgotten. */
export function remember(key, value) {
  session.delete(key);
  try {
    if (value === undefined) localStorage.removeItem(`unbeatable.${key}`);
    else localStorage.setItem(`unbeatable.${key}`, JSON.stringify(value));
  } catch {
    session.set(key, value);
  }
}

export function keysUnder(prefix) {
  const keys = new Set(session.keys());
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith("unbeatable.")) keys.add(key.slice("unbeatable.".length));
    }
  } catch {
    // The session's keys are then all that there is.
  }
  return [...keys].filter((key) => key.startsWith(prefix));
}
