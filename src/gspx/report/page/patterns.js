// Mined or given patterns.

function ruleView({ elements, support, share, antecedent, confidence, lift }) {
  const last = elements.length;
  const earlier = last === 2 ? "step 1" : `steps 1–${last - 1}`;
  if (content.countsRepeats) {
    const where = ` in ${plural(content.whole, "transaction")} (${percent(share)}).`;
    const ofEarlier = [" That is ", strong(percent(confidence)), ` of the ${whole(antecedent)} of ${earlier}.`];
    return make("p", {}, "Matches that do not overlap: ", strong(whole(support)), where, confidence >= 0 && ofEarlier);
  }
  return [
    inSequences({ support, share }),
    Number.isFinite(lift) &&
      make(
        "p",
        {},
        [`Of the ${whole(antecedent)} with ${earlier}, `, strong(percent(confidence)), ` go on to step ${last}. `],
        ["That is ", strong(lift.toFixed(2)), ` times the share of all sequences that have step ${last} at any time.`],
      ),
  ];
}

KINDS.patterns = () => {
  const hasRules = patterns.some(({ elements }) => elements.length > 1);
  const hasLift = hasRules && !content.countsRepeats;
  const [supportTip, shareTip, confidenceTip] = content.countsRepeats
    ? ["How many matches do not overlap", "Of all transactions", "The support, divided by that of the earlier steps"]
    : [
        "How many sequences hold the pattern",
        "Of all sequences",
        "Of the sequences that hold the earlier steps, the share that go on to the last",
      ];
  const liftTip = "Confidence, divided by the last step's share of all sequences";
  return {
    name: "Patterns",
    noun: "pattern",
    filters: ["search", "min-length", "min-support", hasLift && "min-lift"],
    hasTree: true,
    hidesSingles: content.wasMined,
    columns: [
      patternColumn("Pattern"),
      numberColumn("Steps", undefined, (p) => p.elements.length, whole, "spare"),
      numberColumn("Support", supportTip, (p) => p.support, whole),
      numberColumn("Share", shareTip, (p) => p.share, (share) => withBar(percent(share), share)),
      hasRules && numberColumn("Confidence", confidenceTip, (p) => p.confidence, percent, "optional"),
      hasLift && numberColumn("Lift", liftTip, (p) => p.lift, (lift) => lift.toFixed(2)),
    ],
    measures: ruleView,
  };
};
