// Small helpers that the editor's scripts share.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export const all = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @param {string} doing What the editor is busy with. Empty when it is not. */
export function say(doing) {
  byId("busy").textContent = doing && `${doing}…`;
}

/**
 * Sends a form without leaving the page. Null if the editor does not answer.
 * @param {HTMLFormElement} form
 * @param {FormData} data
 */
export function post(form, data) {
  return fetch(form.action, { method: "POST", body: data }).catch(() => null);
}

/**
 * Says why a request came to nothing, at the top of an element.
 * @param {Response | null} response
 * @param {Element} place
 */
export async function showFailure(response, place) {
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const notice = document.createElement("p");
  notice.className = "notice bad";
  notice.role = "alert";
  notice.textContent =
    page.querySelector("[role=alert]")?.textContent ??
    "The editor does not answer. Is `scrapewatch edit` still running?";
  place.prepend(notice);
}

/**
 * Makes a node like another, and keeps what can stay. So focus, scrolling and a click under way survive.
 * @param {Element} node
 * @param {Element} model
 * @param {(input: Element) => boolean} isBeingTyped
 */
export function update(node, model, isBeingTyped) {
  for (const name of new Set([...node.getAttributeNames(), ...model.getAttributeNames()])) {
    const value = model.getAttribute(name);
    if (["style", "open", "sandbox"].includes(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const value = "value" in model ? model.value : null;
  updateChildren(node, model, isBeingTyped);
  if (node.matches("input, select, textarea") && !isBeingTyped(node)) {
    Object.assign(node, { value }, "checked" in model ? { checked: model.checked } : {});
  }
}

/** @type {typeof update} */
function updateChildren(node, model, isBeingTyped) {
  const wanted = [...model.childNodes];
  for (const [place, child] of wanted.entries()) {
    const rest = [...node.childNodes].slice(place, child instanceof Element && child.id ? undefined : place + 1);
    const match = rest.findIndex((each) => each.nodeName === child.nodeName && idOf(each) === idOf(child));
    if (match < 0) {
      node.insertBefore(child, rest[0] ?? null);
      continue;
    }
    for (const passed of rest.slice(0, match)) passed.remove();
    const old = rest[match];
    if (old instanceof Element && child instanceof Element) update(old, child, isBeingTyped);
    else if (old.nodeValue !== child.nodeValue) old.nodeValue = child.nodeValue;
  }
  for (const left of [...node.childNodes].slice(wanted.length)) left.remove();
}

/** @param {Node} node */
const idOf = (node) => (node instanceof Element ? node.id : "");
