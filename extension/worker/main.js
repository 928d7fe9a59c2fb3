// The service worker: answers the popup and the scripts in pages.

import { publicKey } from "./key.js";
import { allowed, followPermissions, isAllowed, tellTabs } from "./stores.js";
import * as tracker from "./tracker.js";

/** @typedef {typeof FOR_STORES & typeof FOR_OURSELVES} Requests */

const FOR_STORES = {
  settings,
  equip,
  report,
  lookUp: tracker.lookUp,
  history: tracker.history,
  watches: tracker.watches,
  watch: tracker.watch,
  unwatch: tracker.unwatch,
};
const FOR_OURSELVES = { publicKey, allowed, account, unpair, catchUp };

/** @returns {Promise<{paired: boolean, reporting: boolean, recipes: import("./tracker.js").Recipe[]}>} */
function settings() {
  return chrome.storage.local.get({ paired: false, reporting: true, recipes: [] });
}

async function account() {
  const found = await tracker.account();
  await chrome.storage.local.set({ paired: found !== null });
  return found;
}

async function unpair() {
  await tracker.unpair();
  await account();
  await tellTabs();
}

async function catchUp() {
  await chrome.storage.local.set(await tracker.recipes());
  await tellTabs();
}

/** @param {import("./tracker.js").Observation} seen */
async function report(seen) {
  return (await settings()).reporting ? tracker.report(seen) : null;
}

/**
 * Gives the asking page the chart's script, which is a link in a checkout: a registered script may not be one.
 * The styles go back as text, so that no file of ours is open to web pages.
 * @this {chrome.runtime.MessageSender}
 */
async function equip() {
  await chrome.scripting.executeScript({ target: { tabId: this.tab?.id ?? 0 }, files: ["shared/chart.js"] });
  return Promise.all(["/shared/style.css", "/page/panel.css"].map(async (path) => (await fetch(path)).text()));
}

/** @param {{name: string, values: unknown[]}} request @param {chrome.runtime.MessageSender} sender */
async function answer({ name, values }, sender) {
  const { origin } = sender;
  const isOurs = origin === location.origin || origin === tracker.HOME.origin;
  if (!isOurs && !(await isAllowed(origin))) throw new Error("this store is not allowed");
  /** @type {Record<string, Function>} */
  const requests = isOurs ? { ...FOR_STORES, ...FOR_OURSELVES } : FOR_STORES;
  return requests[name].apply(sender, values);
}

chrome.runtime.onMessage.addListener((request, sender, respond) => {
  answer(request, sender).then(
    (result) => respond({ result }),
    ({ name, message }) => respond({ error: { name, message } }),
  );
  return true;
});
chrome.runtime.onInstalled.addListener(({ reason }) => {
  followPermissions();
  if (reason === "install") chrome.tabs.create({ url: tracker.HOME.href });
});
chrome.runtime.onStartup.addListener(async () => {
  if ((await settings()).paired) await catchUp().catch(console.warn);
});
chrome.permissions.onAdded.addListener(followPermissions);
chrome.permissions.onRemoved.addListener(followPermissions);
