// Corrections that are not approved yet, each with the card that it was typed on.
// sessionStorage keeps each tab's corrections apart, and localStorage keeps them after the tab is closed.

const stores = [localStorage, sessionStorage];
const read = (store, key) => JSON.parse(store.getItem(`typed ${key}`));

export const typedOn = (key) => read(sessionStorage, key) ?? read(localStorage, key);

// The latest first.
export function allTyped(language) {
  const names = new Set(stores.flatMap(Object.keys).filter((name) => name.startsWith("typed ")));
  const found = [...names].map((name) => typedOn(name.slice("typed ".length)));
  return found.filter((typed) => typed.language === language).sort((one, other) => other.time - one.time);
}

export function keepTyped(language, unit, texts) {
  const value = JSON.stringify({ language, unit, texts, time: Date.now() });
  for (const store of [sessionStorage, localStorage]) store.setItem(`typed ${unit.key}`, value);
}

// Drops only these exact texts, since another tab may have typed others on the same card.
export function dropTyped(key, texts) {
  for (const store of stores) {
    if (same(read(store, key)?.texts, texts)) store.removeItem(`typed ${key}`);
  }
}

// A text field turns every line end into a line feed, so line ends are ignored.
export const same = (texts, others) => texts?.join("\0").replace(/\r\n?/g, "\n") === others.join("\0").replace(/\r\n?/g, "\n");
