// A comparison of shops: search, sorting and paging of its rows, and each product's chart.
(async () => {
  const RANGE_DAYS = { "30d": 30, "1y": 365, all: Infinity };
  const [table, form, count, none, previous, next] = [".compared", "#filters", "#count", "#none", "#previous", "#next"]
    .map((selector) => document.querySelector(selector));
  if (!table) return;
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator("en", { numeric: true });
  let bodies = [...table.tBodies];
  let page = 1;

  /** The rows come as HTML from the same template as the first ones, in which scraped text is escaped. */
  const loadRows = async (number) => [...element("template", { innerHTML: await load(`rows-${number}.js`) }).content.children];
  try {
    if (facts.rowFiles) count.textContent = "Loading…";
    bodies = bodies.concat(...(await Promise.all(Array.from({ length: facts.rowFiles }, (_, number) => loadRows(number)))));
  } catch {
    count.textContent = "The other products could not be loaded. Try reloading the page.";
    return;
  }
  const rows = bodies.map((body, place) => ({ body, place, values: JSON.parse(body.dataset.values), kinds: body.dataset.kinds.split(" ") }));

  /** The address names a column by its number, from 1, with a minus for the highest first. */
  function sorted() {
    const sort = Number(parameter("sort"));
    const column = Math.abs(sort) - 1;
    if (!headings[column]) return rows;
    const compare = column ? (a, b) => a - b : collator.compare;
    return rows.toSorted(({ values: { [column]: a } }, { values: { [column]: b } }) => (a === null) - (b === null) || Math.sign(sort) * compare(a, b));
  }

  function draw() {
    const words = folded(parameter("q")).split(/\s+/).filter(Boolean);
    const searchable = (row) => (row.words ??= folded(row.body.querySelector(".offers").textContent));
    const found = sorted().filter((row) => (!form.show.value || row.kinds.includes(form.show.value)) && words.every((word) => searchable(row).includes(word)));
    const pages = Math.max(1, Math.ceil(found.length / facts.pageSize));
    page = Math.min(Math.max(parseInt(parameter("page"), 10) || 1, 1), pages);
    const start = (page - 1) * facts.pageSize;
    const visible = found.slice(start, start + facts.pageSize);
    for (const body of [...table.tBodies]) body.remove();
    table.append(...visible.map(({ body }) => body));
    const [first, last, total] = [start + 1, start + visible.length, found.length].map((n) => n.toLocaleString("en"));
    count.textContent = `${pages > 1 ? `${first} to ${last} of ` : ""}${total} ${found.length === 1 ? "product" : "products"}`;
    none.hidden = found.length > 0;
    previous.parentElement.hidden = pages === 1;
    previous.ariaDisabled = page === 1;
    next.ariaDisabled = page === pages;
    headings.forEach((heading, place) => {
      heading.ariaSort = { [place + 1]: "ascending", [-place - 1]: "descending" }[Number(parameter("sort"))] ?? null;
    });
    return visible;
  }

  function change(parameters) {
    setParameters({ page: "", ...parameters });
    draw();
  }

  /** Each shop's line within the range, and the lowest of them at every moment at which one moved. */
  function seriesOf({ lines, checked }, range) {
    const start = Math.max(facts.until - RANGE_DAYS[range] * 86400, Math.min(...lines.map(({ points }) => points[0][0])));
    const moments = [...new Set([start, ...lines.flatMap(({ points }) => points.map(([at]) => at))])].filter((at) => at >= start).sort((a, b) => a - b);
    const cut = lines.map(({ points, ...line }) => ({ ...line, points: moments.map((at) => [at, points.findLast(([since]) => since <= at)?.[1] ?? null]) }));
    const lowest = moments.map((at, place) => [at, Math.min(...cut.map(({ points }) => points[place][1] ?? Infinity))]);
    const points = lowest.filter(([, price]) => price < Infinity);
    const prices = points.map(([, price]) => price);
    return {
      points,
      lines: cut,
      stretches: lowest.flatMap(([from, price], place) => (price < Infinity ? [] : [{ from, to: moments[place + 1] ?? null, kind: "out" }])),
      min: Math.min(...prices),
      max: Math.max(...prices),
      current: lowest.at(-1)?.[1] < Infinity ? prices.at(-1) : null,
      last_checked_at: checked,
      until: facts.until,
    };
  }

  async function addChart({ place }, cell) {
    const host = element("div");
    const note = element("p", { className: "small muted" });
    cell.prepend(note, host);
    const loading = load(`charts-${Math.floor(place / facts.rowsAFile)}.js`).then((charts) => charts[place % facts.rowsAFile]);
    const { currency, unit, is_converted: isConverted } = (await loading.catch(() => null)) ?? {};
    note.append(`Each line is a shop’s ranked figure${unit ? ` for one ${unit}` : ""}, with a gap where it had none in stock. `);
    if (isConverted) note.append("The whole line is at today’s rate, so each step is the shop’s own. ");
    note.append("Current, minimum and maximum are those of the lowest.");
    scrapewatchChart(host, {
      label: "Lowest price",
      timeZone: "UTC",
      format: (value) => text(value, currency),
      load: async (range) => seriesOf(await loading, range),
    });
  }

  function toggle(row) {
    const detail = row.body.rows[1];
    detail.hidden = !detail.hidden;
    row.body.querySelector("button").ariaExpanded = !detail.hidden;
    if (row.wasOpened) return;
    row.wasOpened = true;
    detail.querySelector("code")?.before(document.querySelector("#forbid").content.cloneNode(true));
    addChart(row, detail.cells[0]);
  }

  headings.forEach((heading, place) => {
    const onclick = () => change({ sort: Number(parameter("sort")) === place + 1 ? -place - 1 : place + 1 });
    heading.replaceChildren(element("button", { type: "button", onclick }, heading.textContent));
  });
  table.addEventListener("click", ({ target }) => {
    const button = target.closest("th button[aria-expanded]");
    if (button) toggle(rows.find(({ body }) => body.contains(button)));
  });
  for (const [button, step] of [[previous, -1], [next, 1]]) {
    button.onclick = ({ detail: clicks }) => {
      if (button.ariaDisabled === "true") return;
      change({ page: page + step });
      (clicks ? form : button).scrollIntoView({ block: clicks ? "start" : "nearest" });
    };
  }
  for (const control of form.elements) control.value = parameter(control.name);
  form.hidden = false;
  form.oninput = ({ target }) => change({ [target.name]: target.value });
  form.onsubmit = (event) => event.preventDefault();
  const shown = draw();
  if (shown.length === 1) toggle(shown[0]);
})();
