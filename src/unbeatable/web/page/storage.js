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

export function remember(key, value) {
  try {
    localStorage.setItem(`unbeatable.${key}`, JSON.stringify(value));
  } catch {
    session.set(key, value);
  }
}
