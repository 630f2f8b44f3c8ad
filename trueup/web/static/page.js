// Live updates, shortcuts and early warnings. Only correcting a sentence needs a script.

const POLL_MILLISECONDS = 2000;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Changes only what differs, so that focus and scrolling stay where they are.
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id || !(old instanceof Element)) {
    if (!old.contains(document.activeElement)) old.replaceWith(fresh);
    return;
  }
  if (old.matches("details")) fresh.open = old.open; // that is the user's choice
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const olds = [...old.childNodes];
  const freshes = [...fresh.childNodes];
  freshes.forEach((node, at) => (olds[at] ? patch(olds[at], node) : old.append(node)));
  for (const node of olds.slice(freshes.length)) {
    if (!node.contains(document.activeElement)) node.remove();
  }
}

function inUse(region) {
  const selection = getSelection();
  const marked = !selection.isCollapsed && selection.containsNode(region, true);
  return marked || region.querySelector("input:checked, tr:focus-within");
}

async function refresh() {
  const response = await fetch(location.href, { headers: { "Trueup-Live": "1" } });
  if (response.status === 401) location.reload(); // signed out: that leads to the form
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const region of all("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (fresh && !inUse(region)) patch(region, fresh);
  }
}

async function poll() {
  if (!document.hidden) {
    document.getElementById("offline").hidden = await refresh().then(() => true, () => false);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

if (document.querySelector("[data-poll]")) setTimeout(poll, POLL_MILLISECONDS);

document.addEventListener("keydown", (event) => {
  const typing = event.target.isContentEditable || event.target.matches("textarea, select, input:not([type=checkbox])");
  // Whoever clicked in text that cannot be edited, and types, means no shortcut.
  const inText = getSelection().anchorNode?.parentElement?.closest(".rendered, .original, .aside");
  if (event.defaultPrevented) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    // A key that is held down must not approve the products that follow.
    if (!event.repeat) document.querySelector("[data-submit]")?.click();
  } else if (event.key === "Escape") {
    if (typing) event.target.blur();
    else getSelection().removeAllRanges();
  } else if (!(typing || inText || event.ctrlKey || event.metaKey || event.altKey)) {
    const target = all("[data-key]").find((each) => each.dataset.key === event.key);
    if (!target) return;
    event.preventDefault();
    if (target.matches("a, button")) target.click();
    else target.focus();
  }
});

// The second half of a double click would land on the next product's button.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest(".toolbar button") && event.preventDefault());

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-all]")) {
    for (const box of all("[name=row]")) box.checked = target.checked;
  }
  if (target.matches("[data-megabytes]")) {
    const limit = target.dataset.megabytes;
    const tooLarge = target.files[0]?.size > limit * 2 ** 20;
    target.setCustomValidity(tooLarge ? `This file is over the limit of ${limit} MB.` : "");
    target.reportValidity();
  }
  const counter = document.querySelector("[data-selected]");
  if (counter) counter.textContent = `${all("[name=row]:checked").length} selected`;
});

for (const form of all("[data-guarded]")) {
  let unsaved = "unsaved" in form.dataset;
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}
