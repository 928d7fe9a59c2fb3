// The toolbar's menu: which stores are allowed, whether prices are reported, and the account.

/** @param {string} id @param {(Node | string)[]} parts */
function fillSection(id, ...parts) {
  document.getElementById(id)?.replaceChildren(...parts);
}

/** @param {string} text */
function note(text) {
  return element("p", { className: "muted" }, text);
}

/** @param {string} text @param {() => Promise<unknown>} act @param {string} className */
function actionButton(text, act, className = "") {
  // The second half of a double click would land on the next store's Remove.
  const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && act().then(showAll, showProblem);
  return element("button", { className, onclick }, text);
}

/** @param {string} text @param {HTMLButtonElement} button */
function line(text, button) {
  button.ariaLabel = `${button.textContent} ${text}`;
  return element("div", { className: "line" }, element("p", {}, text), button);
}

async function showThisPage() {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  const url = URL.parse(tab?.url ?? "");
  if (!tab?.id || !url?.protocol.startsWith("http") || url.href.startsWith(trackerUrl("/"))) {
    return fillSection("here", note("Open a store's page, and allow the store here."));
  }
  const { id } = tab;
  const store = { origins: [`${url.protocol}//${url.hostname}/*`] };
  const heading = element("h2", {}, url.hostname);
  if (!(await chrome.permissions.contains(store))) {
    const allow = actionButton("Allow on this store", () => chrome.permissions.request(store), "primary");
    return fillSection("here", heading, note("Show price charts on its product pages."), allow);
  }
  const hasChart = await chrome.tabs.sendMessage(id, "any chart?").catch(() => null);
  if (hasChart !== false) return fillSection("here", heading, note("Its product pages show their price history."));
  const insist = actionButton("This is a product: show its chart", () => chrome.tabs.sendMessage(id, "insist"));
  return fillSection("here", heading, note("No product was found here, so nothing was sent."), insist);
}

async function showStores() {
  const lines = (await ask("allowed")).map((origin) =>
    line(
      origin.replace(/^.*:\/\/|\/\*$/g, ""),
      actionButton("Remove", () => chrome.permissions.remove({ origins: [origin] })),
    ),
  );
  fillSection("stores", ...(lines.length ? [element("h2", {}, "Allowed stores"), ...lines] : []));
}

async function showAccount() {
  const account = await ask("account");
  if (account)
    return fillSection(
      "account",
      line(
        account.email,
        actionButton("Unpair", () => ask("unpair")),
      ),
    );
  const pair = Object.assign(link("/extension", "Pair with your account"), { className: "button primary" });
  return fillSection("account", note("This browser is not paired yet."), pair);
}

/** @param {unknown} error */
function showProblem(error) {
  fillSection("account", element("p", { role: "alert" }, sentenceOf(error)));
}

function showAll() {
  return Promise.all([showThisPage(), showStores(), showAccount()]).catch(showProblem);
}

/** @param {HTMLInputElement} box */
async function followReporting(box) {
  box.checked = (await ask("settings")).reporting;
  box.addEventListener("change", () => chrome.storage.local.set({ reporting: box.checked }));
}

fillSection("watches", link("/watches", "Your watches"));
followReporting(/** @type {HTMLInputElement} */ (document.getElementById("reporting")));
showAll();
