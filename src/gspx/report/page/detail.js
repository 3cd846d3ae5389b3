// The panel for the chosen row.

const inSequences = ({ support, share }) =>
  make("p", {}, "In ", strong(whole(support)), ` of ${plural(content.sequences, "sequence")} (${percent(share)}).`);

function skipsHint({ elements }) {
  const advice = content.hasMaxGap ? "" : " To limit how far apart they are, set max_gap.";
  return elements.length > 1 && ` Steps come in order, but other events may lie between them.${advice}`;
}

// Which matches the gaps are from, and which one an example has marked.
function matchWords(pattern) {
  const count = whole(pattern.matches);
  const [all, some] = content.countsRepeats
    ? [`every match that counts (${count})`, `${count} of its matches: the first ones in a random sample of sequences`]
    : [
        `the earliest match in every sequence that holds it (${count})`,
        `the earliest match in a random sample of ${count} of the sequences that hold it`,
      ];
  const marked = `${content.countsRepeats ? "One" : "The earliest"} match is marked.`;
  return [pattern.isComplete ? all : some, [marked, skipsHint(pattern)]];
}

function matchesView(pattern, words = matchWords) {
  if (!pattern.gaps) return hint("Gaps and example sequences need the data, which this report was made without.");
  if (!pattern.matches) return note("No sequence in the data holds this pattern.");
  const [source, marked] = words(pattern);
  return [gapsView(pattern, source), examplesView(pattern, marked)];
}

function showDetail(kind, pattern, otherwise) {
  const panel = byId("detail");
  if (pattern) {
    const heading = make("h2", {}, patternView(pattern.elements, true));
    fill(panel, heading, kind.measures(pattern), matchesView(pattern, kind.matchWords));
  } else {
    fill(panel, hint(otherwise));
  }
  panel.scrollTop = 0;
}
