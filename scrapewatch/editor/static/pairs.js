// Deciding pairs without leaving the page, by mouse or by keyboard.

import { all, post, showFailure } from "./dom.js";

/** @type {Record<string, string>} */
const VERDICTS = { s: "same", d: "different", u: "" };
/** @type {Record<string, number>} */
const MOVES = { j: 1, k: -1 };

const pairs = /** @type {HTMLFormElement[]} */ (all("[data-pair]"));
/** @type {HTMLFormElement[]} */
const decided = [];
let sending = Promise.resolve();
let unsent = 0;

/**
 * Shown at once, and sent in order, so that a quick hand loses nothing.
 * @param {HTMLFormElement} pair
 * @param {string} verdict
 */
function decide(pair, verdict) {
  const before = pair.dataset.verdict;
  const data = new FormData(pair);
  data.set("verdict", verdict);
  pair.dataset.verdict = verdict;
  if (verdict) decided.push(pair);
  const next = pairs.slice(pairs.indexOf(pair)).find((each) => !each.dataset.verdict);
  (next ?? pair).focus();
  unsent += 1;
  document.body.ariaBusy = "true";
  sending = sending.then(async () => {
    const response = await post(pair, data);
    if (!response?.ok) {
      pair.dataset.verdict = before;
      await showFailure(response, pair.parentElement ?? pair);
      pair.focus();
    }
    unsent -= 1;
    if (!unsent) document.body.ariaBusy = null;
  });
}

for (const pair of pairs) {
  pair.addEventListener("submit", (event) => {
    event.preventDefault();
    decide(pair, event.submitter?.getAttribute("value") ?? "");
  });
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement) return;
  const pair = pairs.find((each) => each.contains(document.activeElement));
  if (key in MOVES) {
    pairs[pair ? pairs.indexOf(pair) + MOVES[key] : 0]?.focus();
  } else if (key === "u") {
    const last = pair?.dataset.verdict ? pair : decided.findLast((each) => each.dataset.verdict);
    if (last) decide(last, "");
  } else if (key in VERDICTS && !event.repeat && pair?.querySelector(`[value="${VERDICTS[key]}"][name=verdict]`)) {
    decide(pair, VERDICTS[key]);
  }
});

addEventListener("beforeunload", (event) => unsent && event.preventDefault());

if (!document.querySelector("[autofocus]")) pairs[0]?.focus({ preventScroll: true });
