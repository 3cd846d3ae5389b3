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
  const axis = timeAxis(scale, pattern.gaps.unit, content.clock.takesDurations);
  const heading = content.clock.kind === "position" ? "Positions between steps (1 is adjacent)" : "Time between steps";
  return [
    make("h3", {}, heading),
    hint(`From ${source}.`, scale.isLog && " The scale is logarithmic."),
    make(
      "table",
      { id: "gaps" },
      make("thead", {}, make("tr", {}, make("td", { colspan: 2 }), head, optionalCell("th", "Longest"))),
      make("tbody", {}, body),
      make("tfoot", {}, make("tr", {}, make("td", {}), make("td", { class: "plot" }, axis))),
    ),
  ];
}
