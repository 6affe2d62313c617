import { fieldsOf, makeCard, showOffer, textsOf } from "./card.js";
import { afterPause, call, count, find } from "./common.js";
import { filters, isFiltered, showProgress } from "./progress.js";
import { allTyped, dropTyped, keepTyped, same, typedOn } from "./typed.js";

const FEWEST_SHOWN = 10;
const READING_MS = 500; // a card that came into place less than this long ago cannot have been read
const RETRY_MS = 1000;
const cards = find("#cards");
const reviewer = (sessionStorage.reviewer ??= String(Math.random())); // each tab undoes its own approvals
let language = null;
let movedAt = -Infinity;
let shiftedAt = -Infinity; // when an offer last moved the cards, which matters only for clicks
let offering = Promise.resolve();
let work = Promise.resolve();

const ask = (route, fields) => call(`review/${route}`, { language: language.key, reviewer, ...filters(), ...fields });
const cardOf = (key) => [...cards.children].find((card) => card.unit.key === key);
const cardFor = (unit, typed = typedOn(unit.key)) => makeCard(unit, typed, language.tags);
const lastFocused = () => JSON.parse(sessionStorage.getItem(`focus ${language.key}`));
const warn = (message) => (find("#alert").textContent = message);
const isRecent = (time) => performance.now() - time < READING_MS;
const keysOf = (some) => some.map((card) => card.unit.key).join(" ");

// One thing at a time, so that an undo or a search sees the approval before it.
function inTurn(action) {
  work = work.then(action).catch((error) => warn(error.message));
  return work;
}

// Whether the server has a project.
export async function startReview() {
  const languages = await call("review/languages");
  if (!languages.length) return false;
  const choice = find("#language");
  choice.append(...languages.map(({ key, name }) => new Option(name, key)));
  choice.selectedIndex = Math.max(0, languages.findIndex(({ key }) => key === (sessionStorage.language ?? localStorage.language)));
  choice.hidden = languages.length === 1;
  const choose = () => {
    const { key, tags } = languages[choice.selectedIndex];
    language = { key, tags: tags.map((tag) => tag.replace("_", "-")) };
    sessionStorage.language = localStorage.language = key;
    find("#file").value = find("#flag").value = "";
    cards.replaceChildren();
    return list();
  };
  await inTurn(choose);
  find("#progress").hidden = false;
  choice.addEventListener("change", () => inTurn(choose));
  find("#search").addEventListener("input", afterPause(() => inTurn(list), 200));
  for (const filter of ["#file", "#flag"]) find(filter).addEventListener("change", () => inTurn(list));
  find("#more").addEventListener("click", () => inTurn(more));
  find("#review-view").addEventListener("click", onClick);
  cards.addEventListener("beforeinput", (event) => {
    if (event.target.isOneLine && /^insert(LineBreak|Paragraph)/.test(event.inputType)) event.preventDefault();
  });
  cards.addEventListener("input", ({ target }) => {
    if (target.isOneLine && target.value.includes("\n")) target.value = target.value.trim().replace(/\s*\n\s*/g, " ");
    noteTyping(target.closest("article"));
  });
  cards.addEventListener("focusin", ({ target }) => {
    const { key, version } = target.closest("article").unit;
    sessionStorage.setItem(`focus ${language.key}`, JSON.stringify({ key, version }));
  });
  addEventListener("keydown", onKey);
  return true;
}

// The focus returns to the card that had it. If that card is gone or has changed, no card gets it.
export function showReview() {
  const last = lastFocused();
  const card = last ? cardOf(last.key) : cards.firstElementChild;
  if (card && (!last || card.unit.version === last.version)) focus(card);
}

function noteTyping(card) {
  const [before, texts] = [card.typed, textsOf(card)];
  const isUntouched = same(texts, card.unit.texts) && find(".conflict", card).hidden;
  // It keeps the unit that was first typed on, so that a conflict is still shown after a reload.
  card.typed = isUntouched ? null : { unit: { ...(before?.unit ?? card.unit), key: card.unit.key }, texts };
  if (before) dropTyped(card.unit.key, before.texts);
  if (card.typed) keepTyped(language.key, card.typed.unit, texts);
  find(".discard", card).hidden = !card.typed;
  movedAt = -Infinity;
}

function onClick({ target, detail }) {
  const card = target.closest("article");
  if (detail > 1 || isRecent(shiftedAt) || card?.ariaBusy) return; // the click was meant for the previous card
  if (target.matches(".approve")) approve(card);
  else if (isRecent(movedAt)) return;
  else if (target.matches(".use")) useOffer(card);
  else if (target.matches(".discard")) discard(card);
  else if (target.matches(".undo")) inTurn(() => undo(target.value));
}

function onKey(event) {
  if (find("#review-view").hidden) return;
  const card = event.target.closest("article");
  // Keys are matched by their position, since an input method hides their names and a Korean layout calls Z ㅋ.
  if ((event.key === "Enter" || event.code.endsWith("Enter")) && (event.ctrlKey || event.metaKey) && card) {
    if (!event.repeat) approve(card);
  } else if (event.isComposing || event.keyCode === 229) {
    return; // the key belongs to the input method. Safari shows that only by the code.
  } else if (event.altKey && event.key === "ArrowDown") {
    focus(card ? card.nextElementSibling : cards.firstElementChild);
    if (card && !card.nextElementSibling?.nextElementSibling && !find("#more").hidden) inTurn(more);
  } else if (event.altKey && event.key === "ArrowUp") {
    card?.previousElementSibling ? focus(card.previousElementSibling) : find("#search").focus();
  } else if (event.altKey && !event.ctrlKey && event.code === "KeyZ") {
    if (!event.repeat) inTurn(() => find(".undo") && undo(find(".undo").value));
  } else {
    return;
  }
  event.preventDefault();
}

function focus(card) {
  if (!card) return;
  const [field] = fieldsOf(card);
  field.focus({ preventScroll: true });
  field.setSelectionRange(field.value.length, field.value.length);
  card.scrollIntoView({ block: "nearest" });
}

// Without a filter, the card that had the focus and those with typed text come first, wherever they rank.
async function list() {
  const page = await ask("cards");
  const last = lastFocused();
  const units = isFiltered() ? [] : await Promise.all(allTyped(language.key).map(stillTyped));
  if (last && !isFiltered() && !page.cards.some(({ key }) => key === last.key)) {
    const unit = await ask("card", last);
    if (unit?.status !== "approved") units.push(unit);
  }
  cards.replaceChildren();
  show(page, [...units.filter(Boolean), ...page.cards]);
}

async function more() {
  const page = await ask("cards", { shown: keysOf([...cards.children]) });
  show(page, page.cards);
}

function show(page, units) {
  for (const unit of units) if (!cardOf(unit.key)) cards.append(cardFor(unit));
  find("#more").hidden = !page.has_more;
  find("#due").hidden = !page.due;
  find("#due span").textContent = `Without a draft: ${count(page.due)}. To draft them, run`;
  find("#due code").textContent = page.update_command;
  warn(page.problem);
  showProgress(page, language.tags);
  findOffers();
}

// This runs outside the queue, as the model may be slow. Of the calls that come meanwhile, only the last is made.
function findOffers() {
  const own = offering.then(async () => {
    if (own !== offering) return;
    const untouched = [...cards.children].filter((card) => !card.typed);
    const at = Math.max(0, untouched.indexOf(document.activeElement.closest("article")));
    const offers = await ask("offers", { shown: keysOf([...untouched.slice(at), ...untouched.slice(0, at)]) }).catch(() => []);
    for (const card of own === offering ? untouched : []) {
      const offer = offers.find(({ key }) => key === card.unit.key);
      if (showOffer(card, offer, language.tags)) shiftedAt = performance.now();
    }
  });
  offering = own;
}

function useOffer(card) {
  fieldsOf(card).forEach((field, form) => (field.value = card.offer.texts[form]));
  noteTyping(card);
  focus(card);
  movedAt = performance.now();
}

// The current version of the unit that a text was typed on, unless that same text has been approved.
async function stillTyped({ unit: then, texts }) {
  const unit = (await ask("card", { key: then.key, version: then.version })) ?? { ...then, status: "gone" };
  const isDone = unit.status === "approved" && same(unit.texts, texts) && same(unit.sources, then.sources);
  const hasMoved = unit.key !== then.key && !typedOn(unit.key); // a block's key changes with its source
  if (isDone || hasMoved) dropTyped(then.key, texts);
  if (hasMoved) keepTyped(language.key, { ...then, key: unit.key }, texts);
  return isDone ? null : unit.key === then.key || hasMoved ? unit : { ...then, status: "gone" };
}

function approve(card) {
  if (card.ariaBusy || card.unit.status === "gone") return;
  const field = fieldsOf(card).find((one) => one === document.activeElement);
  field?.blur(); // which makes an input method hand over the syllable that it is composing
  field?.focus({ preventScroll: true });
  if (isRecent(movedAt)) return;
  const { unit } = card;
  const typed = textsOf(card);
  // An untouched text goes back as it came, with its own line ends.
  const texts = typed.map((text, form) => (same([text], [unit.texts[form]]) ? unit.texts[form] : text));
  setBusy(card, true);
  inTurn(async () => {
    const answer = await untilAnswered(() => ask("approve", { key: unit.key, version: unit.version, texts }));
    card = cardOf(unit.key) ?? card; // a search may have rebuilt the card
    setBusy(card, !answer.status);
    if (answer.status === 409) return showChanged(card, typed);
    find(".error", card).textContent = answer.status ? `Not approved. ${answer.message}` : "";
    if (answer.status) return focus(card);
    dropTyped(unit.key, typed);
    if (!card.nextElementSibling && !find("#more").hidden) await more().catch((error) => warn(error.message));
    replace(card, null);
    showProgress(answer, language.tags);
    cards.children.length < FEWEST_SHOWN && !find("#more").hidden ? await more() : findOffers();
  });
}

// A request that got no answer may still have arrived. Retrying is safe, as the server accepts an approval twice.
async function untilAnswered(request) {
  for (;;) {
    const answer = await request().catch((error) => error);
    const isLost = answer instanceof Error && !answer.status;
    warn(isLost ? "The server does not answer, so this approval is not sure yet. It is being tried again." : "");
    if (!isLost) return answer;
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

async function showChanged(card, texts) {
  keepTyped(language.key, card.unit, texts);
  const unit = await stillTyped({ unit: card.unit, texts });
  if (unit && unit.key !== card.unit.key) cardOf(unit.key)?.remove();
  replace(card, unit && cardFor(unit));
  if (unit?.version === card.unit.version && unit.status !== "gone") warn("A file changed just then. Approve again.");
}

function discard(card) {
  dropTyped(card.unit.key, card.typed.texts);
  replace(card, ["approved", "gone"].includes(card.unit.status) ? null : cardFor(card.unit, null));
}

function replace(card, other) {
  const next = other ?? card.nextElementSibling ?? card.previousElementSibling;
  const hadKeys = card.contains(document.activeElement);
  other ? card.replaceWith(other) : card.remove();
  if (hadKeys) focus(next);
  movedAt = performance.now();
}

function setBusy(card, isBusy) {
  card.ariaBusy = isBusy ? "true" : null;
  for (const field of fieldsOf(card)) field.readOnly = isBusy;
}

async function undo(id) {
  const answer = await ask("undo", { id });
  showProgress(answer, language.tags);
  warn("");
  if (!answer.card) return;
  if (!same(answer.texts, answer.card.texts)) keepTyped(language.key, answer.card, answer.texts);
  cardOf(answer.card.key)?.remove();
  const card = cards.insertBefore(cardFor(answer.card), cardOf(lastFocused()?.key) ?? cards.firstElementChild);
  findOffers();
  focus(card);
  movedAt = performance.now();
}
