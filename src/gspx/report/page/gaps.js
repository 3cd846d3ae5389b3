// A box plot for the time that each step of a pattern takes.

function spreadsOf(pattern) {
  const last = pattern.elements.length - 1;
  const rows = pattern.elements.map((_, step) => ({
    name: step < last ? [stepBadge(step), "→ ", stepBadge(step + 1)] : "In all",
    values: spreadOf(pattern, step),
  }));
  // With one gap and no window, the whole match says the same again; with no gap, nothing.
  const usual = last === 1 ? rows[0].values : [0, 0, 0, 0, 0];
  return last < 2 && rows[last].values.every((value, i) => value === usual[i]) ? rows.slice(0, last) : rows;
}

function boxPlot([least, low, median, high, most], scale) {
  const label = `From ${duration(least)} to ${duration(most)}`;
  return track(label, scale, ["whisker", least, most], ["box", low, high], ["median", median]);
}

function axis(scale, unit) {
  const powers = Array.from({ length: 28 }, (_, i) => 10 ** (i - 9));
  const round = content.clock.takesDurations
    ? [1e-6, 1e-3, 1, 10, 60, 600, 3600, ...[0.25, 1, 3, 7, 14, 30, 90, 180, 365].map((days) => days * 86400)]
    : powers.flatMap((power) => [power, 2 * power, 5 * power]);
  const distance = (x) => Math.abs(scale.place(x) - 0.5);
  const middle = round
    .filter((x) => x >= unit && distance(x) < 0.17)
    .sort((a, b) => distance(a) - distance(b));
  const ticks = new Set([0, ...middle.slice(0, 1), scale.most]);
  return make("div", { class: "track axis" }, [...ticks].map((x) => placed(make("span", {}, duration(x)), scale, x)));
}

function gapsView(pattern, source) {
  const rows = spreadsOf(pattern);
  if (!rows.length) return [];
  const scale = timeScale(greatest(rows, ({ values }) => values[4]), rows.map(({ values }) => values[3]));
  const between = (a, b) => (duration(a) === duration(b) ? duration(a) : `${duration(a)} – ${duration(b)}`);
  const optionalCell = (tag, text) => make(tag, { class: "number optional" }, text);
  const head = ["Median", "Middle half"].map((name) => make("th", { class: "number" }, name));
  const body = rows.map(({ name, values }) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, name),
      make("td", { class: "plot" }, boxPlot(values, scale)),
      numberCell(duration(values[2])),
      make("td", { class: "number range" }, between(values[1], values[3])),
      optionalCell("td", duration(values[4])),
    ),
  );
  const heading = content.clock.kind === "position" ? "Positions between steps (1 is adjacent)" : "Time between steps";
  return [
    make("h3", {}, heading),
    hint(`From ${source}.`, scale.isLog && " The scale is logarithmic."),
    make(
      "table",
      { id: "gaps" },
      make("thead", {}, make("tr", {}, make("td", { colspan: 2 }), head, optionalCell("th", "Longest"))),
      make("tbody", {}, body),
      make("tfoot", {}, make("tr", {}, make("td", {}), make("td", { class: "plot" }, axis(scale, pattern.gaps.unit)))),
    ),
  ];
}
