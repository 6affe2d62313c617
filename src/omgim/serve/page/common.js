// Helpers for both views. Users' text only ever goes into text nodes, never into HTML.

export const find = (selector, within = document) => within.querySelector(selector);
export const count = (number) => number.toLocaleString("en");

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const text = (lang, ...children) => element("span", { className: "text", dir: "auto", lang }, ...children);

export const pair = ([sourceLang, targetLang], source, target) =>
  element("span", { className: "pair" }, text(sourceLang, source), text(targetLang, target));

// Fills a description list. A row is a name and its values, and one without values is left out.
export function describe(list, rows) {
  const filled = rows.filter(([, values]) => values.length);
  const made = filled.map(([name, values]) => [element("dt", {}, name), ...values.map((one) => element("dd", {}, one))]);
  list.replaceChildren(...made.flat());
}

// Throws an error with the server's reason and its status. It has no status if no answer came.
export async function call(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  // fetch() refuses a URL with a password in it, and the browser remembers the password anyway.
  const address = new URL(path, location.origin + location.pathname);
  const response = await fetch(address, body && post).catch(() => null);
  const answer = await response?.json().catch(() => undefined);
  if (answer === undefined) throw new Error("The server does not answer.");
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

export function afterPause(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

export const flagName = (flag) => flag.replaceAll("_", " ");

export function badges(quality, flags) {
  const made = flags.map((flag) => element("span", { className: "badge" }, flagName(flag)));
  if (quality === null) return made;
  const className = `badge ${quality < 0.5 ? "poor" : quality < 0.8 ? "fair" : "good"}`;
  const title = "The estimated chance that the draft is usable";
  return [...made, element("span", { className, title }, `quality ${quality.toFixed(2)}`)];
}
