// Motifs, and the commonest whole sequences beside them.

function useWords(motif) {
  const source = motif.isComplete ? `all its ${whole(motif.uses)} uses` : `${whole(motif.matches)} of its uses`;
  return [source, ["One use is marked.", skipsHint(motif)]];
}

KINDS.motifs = () => {
  const [most, isStream] = [greatest(patterns, (p) => p.uses), content.sequences === 1];
  const usesTip = "How often it was found. No event is in two uses, of this or another motif";
  const bitsTip = "How much shorter it makes the description of the data";
  return {
    name: "Motifs",
    noun: "motif",
    intro: "What recurs, together (+) or in order (→), far more often than by chance.",
    filters: [patterns.length > 8 && "search"],
    opensOnFlow: true,
    columns: [
      patternColumn("Motif"),
      numberColumn("Uses", usesTip, (p) => p.uses, (uses) => withBar(whole(uses), uses / most)),
      !isStream && numberColumn("Sequences", "The share that hold the pattern", (p) => p.share, percent),
      numberColumn("Bits", bitsTip, (p) => p.bits, (bits) => whole(Math.round(bits)), "optional"),
    ],
    measures: (motif) => [
      make(
        "p",
        {},
        ["Used ", strong(whole(motif.uses)), " times, not counting the events that other motifs take. "],
        `It shortens the description of the data by ${whole(Math.round(motif.bits))} bits.`,
      ),
      !isStream && inSequences(motif),
    ],
    matchWords: content.hasUses ? useWords : undefined,
  };
};

KINDS.variants = () => {
  const { sequences, distinct, tooLong } = content.variants;
  const rows = readList(content.variants);
  const shareOf = ({ support }) => support / sequences;
  const takes = (p) => (p.elements.length > 1 ? spreadOf(p, p.elements.length - 1)[2] : NaN);
  const covered = rows.reduce((sum, row) => sum + shareOf(row), 0);
  const extent = rows.length
    ? `${whole(rows.length)} of ${whole(distinct)} distinct, with ${percent(covered)} of all`
    : `None ${tooLong ? "is listed" : "is common"}: ${whole(distinct)} distinct among ${whole(sequences)}`;
  return {
    rows,
    extent: [extent, tooLong > 0 && ` (${whole(tooLong)} too long to list)`],
    columns: [
      patternColumn("Sequence"),
      numberColumn("Count", undefined, (p) => p.support, whole),
      numberColumn("Share", "Of all sequences", shareOf, percent),
      content.clock.kind !== "position" &&
        numberColumn("Takes", "The median time from start to end", takes, duration, "optional"),
    ],
    measures: (p) => {
      const ofAll = ` of ${whole(sequences)} sequences (${percent(shareOf(p))})`;
      return make("p", {}, strong(whole(p.support)), ofAll, " are this, from start to end.");
    },
    matchWords: (p) => [`all ${whole(p.support)}`],
  };
};
