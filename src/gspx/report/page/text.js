// Elements and wording. Strings only ever become text nodes, so a label cannot be markup.

const content = JSON.parse(document.getElementById("content").textContent);
const byId = (id) => document.getElementById(id);

const make = (tag, ...rest) => dress(document.createElement(tag), ...rest);
const draw = (tag, ...rest) => dress(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

function dress(element, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

const hint = (...text) => make("p", { class: "hint" }, text);
const note = (...text) => make("p", { class: "note" }, text);
const soft = (...text) => make("span", { class: "soft" }, text);
const strong = (...text) => make("strong", {}, text);
const figure = (...text) => make("span", { class: "figure" }, text);
const numberCell = (...text) => make("td", { class: "number" }, text);

const whole = new Intl.NumberFormat("en").format;
// Gaps come as 32-bit floats, which have seven digits.
const rounded = (x) => x.toLocaleString("en", { maximumSignificantDigits: x < 1e4 ? 4 : 7 });
const plural = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => `${share > 0 && share < 0.01 ? (100 * share).toPrecision(2) : (100 * share).toFixed(1)}%`;

const TIME_UNITS = [[86400, "d"], [3600, "h"], [60, "m"], [1, "s"], [1e-3, "ms"], [1e-6, "us"], [1e-9, "ns"]];

// An amount of the data's time: seconds, if its clock takes durations. Spelled as in gspx's tables.
const duration = (amount) => (content.clock.takesDurations ? inUnits(amount) : rounded(amount));

function inUnits(amount) {
  if (amount === 0) return "0";
  const count = (length, size) => Math.floor(length / size + 1e-6);
  const first = TIME_UNITS.findIndex(([size]) => count(amount, size));
  const [[size, unit], [part, smaller] = [Infinity]] = TIME_UNITS.slice(first);
  const rest = count(amount - size * count(amount, size), part);
  return `${count(amount, size)}${unit}${rest > 0 ? `\u00a0${rest}${smaller}` : ""}`;
}

const chip = (item) => make("bdi", { class: "item" }, content.labels[item]);
const arrow = () => make("span", { class: "arrow" }, "→\u00a0");
const stepBadge = (step) => make("span", { class: "step" }, String(step + 1));
const elementView = (element) => element.map((item, i) => [i > 0 && soft(" + "), chip(item)]);

function patternView(elements, numbered = false) {
  return elements.map((element, i) => [
    make("span", { class: "element" }, i > 0 && arrow(), make("span", {}, numbered && stepBadge(i), elementView(element))),
    " ",
  ]);
}

function shortPatternView(elements) {
  const steps = patternView(elements.length > 16 ? [...elements.slice(0, 8), ...elements.slice(-4)] : elements);
  if (elements.length > 16) steps.splice(8, 0, soft(`→ ${whole(elements.length - 12)} more steps `));
  return steps;
}

// The row that an arrow, Home or End key leads to in a list, if any.
function rowForKey(key, row, count) {
  const target = { ArrowDown: row + 1, ArrowUp: row - 1, Home: 0, End: count - 1 }[key];
  return target === undefined ? undefined : Math.max(0, Math.min(target, count - 1));
}

// Marks the chosen row, and makes it (or else the first) the list's one stop for the Tab key.
function markRow(rows, chosen) {
  [...rows].forEach((row, i) => {
    row.setAttribute("aria-selected", i === chosen);
    row.tabIndex = i === Math.max(chosen, 0) ? 0 : -1;
  });
}
