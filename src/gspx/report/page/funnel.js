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
  const tip = `From the step before: the median and the middle half${scale.isLog ? ", on a logarithmic scale" : ""}`;
  return { name, tip, style: "takes optional", view: (p) => ifDefined(p.median, () => view(p)) };
}

function stageView(p) {
  const ofAll = `of ${plural(content.sequences, "sequence")} (${percent(p.share)})`;
  const reached = [strong(whole(p.support)), ` ${content.countsRepeats ? "matches" : ofAll} get this far.`];
  const before = [" Of those at the step before, ", strong(percent(p.conversion)), " go on."];
  return make("p", {}, reached, p.conversion >= 0 && before);
}

KINDS.funnel = () => {
  const most = greatest(patterns, (p) => p.support + p.lost);
  const worst = patterns.filter((p) => p.lost).sort((a, b) => a.conversion - b.conversion)[0];
  const drop = (p) => `The steepest drop is before step ${stepNumber(p)}: ${percent(1 - p.conversion)} do not go on.`;
  const reach = (p) => [strong(whole(p.support)), " ", soft(percent(p.share)), reachView(p, most)];
  const lost = (p) => p.conversion >= 0 && [percent(p.conversion), make("div", {}, soft(`${whole(p.lost)} lost`))];
  return {
    name: "Funnel",
    noun: "step",
    intro: ["How many get how far, in this order. ", worst && strong(drop(worst))],
    isWide: true,
    first: worst,
    columns: [
      { name: "Step", view: (p) => [stepBadge(stepNumber(p) - 1), elementView(p.elements.at(-1))] },
      { name: "Reached", style: "reach", view: reach },
      { name: "Conversion", tip: "Of those at the step before", style: "number", view: lost },
      timeColumn(),
    ],
    measures: stageView,
  };
};
