// A step chart with ranges, a pointer and keyboard read-out, and the same values as a table.
// It needs only style.css, builds no HTML from strings, and works inside a shadow root.

/**
 * @typedef {{from: number, to: number | null, kind: "out" | "unchecked" | "gone" | "blank"}} Stretch One that goes on has no `to`.
 * @typedef {{label: string, style: number, points: [number, number | null][]}} Line It has a gap where a value is null.
 * @typedef {object} Series Times are Unix seconds.
 * @property {[number, number][]} points Each value holds until the next.
 * @property {number | null} min
 * @property {number | null} max
 * @property {number | null} current
 * @property {number | null} last_checked_at
 * @property {string | null} [currency] Unless `format` is given, values are its minor units.
 * @property {number} [decimals] Of the minor unit. Browsers' own tables differ from ISO 4217.
 * @property {number} [until] The right edge. Default: the last check.
 * @property {Stretch[]} [stretches]
 * @property {Line[]} [lines] Drawn in place of `points`, which then give the read-out. All share their moments.
 *
 * @typedef {object} ChartOptions
 * @property {(range: string) => Series | Promise<Series>} load Called with "30d", "1y" or "all".
 * @property {string} [label]
 * @property {string} [range]
 * @property {number | null} [target] Drawn as a dashed line.
 * @property {(value: number) => string} [format]
 * @property {(range: string) => void} [onRange]
 * @property {string} [timeZone] Default: the reader's.
 */

/** For minor units. @type {(currency: string, decimals: number) => (value: number) => string} */
// `var` makes it a global that other classic scripts can call.
var scrapewatchMoney = (currency, decimals) => {
  const money = new Intl.NumberFormat("en", { style: "currency", currency, minimumFractionDigits: decimals });
  return (value) => money.format(value / 10 ** decimals);
};

/** @type {(host: Element, options: ChartOptions) => {refresh: () => Promise<void>}} */
var scrapewatchChart = (() => {
  const DAY = 86400;
  const RANGES = { "30d": "30 days", "1y": "1 year", all: "All time" };
  const STRETCHES = { out: "Out of stock", unchecked: "Not checked", gone: "Not listed", blank: "No value" };
  const LINE_STYLES = 6;
  const HEIGHT = 260;
  const EDGE = { top: 12, right: 12, bottom: 28 };

  /** @type {(node: Element, attributes: object, children: (Node | string)[]) => any} */
  function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
    node.append(...children);
    return node;
  }
  /** @type {(tag: string, attributes?: object, ...children: (Node | string)[]) => HTMLElement} */
  const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
  /** @type {(tag: string, attributes?: object, ...children: (Node | string)[]) => SVGElement} */
  const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  /** @type {(series: Series) => (value: number) => string} */
  function defaultFormat({ currency, decimals = 2 }) {
    return currency ? scrapewatchMoney(currency, decimals) : (value) => value.toLocaleString("en-GB");
  }

  /** Round values that enclose `low` to `high`. @type {(low: number, high: number) => number[]} */
  function ticks(low, high) {
    const span = high - low || Math.abs(high) / 5 || 1;
    const unit = 10 ** Math.floor(Math.log10(span / 4));
    const step = unit * ([1, 2, 5].find((factor) => span / (unit * factor) <= 5) ?? 10);
    const margin = span / (high > low ? 20 : 3);
    const first = Math.max(Math.floor((low - margin) / step), low >= 0 ? 0 : -Infinity);
    const count = Math.ceil((high + margin) / step) - first + 1;
    return Array.from({ length: count }, (_, index) => Number(((first + index) * step).toPrecision(12)));
  }

  class View {
    /** @param {Series} series @param {ChartOptions} options */
    constructor(series, options) {
      this.series = series;
      this.options = options;
      this.format = options.format ?? defaultFormat(series);
      this.points = series.points;
      this.lines = series.lines ?? [];
      this.seen = Math.max(series.last_checked_at ?? 0, this.points[this.points.length - 1][0]);
      this.end = Math.max(series.until ?? 0, this.seen);
      this.start = Math.min(this.points[0][0], this.end - 3600);
      // The drawing runs a little past the end, or what happened in the last check would have no width.
      this.edge = this.end + (this.end - this.start) / 40;
      this.stretches = (series.stretches ?? [])
        .map((stretch) => ({ ...stretch, to: stretch.to ?? Infinity }))
        .filter(({ from, to }) => to > this.start && from <= this.end);
    }

    /** @param {number} seconds @param {Intl.DateTimeFormatOptions} parts */
    date(seconds, parts = { dateStyle: "medium", timeStyle: "short" }) {
      return new Date(seconds * 1000).toLocaleString("en-GB", { ...parts, timeZone: this.options.timeZone });
    }

    figures() {
      const { min, max, current, last_checked_at: checked } = this.series;
      const values = Object.entries({ Current: current, Minimum: min, Maximum: max });
      const figures = values.map(([name, value]) => [name, value === null ? "–" : this.format(value)]);
      figures.push(["Last checked", checked ? `${this.date(checked)} ${this.options.timeZone ?? ""}`.trim() : "Never"]);
      return figures.map(([name, text]) => html("div", {}, html("dt", {}, name), html("dd", {}, text)));
    }

    legend() {
      const kinds = [...new Set(this.stretches.map(({ kind }) => kind))];
      const lines = this.lines.map(({ label, style }) => html("span", { class: `chart-key line line-${style % LINE_STYLES}` }, label));
      return [...lines, ...kinds.map((kind) => html("span", { class: `chart-key ${kind}` }, STRETCHES[kind]))];
    }

    /** Each line's value at that moment, in words. @param {number} at */
    valuesAt(at) {
      return this.lines.map(({ points }) => {
        const value = points.findLast(([moment]) => moment <= at)?.[1];
        return value == null ? "–" : this.format(value);
      });
    }

    /** The table's rows, the latest first. */
    entries() {
      if (this.lines.length) return this.lines[0].points.map(([at]) => ({ at, texts: this.valuesAt(at) })).reverse();
      return [
        ...this.points.map(([at, value]) => ({ at, texts: [this.format(value)] })),
        ...this.stretches.map(({ from, to, kind }) => ({ at: from, texts: [STRETCHES[kind] + (to < Infinity ? ` until ${this.date(to)}` : "")] })),
      ].sort((a, b) => b.at - a.at);
    }

    table() {
      const labels = this.lines.length ? this.lines.map(({ label }) => label) : [this.options.label ?? "Price"];
      const rows = this.entries().map(({ at, texts }) => html("tr", {}, ...[this.date(at), ...texts].map((text) => html("td", {}, text))));
      const head = html("tr", {}, ...["From", ...labels].map((label) => html("th", {}, label)));
      const table = html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows));
      return html("details", {}, html("summary", {}, "Show as a table"), table);
    }

    /** @param {number} width */
    scales(width) {
      const values = [this, ...this.lines].flatMap(({ points }) => points.flatMap(([, value]) => value ?? [])).concat(this.options.target ?? []);
      const levels = ticks(Math.min(...values), Math.max(...values));
      const left = 14 + 7 * Math.max(...levels.map((level) => this.format(level).length));
      const [low, high] = [levels[0], levels[levels.length - 1]];
      const [right, floor] = [width - EDGE.right, HEIGHT - EDGE.bottom];
      /** @param {number} at */
      const x = (at) => left + ((right - left) * (Math.min(Math.max(at, this.start), this.edge) - this.start)) / (this.edge - this.start);
      /** @param {number} value */
      const y = (value) => floor - ((floor - EDGE.top) * (value - low)) / (high - low);
      return { levels, left, right, floor, x, y };
    }

    /** @param {ReturnType<View["scales"]>} scales */
    axes({ levels, left, right, x, y }) {
      const span = this.end - this.start;
      /** @type {Intl.DateTimeFormatOptions} */
      let parts = { day: "numeric", month: "short" };
      if (span < 3 * DAY) parts = { weekday: "short", hour: "2-digit", minute: "2-digit" };
      if (span > 300 * DAY) parts = { month: "short", year: "numeric" };
      // Whole days back from the end, so that the labels stand under the nightly steps.
      const unit = span < 3 * DAY ? 3600 : DAY;
      const step = unit * Math.ceil(span / unit / Math.max(2, Math.floor((right - left) / 100)));
      const dates = Array.from({ length: Math.floor(span / step) + 1 }, (_, index) => {
        const at = this.end - index * step;
        const anchor = right - x(at) < 20 ? "end" : "middle";
        return svg("text", { x: x(at), y: HEIGHT - 8, "text-anchor": anchor }, this.date(at, parts));
      });
      const lines = levels.flatMap((level) => [
        svg("path", { class: "chart-grid", d: `M${left} ${y(level)}H${right}` }),
        svg("text", { x: left - 8, y: y(level) + 4, "text-anchor": "end" }, this.format(level)),
      ]);
      return [...lines, ...dates];
    }

    /** @param {ReturnType<View["scales"]>} scales */
    marks({ left, right, floor, x, y }) {
      const end = this.seen < this.end ? this.seen : this.edge;
      /** @param {Line["points"]} points */
      const steps = (points) => points.map(([at, value], place) => {
        if (value === null) return "";
        const start = points[place - 1]?.[1] == null ? `M${x(at)} ` : "V";
        return `${start}${y(value)}H${x(points[place + 1]?.[0] ?? end)}`;
      }).join("");
      if (this.lines.length) return this.lines.map(({ points, style }) => svg("path", { class: `chart-line line-${style % LINE_STYLES}`, d: steps(points) }));
      const line = steps(this.points);
      const { target } = this.options;
      const aim = target == null ? [] : [
        svg("path", { class: "chart-target", d: `M${left} ${y(target)}H${right}` }),
        svg("text", { x: left + 6, y: y(target) - 6 }, `Target ${this.format(target)}`),
      ];
      const area = svg("path", { class: "chart-area", d: `${line}V${floor}H${x(this.points[0][0])}Z` });
      return [area, svg("path", { class: "chart-line", d: line }), ...aim];
    }

    /** Not SVG, so that they share their fill with the legend. @param {ReturnType<View["scales"]>} scales */
    bands({ floor, x }) {
      return this.stretches.map(({ from, to, kind }) => {
        const band = html("div", { class: `chart-band ${kind}` });
        Object.assign(band.style, { left: `${x(from)}px`, width: `${x(to) - x(from)}px`, top: `${EDGE.top}px`, height: `${floor - EDGE.top}px` });
        return band;
      });
    }

    /** The drawing, which acts as a slider over the points. @param {number} width */
    plot(width) {
      const scales = this.scales(width);
      const last = this.points.length - 1;
      const rule = svg("path", { class: "chart-rule" });
      const dot = svg("circle", { class: "chart-dot", r: 4.5 });
      const tip = html("div", { class: "chart-tip" });
      const drawing = svg("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, "aria-hidden": true }, ...this.axes(scales), ...this.marks(scales), rule, dot);
      const slider = { role: "slider", tabindex: 0, "aria-valuemin": 0, "aria-valuemax": last };
      const plot = html("div", { class: "chart-plot", "aria-label": `${this.options.label ?? "Price"} over time`, ...slider }, ...this.bands(scales), drawing, tip);

      /** @param {number} index @param {number} at */
      const point = (index, at = this.points[index][0]) => {
        const value = this.points[index][1];
        const stretch = this.stretches.find(({ from, to }) => from <= at && at < to);
        const when = this.date(at, at === this.points[index][0] ? undefined : { dateStyle: "medium" });
        const note = stretch ? `${when} · ${STRETCHES[stretch.kind]}` : when;
        fill(dot, { cx: scales.x(Math.min(at, this.seen)), cy: scales.y(value) }, []);
        fill(rule, { d: `M${scales.x(at)} ${EDGE.top}V${scales.floor}` }, []);
        const values = this.lines.length ? this.valuesAt(at).map((text, place) => `${this.lines[place].label} ${text}`) : [this.format(value)];
        fill(plot, { "aria-valuenow": index, "aria-valuetext": [...values, note].join(", ") }, []);
        tip.replaceChildren(...values.map((text) => html("strong", {}, text)), note);
        const isFlipped = scales.x(at) > width / 2;
        const room = tip.offsetWidth + 10;
        tip.style.left = `${isFlipped ? Math.max(scales.x(at), room) : Math.min(scales.x(at), width - room)}px`;
        tip.classList.toggle("flipped", isFlipped);
      };
      /** @param {PointerEvent} event */
      const follow = ({ clientX, pointerType }) => {
        plot.classList.toggle("touched", pointerType !== "mouse");
        const share = (clientX - plot.getBoundingClientRect().left - scales.left) / (scales.right - scales.left);
        const at = Math.max(this.points[0][0], this.start + Math.min(share * (this.edge - this.start), this.end - this.start));
        point(this.points.filter(([moment]) => moment <= at).length - 1, at);
      };
      plot.addEventListener("pointerdown", follow);
      plot.addEventListener("pointermove", follow);
      // A finger leaves as soon as it lifts, and only then can its owner see the value.
      plot.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && point(last, this.seen));
      plot.addEventListener("blur", () => plot.classList.remove("touched"));
      plot.addEventListener("keydown", (event) => {
        const now = Number(plot.getAttribute("aria-valuenow"));
        const next = { ArrowLeft: now - 1, ArrowDown: now - 1, ArrowRight: now + 1, ArrowUp: now + 1, Home: 0, End: last }[event.key];
        if (next === undefined) return;
        event.preventDefault();
        point(Math.min(Math.max(next, 0), last));
      });
      point(last, this.seen);
      return plot;
    }
  }

  return (host, options) => {
    let range = options.range && Object.hasOwn(RANGES, options.range) ? options.range : "30d";
    let latest = 0;
    /** @type {View | null} */
    let view = null;
    const figures = html("dl", { class: "chart-figures" });
    const stage = html("div", { class: "chart-stage" });
    const foot = html("div", { class: "chart-foot" });
    const buttons = Object.entries(RANGES).map(([key, name]) => html("button", { type: "button", value: key }, name));
    const draw = () => view && stage.replaceChildren(view.plot(stage.clientWidth || 640));

    async function refresh() {
      const request = ++latest;
      for (const button of buttons) button.setAttribute("aria-pressed", String(button.getAttribute("value") === range));
      const series = await Promise.resolve(range).then(options.load).catch(() => null);
      if (request !== latest) return;
      view = series?.points.length ? new View(series, options) : null;
      figures.replaceChildren(...(view?.figures() ?? []));
      foot.replaceChildren(...(view ? [...view.legend(), view.table()] : []));
      const excuse = series ? "No values in this range." : "The history could not be loaded.";
      if (view) draw();
      else stage.replaceChildren(html("p", { class: "empty", role: "status" }, excuse));
    }

    for (const button of buttons) {
      button.addEventListener("click", () => {
        range = button.getAttribute("value") ?? range;
        options.onRange?.(range);
        refresh();
      });
    }
    const ranges = html("div", { class: "segmented", role: "group", "aria-label": "Range" }, ...buttons);
    host.classList.add("chart");
    host.replaceChildren(html("div", { class: "chart-head" }, figures, ranges), stage, foot);
    let width = stage.clientWidth;
    new ResizeObserver(() => {
      if (width !== stage.clientWidth) draw();
      width = stage.clientWidth;
    }).observe(stage);
    refresh();
    return { refresh };
  };
})();
