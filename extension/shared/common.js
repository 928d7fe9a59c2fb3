// What the popup and the scripts in pages share. Those cannot be modules, so these are globals.

/** @typedef {import("../worker/main.js").Requests} Requests */

/**
 * Only the worker holds the key and may reach the tracker.
 * @template {keyof Requests} Name
 * @param {Name} name
 * @param {Parameters<Requests[Name]>} values
 * @returns {Promise<Awaited<ReturnType<Requests[Name]>>>}
 */
async function ask(name, ...values) {
  const { result, error } = await chrome.runtime.sendMessage({ name, values });
  if (error) throw Object.assign(new Error(error.message), { name: error.name });
  return result;
}

/**
 * Text stays text: no HTML is built from strings.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {string} path */
function trackerUrl(path) {
  return new URL(path, chrome.runtime.getManifest().homepage_url).href;
}

/** To a page of the tracker. @param {string} path @param {string} text */
function link(path, text) {
  return element("a", { href: trackerUrl(path), target: "_blank", rel: "noreferrer" }, text);
}

/** @param {unknown} error */
function sentenceOf(error) {
  const text = error instanceof Error ? error.message : String(error);
  return `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;
}
