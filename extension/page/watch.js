// The panel's last row: a target and a button, or the watch that is already set.

/** @typedef {import("../worker/tracker.js").Watch} Watch */

const SUGGESTED_SHARE = 0.9;

/**
 * @param {{id: number, cents: number, currency: string}} listing
 * @param {Watch | undefined} watch
 * @param {(watch: Watch | undefined) => void} onChange
 */
function watchForm({ id, cents, currency }, watch, onChange) {
  const unit = 10 ** digitsOf(currency);
  const form = element("form", { className: "watch" });
  const problem = element("p", { className: "problem", role: "alert" });
  const target = element("input", { type: "number", required: true, min: `${1 / unit}`, step: `${1 / unit}` });
  const button = element("button", { className: watch ? "" : "primary" }, watch ? "Stop watching" : "Watch");
  if (watch) {
    const price = new Intl.NumberFormat("en", { style: "currency", currency }).format(watch.target_price_cents / unit);
    const isPaused = watch.status === "paused";
    const badge = element("span", { className: isPaused ? "badge" : "badge good" }, isPaused ? "Paused" : "Watching");
    form.append(
      element("p", { role: "status" }, badge, " ", link(`/watches/${watch.watch_id}`, `for ${price} or less`)),
    );
  } else {
    target.value = (Math.max(1, Math.floor(cents * SUGGESTED_SHARE)) / unit).toFixed(digitsOf(currency));
    form.append(element("label", {}, "Tell me at", target, `${currency} or less`));
  }
  form.append(button, problem);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      onChange(
        (await (watch ? ask("unwatch", watch.watch_id) : ask("watch", id, Math.round(target.valueAsNumber * unit)))) ??
          undefined,
      );
    } catch (error) {
      problem.textContent = sentenceOf(error);
      button.disabled = false;
    }
  });
  return form;
}
