// A contrast: each pattern's share of each group.

const GROUP_COLUMNS = 4; // with more groups, the table has the one that stands out and the rest
const groupName = (group) => make("bdi", {}, content.groups[group]);
const groupColour = (group) => (content.groups.length <= GROUP_COLUMNS ? `group-${group}` : undefined);
const shareIn = (p, group) => p.supports[group] / content.sizes[group];
const shareElsewhere = (p) => (p.support - p.supports[p.group]) / (content.sequences - content.sizes[p.group]);
const ratioOf = (p) => shareIn(p, p.group) / shareElsewhere(p);
const isSure = (p) => p.p_value < 0.05;

// All bars are on one scale.
const fullShare = () => greatest(patterns, (p) => Math.max(...p.supports.map((_, group) => shareIn(p, group))));

function groupColumns() {
  const most = fullShare();
  const column = (name, tip, key, colour) =>
    numberColumn(name, tip, key, (share) => withBar(percent(share), share / most, colour), "group");
  if (content.groups.length <= GROUP_COLUMNS) {
    const tip = (group) => `The share of its ${plural(content.sizes[group], "sequence")}`;
    return content.groups.map((_, group) =>
      column(groupName(group), tip(group), (p) => shareIn(p, group), groupColour(group)),
    );
  }
  return [
    { name: "Stands out", style: "name", rises: true, order: () => (p) => p.group, view: (p) => groupName(p.group) },
    column("There", "Its share of that group", (p) => shareIn(p, p.group), "group-1"),
    column("Elsewhere", "Its share of the other groups together", shareElsewhere, "group-0"),
  ];
}

function differenceView(p) {
  const ratio = ratioOf(p);
  const times = strong(ratio.toLocaleString("en", { maximumSignificantDigits: 3 }), " times");
  const where =
    ratio && Number.isFinite(ratio)
      ? [times, " as common in ", groupName(p.group), " as elsewhere"]
      : [ratio ? "Only in " : "Never in ", strong(groupName(p.group))];
  const order = [...content.groups.keys()].sort((a, b) => shareIn(p, b) - shareIn(p, a));
  const most = fullShare();
  const rows = order.map((group) =>
    make(
      "tr",
      {},
      make("td", { class: "name" }, groupName(group)),
      make("td", { class: "plot" }, bar(shareIn(p, group) / most, groupColour(group))),
      numberCell(percent(shareIn(p, group))),
      numberCell(soft(`${whole(p.supports[group])} of ${whole(content.sizes[group])}`)),
    ),
  );
  const chance = [" ", figure(`(p-value ${p.p_valueText}).`), !isSure(p) && " Chance can explain that."];
  return [make("p", {}, where, chance), make("table", { id: "groups" }, make("tbody", {}, rows))];
}

KINDS.contrast = () => {
  const sure = patterns.filter(isSure).length;
  const tested = plural(content.tested, "tested pattern");
  const pValue = (_, p) => (isSure(p) ? p.p_valueText : soft(p.p_valueText));
  return {
    name: "Differences",
    noun: "pattern",
    intro: [
      `The share of each of ${content.groups.length} groups that holds a pattern. `,
      `P-values allow for ${tested}. `,
      sure < patterns.length && strong(`Beyond chance: ${sure ? whole(sure) : "none"} of these.`),
    ],
    filters: [patterns.length > 8 && "search"],
    isWide: true,
    columns: [
      patternColumn("Pattern"),
      ...groupColumns(),
      { ...numberColumn("P-value", undefined, (p) => p.p_value, pValue, "optional"), rises: true },
    ],
    measures: differenceView,
  };
};
