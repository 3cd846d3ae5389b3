// A funnel: how many reach each step, how many are lost before it, and how long it takes.

const stepNumber = (p) => p.elements.length;

function reachView(p, most) {
  const lost = p.lost > 0 && ["lost", p.support, p.support + p.lost];
  const label = `${whole(p.support)} reach it${lost ? `, and ${whole(p.lost)} are lost` : ""}`;
  return track(label, { place: (x) => x / (most || 1) }, ["reached", 0, p.support], lost);
}

function timeColumn() {
  const uppers = patterns.map((p) => p.upper_quartile);
  const scale = timeScale(greatest(uppers, (upper) => upper), uppers);
  const view = (p) => {
    const half = `${p.lower_quartileText} – ${p.upper_quartileText}`;
    const plot = track(half, scale, ["box", p.lower_quartile, p.upper_quartile], ["median", p.median]);
    return [strong(p.medianText), " ", soft(half), plot];
  };
  const name = content.clock?.kind === "position" ? "Positions to this step" : "Time to this step";
  return {
    name: [name, scale.isLog && make("div", {}, "(logarithmic scale)")],
    tip: "From the step before: the median and the middle half",
    style: "takes optional",
    axis: scale.most > 0 && timeAxis(scale, content.tick, content.isDuration),
    view: (p) => ifDefined(p.median, () => view(p)),
  };
}

// The plot has the same words.
const ofAll = (p) => `${percent(p.share)} of all${content.countsRepeats ? " transactions" : ""}`;
const OF_BEFORE = "of the step before";

function stageView(p) {
  const reached = [strong(whole(p.support)), ` ${content.countsRepeats ? "matches " : ""}reach this step: ${ofAll(p)}`];
  return make("p", {}, reached, p.conversion >= 0 && `, and ${percent(p.conversion)} ${OF_BEFORE}`, ".");
}

KINDS.funnel = () => {
  const most = greatest(patterns, (p) => p.support + p.lost);
  const absent = patterns.find((p) => p.isAbsent);
  const worst = patterns.filter((p) => p.lost && !p.isAbsent).sort((a, b) => a.conversion - b.conversion)[0];
  const drop = (p) => `The steepest drop is before step ${stepNumber(p)}: ${percent(1 - p.conversion)} do not go on.`;
  const slip = (p) => `Step ${stepNumber(p)} names an item that is not in the data, so nothing can reach it.`;
  const reach = (p) => [strong(whole(p.support)), " ", soft(ofAll(p)), reachView(p, most)];
  const lost = (p) => p.conversion >= 0 && [percent(p.conversion), make("div", {}, soft(`${whole(p.lost)} lost`))];
  return {
    name: "Funnel",
    noun: "step",
    intro: ["How many get how far, in this order. ", absent ? strong(slip(absent)) : worst && strong(drop(worst))],
    isWide: true,
    first: worst,
    columns: [
      { name: "Step", view: (p) => [stepBadge(stepNumber(p) - 1), elementView(p.elements.at(-1))] },
      { name: "Reached", style: "reach", view: reach },
      { name: "Of the step before", tip: "The conversion", style: "number conversion", view: lost },
      timeColumn(),
    ],
    measures: stageView,
  };
};
