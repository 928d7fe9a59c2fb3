// What every page of the editor does: say that it is busy, add and remove rows, and follow a run.

import { all, byId, say } from "./dom.js";

const POLL_MILLISECONDS = 500;
let hasUnsavedWork = document.querySelector('[data-guards="typed"]') !== null;

/** Shows only the inputs that belong to each rule's `when`, and to the shops that each comparison has. */
function showWhatApplies() {
  for (const rule of all("[data-rule]")) {
    const when = /** @type {HTMLSelectElement} */ (rule.querySelector("[data-chooses]")).value;
    for (const part of all("[data-when]", rule)) part.hidden = !part.dataset.when?.split(" ").includes(when);
  }
  for (const comparison of all("[data-comparison]")) {
    const shops = all(":checked[type=checkbox]", comparison).map((box) => box.getAttribute("value"));
    for (const part of all("[data-shop]", comparison)) part.hidden = !shops.includes(part.dataset.shop ?? "");
  }
}

/** @param {HTMLElement} button Followed by the template of its row. */
function addRow(button) {
  const rows = byId(button.dataset.adds ?? "");
  const id = `new${Date.now()}${rows.children.length}`;
  rows.insertAdjacentHTML("beforeend", button.nextElementSibling?.innerHTML.replaceAll("NEW_ROW", id) ?? "");
  showWhatApplies();
  all(
    "[data-chooses], input:not([type=hidden]), select:not([name$=channels])",
    rows.lastElementChild ?? rows,
  )[0]?.focus();
}

/** @param {HTMLElement} button */
function removeRow(button) {
  const adder = button.closest("section")?.querySelector("[data-adds]");
  button.closest("li")?.remove();
  if (adder instanceof HTMLElement) adder.focus();
}

/** @param {HTMLElement} button */
function tryExample(button) {
  const box = /** @type {HTMLInputElement} */ (byId("url"));
  box.value = button.dataset.example ?? "";
  box.form?.requestSubmit();
}

/** @param {string} address */
async function followRun(address) {
  const response = await fetch(address).catch(() => null);
  if (response?.status !== 200) {
    // The states of all sources have changed, but an address that is being typed must not be lost.
    sessionStorage.setItem("url", /** @type {HTMLInputElement} */ (byId("url")).value);
    location.assign(/** @type {HTMLAnchorElement} */ (all(".brand")[0]).href);
    return;
  }
  const run = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("run");
  if (run && run.innerHTML !== byId("run").innerHTML) byId("run").innerHTML = run.innerHTML;
  setTimeout(followRun, POLL_MILLISECONDS, address);
}

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (!button) return;
  if ("adds" in button.dataset) addRow(button);
  if ("removes" in button.dataset) removeRow(button);
  if ("example" in button.dataset) tryExample(button);
  hasUnsavedWork ||= "adds" in button.dataset || "removes" in button.dataset;
});

document.addEventListener("input", (event) => {
  hasUnsavedWork ||= event.target instanceof Element && event.target.closest("[data-guards]") !== null;
  showWhatApplies();
});

document.addEventListener("formdata", (event) => {
  // An input that no longer applies is sent empty, which takes its setting out.
  for (const input of all(
    "[data-when][hidden] [name], [data-shop][hidden] [name]",
    /** @type {Element} */ (event.target),
  )) {
    event.formData.set(input.getAttribute("name") ?? "", "");
  }
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented) return;
  if (byId("busy").textContent) return event.preventDefault();
  if ("guards" in form.dataset) hasUnsavedWork = false;
  // The user may yet choose to stay, and nothing tells us so.
  if (!hasUnsavedWork) say(event.submitter?.dataset.busy ?? form.dataset.busy ?? "");
});

addEventListener("beforeunload", (event) => hasUnsavedWork && event.preventDefault());
addEventListener("pageshow", () => say(""));

showWhatApplies();
(all("[aria-invalid]")[0] ?? document.getElementById("mistakes"))?.focus();
const address = document.getElementById("url");
if (address instanceof HTMLInputElement) address.value ||= sessionStorage.getItem("url") ?? "";
sessionStorage.removeItem("url");
const progress = document.getElementById("run")?.dataset.progress;
if (progress) followRun(progress);
