// Predictors: the outcome with and without each, and its effect with the interval.

const points = (x) => `${x < 0 ? "−" : "+"}${Math.abs(100 * x).toFixed(1)}`;
const meanText = (p, name) => (content.isShare ? percent(p[name]) : p[`${name}Text`]);
const effectText = (p, name) => (content.isShare ? points(p[name]) : p[`${name}Text`].replace(/^-/, "−"));
const intervalText = (p) => `${effectText(p, "low")} to ${effectText(p, "high")}`;

// Zero, and the furthest round amount on each side that has room for one.
function effectAxis(scale, below, above) {
  const furthest = (most) => roundAmounts(content.isDuration).findLast((x) => x <= most && x > (below + above) / 6);
  const size = (x) => (content.isDuration ? inUnits(x) : rounded(content.isShare ? 100 * x : x));
  const ticks = [-furthest(below), 0, furthest(above)].filter(Number.isFinite);
  return axisOf(scale, ticks, (x) => (x ? `${x < 0 ? "−" : "+"}${size(Math.abs(x))}` : "0"));
}

function effectColumn() {
  const below = greatest(patterns, (p) => -(p.low ?? p.effect));
  const above = greatest(patterns, (p) => p.high ?? p.effect);
  const scale = { place: (x) => (x + below) / (above + below || 1) };
  const view = (p) => {
    const side = p.effect < 0 ? "lower" : "higher";
    const interval = content.heldOut > 0 && [`interval ${side}`, p.low, p.high];
    const label = interval ? intervalText(p) : "Not tested";
    return track(label, scale, ["zero", 0], interval, [`dot ${side}`, p.effect]);
  };
  const axis = effectAxis(scale, below, above);
  return { name: content.heldOut ? "95% interval" : "", style: "chart", axis, view };
}

function predictorView(p) {
  const unit = content.isShare ? " points" : "";
  const mean = (name) => strong(figure(meanText(p, name)));
  const where = content.heldOut ? `In the ${whole(content.heldOut)} held-out sequences, ` : "In all sequences, ";
  const test = content.heldOut
    ? [" ", figure(`(${intervalText(p)};`), " ", figure(`p-value ${p.p_valueText}).`)]
    : ". It was not tested.";
  return [
    inSequences(p),
    make(
      "p",
      {},
      [where, content.meaning, " is ", mean("with"), " with it and ", mean("without")],
      [" without. Beside the rows before it, its effect is ", strong(effectText(p, "effect"), unit), test],
    ),
    p.isOpposed && hint("The two point opposite ways: the rows before it account for more than the whole difference."),
    !p.exact && hint("The search ran out of its budget before it proved this the best row."),
  ];
}

KINDS.predictors = () => {
  const held = `${whole(content.heldOut)} held-out sequences`;
  const source = content.heldOut
    ? `Measured on ${held}, which played no part in choosing the rows. The intervals hold for all rows together.`
    : "No sequences were held out, so the rows are not tested, and may be chance.";
  const unit = content.isShare ? "In percentage points" : undefined;
  const mean = (name, title) => numberColumn(title, undefined, (p) => p[name], (_, p) => meanText(p, name), "optional");
  return {
    name: "Predictors",
    noun: "predictor",
    intro: [
      strong("What raises or lowers ", content.meaning, "? "),
      patterns.length > 0 && `${source} An effect is what a row adds to those before it, and need not be a cause.`,
      patterns.some((p) => p.isOpposed) && " A * marks one that goes against With and Without.",
    ],
    isWide: true,
    columns: [
      patternColumn("Pattern"),
      numberColumn("Sequences", "The share that hold the pattern", (p) => p.share, percent, "spare"),
      mean("with", "With"),
      mean("without", "Without"),
      numberColumn("Effect", unit, (p) => p.effect, (_, p) => [effectText(p, "effect"), p.isOpposed && "*"]),
      effectColumn(),
    ],
    measures: predictorView,
  };
};
