// Small charts for the cells of a table. A scale's `place` takes a value to a share of the width.

function bar(share, colour) {
  const filled = make("span", { class: colour });
  filled.style.width = `${100 * (share || 0)}%`;
  return make("span", { class: "bar", "aria-hidden": true }, filled);
}

function placed(element, scale, from, to) {
  element.style.left = `${100 * scale.place(from)}%`;
  if (to !== undefined) element.style.width = `${100 * (scale.place(to) - scale.place(from))}%`;
  return element;
}

// Each part is a class, where it starts and, unless it is a point, where it ends.
function track(label, scale, ...parts) {
  const spans = parts.filter(Boolean).map(([name, from, to]) => placed(make("span", { class: name }), scale, from, to));
  return make("div", { class: "track", role: "img", title: label, "aria-label": label }, spans);
}

// Linear, unless a few long times would squeeze a box into a line. Each box goes up to one of `uppers`.
function timeScale(most, uppers) {
  const knee = uppers.reduce((least, upper) => Math.min(least, upper || least), most);
  if (most <= 25 * knee) return { most, place: (x) => x / (most || 1) };
  return { most, isLog: true, place: (x) => Math.log1p((4 * x) / knee) / Math.log1p((4 * most) / knee) };
}

// Rising amounts that suit a tick.
function roundAmounts(isDuration) {
  const days = [0.25, 1, 3, 7, 14, 30, 90, 180, 365].map((n) => n * 86400);
  if (isDuration) return [1e-6, 1e-3, 0.01, 0.1, 1, 10, 30, 60, 120, 300, 600, 1800, 3600, 10800, ...days];
  return Array.from({ length: 28 }, (_, i) => 10 ** (i - 9)).flatMap((power) => [power, 2 * power, 5 * power]);
}

function axisOf(scale, ticks, text) {
  return make("div", { class: "track axis" }, ticks.map((x) => placed(make("span", {}, text(x)), scale, x)));
}

// No tick is finer than `unit`.
function timeAxis(scale, unit, isDuration) {
  const distance = (x) => Math.abs(scale.place(x) - 0.5);
  const middle = roundAmounts(isDuration)
    .filter((x) => x >= unit && distance(x) < 0.17)
    .sort((a, b) => distance(a) - distance(b));
  return axisOf(scale, [...new Set([0, ...middle.slice(0, 1), scale.most])], isDuration ? inUnits : rounded);
}
