// From the flat arrays in the page to an object for each row.

const KINDS = {}; // for each kind of row, a function that gives its columns and words

function readPatterns({ steps, sizes, ...figures }) {
  const columns = Object.entries(figures);
  let next = 0;
  return sizes.map((size, row) => {
    const pattern = { row, size, elements: [], examples: [] };
    // A step is twice an item, plus 1 if the item joins the last element.
    for (const step of steps.slice(next, (next += size))) {
      if (step % 2 === 0) pattern.elements.push([]);
      pattern.elements.at(-1).push(step >> 1);
    }
    for (const [name, values] of columns) pattern[name] = values[row] ?? NaN;
    pattern.share = pattern.support / (content.whole || 1);
    return pattern;
  });
}

function attachGaps(patterns, gaps) {
  let next = 0;
  for (const pattern of patterns) {
    pattern.gaps = gaps;
    pattern.matches = gaps.matches[pattern.row];
    pattern.isComplete = Boolean(gaps.isComplete[pattern.row]);
    pattern.firstSpread = next;
    if (pattern.matches) next += pattern.elements.length;
  }
}

function attachExamples(patterns, pool) {
  let next = 0;
  for (const pattern of patterns) pattern.pool = pool;
  pool.patterns.forEach((row, i) => {
    patterns[row].examples.push({ sequence: pool.sequences[i], firstMark: next });
    next += patterns[row].size;
  });
}

function readList(list) {
  const patterns = readPatterns(list.patterns);
  if (list.gaps) attachGaps(patterns, list.gaps);
  if (list.examples) attachExamples(patterns, list.examples);
  return patterns;
}

// The least time, the quartiles and the longest: from a step to the next or, for the last, of the whole match.
function spreadOf({ gaps, firstSpread }, step) {
  const start = 5 * (firstSpread + step);
  return gaps.spreads.slice(start, start + 5).map((value) => value * gaps.unit);
}

const greatest = (rows, key) => rows.reduce((most, row) => Math.max(most, key(row) || 0), 0);
const patterns = readList(content);
