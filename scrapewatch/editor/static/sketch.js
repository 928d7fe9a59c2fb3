// Correcting a source: each click or edit is sent at once, and the answer is worked into the page.

import { all, byId, post, say, showFailure, update } from "./dom.js";
import { describe, kindsOf, numberOf, Stage } from "./stage.js";

const form = /** @type {HTMLFormElement} */ (byId("sketch"));
const outlines = () => JSON.parse(form.dataset.outlines ?? "null");
/** Inputs that were edited after the last request went out. */
const typed = new Set();
let sending = Promise.resolve();
let isSaved = false;
/** @type {HTMLElement | null} The pressed "Point" button, which says what the next click means. */
let aim = null;
/** @type {Stage | null} */
let stage = null;

/**
 * Requests wait for each other, so that each starts from the answer before it.
 * @param {string} action
 * @param {string | undefined} busy What to say meanwhile, if it takes a while.
 */
function send(action, busy) {
  const ofMenu = [...new FormData(form)].filter(([name]) => /^(element|to_|may_)/.test(name));
  // Leaving an input sends it, and must not close the menu or end the aiming that made the user leave it.
  if (action) rest();
  sending = sending.then(async () => {
    const data = new FormData(form);
    for (const [name, value] of [...ofMenu, ["do", action]]) data.set(name, value);
    typed.clear();
    form.ariaBusy = "true";
    const slow = setTimeout(say, busy ? 0 : 700, busy ?? "Working");
    await take(await post(form, data), action);
    clearTimeout(slow);
    say("");
    form.ariaBusy = null;
  });
}

/**
 * @param {Response | null} response
 * @param {string} action
 */
async function take(response, action) {
  if (response?.status === 204) {
    isSaved = true;
    return location.assign(response.headers.get("location") ?? "");
  }
  if (!response?.ok) return showFailure(response, byId("troubles"));
  const model = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("sketch");
  if (!model) return;
  if (Boolean(stage) !== Boolean(model.querySelector("#frame"))) {
    isSaved = true;
    return location.reload();
  }
  if (stage) model.querySelector("#frame")?.setAttribute("src", pageAddress(model));
  if (stage?.isHeld) model.querySelector("#menu")?.replaceWith(byId("menu").cloneNode(true));
  update(form, model, (input) => typed.has(input) || input.id === "plain");
  showAim();
  stage?.outline(/^(point:list|answer|kind)/.test(action));
  const mistake = all("[aria-invalid]", form)[0];
  if (mistake && action) mistake.focus();
  if (byId("troubles").children.length) byId("troubles").scrollIntoView({ block: "nearest" });
  else if (/^(field|point):/.test(action)) byId("panel").scrollTo({ top: 0 });
  if (document.activeElement === document.body) byId("result").focus({ preventScroll: true });
}

/** @param {ParentNode} page */
function pageAddress(page) {
  const address = page.querySelector("#frame")?.getAttribute("src")?.replace("&plain=1", "");
  return `${address}${/** @type {HTMLInputElement} */ (byId("plain")).checked ? "&plain=1" : ""}`;
}

/** Closes the menu, and ends the aiming. */
function rest() {
  if (!stage) return;
  if (byId("menu").contains(document.activeElement)) stage.box.focus({ preventScroll: true });
  aim = null;
  stage.isHeld = false;
  byId("menu").hidden = true;
  showAim();
}

function showAim() {
  if (!stage) return;
  for (const button of all("[data-aim]", form)) button.ariaPressed = String(button === aim);
  byId("hint").textContent = aim ? `Click ${aim.dataset.asks}. Esc cancels.` : (byId("hint").dataset.usual ?? "");
  byId("hint").classList.toggle("aiming", aim !== null);
}

/** @param {HTMLElement} button */
function takeAim(button) {
  const isOff = aim === button;
  rest();
  if (isOff) return;
  aim = button;
  showAim();
  stage?.box.focus();
}

/** @param {Element} element */
function choose(element) {
  /** @type {HTMLInputElement} */ (byId("element")).value = numberOf(element);
  if (aim) return send(aim.dataset.aim ?? "", undefined);
  const [menu, kinds] = [byId("menu"), kindsOf(element)];
  byId("chosen").textContent = describe(element);
  for (const part of all("[data-for]", menu)) {
    part.hidden = !part.dataset.for?.split(" ").some((kind) => kinds.includes(kind));
  }
  const choices = all("option", element).map((each) => new Option(each.textContent ?? "", each.textContent?.trim()));
  byId("to_select").replaceChildren(...choices);
  menu.hidden = false;
  place(menu);
  if (document.activeElement !== byId("wider")) {
    const offered = all(".choices :is(input, select, button)", menu).filter((each) => each.checkVisibility());
    const hue = element.closest("[scrapewatch-hue]")?.getAttribute("scrapewatch-hue");
    (offered.find((each) => each.querySelector(`.hue-${hue}`)) ?? offered[0])?.focus({ preventScroll: true });
  }
}

/** @param {HTMLElement} menu Goes below the element, or above it, and stays on the stage. */
function place(menu) {
  if (!stage) return;
  stage.isHeld = true;
  const { left, top, bottom } = stage.place;
  const room = /** @type {HTMLElement} */ (menu.offsetParent);
  const lowest = room.clientHeight - menu.offsetHeight - 8;
  const above = top - menu.offsetHeight - 8;
  menu.style.left = `${Math.max(0, Math.min(left, room.clientWidth - menu.offsetWidth - 8))}px`;
  menu.style.top = `${Math.max(0, Math.min(bottom + 8 > lowest && above > 0 ? above : bottom + 8, lowest))}px`;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.submitter?.getAttribute("value") ?? "", event.submitter?.dataset.busy);
});

form.addEventListener("input", (event) => typed.add(event.target));

form.addEventListener("change", (event) => {
  const input = /** @type {HTMLElement} */ (event.target);
  if (input.id === "plain") byId("frame").setAttribute("src", pageAddress(form));
  else if (input.closest("#corrections") && !input.dataset.enter) send("", input.dataset.busy);
});

form.addEventListener("keydown", (event) => {
  const button = /** @type {HTMLElement} */ (event.target).dataset.enter;
  if (event.key === "Escape") rest();
  if (event.key === "Enter" && button) {
    event.preventDefault();
    byId(button).click();
  }
});

form.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  if (button?.dataset.aim) takeAim(button);
  if (button?.id === "hide") stage?.hidePointed();
  if (button?.id === "close" || button?.id === "hide") rest();
  if (button?.id === "wider") {
    stage?.widen();
    if (stage?.pointed) choose(stage.pointed);
  }
});

addEventListener("beforeunload", (event) => {
  if (!isSaved && !(/** @type {HTMLButtonElement} */ (byId("undo")).disabled)) event.preventDefault();
});

if (outlines()) {
  const tell = (/** @type {string} */ text) => {
    byId("hint").textContent = `“${text}”. Enter chooses it, ← widens.`;
  };
  stage = new Stage(outlines, { choose, cancel: rest, tell });
}
