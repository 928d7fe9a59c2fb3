// The watched page in its frame: outlining what is read, and finding the element that the user means.
// The frame runs no script of its own. This one reaches into it.

import { all, byId } from "./dom.js";

const NUMBER = "scrapewatch-element";
const NARROWEST_DESKTOP = 1024;
const CONTROLS = "a, button, input, select, textarea, label, summary, [role=button]";

/** @typedef {{rows: number[], fields: Record<string, number[]>, hues: Record<string, number>, next: number[], text: number[], left_out: number[]}} Outlines */

export class Stage {
  frame = /** @type {HTMLIFrameElement} */ (byId("frame"));
  box = byId("window");
  scale = 1;
  /** @type {Element | null} */
  pointed = null;
  /** While the menu is open, the mouse does not move the choice. */
  isHeld = false;
  /** @type {Document | null} The page that is listened to. */
  adopted = null;

  /**
   * @param {() => Outlines} outlines
   * @param {{choose: (element: Element) => void, cancel: () => void, tell: (text: string) => void}} on
   */
  constructor(outlines, on) {
    this.outlines = outlines;
    this.on = on;
    new ResizeObserver(() => this.fit()).observe(this.box);
    this.box.addEventListener("keydown", (event) => this.press(event));
    // `load` waits for every picture, and those come at a polite pace.
    setInterval(() => this.adopt(), 100);
  }

  get page() {
    return /** @type {Document} */ (this.frame.contentDocument);
  }

  /** A wide screen shows the page as a desktop would, made smaller where it must be. */
  fit() {
    const { clientWidth: width, clientHeight: height } = this.box;
    this.scale = innerWidth < 960 ? 1 : Math.min(1, width / NARROWEST_DESKTOP);
    const size = { width: `${width / this.scale}px`, height: `${height / this.scale}px` };
    Object.assign(this.frame.style, size, { transform: `scale(${this.scale})` });
  }

  adopt() {
    const page = this.page;
    const isReady = page?.documentElement?.hasAttribute(NUMBER) && page.readyState !== "loading";
    if (!isReady || page === this.adopted) return;
    this.adopted = page;
    if (!hearsEvents(page)) {
      // WebKit tells nobody of a frame's events unless it may run scripts. Its policy still lets none run.
      this.frame.sandbox.add("allow-scripts");
      page.location.reload();
      return;
    }
    page.addEventListener("mousemove", (event) => this.isHeld || this.point(meantAt(page, event)));
    page.documentElement.addEventListener("mouseleave", () => this.isHeld || this.point(null));
    page.addEventListener("mousedown", (event) => event.target !== page.documentElement && event.preventDefault());
    page.addEventListener("keydown", (event) => this.press(event));
    page.addEventListener("click", (event) => {
      event.preventDefault();
      this.point(meantAt(page, event));
      if (this.pointed) this.on.choose(this.pointed);
    });
    this.outline(true);
    page.body?.setAttribute("scrapewatch-ready", "");
    for (const sheet of all("link", page)) sheet.addEventListener("load", () => this.outline(true));
  }

  /** @param {boolean} scrolls Whether to bring what is read into view. */
  outline(scrolls) {
    const page = this.adopted;
    if (!page) return;
    const { rows, fields, hues, next, text, left_out } = this.outlines();
    const elements = new Map(all(`[${NUMBER}]`, page).map((each) => [Number(each.getAttribute(NUMBER)), each]));
    /** @type {(name: string, numbers: number[], value?: unknown) => void} */
    const mark = (name, numbers, value = "") => {
      for (const number of numbers) elements.get(number)?.setAttribute(`scrapewatch-${name}`, String(value));
    };
    for (const name of ["row", "hue", "next", "text", "left-out"]) {
      for (const each of all(`[scrapewatch-${name}]`, page)) each.removeAttribute(`scrapewatch-${name}`);
    }
    mark("row", rows);
    mark("next", next);
    mark("text", text);
    mark("left-out", left_out);
    for (const [name, numbers] of Object.entries(fields).reverse()) mark("hue", numbers, hues[name]);
    const read = all("[scrapewatch-row], [scrapewatch-hue], [scrapewatch-text]", page);
    for (const row of all("[scrapewatch-row]", page)) reveal(row);
    const first = read.find((each) => each.getClientRects().length);
    const top = first?.getBoundingClientRect().top ?? 0;
    const height = page.documentElement.clientHeight;
    if (scrolls && (top < 0 || top > 0.7 * height)) page.defaultView?.scrollBy(0, top - 0.2 * height);
  }

  /** @param {Element | null} element */
  point(element) {
    this.pointed?.removeAttribute("scrapewatch-pointed");
    this.pointed = element;
    element?.setAttribute("scrapewatch-pointed", "");
  }

  /** Points at the nearest box around that is larger. */
  widen() {
    const area = (/** @type {Element} */ each) =>
      each.getBoundingClientRect().width * each.getBoundingClientRect().height;
    let box = this.pointed?.parentElement;
    while (box?.parentElement && this.pointed && area(box) <= area(this.pointed)) box = box.parentElement;
    if (box && box !== this.page.documentElement) this.point(box);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "Escape") return this.on.cancel();
    if (event.key === "Enter" && this.pointed) this.on.choose(this.pointed);
    else if (event.key === "ArrowLeft") this.widen();
    else if (event.key === "ArrowDown" || event.key === "ArrowRight") this.step(1);
    else if (event.key === "ArrowUp") this.step(-1);
    else if (event.key === "PageDown" || event.key === "PageUp") this.step(event.key === "PageDown" ? 20 : -20);
    else return;
    event.preventDefault();
    if (event.key !== "Enter" && this.pointed) this.on.tell(describe(this.pointed));
  }

  /** @param {number} by Starts at the first thing that is read. */
  step(by) {
    const parts = all("body *", this.page).filter((each) => isPart(each) && each.checkVisibility());
    const from = this.pointed ?? this.page.querySelector("[scrapewatch-row], [scrapewatch-hue], [scrapewatch-text]");
    const isAtOrAfter = (/** @type {Element} */ each) =>
      !from || each === from || from.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING;
    const here = parts.findIndex(isAtOrAfter);
    const place = here + (parts[here] === this.pointed || by < 0 ? by : 0);
    this.point(parts[Math.max(0, Math.min(place, parts.length - 1))] ?? null);
    this.pointed?.scrollIntoView({ block: "nearest" });
  }

  /** Where the pointed element is, from the corner of the stage. */
  get place() {
    const { left, top, bottom } = this.pointed?.getBoundingClientRect() ?? new DOMRect();
    const above = this.box.offsetTop;
    return { left: left * this.scale, top: top * this.scale + above, bottom: bottom * this.scale + above };
  }

  /** Hides the whole banner or dialog that the pointed element is in. */
  hidePointed() {
    let cover = this.pointed;
    for (let box = cover; box && box !== this.page.body; box = box.parentElement) {
      if (getComputedStyle(box).position === "fixed") cover = box;
    }
    cover?.setAttribute("scrapewatch-hidden", "");
  }
}

/** @param {Element} element */
export const numberOf = (element) => element.closest(`[${NUMBER}]`)?.getAttribute(NUMBER) ?? "";

/** @param {Element} element */
export function describe(element) {
  const shown = element.matches("select") ? "" : element.textContent;
  const names = ["aria-label", "alt", "placeholder", "name"].map((name) => element.getAttribute(name));
  return (
    [shown, ...names, element.localName]
      .find((text) => text?.trim())
      ?.replace(/\s+/g, " ")
      .trim()
      .slice(0, 80) ?? ""
  );
}

/**
 * The words of the menu's `data-for` that fit.
 * @param {Element} element
 */
export function kindsOf(element) {
  if (element.matches("select")) return ["any", "select"];
  if (element.matches("input[type=password]")) return ["any", "password"];
  const pressed = "[type=submit], [type=button], [type=checkbox], [type=radio], [type=image]";
  if (element.matches(`textarea, input:not(${pressed})`)) return ["any", "box"];
  const isInRow = element.closest("[scrapewatch-row]") !== null;
  // Outside the rows, a plain element may well be a button by way of a script.
  return ["any", "content", isInRow ? "row" : "", !isInRow || element.closest("button, input") ? "control" : ""];
}

/** @param {Element} element */
function isPart(element) {
  const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  return (
    hasText ||
    element.matches("img, input, select, textarea") ||
    (element.matches(CONTROLS) && !element.textContent?.trim())
  );
}

/**
 * Cards are often covered by an unseen link. The words under the mouse are meant, not that.
 * @param {Document} page
 * @param {MouseEvent} event
 */
function meantAt(page, { clientX: x, clientY: y }) {
  const stack = page.elementsFromPoint(x, y).filter((each) => each !== page.documentElement && !each.closest("svg"));
  const showsSomething = (/** @type {Element} */ each) => {
    const { left, right, top, bottom } = each.getBoundingClientRect();
    const isEmptyLink = each.matches("a") && !each.textContent?.trim();
    return isPart(each) && !isEmptyLink && left <= x && x <= right && top <= y && y <= bottom;
  };
  const row = stack[0]?.closest("[scrapewatch-row]");
  return (row && stack.find((each) => row.contains(each) && showsSomething(each))) || stack[0] || null;
}

/**
 * A script was to fade it in.
 * @param {Element} row
 */
function reveal(row) {
  for (let box = /** @type {Element | null} */ (row); box; box = box.parentElement) {
    const { opacity, visibility } = getComputedStyle(box);
    if (Number(opacity) < 0.1 || visibility === "hidden") box.setAttribute("scrapewatch-shown", "");
  }
}

/** @param {Document} page */
function hearsEvents(page) {
  let isHeard = false;
  page.addEventListener("probe", () => {
    isHeard = true;
  });
  page.dispatchEvent(new Event("probe"));
  return isHeard;
}
