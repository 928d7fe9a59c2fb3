// The tracker's pages work without this, but for the chart and for push.

for (const host of document.querySelectorAll("[data-chart]")) {
  scrapewatchChart(host, {
    label: "Price history",
    target: Number(host.dataset.target) || null,
    async load(range) {
      // The browser would otherwise keep a chart for five minutes, beside a page that is newer.
      const answer = await fetch(`/v1/listings/${host.dataset.chart}/history?range=${range}`, { cache: "no-cache" });
      if (!answer.ok) throw new Error(`The history answered ${answer.status}`);
      return answer.json();
    },
  });
}

// A chart grows when its data comes, which would push a refused field and its message off the screen.
const refused = document.querySelector("input[autofocus]");
const keepInView = new ResizeObserver(() => {
  if (document.activeElement === refused) refused.scrollIntoView({ block: "center" });
});
if (refused) keepInView.observe(document.querySelector("main"));

// Times are written in UTC, and shown in the reader's own zone, as the chart's are.
const localTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
for (const part of document.querySelectorAll("[data-at]")) {
  part.textContent = (part.dataset.before ?? "") + localTime.format(Number(part.dataset.at) * 1000);
}

// The second half of a double click would press whatever has taken the button's place, such as Resume after Pause.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button, .button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

document.querySelector("form[data-submit]")?.submit();

/** Keep the parts marked `data-live` current; once the page no longer has them, it has become another. */
async function followPage(shown) {
  const answer = await fetch(location.href).catch(() => null);
  if (answer?.ok) {
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelectorAll("[data-live]");
    if (fresh.length !== shown.length) return location.reload();
    shown.forEach((part, index) => {
      if (part.innerHTML !== fresh[index].innerHTML) part.replaceChildren(...fresh[index].childNodes);
    });
  }
  setTimeout(followPage, 1000, shown);
}

const live = document.querySelectorAll("[data-live]");
if (live.length) setTimeout(followPage, 500, live);

async function offerPush(card) {
  const status = card.querySelector("[role=status]");
  const button = card.querySelector("button");
  const { pushManager } = await activated(await navigator.serviceWorker.register("/static/push-worker.js"));
  let subscription = await pushManager.getSubscription();
  // The browser's subscription may be that of another account.
  let isOn = JSON.parse(card.dataset.endpoints).includes(subscription?.endpoint);

  async function tell(method, query, body) {
    const headers = { "Content-Type": "application/json", "X-CSRF-Token": card.dataset.csrf };
    const answer = await fetch(`/v1/push/subscriptions${query}`, { method, headers, body });
    if (!answer.ok) throw new Error((await answer.json()).error.message);
  }

  async function toggle() {
    if (isOn) {
      await tell("DELETE", `?${new URLSearchParams({ endpoint: subscription.endpoint })}`);
      await subscription.unsubscribe();
    } else {
      subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: card.dataset.push });
      await tell("POST", "", JSON.stringify(subscription));
    }
    isOn = !isOn;
  }

  function show() {
    status.textContent = `Push is ${isOn ? "on" : "off"} in this browser.`;
    button.textContent = `Turn ${isOn ? "off" : "on"} push`;
    button.hidden = false;
  }

  button.addEventListener("click", async () => {
    button.disabled = true;
    await toggle().then(show, (error) => (status.textContent = `That did not work: ${error.message}`));
    button.disabled = false;
  });
  show();
}

/** `serviceWorker.ready` is only for a worker that controls the page, which ours has no need to. */
async function activated(registration) {
  while (!registration.active) {
    const worker = registration.installing ?? registration.waiting;
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  }
  return registration;
}

const pushCard = document.querySelector("[data-push]");
if (pushCard && "serviceWorker" in navigator && "PushManager" in window) offerPush(pushCard);
