// What only the reader's browser can know: today's date, and whether the page came from a server.
(() => {
  const stale = document.querySelector("#stale");
  const now = Date.now() / 1000;
  if (stale && now > Number(stale.dataset.at)) {
    const hours = Math.max(1, Math.floor((now - Number(stale.dataset.started)) / 3600));
    const [count, unit] = hours < 48 ? [hours, "hour"] : [Math.floor(hours / 24), "day"];
    stale.querySelector("span").textContent = count.toLocaleString("en-GB", { style: "unit", unit, unitDisplay: "long" });
    stale.hidden = false;
  }

  for (const button of navigator.clipboard ? document.querySelectorAll(".copyable button") : []) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(button.previousElementSibling.textContent);
      button.textContent = "Copied";
    });
  }

  // The trace viewer needs a service worker, which browsers allow only over https and on loopback.
  if (location.protocol !== "file:" && isSecureContext) return;
  for (const link of document.querySelectorAll("[data-needs-server]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const explanation = link.closest(".recording").querySelector("[data-without-server]");
      explanation.hidden = false;
      explanation.focus();
    });
  }
})();
