// Saves sentences one at a time, moves between them by keyboard, and keeps the page current.

import { MarkedText } from "./marks.js";

const APPLYING_MILLISECONDS = 500;
const OTHERS_MILLISECONDS = 10_000;
const SIGNED_OUT = "You are signed out. Your text is still here: sign in from another tab, and try again.";
const ROWS_OF_A_REPLACEMENT = 200;
const ROWS_OF_A_SEARCH = 50;
const NO_ANSWER = "The service did not answer. Your text is still here: try again.";

const list = document.querySelector("[data-rows]");
const texts = new WeakMap();
const rows = () => [...list.querySelectorAll("[data-at]")];
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
const changedRows = () => rows().filter((row) => textOf(row).changed);
let saving = Promise.resolve(); // one request at a time, in the order of the keys

function textOf(row) {
  if (!texts.has(row)) texts.set(row, new MarkedText(row.querySelector(".text")));
  return texts.get(row);
}

function enter(row) {
  if (!row) return document.activeElement.blur();
  textOf(row).focus();
  row.scrollIntoView({ block: "nearest" });
}

const neighbour = (row, step) => rows()[rows().indexOf(row) + step];

function swap(row, fresh) {
  const focused = row.contains(document.activeElement);
  if (row.dataset.copy) fresh.dataset.copy = row.dataset.copy;
  fresh.querySelector(".outcome").replaceWith(row.querySelector(".outcome"));
  row.replaceWith(fresh);
  textOf(fresh);
  if (focused) textOf(fresh).focus();
  return fresh;
}

function report(row, { outcome, change, applying }) {
  const undo = Object.assign(document.createElement("button"), { className: "plain", value: "undo", textContent: "Undo" });
  undo.dataset.change = change;
  row.querySelector(".outcome").replaceChildren(outcome, ...(applying ? [" Applying…"] : []), ...(change ? [undo] : []));
}

async function ask(address, options) {
  const response = await fetch(address, options);
  return response.status === 401 ? { problem: SIGNED_OUT } : response.json();
}

// Resolves to whether it was stored.
function send(row, action, { change = "", text } = {}) {
  const { id } = row;
  saving = saving.then(async () => {
    if (!row.isConnected && action !== "undo" && !textOf(document.getElementById(id) ?? row).changed) return true;
    row = document.getElementById(id) ?? row;
    const [typed, { at, seen }] = [textOf(row), row.dataset];
    const sent = typed.xml;
    const body = new URLSearchParams({ at, seen, action, change, text: text ?? sent });
    const answer = await ask(list.dataset.rows, { method: "POST", body }).catch(() => ({ problem: NO_ANSWER }));
    if (answer.html) {
      row = swap(row, parsed(answer.html).body.firstElementChild);
      if ((answer.problem && typed.changed) || typed.xml !== sent) textOf(row).adopt(typed);
      // It keeps what its reviewer first saw, so that the server refuses it until they choose.
      if (answer.overtaken && typed.changed) Object.assign(row.dataset, { theirs: row.dataset.seen, seen, refused: action });
    }
    row.querySelector(".problem").textContent = answer.problem ?? "";
    if (answer.problem) {
      enter(row);
      return false;
    }
    report(row, answer);
    await sync();
    if (answer.applying) follow(row.id, answer);
    return true;
  });
  return saving;
}

// A sentence that many fields share reaches them in the background.
async function follow(id, outcome) {
  await new Promise((resolve) => setTimeout(resolve, APPLYING_MILLISECONDS));
  saving = saving.then(async () => {
    let row = document.getElementById(id);
    if (!row?.querySelector(".outcome").textContent.startsWith(outcome.outcome)) return;
    const answer = await ask(`${list.dataset.rows}&at=${row.dataset.at}`).catch(() => ({ applying: true }));
    if (answer.applying) return void follow(id, outcome);
    const fresh = answer.html && parsed(answer.html).body.firstElementChild;
    if (fresh && isOutdated(row, fresh)) row = swap(row, fresh);
    report(row, { ...outcome, applying: false });
    await sync();
  });
}

function isOutdated(row, fresh) {
  const facts = (each) => [each.dataset.seen, each.classList.contains("waits"), each.querySelector(".signs").textContent].join();
  return !textOf(row).changed && facts(row) !== facts(fresh);
}

// A correction can change the product's other sentences, its states and its counts.
async function sync() {
  const response = list.dataset.page && (await fetch(list.dataset.page, { headers: { "Trueup-Live": "1" } }).catch(() => null));
  if (!response?.ok) return;
  const page = parsed(await response.text());
  const ids = (each) => [...each.querySelectorAll("[data-at]")].map((row) => row.id).join();
  if (ids(page) !== ids(document)) return void (changedRows().length || location.replace(list.dataset.page));
  for (const row of rows()) if (isOutdated(row, page.getElementById(row.id))) swap(row, page.getElementById(row.id));
  for (const part of document.querySelectorAll("[data-sync], #in-review")) part.replaceWith(page.getElementById(part.id) ?? part);
}

// The reviewer has now seen what a colleague wrote meanwhile.
function acknowledge(row) {
  row.dataset.seen = row.dataset.theirs ?? row.dataset.seen;
  delete row.dataset.theirs;
  return row;
}

const discard = (row) => textOf(acknowledge(row)).discard();

function press(row, button) {
  if (button.value === "discard") return discard(row);
  if (button.value === "overwrite") return send(acknowledge(row), row.dataset.refused);
  if (button.value !== "mark") return send(row, button.value, button.dataset);
  if (!textOf(row).move(button.dataset.moves)) {
    row.querySelector(".problem").textContent = "Select the words that it should go around first.";
  }
}

function keyed(event) {
  const row = event.target.closest("[data-at]");
  const [text, command] = [textOf(row), event.ctrlKey || event.metaKey];
  const digit = event.ctrlKey && !event.altKey && /^Digit([1-9])$/.exec(event.code);
  if (event.key === "Enter" && !command) {
    const wanted = !text.changed ? "[data-confirm]" : event.shiftKey ? "[data-shift-enter]" : "[data-enter]";
    const button = row.querySelector(wanted) ?? (text.changed && row.querySelector("[data-enter]"));
    if (!event.repeat) {
      if (button && (text.changed || !event.shiftKey)) press(row, button);
      enter(neighbour(row, 1) ?? row);
    }
  } else if (event.key === "Escape") {
    if (text.changed) discard(row);
    else event.target.blur();
  } else if (event.altKey && ["ArrowDown", "ArrowUp"].includes(event.key)) {
    enter(neighbour(row, event.key === "ArrowDown" ? 1 : -1) ?? row);
  } else if (command && !event.altKey && ["z", "y"].includes(event.key.toLowerCase())) {
    if (event.shiftKey || event.key === "y") text.redo();
    else text.undo();
  } else if (digit && row.querySelectorAll("[data-moves]")[digit[1] - 1]) {
    press(row, row.querySelectorAll("[data-moves]")[digit[1] - 1]);
  } else {
    return;
  }
  event.preventDefault();
}

// Approving first saves what was typed, as each sentence's own button says.
async function approve(event) {
  event.preventDefault();
  const form = event.target;
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  await saving;
  for (const row of changedRows()) if (!(await press(row, row.querySelector("[data-enter]")))) break;
  form.ariaBusy = null;
  if (changedRows().length) return;
  if (event.submitter?.name) form.append(Object.assign(document.createElement("input"), { type: "hidden", name: event.submitter.name }));
  form.submit();
}

// The server searches for a moment at a time. This asks again until the list is long enough.
async function searchFurther(found, wanted) {
  for (let link; found.children.length < wanted && (link = document.querySelector("[data-further]")); ) {
    const response = await fetch(link.href, { headers: { "Trueup-Live": "1" } });
    if (!response.ok) return;
    const [page, known] = [parsed(await response.text()), new Set([...found.children].map((row) => row.dataset.copy))];
    found.append(...[...page.querySelectorAll("[data-copy]")].filter((row) => !known.has(row.dataset.copy)));
    if (found === list) rows().forEach(textOf);
    document.getElementById("rest").replaceWith(page.getElementById("rest"));
  }
}

// Nothing is replaced while the preview is still growing.
const replacements = document.getElementById("replacements");
if (replacements) {
  const button = Object.assign(document.querySelector("[data-submit]"), { disabled: true });
  searchFurther(replacements, ROWS_OF_A_REPLACEMENT).finally(() => {
    button.disabled = false;
    replacements.dispatchEvent(new Event("change", { bubbles: true }));
  });
}

if (list) {
  rows().forEach(textOf);
  list.addEventListener("keydown", (event) => event.target.matches(".text") && !event.isComposing && keyed(event));
  // The cursor stays in the sentence, so that its selection holds and nothing shifts under the mouse.
  document.addEventListener("mousedown", (event) => {
    if (document.activeElement.matches(".text") && event.target.closest("a, button")) event.preventDefault();
  });
  list.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("[data-at] button");
    if (button && detail < 2) press(button.closest("[data-at]"), button);
  });
  list.addEventListener("edited", ({ target }) => {
    const row = target.closest("[data-at]");
    row.classList.toggle("unsaved", textOf(row).changed);
    if (!row.dataset.theirs) row.querySelector(".problem").textContent = "";
  });
  document.getElementById("start").addEventListener("click", () => {
    enter(list.querySelector(".changed.waits") ?? list.querySelector(".waits") ?? rows()[0]);
  });
  document.addEventListener("click", (event) => {
    if (!event.target.matches("[data-further]")) return;
    event.preventDefault();
    searchFurther(list, rows().length + ROWS_OF_A_SEARCH);
  });
  document.getElementById("approval")?.addEventListener("submit", approve);
  addEventListener("beforeunload", (event) => changedRows().length && event.preventDefault());
  searchFurther(list, ROWS_OF_A_SEARCH);
}

// A catalog's picture may have moved, or be out of this browser's reach.
for (const picture of document.querySelectorAll(".picture")) picture.decode().catch(() => picture.remove());

const others = document.getElementById("others");
async function lookForOthers() {
  const answer = !document.hidden && (await ask(others.dataset.address).catch(() => null));
  if (answer) Object.assign(others, { textContent: answer.others, hidden: !answer.others });
}
if (others) setInterval(lookForOthers, OTHERS_MILLISECONDS);
