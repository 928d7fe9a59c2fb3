// The panel's last row: a target and a button, or the watch that is already set.

/** @typedef {import("../worker/tracker.js").Watch} Watch */

const SUGGESTED_SHARE = 0.9;
const HIGHEST_TARGET = 10 ** 12;
const DOUBLE_CLICK = 500;

class WatchForm {
  form = element("form", { className: "watch" });
  #target = element("input", { type: "number", required: true });
  #isTyped = false;
  #pressedAt = -Infinity;
  #prices = { tracker: Infinity, page: Infinity };

  /**
   * @param {number} listing
   * @param {string} currency
   * @param {(watch: Watch | undefined) => void} onChange
   */
  constructor(listing, currency, onChange) {
    this.listing = listing;
    this.currency = currency;
    this.onChange = onChange;
    this.digits = digitsOf(currency);
    this.unit = 10 ** this.digits;
    this.#target.min = this.#target.step = `${1 / this.unit}`;
    this.#target.addEventListener("input", () => {
      this.#isTyped = true;
      this.#pressedAt = -Infinity;
    });
  }

  /**
   * The suggestion stays under the price of both the tracker and the page, until the user has typed a target.
   * @param {"tracker" | "page"} source
   * @param {number | null} price
   */
  suggestFor(source, price) {
    this.#prices[source] = price ?? Infinity;
    const cents = Math.min(...Object.values(this.#prices));
    if (this.#isTyped || cents === Infinity) return;
    this.#target.value = (Math.max(1, Math.floor(cents * SUGGESTED_SHARE)) / this.unit).toFixed(this.digits);
  }

  /** @param {Watch | undefined} watch */
  show(watch) {
    const problem = element("p", { className: "problem", role: "alert" });
    const button = element("button", { className: watch ? "" : "primary" }, watch ? "Stop watching" : "Watch");
    const field = element("label", {}, "Tell me at", this.#target, `${this.currency} or less`);
    this.form.replaceChildren(watch ? this.#status(watch) : field, button, problem);
    // The system's own count also covers those who have set a slower double click.
    button.onclick = (event) => event.detail < 2;
    this.form.onsubmit = async (event) => {
      event.preventDefault();
      // Watch and Stop take each other's place, so a double click would undo itself.
      if (event.timeStamp - this.#pressedAt < DOUBLE_CLICK) return;
      this.#pressedAt = event.timeStamp;
      button.disabled = true;
      try {
        const changed = await this.#toggle(watch);
        this.show(changed);
        this.form.querySelector("button")?.focus();
        this.onChange(changed);
      } catch (error) {
        problem.textContent = sentenceOf(error);
        this.#pressedAt = -Infinity;
        button.disabled = false;
      }
    };
  }

  /** Another watch may cover the listing too, and is then the one to show. @param {Watch | undefined} watch */
  async #toggle(watch) {
    if (!watch) return ask("watch", this.listing, this.#targetCents());
    await ask("unwatch", watch.watch_id);
    return (await ask("watches", this.listing)).watches.at(0);
  }

  #targetCents() {
    const cents = Math.round(this.#target.valueAsNumber * this.unit);
    if (cents > HIGHEST_TARGET) throw new Error("the target is too high");
    return cents;
  }

  /** @param {Watch} watch */
  #status(watch) {
    const price = scrapewatchMoney(this.currency, this.digits)(watch.target_price_cents);
    const isPaused = watch.status === "paused";
    const badge = element("span", { className: isPaused ? "badge" : "badge good" }, isPaused ? "Paused" : "Watching");
    return element("p", { role: "status" }, badge, " ", link(`/watches/${watch.watch_id}`, `for ${price} or less`));
  }
}
