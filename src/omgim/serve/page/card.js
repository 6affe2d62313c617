// One unit, as the reviewer sees it.

import { badges, describe, element, find, pair, text } from "./common.js";
import { same } from "./typed.js";

const CHANGE_TAGS = { same: "span", removed: "del", added: "ins" };

export const fieldsOf = (card) => [...card.querySelectorAll("textarea")];
export const textsOf = (card) => fieldsOf(card).map((field) => field.value);

// `typed` has the reviewer's texts, and the unit as it was when they were typed.
export function makeCard(unit, typed, tags) {
  const [sourceLang, targetLang] = tags;
  const card = find("#card").content.firstElementChild.cloneNode(true);
  Object.assign(card, { unit, typed });
  find(".place", card).textContent = [`${unit.file}:${unit.line}`, unit.name].filter(Boolean).join(" · ");
  find(".badges", card).append(...badges(unit.quality, unit.flags));
  find(".why", card).textContent = unit.why;
  describe(find(".about", card), [
    ["Comment", unit.notes.map((note) => text("", note))],
    ["Source changed", changes(sourceLang, unit.source_changes)],
    ["Text changed", changes(targetLang, unit.text_changes)],
    ["Also stands for", unit.other_forms.map((form) => text(sourceLang, form))],
  ]);
  describe(find(".similar", card), [
    ["Drew on", unit.neighbours.map((one) => pair(tags, ...one))],
    ["Similar", unit.similar.map((one) => pair(tags, ...one))],
  ]);

  const texts = unit.texts.map((own, form) => typed?.texts[form] ?? own);
  const sources = unit.sources.length === texts.length ? unit.sources : [unit.sources.join("\n")];
  texts.forEach((value, form) => {
    const field = element("textarea", { value, dir: "auto", lang: targetLang, ariaLabel: "Translation" });
    field.rows = Math.min(12, value.split("\n").length + Math.floor(value.length / 50));
    field.isOneLine = !/[\r\n]/.test([...unit.sources, ...unit.texts].join(""));
    const source = text(sourceLang, ...marked(sources[form] ?? "", unit.words));
    find(".forms", card).append(element("p", { className: "source" }, source), field);
  });

  find(".discard", card).hidden = !typed;
  find(".approve", card).hidden = unit.status === "gone";
  if (typed && (typed.unit.version !== unit.version || unit.status === "gone")) showConflict(card, tags);
  return card;
}

function showConflict(card, [sourceLang, targetLang]) {
  const { unit, typed } = card;
  const isGone = unit.status === "gone";
  const all = (lang, texts, isShown) => (isShown ? texts.map((one) => text(lang, one)) : []);
  find(".conflict", card).hidden = false;
  find(".conflict p", card).textContent = isGone
    ? "The files no longer have this text, so yours is not approved. Copy it if you need it."
    : "This has changed since it was shown, so your text is not approved. Compare them, and approve or discard yours.";
  describe(find(".conflict dl", card), [
    ["Earlier source", all(sourceLang, typed.unit.sources, !same(typed.unit.sources, unit.sources))],
    [unit.status === "approved" ? "Approved meanwhile" : "Now in the file", all(targetLang, unit.texts, !isGone)],
    ["You also typed", all(targetLang, typed.texts.slice(unit.texts.length), true)],
  ]);
}

// An offer is shown beside the draft, and replaces it only when the reviewer asks. Returns whether the card changed.
export function showOffer(card, offer, [, targetLang]) {
  if (offer?.version !== card.unit.version) offer = undefined;
  if (String(offer?.texts) === String(card.offer?.texts)) return false;
  card.offer = offer;
  find(".offer", card).hidden = !offer;
  describe(find(".offer dl", card), [["With your corrections", changes(targetLang, offer?.changes ?? [])]]);
  return true;
}

function changes(lang, runs) {
  return runs.length ? [text(lang, ...runs.map(([change, words]) => element(CHANGE_TAGS[change], {}, words)))] : [];
}

function marked(source, { missing_words: missing = [], unknown_words: unknown = [] }) {
  return source.split(/([\p{L}\p{M}]+)/u).map((word) => {
    if (missing.includes(word)) return element("mark", { title: "Seems to be missing from the draft" }, word);
    return unknown.includes(word) ? element("mark", { className: "unknown", title: "New to the model" }, word) : word;
  });
}
