import { afterPause, badges, call, describe, find, pair, text } from "./common.js";

const ORIGINS = { memory: ["from the memory"], revised: ["revised from the memory"] };
let latest = 0;

// Whether the server has a model.
export async function startTry() {
  const languages = await call("languages");
  const names = Object.fromEntries(languages.map(({ code, name }) => [code, name]));
  for (const { code, targets } of languages) {
    find("#pair").append(...targets.map((to) => new Option(`${names[code]} → ${names[to]}`, `${code} ${to}`)));
  }
  find("#text").addEventListener("input", afterPause(translate, 150));
  find("#pair").addEventListener("change", translate);
  addEventListener("focus", () => find("#try-view").hidden || translate());
  return languages.length > 0;
}

// A correction may have changed the answer meanwhile.
export function showTry() {
  find("#text").focus();
  find("#answer").hidden = true;
  translate();
}

async function translate() {
  const [source, target] = find("#pair").value.split(" ");
  const q = find("#text").value;
  const asked = ++latest;
  const answer = q.trim() && (await call("translate", { q, source, target, alternatives: 3 }).catch((error) => error));
  if (asked !== latest) return;
  find("#try-error").textContent = answer instanceof Error ? answer.message : "";
  find("#answer").hidden = !answer || answer instanceof Error;
  if (find("#answer").hidden) return;

  Object.assign(find("#draft"), { textContent: answer.translatedText, lang: target });
  find("#answer .badges").replaceChildren(...badges(answer.quality, [...(ORIGINS[answer.origin] ?? []), ...answer.flags]));
  const words = (list) => (list.length ? [text(source, list.join(", "))] : []);
  describe(find("#answer dl"), [
    ["Seem to be missing", words(answer.missing_words)],
    ["New to the model", words(answer.unknown_words)],
    ["Alternatives", answer.alternatives.map((other) => text(target, other))],
    ["Drew on", answer.neighbours.map((one) => pair([source, target], one.source, one.target))],
  ]);
}
