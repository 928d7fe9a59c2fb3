// One item's page: its chart, its fields and its past values.
(async () => {
  const RANGE_DAYS = { "30d": 30, "1y": 365, all: Infinity };
  const FIRST_ENTRIES = 12;
  const find = (selector) => document.querySelector(selector);
  const day = (seconds) => new Date(seconds * 1000).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
  const seriesName = (field, variant) => (variant ? `${field} of ${variant}` : field);

  async function loadItem(id) {
    if (!/^[0-9a-f]{16}$/.test(id) || !facts.shards) return undefined;
    const [name, state, cells, past] = (await load(`items-${parseInt(id.slice(0, 6), 16) % facts.shards}.js`))[id] ?? [];
    return past && { name, state, cells, ...past, last_seen: past.last_seen ?? facts.lastChecked };
  }

  function showHeading(item) {
    find("h1").textContent = item.name;
    document.title = `${item.name} · ${document.title}`;
    if (item.state === "doubted") find("#doubted")?.removeAttribute("hidden");
    const isSoldOut = item.cells[places.get("in_stock")] === false;
    const kind = item.state === "seen" ? isSoldOut && "sold_out" : item.state;
    find("#standing").append(kind ? badge(kind) : "", `First seen ${day(item.first_seen)} · last seen ${day(item.last_seen)}`);
  }

  function showFields({ cells, texts }) {
    const row = ({ name, place, currency }) =>
      element("tr", {}, element("th", { scope: "row" }, name), element("td", {}, linked(text(cells[place], cells[currency]))));
    find("#fields tbody").append(...columns.filter(({ name }) => !Object.hasOwn(texts, name)).map(row));
  }

  function step(percent, currency) {
    const tone = !currency ? "info" : percent.startsWith("+") ? "bad" : "good";
    return percent && element("span", { className: `badge percent ${tone}` }, percent);
  }

  /** Of a list, only the entries that the other lacks. */
  function without(value, other) {
    if (!Array.isArray(value) || !Array.isArray(other)) return value;
    const shared = new Set(other.map((each) => JSON.stringify(each)));
    return value.filter((each) => !shared.has(JSON.stringify(each)));
  }

  /** Tracked values reach back furthest; changes add what is not tracked, for as long as snapshots are kept. */
  function pastEntries(item) {
    const tracked = new Set(item.values.map(([, field]) => field));
    const values = item.values.map(([at, field, variant, value, currency, percent]) => [at, seriesName(field, variant), step(percent, currency), text(value, currency)]);
    const edits = Object.entries(item.texts).flatMap(([field, { versions }]) =>
      versions.slice(1).filter((each) => each.is_start).map(({ at }) => [at, field, element("a", { href: `?id=${parameter("id")}&to=${at}` }, "Edited")]));
    // An untracked price has no currency of its own, but the item's holds if that never changed.
    const currencyOf = (field) => !item.changes.some((change) => change[2] === `${field}_currency`) && item.cells[places.get(`${field}_currency`)];
    const side = (field, value, other) => text(without(value, other), currencyOf(field));
    const changes = item.changes
      .filter(([, kind, field]) => kind !== "added" && !tracked.has(field))
      .map(([at, kind, field, before, after]) => [at, field || "listing", field ? `${side(field, before, after)} → ${side(field, after, before)}` : badge(kind)]);
    return [[item.first_seen, "listing", "First seen"], ...values, ...edits, ...changes].reverse().sort(([a], [b]) => b - a);
  }

  function showPast(item) {
    const entries = pastEntries(item);
    const row = ([at, what, ...value]) =>
      element("tr", {}, element("td", { className: "nowrap" }, day(at)), element("td", { className: "muted" }, what), element("td", {}, ...value));
    const more = find("#past button");
    const show = (count) => {
      find("#past tbody").replaceChildren(...entries.slice(0, count).map(row));
      more.hidden = count >= entries.length;
    };
    more.onclick = () => show(entries.length);
    show(FIRST_ENTRIES);
  }

  /** A long history comes already cut to each range and thinned. */
  function pointsIn(chart, range) {
    if (chart.ranges) return chart.ranges[range];
    const start = facts.until - RANGE_DAYS[range] * 86400;
    const inForce = chart.points.findLast(([at]) => at <= start);
    return [...(inForce ? [[start, inForce[1]]] : []), ...chart.points.filter(([at]) => at > start)];
  }

  function series(item, chart, range) {
    const points = pointsIn(chart, range);
    const values = points.map(([, value]) => value);
    const isBlank = chart.stretches.some(({ kind, to }) => kind === "blank" && to === null);
    return {
      points,
      min: Math.min(...values),
      max: Math.max(...values),
      current: isBlank || item.state === "gone" ? null : values.at(-1),
      last_checked_at: item.last_seen,
      until: facts.until,
      stretches: [...facts.unchecked, ...item.stretches, ...chart.stretches],
    };
  }

  function lowest({ lowest: [at, value], known_since: since, currency }) {
    const name = since ? `Lowest since ${day(since)}` : "All-time low";
    return [`${name}: `, element("strong", {}, text(value, currency)), `, first seen on ${day(at)}`];
  }

  function showCharts(item) {
    const { charts } = item;
    const names = charts.map(({ field, variant }) => seriesName(field, variant));
    const picker = find("#charts select");
    const draw = () => {
      const chart = charts[picker.selectedIndex];
      find("#lowest").replaceChildren(...(chart.lowest ? lowest(chart) : []));
      scrapewatchChart(find("#chart"), {
        label: picker.value,
        range: parameter("range"),
        timeZone: "UTC",
        load: (range) => series(item, chart, range),
        format: (value) => text(value, chart.currency),
        onRange: (range) => setParameters({ range }),
      });
    };
    picker.append(...names.map((name) => new Option(name, name, false, name === parameter("value"))));
    picker.parentElement.hidden = charts.length === 1;
    picker.onchange = () => {
      setParameters({ value: picker.value });
      draw();
    };
    draw();
  }

  const item = await loadItem(parameter("id")).catch(() => {
    find("#missing").textContent = "The item could not be loaded. Try reloading the page.";
  });
  find(item ? "#item" : "#missing").hidden = false;
  if (!item) return;
  showHeading(item);
  showFields(item);
  showPast(item);
  const texts = Object.entries(item.texts).map(([field, text]) => versionsCard(field, text));
  find("#charts").after(...texts);
  if (item.charts.length) showCharts(item);
  else if (texts.length) find("#charts").remove();
  else find("#charts").replaceChildren(element("p", { className: "empty" }, "No chart: the source tracks no number for this item."));
})();
